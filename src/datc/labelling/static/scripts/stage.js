// One series or a pair, drawn large, with zoom, pages of channels and sound.
import { h, redraw, smallButton } from "./dom.js";
import { axes, caption } from "./figure.js";
import { canvas, linePath, SPAN } from "./sketch.js";
import { player } from "./sound.js";
import { colourScale } from "./spectrogram.js";

const FEWEST_STEPS = 4;

const badge = (role) => h(`span.badge.${role}`, {}, role.toUpperCase());

/** @param {Figures} shown */
const isPictured = ({ a }) => a.lanes.some((lane) => lane.pictures);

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
  return h(`.figures${shape}${isPictured(shown) ? ".pictured" : ""}`, {}, roles.map(figure));
}

/**
 * @param {Figures} shown
 * @param {ReturnType<typeof player>} sound
 */
function playButtons({ rows, steps }, sound) {
  const play = (some, label, key = null) =>
    smallButton(
      sound.isPlaying(some) ? "■ Stop" : `▶\uFE0E ${label}`,
      () => sound.toggle(some, steps),
      { key },
    );
  if (rows.length === 1) return play(rows, "Play", "h");
  return [play([rows[0]], "A"), play([rows[1]], "B"), play(rows, "Both", "h")];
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
  const [element, looking, hearing] = [h(".stage"), h(".tools"), h(".tools")];
  const tools = h(".tools", {}, looking, hearing);
  const sound = player(session, drawSound);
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
    redraw(
      looking,
      key,
      () => shown && [isPictured(shown) && colourScale(), stageTools(shown, look)],
    );
    if (redraw(element, key, () => shown && figures(shown, look))) sound.stop();
    drawSound();
  }

  function drawSound() {
    const shown = looked ?? whole;
    const heard = shown?.is_audible && [shown.rows, ...shown.rows.map((row) => [row])];
    const key = heard && [shown.rows, shown.steps, heard.map(sound.isPlaying)];
    redraw(hearing, key, () => heard && playButtons(shown, sound));
  }

  function keys() {
    const shown = looked ?? whole;
    return shown?.is_audible ? { h: () => sound.toggle(shown.rows, shown.steps) } : {};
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

  return { element, tools, show, reset, keys, silence: sound.stop };
}
