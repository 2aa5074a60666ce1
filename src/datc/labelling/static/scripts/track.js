// One recording on the timeline: its signal over the colours of its groups, with zoom.
import { emptyNote, h, redraw, smallButton } from "./dom.js";
import { covering, shareOf } from "./drag.js";
import { axes, caption } from "./figure.js";
import { tint } from "./group.js";
import { canvas, strips } from "./sketch.js";

const ZOOM = 3;
const PINCH_PIXELS = 200; // of scrolling, to zoom by a factor of e

const colours = (stretches) =>
  stretches.map(({ group, ranges }) =>
    h("path.stretch", { d: strips(ranges), style: tint(group) }),
  );

/**
 * `select` gets the recording and a range of steps; `inspect` gets the recording and one step.
 * @param {App} app
 */
export function track({ session, render }, recording, { select, inspect }) {
  const [head, plot] = [h("div"), h(".track-plot", {}, emptyNote("Drawing the recording", ""))];
  const marker = h(".selection.kept", { hidden: true });
  const element = h("figure.figure.track", {}, head, plot);
  /** @type {Track} */
  let drawn = null;
  let steps = null; // that are wanted on screen; null for all
  let asked = null;
  let isFetching = false;

  const stepAt = (share) => drawn.first_step + share * drawn.n_steps;
  const range = () => steps ?? [0, drawn.length];

  function zoomTo(from, to) {
    const width = Math.round(Math.min(Math.max(to - from, drawn.least_steps), drawn.length));
    const first = Math.round(Math.min(Math.max((from + to - width) / 2, 0), drawn.length - width));
    steps = width < drawn.length ? [first, first + width] : null;
    render();
  }

  function zoomBy(factor, share = 0.5) {
    const [from, to] = range();
    const pivot = from + share * (to - from);
    zoomTo(pivot - (pivot - from) * factor, pivot + (to - pivot) * factor);
  }

  function pan(share) {
    const [from, to] = range();
    zoomTo(from + share * (to - from), to + share * (to - from));
  }

  function wheel(event) {
    const area = plot.querySelector(".datc-lanes");
    const isSideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (!area || !(event.ctrlKey || isSideways)) return;
    event.preventDefault();
    if (event.ctrlKey) zoomBy(Math.exp(event.deltaY / PINCH_PIXELS), shareOf(area, event.clientX));
    else pan(event.deltaX / area.clientWidth);
  }
  plot.addEventListener("wheel", wheel, { passive: false });

  async function follow() {
    const wanted = String([session.view.version, steps]);
    if (isFetching || wanted === asked) return;
    [asked, isFetching] = [wanted, true];
    drawn = (await session.read("track", { recording, steps })).track ?? drawn;
    isFetching = false;
    render();
  }

  function controls() {
    const control = (sign, label, action, disabled) =>
      smallButton(sign, action, { "aria-label": label, title: label, disabled });
    const [from, to] = range();
    return h(
      ".tools",
      {},
      control("‹", "Earlier", () => pan(-0.6), !from),
      control("›", "Later", () => pan(0.6), to >= drawn.length),
      control("+", "Zoom in", () => zoomBy(1 / ZOOM), to - from <= drawn.least_steps),
      control("−", "Zoom out", () => zoomBy(ZOOM), !steps),
      control("All", "Whole recording", () => zoomTo(0, drawn.length), !steps),
    );
  }

  function signal() {
    const onDrag = (from, to) =>
      select(recording, [Math.floor(stepAt(from)), Math.ceil(stepAt(to))]);
    const onClick = (share) => inspect(recording, Math.floor(stepAt(share)));
    const given = h("path.given", { d: strips(drawn.given) });
    const over = [h(".ribbon", {}, canvas(colours(drawn.stretches)), canvas(given)), marker];
    return axes(drawn, { behind: () => colours(drawn.stretches), over, onDrag, onClick });
  }

  /** `selected` is the range of steps to mark, if any. */
  function update(selected) {
    follow();
    if (!drawn) return;
    redraw(head, [drawn.subtitle, steps], () => h(".track-head", {}, caption(drawn), controls()));
    redraw(plot, drawn, signal);
    const shares = selected?.map((step) =>
      Math.min(Math.max((step - drawn.first_step) / drawn.n_steps, 0), 1),
    );
    marker.hidden = !shares || shares[0] === shares[1];
    if (shares) Object.assign(marker.style, covering(...shares));
  }

  const groups = () => drawn?.stretches.map(({ group }) => group) ?? [];
  return Object.assign(element, { update, zoomTo, groups, isCurrent: () => !isFetching });
}
