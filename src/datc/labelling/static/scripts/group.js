// How a group looks wherever it appears: its colour, its key and its name.
import { h } from "./dom.js";

/**
 * A style that colours an element for the group.
 * @param {Label} group
 */
export const tint = ({ colour }) => ({ "--tint": colour });

/** @param {Label} group */
export const groupKey = (group) =>
  h("span.key", { style: tint(group), "aria-hidden": true }, group.key?.toUpperCase());

/** @param {Label} group */
export const groupTitle = ({ title, name }) =>
  h(`span.group-title${name ? "" : ".unnamed"}`, { title }, title);

const newMark = () => h("span.new-kind", { title: "Unlike what the earlier model knew" }, "new");

/** @param {Label & { is_new?: boolean }} group */
export const groupChip = (group) =>
  h("span.chip", {}, groupKey(group), groupTitle(group), group.is_new && newMark());

/** Key bindings by which each group's key calls `choose` with it. */
export const groupKeys = (groups, choose) =>
  Object.fromEntries(
    groups.filter(({ key }) => key).map((group) => [group.key, () => choose(group)]),
  );
