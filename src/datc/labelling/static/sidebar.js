// Beside the question: how far the work has come, the groups, and the answers given.
import { counted, h, number, redraw, resize } from "./dom.js";
import { canvas } from "./figure.js";
import { verdictOf } from "./question.js";

function standing({ n_queries, n_must_link, n_cannot_link, accuracy, notice }) {
  const stat = (value, label, title) =>
    h("p", { title }, h("strong", {}, value), " ", label);
  const links = `${number(n_must_link)} must-link, ${number(n_cannot_link)} cannot-link`;
  const meaning = "The share of series in the right group, estimated without labels";
  return [
    h(
      ".stats",
      {},
      stat(number(n_queries), "answers"),
      stat(number(n_must_link + n_cannot_link), "pairs settled", links),
      stat(`${Math.floor(100 * accuracy)}%`, "est. accuracy", meaning),
    ),
    notice && h("p.notice", {}, notice),
  ];
}

/** A row outlives its group, so that a name that is being typed survives any update. */
function groupRow(actions) {
  let latest, edited;
  const input = h("input.name", {
    maxlength: 80,
    spellcheck: "false",
    onfocus: () => (edited = latest),
    onchange: () => actions.name(edited.member, input.value),
    onkeydown: (event) => {
      if (event.key === "Escape") input.value = edited.name;
      if (["Enter", "Escape"].includes(event.key) && !event.isComposing) actions.focus();
    },
  });
  const picture = h(".thumb");
  const size = h("span.size");
  const row = h("li.group", {}, picture, h("div", {}, input, size));
  row.update = (group) => {
    latest = group;
    if (!input.matches(":focus")) input.value = group.name;
    input.placeholder = `Group ${group.cluster}`;
    input.ariaLabel = `Name of group ${group.cluster}`;
    size.textContent = `${number(group.size)} series · ${number(group.n_confirmed)} confirmed`;
    redraw(picture, group.lines, () => canvas(group.lines));
  };
  return row;
}

function historyRow(entry, isOpen, actions) {
  const { word, sign } = verdictOf(entry.same);
  const [a, b] = entry.ids.map((id) => h("span.id", { title: id }, id));
  return h(
    "button.entry",
    { onclick: () => actions.review(isOpen ? null : entry.number), "aria-current": isOpen },
    h("span.number", {}, String(entry.number)),
    h("span.ids", {}, a, h("span.sign", { "aria-hidden": true }, sign), b),
    entry.against && h("span.doubt", {}, "Doubted"),
    h("span.word", {}, word),
  );
}

export function sidebar(actions) {
  const progress = h("section.panel");
  const [groupsNote, historyNote] = [h("span"), h("span")];
  const groups = h("ul.groups");
  const history = h("ol.history");
  const panel = (name, note, list) =>
    h(`section.panel.${name.toLowerCase()}-panel`, {}, h("header", {}, h("h3", {}, name), note), list);
  const element = h(
    "aside.sidebar",
    {},
    progress,
    panel("Groups", groupsNote, groups),
    panel("History", historyNote, history),
  );

  function update({ view, entry: open }) {
    element.hidden = !view.progress;
    if (!view.progress) return;
    redraw(progress, view.progress, () => standing(view.progress));
    groupsNote.textContent = `${view.groups.length} so far · click a name to edit`;
    resize(groups, view.groups.length, () => groupRow(actions)).forEach((row, i) =>
      row.update(view.groups[i]),
    );
    const { n_doubted, n_queries } = view.progress;
    const usual = n_queries ? "click an answer to change it" : "no answers yet";
    historyNote.textContent = n_doubted ? counted(n_doubted, "doubted answer") : usual;
    historyNote.classList.toggle("datc-doubt", n_doubted > 0);
    resize(history, view.history.length, () => h("li"), { atTop: true }).forEach((row, i) => {
      const entry = view.history[i];
      const isOpen = entry.number === open?.number;
      redraw(row, [entry, isOpen], () => historyRow(entry, isOpen, actions));
    });
  }

  return { element, update };
}
