// The field that holds a group's name. Leaving it in any way but Escape saves what was typed.
import { h } from "./dom.js";
import { confirmMerge } from "./merge.js";
import { LONGEST_NAME } from "./picker.js";

/**
 * `merged` is called if the group was given another's name, and the two were then merged.
 * @param {App} app
 */
export function nameField(app, merged) {
  const { session } = app;
  /** @type {Group} */
  let group = null;
  let isDirty = false;
  let nSaving = 0;

  async function save() {
    const [named, name] = [group, element.value.trim()];
    const isChanged = isDirty && name !== named.name;
    isDirty = false;
    if (!isChanged) return;
    const namesake = session.summary.groups.find(
      (one) => one.title === name && one.ref !== named.ref,
    );
    if (namesake) {
      confirmMerge(app, [namesake, named], merged);
    } else {
      nSaving += 1;
      await session.write("name", { group: named.ref, name });
      nSaving -= 1;
    }
    app.render(); // a name that was not taken gives way to the one that stands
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
