"""Actions put into words."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from datc._support.wording import counted
from datc.answers.sheet import WORDS
from datc.labelling.desk import Json
from datc.labelling.drawing.catalogue import Catalogue
from datc.labelling.roster import Roster

if TYPE_CHECKING:
    from datc.active.reports import Action, Doubt

_OUTCOMES = {"exclude": "junk", "include": "brought back", "retract": "answer removed"}
_LONGEST_ID = 40


def history_entries(
    actions: "Sequence[Action]", doubts: "Sequence[Doubt]", roster: Roster, catalogue: Catalogue
) -> list[Json]:
    """A doubted answer has `against`: the numbers of those that contradict it."""
    numbers = {frozenset(one.ids): one.number for one in actions if one.kind in ("pair", "group")}

    def number_of(answer: Sequence) -> int | None:
        return numbers.get(frozenset(name for name in answer[:2] if name is not None))

    against = {number_of(one): sorted(filter(None, map(number_of, one.chain))) for one in doubts}
    rows = list({row for action in actions for row in _named_rows(action)})
    short = dict(zip(rows, catalogue.short_titles(rows, _LONGEST_ID), strict=True))
    return [
        {
            "number": action.number,
            "kind": action.kind,
            "rows": (named := _named_rows(action)),
            "n_series": len(action.rows),
            "ids": [short[row] for row in named],
            "titles": [catalogue.title(row) for row in named],
            "subject": _subject(action, [short[row] for row in named]),
            "words": _outcome(action, roster),
            "same": action.same,
            "group": roster.label(action.group)
            if action.group and action.group in roster
            else None,
            "changed": action.changed,
            "against": against.get(action.number),
        }
        for action in actions
    ]


def action_words(action: "Action", roster: Roster, catalogue: Catalogue) -> str:
    titles = catalogue.short_titles(_named_rows(action), _LONGEST_ID)
    return f"{_subject(action, titles)} → {_outcome(action, roster)}"


def _named_rows(action: "Action") -> list[int]:
    most = 2 if action.kind in ("pair", "retract") else int(action.kind != "stretch")
    return action.rows if len(action.rows) <= most else []


def _subject(action: "Action", titles: list[str]) -> str:
    if action.kind == "merge":
        return f"Merged {action.other or 'a group'}"
    if action.kind == "name":
        return "Named a group"
    if action.kind == "stretch":
        return f"A stretch of {counted(len(action.rows), 'window')}"
    return " and ".join(titles) or f"{len(action.rows):,} series"


def _outcome(action: "Action", roster: Roster) -> str:
    if action.kind in _OUTCOMES:
        return _OUTCOMES[action.kind]
    if action.group is None:
        return WORDS[action.same]
    if action.name:
        return action.name
    number = roster[action.group].number if action.group in roster else None
    return f"Group {number}" if number else "a group without a name"
