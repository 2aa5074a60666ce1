// What the page and the widget share: the state on screen, and turning input into requests.
import { h, number, redraw } from "./dom.js";
import { VERDICTS, questionPanel } from "./question.js";
import { sidebar } from "./sidebar.js";

// Nobody judges a pair this quickly, so input that early was meant for the pair before.
const GLANCE_MS = 200;

function message({ headline, lines, final }, resume) {
  return [
    h("h2", {}, headline),
    ...lines.map((line) => h("p", {}, line)),
    final && resume && h("button.button", { onclick: resume }, "Answer more"),
  ];
}

/** The letter on the key, or on a keyboard without Latin letters the one at its place. */
function letter({ key, code }) {
  return (/^[^ -~]$/.test(key) ? code.replace("Key", "") : key).toLowerCase();
}

/**
 * Draws into `root`. `send` takes a request and promises the desk's reply. Keys are read from
 * `keyboard`, and `resumable` says that asking may go on after Finish.
 */
export function mount(root, send, { keyboard = root, resumable = false } = {}) {
  let view = { card: { headline: "Getting the first question ready", lines: [] }, revision: 0 };
  let looked = null; // a pair fetched for zooming or for review
  let entry = null; // the earlier answer under review
  let recording = null; // the action whose reply is awaited
  let glance = null;
  let queue = Promise.resolve();

  const actions = {
    answer(same) {
      if (entry) record("change", { number: entry.number, same });
      else if (view.question) record("answer", { same });
    },
    undo: () => view.history?.length && !entry && record("undo"),
    remove: () => record("remove", { number: entry.number }),
    name: (member, name) => request({ action: "name", turn: view.turn, member, name }),
    look(change) {
      const { rows, first_channel, steps } = looked ?? view.question;
      lookAt({ rows, first_channel, steps, ...change }, entry);
    },
    review(number) {
      const wanted = view.history[number - 1];
      if (wanted) lookAt({ rows: wanted.rows }, wanted);
      else present(null, null);
    },
    focus: () => root.focus({ preventScroll: true }),
  };

  const question = questionPanel(actions);
  const side = sidebar(actions);
  const title = h("span.title");
  const finish = h("button.button.finish", { onclick: () => record("finish") }, "Finish");
  const [problem, connection] = [0, 1].map(() => h("p.alert", { role: "alert" }));
  const desk = h(".desk", {}, question.element, side.element);
  const [cardText, work] = [h("div"), h(".work")];
  const card = h(".panel.message", { role: "status" }, cardText, work);
  const hint = h("span.focus-hint", {}, "Click here to answer by keyboard");
  const bar = h("header.bar", {}, h("strong.brand", {}, "datc"), title, hint, finish);
  root.classList.add("datc");
  root.tabIndex = 0;
  root.replaceChildren(h(".frame", {}, bar, h(".alerts", {}, connection, problem), desk, card));

  /** Requests go out in order, so a name is saved before the click that ended its typing. */
  function request(content) {
    queue = queue.then(async () => {
      const reply = await send(content);
      if (reply.problem || content.turn) problem.textContent = reply.problem ?? "";
      if (reply.view) show(reply.view);
      return reply;
    });
    return queue;
  }

  async function record(action, details) {
    if (recording || (glance && action !== "finish")) return;
    recording = action;
    render();
    const reply = await request({ action, turn: view.turn, ...details });
    recording = null;
    if (reply.problem) render();
    else present(null, null);
  }

  async function lookAt(details, wanted) {
    const { turn } = view;
    const { pair } = await request({ action: "look", ...details });
    if (!pair || turn !== view.turn) return;
    const isNew = wanted !== entry;
    present(pair, wanted);
    if (isNew) question.element.scrollIntoView({ block: "nearest" });
  }

  function present(pair, reviewed) {
    [looked, entry] = [pair, reviewed];
    clearTimeout(glance);
    glance = setTimeout(() => {
      glance = null;
      render();
    }, GLANCE_MS);
    render();
  }

  function show(next) {
    if (next.revision <= view.revision) return;
    const moved = next.turn !== view.turn;
    view = next;
    if (moved) present(null, null);
    else render();
  }

  function render() {
    const hadFocus = root.contains(document.activeElement);
    const shown = recording === "finish" ? { headline: "Finishing", lines: [] } : view.card;
    desk.hidden = finish.hidden = hint.hidden = Boolean(shown);
    card.hidden = !shown;
    work.hidden = Boolean(shown?.final);
    root.setAttribute("aria-busy", Boolean(recording));
    question.setReady(!shown && !recording && !glance);
    if (shown) {
      redraw(cardText, shown, () => message(shown, resumable && refresh));
    } else {
      const size = view.progress && `${number(view.progress.n_series)} series`;
      title.textContent = [view.title, size].filter(Boolean).join(" · ");
      const state = { view, entry, pair: looked ?? view.question };
      question.update(state);
      side.update(state);
    }
    // In a notebook, keys that strayed would be commands: D twice deletes the cell.
    const focused = document.activeElement;
    if (hadFocus && (!root.contains(focused) || focused.closest("[hidden]"))) actions.focus();
  }

  function refresh() {
    request({ action: "refresh" });
  }

  function showWork(task) {
    // Never the endless animation: without a GPU it takes a core from the work that it waits for.
    const amount = { value: task?.done ?? 0, max: task?.total || 1 };
    redraw(work, task ?? null, () => task && [h("progress", amount), h("p", {}, task.phase)]);
  }

  // The second click of a double click may come after the next pair is up.
  root.addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), true);
  keyboard.addEventListener("keydown", (event) => {
    const typing = event.target.matches("input");
    if (typing || view.card || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = letter(event);
    const verdict = VERDICTS.find((one) => one.key === key);
    if (verdict || key === "z" || (key === "enter" && event.repeat)) event.preventDefault();
    if (event.repeat) return;
    if (verdict) actions.answer(verdict.same);
    else if (key === "z") actions.undo();
    else if (key === "escape" && looked) present(null, null);
  });

  render();
  return {
    show,
    showWork,
    refresh,
    showConnection: (text) => connection.textContent !== text && (connection.textContent = text),
    get view() {
      return view;
    },
    get isWaiting() {
      return !card.hidden;
    },
  };
}
