// Numbers as they are shown.

export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Rounded down, so that nothing short of certain reads 100%. */
export const percent = (share) => `${Math.floor(100 * share + 1e-9)}%`;

/** @param {Group} group */
export const groupSize = ({ size, size_is_estimate }) =>
  (size_is_estimate ? "≈ " : "") + number(size);
