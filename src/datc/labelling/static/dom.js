// Building elements. Strings always become text nodes, so a user's text is never markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    // The page's content policy refuses a style attribute, but not this.
    else if (name === "style") Object.assign(element.style, value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

/** An element from a name such as "p.hint". Its classes get a prefix, to suit a notebook. */
export function h(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = ["svg", "path"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag || "div");
  element.classList.add(...classes.map((one) => `datc-${one}`));
  return fill(element, attributes, children);
}

const drawnFrom = new WeakMap();

/** Redraws only if `data` changed, as a redraw would swallow a click that is under way. */
export function redraw(element, data, draw) {
  const key = JSON.stringify(data);
  if (drawnFrom.get(element) === key) return;
  drawnFrom.set(element, key);
  element.replaceChildren(...[draw()].flat().filter(Boolean));
}

/** Gives `list` exactly `length` children, keeping those that it has. Returns them oldest first. */
export function resize(list, length, make, { atTop = false } = {}) {
  while (list.children.length > length) (atTop ? list.firstChild : list.lastChild).remove();
  while (list.children.length < length) list[atTop ? "prepend" : "append"](make());
  return atTop ? [...list.children].reverse() : [...list.children];
}

export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
