// What the person has said on a screen of checks, until they confirm it.
import { button } from "./dom.js";
import { placing } from "./picker.js";

/** The marks outlive a reload, where the browser allows storage. */
function stored(name, marks) {
  try {
    if (marks) sessionStorage.setItem(name, JSON.stringify([...marks]));
    return JSON.parse(sessionStorage.getItem(name)) ?? [];
  } catch {
    return [];
  }
}

/**
 * A series without a mark is taken to be right. `screen` gives the checks that are shown.
 * @param {App} app
 * @param {() => Checks | null} screen
 */
export function checkMarks(app, screen) {
  /** @type {Map<number, Mark>} */
  let marks = new Map();
  let name = null; // under which they are stored

  const shown = () => screen()?.parts.flatMap((part) => part.members) ?? [];
  const proposed = (row) =>
    screen().parts.find((part) => part.members.some((one) => one.row === row)).group;
  const isPairs = () => screen()?.asking === "pair";

  /** The groups that exist, and those that were opened on this screen. */
  function choices() {
    const drafts = shown().map(({ row }) => marks.get(row)?.group);
    const fresh = new Map(drafts.filter((one) => one?.is_draft).map((one) => [one.ref, one]));
    return [...app.session.choices(), ...fresh.values()];
  }

  function draft(text, row) {
    const taken = choices().map((one) => one.title);
    let number = 1;
    while (taken.includes(`New group ${number}`)) number++;
    const title = text || `New group ${number}`;
    const { lanes } = shown().find((one) => one.row === row);
    const look = { key: null, colour: "var(--muted)", lanes };
    return { ref: `draft ${title}`, name: text, title, is_draft: true, ...look };
  }

  /** @param {Mark | null} mark */
  function set(rows, mark) {
    for (const row of rows)
      if (!mark || mark.group?.ref === proposed(row).ref) marks.delete(row);
      else marks.set(row, mark);
    stored(name, marks);
  }

  /** Groups may have been merged, renamed or proposed otherwise since a mark was made. */
  function follow() {
    const own = `datc-marks-${app.session.view.turn.split(":")[0]}-${screen().asking}`;
    if (own !== name) [name, marks] = [own, new Map(stored(own))];
    const groups = choices();
    for (const { row } of shown()) {
      const earlier = marks.get(row)?.group;
      if (!earlier) continue;
      const isIt = (one) =>
        earlier.is_draft ? one.title === earlier.title : one.ref === earlier.ref;
      const group = groups.find(isIt);
      set([row], group ? { verdict: "wrong", group } : { verdict: "unsure" });
    }
  }

  /** @returns {Member} */
  function asMember(series) {
    const mark = marks.get(series.row);
    const said = mark?.group ? "placed" : (mark?.verdict ?? null);
    const rest = { confidence: 0, is_left: false, is_usable: true };
    return { ...series, ...rest, said, group: mark?.group ?? null, belongs: !mark };
  }

  /** As the desk takes them. */
  const said = () =>
    shown().map(({ row }) => {
      const { verdict = "right", group } = marks.get(row) ?? {};
      const target = group?.is_draft
        ? { name: group.name, draft: group.ref }
        : { group: group?.ref };
      return { row, verdict, ...target };
    });

  /** Buttons and keys that mark the `rows()`, and then call `done`. */
  function actions(rows, done) {
    let meant = []; // when a dialog was opened, which takes the focus from the tile
    const marking = (mark) => () => {
      const chosen = rows();
      if (!chosen.length) return;
      set(chosen, mark);
      done(chosen);
    };
    function choose({ group: ref, name: text }) {
      if (!meant.length) return;
      const group = ref ? choices().find((one) => one.ref === ref) : draft(text, meant[0]);
      set(meant, { verdict: "wrong", group });
      done(meant);
    }
    const ways = placing(app, {
      groups() {
        meant = rows();
        return choices();
      },
      choose,
      title: "Move to",
    });
    const right = marking(null);
    const [wrong, unsure, junk] = /** @type {const} */ (["wrong", "unsure", "junk"]).map(
      (verdict) => marking({ verdict }),
    );
    return {
      buttons: () => [
        isPairs()
          ? button("Different", wrong, { key: "d" })
          : [ways.findButton("Move to…"), ways.newButton()],
        button("Unsure", unsure, { key: "u", title: "It counts as wrong" }),
        button("Junk", junk, { key: "j" }),
        button("Right", right, { key: "y", title: "Leave it in the group that datc proposes" }),
      ],
      keys: () => ({
        ...(isPairs() ? { d: wrong, s: right } : ways.keys()),
        u: unsure,
        j: junk,
        y: right,
      }),
    };
  }

  const count = () => shown().filter(({ row }) => marks.has(row)).length;
  return { follow, shown, proposed, asMember, said, actions, count };
}
