// What is shown in place of the screens: a wait, or the result.
import { button, h, redraw } from "./dom.js";
import { groupCard } from "./groups.js";

/** With `resume`, asking may go on after Finish. */
export function messageCard(resume) {
  const [text, work] = [h("div"), h(".work")];
  const element = h(".message", { role: "status" }, text, work);

  function message({ headline, lines, final, groups }) {
    return [
      h("h2", {}, headline),
      lines.map((line) => h("p", {}, line)),
      final && resume && button("Answer more", resume),
      groups?.length > 0 &&
        h(
          ".group-cards",
          {},
          groups.map((group) => groupCard(group, `cluster ${group.cluster}`)),
        ),
    ];
  }

  function update(card) {
    element.hidden = !card;
    work.hidden = Boolean(card?.final);
    redraw(text, card, () => card && message(card));
  }

  function showWork(task) {
    // Never the endless animation: without a GPU it takes a core from the work that it waits for.
    const amount = { value: task?.done ?? 0, max: task?.total || 1 };
    redraw(work, task, () => task && [h("progress", amount), h("p", {}, task.phase)]);
  }

  return { element, update, showWork };
}
