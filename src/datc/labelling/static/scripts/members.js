// The screen for looking through a group, the unfamiliar series, the junk or what a search found.
import { emptyNote, h, redraw, revealTop, smallButton } from "./dom.js";
import { enlarge } from "./enlarged.js";
import { groupKey } from "./group.js";
import { openListing } from "./listing.js";
import { mergeWithAnother } from "./merge.js";
import { nameField } from "./naming.js";
import { tileGrid } from "./tiles.js";
import { verdicts } from "./verdicts.js";
import { number } from "./words.js";

const LISTS = {
  unfamiliar: ["Unfamiliar", "unlike any group", "Every series is like some others."],
  junk: [
    "Junk",
    "left out: never asked about, never learnt from",
    "Press J on a series to leave it out.",
  ],
};

const EXTENTS = { earlier: "most of them as last sorted", sample: "only a sample so far" };

/** A title, what the list holds, and what to say if it is empty. */
function describe({ kind, find, entry }) {
  if (find != null) return [`Ids with “${find}”`, "found", "No id holds this text."];
  if (entry) return [`Action ${entry}`, "as they stand now", ""];
  return LISTS[kind] ?? ["", "the most doubtful first", "This group has no members now."];
}

function pager({ shownFrom, members, total, turnTo }) {
  const stop = shownFrom + members.length;
  const arrow = (sign, label, offset, disabled) =>
    smallButton(sign, () => turnTo(offset), { "aria-label": label, title: label, disabled });
  return [
    arrow("‹", "Previous screen", -1, !shownFrom),
    h("span.range", {}, `${number(shownFrom + 1)}–${number(stop)} of ${number(total)}`),
    arrow("›", "Next screen", 1, stop >= total),
  ];
}

/** @param {App} app */
export function membersScreen(app) {
  const { session, go, render } = app;
  const selection = new Set();
  let listing = null;
  let group = null; // that is looked through, as the summary last had it
  let isAllSelected = false; // beyond the screens that were seen
  let opensFirst = false;

  const here = () => listing.of.group;
  const members = () => listing.members ?? [];
  const count = () => (isAllSelected ? listing.n_left : selection.size);
  const reopen = (ref) => go("members", { group: ref });
  // A cluster gets a lasting reference when something is first said of it.
  function adopt(before, after) {
    if (before && before === here() && after) listing.of.group = after;
  }

  function select(rows, isAll = false) {
    selection.clear();
    for (const row of rows) selection.add(row);
    isAllSelected = isAll;
    render();
  }
  const unsettled = () => members().filter((one) => !one.said || !here());
  const selectScreen = () => select([...selection, ...unsettled().map((one) => one.row)]);

  async function record(action, details) {
    const reply = await session.record(action, details);
    if (reply) adopt(details.group, reply.group);
    return reply;
  }

  async function recordSelected(action, details) {
    const series = isAllSelected ? { listing: listing.token } : { rows: [...selection] };
    if (await record(action, { ...details, ...series })) select([]);
  }

  const enlargeRow = (row) => enlarge(app, { members, row, record });
  const actions = verdicts(app, {
    own: here,
    isJunk: () => listing.of.kind === "junk",
    record: recordSelected,
  });
  const grid = tileGrid(selection, { changed: () => select([...selection]), enlarge: enlargeRow });
  const name = nameField(app, { renamed: adopt, merged: reopen });
  const [lead, facts, tools, pages] = [h(".lead"), h("p.facts"), h(".tools"), h(".pager")];
  const [note, chosen, footer] = [h("div"), h(".chosen"), h(".answers.once")];
  const scroller = h(".scroller", {}, grid.element, note);
  const element = h(
    "section.screen.members",
    {},
    h("header", {}, h(".heading", {}, lead, name.element), tools),
    h(".toolbar", {}, facts, pages),
    scroller,
    h(".selection-bar", {}, chosen, footer),
  );

  function listTools(isOutdated) {
    const rescale = () => {
      listing.oneScale = !listing.oneScale;
      render();
    };
    const sortAgain = () => {
      listing.sortAgain();
      select([]);
    };
    const title = "Draw all on one scale, to compare their levels";
    return [
      isOutdated && smallButton("Sort again", sortAgain, { title: "Take in what has changed" }),
      smallButton("One scale", rescale, { "aria-pressed": String(listing.oneScale), title }),
      here() &&
        session.summary.groups.length > 1 &&
        smallButton("Merge with…", () => mergeWithAnother(app, group, reopen)),
    ];
  }

  function selectionWords() {
    const all = () => select([], true);
    if (!count())
      return [
        smallButton(`Select these ${unsettled().length}`, selectScreen),
        h("span.hint", {}, "Click to select, Shift-click for a run, double-click to enlarge."),
      ];
    return [
      h("strong", {}, `${number(count())} selected`),
      count() < listing.n_left && smallButton(`All ${number(listing.n_left)}`, all),
      smallButton("Clear", () => select([])),
    ];
  }

  function update() {
    const current = session.summary.groups.find(({ ref }) => ref === here());
    const hasVanished = group?.is_lasting && !current && session.isCurrent();
    if (hasVanished) return go("groups");
    group = current ?? group;
    listing.follow();
    if (isAllSelected) for (const { row, is_left } of members()) if (is_left) selection.add(row);

    const [title, holds, ifEmpty] = describe(listing.of);
    const isLoaded = Boolean(listing.members);
    const isOutdated = isLoaded && (listing.extent !== "all" || listing.turn !== session.view.turn);
    name.element.hidden = !group;
    if (group) name.update(group);
    redraw(lead, [group?.key, group?.colour, title], () =>
      group ? groupKey(group) : h("h2", {}, title),
    );
    const accuracy = group?.accuracy && `${group.accuracy.interval} right`;
    const size = isLoaded && `${number(listing.total)} series, ${holds}`;
    const age = EXTENTS[listing.extent];
    facts.textContent = [size, age, accuracy].filter(Boolean).join(" · ");
    redraw(tools, [isOutdated, listing.oneScale, here(), session.summary.groups.length], () =>
      listTools(isOutdated),
    );
    const isPaged = isLoaded && listing.total > listing.size;
    if (
      redraw(
        pages,
        [isPaged, listing.token, listing.shownFrom, members().length],
        () => isPaged && pager(listing),
      )
    ) {
      scroller.scrollTop = 0;
      revealTop(element);
    }
    grid.update(members(), here());
    const empty = isLoaded
      ? !members().length && ["Nothing here", ifEmpty]
      : ["Sorting the series", ""];
    redraw(note, empty, () => empty && emptyNote(...empty));
    redraw(
      chosen,
      [count(), listing.total, listing.n_left, unsettled().length],
      () => listing.total > 0 && selectionWords(),
    );
    redraw(
      footer,
      [count() > 0, Boolean(here()), listing.of.kind],
      () => count() > 0 && actions.buttons(),
    );

    if (isLoaded && opensFirst) {
      opensFirst = false;
      const [first] = members();
      if (listing.total === 1 || first?.title === listing.of.find) enlargeRow(first.row);
    }
  }

  function open(of) {
    group = session.summary.groups.find(({ ref }) => ref === of.group) ?? null;
    listing = openListing(
      session,
      { ...of },
      { changed: render, isInUse: () => count() || app.dialogs.top() },
    );
    opensFirst = of.find != null;
    selection.clear();
    isAllSelected = false;
  }

  const keys = () => ({
    ...grid.keys(),
    ...(count() && actions.keys()),
    pagedown: () => listing.turnTo(1),
    pageup: () => listing.turnTo(-1),
    "ctrl+a": selectScreen,
    escape: () => (count() ? select([]) : go("question")),
  });
  return { element, open, update, keys, place: () => listing.of };
}
