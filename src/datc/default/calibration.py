"""How sure the labels are, in the model's own opinion (equation 7). Checks may overrule it."""

import math

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit, ndtr

from datc.default import constants as c
from datc.default.groups import Groups, chances


class Calibration:
    """Equation 2 with the sharpness at which the mean confidence is the `expected` accuracy."""

    def __init__(self, groups: Groups, scores: np.ndarray) -> None:
        self._groups, hyper, evidence = groups, groups.hyper, groups.evidence
        counted = hyper.included & hyper.problem.uniform
        rows = np.flatnonzero(counted if counted.any() else hyper.included)
        rows = free if len(free := np.setdiff1d(rows, evidence.rows)) else rows
        rows = rows[:: len(rows) * len(groups) // c.CALIBRATED_VALUES + 1]

        self.terms = _terms(groups, rows)
        self.expected = float(expit(np.dot(c.ACCURACY_TERMS, self.terms)))
        if len(groups) == 1:  # nothing but the number of answers speaks against a second kind
            self.expected = max(evidence.n_answers, 1) / (evidence.n_answers + 1)
        self.atypical = c.ATYPICAL_ERRORS * (1 - self.expected)

        def excess(sharpness: float) -> float:
            return chances(scores[rows], sharpness, self.atypical).max(1).mean() - self.expected

        low, high = c.SHARPNESS_RANGE
        if excess(low) < 0 < excess(high):
            self.sharpness = float(brentq(excess, low, high, xtol=0.01))
        else:
            self.sharpness = low if excess(low) >= 0 else high

    def of_asked(self) -> np.ndarray:
        """The probabilities of the evidence's rows. A pair places a series only beside another."""
        groups = self._groups
        is_relative = (groups.evidence.group < 0)[:, None]
        astray = c.PLACED_ERRORS * (1 - self.expected) * is_relative
        return (1 - astray) * groups.membership[:, :-1] + astray / len(groups)


def credit(groups: Groups) -> float:
    """As how many checks the model's own estimate counts.

    It means nothing until the answers follow the views more closely than random ones would.
    """
    n_answers = groups.evidence.n_answers
    is_real = ndtr(_alignment(groups) - c.LEAST_ALIGNMENT)
    return float(c.CREDIT * n_answers / (n_answers + c.FEW_ANSWERS) * is_real)


def _alignment(groups: Groups) -> float:
    """In standard errors, how much more alike two series are where answers call them the same."""
    evidence = groups.evidence
    every = len(evidence.a) // c.WEIGHED_ROWS + 1
    named = evidence.places(evidence.sample(c.WEIGHED_ROWS))
    named = named[evidence.group[named] >= 0]
    first, second = named[np.array(np.triu_indices(len(named), 1))]
    same = np.append(evidence.same[::every], evidence.group[first] == evidence.group[second])
    if same.all() or not same.any():
        return 0.0
    ends = np.append(evidence.a[::every], first), np.append(evidence.b[::every], second)
    places, pairs = np.unique(ends, return_inverse=True)
    distances = groups.hyper.kernel.distances(evidence.rows[places], evidence.rows[places])
    alike = distances.mean(0) + distances.mean(1, keepdims=True) - distances
    # By rank, or a single "same" about two near copies would seem to prove much.
    ranks = alike[tuple(pairs.reshape(2, -1))].argsort(stable=True).argsort()
    return float(np.corrcoef(ranks, same)[0, 1] * math.sqrt(len(same)))


def _terms(groups: Groups, rows: np.ndarray) -> tuple[float, ...]:
    """Those of `ACCURACY_TERMS`. By the answers alone, as clustering makes any boundary clear."""
    scores, evidence = groups.scores[rows], groups.evidence
    clear = min(chances(scores, c.SHARPNESS, 0).max(1).mean(), 0.99)
    errors = math.log(groups.hyper.error_rate / c.ERROR_RATE)
    of_pairs = len(evidence.a) / max(evidence.n_answers, 1)
    return 1, logit(clear), scores.max(1).mean(), errors, of_pairs
