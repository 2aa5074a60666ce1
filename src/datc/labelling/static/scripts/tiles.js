// A screen of members as small plots, of which some are selected.
import { h, reconcile, redraw, smallButton } from "./dom.js";
import { groupChip } from "./group.js";
import { moveFocus } from "./keys.js";
import { seriesSketch } from "./sketch.js";
import { percent } from "./words.js";

const MARKS = { junk: "Junk", unsure: "Unsure", wrong: "≠ Different" };

export const scaleButton = (isOn, toggle) =>
  smallButton("One scale", toggle, {
    kind: ".small.one-scale",
    "aria-pressed": String(isOn),
    title: "Draw all on one scale, to compare their levels",
  });

/**
 * What the person said of a member, or else its group, where that is not the one looked through.
 * @param {Member} member
 */
export function tileMark({ said, group }, here) {
  if (MARKS[said]) return h("span.mark", {}, MARKS[said]);
  if (!group) return null;
  if (group.ref === here) return said && h("span.mark.confirmed", {}, "✓ Confirmed");
  const sign = here ? (said ? "→" : "Now in") : said && "✓";
  return h("span.mark", {}, sign, groupChip(group));
}

/** @param {Member} member */
function tileCaption({ short, said, group, confidence }) {
  const sureness = h(
    "span.sureness",
    { title: "How sure the model is of its group" },
    percent(confidence),
  );
  return h("span.tile-caption", {}, h("span.id", {}, short), group && !said && sureness);
}

/**
 * `changed` is called when the selection was altered.
 * @param {ReturnType<typeof import("./selection.js").newSelection>} selection
 */
export function tileGrid(selection, { changed, enlarge }) {
  const element = h(".tiles");
  /** @type {Member[]} */
  let members = [];
  let anchor = null; // where a range that Shift selects begins

  function toggle(row, { shiftKey }) {
    const [from, to] = [shiftKey ? anchor : row, row].map((one) =>
      members.findIndex((member) => member.row === one),
    );
    const range =
      from < 0 ? [members[to]] : members.slice(Math.min(from, to), Math.max(from, to) + 1);
    const isSelected = !selection.has(members[to]);
    for (const member of range)
      if (member.belongs || member.row === row) selection.set(member, isSelected);
    anchor = row;
    changed();
  }

  function tile({ row, title }) {
    const onkeydown = (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      enlarge(row);
    };
    const events = {
      onclick: (event) => toggle(row, event),
      ondblclick: () => enlarge(row),
      onkeydown,
    };
    const more = {
      onclick: () => enlarge(row),
      tabindex: -1,
      title: "Enlarge",
      "aria-label": `Enlarge ${title}`,
    };
    return h(
      ".tile",
      {},
      h("button.pick", { title, "aria-label": title, ...events }),
      h("button.enlarge", more, "⤢"),
    );
  }

  /** `here` is the group that is looked through, if any. */
  function update(shown, here) {
    members = shown;
    element.style.setProperty("--lanes", String(members[0]?.lanes.length ?? 1));
    reconcile(element, members, ({ row }) => String(row), tile).forEach((one, i) => {
      const member = members[i];
      redraw(one.firstChild, [member, here], () => [
        seriesSketch(member),
        tileCaption(member),
        tileMark(member, here),
      ]);
      one.firstChild.setAttribute("aria-pressed", selection.has(member));
      one.classList.toggle("datc-gone", !member.belongs);
    });
  }

  function keys() {
    const step = (offset) => () => moveFocus(element.querySelectorAll(".datc-pick"), offset);
    const across = getComputedStyle(element).gridTemplateColumns.split(" ").length;
    return {
      arrowleft: step(-1),
      arrowright: step(1),
      arrowup: step(-across),
      arrowdown: step(across),
    };
  }

  return { element, update, keys };
}
