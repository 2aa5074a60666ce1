// The screen on which annotators see where they differ, and settle it.
import { emptyNote, h, redraw, smallButton } from "./dom.js";
import { groupChip } from "./group.js";
import { pickGroup } from "./picker.js";
import { seriesSketch } from "./sketch.js";
import { counted } from "./words.js";

/** @param {Verdict} verdict */
const shown = ({ group, words }) => (group ? groupChip(group) : h("strong", {}, words));

function table(headings, rows) {
  const line = (tag, cells) =>
    h(
      "tr",
      {},
      cells.map((cell) => h(tag, {}, cell)),
    );
  return h(
    "table.figures-table",
    {},
    line("th", headings),
    rows.map((row) => line("td", row)),
  );
}

/**
 * @param {Dispute} dispute
 * @param {App} app
 */
function disputeRow({ rows, series, answers, settled }, { session, dialogs }) {
  const settle = (said) => session.record("settle", { rows, ...said });
  const figure = (one) =>
    h("figure", {}, seriesSketch(one), h("figcaption.id", { title: one.title }, one.short));
  const choice = (one) =>
    smallButton(
      [h("span.id", {}, `${one.annotator}:`), shown(one)],
      () => settle(one.group ? { group: one.group.ref } : { same: one.same }),
      { "aria-label": `${one.annotator}: ${one.words}`, disabled: Boolean(settled) },
    );
  const pick = () =>
    pickGroup(dialogs, { title: "Settle as", groups: session.choices(), choose: settle });
  const outcome = settled
    ? [
        h("span.note", {}, "Settled as"),
        shown(settled),
        smallButton("Reopen", () => session.record("reopen", { rows })),
      ]
    : [
        rows.length === 1 && smallButton("Another group…", pick),
        rows.length === 1 && smallButton("Junk", () => session.record("exclude", { rows })),
      ];
  return h(
    "li.dispute.once",
    {},
    h(".disputed", {}, series.map(figure)),
    h("div", {}, h(".sides", {}, answers.map(choice)), h(".sides", {}, outcome)),
  );
}

/**
 * @param {Annotators} annotators
 * @param {App} app
 */
function overview({ disputes, n_disputes, people, pairs }, app) {
  const n_hidden = n_disputes - disputes.length;
  return [
    h(
      ".people",
      {},
      table(["Annotator", "Answers", "Estimated wrong"], people),
      pairs.length > 0 && table(["Between", "In common", "Agree", "Kappa"], pairs),
    ),
    n_disputes
      ? h(
          "ul",
          {},
          disputes.map((one) => disputeRow(one, app)),
        )
      : emptyNote("No disagreement", "About one question in ten goes to a second annotator."),
    n_hidden > 0 && h("p.note", {}, `And ${n_hidden} more. The open ones come first.`),
  ];
}

/** @param {App} app */
export function disagreementsScreen(app) {
  const [count, body] = [h("span.count"), h(".scroller")];
  const heading = h(".heading", {}, h("h2", {}, "Disagreements"), count);
  const element = h("section.screen", {}, h("header", {}, heading), body);

  function update() {
    const { annotators } = app.session.summary;
    count.textContent = annotators?.n_open
      ? `${counted(annotators.n_open, "question")} to settle. Click the answer that is right.`
      : "";
    redraw(body, annotators, () =>
      annotators ? overview(annotators, app) : emptyNote("Nobody else has answered", ""),
    );
  }

  return { element, update };
}
