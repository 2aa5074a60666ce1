// The main panel: a pair of series, and the buttons that answer about it.
import { h, number, redraw } from "./dom.js";
import { figure, sketch } from "./figure.js";

export const VERDICTS = [
  { same: true, key: "s", word: "Same", sign: "=" },
  { same: false, key: "d", word: "Different", sign: "≠" },
  { same: null, key: "u", word: "Unsure", sign: "?" },
];
export const verdictOf = (same) => VERDICTS.find((verdict) => verdict.same === same);

function keyButton(name, key, label, onclick) {
  const hint = h("kbd", { "aria-hidden": true }, key.toUpperCase());
  return h(`button.button.${name}`, { onclick, "aria-keyshortcuts": key }, label, hint);
}

function figures(pair, look) {
  const offset = pair.steps?.[0] ?? 0;
  const zoom = (steps) => look({ steps: steps.map((step) => step + offset) });
  const nLanes = pair.a.lanes.length;
  return h(
    `.figures${nLanes > 2 ? ".tall" : ""}`,
    {},
    ["a", "b", "both"].map((role) => figure(role, pair[role], pair.named, zoom)),
  );
}

function tools(pair, look) {
  const [first, last] = [pair.first_channel, pair.first_channel + pair.a.lanes.length];
  const more = () => look({ first_channel: last < pair.n_channels ? last : 0 });
  return [
    pair.steps && h("button.small", { onclick: () => look({ steps: null }) }, "Zoom out"),
    pair.a.lanes.length < pair.n_channels &&
      h("button.small", { onclick: more }, `Channels ${first + 1}–${last} of ${pair.n_channels} ›`),
  ];
}

function peers({ group, members }) {
  const caption = h("p", {}, "Others in B's group", h("strong", { title: group }, group));
  return h(".peers", {}, caption, members.map(sketch));
}

function review(entry, actions) {
  const link = (n) => h("button.small", { onclick: () => actions.review(n) }, String(n));
  const doubt = entry.against?.length
    ? ["It contradicts these answers:", entry.against.map(link)].flat()
    : ["The series themselves speak against it."];
  return h(
    ".review",
    {},
    h("p", {}, entry.against ? [h("span.doubt", {}, "Doubted"), ...doubt] : "Answer to change it."),
    h("button.small", { onclick: actions.remove }, "Remove answer"),
    h("button.small", { onclick: () => actions.review(null) }, "Back to questions"),
  );
}

function nothingLeft(ending) {
  return h(
    ".message",
    {},
    h("h2", {}, ending),
    h("p", {}, "Name the groups and check the history if you like, then press Finish."),
  );
}

function heading(view, entry) {
  if (entry) {
    const said = verdictOf(entry.same).word.toLowerCase();
    return [h("span.count", {}, `Answer ${entry.number}`), h("h2", {}, `You said: ${said}`)];
  }
  const { n_queries, budget } = view.progress ?? {};
  const count = () => `Question ${number(n_queries + 1)}${budget ? ` of ${number(budget)}` : ""}`;
  return [
    view.progress && h("span.count", {}, count()),
    h("h2", {}, "Are A and B of the same kind?"),
  ];
}

export function questionPanel(actions) {
  const title = h(".heading", { "aria-live": "polite" });
  const toolbar = h(".tools");
  const stage = h(".stage");
  const below = h("div");
  const answers = VERDICTS.map(({ same, key, word, sign }) => {
    const label = [h("span.sign", { "aria-hidden": true }, sign), word];
    return keyButton(word.toLowerCase(), key, label, () => actions.answer(same));
  });
  const undo = keyButton("undo", "z", "Undo", actions.undo);
  const element = h(
    "section.panel.question",
    {},
    h("header", {}, title, toolbar),
    stage,
    below,
    h(".answers", {}, answers, undo),
  );

  /** `entry` is the earlier answer under review, if any. */
  function update({ view, pair, entry }) {
    const { progress } = view;
    redraw(title, [!pair, entry, progress?.n_queries], () => pair && heading(view, entry));
    redraw(toolbar, pair, () => pair && tools(pair, actions.look));
    redraw(stage, pair ?? view.ending, () =>
      pair ? figures(pair, actions.look) : nothingLeft(view.ending),
    );
    redraw(below, entry ?? view.peers ?? null, () =>
      entry ? review(entry, actions) : view.peers && peers(view.peers),
    );
    for (const button of answers) button.hidden = !pair;
    undo.hidden = !view.history || Boolean(entry);
    undo.classList.toggle("datc-idle", !view.history?.length);
  }

  function setReady(ready) {
    for (const button of [...answers, undo]) button.setAttribute("aria-disabled", !ready);
  }

  return { element, update, setReady };
}
