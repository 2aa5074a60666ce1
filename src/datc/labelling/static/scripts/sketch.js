// Lines as SVG, and small plots without axes. Positions run from 0 to SPAN, rightward and upward.
import { h } from "./dom.js";
import { pictureCanvas } from "./spectrogram.js";

export const SPAN = 1000;

/** @param {Line} line */
function trace({ end, low, high }) {
  const point = (values, i) =>
    `${((end * i) / Math.max(low.length - 1, 1)).toFixed(1)} ${SPAN - values[i]}`;
  const runs = [];
  low.forEach((y, i) => {
    if (y === null) return;
    if (!i || low[i - 1] === null) runs.push([]);
    runs.at(-1).push(i);
  });
  const path = (run) => {
    const points = run.map((i) => point(low, i));
    if (high) points.push(...run.reverse().map((i) => point(high, i)));
    // A stroke of no length has round caps, so a value between two gaps shows as a dot.
    return `M${points.join("L")}${high ? "Z" : "h0"}`;
  };
  return runs.map(path).join("");
}

export const linePath = (line) =>
  h(`path.line.${line.role}${line.high ? ".band" : ""}`, { d: trace(line) });

/** The outline of full-height strips, each from a start to a stop. */
export const strips = (ranges) =>
  ranges.map(([from, to]) => `M${from} 0H${to}V${SPAN}H${from}Z`).join("");

/** Paths, stretched to whatever size the styles give. */
export function canvas(...paths) {
  const box = { viewBox: `0 0 ${SPAN} ${SPAN}`, preserveAspectRatio: "none", "aria-hidden": true };
  return h("svg.canvas", box, paths);
}

/** @param {Lane[]} lanes */
export function sketch(lanes, title = null) {
  const pictures = lanes[0]?.pictures;
  return h(
    `span.sketch${pictures ? ".pictured" : ""}`,
    { title },
    lanes.map((lane) => canvas(lane.lines.map(linePath))),
    pictures?.map(pictureCanvas),
  );
}

/**
 * Of one series. A window around an event may show its neighbours too, so the event is marked.
 * @param {Sketched} series
 */
export function seriesSketch({ lanes, event }, title = null) {
  const drawn = sketch(lanes, title);
  if (event != null)
    for (const lane of drawn.querySelectorAll("svg"))
      lane.prepend(h("path.meant", { d: `M${event} 0V${SPAN}` }));
  return drawn;
}
