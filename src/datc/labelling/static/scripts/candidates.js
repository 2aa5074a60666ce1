// Answering about one series: the groups that it may belong to, likeliest first.
import { button, emptyNote, h, keyHint, redraw } from "./dom.js";
import { groupChip, tint } from "./group.js";
import { moveFocus } from "./keys.js";
import { placing } from "./picker.js";
import { seriesSketch, sketch } from "./sketch.js";
import { counted } from "./words.js";

const FEWEST_TO_SEARCH = 7;
const OVER_BAND = "The series, over the band in which most of this group lies";

/** @param {Candidate} group */
function candidate(group, onclick) {
  const { members, lanes } = group;
  const attributes = {
    onclick,
    style: tint(group),
    "aria-keyshortcuts": group.key,
    "aria-label": group.title,
  };
  return h(
    `button.candidate${members.length ? "" : ".compact"}`,
    attributes,
    groupChip(group),
    sketch(lanes, lanes[0]?.pictures ? "The group as a whole" : OVER_BAND),
    members.map((member) => seriesSketch(member, member.title)),
  );
}

/** @param {App} app */
export function groupAnswers(app, answer, exclude) {
  let groups = [];
  const ways = placing(app, {
    groups: () => groups,
    choose: answer,
    title: "Which group is this?",
  });
  const unsure = () => answer({});
  const finder = h("button.field.finder", { onclick: ways.find });
  const list = h(".candidates");

  function update({ candidates, question }) {
    groups = candidates;
    finder.hidden = groups.length < FEWEST_TO_SEARCH;
    redraw(finder, groups.length, () => [
      `Find among ${counted(groups.length, "group")}`,
      keyHint("/"),
    ]);
    const cards = () => groups.map((group) => candidate(group, () => answer({ group: group.ref })));
    const first = () =>
      emptyNote(
        "Start your first group",
        "Press N to open it with this series. The clusters so far are only datc's guess.",
      );
    if (redraw(list, [question.rows, groups], groups.length ? cards : first)) list.scrollTop = 0;
  }

  return {
    prompt: "Which group is this?",
    beside: h(".choices", {}, finder, list),
    footer: h(
      ".answers",
      {},
      ways.newButton(),
      button("Unsure", unsure, { key: "u" }),
      button("Junk", exclude, { key: "j", title: "Leave this series out: it gets no group" }),
    ),
    keys: () => ({
      ...ways.keys(),
      u: unsure,
      j: exclude,
      arrowdown: () => moveFocus(list.children, 1),
      arrowup: () => moveFocus(list.children, -1),
    }),
    update,
    askForName: ways.open,
  };
}
