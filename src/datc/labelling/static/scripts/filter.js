// Narrowing a list to the series of one source, or with some values in their metadata.
import { button, h, redraw, smallButton } from "./dom.js";
import { moveFocus } from "./keys.js";
import { number } from "./words.js";

const MISSING = "(missing)";

/** @param {Where[string]} wanted */
function conditionWords(wanted) {
  if (typeof wanted === "string") return wanted || MISSING;
  const [low, high] = wanted;
  if (low === null) return `up to ${high}`;
  return high === null ? `from ${low}` : `${low} to ${high}`;
}

/**
 * @param {Where} where
 * @param {string} column
 */
const without = (where, column) =>
  Object.fromEntries(Object.entries(where).filter(([name]) => name !== column));

/**
 * A button for each condition, which removes it.
 * @param {Where} where
 * @param {(where: Where) => void} apply
 */
export const conditionChips = (where, apply) =>
  Object.entries(where).map(([column, wanted]) =>
    smallButton(
      [
        h("span.id", {}, `${column}: ${conditionWords(wanted)}`),
        h("span", { "aria-hidden": true }, "×"),
      ],
      () => apply(without(where, column)),
      { kind: ".small.condition", title: "Remove this filter" },
    ),
  );

/** `choose` gets the limits, or null for none. */
function rangeForm(range, limits, choose) {
  const submit = () => {
    const typed = fields.map((field) => (field.value ? field.valueAsNumber : null));
    if (typed[0] !== null && typed[1] !== null) typed.sort((a, b) => a - b);
    if (fields.every((field) => field.reportValidity()))
      choose(typed.some((limit) => limit !== null) ? typed : null);
  };
  const onkeydown = ({ key }) => key === "Enter" && submit();
  const fields = range.map((placeholder, i) =>
    h("input.field", { type: "number", step: "any", placeholder, value: limits?.[i], onkeydown }),
  );
  const labels = ["From", "To"].map((words, i) => h("label", {}, words, fields[i]));
  return h(".limits", {}, labels, button("Filter", submit, { kind: ".primary" }));
}

/**
 * The desk offers a few values at a time, so there may be any number of them.
 * @param {App} app
 * @param {{listing: number, where: Where, apply: (where: Where) => void}} list
 */
export function askForFilter({ session, dialogs }, { listing, where, apply }) {
  const names = session.view.columns;
  const column = h(
    "select.field",
    {
      "aria-label": "Column",
      onchange() {
        search.value = "";
        load();
      },
    },
    names.map((name) => h("option", {}, name)),
  );
  const search = h("input.field", {
    placeholder: "Find a value",
    "aria-label": "Find a value",
    spellcheck: "false",
    oninput: load,
    async onkeydown(event) {
      if (event.key === "ArrowDown") step(1);
      if (event.key === "ArrowDown" || event.key === "Enter") event.preventDefault();
      if (event.key !== "Enter" || event.isComposing) return;
      await load(); // typing may be ahead of the list
      offers.querySelector("button")?.click();
    },
  });
  const offers = h(".offers");
  const step = (offset) => moveFocus(offers.querySelectorAll("button"), offset);

  async function load() {
    const [name, text] = [names[column.selectedIndex], search.value];
    const others = without(where, name);
    const { choices } = await session.read("choices", { listing, name, text, where: others });
    if (!choices || name !== names[column.selectedIndex] || text !== search.value) return;
    const choose = (wanted) => {
      close();
      apply(wanted === null ? others : { ...others, [name]: wanted });
    };
    const option = ([value, count]) =>
      h(
        "button.option",
        { onclick: () => choose(value) },
        h("span.id", {}, value || MISSING),
        h("span.size", {}, number(count)),
      );
    const { range, values, n_more } = choices;
    search.hidden = Boolean(range);
    redraw(offers, [name, choices], () => [
      range ? rangeForm(range, where[name], choose) : values.map(option),
      n_more > 0 && h("p.note", {}, `${number(n_more)} more. Type to find them.`),
      values?.length === 0 && h("p.note", {}, "No series in this list has such a value."),
    ]);
    if (range && document.activeElement !== column) offers.querySelector("input").focus();
  }

  // The dialog's own keys are not read while a field has the focus.
  const onkeydown = (event) => {
    if (event.key !== "Escape") return;
    event.preventDefault();
    close();
  };
  const close = dialogs.open({
    title: "Filter this list",
    content: h(".filter", { onkeydown }, column, search, offers),
    keys: () => ({ arrowdown: () => step(1), arrowup: () => step(-1) }),
  });
  load();
}
