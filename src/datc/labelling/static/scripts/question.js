// The screen of the open question, or of an earlier answer under review.
import { groupAnswers } from "./candidates.js";
import { button, emptyNote, h, redraw, revealTop, smallButton } from "./dom.js";
import { pairAnswers } from "./pair.js";
import { hasDraft } from "./picker.js";
import { stage } from "./stage.js";
import { number } from "./words.js";

// Nobody judges a series this quickly, so input that early was meant for the question before.
const GLANCE_MS = 200;

/**
 * @param {View} view
 * @param {Entry} entry
 */
function heading({ n_questions, n_due_checks, budget }, entry, prompt) {
  if (entry)
    return [h("h2", {}, `You said: ${entry.words}`), h("span.count", {}, `Action ${entry.number}`)];
  const count = () =>
    n_due_checks
      ? `Random check, ${number(n_due_checks)} to go`
      : `Question ${number(n_questions + 1)}${budget ? ` of ${number(budget)}` : ""}`;
  return [h("h2", {}, prompt), n_questions != null && h("span.count", {}, count())];
}

/**
 * The way to the screen of checks, when that is the better use of time.
 * @param {Session} session
 */
function nudgeWords({ view, summary }) {
  if (view.n_due_checks) return view.n_due_checks > 1 && "Check many at once";
  return view.question && summary?.should_check && "Time to check";
}

function questionSwitch(asking, choose) {
  const choice = (kind, label) =>
    h("button", { onclick: () => choose(kind), "aria-pressed": String(kind === asking) }, label);
  const about = { role: "group", "aria-label": "Kind of question" };
  return h(".switch", about, choice("group", "By group"), choice("pair", "By pairs"));
}

/** @param {Entry} entry */
function reviewBar(entry, { go, remove }) {
  const link = (other) => smallButton(String(other), () => go("question", { review: other }));
  const doubt = entry.against?.length
    ? ["It contradicts these answers:", entry.against.map(link)]
    : "The series themselves speak against it.";
  return h(
    ".review",
    {},
    h(
      "p",
      {},
      entry.against ? [h("span.doubt", {}, "Doubted"), doubt] : "Answer again to change it.",
    ),
    smallButton("Remove answer", remove),
    smallButton("Back to history", () => go("history")),
  );
}

/** @param {App} app */
export function questionScreen(app) {
  const { session, go, render } = app;
  let review = null; // an earlier answer, with its figures
  let glance = null;
  let drawn; // names what is on screen

  const shown = () => review ?? session.view;
  const isReady = () => !glance && !session.recording && Boolean(shown().question);

  async function record(action, details) {
    if (!isReady()) return;
    if (!review) session.record(action, details);
    else if (await session.record(action === "answer" ? "change" : action, details)) go("history");
  }
  const answer = (details) =>
    record("answer", { ...details, ...(review && { number: review.entry.number }) });
  const exclude = () => record("exclude", { rows: shown().question.rows });
  const remove = () => record("remove", { number: review.entry.number });

  const modes = {
    pair: pairAnswers(answer),
    group: groupAnswers(app, answer, exclude),
  };
  const mode = () => modes[shown().asking];
  const plots = stage(session);
  const [title, kinds, banner, ending] = [
    h(".heading", { "aria-live": "polite" }),
    h("div"),
    h("div"),
    h(".ending"),
  ];
  const nudge = h(".nudge");
  const check = () => go("checks");
  const element = h(
    "section.screen.question.once",
    {},
    h("header", {}, title, nudge, plots.tools, kinds),
    banner,
    h(".subject", {}, plots.element, modes.pair.beside, modes.group.beside, ending),
    modes.pair.footer,
    modes.group.footer,
  );

  function startGlance() {
    clearTimeout(glance);
    glance = setTimeout(() => {
      glance = null;
      render();
    }, GLANCE_MS);
  }

  function update() {
    const { view } = session;
    if (review && review.turn !== view.turn) review = null;
    const { question, asking, entry } = shown();
    const subject = String([view.turn, entry?.number]);
    const isFirst = drawn === undefined;
    if (subject !== drawn) {
      startGlance();
      revealTop(element);
    }
    drawn = subject;

    element.dataset.asking = asking;
    redraw(
      title,
      [!question, asking, entry, view.n_queries, view.n_due_checks],
      () => question && heading(view, entry, mode().prompt),
    );
    const canSwitch = view.can_switch && !review;
    const choose = (kind) => session.record("switch", { asking: kind });
    redraw(kinds, [canSwitch, asking], () => canSwitch && questionSwitch(asking, choose));
    redraw(banner, entry, () => entry && reviewBar(entry, { go, remove }));
    const hint = !review && nudgeWords(session);
    redraw(nudge, hint, () => hint && smallButton(hint, check, { key: "k" }));
    const advice = "Look through the groups and name them if you like, then press Finish.";
    const offer = !session.summary?.advice.is_enough;
    redraw(
      ending,
      !question && [view.ending, offer],
      () =>
        !question &&
        emptyNote(view.ending, advice, offer && button("Check the accuracy", check, { key: "k" })),
    );
    plots.show(question, subject);
    for (const one of Object.values(modes)) {
      one.beside.hidden = one.footer.hidden = !question || one !== mode();
      for (const each of one.footer.children)
        each.setAttribute("aria-disabled", String(!isReady()));
    }
    if (question) mode().update(shown());
    if (isFirst && question && hasDraft()) mode().askForName?.();
  }

  /** @param {Place} place */
  async function open({ review: wanted }) {
    const { turn } = session.view;
    const reply = wanted && (await session.read("review", { number: wanted }));
    const entry = session.summary?.history.find((one) => one.number === wanted);
    review = reply?.review && entry ? { ...reply.review, entry, turn } : null;
  }

  const back = () => plots.reset() || (review && go("history"));
  const keys = () => ({ ...(shown().question && mode().keys()), ...plots.keys(), escape: back });
  const place = () => (review ? { review: review.entry.number } : {});
  return { element, open, update, keys, place };
}
