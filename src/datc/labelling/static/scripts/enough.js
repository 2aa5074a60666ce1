// The screen that answers "Is it enough?": the accuracy interval, its course, and the weak groups.
import { button, emptyNote, h, redraw, smallButton } from "./dom.js";
import { covering } from "./drag.js";
import { groupChip } from "./group.js";
import { canvas, SPAN } from "./sketch.js";
import { counted, groupSize, percent } from "./words.js";

/**
 * The interval on a scale from 0 to 100%. What is solid is what can be relied on.
 * @param {Accuracy} accuracy
 */
export function meter({ low, high }) {
  const part = (name, from, to) => h(`span.${name}`, { style: covering(from, to) });
  return h("span.meter", { "aria-hidden": true }, part("sure", 0, low), part("maybe", low, high));
}

function course(points) {
  const last = points.at(-1).n_queries;
  const first = points[0].n_queries;
  const at = (point, share) =>
    `${(SPAN * (point.n_queries - first)) / (last - first || 1)} ${SPAN * (1 - share)}`;
  const along = (name, order = points) => order.map((point) => at(point, point[name])).join("L");
  const levels = [0, 0.25, 0.5, 0.75, 1];
  const plot = canvas(
    h("path.grid", { d: levels.map((level) => `M0 ${SPAN * level}H${SPAN}`).join("") }),
    h("path.line.spread.band", { d: `M${along("low")}L${along("high", [...points].reverse())}Z` }),
    h("path.line.middle", { d: `M${along("estimate")}` }),
    h("path.line.a", { d: `M${along("low")}` }),
  );
  const labels = levels.map((level) =>
    h("span.y", { style: { bottom: `${100 * level}%` } }, percent(level)),
  );
  const ends = h(
    ".ends",
    {},
    [first, last].map((count) => h("span", {}, counted(count, "answer"))),
  );
  return h(".axes.course", { style: { "--gutter": "5ch" } }, h(".lane", {}, labels, plot), ends);
}

/** @param {Group} group */
function groupRow(group, go) {
  return h(
    "li.strength",
    {},
    groupChip(group),
    h("span.size", {}, `${groupSize(group)} series`),
    meter(group.accuracy),
    h("span.range", {}, group.accuracy.interval),
    h("span", {}, group.is_weak && h("span.doubt", {}, "Weak")),
    smallButton("Look through", () => go("members", { group: group.ref }), {
      "aria-label": `Look through ${group.title}`,
    }),
  );
}

/**
 * @param {Summary} summary
 * @param {View} view
 */
function assessment(summary, { question, tally }, go) {
  const { accuracy, accuracy_course, advice, notice, groups, n_checks, how_checked } = summary;
  // Until it is checked, the best guess is only the model's opinion of itself.
  const guess = n_checks > 0 && accuracy ? ` The best guess is ${accuracy.guess}.` : "";
  const rated = groups
    .filter((group) => group.accuracy)
    .sort((a, b) => a.accuracy.estimate - b.accuracy.estimate);
  const figure = accuracy && [
    h("p.figure-large", {}, accuracy.interval),
    h("p.note", {}, `of the series are in the right group: ${how_checked}.${guess}`),
    meter(accuracy),
  ];
  const words = [
    h("h3", {}, advice.headline),
    h("p", {}, advice.text),
    notice && h("p", {}, notice),
  ];
  const way = (label, screen, key) =>
    button(label, () => go(screen), { key, kind: advice.next === screen ? ".primary" : "" });
  const next =
    advice.next &&
    h(
      ".ways",
      {},
      question && way("Answer questions", "question", "Esc"),
      advice.next === "groups" && way("See the groups", "groups"),
      way("Check", "checks", "k"),
    );
  return [
    tally && h("p.tally", { role: "status" }, tally),
    h(
      ".verdict",
      {},
      accuracy && h("div", {}, figure),
      h(`.advice${advice.is_enough ? ".good" : ""}`, {}, words, next),
    ),
    accuracy_course.length > 1 && [
      h("h3.part", {}, "How it has moved", h("span.note", {}, "The dark line is the low end.")),
      course(accuracy_course),
    ],
    rated.length > 0 && [
      h("h3.part", {}, "Each group, the weakest first"),
      h(
        "ul",
        {},
        rated.map((one) => groupRow(one, go)),
      ),
    ],
  ];
}

/** @param {App} app */
export function enoughScreen({ session, go }) {
  const body = h(".scroller");
  const element = h(
    "section.screen.enough",
    {},
    h("header", {}, h(".heading", {}, h("h2", {}, "Is it enough?"))),
    body,
  );
  function update() {
    const { summary, view } = session;
    const isJudging = view.tally && !session.isCurrent();
    redraw(body, [summary.version, isJudging, view.tally, !view.question], () =>
      isJudging ? emptyNote("Judging the checks", view.tally) : assessment(summary, view, go),
    );
  }
  return { element, update };
}
