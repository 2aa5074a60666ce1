"""Which series to ask about next, whatever the kind of question."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from datc.active.inquiry import Inquiry
from datc.posterior import priors
from datc.posterior.solution import Solution

_DOUBT_DECAY = 5.0  # with the margin between a series' two best groups
_PROBES = 128
_MOST_UNSURE = 2  # answers about one series, after which it is not shown again
_LOCALITY = 12.0  # how fast an unsure answer stops bearing on other series, with their kernel
_EXPLORE = 0
_POWER = 2
_EXPLAINED = 0.5


class Selection:
    """A solution as a strategy sees it."""

    def __init__(self, solution: Solution, inquiry: Inquiry) -> None:
        self.solution, self.inquiry = solution, inquiry
        answers, n = inquiry.answers, inquiry.n_series
        self.original = solution.model.problem.original
        unsure = [row for one in answers.pairs if one.same is None for row in one.pair]
        unsure += [one.row for one in answers.groups if one.group is None]
        # Copies of a series count as that series.
        self.n_unsure = np.bincount(self.original[unsure], minlength=n)[self.original]
        self.showable = inquiry.askable & (self.n_unsure < _MOST_UNSURE)

    @cached_property
    def fresh(self) -> np.ndarray:
        """The mask of the series that no answer is about, with one of each set of copies."""
        seen = np.zeros(len(self.original), bool)
        seen[self.original[self.solution.evidence.rows]] = True
        rows = np.flatnonzero(self.showable & (self.n_unsure == 0) & ~seen[self.original])
        fresh = np.zeros_like(seen)
        fresh[rows[np.unique(self.original[rows], return_index=True)[1]]] = True
        return fresh

    def most_informative(self, allowed: np.ndarray) -> Iterator[int]:
        """Doubtful series first whose answer would settle the most other doubtful ones."""
        if not allowed.any():
            return
        solution, n_answers = self.solution, self.solution.evidence.n_answers
        distance = solution.regression.distance() if self._explores else None
        if len(first := self._unexplained_first(allowed)):
            allowed = np.isin(np.arange(len(allowed)), first)
        elif distance is not None:
            yield int(np.where(allowed, distance * self._readability, -1).argmax())
        doubt = self._doubt() * self._readability * allowed + 1e-12 * allowed
        # Probes are drawn by their doubt, so that a small doubtful patch is not passed over.
        rng = np.random.default_rng([solution.model.problem.seed, n_answers])
        inclusion = np.minimum(doubt * (_PROBES / doubt.sum()), 1)
        probes = np.flatnonzero(np.diff(np.floor(inclusion.cumsum() + rng.random()), prepend=0))
        most = np.argpartition(-doubt, min(_PROBES // 2, len(doubt) - 1))[: _PROBES // 2]
        candidates = np.union1d(probes, most[allowed[most]])
        covariance, variance = solution.regression.covariance(probes, candidates)
        stands_for = np.where(
            probes[:, None] == candidates, 0, (doubt / inclusion.clip(1e-30))[probes, None]
        )
        settled = (stands_for * covariance**2).sum(0) + doubt[candidates] * variance**2
        worth = doubt[candidates] ** _POWER * settled / (variance + solution.model.noise)
        yield from candidates[(-worth).argsort(stable=True)].tolist()

    @property
    def _explores(self) -> bool:
        """Whether it is the turn of the series that is least like any asked about."""
        n = self.solution.evidence.n_answers
        return (
            n % 3 == 2
            if self.solution.n_groups < 2
            else bool(_EXPLORE) and n % _EXPLORE == _EXPLORE - 1
        )

    def _doubt(self) -> np.ndarray:
        scores = self.solution.scores
        if scores.shape[1] < 2:
            return np.ones(len(scores))
        top = np.partition(scores, -2, axis=1)
        lead = top[:, -1] - top[:, -2]
        if (overlapping := self.inquiry.overlapping) is not None:
            # A window across a change is doubtful, but hard to answer and of little use. One in
            # the middle of a doubtful stretch settles all of it.
            lead = (lead + lead[overlapping].max(1)) / 2
        return np.exp(-_DOUBT_DECAY * lead, dtype=float)

    def _unexplained_first(self, allowed: np.ndarray) -> np.ndarray:
        """Of the series to ask about first, those nearer to each other than to any answered one."""
        first = np.array(self.inquiry.first, int)
        if not len(first := first[allowed[first]]):
            return first
        regression, asked = self.solution.regression, self.solution.evidence.rows
        kernels, weights = regression.kernels, regression.weights
        answered = np.intersect1d(asked[~self.solution.evidence.guessed], self.inquiry.first)
        to_answered = kernels.mix(weights, first, answered).max(1, initial=0)
        return first[to_answered - priors.OFFSET_VARIANCE < _EXPLAINED]

    @cached_property
    def _readability(self) -> np.ndarray:
        """Near 0 among series that left the oracle unsure, and near 1 among those that did not."""
        solution = self.solution
        unsure = np.setdiff1d(np.flatnonzero(self.n_unsure), solution.evidence.rows)[-256:]
        if not len(unsure):
            return np.ones(len(self.original))
        regression = solution.regression
        against = np.exp(_LOCALITY * regression.kernels.mix(regression.weights, unsure)).sum(0)
        near = 1 + priors.OFFSET_VARIANCE - regression.distance()
        far = np.exp(_LOCALITY * (priors.OFFSET_VARIANCE + 0.4))
        return (1 - against / (against + np.exp(_LOCALITY * near) + far)) ** 1
