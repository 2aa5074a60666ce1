// The field that holds a group's name. Leaving it in any way but Escape saves what was typed.
import { h } from "./dom.js";
import { confirmMerge } from "./merge.js";
import { LONGEST_NAME } from "./picker.js";

/**
 * `renamed` gets the group's reference before and after, and `merged` that of a merged group.
 * @param {App} app
 */
export function nameField(app, { renamed, merged }) {
  const { session } = app;
  let group = null;
  let isDirty = false;
  let nSaving = 0;

  async function save() {
    const [named, name] = [group, element.value.trim()];
    const isChanged = isDirty && name !== named.name;
    isDirty = false;
    if (!isChanged) return;
    const namesake =
      name && session.summary.groups.find((one) => one.name === name && one.ref !== named.ref);
    if (namesake) return confirmMerge(app, [namesake, named], merged);
    nSaving += 1;
    const reply = await session.write("name", { group: named.ref, name });
    nSaving -= 1;
    if (!reply.problem) renamed(named.ref, reply.group);
  }

  const element = h("input.name", {
    maxlength: LONGEST_NAME,
    spellcheck: "false",
    "aria-label": "Name of the group",
    title: "Click to edit the name",
    oninput: () => (isDirty = true),
    onblur: save,
    onkeydown(event) {
      if (event.key === "Escape") [element.value, isDirty] = [group.name, false];
      if (["Enter", "Escape"].includes(event.key) && !event.isComposing) app.focus();
    },
  });
  for (const type of ["beforeunload", "pagehide"])
    addEventListener(type, save, { signal: app.signal });

  function update(shown) {
    if (isDirty) return;
    const isSettled = !nSaving && session.isCurrent();
    if (shown.ref !== group?.ref ? !nSaving : isSettled) element.value = shown.name;
    group = shown;
    element.placeholder = `${shown.title}: add a name`;
  }

  return { element, update };
}
