"""The whole screen, as lines of text."""

from textwrap import wrap

from rich.text import Text

from datc._support.wording import counted, quoted
from datc.labelling.desk import Json
from datc.labelling.terminal.body import draw_body, size_of
from datc.labelling.terminal.dialogue import Dialogue
from datc.labelling.terminal.plots import GAP, fitted, plain

_SMALLEST = 50, 16


def draw_screen(dialogue: Dialogue, width: int, height: int) -> list[Text]:
    if width < _SMALLEST[0] or height < _SMALLEST[1]:
        return [plain("Make this window at least"), plain("{} by {}.".format(*_SMALLEST))]
    summary = dialogue.reader.summary(wait=dialogue.mode == "finish")
    head = [_standing(dialogue.view, summary), _heading(dialogue, width)]
    foot = [*_footnotes(dialogue, summary, width), *_key_rows(_keys(dialogue), width)]
    room = max(height - len(head) - len(foot), 1)
    return head + fitted(draw_body(dialogue, width, room), room) + foot


def _standing(view: Json, summary: Json) -> Text:
    facts = [counted(view["n_queries"], "answer")] if "n_queries" in view else []
    if accuracy := summary.get("accuracy"):
        basis = f"checked on {summary['n_checks']:,}" if summary["n_checks"] else "not checked"
        facts += [f"accuracy {accuracy['interval']}, {basis}", summary["advice"]["headline"]]
    line = " · ".join(filter(None, [*facts, view["title"]]))
    return Text.assemble(("datc", "bold"), "  ", plain(line, "dim"))


def _heading(dialogue: Dialogue, width: int) -> Text:
    view, entry = dialogue.view, dialogue.reviewed
    if dialogue.mode in ("find", "new"):
        prompt = "Find a group: " if dialogue.mode == "find" else "Name of the new group: "
        typed = plain((dialogue.typed or "")[len(prompt) + 1 - width :])
        return Text.assemble((prompt, "bold"), typed, (" ", "reverse"))
    if dialogue.mode == "groups":
        words = "Type a name for the marked group."
    elif dialogue.mode == "merge":
        words = f"Make these one group, called {quoted(dialogue.merging[0]['name'])}?"
    elif dialogue.mode == "finish":
        words = "Finish with these answers?"
    elif entry:
        is_answer = "asking" in dialogue.subject
        words = f"Answer {entry['number']}. You said" if is_answer else entry["subject"]
        words += f": {entry['words']}"
    elif not view["question"]:
        words = f"{view['ending']}. Press K to check, or F to finish."
    else:
        is_pair = view["asking"] == "pair"
        words = "Are A and B of the same kind?" if is_pair else "Which group is this?"
        if view.get("n_due_checks"):
            words = f"Random check, {view['n_due_checks']:,} to go. {words}"
        elif dialogue.is_interview:
            limit = f" of {view['budget']:,}" if view["budget"] else ""
            words = f"Question {view['n_questions'] + 1:,}{limit}. {words}"
    return plain(words, "bold")


def _footnotes(dialogue: Dialogue, summary: Json, width: int) -> list[Text]:
    """The groups, and one message. Their lines are always there, so figures keep their size."""
    rows = []
    if dialogue.is_interview and dialogue.mode != "groups":
        groups = summary.get("groups", [])
        sizes = " · ".join(f"{group['title']}: {size_of(group)}" for group in groups)
        rows.append(plain(sizes and f"{counted(len(groups), 'group')}  {sizes}"))
    if trouble := f"{dialogue.warning} {dialogue.problem}".strip():
        return rows + [plain(line, "bold red") for line in wrap(f"! {trouble}", width)]
    view = dialogue.view
    is_round_over = (
        dialogue.mode == "question" and view.get("was_check") and not view["n_due_checks"]
    )
    is_current = summary and summary["version"] == view["version"]
    if is_current and (dialogue.mode == "finish" or (is_round_over and not dialogue.notice)):
        return rows + [plain(line) for line in wrap(summary["advice"]["text"], width)]
    return [*rows, plain(" · ".join(filter(None, _notes(dialogue, summary))), "dim")]


def _notes(dialogue: Dialogue, summary: Json) -> list[str]:
    if dialogue.mode == "groups":
        return ["To merge two groups, give one the other's name."]
    if dialogue.mode == "find":
        return ["" if dialogue.listed else "No group has that name. Enter offers to open one."]
    if dialogue.mode == "new":
        names = {group["name"] for group in dialogue.listed} - {""}
        is_taken = (dialogue.typed or "").strip() in names
        return [
            "That group exists, and the series joins it." if is_taken else "A name is optional."
        ]
    if dialogue.mode != "question":
        return []
    n_doubted, last = summary.get("n_doubted"), dialogue.view.get("last")
    is_advised = summary.get("should_check") and not dialogue.view["n_due_checks"]
    is_first = dialogue.view["asking"] == "group" and not dialogue.view["candidates"]
    return [
        "There is no group yet: press N." if is_first and dialogue.view["question"] else "",
        "Time to check: press K" if is_advised else "",
        f"! {counted(n_doubted, 'doubted answer')}: press H" if n_doubted else "",
        dialogue.notice or (f"Last: {last}" if last else ""),
        summary.get("notice") or "",
    ]


def _keys(dialogue: Dialogue) -> dict[str, str]:
    view, subject, back = dialogue.view, dialogue.subject, {"Esc": "back"}
    keys = {}
    if question := subject.get("question"):
        keys = {
            "pair": {"S": "same", "D": "different", "U": "unsure", "O": "overlay"},
            "group": {"N": "new group", "/": "find", "U": "unsure"},
            None: {},
        }[subject.get("asking")]
        if question.get("n_channels", 1) > 1:
            keys["C"] = "channels"
    if dialogue.mode == "history":
        return {"↑↓": "choose", **keys, **({"X": "remove"} if "asking" in subject else {}), **back}
    if dialogue.mode != "question":
        return {
            "find": {"↑↓": "choose", "Enter": "answer"},
            "new": {"Enter": "answer"},
            "groups": {"↑↓": "choose", "Enter": "save"},
            "merge": {"Y": "merge"},
            "finish": {"Enter": "finish"},
        }[dialogue.mode] | back
    if question and view["asking"] == "group":
        keys = ({"↑↓ Enter": "choose"} if view["candidates"] else {}) | keys | {"J": "junk"}
    if dialogue.is_interview:
        keys |= {"Z": "undo", "H": "history", "G": "groups"}
        keys["K"] = "stop checking" if view["n_due_checks"] else "check"
    if view.get("can_switch"):
        keys["Tab"] = "ask pairs" if view["asking"] == "group" else "ask groups"
    return keys | {"F": "finish"}


def _key_rows(keys: dict[str, str], width: int) -> list[Text]:
    rows = [Text()]
    for key, meaning in keys.items():
        item = Text.assemble((key, "bold reverse"), f" {meaning}  ")
        if rows[-1].cell_len + item.cell_len - GAP > width:
            rows.append(Text())
        rows[-1] += item
    return rows
