"""How sure the labels are: their probabilities, and the accuracy with its interval (equation 6)."""

import math

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from datc.posterior import priors
from datc.posterior.geometry import sums_by
from datc.posterior.model import chances
from datc.posterior.result import Accuracy
from datc.posterior.solution import Solution

_DRAWS = 1000
_QUANTILES = 0.5, 0.05, 0.95
_SAMPLE_VALUES = 2**16  # of the scores, to which the sharpness is fitted
_FLOOR = 0.02  # so few series may be atypical that surprises must lower the sharpness
_SHARPNESS_RANGE = 0.2, 40.0


class Calibration:
    """Equation 2 with the sharpness at which the mean confidence is the expected accuracy."""

    def __init__(self, solution: Solution) -> None:
        self._solution, count = solution, solution.n_groups
        model, evidence = solution.model, solution.evidence
        counted = model.included & model.problem.uniform
        self._counted = counted if counted.any() else model.included
        free = np.setdiff1d(np.flatnonzero(self._counted), evidence.rows)
        rows = free if len(free) else np.flatnonzero(self._counted)
        scores = solution.scores[rows[:: len(rows) * count // _SAMPLE_VALUES + 1]]

        clear = chances(scores, solution.fit_sharpness(_FLOOR), 0).max(1).mean()
        lean_to_same = (evidence.same - 0.5).sum() / max(evidence.n_answers, 1)
        errors = math.log(model.error_rate / priors.ERROR_RATE)
        open_pairs = 0 if model.problem.n_clusters else len(evidence.a) / max(evidence.n_answers, 1)
        terms = 1, logit(min(clear, 0.999)), lean_to_same, errors, open_pairs
        self._expected = float(expit(np.dot(priors.ACCURACY_TERMS, terms)))
        self.atypical = priors.ATYPICAL_ERRORS * (1 - self._expected)

        def excess(sharpness: float) -> float:
            return chances(scores, sharpness, self.atypical).max(1).mean() - self._expected

        low, high = _SHARPNESS_RANGE
        if excess(low) < 0 < excess(high):
            self.sharpness = float(brentq(excess, low, high, xtol=0.01))
        else:
            self.sharpness = low if excess(low) >= 0 else high

    def of_asked(self) -> np.ndarray:
        """The probabilities of the evidence's rows. A pair places a series only beside another."""
        solution = self._solution
        is_relative = (solution.evidence.group < 0)[:, None]
        astray = priors.PLACED_ERRORS * (1 - self._expected) * is_relative
        return (1 - astray) * solution.membership[:, :-1] + astray / solution.n_groups

    def accuracy(
        self, labels: np.ndarray, probabilities: np.ndarray
    ) -> tuple[Accuracy, list[Accuracy]]:
        """Of all series, and of each group: the lower of its precision and its recall."""
        solution, count = self._solution, self._solution.n_groups
        rng = np.random.default_rng(solution.model.problem.seed)
        is_named = np.zeros(len(labels), bool)
        is_named[solution.evidence.rows] = solution.evidence.group >= 0
        sure, free = self._counted & is_named, self._counted & ~is_named
        n_sure, n_free = (np.bincount(labels[one], minlength=count) for one in (sure, free))
        n_sure_right = sums_by(labels[sure], probabilities[sure], count).diagonal()
        rate = sums_by(labels[free], probabilities[free], count).diagonal() / n_free.clip(1)

        spread = priors.MISFIT * (1 + math.sqrt(priors.FEW_ANSWERS / solution.evidence.n_answers))
        log_odds = logit(rate.clip(1e-3, 1 - 1e-3)) + spread * rng.normal(size=(_DRAWS, 1))
        seen = 1 - rng.beta(*self._unseen, (_DRAWS, 1))
        n_right = expit(log_odds) * seen * n_free + n_sure_right
        n_right *= ~self._duplicates(n_free + n_sure, rng)
        overall = _summary(n_right.sum(1) / self._counted.sum())

        # One group may do far worse than the rest, unless many of its series were asked about.
        n_asked = solution.membership[~solution.evidence.guessed, :-1].sum(0)
        log_odds += rng.normal(size=(_DRAWS, count)) / np.sqrt(1 + n_asked / priors.FEW_MEMBERS)
        n_right = expit(log_odds) * seen * n_free + n_sure_right
        precision = n_right / (n_free + n_sure).clip(1)
        n_lost = self._n_lost(labels[free], solution.scores[free])
        missed = rng.beta(*self._missed, (_DRAWS, count)) * free.any()
        recall = (1 - missed) * n_right / (n_right + n_lost).clip(1e-9)
        return overall, [_summary(one) for one in np.minimum(precision, recall).T]

    def _n_lost(self, labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """How many series of each kind lie just across a boundary."""
        table = sums_by(labels, chances(scores, self.sharpness, 0), scores.shape[1])
        return table.sum(0) - table.diagonal()

    @property
    def _unseen(self) -> tuple[float, float]:
        """A Beta distribution after Good and Turing: kinds seen once hint at kinds not seen."""
        sizes = self._solution.membership[:, :-1].sum(0)
        evidence = self._solution.evidence
        n_recognised = (evidence.group >= 0).sum() + evidence.same.sum()
        return priors.UNSEEN * (((sizes > 0.5) & (sizes < 1.5)).sum() + 1), n_recognised + 2

    @property
    def _missed(self) -> tuple[np.ndarray, np.ndarray]:
        """For each group, a Beta distribution of the share of its kind that looks like another."""
        solution, atypical = self._solution, self._solution.model.atypical
        tested = solution.is_tested
        members = solution.membership[tested, :-1]
        foretold = chances(solution.left_out[tested], solution.model.sharpness, atypical)
        n_missed = (members * atypical / solution.n_groups / foretold).sum(0)
        return n_missed + 2 * self.atypical, members.sum(0) - n_missed + 2

    def _duplicates(self, sizes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """In each draw, the groups that are of the same kind as a larger one."""
        rank = sizes.argsort(stable=True).argsort()
        chance = self._solution.chance_same
        return rng.random((_DRAWS, len(sizes))) > np.where(
            rank[:, None] < rank, 1 - chance, 1
        ).prod(1)


def _summary(draws: np.ndarray) -> Accuracy:
    return Accuracy(*np.quantile(draws.clip(0, 1), _QUANTILES).tolist())
