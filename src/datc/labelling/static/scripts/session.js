// The conversation with the desk: what it last showed, and requests in the right order.

const OPENING = { card: { headline: "Getting the first question ready", lines: [] }, revision: 0 };
const PAINT_MS = 40;

/** `send` takes a request and promises the desk's reply. `changed` is called when to redraw. */
export function openSession(send, changed) {
  /** @type {Promise<Reply>} */
  let queue = Promise.resolve({});
  let summarised = null; // the version that a summary was last asked for
  let isSummarising = false;

  /** @type {Session} */
  const session = {
    view: OPENING,
    summary: null,
    recording: null,
    problem: "",
    undone: null,
    labelling: null,
    isCurrent: () => session.summary?.version === session.view.version,
    choices,
    show,
    write,
    read,
    record,
    labelAll,
  };

  /** The groups that a series can be put in, also those that hold none at present. */
  function choices() {
    const { groups } = session.summary;
    const isMissing = ({ ref, key }) => key && !groups.some((one) => one.ref === ref);
    return [...groups, ...session.view.candidates.filter(isMissing)];
  }

  function show(view) {
    if (view.revision <= session.view.revision) return;
    if (view.last !== session.view.last) session.undone = null;
    if (view.card) [session.summary, summarised] = [null, null];
    session.view = view;
    setTimeout(summarise, PAINT_MS);
    changed();
  }

  /** One at a time: while answers come quickly, the versions between are skipped. */
  async function summarise() {
    const { version } = session.view;
    if (!version || version === summarised || isSummarising) return;
    [summarised, isSummarising] = [version, true];
    const { summary } = await read("summarise");
    isSummarising = false;
    if (summary && !session.view.card) session.summary = summary;
    changed();
    summarise();
  }

  /** These go out in order, so a name is saved before the click that ended its typing. */
  function write(action, details) {
    queue = queue.then(async () => {
      const reply = await send({ action, ...details });
      if (reply.problem || action !== "refresh") session.problem = reply.problem ?? "";
      if (reply.view) show(reply.view);
      changed();
      return reply;
    });
    return queue;
  }

  /** Follows what was written before it, and holds nothing up, however long it takes. */
  async function read(action, details) {
    await queue;
    const reply = await send({ action, ...details });
    if (reply.problem && !session.view.card) {
      session.problem = reply.problem;
      changed();
    }
    return reply;
  }

  /** Promises the reply, or null if nothing was recorded. */
  async function record(action, details) {
    if (session.recording) return null;
    session.recording = action;
    changed();
    const reply = await write(action, { turn: session.view.turn, ...details });
    session.recording = null;
    session.undone = reply.undone ?? null;
    changed();
    return reply.problem ? null : reply;
  }

  /** Of a large X this takes long, so lists and the timeline start from the labels at hand. */
  function labelAll() {
    session.labelling ??= read("label").then(async ({ problem }) => {
      if (!session.view.card) await write("refresh");
      session.labelling = null;
      changed();
      return !problem;
    });
    queueMicrotask(changed);
    return session.labelling;
  }

  return session;
}
