"""The accuracy and its interval: from random checks, with the model's own estimate as a weak prior.

What is unknown is the error rate among the *open* series: those that no answer has placed.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from datc.posterior.result import Accuracy

_RATES = expit(np.linspace(-9, 6, 751))  # evenly spaced in log odds
_JEFFREYS = 0.5  # wrong checks, and right ones, that stand for knowing nothing
_ENDS = 0.04, 0.95  # the low end is stricter, as people look at it again and again
_DRAWS = 2000
_GROUP_CREDIT = 6.0  # as how many of a cluster's own checks the other clusters count
# People tend to pick series that are plainly right, which leaves the errors among the rest.
_PICKED_RIGHT = 0.5


class Round(NamedTuple):
    """A run of checks, as it bears on the present labels."""

    is_right: np.ndarray
    clusters: np.ndarray  # that each check was a test of, or -1
    weight: float  # of each check; below 1 once labels have changed
    n_open: int  # when it ended


class Clusters(NamedTuple):
    """An entry for each cluster."""

    sizes: np.ndarray
    n_open: np.ndarray
    n_picked: np.ndarray  # members that the person picked and placed, unasked
    own_rates: np.ndarray  # of errors among the open members, in the model's opinion
    chance_same: np.ndarray  # (clusters, clusters): that two are one kind, which pair checks miss


class Measurement:
    """`credit` says as how many checks the model's own opinion counts."""

    def __init__(self, clusters: Clusters, credit: float, rounds: list[Round]) -> None:
        self._clusters, self._credit, self._rounds = clusters, credit, rounds
        sizes, n_open, n_picked, own_rates, _ = clusters
        self.n_open, self._n_series = int(n_open.sum()), max(sizes.sum(), 1)
        self._own_errors = np.minimum(own_rates * (n_open + _PICKED_RIGHT * n_picked), n_open)
        self._own_rate = self._own_errors.sum() / max(self.n_open, 1)
        self.own_accuracy = 1 - self._own_errors.sum() / self._n_series

        n_wrong = credit * self._own_rate
        fit = n_wrong * np.log(_RATES) + (credit - n_wrong) * np.log1p(-_RATES)
        for is_right, _, weight, n_then in rounds:
            # Placing series since need not have mended any, so their number is what carries over.
            rates = _RATES * min(self.n_open / max(n_then, 1), 1) + 1e-12
            fit += weight * ((~is_right).sum() * np.log(rates) + is_right.sum() * np.log1p(-rates))
        self._rate = _RATES[fit.argmax()] if rounds else self._own_rate
        chances = softmax(fit + _JEFFREYS * np.log(_RATES * (1 - _RATES)))
        self._rates = _RATES[np.searchsorted(chances.cumsum(), (np.arange(_DRAWS) + 0.5) / _DRAWS)]

        rng = np.random.default_rng(0)
        twins = self._share_of_twins(rng)
        errors = rng.binomial(self.n_open, self._rates) / self._n_series
        likeliest = 1 - self._rate * self.n_open / self._n_series
        self.overall = _summary(likeliest * (1 - np.median(twins)), (1 - errors) * (1 - twins))
        # The low end that ever more checks would lead to, if the estimate is right.
        self.within_reach = likeliest * np.quantile(1 - twins, _ENDS[0])

    @cached_property
    def of_clusters(self) -> list[Accuracy]:
        """The share of each cluster's members that belong in it."""
        sizes, n_open = self._clusters.sizes.clip(1), self._clusters.n_open
        n_wrong, n_checked = np.zeros((2, len(sizes) + 1))
        for is_right, clusters, weight, _ in self._rounds:
            np.add.at(n_wrong, clusters, weight * ~is_right)
            np.add.at(n_checked, clusters, weight)
        own = self._own_errors / n_open.clip(1)
        rates = _moved(own, self._own_rate, np.append(self._rates, self._rate)[:, None])
        wrong, total = _GROUP_CREDIT * rates + n_wrong[:-1], _GROUP_CREDIT + n_checked[:-1]
        rng = np.random.default_rng(0)
        drawn = rng.beta(wrong[:-1] + 1e-3, total - wrong[:-1] + 1e-3)
        draws, likeliest = 1 - rng.binomial(n_open, drawn) / sizes, wrong[-1] / total
        return list(map(_summary, 1 - likeliest * n_open / sizes, draws.T))

    def correction(self, own_rate: float) -> float:
        """What `recalibrated` needs, for confidences that expect this error rate of open series."""
        if not self._rounds:
            return 0.0
        n_wrong = sum(one.weight * (~one.is_right).sum() for one in self._rounds) + _JEFFREYS
        n_checked = sum(one.weight * len(one.is_right) for one in self._rounds) + _JEFFREYS
        rate = (self._credit * own_rate + n_wrong) / (self._credit + n_checked)
        if rate < own_rate:
            return float(1 - rate / own_rate)
        guessing = 1 - 1 / max(len(self._clusters.sizes), 2)
        return float(-min((rate - own_rate) / max(guessing - own_rate, 1e-9), 0.99))

    def _share_of_twins(self, rng: np.random.Generator) -> np.ndarray:
        """In each draw, of the series in clusters that are of the same kind as a larger one."""
        sizes, chance = self._clusters.sizes, self._clusters.chance_same
        rank = sizes.argsort(stable=True).argsort()
        is_alone = np.where(rank[:, None] < rank, 1 - chance, 1).prod(1)
        return (rng.random((_DRAWS, len(sizes))) > is_alone) @ sizes / self._n_series


def _moved(rates: np.ndarray, mean: float, new_mean: np.ndarray) -> np.ndarray:
    """Errors that the model did not expect may lie anywhere; fewer errors lower all rates alike."""
    more = rates + (1 - rates) * (new_mean - mean) / max(1 - mean, 1e-9)
    return np.where(new_mean > mean, more, rates * new_mean / max(mean, 1e-9)).clip(0, 1)


def _summary(likeliest: float, draws: np.ndarray) -> Accuracy:
    low, high = np.quantile(draws, _ENDS).tolist()
    return Accuracy(float(np.clip(likeliest, low, high)), low, high)
