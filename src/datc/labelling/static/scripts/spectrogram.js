// Spectrograms. They are drawn beside the lines, and the styles show one or the other.
import { h, smallButton } from "./dom.js";

// From weak to strong, close to the report's colours.
const STOPS = [
  [0, 0, 4],
  [80, 18, 123],
  [183, 55, 121],
  [252, 137, 97],
  [252, 253, 191],
];
const rgb = (colour) => `rgb(${colour.join(" ")})`;

/** Level 0 is a gap, and stays clear. */
const PALETTE = Array.from({ length: 256 }, (_, level) => {
  const place = ((STOPS.length - 1) * level) / 256;
  const [from, to] = STOPS.slice(Math.floor(place));
  return [...from.map((part, i) => part + (to[i] - part) * (place % 1)), level && 255];
});

/** @param {string} base64 */
export const bytesOf = (base64) => Uint8Array.from(atob(base64), (one) => one.charCodeAt(0));

/**
 * A canvas needs no address, which the page's content policy would have to allow.
 * @param {Picture} picture
 */
export function pictureCanvas({ width, levels }) {
  const bytes = bytesOf(levels);
  const image = new ImageData(width, bytes.length / width);
  for (const [i, level] of bytes.entries()) image.data.set(PALETTE[level], 4 * i);
  const canvas = h("canvas.picture", { width, height: image.height, "aria-hidden": true });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

export function colourScale() {
  const background = `linear-gradient(to right, ${STOPS.map(rgb)})`;
  const title = "One scale, in decibels, for all series";
  return h(
    "span.scale.spectral",
    { title },
    "weak",
    h("span", { style: { background } }),
    "strong",
  );
}

/** @param {Element} within */
export const toggleWaveforms = (within) => within.closest(".datc").classList.toggle("datc-waves");

export function waveformSwitch() {
  const labels = [h("span.spectral", {}, "Waveforms"), h("span.waveform", {}, "Spectrograms")];
  const button = smallButton(labels, () => toggleWaveforms(button), { key: "g" });
  return h("span.wave-switch", {}, button);
}
