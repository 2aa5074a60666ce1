"""Choosing the next "are these two the same kind?"."""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, pairwise, product

import numpy as np

from datc.active.inquiry import Pair
from datc.active.strategies.selection import Selection

_PLACED = 0.8  # how sure of a series' group is sure enough to move on
_WORTH_ASKING = 0.1  # the least chance of "same"
_PATIENCE = 12  # questions about one series
_SERIES_WORTH = 0.8  # the share of X that one more series sets right, times the answers so far
_SMALL_GROUP = 0.1  # as a share of the mean group's size
_READABLE = 0.3  # the least chance of a real answer for a series to stand for its group
_EXEMPLARS = 6


def pair_questions(selection: Selection) -> Iterator[Pair]:
    """The pairs that are worth asking about now, best first."""
    chooser = _Chooser(selection)
    checks = chain(chooser.follow_up(), chooser.compare_groups(), chooser.check_small_groups())
    return chain(checks, chooser.place(), chooser.tidy_up(), chooser.start_afresh())


class _Chooser:
    def __init__(self, selection: Selection) -> None:
        self._selection, self._solution = selection, selection.solution
        self._inquiry = selection.inquiry

    def follow_up(self) -> Iterator[Pair]:
        """Go on with a series that is not placed yet, or whose answer may be wrong."""
        evidence, chances = self._solution.evidence, self._solution.membership[:, :-1]
        sureness, pairs = chances.max(1), self._inquiry.answers.pairs
        is_open = (sureness < _PLACED) & (evidence.degree < _PATIENCE) & (evidence.group < 0)
        places = np.flatnonzero(is_open)
        is_last = evidence.rows[places] == (pairs[-1].a if pairs else -1)
        for place in places[np.lexsort((sureness[places], ~is_last))].tolist():
            yield from self._with_likeliest(evidence.rows[place], chances[place], _WORTH_ASKING)

    def compare_groups(self) -> Iterator[Pair]:
        """Ask whether two groups are one kind, once that matters more than one more series."""
        solution, count = self._solution, self._solution.n_groups
        shares, readability = self._shares, self._selection.readability[solution.anchors]
        at_stake = np.sqrt(np.minimum.outer(shares, shares) * np.add.outer(shares, shares))
        worth = np.triu(
            solution.chance_same * at_stake * np.outer(readability, readability)
        ).ravel()
        enough = np.flatnonzero(worth > _SERIES_WORTH / (solution.evidence.n_answers + 4 * count))
        for at in enough[(-worth[enough]).argsort(stable=True)].tolist():
            first, second = (self._exemplars(group)[:3] for group in divmod(at, count))
            yield from self._new(product(first, second))

    def check_small_groups(self) -> Iterator[Pair]:
        """One wrong "different" can open a group too small ever to be worth comparing."""
        solution = self._solution
        one_answer = math.log(solution.model.error_rate)
        for group in np.flatnonzero(self._shares * solution.n_groups < _SMALL_GROUP).tolist():
            rival = int(solution.prior_same[group].argmax())
            if 1.5 * one_answer < solution.log_odds_same[group, rival] < 0:
                yield from self._new(product(self._exemplars(group), self._exemplars(rival)))

    def place(self) -> Iterator[Pair]:
        """Compare the most informative series with its likeliest group."""
        allowed = self._selection.fresh.copy()
        allowed[self._solution.anchors] = False
        for row in self._selection.most_informative(allowed):
            yield from self._with_likeliest(row, self._solution.scores[row])

    def tidy_up(self) -> Iterator[Pair]:
        """Every series was asked about; what is left is whatever the answers do not imply."""
        solution, original = self._solution, self._selection.original
        scores = solution.scores.copy()
        scores[solution.evidence.rows] = solution.membership[:, :-1]
        implied = self._inquiry.constraints.implied
        has_copy = np.isin(original, original[solution.evidence.rows])
        has_copy[solution.evidence.rows] = False
        for row in scores.max(1).argsort(stable=True).tolist():
            if self._selection.showable[row] and not has_copy[row]:
                groups = (-scores[row]).argsort(stable=True).tolist()
                pairs = ((row, other) for group in groups for other in self._exemplars(group)[:1])
                yield from self._new(pair for pair in pairs if implied(*pair) is None)

    def start_afresh(self) -> Iterator[Pair]:
        """Unsure answers have left no group an exemplar, so try the likeliest to be readable."""
        fresh = np.flatnonzero(self._selection.fresh)
        best = fresh[(-self._selection.readability[fresh]).argsort(stable=True)].tolist()
        yield from self._new(pairwise(best))

    @cached_property
    def _shares(self) -> np.ndarray:
        labels = self._solution.scores.argmax(1)
        return np.bincount(labels, minlength=self._solution.n_groups) / len(labels)

    def _with_likeliest(self, row: int, fit: np.ndarray, least: float = -np.inf) -> Iterator[Pair]:
        for group in (-fit).argsort(stable=True).tolist():
            if fit[group] > least:
                yield from self._new((int(row), other) for other in self._exemplars(group))

    def _exemplars(self, group: int) -> list[int]:
        """Sure members, the anchor first, so that mistakes do not chain. Else a typical one."""
        solution, selection = self._solution, self._selection
        showable = selection.showable & (selection.readability > _READABLE)
        rows = solution.exemplars(group)
        if len(rows := rows[showable[rows]]):
            return rows[:_EXEMPLARS].tolist()
        is_member = selection.fresh & showable & (solution.scores.argmax(1) == group)
        members = np.flatnonzero(is_member)
        return members[(-solution.scores[members, group]).argsort(stable=True)[:1]].tolist()

    def _new(self, pairs: Iterable[Pair]) -> Iterator[Pair]:
        original, showable = self._selection.original, self._selection.showable
        return (
            (a, b)
            for a, b in pairs
            if original[a] != original[b] and showable[a] and not self._inquiry.was_asked(a, b)
        )
