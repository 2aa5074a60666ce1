// Dialogs inside datc's own frame: the browser's modal ones would block a whole notebook.
import { h, smallButton } from "./dom.js";

/**
 * `behind` is put out of reach while any is open, and `refocus` is called when none is.
 * @returns {Dialogs}
 */
export function dialogStack(behind, refocus) {
  const element = h("div");
  const stack = [];

  function arrange() {
    behind.inert = stack.length > 0;
    for (const one of stack) one.layer.inert = one !== stack.at(-1);
    const top = stack.at(-1)?.layer;
    if (top) (top.querySelector("input") ?? top.firstChild).focus();
    else refocus();
  }

  /** `keys` and `update` are as a screen's. Returns the function that closes it. */
  function open({ title, kind = "", content, keys = () => ({}), update, onClose }) {
    const close = () => {
      if (!stack.includes(dialog)) return;
      stack.splice(stack.indexOf(dialog), 1);
      layer.remove();
      arrange();
      onClose?.();
    };
    const header = h("header", {}, h("h2", {}, title), smallButton("Close", close, { key: "Esc" }));
    const box = h(
      `.dialog${kind}`,
      { role: "dialog", "aria-label": title, tabindex: -1 },
      header,
      content,
    );
    const layer = h(".layer", { onpointerdown: (event) => event.target === layer && close() }, box);
    const dialog = { layer, close, update, keys: () => ({ escape: close, ...keys() }) };
    stack.push(dialog);
    element.append(layer);
    arrange();
    return close;
  }

  return {
    element,
    open,
    top: () => stack.at(-1),
    update() {
      for (const one of stack) one.update?.();
    },
    closeAll() {
      for (const one of [...stack]) one.close();
    },
  };
}
