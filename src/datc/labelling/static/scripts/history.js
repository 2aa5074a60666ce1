// The screen of all that was said, the newest first.
import { emptyNote, h, redraw, smallButton } from "./dom.js";
import { groupChip } from "./group.js";
import { counted } from "./words.js";

const ROWS_AT_ONCE = 200;
const SIGNS = new Map([
  [true, "="],
  [false, "≠"],
  [null, "?"],
]);

/**
 * @param {Entry} entry
 * @param {App["go"]} go
 */
function historyRow(entry, go) {
  const { kind, number: position, ids, titles, group } = entry;
  const isAnswer = kind === "pair" || kind === "group";
  const open = isAnswer
    ? () => go("question", { review: position })
    : entry.n_series && (() => go("members", { entry: position }));
  const [a, b] = ids.map((id, i) => h("span.id", { title: titles[i] }, id));
  const subject =
    kind === "pair"
      ? [a, h("span.sign", { "aria-hidden": true }, SIGNS.get(entry.same)), b]
      : (a ?? entry.subject);
  return h(
    "li",
    {},
    h(
      `${open ? "button" : ""}.entry`,
      open ? { onclick: open } : {},
      h("span.number", {}, String(position)),
      h("span.ids", {}, subject),
      h("span.said", {}, group ? groupChip(group) : entry.words),
      h(
        "span.flags",
        {},
        entry.is_check && h("span.flag", {}, "Check"),
        entry.annotator && h("span.note.id", {}, entry.annotator),
        entry.changed && h("span.flag", {}, "Changed"),
        entry.against && h("span.doubt", {}, "Doubted"),
      ),
    ),
  );
}

/** @param {App} app */
export function historyScreen({ session, go, render }) {
  let most = ROWS_AT_ONCE;
  let onlyDoubted = false;
  const [title, tools, body] = [h(".heading"), h(".tools"), h(".scroller")];
  const element = h("section.screen", {}, h("header", {}, title, tools), body);
  const then = (change) => () => {
    change();
    render();
  };

  function rows(entries) {
    if (!entries.length)
      return emptyNote("Nothing yet", "Your answers appear here, and each can be changed.");
    const list = h(
      "ol.history",
      {},
      entries
        .slice(-most)
        .reverse()
        .map((entry) => historyRow(entry, go)),
    );
    return [
      list,
      entries.length > most &&
        smallButton(
          "Show older ones",
          then(() => (most += ROWS_AT_ONCE)),
        ),
    ];
  }

  function update() {
    const { history, n_doubted, version } = session.summary;
    onlyDoubted &&= n_doubted > 0;
    redraw(title, null, () => [
      h("h2", {}, "History"),
      h("span.count", {}, "Click an answer to change it."),
    ]);
    const filter = () =>
      smallButton(
        counted(n_doubted, "doubted answer"),
        then(() => (onlyDoubted = !onlyDoubted)),
        { "aria-pressed": String(onlyDoubted) },
      );
    redraw(tools, [n_doubted, onlyDoubted], () => n_doubted > 0 && filter());
    redraw(body, [version, most, onlyDoubted], () =>
      rows(onlyDoubted ? history.filter((entry) => entry.against) : history),
    );
  }

  return { element, update };
}
