// One series drawn large in a dialog, to confirm, move or exclude.
import { h, redraw, smallButton } from "./dom.js";
import { groupChip } from "./group.js";
import { waveformSwitch } from "./spectrogram.js";
import { stage } from "./stage.js";
import { verdicts } from "./verdicts.js";
import { percent } from "./words.js";

/** @param {Member} member */
function whereItIs({ said, group, confidence, is_usable }) {
  if (!is_usable) return "It has too few values to be given a group.";
  if (!group) return said ? "You left it out as junk." : "Its group is still being worked out.";
  return said
    ? ["You put it in", groupChip(group)]
    : ["In", groupChip(group), `${percent(confidence)} sure`];
}

/**
 * `members` gives those to step through, as they stand. `judge` makes other buttons and keys than
 * those that record at once, from a function that gives the row and one that goes on to the next.
 * @param {App} app
 */
export function enlarge(app, { members, row, describe = whereItIs, judge = null }) {
  const index = () => members().findIndex((one) => one.row === row);
  const plots = stage(app.session);
  const [where, footer] = [h("p.where"), h(".answers.once")];

  const onScreen = () => (drawn === row ? [row] : []); // nothing is said of one that is not
  const next = () => step(1) || close();
  const actions =
    judge?.(onScreen, next) ??
    verdicts(app, {
      own: () => members()[index()]?.group?.ref,
      isJunk: () => members()[index()]?.said === "junk",
      async record(action, details) {
        const rows = onScreen();
        if (rows.length && (await app.session.record(action, { ...details, rows }))) next();
      },
    });

  let drawn = null;
  async function load() {
    const wanted = row;
    const { figures } = await app.session.read("look", { rows: [wanted] });
    if (!figures || wanted !== row) return;
    plots.show(figures, row);
    drawn = row;
    update();
  }

  function step(offset) {
    const next = members()[index() + offset];
    if (!next) return false;
    row = next.row;
    load();
    return true;
  }

  function update() {
    const member = members().find((one) => one.row === (drawn ?? row));
    redraw(where, member, () => member && describe(member));
    redraw(
      footer,
      [Boolean(member?.group), member?.said, member?.is_usable],
      () => member?.is_usable && actions.buttons(),
    );
  }

  const stepper =
    members().length > 1 &&
    h(
      ".tools",
      {},
      smallButton("‹ Previous", () => step(-1)),
      smallButton("Next ›", () => step(1)),
    );
  const close = app.dialogs.open({
    title: "One series",
    kind: ".enlarged",
    content: [
      h(".toolbar", {}, where, plots.tools, waveformSwitch(), stepper),
      plots.element,
      footer,
    ],
    keys: () => ({
      ...actions.keys(),
      ...plots.keys(),
      arrowleft: () => step(-1),
      arrowright: () => step(1),
      z: app.undo,
    }),
    update,
    onClose: plots.silence,
  });
  update();
  load();
}
