"""The whole screen, as lines of text."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from textwrap import wrap

from rich.text import Text

from datc.answers.entries import WORDS
from datc.data.wording import counted
from datc.labelling.desk import Json
from datc.labelling.terminal.dialogue import Dialogue
from datc.labelling.terminal.plots import draw_figure, draw_lines, plain

_SMALLEST = 50, 16
_ROOM_FOR_THREE = 120  # columns
_LEAST_LANE, _SKETCH, _HISTORY, _FIGURE_MARGINS = 2, 2, 3, 2  # rows
_NAMES, _GAP = 12, 2  # columns


def draw_screen(dialogue: Dialogue, width: int, height: int) -> list[Text]:
    if width < _SMALLEST[0] or height < _SMALLEST[1]:
        return [plain("Make this window at least"), plain("{} by {}.".format(*_SMALLEST))]
    head = [_standing(dialogue.view), _heading(dialogue)]
    foot = [*_footnotes(dialogue, width), *_keys(dialogue, width)]
    room = max(height - len(head) - len(foot), 1)
    if dialogue.mode == "groups":
        body = _groups(dialogue, width, room)
    else:
        below = _history(dialogue) if dialogue.mode == "history" else _peers(dialogue.view, width)
        body = _fitted(_figures(dialogue, width, room - len(below)), room - len(below)) + below
    return head + _fitted(body, room) + foot


def _fitted(rows: list[Text], height: int) -> list[Text]:
    return (rows + [Text()] * height)[: max(height, 0)]


def _beside(blocks: Iterable[list[Text]], widths: Sequence[int]) -> list[Text]:
    rows = []
    for parts in zip_longest(*blocks, fillvalue=Text()):
        cells = [part.copy() for part in parts]
        for cell, width in zip(cells, widths, strict=False):
            cell.truncate(width, overflow="ellipsis", pad=True)
        rows.append(Text(" " * _GAP).join(cells))
    return rows


def _standing(view: Json) -> Text:
    facts = []
    if progress := view.get("progress"):
        settled = progress["n_must_link"] + progress["n_cannot_link"]
        facts = [
            counted(progress["n_queries"], "answer"),
            f"{counted(settled, 'pair')} settled",
            f"est. accuracy {int(100 * (progress['accuracy'] or 0))}%",
        ]
    line = " · ".join(filter(None, [*facts, view["title"]]))
    return Text.assemble(("datc", "bold"), "  ", plain(line, "dim"))


def _heading(dialogue: Dialogue) -> Text:
    progress = dialogue.view.get("progress")
    if dialogue.mode == "groups":
        words = "Type a name for the marked group."
    elif dialogue.mode == "finish":
        words = "Finish with these answers?"
    elif dialogue.mode == "history":
        words = f"Answer {dialogue.chosen['number']}. You said: {WORDS[dialogue.chosen['same']]}"
    elif not dialogue.view["question"]:
        words = f"{dialogue.view['ending']}. Press F to finish."
    else:
        words = "Are A and B of the same kind?"
        if progress:
            limit = f" of {progress['budget']:,}" if progress["budget"] else ""
            words = f"Question {progress['n_queries'] + 1:,}{limit}. {words}"
    return plain(words, "bold")


def _figures(dialogue: Dialogue, width: int, height: int) -> list[Text]:
    pair = dialogue.pair(most_channels=max((height - _FIGURE_MARGINS) // _LEAST_LANE, 1))
    if pair is None:
        return []
    names = [lane["name"] for lane in pair["a"]["lanes"]]
    if dialogue.overlaid:
        tiers = [["both"]]
    elif (height // 2 - _FIGURE_MARGINS) // len(names) >= 2 * _LEAST_LANE:
        tiers = [["a", "b"], ["both"]]
    else:
        tiers = [["a", "b", "both"] if width >= _ROOM_FOR_THREE else ["a", "b"]]
    lane_height = max((height // len(tiers) - _FIGURE_MARGINS) // len(names), 1)
    margin, widths = [], []
    if pair["named"]:
        column = [row for name in names for row in _fitted([plain(name)], lane_height)]
        if len(names) < pair["n_channels"]:
            column.append(plain(f"{len(names)} of {pair['n_channels']}", "dim"))
        margin, widths = [[Text(), *column]], [min(max(row.cell_len for row in column), _NAMES)]
    rows = []
    for roles in tiers:
        each = (width - sum(widths) - _GAP * (len(margin) + len(roles) - 1)) // len(roles)
        figures = [draw_figure(role, pair[role], each, lane_height) for role in roles]
        rows += _beside(margin + figures, widths + [each] * len(roles))
    return rows


def _peers(view: Json, width: int) -> list[Text]:
    if not view.get("peers"):
        return []
    caption = [plain("Others in B's", "dim"), plain("group", "dim"), plain(view["peers"]["group"])]
    each = width // 5 - _GAP
    sketches = [
        [*draw_lines(member["lanes"][0]["lines"], each, _SKETCH), plain(member["title"], "dim")]
        for member in view["peers"]["members"]
    ]
    return _beside([caption, *sketches], [each] * 5)


def _window(dialogue: Dialogue, size: int) -> list[tuple[str, Json]]:
    """The listed items around the cursor, each with its mark."""
    start = max(0, min(dialogue.cursor - size // 2, len(dialogue.listed) - size))
    shown = enumerate(dialogue.listed[start : start + size], start)
    return [("> " if index == dialogue.cursor else "  ", item) for index, item in shown]


def _history(dialogue: Dialogue) -> list[Text]:
    rows = []
    for mark, entry in _window(dialogue, _HISTORY):
        doubt = "" if entry["against"] is None else "(doubted) "
        if entry["against"]:
            doubt = f"(doubted, against {', '.join(map(str, entry['against']))}) "
        words = f"{entry['number']:>3} {WORDS[entry['same']]:<9} {doubt}"
        rows.append(plain(mark + words + " and ".join(entry["ids"]), "bold" if ">" in mark else ""))
    return rows


def _groups(dialogue: Dialogue, width: int, height: int) -> list[Text]:
    each = (width - 32) // 3 - _GAP
    rows = []
    for mark, group in _window(dialogue, max(height // (_SKETCH + 1), 1)):
        name = plain(mark + group["title"])
        if ">" in mark:
            typed = group["name"] if dialogue.typed is None else dialogue.typed
            hint = plain("" if typed else group["title"], "dim")
            name = Text.assemble(mark, plain(typed[-28:], "bold"), (" ", "reverse"), hint)
        size = plain(f"  {group['size']:,} series, {group['n_confirmed']:,} confirmed", "dim")
        sketches = [draw_lines([line], each, _SKETCH) for line in group["lines"]]
        rows += [Text(), *_beside([[name, size], *sketches], [32, each, each, each])]
    return rows


def _footnotes(dialogue: Dialogue, width: int) -> list[Text]:
    """The groups, and one message. Its line is always there, so the figures keep their size."""
    view, rows = dialogue.view, []
    if "groups" in view and dialogue.mode != "groups":
        sizes = " · ".join(f"{group['title']}: {group['size']:,}" for group in view["groups"])
        rows.append(plain(f"{counted(len(view['groups']), 'group')}  {sizes}"))
    if dialogue.problem:
        return rows + [plain(line, "bold red") for line in wrap(f"! {dialogue.problem}", width)]
    notes = []
    if view.get("history") and dialogue.mode == "question":
        last, progress = view["history"][-1], view["progress"]
        if progress["n_doubted"]:
            notes.append(f"! {counted(progress['n_doubted'], 'doubted answer')}: press H")
        notes += [f"Last answer: {WORDS[last['same']]}", progress["notice"]]
    return [*rows, plain(" · ".join(filter(None, notes)), "dim")]


def _keys(dialogue: Dialogue, width: int) -> list[Text]:
    view = dialogue.view
    verdicts = {"S": "same", "D": "different", "U": "unsure"}
    looks = {"O": "overlay"}
    if view["question"] is None or view["question"]["n_channels"] > 1:
        looks["C"] = "channels"
    keys = {
        "history": {"↑↓": "choose", **verdicts, "X": "remove", **looks, "Esc": "back"},
        "groups": {"↑↓": "choose", "Enter": "save", "Esc": "back"},
        "finish": {"Enter": "finish", "Esc": "back"},
        "question": {
            **(verdicts | looks if view["question"] else {}),
            **({"Z": "undo", "H": "history", "G": "groups"} if "history" in view else {}),
            "F": "finish",
        },
    }[dialogue.mode]
    rows = [Text()]
    for key, meaning in keys.items():
        item = Text.assemble((key, "bold reverse"), f" {meaning}  ")
        if rows[-1].cell_len + item.cell_len - _GAP > width:
            rows.append(Text())
        rows[-1] += item
    return rows
