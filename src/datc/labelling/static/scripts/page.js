// The page: requests go over HTTP, and news of other tabs and of long work is polled for.
import { mount } from "./app.js";

const POLL_MS = { waiting: 250, asking: 800 };
const GONE =
  "datc is no longer running at this address. Start it again and open the address that it " +
  "prints; the answers in its log are kept.";

async function call(path, options) {
  const response = await fetch(path, options);
  if (!response.ok) throw new Error(response.statusText);
  return response.json();
}

function post(request) {
  const keepalive = request.action === "name"; // it may be sent as the tab closes
  return call("request", { method: "POST", body: JSON.stringify(request), keepalive }).catch(
    () => ({
      problem: `${"turn" in request || keepalive ? "Not saved, as far as this page can tell: " : ""}datc did not reply.`,
    }),
  );
}

/** The browser's history holds each screen, so that Back and a reload return to it. */
function arrived(where, isNew) {
  if (JSON.stringify(where) !== JSON.stringify(history.state))
    history[isNew ? "pushState" : "replaceState"](where, "");
}

const app = mount(document.querySelector("main"), post, { keyboard: document, arrived });
if (history.state) app.returnTo(history.state);
addEventListener("popstate", ({ state }) => state && app.returnTo(state));

async function poll() {
  try {
    const { view, work } = await call(`news?revision=${app.session.view.revision}`);
    if (view) app.session.show(view);
    app.showWork(work);
    app.showConnection("");
  } catch {
    if (app.session.view.card?.final) return;
    app.showConnection(GONE);
  }
  setTimeout(poll, app.isWaiting() ? POLL_MS.waiting : POLL_MS.asking);
}

poll();
