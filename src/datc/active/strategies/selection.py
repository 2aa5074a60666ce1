"""Which series to ask about next, whatever the kind of question."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from datc.active.inquiry import Inquiry
from datc.posterior.solution import Solution

_DOUBT_DECAY = 4.5  # with the margin between a series' two best groups
_LEAST_DOUBT = 0.04  # or a region that is confidently wrong would never be asked about
_CLEAR = 0.05  # in mean doubt
_PROBES = 128  # series at which the effect of an answer is measured
_MOST_UNSURE = 2  # answers about one series, after which it is not shown again
_LOCALITY = 12.0  # how fast an answer stops bearing on a series as their kernel falls
_FAR = 0.7  # the distance beyond which an unsure answer says little
_NEAR = 0.5  # the distance within which one series stands for another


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

    def most_informative(self, allowed: np.ndarray, sure: bool = False) -> Iterator[int]:
        """Doubtful series whose answer would settle the most other doubtful ones, best first.

        With `sure`, the same among the half that is least in doubt, all of which count alike.
        """
        solution, n_answers = self.solution, len(self.inquiry.answers)
        if len(first := self._unexplained_first(allowed)):
            allowed = np.isin(np.arange(len(allowed)), first)
        if not allowed.any():
            return
        worth_showing = (self.readability + 1e-9) * allowed
        if solution.n_groups == 1 and n_answers % 3 == 2:  # no boundary yet, so look far away
            distance = solution.regression.distance_to_nearest(solution.regression.support)
            yield int((worth_showing * (distance + 1e-9)).argmax())
        # Where most series are clear, the few doubtful ones are a rare kind's edge, which the
        # others must not swamp. Among overlapping windows they only lie across a change.
        seeks_rare = self.is_clear and self.inquiry.overlapping is None
        doubt = self._doubt + _LEAST_DOUBT * (0.1 if seeks_rare else 1)
        doubt = worth_showing * (doubt <= np.median(doubt[allowed]) if sure else doubt)
        rng = np.random.default_rng([solution.model.problem.seed, n_answers])
        probes, weights = _draw_by(doubt, rng)
        most = np.argpartition(-doubt, min(_PROBES // 2, len(doubt) - 1))[: _PROBES // 2]
        candidates = np.union1d(probes, most[allowed[most]])
        covariance, variance = solution.regression.covariance(probes, candidates)
        covariance[probes[:, None] == candidates] = 0  # a candidate stands for itself alone
        settled = weights @ covariance**2 + doubt[candidates] * variance**2
        worth = settled / (variance + solution.model.noise)
        worth *= doubt[candidates] ** (2 if seeks_rare else 1)
        yield from candidates[(-worth).argsort(stable=True)].tolist()

    @property
    def is_clear(self) -> bool:
        """Whether the boundaries run through gaps in the data, which shows that they are real."""
        return self._doubt.mean() < _CLEAR

    @cached_property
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
        """Of the series to ask about first, those that are near none of them with an answer."""
        first, evidence = np.array(self.inquiry.first, int), self.solution.evidence
        answered = np.intersect1d(evidence.rows[~evidence.guessed], first)
        first = first[allowed[first]]
        if not len(first) or not len(answered):
            return first
        return first[self.solution.regression.distances(answered)[:, first].min(0) > _NEAR]

    @cached_property
    def readability(self) -> np.ndarray:
        """From 1 down, for each unsure answer that is nearer to a series than any real one."""
        regression, sided = self.solution.regression, self.solution.evidence.rows
        readability, answers = np.ones(len(self.original)), self.inquiry.answers
        is_sided = np.isin(np.arange(len(readability)), sided)
        for a, b in (one.pair for one in answers.pairs if one.same is None):
            # Either may be to blame, unless it has had a real answer.
            readability[[a, b]] *= np.where(is_sided[[b, a]], 0.1, 0.5)
        readability[[one.row for one in answers.groups if one.group is None]] = 0
        if not len(unsure := np.flatnonzero((readability < 1) & ~is_sided)[:256]):
            return np.ones(len(readability))
        votes = np.exp(-_LOCALITY * regression.distances(unsure))
        in_favour = np.exp(-_LOCALITY * regression.distance_to_nearest(sided).clip(max=_FAR))
        factors = (in_favour + readability[unsure, None] * votes) / (in_favour + votes)
        return np.where(is_sided, 1, factors.prod(0))


def _draw_by(doubt: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Probes drawn by doubt, so that no small patch of it is missed, and what each stands for."""
    inclusion = np.minimum(doubt * (_PROBES / doubt.sum()), 1)
    probes = np.flatnonzero(np.diff(np.floor(inclusion.cumsum() + rng.random()), prepend=0))
    return probes, doubt[probes] / inclusion[probes]
