// A list of series that the desk holds, fetched one screen at a time.

/**
 * Its series keep their places until it is sorted again, so that nothing moves under the hand that
 * corrects them. What is shown of each follows every change.
 * @param {Session} session
 * @param {Place} of
 * @param {() => void} changed
 */
export function openListing(session, of, changed) {
  let start = 0;
  let asked = null; // what the latest request was for
  let shown = null; // and what the screen is of
  let fetching = null;

  const wanted = () => String([session.view.version, start, listing.oneScale]);

  const listing = {
    token: null,
    oneScale: false,
    /** @type {Screenful | null} */
    screen: null,
    hasFailed: false,
    isCurrent: () => shown === wanted(),
    follow,
    sortAgain() {
      start = 0;
      return follow(true);
    },
    turnTo(offset) {
      const next = start + offset * listing.screen?.size;
      if (next >= 0 && next < listing.screen.n_places) start = next;
      changed();
    },
  };

  /** Fetches the screen anew if the answers or the settings changed, and promises that. */
  function follow(sort = false) {
    if (listing.token && (sort || wanted() !== asked)) fetching = fetchScreen(sort);
    return fetching;
  }

  async function fetchScreen(sort) {
    const own = wanted();
    [asked, shown] = [own, null];
    const details = { listing: listing.token, start, one_scale: listing.oneScale, sort };
    const { screen } = await session.read("members", details);
    if (own !== asked) return fetching;
    [listing.screen, listing.hasFailed, shown] = [screen ?? listing.screen, !screen, own];
    changed();
  }

  async function begin() {
    if (of.kind === "unfamiliar") await session.labelAll();
    listing.token = (await session.read("list", of)).listing;
    listing.hasFailed = !listing.token;
    changed();
  }

  begin();
  return listing;
}
