// The screen with all groups at a glance.
import { emptyNote, h, redraw } from "./dom.js";
import { groupChip, tint } from "./group.js";
import { sketch } from "./sketch.js";
import { counted, groupSize, number } from "./words.js";

/**
 * With `onclick` it is a button.
 * @param {Group} group
 */
export function groupCard(group, detail, onclick = null) {
  return h(
    `${onclick ? "button" : ""}.group-card`,
    { style: tint(group), ...(onclick && { onclick }) },
    groupChip(group),
    sketch(group.lanes),
    h("span.facts", {}, h("strong", {}, `${groupSize(group)} series`), h("span", {}, detail)),
  );
}

/** @param {App} app */
export function groupsScreen({ session, go }) {
  const [title, cards] = [h(".heading"), h(".scroller")];
  const element = h("section.screen", {}, h("header", {}, title), cards);

  function update() {
    const { groups } = session.summary;
    const isEstimated = groups.some((group) => group.size_is_estimate);
    const note = isEstimated
      ? "≈ marks an estimate. Finish counts every series."
      : "Click one to look through it.";
    redraw(title, [groups.length, note], () => [
      h("h2", {}, counted(groups.length, "group")),
      h("span.count", {}, note),
    ]);
    const card = (group) =>
      groupCard(group, `${number(group.n_confirmed)} confirmed · cluster ${group.cluster}`, () =>
        go("members", { group: group.ref }),
      );
    redraw(cards, groups, () =>
      groups.length ? h(".group-cards", {}, groups.map(card)) : emptyNote("No groups yet", ""),
    );
  }

  return { element, update };
}
