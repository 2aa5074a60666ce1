// The screen of the recordings, coloured by group. Dragging over a stretch gives it a group.
import { button, h, reconcile, redraw, smallButton } from "./dom.js";
import { enlarge } from "./enlarged.js";
import { groupChip } from "./group.js";
import { openListing } from "./listing.js";
import { placing } from "./picker.js";
import { track } from "./track.js";
import { number } from "./words.js";

const TRACKS_AT_ONCE = 6;

/** @param {App} app */
export function timelineScreen(app) {
  const { session, go, render } = app;
  let start = 0;
  let drawn = []; // the tracks on screen
  let inspected = null; // the listing of the window that was clicked
  let opensFirst = false;
  let selected = null; // a recording, a range of its steps, and words for that

  async function select(recording, steps) {
    const chosen = { recording, steps, words: "" };
    selected = chosen;
    render();
    chosen.words = (await session.read("describe", { recording, steps })).words ?? "";
    render();
  }

  function clear() {
    selected = null;
    render();
  }

  function inspect(recording, step) {
    if (selected) return clear();
    [inspected, opensFirst] = [openListing(session, { recording, step }, render), true];
  }

  function followInspected() {
    if (!opensFirst && !app.dialogs.top()) inspected = null;
    inspected?.follow();
    const listing = inspected;
    if (!opensFirst || !listing.screen) return;
    opensFirst = false;
    const members = () => listing.screen.members;
    if (members().length) enlarge(app, { members, row: members()[0].row });
  }

  /** @param {Write} action */
  async function record(action, details = {}) {
    const { recording, steps } = selected;
    if (await session.record(action, { recording, steps, ...details })) clear();
  }
  const exclude = () => record("exclude_stretch");

  function zoomIn() {
    drawn[selected.recording - start]?.zoomTo(...selected.steps);
    clear();
  }

  function turnTo(first) {
    start = first;
    clear();
  }

  const ways = placing(app, {
    groups: session.choices,
    choose: (target) => record("stretch", target),
    title: "Give this stretch to",
  });
  const [pages, key, tracks] = [h(".pager"), h(".colour-key"), h(".scroller.tracks")];
  const [chosen, footer] = [h(".chosen"), h(".answers.once")];
  const element = h(
    "section.screen.timeline",
    {},
    h("header", {}, h(".heading", {}, h("h2", {}, "Timeline")), pages),
    key,
    tracks,
    h(".selection-bar", {}, chosen, footer),
  );

  function recordingPager(stop, total) {
    return [
      smallButton("‹", () => turnTo(start - TRACKS_AT_ONCE), {
        "aria-label": "Previous recordings",
        disabled: !start,
      }),
      h("span.range", {}, `${number(start + 1)}–${number(stop)} of ${number(total)} recordings`),
      smallButton("›", () => turnTo(stop), {
        "aria-label": "Next recordings",
        disabled: stop >= total,
      }),
    ];
  }

  function update() {
    const total = session.view.n_recordings;
    const stop = Math.min(start + TRACKS_AT_ONCE, total);
    const shown = Array.from({ length: stop - start }, (_, i) => start + i);
    redraw(pages, start, () => total > TRACKS_AT_ONCE && recordingPager(stop, total));
    drawn = reconcile(tracks, shown, String, (recording) =>
      track(app, recording, { select, inspect }),
    );
    for (const [i, one] of drawn.entries())
      one.update(selected?.recording === shown[i] ? selected.steps : null);
    element.ariaBusy = String(!drawn.every((one) => one.isCurrent()));
    followInspected();
    const groups = [
      ...new Map(drawn.flatMap((one) => one.groups()).map((one) => [one.ref, one])).values(),
    ];
    const place = (group) => session.summary.groups.findIndex(({ ref }) => ref === group.ref);
    groups.sort((a, b) => place(a) - place(b));
    redraw(key, groups, () => groups.map(groupChip));
    const hint =
      "Drag over a stretch to give it a group or to zoom in. Click to see one window. A bar under the colours marks what you said.";
    redraw(chosen, selected?.words, () =>
      selected
        ? [h("strong", {}, selected.words), smallButton("Clear", clear)]
        : h("span.hint", {}, hint),
    );
    redraw(
      footer,
      !selected,
      () =>
        selected && [
          ways.findButton("Give it a group…"),
          ways.newButton(),
          button("Junk", exclude, {
            key: "j",
            title: "Leave these windows out: they get no group",
          }),
          button("Zoom to it", zoomIn, { key: "+" }),
        ],
    );
  }

  const keys = () =>
    selected
      ? { ...ways.keys(), j: exclude, "+": zoomIn, "=": zoomIn, escape: clear }
      : { escape: () => go("question") };
  return { element, update, keys };
}
