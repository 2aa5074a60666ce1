// Playing series aloud. The samples come as a reply, so a notebook needs no server for them.
import { bytesOf } from "./spectrogram.js";

const PAUSE_SECONDS = 0.4; // between the two of a pair

/** @type {AudioContext} */
let context = null;

/** @param {Sound} sound */
function source({ rate, samples }) {
  const view = new DataView(bytesOf(samples).buffer);
  const wave = Float32Array.from(
    { length: view.byteLength / 2 },
    (_, i) => view.getInt16(2 * i, true) / 2 ** 15,
  );
  const buffer = new AudioBuffer({ length: wave.length || 1, sampleRate: rate });
  buffer.copyToChannel(wave, 0);
  return new AudioBufferSourceNode(context, { buffer });
}

/**
 * `changed` is called when it starts or stops.
 * @param {Session} session
 * @param {() => void} changed
 */
export function player(session, changed) {
  /** @type {{rows: number[], sources: AudioBufferSourceNode[]} | null} */
  let playing = null;

  function stop() {
    if (!playing) return;
    for (const one of playing.sources) one.stop();
    playing = null;
    changed();
  }

  /** Plays the series in turn, or stops if they are being played. */
  async function toggle(rows, steps) {
    const wasPlaying = isPlaying(rows);
    stop();
    if (wasPlaying) return;
    context ??= new AudioContext(); // at once, while the browser still counts the key or click
    const own = { rows, sources: [] };
    playing = own;
    changed();
    const { sounds } = await session.read("listen", { rows, steps });
    if (playing !== own) return;
    if (!sounds) return stop();
    own.sources = sounds.map(source);
    let time = context.currentTime;
    for (const one of own.sources) {
      one.connect(context.destination);
      one.start(time);
      time += one.buffer.duration + PAUSE_SECONDS;
    }
    own.sources.at(-1).onended = () => playing === own && stop();
  }

  const isPlaying = (rows) => String(playing?.rows) === String(rows);
  return { toggle, stop, isPlaying };
}
