// Beside every screen: the way to the others, and the groups as they stand.
import { h, reconcile, redraw } from "./dom.js";
import { meter } from "./enough.js";
import { groupChip, tint } from "./group.js";
import { sketch } from "./sketch.js";
import { groupSize, number } from "./words.js";

/**
 * @param {View} view
 * @param {Summary | null} summary
 */
function places({ n_recordings }, summary) {
  const { accuracy, groups = [], history = [], n_checks, n_doubted, n_junk } = summary ?? {};
  const annotators = summary?.annotators;
  const count = (value) => value > 0 && h("span.size", {}, number(value));
  const doubts = n_doubted > 0 && h("span.doubt", {}, `${number(n_doubted)} doubted`);
  const basis = h("span.basis", {}, n_checks ? `checked on ${number(n_checks)}` : "not checked");
  return [
    ["Question", "question"],
    ["Check", "checks", {}, summary?.should_check && h("span.due", {}, "Now")],
    n_recordings > 0 && ["Timeline", "timeline"],
    [
      "Is it enough?",
      "enough",
      {},
      accuracy && [h("span.size", {}, accuracy.interval), meter(accuracy), basis],
    ],
    ["History", "history", {}, [doubts, count(history.length)]],
    annotators && ["Disagreements", "disagreements", {}, count(annotators.n_open)],
    ["Unfamiliar", "members", { kind: "unfamiliar" }],
    n_junk > 0 && ["Junk", "members", { kind: "junk" }, count(n_junk)],
    ["Groups", "groups", {}, count(groups.length)],
  ].filter(Boolean);
}

/** @param {App} app */
export function navigation({ session, go }) {
  const [links, groups] = [h(".places"), h(".group-links")];
  const element = h("nav.nav", { "aria-label": "Screens and groups" }, links, groups);
  const link = (kind, screen, of) => h(`button.link${kind}`, { onclick: () => go(screen, of) });

  /** `screen` is the name of the one that is shown, and `of` what it lists. */
  function update(screen, of) {
    const { view, summary } = session;
    const all = places(view, summary);
    reconcile(
      links,
      all,
      ([label]) => label,
      ([, ...target]) => link("", ...target),
    ).forEach((one, i) => {
      const [label, name, { kind } = {}, extra] = all[i];
      redraw(one, summary?.version, () => [h("span.label", {}, label), extra]);
      one.ariaCurrent = name === screen && (name !== "members" || kind === of.kind) ? "page" : null;
    });
    const listed = summary?.groups ?? [];
    reconcile(
      groups,
      listed,
      ({ ref }) => ref,
      ({ ref }) => link(".group", "members", { group: ref }),
    ).forEach((one, i) => {
      const group = listed[i];
      one.style.setProperty("--tint", tint(group)["--tint"]);
      redraw(one, group, () => [
        groupChip(group),
        h("span.size", {}, groupSize(group)),
        sketch(group.lanes.slice(0, 1)),
      ]);
      one.ariaCurrent = screen === "members" && group.ref === of.group ? "page" : null;
    });
    element.classList.toggle("datc-lagging", !session.isCurrent());
  }

  return { element, update };
}
