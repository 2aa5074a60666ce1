// The screen of checks: random series under their proposed groups, to correct and confirm at once.
import { button, emptyNote, h, inView, reconcile, redraw, smallButton } from "./dom.js";
import { enlarge } from "./enlarged.js";
import { groupChip, tint } from "./group.js";
import { checkMarks } from "./marks.js";
import { newSelection } from "./selection.js";
import { seriesSketch, sketch } from "./sketch.js";
import { scaleButton, tileGrid, tileMark } from "./tiles.js";
import { number } from "./words.js";

// Nobody looks over a screen this quickly, so a key that early was meant for something else.
const GLANCE_MS = 400;

/** @param {CheckPart} part */
function reference({ group, lanes, typical }) {
  const figure = (drawn, caption) => h("figure", {}, drawn, h("figcaption", {}, caption));
  return [
    groupChip(group),
    figure(sketch(lanes), "Most members"),
    typical.map((one) => figure(seriesSketch(one, one.title), "A typical one")),
  ];
}

/** The tile in the next row up or down that is nearest. The rows of groups need not line up. */
function tileAcross(tiles, from, direction) {
  const { x, y } = from.getBoundingClientRect();
  const offsets = tiles.map((tile) => {
    const box = tile.getBoundingClientRect();
    return { tile, down: Math.round(direction * (box.y - y)), aside: Math.abs(box.x - x) };
  });
  const ahead = offsets.filter(({ down }) => down > 0);
  return ahead.sort((a, b) => a.down - b.down || a.aside - b.aside)[0]?.tile;
}

/** @param {App} app */
export function checksScreen(app) {
  const { session, go, render, signal } = app;
  /** @type {Checks | null} */
  let screen = null;
  let [asked, loaded] = [null, null]; // what `wanted` gave for the last request, and its reply
  let [oneScale, isAllSeen, shownAt] = [false, false, 0];
  let turn = null; // of the answers that the screen was drawn under

  const selection = newSelection();
  const marks = checkMarks(app, () => screen);
  const grids = new WeakMap();
  const [title, tools, facts, note] = [h(".heading"), h(".tools"), h("p.facts"), h("div")];
  const [parts, chosen, footer] = [h(".check-parts"), h(".chosen"), h(".answers.once")];
  const [scroller, bar] = [
    h(".scroller", {}, parts, note),
    h(".selection-bar", {}, chosen, footer),
  ];
  const element = h(
    "section.screen.checks",
    {},
    h("header", {}, title, tools),
    h(".toolbar", {}, facts),
    scroller,
    bar,
  );

  const wanted = () => String([session.view.version, session.view.turn, oneScale]);
  const isReady = () => loaded === wanted() && !session.recording && session.isCurrent();
  const members = () => marks.shown().map(marks.asMember);
  const tiles = () => [...parts.querySelectorAll(".datc-pick")].map(asButton);
  const focused = () => marks.shown()[tiles().indexOf(asButton(document.activeElement))];
  const asButton = (one) => /** @type {HTMLButtonElement} */ (one);

  async function load() {
    const [request, made] = [wanted(), session.view.turn];
    asked = request;
    const { checks } = await session.read("checks", { one_scale: oneScale });
    if (!checks || request !== asked) return;
    if (made !== turn) {
      [isAllSeen, shownAt, scroller.scrollTop] = [false, performance.now(), 0];
      selection.reset();
    }
    [screen, loaded, turn] = [checks, request, made];
    await session.write("refresh"); // the model may have been trained for these checks
  }

  let wasByKey = false; // whether the series that is being marked was the one in focus
  function subject() {
    wasByKey = !selection.count(0);
    return wasByKey ? [focused()?.row].filter((row) => row != null) : selection.series().rows;
  }

  const actions = marks.actions(subject, ([first]) => {
    selection.reset();
    render();
    if (wasByKey) tiles()[marks.shown().findIndex(({ row }) => row === first)]?.focus();
  });

  const enlargeRow = (row) =>
    enlarge(app, {
      members,
      row,
      describe: (member) => [
        "Proposed for",
        groupChip(marks.proposed(member.row)),
        tileMark(member, "its group"),
      ],
      judge: (rows, next) =>
        marks.actions(rows, () => {
          next();
          render();
        }),
    });

  function firstUnseen() {
    const edge = Math.min(bar.getBoundingClientRect().top, inView(parts).bottom);
    return tiles().find((one) => {
      const { top, height } = one.getBoundingClientRect();
      return top + 0.7 * height > edge;
    });
  }

  /** That also scrolls a notebook, which is put back where the widget has a fixed height. */
  function scrollOn() {
    const isFixed = getComputedStyle(scroller).overflowY !== "visible";
    firstUnseen()?.scrollIntoView({ block: "start" });
    if (isFixed) element.closest(".datc-widget")?.scrollIntoView({ block: "nearest" });
  }

  /** Nothing is confirmed that has not been in view. */
  async function confirm() {
    if (!isReady() || !marks.shown().length || performance.now() - shownAt < GLANCE_MS) return;
    if (!isAllSeen) {
      shownAt = performance.now();
      return scrollOn();
    }
    if (await session.record("check", { said: marks.said() })) go("enough", {}, true);
  }

  function confirmButton() {
    const [total, marked] = [marks.shown().length, marks.count()];
    const words = marked ? `Save, and confirm the other ${total - marked}` : `Confirm all ${total}`;
    return button(isAllSeen ? words : "See the rest ↓", confirm, { key: "y", kind: ".primary" });
  }

  function updateBar() {
    const [total, count] = [marks.shown().length, selection.count(0)];
    const how = screen?.asking === "pair" ? "D" : "its group's key";
    redraw(chosen, [total, count, how], () => {
      if (count) return [h("strong", {}, `${count} selected`), smallButton("Clear", deselect)];
      return total > 0 && h("span.hint", {}, `Click a wrong one and press ${how}.`);
    });
    isAllSeen ||= total > 0 && !element.hidden && !firstUnseen();
    redraw(footer, [total, count > 0, marks.count(), isAllSeen, how], () =>
      count ? actions.buttons() : total > 0 && confirmButton(),
    );
  }

  function newPart() {
    const grid = tileGrid(selection, { changed: render, enlarge: enlargeRow });
    const part = h(".check-part", { role: "group" }, h(".reference"), grid.element);
    grids.set(part, grid);
    return part;
  }

  function update() {
    if (asked !== wanted()) load();
    if (isReady()) marks.follow();
    element.ariaBusy = String(!isReady());
    const [listed, total] = [screen?.parts ?? [], marks.shown().length];
    reconcile(parts, listed, ({ group }) => group.ref, newPart).forEach((one, i) => {
      const part = listed[i];
      one.ariaLabel = part.group.title;
      one.style.setProperty("--group", tint(part.group)["--tint"]);
      one.style.setProperty("--count", String(part.members.length));
      one.style.setProperty("--lanes", String(part.members[0].lanes.length));
      redraw(one.firstChild, [part.group, part.lanes, part.typical], () => reference(part));
      grids.get(one).update(part.members.map(marks.asMember), part.group.ref);
    });
    const prompt =
      screen?.asking === "pair"
        ? "Is each of the same kind as the typical one?"
        : "Is each in the right group?";
    redraw(title, prompt, () => h("h2", {}, prompt));
    facts.textContent = total
      ? `${number(total)} series drawn at random. They measure the accuracy, so judge every one.`
      : "";
    redraw(tools, [oneScale, total], () => total > 0 && scaleButton(oneScale, rescale));
    const empty = screen
      ? !total && ["Nothing to check", "You have answered about every series."]
      : ["Drawing series at random", ""];
    redraw(note, empty, () => empty && emptyNote(empty[0], empty[1]));
    updateBar();
  }

  function rescale() {
    oneScale = !oneScale;
    render();
  }

  function deselect() {
    selection.reset();
    render();
  }

  function keys() {
    const move = (find) => () => {
      const [all, from] = [tiles(), asButton(document.activeElement)];
      (all.includes(from) ? find(all, from) : all[0])?.focus();
    };
    return {
      arrowleft: move((all, from) => all[all.indexOf(from) - 1]),
      arrowright: move((all, from) => all[all.indexOf(from) + 1]),
      arrowup: move((all, from) => tileAcross(all, from, -1)),
      arrowdown: move((all, from) => tileAcross(all, from, 1)),
      ...(subject().length > 0 && isReady() && actions.keys()),
      ...(selection.count(0) ? { escape: deselect } : { y: confirm }),
    };
  }

  function open() {
    if (loaded !== wanted()) [screen, asked] = [null, null];
    [shownAt, isAllSeen] = [performance.now(), false];
    selection.reset();
  }

  for (const name of ["scroll", "resize"])
    addEventListener(name, () => element.hidden || updateBar(), { capture: true, signal });
  return { element, open, update, keys };
}
