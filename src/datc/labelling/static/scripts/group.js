// How a group looks wherever it appears: its colour, its key and its name.
import { h } from "./dom.js";

// Lightness, chroma and hue. Neighbours differ in lightness too, for the colour-blind.
const COLOURS = [
  [58, 0.14, 255],
  [72, 0.15, 62],
  [62, 0.13, 155],
  [58, 0.17, 22],
  [60, 0.15, 305],
  [74, 0.11, 205],
  [76, 0.14, 105],
  [72, 0.14, 350],
  [52, 0.08, 55],
  [50, 0.08, 200],
];
const GOLDEN_ANGLE = 137.5;

/**
 * A style that colours an element for the group.
 * @param {Label} group
 */
export function tint({ colour }) {
  if (colour == null) return { "--tint": "var(--muted)" };
  const [lightness, chroma, hue] = COLOURS[colour] ?? [
    54 + 10 * (colour % 3),
    0.12,
    colour * GOLDEN_ANGLE,
  ];
  const shade = (level) => `oklch(${level}% ${chroma} ${hue})`;
  return { "--tint": `light-dark(${shade(lightness)}, ${shade(28 + 0.68 * lightness)})` };
}

/** @param {Label} group */
export const groupKey = (group) =>
  h("span.key", { style: tint(group), "aria-hidden": true }, group.key?.toUpperCase());

/** @param {Label} group */
export const groupTitle = ({ title, name }) =>
  h(`span.group-title${name ? "" : ".unnamed"}`, { title }, title);

/** @param {Label} group */
export const groupChip = (group) => h("span.chip", {}, groupKey(group), groupTitle(group));

/** Key bindings by which each group's key calls `choose` with it. */
export const groupKeys = (groups, choose) =>
  Object.fromEntries(
    groups.filter(({ key }) => key).map((group) => [group.key, () => choose(group)]),
  );
