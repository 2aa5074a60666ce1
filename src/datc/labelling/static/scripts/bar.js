// The bars above and below every screen.
import { button, h, redraw, smallButton } from "./dom.js";
import { waveformSwitch } from "./spectrogram.js";
import { number } from "./words.js";

/** @param {App} app */
export function topBar({ session, go, focus }) {
  const title = h("span.title");
  const hint = h("span.focus-hint", {}, "Click here to answer by keyboard");
  const channels = h("select.field.channels", {
    "aria-label": "Channels in the small plots",
    title: "Channels in the small plots",
    onchange() {
      session.write("channels", { first: Number(channels.value) });
      focus();
    },
  });
  const search = h("input.field.search", {
    type: "search",
    spellcheck: "false",
    onkeydown({ key, isComposing }) {
      const find = search.value.trim();
      if (isComposing || !["Enter", "Escape"].includes(key)) return;
      focus();
      if (key === "Enter" && find) go("members", { find });
    },
  });
  const finish = button("Finish", () => session.record("finish"), { kind: ".finish" });
  const element = h(
    "header.bar",
    {},
    h("strong.brand", {}, "datc"),
    title,
    hint,
    channels,
    waveformSwitch(),
    search,
    finish,
  );

  function update(isWorking) {
    const { title: name, n_series, sketched, annotator } = session.view;
    if (!session.view.card)
      title.textContent = [name, n_series && `${number(n_series)} series`, annotator]
        .filter(Boolean)
        .join(" · ");
    finish.hidden = hint.hidden = !isWorking;
    search.placeholder = session.view.n_recordings ? "Find by id or time" : "Find a series by id";
    search.ariaLabel = search.placeholder;
    search.hidden = !isWorking || !n_series;
    channels.hidden = !isWorking || !(sketched?.choices.length > 1);
    const choice = ([first, label]) =>
      h("option", { value: first, selected: first === sketched.first }, `Small plots: ${label}`);
    redraw(channels, sketched, () => sketched?.choices.map(choice));
  }

  return { element, update };
}

/** @param {Summary["moved"]} moved */
function movedWords({ count, is_exact }, show) {
  const among = is_exact ? "" : " of the sample";
  if (!count) return `No other series${among} moved`;
  return smallButton(`${number(count)} other series${among} moved`, show, { title: "See them" });
}

/**
 * Says what was done last, so that Undo is never a guess.
 * @param {App} app
 */
export function statusBar({ session, go, undo }) {
  const words = h("p", { role: "status" });
  const busy = h("span.busy", { role: "status" });
  const others = h("span.others", { role: "status" });
  const back = smallButton("Undo", undo, { key: "z" });
  const element = h("footer.status.once", {}, busy, words, others, back);

  function update() {
    const { undone, view } = session;
    element.hidden = !view.n_series;
    const last = view.last ? `Last: ${view.last}` : "Every action can be undone.";
    words.textContent = words.title = undone ? `Took back: ${undone}` : last;
    redraw(
      busy,
      !session.labelling,
      () => session.labelling && `Labelling all ${number(view.n_series)} series…`,
    );
    const moved = session.isCurrent() && session.summary?.moved;
    redraw(others, moved, () => moved && movedWords(moved, () => go("members", { kind: "moved" })));
    back.disabled = !view.last;
  }

  return { element, update };
}
