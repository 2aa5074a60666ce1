// A list of series that the desk holds, fetched one screen at a time.

/** Its order stays as it was made, so that nothing moves under the hand that corrects it. */
export function openListing(session, of, changed) {
  let asked = null; // what the latest request was for

  const listing = {
    of, // {group}, {find}, {action} or {kind}
    token: null,
    turn: null, // when it was made
    total: 0,
    n_left: 0, // of which nothing has been said since
    size: 0, // of a screen
    start: 0,
    oneScale: false,
    members: null,
    follow,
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
    const { members, n_left } = await session.read("members", { listing: token, start, one_scale: oneScale });
    if (wanted !== asked) return;
    Object.assign(listing, { members: members ?? listing.members ?? [], n_left, shownFrom: start });
    changed();
  }

  const { turn } = session.view;
  session.read("list", of).then((reply) => {
    Object.assign(listing, { turn }, reply.listing ?? { members: [] });
    changed();
  });
  return listing;
}
