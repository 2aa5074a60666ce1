// What the page and the widget share: the frame, the way between screens, and the keyboard.
import { statusBar, topBar } from "./bar.js";
import { messageCard } from "./card.js";
import { checksScreen } from "./checks.js";
import { dialogStack } from "./dialogs.js";
import { disagreementsScreen } from "./disagreements.js";
import { emptyNote, h, revealTop } from "./dom.js";
import { enoughScreen } from "./enough.js";
import { groupsScreen } from "./groups.js";
import { historyScreen } from "./history.js";
import { dispatch, isTyping } from "./keys.js";
import { membersScreen } from "./members.js";
import { navigation } from "./nav.js";
import { questionScreen } from "./question.js";
import { openSession } from "./session.js";
import { toggleWaveforms } from "./spectrogram.js";
import { timelineScreen } from "./timeline.js";

/** @type {Record<ScreenName, (app: App) => AppScreen>} */
const SCREENS = {
  question: questionScreen,
  members: membersScreen,
  groups: groupsScreen,
  checks: checksScreen,
  enough: enoughScreen,
  history: historyScreen,
  disagreements: disagreementsScreen,
  timeline: timelineScreen,
};

/** A screen reader would read out an alert again that is set to the same text. */
function announce(alert, text) {
  if (alert.textContent !== text) alert.textContent = text;
}

/**
 * Draws into `root`. `send` takes a request and promises the desk's reply. Keys are read from
 * `keyboard`, `resumable` says that asking may go on after Finish, and `signal` ends listening.
 * `arrived` hears where the person is, and whether they have just gone there.
 * @param {HTMLElement} root
 * @param {(request: object) => Promise<object>} send
 * @param {{keyboard?: EventTarget, resumable?: boolean, signal?: AbortSignal, arrived?: Function}} [options]
 */
export function mount(root, send, { keyboard = root, resumable = false, signal, arrived } = {}) {
  const session = openSession(send, render);
  const frame = h(".frame");
  const focus = () => root.focus({ preventScroll: true });
  const dialogs = dialogStack(frame, focus);
  const refresh = () => session.write("refresh");
  /** @type {App} */
  const app = { session, dialogs, go, render, focus, undo, signal };

  const screens = Object.fromEntries(
    Object.entries(SCREENS).map(([name, make]) => [name, make(app)]),
  );
  const [bar, nav, status] = [topBar(app), navigation(app), statusBar(app)];
  const card = messageCard(resumable && refresh);
  const [problem, connection] = [0, 1].map(() => h("p.alert", { role: "alert" }));
  const waiting = h("section.screen", {}, emptyNote("Working out the groups", ""));
  const main = h(
    ".main",
    {},
    Object.values(screens).map((screen) => screen.element),
    waiting,
    status.element,
  );
  const desk = h(".desk", {}, nav.element, main);
  let current = "question";
  let awaited = null; // the screen to open once there is a summary
  let isNew = false; // whether the current one has just been opened
  let labelledAt = null; // the version at which all series were last labelled

  /**
   * @param {ScreenName} name
   * @param {Place} place
   */
  async function go(name, place = {}, isInstead = false) {
    const isEarly = (name !== "question" || place.review) && !session.summary;
    awaited = isEarly ? [name, place, isInstead] : null;
    if (!isEarly) {
      const opening = screens[name].open?.(place);
      if (opening) await opening;
      [current, isNew] = [name, !isInstead];
      revealTop(desk);
    }
    render();
  }

  async function undo() {
    const reply = session.view.last && (await session.record("undo"));
    if (reply?.were_checks) go("checks");
  }

  /** Of a large X, labels are provisional after each change. Questions and checks do without. */
  function labelAll() {
    const { summary, view } = session;
    const isDue =
      !["question", "checks"].includes(current) && session.isCurrent() && !summary.is_exact;
    if (!isDue || session.labelling || labelledAt === view.version) return;
    labelledAt = view.version;
    session.labelAll();
  }

  function render() {
    if (awaited && session.summary) return go(awaited[0], awaited[1], awaited[2]);
    const hadFocus = root.contains(document.activeElement);
    const message =
      session.recording === "finish" ? { headline: "Finishing", lines: [] } : session.view.card;
    root.setAttribute("aria-busy", String(Boolean(session.recording)));
    announce(problem, session.problem);
    desk.hidden = Boolean(message);
    bar.update(!message);
    card.update(message);
    if (message) {
      dialogs.closeAll();
      current = "question";
    } else {
      waiting.hidden = !awaited;
      for (const [name, screen] of Object.entries(screens))
        screen.element.hidden = name !== current || Boolean(awaited);
      screens[current].update();
      nav.element.hidden = !session.view.version;
      const place = screens[current].place?.() ?? {};
      nav.update(current, place);
      if (!awaited) arrived?.({ screen: current, place }, isNew);
      isNew = false;
      labelAll();
      status.update();
      dialogs.update();
    }
    // In a notebook, keys that strayed would be commands: D twice deletes the cell.
    const focused = document.activeElement;
    if (hadFocus && (!root.contains(focused) || focused.closest("[hidden], :disabled"))) focus();
  }

  function guardClick(event) {
    // The second click of a double click may come after the next question is up.
    if (event.detail > 1 && event.target.closest(".datc-once")) event.stopPropagation();
    // A button that kept the focus after a click would act again on Space.
    if (event.detail && event.target.closest("button")) focus();
  }

  function press(event) {
    if (isTyping(event) || desk.hidden || event.defaultPrevented) return;
    const own = awaited ? {} : screens[current].keys?.();
    const check = () => session.view.version && current !== "checks" && go("checks");
    const common = { z: undo, "ctrl+z": undo, k: check, escape: () => go("question") };
    const keys = dialogs.top()?.keys() ?? { ...common, ...own };
    dispatch(event, { g: () => toggleWaveforms(root), ...keys });
  }

  root.classList.add("datc");
  root.tabIndex = 0;
  frame.append(bar.element, desk, card.element);
  root.replaceChildren(h(".alerts", {}, connection, problem), frame, dialogs.element);
  root.addEventListener("click", guardClick, true);
  keyboard.addEventListener("keydown", press);
  render();
  return {
    session,
    refresh,
    returnTo({ screen, place }) {
      dialogs.closeAll();
      go(screen, place, true);
    },
    showWork: card.showWork,
    showConnection: (text) => announce(connection, text),
    isWaiting: () => desk.hidden,
  };
}
