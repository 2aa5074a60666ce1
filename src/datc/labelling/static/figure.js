// Figures as SVG. Their positions run from 0 to SPAN, rightward and upward.
import { h } from "./dom.js";

const SPAN = 1000;
const SHORTEST_DRAG = 8; // pixels
const FEWEST_STEPS = 4;

const percent = (position) => `${(100 * position) / SPAN}%`;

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

/** Lines, over any other paths, stretched to whatever size the styles give. */
export function canvas(lines, ...behind) {
  return h(
    "svg.canvas",
    { viewBox: `0 0 ${SPAN} ${SPAN}`, preserveAspectRatio: "none", "aria-hidden": true },
    behind,
    lines.map((one) => h(`path.line.${one.role}${one.high ? ".band" : ""}`, { d: trace(one) })),
  );
}

function lane({ name, ticks, lines }, timeTicks, named) {
  const grid = [
    ...ticks.map(([y]) => `M0 ${SPAN - y}H${SPAN}`),
    ...timeTicks.map(([x]) => `M${x} 0V${SPAN}`),
  ];
  const gaps = lines.length === 1 ? lines[0].gaps : [];
  const shade = gaps.map(([start, stop]) => `M${start} 0H${stop}V${SPAN}H${start}Z`);
  return h(
    ".lane",
    {},
    ticks.map(([y, label]) => h("span.y", { style: { bottom: percent(y) } }, label)),
    canvas(lines, h("path.grid", { d: grid.join("") }), h("path.gap", { d: shade.join("") })),
    named && h("span.channel", { title: name }, name),
  );
}

/** Dragging across `area` calls `zoom` with the first step and the one after the last. */
function zoomable(area, nSteps, zoom) {
  const shade = h(".selection", { hidden: true });
  let anchor = null;
  const dragged = (event) => {
    const { left, width } = area.getBoundingClientRect();
    const shares = [anchor, event.clientX].map((x) => Math.min(Math.max((x - left) / width, 0), 1));
    return shares.sort((a, b) => a - b);
  };
  area.onpointerdown = (event) => {
    if (event.button) return;
    anchor = event.clientX;
    area.setPointerCapture(event.pointerId);
  };
  area.onpointermove = (event) => {
    if (anchor === null) return;
    const [from, to] = dragged(event);
    Object.assign(shade.style, { left: `${100 * from}%`, right: `${100 - 100 * to}%` });
    shade.hidden = false;
  };
  area.onpointerup = (event) => {
    if (anchor === null || Math.abs(event.clientX - anchor) < SHORTEST_DRAG) return;
    const [from, to] = dragged(event).map((share) => share * (nSteps - 1));
    const steps = [Math.floor(from), Math.ceil(to) + 1];
    if (steps[1] - steps[0] >= FEWEST_STEPS) zoom(steps);
  };
  area.onlostpointercapture = () => {
    anchor = null;
    shade.hidden = true;
  };
  area.append(shade);
  return area;
}

const badge = (role) => h(`span.badge.${role}`, {}, role.toUpperCase());

function legend(role) {
  const line = { role, end: SPAN, low: [SPAN / 2, SPAN / 2] };
  return h("span.legend", {}, canvas([line]), role.toUpperCase());
}

/** `role` is "a", "b" or "both". */
export function figure(role, { title, subtitle, n_steps, ticks, lanes }, named, zoom) {
  const longest = Math.max(2, ...lanes.flatMap((one) => one.ticks.map((tick) => tick[1].length)));
  const area = h(
    ".lanes",
    { title: "Drag across to zoom" },
    lanes.map((one) => lane(one, ticks, named)),
  );
  return h(
    `figure.figure.${role}`,
    {},
    h(
      "figcaption",
      {},
      role !== "both" && badge(role),
      h("strong.id", { title }, title),
      role === "both" && [legend("a"), legend("b")],
      h("span.subtitle", { title: subtitle }, subtitle),
    ),
    h(
      ".axes",
      { style: { paddingLeft: `${longest + 1}ch` } },
      zoomable(area, n_steps, zoom),
      h(
        ".times",
        {},
        ticks.map(([x, label]) => h("span.x", { style: { left: percent(x) } }, label)),
      ),
    ),
  );
}

export function sketch({ title, lanes }) {
  return h(
    "figure.sketch",
    {},
    h(
      ".sketch-lanes",
      {},
      lanes.map((one) => canvas(one.lines)),
    ),
    h("figcaption", { title }, title),
  );
}
