"""The middle of the screen: the series, the groups to choose from, and the lists."""

from typing import Any

from rich.text import Text

from datc.labelling.desk import Json
from datc.labelling.drawing.catalogue import MOST_CHANNELS
from datc.labelling.drawing.figure import Lane
from datc.labelling.terminal.dialogue import Dialogue
from datc.labelling.terminal.plots import GAP, beside, draw_figure, draw_lines, fitted, plain

_ROOM_FOR_THREE, _NAMES, _CARD, _LEAST_SKETCH, _GROUP_TEXT = 120, 12, 38, 16, 40  # columns
_LEAST_LANE, _SKETCH, _TALLEST_SKETCH, _HISTORY, _FIGURE_MARGINS = 2, 2, 4, 3, 2  # rows
_MOST_CARDS = 12


def draw_body(dialogue: Dialogue, width: int, height: int) -> list[Text]:
    if dialogue.mode == "groups":
        return _groups(dialogue, width, height)
    if dialogue.mode == "merge":
        return [
            row
            for group in dialogue.merging
            for row in _group(group, plain(group["title"], "bold"), width)
        ]
    below = _history(dialogue) if dialogue.mode == "history" else []
    if dialogue.subject.get("asking") == "group":
        below = _candidates(dialogue, width, (height - len(below)) * 3 // 5) + below
    elif not below:
        below = _peers(dialogue.view, width)
    room = height - len(below)
    return fitted(_figures(dialogue, width, room), room) + below


def size_of(group: Json) -> str:
    return f"{'about ' * group['size_is_estimate']}{group['size']:,}"


def _figures(dialogue: Dialogue, width: int, height: int) -> list[Text]:
    if not (question := dialogue.subject.get("question")):
        return []
    most = min(max((height - _FIGURE_MARGINS) // _LEAST_LANE, 1), MOST_CHANNELS)
    shown: Any = dialogue.reader.figures(question["rows"], most)
    names = [lane["name"] for lane in shown["a"]["lanes"]]
    if "b" not in shown:
        tiers = [["a"]]
    elif dialogue.overlaid:
        tiers = [["both"]]
    elif (height // 2 - _FIGURE_MARGINS) // len(names) >= 2 * _LEAST_LANE:
        tiers = [["a", "b"], ["both"]]
    else:
        tiers = [["a", "b", "both"] if width >= _ROOM_FOR_THREE else ["a", "b"]]
    lane_height = max((height // len(tiers) - _FIGURE_MARGINS) // len(names), 1)
    margin, widths = [], []
    if shown["named"]:
        column = [row for name in names for row in fitted([plain(name)], lane_height)]
        if len(names) < shown["n_channels"]:
            column.append(plain(f"{len(names)} of {shown['n_channels']}", "dim"))
        margin, widths = [[Text(), *column]], [min(max(row.cell_len for row in column), _NAMES)]
    rows = []
    for roles in tiers:
        each = (width - sum(widths) - GAP * (len(margin) + len(roles) - 1)) // len(roles)
        figures = [
            draw_figure(role if "b" in shown else "", shown[role], each, lane_height)
            for role in roles
        ]
        rows += beside(margin + figures, widths + [each] * len(roles))
    return rows


def _peers(view: Json, width: int) -> list[Text]:
    if not view.get("peers"):
        return []
    caption = [plain("Others in B's", "dim"), plain("group", "dim"), plain(view["peers"]["group"])]
    each = width // 5 - GAP
    sketches = [
        [*_sketch(member["lanes"], "member", each, _SKETCH), plain(member["short"], "dim")]
        for member in view["peers"]["members"]
    ]
    return beside([caption, *sketches], [each] * 5)


def _candidates(dialogue: Dialogue, width: int, height: int) -> list[Text]:
    """Cards for as many groups as fit, likeliest first, and a line that names the rest."""
    if not (everyone := dialogue.subject["candidates"]):
        return []
    is_history = dialogue.mode == "history"
    groups, cursor = (everyone, None) if is_history else (dialogue.listed, dialogue.cursor)
    columns = min(max(width // _CARD, 1), len(everyone), _MOST_CARDS // 3)
    tiers = -(-min(len(everyone), _MOST_CARDS) // columns)
    tiers = max(min(tiers, (height - 1) // (_SKETCH + 1)), 1)
    tall = max(min((height - 1) // tiers - 1, _TALLEST_SKETCH), 1)
    each, size = (width + GAP) // columns - GAP, columns * tiers
    first = (cursor or 0) // size * size
    cards = [
        _card(group, index == cursor, each, tall)
        for index, group in enumerate(groups[first : first + size], first)
    ]
    rows = []
    for start in range(0, len(cards), columns):
        rows += beside(cards[start : start + columns], [each] * columns)
    others = groups[first + size :] + groups[:first]
    notes = [plain(f"{len(others)} more:", "dim"), *map(_label, others)] if others else []
    if dialogue.subject["question"]["n_channels"] > 1:
        names = [lane["name"] for group in everyone for lane in group["lanes"][:1]]
        notes[:0] = [plain(f"Groups in {name}.", "dim") for name in names[:1]]
    return [*fitted(rows, tiers * (tall + 1)), *beside([[Text("  ").join(notes)]], [width])]


def _card(group: Json, is_marked: bool, width: int, height: int) -> list[Text]:
    """The group's band, and some of its members."""
    count = max(min(1 + len(group["members"]), (width + GAP) // (_LEAST_SKETCH + GAP)), 1)
    each = min((width + GAP) // count - GAP, 2 * _CARD)
    members = [_sketch(one["lanes"], "member", each, height) for one in group["members"]]
    sketches = [_sketch(group["lanes"], "spread", each, height), *members][:count]
    caption = Text.assemble(("> " if is_marked else "", "bold"), _label(group, is_marked))
    return [caption, *fitted(beside(sketches, [each] * count), height)]


def _label(group: Json, is_marked: bool = False) -> Text:
    key = group.get("key")
    title = plain(group["title"], "bold reverse" if is_marked else "")
    badge = f" {key.upper()} " if key else " "
    return Text.assemble((badge, f"bold reverse {group['colour']}"), " ", title)


def _sketch(lanes: list[Lane], role: str, width: int, height: int) -> list[Text]:
    """Of the first lane. A group that has no member here has none."""
    lines = [line for lane in lanes[:1] for line in lane["lines"] if line["role"] == role]
    return draw_lines(lines, width, height) if lines else []


def _window(dialogue: Dialogue, size: int) -> list[tuple[bool, Json]]:
    """The listed items around the cursor, each with whether it is the marked one."""
    listed, cursor = dialogue.listed, dialogue.cursor or 0
    start = max(0, min(cursor - size // 2, len(listed) - size))
    return [(at == cursor, item) for at, item in enumerate(listed[start : start + size], start)]


def _history(dialogue: Dialogue) -> list[Text]:
    rows = []
    for is_marked, entry in _window(dialogue, _HISTORY):
        notes = "(check) " * entry["is_check"] + "(changed) " * entry["changed"]
        if entry["against"] is not None:
            against = ", ".join(map(str, entry["against"]))
            notes += f"(doubted, against {against}) " if against else "(doubted) "
        words = f"{entry['number']:>3} {entry['words']:<9} {notes}{entry['subject']}"
        rows.append(plain(f"> {words}", "bold") if is_marked else plain(f"  {words}"))
    return rows


def _groups(dialogue: Dialogue, width: int, height: int) -> list[Text]:
    rows = []
    for is_marked, group in _window(dialogue, max(height // (_SKETCH + 2), 1)):
        name = plain(f"  {group['title']}")
        if is_marked:
            typed = group["name"] if dialogue.typed is None else dialogue.typed
            hint = plain("" if typed else group["title"], "dim")
            name = Text.assemble("> ", plain(typed[-28:], "bold"), (" ", "reverse"), hint)
        rows += _group(group, name, width)
    return rows


def _group(group: Json, name: Text, width: int) -> list[Text]:
    facts = [f"{size_of(group)} series, {group['n_confirmed']:,} confirmed"]
    if group["is_new"]:
        facts.append("a new kind")
    if accuracy := group["accuracy"]:
        weak = ": weak" if group["is_weak"] else ""
        facts.append(f"accuracy {accuracy['interval']}{weak}")
    text = [name, *(plain(f"  {fact}", "dim") for fact in facts)]
    each = min(width - _GROUP_TEXT - GAP, 2 * _CARD)
    band = _sketch(group["lanes"], "spread", each, _SKETCH + 1)
    return [Text(), *fitted(beside([text, band], [_GROUP_TEXT, each]), _SKETCH + 1)]
