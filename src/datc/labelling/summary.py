"""How the work stands. It may take a while.

`summarise` gathers the groups and the accuracy, `advise` says from the low end of its interval
whether the answers are enough, and `history_entries` puts the actions into words.
"""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from datc._support.wording import counted, estimate, interval, listed
from datc.answers.sheet import WORDS
from datc.answers.standing import Standing
from datc.labelling.desk import Json
from datc.labelling.drawing.catalogue import Catalogue
from datc.labelling.roster import Labels, label_of

if TYPE_CHECKING:
    from datc.active.reports import Action, Doubt

ENOUGH = 0.9  # of all series
WEAK = 0.7  # of one group's, whose interval is wider for resting on fewer answers
_OUTCOMES = {"exclude": "junk", "include": "brought back", "retract": "answer removed"}
_LONGEST_ID = 40


def summarise(state: Labels, actions: "Sequence[Action]", catalogue: Catalogue) -> Json:
    snapshot = state.snapshot
    progress, groups = snapshot.progress(), group_entries(state, catalogue)
    accuracy = _accuracy(progress.accuracy, progress.accuracy_interval)
    weak = sorted((one for one in groups if one["is_weak"]), key=lambda one: one["accuracy"]["low"])
    titles = [group["title"] for group in weak]
    n_series = sum(group["size"] for group in groups)
    can_ask = progress.budget is None or progress.n_queries < progress.budget
    return {
        "groups": groups,
        "is_exact": state.is_exact,
        "accuracy": accuracy,
        "accuracy_course": [
            {"n_queries": n_queries, **one._asdict()}
            for n_queries, one in snapshot.accuracy_history()
        ],
        "advice": advise(
            accuracy["low"] if accuracy else None, n_series, titles, progress.n_queries > 0, can_ask
        ),
        "notice": progress.notice,
        "n_doubted": progress.n_doubted,
        "n_junk": len(snapshot.excluded()),
        "history": history_entries(actions, snapshot.doubts(), snapshot.standing, catalogue),
    }


def group_entries(state: Labels, catalogue: Catalogue) -> list[Json]:
    """In the order opened, so that each keeps its place in a list."""
    groups = sorted(state.groups.values(), key=lambda group: (group.number is None, group.number))
    return [
        {
            **state.labels[group.cluster],
            "size": group.size,
            "size_is_estimate": group.size_is_estimate,
            "n_confirmed": group.n_confirmed,
            "accuracy": (accuracy := _accuracy(group.accuracy, group.accuracy_interval)),
            "is_weak": accuracy is not None and accuracy["low"] < WEAK,
            "lanes": catalogue.sketches.group(group.examples),
        }
        for group in groups
    ]


def _accuracy(best: float | None, ends: tuple[float, float] | None) -> Json | None:
    if best is None or ends is None:
        return None
    words = {"interval": interval(*ends), "guess": estimate(best)}
    return {"estimate": float(best), "low": float(ends[0]), "high": float(ends[1]), **words}


def advise(
    low: float | None, n_series: int, weak: Sequence[str], is_asked: bool, can_ask: bool = True
) -> Json:
    """`weak` has the titles of the weak groups, and `is_asked` says whether anything was said."""
    if low is None:
        if is_asked:
            return _advice("No estimate", "Look through the groups to judge them yourself.")
        return _advice("No estimate yet", "It is made from your answers, so give a few first.")
    n_wrong = math.ceil(round((1 - low) * n_series, 6))
    risk = f"Up to about {n_wrong:,} of the {n_series:,} series may be in the wrong group."
    if low < ENOUGH and not can_ask:
        return _advice("Not yet", f"{risk} The budget is used up, so look through the groups.")
    if low < ENOUGH:
        return _advice("Not yet", f"{risk} Go on until the low end reaches {ENOUGH:.0%}.")
    if weak:
        headline = f"Nearly: {counted(len(weak), 'group')} to check"
        return _advice(headline, f"{risk} Look through {listed(weak, 3)}.")
    more = "If that is too many, look through the most doubtful of each group."
    return _advice("Enough for most uses", f"{risk} {more}", is_enough=True)


def _advice(headline: str, text: str, is_enough: bool = False) -> Json:
    return {"headline": headline, "text": text, "is_enough": is_enough}


def history_entries(
    actions: "Sequence[Action]", doubts: "Sequence[Doubt]", standing: Standing, catalogue: Catalogue
) -> list[Json]:
    """A doubted answer has `against`: the numbers of those that contradict it."""
    numbers = {
        (frozenset(one.ids), said): one.number
        for one in actions
        if one.kind in ("pair", "group")
        for said in (one.same, one.group, one.name)
    }

    def number_of(answer: Sequence) -> int | None:
        return numbers.get((frozenset(one for one in answer[:2] if one is not None), answer[2]))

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
            "words": _outcome(action, standing),
            "same": action.same,
            "group": action.group and label_of(action.group, standing),
            "changed": action.changed,
            "against": against.get(action.number),
        }
        for action in actions
    ]


def action_words(action: "Action", standing: Standing, catalogue: Catalogue) -> str:
    titles = catalogue.short_titles(_named_rows(action), _LONGEST_ID)
    return f"{_subject(action, titles)} → {_outcome(action, standing)}"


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


def _outcome(action: "Action", standing: Standing) -> str:
    if action.kind in _OUTCOMES:
        return _OUTCOMES[action.kind]
    if action.group is None:
        return WORDS[action.same]
    return action.name or standing.titles[action.group]
