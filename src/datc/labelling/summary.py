"""How the work stands. It may take a while.

`summarise` gathers the groups and the accuracy, `advise` says whether checks have shown that
to be enough and what to do next, and `history_entries` puts the actions into words.
"""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from datc._support.wording import counted, estimate, how_checked, interval, listed
from datc.answers.sheet import WORDS
from datc.answers.standing import Standing
from datc.labelling.desk import Json
from datc.labelling.drawing.catalogue import Catalogue
from datc.labelling.roster import Labels, label_of

if TYPE_CHECKING:
    from datc.active.reports import Action, Doubt, Progress

WEAK = 0.75  # a group's likeliest accuracy. Its low end mostly tells how few checks it had.
_OUTCOMES = {"exclude": "junk", "include": "brought back", "retract": "answer removed"}
_LONGEST_ID = 40


def summarise(
    state: Labels, actions: "Sequence[Action]", catalogue: Catalogue, ending: str | None
) -> Json:
    snapshot = state.snapshot
    progress, groups = snapshot.progress(), group_entries(state, catalogue)
    accuracy = _accuracy(progress.accuracy, progress.accuracy_interval)
    weak = [one for one in groups if one["is_weak"]]
    weak.sort(key=lambda one: one["accuracy"]["estimate"])
    titles = [group["title"] for group in weak]
    n_series = sum(group["size"] for group in groups)
    return {
        "groups": groups,
        "is_exact": state.is_exact,
        "accuracy": accuracy,
        "accuracy_course": [
            {"n_queries": n_queries, **one._asdict()}
            for n_queries, one in snapshot.accuracy_history()
        ],
        "n_checks": progress.n_checks,
        "how_checked": how_checked(progress.n_checks, progress.n_unsure_checks),
        "should_check": progress.should_check,
        "advice": advise(progress, snapshot.checking.target, n_series, titles, ending),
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
            "is_weak": accuracy is not None and accuracy["estimate"] < WEAK,
            "lanes": catalogue.sketches.group(catalogue.examples(group)),
        }
        for group in groups
    ]


def _accuracy(best: float | None, ends: tuple[float, float] | None) -> Json | None:
    if best is None or ends is None:
        return None
    words = {"interval": interval(*ends), "guess": estimate(best)}
    return {"estimate": float(best), "low": float(ends[0]), "high": float(ends[1]), **words}


def advise(
    progress: "Progress", target: float, n_series: int, weak: Sequence[str], ending: str | None
) -> Json:
    """`weak` has the titles of the weak groups, and `ending` says why there is no question.

    The advice's `next` is the screen to go on with.
    """
    if progress.accuracy_interval:
        n_wrong = math.ceil(round((1 - progress.accuracy_interval[0]) * n_series, 6))
        risk = f"Up to about {n_wrong:,} of the {n_series:,} series may be in the wrong group."
    elif progress.n_queries or progress.should_check:
        risk = "Only checks can measure the accuracy."
    else:
        return _advice("No estimate yet", "It is made from your answers, so give a few first.")
    if progress.is_enough and weak:
        headline = f"Nearly: {counted(len(weak), 'weak group')}"
        return _advice(headline, f"{risk} Look through {listed(weak, 3)}.", None)
    if progress.is_enough:
        more = "If that is too many, look through the most doubtful of each group."
        return _advice("Enough for most uses", f"{risk} {more}", None, is_enough=True)
    if progress.should_check:
        headline = "Check some more" if progress.n_checks else "Time to check"
        why = f"Checking random series may now show that {100 * target:g}% are right."
        return _advice(headline, f"{risk} {why}", "checks")
    if ending and progress.n_checks:
        rest = "and more checks are unlikely to be enough. Correct the groups, and check again."
        return _advice("Not yet", f"{risk} {ending}, {rest}", "groups")
    if ending:
        rest = "but you can still check random series, or correct the groups."
        return _advice("Not yet", f"{risk} {ending}, {rest}", "checks")
    return _advice("Not yet", f"{risk} Answer more questions. datc says when it is time to check.")


def _advice(
    headline: str, text: str, next_screen: str | None = "question", is_enough: bool = False
) -> Json:
    return {"headline": headline, "text": text, "next": next_screen, "is_enough": is_enough}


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
            "is_check": action.is_check,
            "annotator": action.annotator,
            "against": against.get(action.number),
        }
        for action in actions
    ]


def action_words(action: "Action", standing: Standing, catalogue: Catalogue) -> str:
    if action.kind == "checks":
        return f"A screen of {len(action.rows)} checks"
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
