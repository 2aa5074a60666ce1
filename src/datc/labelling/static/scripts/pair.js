// Answering about two series: same, different or unsure.
import { button, h, redraw } from "./dom.js";
import { seriesSketch } from "./sketch.js";

const VERDICTS = [
  { same: true, key: "s", word: "Same", sign: "=", kind: ".primary" },
  { same: false, key: "d", word: "Different", sign: "≠", kind: ".primary" },
  { same: null, key: "u", word: "Unsure", sign: "?" },
];

/** @param {Asking["peers"]} peers */
function peerRow({ group, members }) {
  const member = (one) =>
    h("figure", {}, seriesSketch(one), h("figcaption", { title: one.title }, one.short));
  const label = h("p", {}, "Others in B's group", h("strong", { title: group }, group));
  return h(".peers", {}, label, members.map(member));
}

export function pairAnswers(answer) {
  const beside = h("div");
  const buttons = VERDICTS.map(({ same, key, word, sign, kind }) =>
    button([h("span.sign", { "aria-hidden": true }, sign), word], () => answer({ same }), {
      key,
      kind,
    }),
  );
  return {
    prompt: "Are A and B of the same kind?",
    beside,
    footer: h(".answers", {}, buttons),
    keys: () => Object.fromEntries(VERDICTS.map(({ same, key }) => [key, () => answer({ same })])),
    update: ({ peers }) => redraw(beside, peers, () => peers && peerRow(peers)),
  };
}
