"""The pool with one choice of the few numbers that are fitted to the answers."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from datc.posterior import priors
from datc.posterior.geometry import Geometry
from datc.posterior.kernels import Kernels, without_negligible
from datc.posterior.propagation import softmax
from datc.posterior.regression import Regression

_SAMPLE = 1000  # series that clusters are fitted to and scored on, and more for many clusters


@dataclass(frozen=True, eq=False)
class Problem:
    """What is given, besides the answers."""

    kernels: Kernels
    n_clusters: int | None
    seed: int
    uniform: np.ndarray  # mask of the rows that were drawn without bias
    original: np.ndarray  # for each row, the first one with the same values

    def prior_weights(self, n_answers: int) -> np.ndarray:
        """Level, scale, length and single channels gain their weight as each group gets answers."""
        return self.kernels.prior_weights(n_answers / (n_answers + (self.n_clusters or 2)))

    def sample(self, included: np.ndarray) -> np.ndarray:
        order = np.random.default_rng(self.seed).permutation(len(included))
        return order[included[order]][: max(_SAMPLE, 8 * (self.n_clusters or 0))]

    @cached_property
    def suggested_count(self) -> int:
        """Of groups, if none is given and before any answer."""
        weights = without_negligible(self.prior_weights(0))
        sample = self.sample(np.ones(len(self.kernels), bool))
        return Geometry(self.kernels, weights, sample).suggested_count()


@dataclass(frozen=True, eq=False)
class Model:
    problem: Problem
    included: np.ndarray  # mask of the rows that are not excluded
    weights: np.ndarray
    noise: float = priors.NOISE
    sharpness: float = priors.SHARPNESS
    atypical: float = priors.ATYPICAL
    error_rate: float = priors.ERROR_RATE

    @classmethod
    def prior(cls, problem: Problem, excluded: frozenset[int], n_answers: int) -> Self:
        included = ~np.isin(np.arange(len(problem.kernels)), list(excluded))
        weights = without_negligible(problem.prior_weights(n_answers))
        return cls(problem, included if included.any() else ~included, weights)

    @cached_property
    def geometry(self) -> Geometry:
        return Geometry(self.problem.kernels, self.weights, self.problem.sample(self.included))

    @property
    def answer_weight(self) -> float:
        """The log odds that one pair answer carries."""
        return float(np.log(1 / self.error_rate - 1))

    def regression(self, support: np.ndarray) -> Regression:
        return Regression.empty(self.problem.kernels, self.weights, self.noise).extended(support)

    def new_kind(self, scores: np.ndarray, variance: np.ndarray, n_answers: int) -> np.ndarray:
        """The chance that series are of a kind without a group (equation 2)."""
        count = scores.shape[1]
        rate = priors.NEW_KIND * (count + 1) / (n_answers + 2)
        if given := self.problem.n_clusters:  # then it takes two groups that are one kind
            rate *= max(given - 2, 0.1) / given
        lack = 0.5 - 1 / count - scores.max(1)
        return (rate * (0.1 + variance) * np.exp(priors.NOVELTY * lack)).clip(1e-4, 0.6)


def log_odds(scores: np.ndarray, sharpness: float | np.ndarray) -> np.ndarray:
    """Among more groups, the same lead in score must outweigh more rivals."""
    return sharpness * (1 + 0.35 * np.log(max(scores.shape[-1], 2) / 3)) * scores


def chances(
    scores: np.ndarray, sharpness: float | np.ndarray, atypical: float | np.ndarray
) -> np.ndarray:
    """Of each group by the features alone, if there is no other kind (equation 2)."""
    return (1 - atypical) * softmax(log_odds(scores, sharpness)) + atypical / scores.shape[-1]


def first_copies(series: Iterable[np.ndarray]) -> np.ndarray:
    """For each series, the row of the first one with the same values."""
    first: dict[bytes, int] = {}
    digests = (hashlib.sha1(one.tobytes(), usedforsecurity=False) for one in series)
    return np.array([first.setdefault(one.digest(), row) for row, one in enumerate(digests)], int)
