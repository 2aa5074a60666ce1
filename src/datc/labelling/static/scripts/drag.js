// Dragging across a plot, by mouse or finger.
import { h } from "./dom.js";

const SHORTEST_DRAG = 6; // pixels

export const shareOf = (area, x) => {
  const { left, width } = area.getBoundingClientRect();
  return Math.min(Math.max((x - left) / width, 0), 1);
};

export const covering = (from, to) => ({ left: `${100 * from}%`, right: `${100 - 100 * to}%` });

/**
 * `onDrag` gets the two ends, and `onClick` the place, as shares of the area's width.
 * @param {HTMLElement} area
 * @param {{onDrag: Function, onClick?: Function}} handlers
 */
export function draggable(area, { onDrag, onClick }) {
  const shade = h(".selection", { hidden: true });
  let anchor = null;
  const dragged = (event) =>
    [anchor, event.clientX].map((x) => shareOf(area, x)).sort((a, b) => a - b);
  area.onpointerdown = (event) => {
    if (event.button) return;
    anchor = event.clientX;
    area.setPointerCapture(event.pointerId);
  };
  area.onpointermove = (event) => {
    if (anchor === null) return;
    Object.assign(shade.style, covering(...dragged(event)));
    shade.hidden = false;
  };
  area.onpointerup = (event) => {
    if (anchor === null) return;
    if (Math.abs(event.clientX - anchor) >= SHORTEST_DRAG) onDrag(...dragged(event));
    else onClick?.(shareOf(area, anchor));
  };
  area.onlostpointercapture = () => {
    anchor = null;
    shade.hidden = true;
  };
  area.append(shade);
  return area;
}
