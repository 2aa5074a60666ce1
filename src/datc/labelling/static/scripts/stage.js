// One series or a pair, drawn large, with zoom and with pages of channels.
import { h, redraw, smallButton } from "./dom.js";
import { axes, caption } from "./figure.js";
import { canvas, linePath, SPAN } from "./sketch.js";

const FEWEST_STEPS = 4;

const badge = (role) => h(`span.badge.${role}`, {}, role.toUpperCase());

function legend(role) {
  const line = linePath({ role, end: SPAN, low: [SPAN / 2, SPAN / 2] });
  return h("span.legend", {}, canvas(line), role.toUpperCase());
}

/** @param {Figures} shown */
function figures(shown, look) {
  const roles = shown.b ? ["a", "b", "both"] : ["a"];
  const figure = (role) => {
    const { first_step, n_steps } = shown[role];
    const onDrag = (from, to) => {
      const steps = [Math.floor(from * (n_steps - 1)), Math.ceil(to * (n_steps - 1)) + 1];
      if (steps[1] - steps[0] >= FEWEST_STEPS)
        look({ steps: steps.map((step) => step + first_step) });
    };
    const [before, after] =
      role === "both" ? [null, ["a", "b"].map(legend)] : [shown.b && badge(role)];
    const plot = axes(shown[role], { hint: "Drag across to zoom", onDrag });
    return h(`figure.figure.${role}`, {}, caption(shown[role], before, after), plot);
  };
  const shape = `${shown.b ? ".pair" : ".single"}${shown.a.lanes.length > 2 ? ".tall" : ""}`;
  return h(`.figures${shape}`, {}, roles.map(figure));
}

/** @param {Figures} shown */
function stageTools({ first_channel: first, n_channels, steps, a }, look) {
  const last = first + a.lanes.length;
  const more = () => look({ first_channel: last < n_channels ? last : 0 });
  return [
    steps && smallButton("Zoom out", () => look({ steps: null })),
    a.lanes.length < n_channels &&
      smallButton(`Channels ${first + 1}–${last} of ${n_channels} ›`, more),
  ];
}

/** @param {Session} session */
export function stage(session) {
  const [element, tools] = [h(".stage"), h(".tools")];
  let whole = null; // as the desk first drew it
  let name = null; // of that drawing
  let looked = null; // zoomed, or with other channels

  async function look(change) {
    const asked = name;
    const { rows, first_channel, steps } = looked ?? whole;
    const { figures: fetched } = await session.read("look", {
      rows,
      first_channel,
      steps,
      ...change,
    });
    if (fetched && asked === name) draw(fetched);
  }

  function draw(other) {
    looked = other;
    const shown = looked ?? whole;
    const key = shown && [name, shown.first_channel, shown.steps];
    redraw(tools, key, () => shown && stageTools(shown, look));
    redraw(element, key, () => shown && figures(shown, look));
  }

  /** A zoom lasts for as long as `named` stays the same. */
  function show(subject, named) {
    const isSame = named === name;
    [whole, name] = [subject, named];
    draw(isSame ? looked : null);
  }

  /** Whether there was a zoom to take back. */
  function reset() {
    const wasChanged = Boolean(looked);
    draw(null);
    return wasChanged;
  }

  return { element, tools, show, reset };
}
