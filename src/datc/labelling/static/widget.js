// The notebook widget: requests go over the kernel's channel, and every view hears each reply.
import { mount } from "./app.js";

const PATIENCE_MS = 3000;
const BUSY = "Waiting for the kernel. Answers are taken while no cell is running.";

function render({ model, el }) {
  const root = document.createElement("div");
  root.className = "datc-widget";
  // Keeps JupyterLab's own shortcuts off the keys that answer.
  root.dataset.lmSuppressShortcuts = "true";
  const waiting = new Map();

  function send(request) {
    const id = Math.random();
    const slow = request.action !== "finish" && setTimeout(app.showConnection, PATIENCE_MS, BUSY);
    model.send({ id, request });
    return new Promise((resolve) => waiting.set(id, resolve)).finally(() => {
      clearTimeout(slow);
      waiting.delete(id);
      app.showConnection("");
    });
  }

  function receive({ id, reply }) {
    if (waiting.has(id)) waiting.get(id)(reply);
    else if (reply.view) app.show(reply.view);
  }

  const app = mount(root, send, { resumable: true });
  model.on("msg:custom", receive);
  // Another cell may have changed the interview meanwhile.
  root.addEventListener("focusin", ({ relatedTarget }) => {
    if (!root.contains(relatedTarget) && !app.isWaiting) app.refresh();
  });
  root.addEventListener("click", () => {
    if (root.offsetHeight < innerHeight) root.scrollIntoView({ block: "nearest" });
  });
  // Other notebook programs listen further up.
  root.addEventListener("keydown", (event) => event.key.length === 1 && event.stopPropagation());
  el.append(root);
  app.refresh();
  return () => model.off("msg:custom", receive);
}

export default { render };
