// Plots with axes.
import { h } from "./dom.js";
import { covering, draggable } from "./drag.js";
import { canvas, linePath, SPAN, strips } from "./sketch.js";
import { pictureCanvas } from "./spectrogram.js";

const place = (position) => `${(100 * position) / SPAN}%`;

/** @param {Lane} lane */
function lane({ name, ticks, lines, pictures, frequencies }, timeTicks, behind) {
  const grid = [
    ...ticks.map(([y]) => `M0 ${SPAN - y}H${SPAN}`),
    ...timeTicks.map(([x]) => `M${x} 0V${SPAN}`),
  ];
  const gaps = lines.length === 1 ? lines[0].gaps : [];
  const labels = (marks, kind) =>
    marks?.map(([y, label]) => h(`span.y${kind}`, { style: { bottom: place(y) } }, label));
  return h(
    `.lane${pictures ? ".pictured" : ""}`,
    {},
    labels(ticks, pictures ? ".waveform" : ""),
    pictures?.map(pictureCanvas),
    labels(frequencies, ".spectral"),
    canvas(
      h("path.grid", { d: grid.join("") }),
      behind?.(),
      h("path.gap", { d: strips(gaps) }),
      lines.map(linePath),
    ),
    name && h("span.channel", { title: name }, name),
  );
}

/** What lies outside a window is veiled. */
function surroundings([from, to]) {
  const veil = (...ends) => h(".veil", { style: covering(...ends.map((x) => x / SPAN)) });
  return [veil(0, from), veil(to, SPAN), h(".window", { style: covering(from / SPAN, to / SPAN) })];
}

/**
 * `behind` makes paths for under each lane's lines, and `over` lies on top of all lanes.
 * @param {Figure} figure
 * @param {{hint?: string, behind?: Function, over?: unknown, onDrag: Function, onClick?: Function}} more
 */
export function axes({ ticks, lanes, window: own, event }, { hint, behind, over, ...pointing }) {
  const marks = lanes.flatMap((one) => [...one.ticks, ...(one.frequencies ?? [])]);
  const longest = Math.max(2, ...marks.map(([, label]) => label.length));
  const drawn = lanes.map((one) => lane(one, ticks, behind));
  const mark =
    event != null && h(".event", { style: { left: place(event) }, title: "The event in question" });
  const area = h(".lanes", { title: hint }, drawn, own && surroundings(own), mark, over);
  return h(
    ".axes",
    { style: { "--gutter": `${longest + 1}ch` } },
    draggable(area, pointing),
    h(
      ".times",
      {},
      ticks.map(([x, label]) => h("span.x", { style: { left: place(x) } }, label)),
    ),
  );
}

/** @param {Figure} figure */
export function caption({ title, subtitle, facts }, before = null, after = null) {
  const period = h("span.subtitle", { title: subtitle }, subtitle);
  const fact = ([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value));
  const known = facts.length > 0 && h("dl.known", {}, facts.map(fact));
  return h("figcaption", {}, before, h("strong.id", {}, title), after, period, known);
}
