// From a key press to the name that screens bind their actions to.

/**
 * Such as "s", "3", "/", "escape" or "ctrl+a"; on any keyboard layout.
 * @param {KeyboardEvent} event
 */
export function keyName({ key, code, ctrlKey, metaKey, altKey }) {
  const isNamed = /^([a-z\d/+=-]|\w\w+)$/i.test(key);
  // Layouts without Latin letters, or with digits behind Shift, go by the key's place.
  const byPlace = /^Digit/.test(code)
    ? !/^[\d/]$/.test(key) && key !== "+"
    : !isNamed && /^Key/.test(code);
  const name = (byPlace ? code.at(-1) : key).toLowerCase();
  return `${ctrlKey || metaKey ? "ctrl+" : ""}${altKey ? "alt+" : ""}${name}`;
}

export const isTyping = (event) => event.target.matches("input, select");

/**
 * Calls the function that `bindings` has for the key. A key that is held acts once.
 * @param {KeyboardEvent} event
 * @param {Keys} bindings
 */
export function dispatch(event, bindings) {
  const name = keyName(event);
  const action = Object.hasOwn(bindings, name) && bindings[name];
  if (action || (name === "enter" && event.repeat)) event.preventDefault();
  if (action && (!event.repeat || name.startsWith("arrow"))) action(event);
}

/** Moves the focus by `offset` among `elements`, or to the first if none has it. */
export function moveFocus(elements, offset) {
  const all = [...elements];
  const index = all.indexOf(document.activeElement);
  all[index < 0 ? 0 : index + offset]?.focus();
}
