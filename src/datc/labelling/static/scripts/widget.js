// The notebook widget: requests go over the kernel's channel, and every view hears each reply.
import { mount } from "./app.js";
import { isTyping, keyName } from "./keys.js";

const PATIENCE_MS = 3000;
const ASK_AGAIN_MS = 50;
const BUSY = "Waiting for the kernel. Answers are taken while no cell is running.";
const RESTARTED =
  "The kernel was restarted or has stopped. Run the cell again; the answers in its log are kept.";
// These may take long without anything being wrong.
const SLOW = ["finish", "summarise", "label", "list", "members", "track"];

/** Keys with Ctrl or ⌘, such as that to save, are the notebook's, unless they edit text or undo. */
function isForNotebook(event) {
  const name = keyName(event);
  return (
    name.startsWith("ctrl+") && !(isTyping(event) ? /\+([acvxyz]|\w\w+)$/ : /\+[az]$/).test(name)
  );
}

function shareKeyboard(root, signal) {
  // JupyterLab keeps its shortcuts off an element with this mark, which it reads at each press.
  const mark = (event) => root.toggleAttribute("data-lm-suppress-shortcuts", !isForNotebook(event));
  addEventListener("keydown", mark, { capture: true, signal });
  // Other notebook programs listen further up.
  root.addEventListener("keydown", (event) => {
    if (event.key.length === 1 && !isForNotebook(event)) event.stopPropagation();
  });
}

export function render({ model, el }) {
  const root = document.createElement("div");
  root.className = "datc-widget";
  const listening = new AbortController();
  const waiting = new Map();
  let isLost = false;

  function send(request) {
    const id = Math.random();
    const complain = () => app.showConnection(isLost ? RESTARTED : BUSY);
    const slow = !SLOW.includes(request.action) && setTimeout(complain, PATIENCE_MS);
    const reply = new Promise((resolve) => waiting.set(id, resolve));
    model.send({ id, request });
    return reply.finally(() => {
      clearTimeout(slow);
      waiting.delete(id);
    });
  }

  function receive({ id, reply }) {
    isLost = false;
    app.showConnection("");
    if (!waiting.has(id)) reply?.view && app.session.show(reply.view);
    else if (reply) waiting.get(id)(reply);
    else setTimeout(() => model.send({ id }), ASK_AGAIN_MS); // the kernel is still at work on it
  }

  function lose() {
    isLost = true;
    app.showConnection(RESTARTED);
  }

  const app = mount(root, send, { resumable: true, signal: listening.signal });
  const handlers = { "msg:custom": receive, comm_live_update: lose, "comm:close": lose };
  for (const [name, handler] of Object.entries(handlers)) model.on(name, handler);
  // Another cell, or another window on the same log, may have changed the answers meanwhile.
  root.addEventListener("focusin", ({ relatedTarget }) => {
    if (!root.contains(/** @type {Node} */ (relatedTarget)) && !app.isWaiting()) app.refresh();
  });
  root.addEventListener("click", () => {
    if (root.offsetHeight < innerHeight) root.scrollIntoView({ block: "nearest" });
  });
  shareKeyboard(root, listening.signal);
  el.append(root);
  app.refresh();
  return () => {
    listening.abort();
    for (const [name, handler] of Object.entries(handlers)) model.off(name, handler);
  };
}
