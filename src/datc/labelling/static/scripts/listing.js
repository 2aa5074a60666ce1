// A list of series that the desk holds, fetched one screen at a time.

/**
 * Its order stays as it was made, so that nothing moves under the hand that corrects it.
 * @param {Session} session
 * @param {Place} of
 */
export function openListing(session, of, { changed, isInUse }) {
  let asked = null; // what the latest request was for

  const listing = {
    of, // {group}, {find}, {entry} of the history or {kind}
    token: null,
    turn: null, // when it was made
    extent: "all", // or "earlier" or "sample", if not every series was labelled for it
    total: 0,
    n_left: 0, // of which nothing has been said since
    size: 0, // of a screen
    start: 0,
    oneScale: false,
    members: null,
    follow,
    sortAgain,
    turnTo(offset) {
      const start = listing.start + offset * listing.size;
      if (start >= 0 && start < listing.total) listing.start = start;
      follow();
    },
  };

  /** Fetches the screen anew if the answers or the settings changed. */
  async function follow() {
    const { token, start, oneScale } = listing;
    const wanted = String([session.view.version, start, oneScale]);
    if (!token || wanted === asked) return;
    asked = wanted;
    const { members, n_left } = await session.read("members", {
      listing: token,
      start,
      one_scale: oneScale,
    });
    if (wanted !== asked) return;
    Object.assign(listing, { members: members ?? listing.members ?? [], n_left, shownFrom: start });
    changed();
  }

  async function make() {
    const { turn } = session.view;
    const made = (await session.read("list", listing.of)).listing;
    asked = null;
    Object.assign(listing, { turn, start: 0 }, made ?? { members: [] });
    changed();
  }

  async function sortAgain() {
    if (await session.labelAll()) await make();
  }

  async function begin() {
    if (of.kind === "unfamiliar") return sortAgain();
    await make();
    if (listing.extent !== "sample" || !(await session.labelAll())) return;
    const isUntouched = listing.turn === session.view.turn && !listing.start && !isInUse();
    if (isUntouched || !of.group) await make();
  }

  begin();
  return listing;
}
