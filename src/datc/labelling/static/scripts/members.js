// The screen for looking through a group, the unfamiliar series, the junk or what a search found.
import { emptyNote, h, redraw, revealTop, smallButton } from "./dom.js";
import { enlarge } from "./enlarged.js";
import { askForFilter, conditionChips } from "./filter.js";
import { groupKey } from "./group.js";
import { openListing } from "./listing.js";
import { mergeWithAnother } from "./merge.js";
import { nameField } from "./naming.js";
import { newSelection } from "./selection.js";
import { scaleButton, tileGrid } from "./tiles.js";
import { verdicts } from "./verdicts.js";
import { groupSize, number } from "./words.js";

const LISTS = {
  unfamiliar: ["Unfamiliar", "unlike what the model has seen", "Every series is like some others."],
  moved: ["Moved with it", "each with the group that it is in now", "No other series moved."],
  junk: [
    "Junk",
    "left out: never asked about, never learnt from",
    "Press J on a series to leave it out.",
  ],
};

/**
 * A title, what the list holds, and what to say if it is empty.
 * @param {Place} of
 */
function describe({ where, ...of }) {
  const [title, holds, ifEmpty] = describeWhole(of);
  return [title, holds, where ? "No series in this list passes the filter." : ifEmpty];
}

/** @param {Place} of */
function describeWhole({ kind, find, entry }) {
  if (find != null)
    return [`Found for “${find}”`, "", "No id holds this text, and no window this time."];
  if (entry) return [`Action ${entry}`, "as they stand now", ""];
  return LISTS[kind] ?? ["", "", "This group has no members now."];
}

/**
 * @param {Screenful} screen
 * @param {Group | null} group
 */
function factsOf({ n_members, n_places, is_sorted, is_exact }, group, holds, where) {
  const size = group && !is_exact && !where ? groupSize(group) : number(n_members);
  const order = group && is_sorted ? "the most doubtful first" : holds;
  return [
    [`${size} series${where ? " with this filter" : ""}`, order].filter(Boolean).join(", "),
    n_places > n_members && `${number(n_places - n_members)} no longer here`,
    !is_exact && "provisional until all are labelled",
    !where && group?.accuracy && `${group.accuracy.interval} right`,
    group && `cluster ${group.cluster}`,
  ].filter(Boolean);
}

/** @param {Screenful} screen */
function pager({ start, members, n_places }, turnTo) {
  const stop = start + members.length;
  const arrow = (sign, label, offset, disabled) =>
    smallButton(sign, () => turnTo(offset), { "aria-label": label, title: label, disabled });
  return [
    arrow("‹", "Previous screen", -1, !start),
    h("span.range", {}, `${number(start + 1)}–${number(stop)} of ${number(n_places)}`),
    arrow("›", "Next screen", 1, stop >= n_places),
  ];
}

/** @param {App} app */
export function membersScreen(app) {
  const { session, go, render } = app;
  const selection = newSelection();
  /** @type {Place} */
  let of = {};
  /** @type {ReturnType<typeof openListing>} */
  let listing = null;
  /** @type {Group | null} */
  let group = null; // that is looked through, as the summary last had it
  let turn = null; // of the answers that the selection was made under
  let isUntouched = true;
  let opensFirst = false;

  const members = () => listing.screen?.members ?? [];
  const count = () => selection.count(listing.screen?.n_left);
  const unsettled = () => members().filter((one) => one.belongs && !(one.said && of.group));

  function select(toAll) {
    selection.reset(toAll);
    render();
  }

  /** Which series belong here may be about to change, and only the new state counts. */
  async function selectScreen() {
    await listing.follow();
    for (const member of unsettled()) selection.set(member, true);
    render();
  }

  function sortAgain() {
    listing.sortAgain();
    select(false);
  }

  const enlargeRow = (row) => enlarge(app, { members, row });
  const actions = verdicts(app, {
    own: () => of.group,
    isJunk: () => of.kind === "junk",
    record: (action, details) =>
      session.record(action, { ...details, ...selection.series(listing.token) }),
  });
  const grid = tileGrid(selection, { changed: render, enlarge: enlargeRow });
  const name = nameField(app, sortAgain);
  const [lead, facts, tools, pages] = [h(".lead"), h("p.facts"), h(".tools"), h(".pager")];
  const filters = h(".conditions");
  const [note, chosen, footer] = [h("div"), h(".chosen"), h(".answers.once")];
  const scroller = h(".scroller", {}, grid.element, note);
  const element = h(
    "section.screen.members",
    {},
    h("header", {}, h(".heading", {}, lead, name.element), tools),
    h(".toolbar", {}, facts, filters, pages),
    scroller,
    h(".selection-bar", {}, chosen, footer),
  );

  function listTools(isOutdated) {
    const rescale = () => {
      listing.oneScale = !listing.oneScale;
      render();
    };
    return [
      isOutdated && smallButton("Sort again", sortAgain, { title: "Take in what has changed" }),
      scaleButton(listing.oneScale, rescale),
      group &&
        session.summary.groups.length > 1 &&
        smallButton("Merge with…", () => mergeWithAnother(app, group, sortAgain)),
    ];
  }

  function filterTools() {
    const where = of.where ?? {};
    /** @param {Where} next */
    const apply = (next) =>
      go("members", { ...of, where: Object.keys(next).length ? next : undefined });
    const ask = () => listing.token && askForFilter(app, { listing: listing.token, where, apply });
    return [conditionChips(where, apply), smallButton("Filter…", ask)];
  }

  function selectionWords() {
    const { n_left } = listing.screen;
    if (!count())
      return [
        unsettled().length > 0 && smallButton(`Select these ${unsettled().length}`, selectScreen),
        h("span.hint", {}, "Click to select, Shift-click for a run, double-click to enlarge."),
      ];
    return [
      h("strong", {}, `${number(count())} selected`),
      count() < n_left && smallButton(`All ${number(n_left)}`, () => select(true)),
      smallButton("Clear", () => select(false)),
    ];
  }

  /** Keeps the group, the selection and the order in step with the desk. */
  function follow() {
    if (turn !== session.view.turn) {
      [turn, isUntouched] = [session.view.turn, false];
      selection.reset();
    }
    isUntouched &&= !count() && !app.dialogs.top() && !listing.screen?.start;
    listing.follow();
    if (!listing.isCurrent() || !listing.screen) return;
    // A list that was provisional is sorted by itself, unless a hand is at work on it.
    if (isUntouched && !listing.screen.is_sorted) listing.sortAgain();
    if (of.group) of.group = listing.screen.group ?? of.group;
  }

  function update() {
    follow();
    const { screen } = listing;
    if (of.group && (screen ? !screen.group : listing.hasFailed)) return go("groups", {}, true);
    group = session.summary.groups.find(({ ref }) => ref === of.group) ?? group;
    element.ariaBusy = String(!listing.isCurrent());

    const [title, holds, ifEmpty] = describe(of);
    name.element.hidden = !group;
    if (group) name.update(group);
    redraw(lead, [group?.key, group?.colour, title], () =>
      group ? groupKey(group) : h("h2", {}, title),
    );
    facts.textContent = screen ? factsOf(screen, group, holds, of.where).join(" · ") : "";
    const isOutdated = screen && !screen.is_sorted;
    redraw(tools, [isOutdated, listing.oneScale, !group, session.summary.groups.length], () =>
      listTools(isOutdated),
    );
    const { columns } = session.view;
    redraw(filters, [columns, of.where], () => columns.length > 0 && filterTools());
    const isPaged = screen?.n_places > screen?.size;
    redraw(
      pages,
      [listing.token, screen?.start, screen?.n_places],
      () => isPaged && pager(screen, listing.turnTo),
    );
    const part = String([listing.token, screen?.start]);
    if (part !== scroller.dataset.part) {
      [scroller.dataset.part, scroller.scrollTop] = [part, 0];
      revealTop(element);
    }
    grid.update(members(), of.group);
    const empty = screen
      ? !members().length && ["Nothing here", ifEmpty]
      : !listing.hasFailed && ["Sorting the series", ""];
    redraw(note, empty, () => empty && emptyNote(empty[0], empty[1]));
    redraw(
      chosen,
      [count(), screen?.n_places, screen?.n_left, unsettled().length],
      () => screen?.n_places > 0 && selectionWords(),
    );
    redraw(footer, [count() > 0, !of.group, of.kind], () => count() > 0 && actions.buttons());

    if (screen && opensFirst) {
      opensFirst = false;
      const [first] = members();
      if (screen.n_places === 1 || first?.title === of.find) enlargeRow(first.row);
    }
  }

  /** @param {Place} place */
  function open(place) {
    [of, group, turn] = [{ ...place }, null, session.view.turn];
    [isUntouched, opensFirst] = [true, place.find != null && !place.where];
    listing = openListing(session, place, render);
    selection.reset();
  }

  const keys = () => ({
    ...grid.keys(),
    ...(count() && actions.keys()),
    pagedown: () => listing.turnTo(1),
    pageup: () => listing.turnTo(-1),
    "ctrl+a": selectScreen,
    escape: () => (count() ? select(false) : go("question")),
  });
  return { element, open, update, keys, place: () => of };
}
