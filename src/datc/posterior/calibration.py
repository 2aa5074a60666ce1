"""How sure the labels are: confidence and accuracy, from how well the answers were foretold."""

from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from datc.posterior import priors
from datc.posterior.geometry import sums_by
from datc.posterior.model import chances
from datc.posterior.propagation import softmax
from datc.posterior.result import Accuracy
from datc.posterior.solution import Solution

_DRAWS = 400
_QUANTILES = 0.025, 0.975
_SAMPLE_VALUES = 2**15  # of the scores, over which an accuracy is averaged
_SHARPNESS_STEPS, _ATYPICAL_STEPS = np.linspace(-3, 3, 13), np.linspace(-2.4, 2.2, 9)


class Calibration:
    """The posterior over equation 2's sharpness and chance of an atypical series, on a grid."""

    def __init__(self, solution: Solution) -> None:
        self._solution = solution
        self._sharpness = priors.SHARPNESS * np.exp(priors.SHARPNESS_SPREAD * _SHARPNESS_STEPS)
        self._atypical = priors.ATYPICAL * np.exp(priors.ATYPICAL_SPREAD * _ATYPICAL_STEPS)
        fit = solution.log_predictive(self._sharpness, self._atypical)
        fit -= np.add.outer(_ATYPICAL_STEPS**2, _SHARPNESS_STEPS**2) / 2
        self._weights = softmax(fit.ravel()).reshape(fit.shape)
        self.sharpness = float(np.exp(self._weights.sum(0) @ np.log(self._sharpness)))
        self.atypical = float(self._weights.sum(1) @ self._atypical)

    def accuracy(self, labels: np.ndarray, sureness: np.ndarray) -> tuple[Accuracy, list[Accuracy]]:
        """Of all series and of each group. `sureness` is NaN unless answers place a series."""
        solution, count = self._solution, self._solution.n_groups
        model = solution.model
        rng = np.random.default_rng(model.problem.seed)
        cells = rng.choice(self._weights.size, _DRAWS, p=self._weights.ravel())
        atypical, sharpness = np.unravel_index(cells, self._weights.shape)
        atypical = self._atypical[atypical][:, None]

        counted = model.included & model.problem.uniform
        counted = counted if counted.any() else model.included
        is_placed = ~np.isnan(sureness)
        placed = np.flatnonzero(counted & is_placed)
        n_placed = np.bincount(labels[placed], minlength=count)
        n_placed_right = np.bincount(labels[placed], sureness[placed], count)
        n_free, n_right, n_belonging = self._free_counts(labels, counted & ~is_placed)

        # What the features cannot tell: atypical series, unseen kinds, and the model's own misfit.
        unseen = rng.beta(*self._unseen, (_DRAWS, 1))
        hits = (n_right[sharpness] * (1 - atypical) + n_free * atypical / count) * (1 - unseen)
        rate = logit((hits / n_free.clip(1)).clip(1e-4, 1 - 1e-4))
        rate = expit(rate + priors.MISFIT * rng.normal(size=(_DRAWS, 1)))
        right = (rng.binomial(n_free, rate) + n_placed_right) * ~self._doubles(
            n_free + n_placed, rng
        )
        overall = right.sum(1) / counted.sum()

        own = expit(rate_noise(self._n_tested, rng) + logit(rate))
        precision = (own * n_free + n_placed_right) / (n_free + n_placed).clip(1)
        found = (n_right[sharpness] + n_placed_right) / (n_belonging[sharpness] + n_placed).clip(
            1e-9
        )
        recall = found * (1 - rng.beta(*self._missed, (_DRAWS, count)) * (n_free.sum() > 0))
        return _summary(overall), [_summary(one) for one in np.minimum(precision, recall).T]

    def _free_counts(self, labels: np.ndarray, free: np.ndarray) -> tuple[np.ndarray, ...]:
        """By group: the free members, and for each sharpness the right ones and the true ones."""
        count, rows = self._solution.n_groups, np.flatnonzero(free)
        n_free = np.bincount(labels[rows], minlength=count)
        rows = rows[:: len(rows) * count // (8 * _SAMPLE_VALUES) + 1]
        stands_for = (n_free / np.bincount(labels[rows], minlength=count).clip(1))[labels[rows]]
        tables = [
            sums_by(
                labels[rows],
                stands_for[:, None] * chances(self._solution.scores[rows], one, 0),
                count,
            )
            for one in self._sharpness.tolist()
        ]
        return n_free, *np.array([(table.diagonal(), table.sum(0)) for table in tables]).swapaxes(
            0, 1
        )

    @cached_property
    def _n_tested(self) -> np.ndarray:
        solution = self._solution
        return solution.membership[~solution.evidence.guessed, :-1].sum(0)

    @property
    def _unseen(self) -> tuple[float, float]:
        """A Beta distribution after Good and Turing: kinds seen once hint at kinds not seen."""
        solution, sizes = self._solution, self._solution.membership[:, :-1].sum(0)
        n_single = ((sizes > 0.5) & (sizes < 1.5)).sum()
        scale = priors.UNSEEN * (0.5 if solution.model.problem.n_clusters else 1)
        return scale * (n_single + 1), sizes.sum() + 1

    @property
    def _missed(self) -> tuple[np.ndarray, np.ndarray]:
        """For each group, a Beta distribution of the share of its kind that looks like another."""
        solution = self._solution
        tested = ~solution.evidence.guessed & ~solution.is_anchor
        members = solution.membership[tested, :-1]
        typical = (1 - self.atypical) * chances(solution.left_out[tested], self.sharpness, 0)
        surprise = 1 - typical / (typical + self.atypical / solution.n_groups)
        n_missed = (members * surprise).sum(0)
        return n_missed + 2 * self.atypical, members.sum(0) - n_missed + 2

    def _doubles(self, sizes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """In each draw, the groups that are of the same kind as a larger one."""
        rank = sizes.argsort(stable=True).argsort()
        alone = np.where(rank[:, None] < rank, 1 - self._solution.chance_same(), 1).prod(1)
        return rng.random((_DRAWS, len(sizes))) > alone


def rate_noise(n_tested: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """How far a group's log odds may be from the others', less so with more of it answered."""
    return rng.normal(size=(_DRAWS, len(n_tested))) / np.sqrt(1 + n_tested / 4)


def _summary(draws: np.ndarray) -> Accuracy:
    draws = draws.clip(0, 1)
    low, high = np.quantile(draws, _QUANTILES).tolist()
    return Accuracy(float(np.clip(draws.mean(), low, high)), low, high)
