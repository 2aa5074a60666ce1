"""A screen of checks: random series under the groups that datc proposes, answered all at once."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from datc._support.wording import counted
from datc.labelling.desk import Job, Json
from datc.labelling.drawing.catalogue import Catalogue
from datc.labelling.roster import Roster

if TYPE_CHECKING:
    from datc.active.interview import BaseInterview
    from datc.active.reports import Group
    from datc.answers.oracles import Question

_TYPICAL, _LONGEST_ID = 1, 10
_OUTCOMES = {
    "right": "confirmed {}",
    "wrong": "corrected {}",
    "unsure": "were unsure of {}",
    "junk": "left out {} as junk",
}


class CheckScreen:
    """`target` turns a request's `group` or `name` into what the interview takes."""

    def __init__(
        self,
        interview: "BaseInterview",
        roster: Roster,
        catalogue: Catalogue,
        target: Callable[..., Any],
    ) -> None:
        self._interview, self._roster, self._catalogue = interview, roster, catalogue
        self._target = target
        self._shown: dict[int, tuple[Question, Group]] = {}
        self._drawn_at: tuple[int, str] | None = None
        self._drawn_from = interview.snapshot()
        self._tally: tuple[int, str] | None = None

    @property
    def tally(self) -> str | None:
        """What was said on the screen, until anything else is."""
        return self._tally[1] if self._tally and self._tally[0] == self._now()[0] else None

    def show(self, one_scale: bool = False) -> Job:
        interview, catalogue = self._interview, self._catalogue
        if self._drawn_at != (now := self._now()):
            earlier, questions = interview.snapshot(), interview.open_checks()
            groups = interview.proposed(questions) if questions else []
            self._shown = {q.rows[0]: (q, one) for q, one in zip(questions, groups, strict=True)}
            self._drawn_at, self._drawn_from = now, interview.snapshot()
            self._roster.n_runs += interview.snapshot() is not earlier  # it was trained first
        snapshot, shown = self._drawn_from, self._shown

        def job() -> Json:
            state, rows = self._roster.at_hand(snapshot), defaultdict(list)
            for row, (_, group) in sorted(shown.items()):
                rows[group.cluster].append(row)
            typical = {cluster: _typical(own, shown) for cluster, own in rows.items()}
            every = [*shown, *(row for own in typical.values() for row in own)]
            drawn = dict(zip(every, catalogue.members(every, _LONGEST_ID, one_scale), strict=True))
            parts = [
                {
                    "group": state.labels[cluster],
                    "lanes": catalogue.sketches.group(shown[own[0]][1].examples),
                    "typical": [drawn[row] for row in typical[cluster]],
                    "members": [{**drawn[row], "row": row} for row in own],
                }
                for cluster, own in sorted(rows.items(), key=lambda one: (-len(one[1]), one[0]))
            ]
            return {"checks": {"asking": now[1], "parts": parts}}

        return job

    def record(self, said: list[Json]) -> None:
        """Each entry has a `row` and its `verdict`. A wrong one may have the right `group`.

        That may also be a `name`. New groups without one are told apart by their `draft`.
        """
        shown = self._shown
        if self._drawn_at != self._now() or sorted(one["row"] for one in said) != sorted(shown):
            raise ValueError("These checks are no longer open.")
        answers: list[tuple[Question, Any]] = []
        junk, targets = [], dict[tuple, Any]()
        for one in said:
            (question, proposed), verdict = shown[one["row"]], one["verdict"]
            if verdict not in _OUTCOMES:
                raise ValueError(f"A check is right, wrong, unsure or junk, not {verdict!r}.")
            if verdict == "junk":
                junk.append(question)
            elif verdict == "unsure":
                answers.append((question, None))
            elif question.b is not None:
                answers.append((question, verdict == "right"))
            elif verdict == "right":
                answers.append((question, proposed))
            else:
                key = one.get("group"), one.get("name"), one.get("draft")
                answers.append((question, targets.setdefault(key, self._target(*key[:2]))))
        self._interview.tell_checks(answers, junk)
        counts = Counter(one["verdict"] for one in said)
        *most, last = (words.format(counts[on]) for on, words in _OUTCOMES.items() if counts[on])
        did = f"{', '.join(most)} and {last}" if most else last
        self._tally = self._now()[0], f"Of {counted(len(said), 'check')}, you {did}."

    def _now(self) -> tuple[int, str]:
        """The screen stays as it was drawn while colleagues answer."""
        return self._interview.own_version, self._interview.question


def _typical(rows: list[int], shown: "dict[int, tuple[Question, Group]]") -> list[int]:
    """Of the group that these share. Of pairs, the members that the answers will be about."""
    if others := {other for row in rows if (other := shown[row][0].rows[1]) is not None}:
        return sorted(others)
    return [row for row in shown[rows[0]][1].examples if row not in shown][:_TYPICAL]
