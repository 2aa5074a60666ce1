// Building elements. Strings always become text nodes, so a user's text is never markup.

const present = (children) => [children].flat(Infinity).filter(Boolean);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    // The page's content policy refuses a style attribute, but not this.
    else if (name === "style")
      for (const rule of Object.entries(value)) element.style.setProperty(...rule);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

/**
 * An element from a name such as "p.hint". Its classes get a prefix, to suit a notebook.
 * @template {string} Name
 * @param {Name} name
 * @returns {ElementOf<Name>}
 */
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
  const key = JSON.stringify(data ?? null);
  if (drawnFrom.get(element) === key) return false;
  drawnFrom.set(element, key);
  element.replaceChildren(...present(draw()));
  return true;
}

/** Gives `list` one child for each item, and keeps those that it has for the same `id`. */
export function reconcile(list, items, id, make) {
  const known = new Map([...list.children].map((child) => [child.dataset.id, child]));
  const children = items.map((item) => known.get(id(item)) ?? make(item));
  children.forEach((child, i) => {
    child.dataset.id = id(items[i]);
    if (list.children[i] !== child) list.insertBefore(child, list.children[i] ?? null);
  });
  while (list.children.length > children.length) list.lastChild.remove();
  return children;
}

/** The heights between which an element can be seen. A notebook clips it more than the window. */
export function inView(element) {
  let [top, bottom] = [0, innerHeight];
  for (let one = element.parentElement; one && one !== document.body; one = one.parentElement) {
    if (getComputedStyle(one).overflowY === "visible") continue;
    const box = one.getBoundingClientRect();
    [top, bottom] = [Math.max(top, box.top), Math.min(bottom, box.bottom)];
  }
  return { top, bottom };
}

/**
 * On a narrow screen the whole page scrolls, and new content starts above what is in view.
 * A notebook is scrolled only while the person works in the widget.
 */
export function revealTop(element) {
  const [widget, { top }] = [element.closest(".datc-widget"), element.getBoundingClientRect()];
  if (!widget) return top < 0 && scrollTo(0, 0);
  const isCut = element.offsetHeight > 0 && top < inView(widget).top;
  if (isCut && widget.matches(":focus-within")) widget.scrollIntoView({ block: "start" });
}

export const keyHint = (key) => h("kbd", { "aria-hidden": true }, key.toUpperCase());

/**
 * `kind` holds further classes, as in ".primary".
 * @param {unknown} label
 * @param {() => unknown} onclick
 * @param {{key?: string, kind?: string, [attribute: string]: unknown}} [options]
 */
export function button(label, onclick, { key, kind = "", ...attributes } = {}) {
  const all = { type: "button", onclick, "aria-keyshortcuts": key, ...attributes };
  return h(`button.button${kind}`, all, label, key && keyHint(key));
}

export const smallButton = (label, onclick, more) =>
  button(label, onclick, { kind: ".small", ...more });

export const emptyNote = (headline, text, action = null) =>
  h(".empty", {}, h("h3", {}, headline), h("p", {}, text), action);
