// Choosing a group by typing, or opening a new one.
import { button, h, redraw } from "./dom.js";
import { groupChip, groupKeys, tint } from "./group.js";
import { sketch } from "./sketch.js";

export const LONGEST_NAME = 80;
const DRAFT = "datc-new-name";

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** The very name first, then those that begin so, then those that hold the text. */
function matching(groups, text) {
  const wanted = folded(text);
  const rank = ({ title }) =>
    folded(title) === wanted ? 0 : folded(title).startsWith(wanted) ? 1 : 2;
  return groups
    .filter(({ title }) => folded(title).includes(wanted))
    .sort((a, b) => rank(a) - rank(b));
}

/** The name being typed outlives a reload, where the browser allows storage. */
function draft(text) {
  try {
    if (text !== undefined) sessionStorage.setItem(DRAFT, text);
    return sessionStorage.getItem(DRAFT) ?? "";
  } catch {
    return "";
  }
}
export const hasDraft = () => Boolean(draft());

function option({ group, name }, isActive, onclick) {
  const attributes = { role: "option", "aria-selected": String(isActive), tabindex: -1, onclick };
  if (!group)
    return h(
      "button.option.new",
      attributes,
      name ? `New group “${name}”` : "New group without a name",
    );
  return h(
    "button.option",
    { ...attributes, style: tint(group) },
    groupChip(group),
    sketch(group.lanes.slice(0, 1)),
  );
}

/**
 * `choose` gets {group} or, for a new one, {name}. With `isNew` a new group comes first, and with
 * `onlyExisting` none is offered.
 * @param {Dialogs} dialogs
 */
export function pickGroup(dialogs, { title, groups, choose, isNew = false, onlyExisting = false }) {
  let options, active;
  const list = h(".options", { role: "listbox" });
  const input = h("input.field", {
    maxlength: LONGEST_NAME,
    spellcheck: "false",
    "aria-label": isNew ? "Name of the new group" : "Find a group",
    placeholder: isNew ? "A name, if you have one" : "Type to find a group",
    oninput: offer,
    onkeydown(event) {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (event.isComposing || !(step || ["Enter", "Escape"].includes(event.key))) return;
      event.preventDefault();
      if (step) mark(Math.min(Math.max(active + step, 0), options.length - 1));
      else if (event.key === "Escape") close();
      else if (!event.repeat) take(options[active]);
    },
  });

  function offer() {
    const name = input.value.trim();
    if (isNew) draft(input.value);
    const found = isNew && !name ? [] : matching(groups, name).map((group) => ({ group }));
    const fresh = onlyExisting || groups.some((group) => group.title === name) ? [] : [{ name }];
    options = isNew ? [...fresh, ...found] : [...found, ...fresh];
    // A slip in typing must not open a group, and Enter alone must not choose one.
    mark(isNew || (name && found.length) ? 0 : -1);
  }

  function mark(index) {
    active = index;
    redraw(list, [input.value, active], () =>
      options.map((one, i) => option(one, i === active, () => take(one))),
    );
    list.children[active]?.scrollIntoView({ block: "nearest" });
  }

  function take(chosen) {
    if (!chosen) return;
    close();
    choose(chosen.group ? { group: chosen.group.ref } : chosen);
  }

  if (isNew) input.value = draft();
  const close = dialogs.open({
    title,
    kind: ".picker",
    content: [input, list],
    onClose: () => draft(""),
  });
  offer();
}

/**
 * The ways to say which group something belongs in, as buttons and as key bindings.
 * @param {App} app
 */
export function placing({ session, dialogs }, { groups, choose, title }) {
  function pick(options) {
    const { turn } = session.view; // the question may change behind the dialog
    pickGroup(dialogs, {
      ...options,
      groups: groups(),
      choose: (chosen) => choose({ ...chosen, turn }),
    });
  }
  const find = () => pick({ title });
  const open = () => pick({ title: "New group", isNew: true });
  return {
    find,
    open,
    findButton: (label) => button(label, find, { key: "/" }),
    newButton: () => button("New group", open, { key: "n" }),
    keys: () => ({
      ...groupKeys(groups(), ({ ref }) => choose({ group: ref })),
      "/": find,
      f: find,
      n: open,
    }),
  };
}
