"""How sure the labels are: their probabilities, and the accuracy with its interval (equation 7)."""

import math

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from datc.default import constants as c
from datc.default.geometry import sums_by
from datc.default.groups import Groups, chances
from datc.posterior.result import Accuracy


class Calibration:
    """Equation 2 with the sharpness at which the mean confidence is the expected accuracy."""

    def __init__(self, groups: Groups, scores: np.ndarray) -> None:
        self._groups, self._scores, count = groups, scores, len(groups)
        hyper, evidence = groups.hyper, groups.evidence
        counted = hyper.included & hyper.problem.uniform
        self._counted = counted if counted.any() else hyper.included
        free = np.setdiff1d(np.flatnonzero(self._counted), evidence.rows)
        rows = free if len(free) else np.flatnonzero(self._counted)
        rows = rows[:: len(rows) * count // c.CALIBRATED_VALUES + 1]

        # Judged by the answers alone, as clustering makes any boundary look clear.
        sharpness = groups.fit_sharpness(c.LEAST_ATYPICAL)
        clear = chances(groups.scores[rows], sharpness, 0).max(1).mean()
        same = evidence.same[evidence.is_asked[evidence.a]]
        lean_to_same = (same - 0.5).sum() / max(evidence.n_answers, 1)
        errors = math.log(hyper.error_rate / c.ERROR_RATE)
        open_pairs = 0 if hyper.problem.n_clusters else len(same) / max(evidence.n_answers, 1)
        terms = 1, logit(min(clear, 0.999)), lean_to_same, errors, open_pairs
        self._expected = float(expit(np.dot(c.ACCURACY_TERMS, terms)))
        self.atypical = c.ATYPICAL_ERRORS * (1 - self._expected)

        def excess(sharpness: float) -> float:
            return chances(scores[rows], sharpness, self.atypical).max(1).mean() - self._expected

        low, high = c.SHARPNESS_RANGE
        if excess(low) < 0 < excess(high):
            self.sharpness = float(brentq(excess, low, high, xtol=0.01))
        else:
            self.sharpness = low if excess(low) >= 0 else high

    def of_asked(self) -> np.ndarray:
        """The probabilities of the evidence's rows. A pair places a series only beside another."""
        groups = self._groups
        is_relative = (groups.evidence.group < 0)[:, None]
        astray = c.PLACED_ERRORS * (1 - self._expected) * is_relative
        return (1 - astray) * groups.membership[:, :-1] + astray / len(groups)

    def accuracy(
        self, labels: np.ndarray, probabilities: np.ndarray, certain: list[int]
    ) -> tuple[Accuracy, list[Accuracy]]:
        """Of all series, and of each group: the lower of its precision and its recall."""
        groups, count = self._groups, len(self._groups)
        rng = np.random.default_rng(groups.hyper.problem.seed)
        is_named = np.zeros(len(labels), bool)
        is_named[groups.evidence.rows] = groups.evidence.group >= 0
        is_named[certain] = True
        sure, free = self._counted & is_named, self._counted & ~is_named
        n_sure, n_free = (np.bincount(labels[one], minlength=count) for one in (sure, free))
        n_sure_right = sums_by(labels[sure], probabilities[sure], count).diagonal()
        rate = sums_by(labels[free], probabilities[free], count).diagonal() / n_free.clip(1)

        spread = c.MISFIT * (1 + math.sqrt(c.FEW_ANSWERS / max(groups.evidence.n_answers, 1)))
        log_odds = logit(rate.clip(1e-3, 1 - 1e-3)) + spread * rng.normal(size=(c.DRAWS, 1))
        seen = 1 - rng.beta(*self._unseen, (c.DRAWS, 1))
        n_right = expit(log_odds) * seen * n_free + n_sure_right
        n_right *= ~self._duplicates(n_free + n_sure, rng)
        overall = _summary(n_right.sum(1) / self._counted.sum())

        # One group may do far worse than the rest, unless many of its series were asked about.
        n_asked = groups.membership[groups.evidence.is_asked, :-1].sum(0)
        log_odds += rng.normal(size=(c.DRAWS, count)) / np.sqrt(1 + n_asked / c.FEW_MEMBERS)
        n_right = expit(log_odds) * seen * n_free + n_sure_right
        precision = n_right / (n_free + n_sure).clip(1)
        n_lost = self._n_lost(labels[free], self._scores[free])
        missed = rng.beta(*self._missed, (c.DRAWS, count)) * free.any()
        recall = (1 - missed) * n_right / (n_right + n_lost).clip(1e-9)
        return overall, [_summary(one) for one in np.minimum(precision, recall).T]

    def _n_lost(self, labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """How many series of each kind lie just across a boundary."""
        table = sums_by(labels, chances(scores, self.sharpness, 0), scores.shape[1])
        return table.sum(0) - table.diagonal()

    @property
    def _unseen(self) -> tuple[float, float]:
        """A Beta distribution after Good and Turing: kinds seen once hint at kinds not seen."""
        sizes = self._groups.membership[:, :-1].sum(0)
        evidence = self._groups.evidence
        n_recognised = (evidence.group >= 0).sum() + evidence.same.sum()
        return c.UNSEEN * (((sizes > 0.5) & (sizes < 1.5)).sum() + 1), n_recognised + 2

    @property
    def _missed(self) -> tuple[np.ndarray, np.ndarray]:
        """For each group, a Beta distribution of the share of its kind that looks like another."""
        groups, atypical = self._groups, self._groups.hyper.atypical
        tested = groups.is_tested
        members = groups.membership[tested, :-1]
        foretold = chances(groups.left_out[tested], groups.hyper.sharpness, atypical)
        n_missed = (members * atypical / len(groups) / foretold).sum(0)
        return n_missed + 2 * self.atypical, members.sum(0) - n_missed + 2

    def _duplicates(self, sizes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """In each draw, the groups that are of the same kind as a larger one."""
        rank = sizes.argsort(stable=True).argsort()
        chance = self._groups.chance_same
        return rng.random((c.DRAWS, len(sizes))) > np.where(
            rank[:, None] < rank, 1 - chance, 1
        ).prod(1)


def _summary(draws: np.ndarray) -> Accuracy:
    return Accuracy(*np.quantile(draws.clip(0, 1), c.QUANTILES).tolist())
