"""How annotators divide the questions, also where they cannot see each other's answers."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain, pairwise

import numpy as np

from datc.answers.answer import Rows, as_question, series_of
from datc.answers.record import Record

_EVERY, _FIRST = 10, 4  # every tenth question is one in common, from the fifth on
_OWN_SHARE = 0.5  # of the series, among which one who works on a copy chooses


class Sharing:
    """One annotator's part. For someone who has no name and is alone, it changes nothing."""

    def __init__(self, record: Record, usable: np.ndarray) -> None:
        self._record, self._usable = record, usable

    def in_common(self, question: str, n_open: int, pending: list[Rows]) -> Rows | None:
        """If it is due, a question that others have answered, or that they will on their copies.

        It is drawn without regard to the answers, as it is to show how far people agree.
        """
        standing, name = self._record.standing, self._record.annotator
        if not name and standing.annotators.keys() <= {name}:
            return None
        said = [step.event for step in standing.asked.values()]
        said = [one for one in said if max(one.series) < len(self._usable)]
        n_own = sum(one.annotator == name and not one.drawn_from for one in said)
        if (n_own + n_open) % _EVERY != _FIRST:
            return None
        theirs = [
            as_question(one.series)
            for one in said
            if one.annotator != name and standing.verdict(one) is not None
            if (len(one.series) == 1) == (question == "group")
        ]
        theirs.sort(key=lambda rows: self._turn[rows[0]])
        taken = {frozenset(series_of(rows)) for rows in pending} | standing.settled.keys()
        for rows in chain(theirs, self._agreed(question) if name else ()):
            about = frozenset(series_of(rows))
            is_placed = about & standing.excluded.keys() or (
                rows[1] is None and rows[0] in standing.assigned
            )
            if not (about in taken or is_placed or standing.answers_about(about, name)):
                return rows
        return None

    def left_to_others(self, question: str, in_company: bool) -> np.ndarray:
        """The mask of the series not to bring up, for as long as there are others.

        In company, a second look is better taken by a colleague. Alone, the others may be at work
        on copies, where the same model would choose the same series.
        """
        standing, name = self._record.standing, self._record.annotator
        if not name:
            return np.zeros(0, bool)
        said = [step.event for step in standing.asked.values()]
        rows = np.arange(len(self._usable))
        if in_company:
            own = (one.series for one in said if one.annotator == name and question == "group")
            return np.isin(rows, [series[0] for series in own if len(series) == 1])
        return ~self._is_own & ~np.isin(rows, [row for one in said for row in one.series])

    def _agreed(self, question: str) -> Iterator[Rows]:
        """The same questions in the same order, for anyone with these data."""
        order = self._turn.argsort()
        rows = map(int, order[self._usable[order]])
        return ((row, None) for row in rows) if question == "group" else pairwise(rows)

    @cached_property
    def _turn(self) -> np.ndarray:
        return np.random.default_rng(0).random(len(self._usable))

    @cached_property
    def _is_own(self) -> np.ndarray:
        rng = np.random.default_rng(list(self._record.annotator.encode()))
        return rng.random(len(self._usable)) < _OWN_SHARE
