// Joining two groups, with a word on which name stays.
import { button, h } from "./dom.js";
import { groupChip, tint } from "./group.js";
import { pickGroup } from "./picker.js";
import { sketch } from "./sketch.js";
import { groupSize } from "./words.js";

/**
 * `done` is called once they are one.
 * @param {App} app
 * @param {Group[]} pair
 */
export function confirmMerge({ session, dialogs }, pair, done) {
  const side = (group, index) => {
    const merge = async () => {
      close();
      const reply = await session.record("merge", { kept: group.ref, merged: pair[1 - index].ref });
      if (reply) done();
    };
    // A name always outlasts the lack of one.
    const isOffered = group.name || !pair[1 - index].name;
    return h(
      ".merge-side",
      { style: tint(group) },
      h("p", {}, groupChip(group), h("span.size", {}, groupSize(group))),
      sketch(group.lanes),
      isOffered && button(`Merge as “${group.title}”`, merge, { kind: ".primary" }),
    );
  };
  const note =
    "They become one group, with the name and the key that you choose here. Undo parts them again.";
  const content = [h("p.note", {}, note), h(".merge-sides.once", {}, pair.map(side))];
  const close = dialogs.open({ title: "Merge two groups", kind: ".merge", content });
}

/** @param {App} app */
export function mergeWithAnother(app, group, done) {
  const groups = app.session.summary.groups.filter(({ ref }) => ref !== group.ref);
  const choose = ({ group: other }) =>
    confirmMerge(app, [group, groups.find(({ ref }) => ref === other)], done);
  pickGroup(app.dialogs, {
    title: `Merge “${group.title}” with`,
    groups,
    choose,
    onlyExisting: true,
  });
}
