"""The kernel of the views, and the Gaussian process on it (equation 1).

Whatever grows with the pool is in torch, on the fit's device. Tables with a row for each answered
series are small, and stay in NumPy and float64.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from datc.default import constants as c
from datc.default.views.fitting import Codes

_BLOCK = 2**17  # entries at a time, which stay in the processor's cache
_TAIL = 64


def likeness(weights: Sequence[float], rows: Tensor, columns: Sequence[Tensor]) -> Tensor:
    """The weighted sum of kernels between unit codes: 1 for equal codes, 0 at right angles.

    `rows` has all its codes side by side, and `columns` a tensor for each.
    """
    # exp2 is several times as fast as exp on a CPU.
    scaled = (rows * math.log2(math.e)).split([code.shape[1] for code in columns], dim=1)
    total = rows.new_full((rows.shape[0], columns[0].shape[0]), -sum(weights) / (math.e - 1))
    for weight, left, right in zip(weights, scaled, columns, strict=True):
        if weight:
            total.add_(F.linear(left, right).exp2_(), alpha=weight / (math.e - 1))
    return total


@dataclass(frozen=True, eq=False)
class Kernel:
    """The views' codes with one choice of their weights, and of the noise of an answer."""

    views: Codes
    weights: np.ndarray
    noise: float = c.NOISE

    def __call__(self, rows: np.ndarray, columns: np.ndarray | None = None) -> Tensor:
        """Between rows of the pool and columns, by default all."""
        views, weights = self.views, self.weights.tolist()
        left = views.take(rows)
        right = views.codes if columns is None else views.split(views.take(columns))
        step = _BLOCK // max(len(right[0]), 1) + 1 if left.is_cpu else len(views)
        blocks = [likeness(weights, block, right) for block in left.split(step)]
        return (torch.cat(blocks) if blocks[1:] else blocks[0]).add_(c.OFFSET_VARIANCE)

    def distances(self, rows: np.ndarray, columns: np.ndarray | None = None) -> np.ndarray:
        """0 for a copy, and about 1 for a stranger."""
        return 1 + c.OFFSET_VARIANCE - self(rows, columns).numpy(force=True)

    def fitted(self, rows: np.ndarray, targets: np.ndarray, prior: np.ndarray) -> Self:
        """With the weights and the noise under which the targets are most likely (equation 5)."""
        codes, m = self.views.split(self.views.take(rows)), len(rows)
        eye = torch.eye(m, dtype=codes[0].dtype, device=codes[0].device)
        # The noise is one more kernel.
        grams = torch.stack([*(likeness([1], code, [code]) for code in codes), eye]).flatten(1)
        fixed, wanted = c.LEAST_NOISE * eye + c.OFFSET_VARIANCE, self.views.tensor(targets)
        expected = np.append(prior, c.NOISE)
        weights, freedom = expected, max(targets.shape[1] - 1, 1)
        for _ in range(c.WEIGHT_UPDATES):
            inverse = torch.linalg.inv((self.views.tensor(weights) @ grams).view(m, m) + fixed)
            alpha = inverse @ wanted
            scale = (alpha * wanted).sum() / (m * freedom) + 1e-9
            parts = torch.stack([alpha @ alpha.T / scale, freedom * inverse]).flatten(1)
            fit, cost = (parts @ grams.T).numpy(force=True)
            pull = c.WEIGHT_STRENGTH * expected / weights.clip(1e-8)
            weights = (weights * ((fit.clip(0) + pull) / (cost + c.WEIGHT_STRENGTH)) ** 1.5).clip(
                1e-8
            )
            weights /= weights[:-1].sum()
        noise = min(float(weights[-1]), c.MOST_NOISE) + c.LEAST_NOISE
        return replace(self, weights=without_negligible(weights[:-1]), noise=noise)

    def by_view(self) -> dict[str, float]:
        """The weights summed for each name, largest first."""
        names, weights = self.views.each.name, self.weights
        found = {name: float(weights[names == name].sum()) for name in names[weights > 0].tolist()}
        return dict(sorted(found.items(), key=lambda item: -item[1]))


def without_negligible(weights: np.ndarray) -> np.ndarray:
    kept = np.where(weights >= min(c.NEGLIGIBLE_WEIGHT, weights.max()), weights, 0)
    return kept / kept.sum()


@dataclass(frozen=True, eq=False)
class Regression:
    """A Gaussian process from a few series, its support, to the whole pool.

    It holds what does not depend on the targets, and is never changed, so threads may share it.
    """

    kernel: Kernel
    support: np.ndarray
    worth: np.ndarray  # of each series of the support, in answers; its noise is divided by that
    inverse: np.ndarray  # of the support's kernel plus noise
    # The kernel from the support to the pool, in two parts so that a new row copies only the tail.
    # The body is worked out on first use, as judging the support by itself needs none.
    make_body: Callable[[], Tensor]
    tail: Tensor

    @classmethod
    def of(cls, kernel: Kernel, support: np.ndarray, worth: np.ndarray) -> Self:
        gram = kernel(support, support).numpy(force=True) + np.diag(kernel.noise / worth)
        inverse, none = np.linalg.inv(gram), kernel.views.codes[0].new_zeros(0, len(kernel.views))
        body = cache(partial(kernel, support))
        return cls(kernel, support, worth, (inverse + inverse.T) / 2, body, none)

    @property
    def body(self) -> Tensor:
        return self.make_body()

    @cached_property
    def position(self) -> np.ndarray:
        """Of each series in the support, or -1."""
        position = np.full(len(self.kernel.views), -1)
        position[self.support] = np.arange(len(self.support))
        return position

    def extended(self, rows: np.ndarray, worth: np.ndarray | float = 1.0) -> Self:
        """With these distinct rows in the support, by the inverse of a block matrix."""
        if not (is_new := self.position[rows] < 0).any():
            return self
        rows, worth, m = rows[is_new], (worth * is_new)[is_new], len(self.support)
        new, support = self.kernel(rows), np.append(self.support, rows)
        to_old, among = np.split(
            new.index_select(1, self.kernel.views.tensor(support)).numpy(force=True), [m], axis=1
        )
        solved = self.inverse @ to_old.T
        corner = np.linalg.inv(among + np.diag(self.kernel.noise / worth) - to_old @ solved)
        inverse = np.empty((len(support),) * 2)
        inverse[m:, m:] = (corner + corner.T) / 2  # any asymmetry would grow with each extension
        inverse[:m, m:] = -solved @ inverse[m:, m:]
        inverse[m:, :m] = inverse[:m, m:].T
        np.subtract(self.inverse, inverse[:m, m:].dot(solved.T), out=inverse[:m, :m])
        body, tail = self.make_body, torch.cat([self.tail, new])
        if len(tail) > _TAIL:
            joined, tail = torch.cat([self.body, tail]), tail[:0]
            body = lambda: joined  # noqa: E731
        return type(self)(self.kernel, support, np.append(self.worth, worth), inverse, body, tail)

    def cross(self, columns: np.ndarray) -> Tensor:
        """The kernel between the support and these series."""
        index = self.kernel.views.tensor(columns)
        return torch.cat([part.index_select(1, index) for part in (self.body, self.tail)])

    def predict(self, coefficients: np.ndarray | Tensor) -> np.ndarray:
        """For `inverse @ targets`, the posterior mean at each series."""
        first, second = self.kernel.views.tensor(coefficients).tensor_split([len(self.body)])
        return torch.addmm(first.T @ self.body, second.T, self.tail).numpy(force=True).T

    def left_out(self, targets: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The posterior mean at each of the rows, as if it had no target of its own."""
        coefficients, at = self.inverse @ targets, self.position[rows]
        means = (targets - coefficients / self.inverse.diagonal()[:, None])[at]
        if (at < 0).any():
            means[at < 0] = self.predict(coefficients)[rows[at < 0]]
        return means

    def left_out_variance(self, rows: np.ndarray) -> np.ndarray:
        """Its variance. A row that found no room in the support has plenty of neighbours there."""
        variance = np.append(1 / self.inverse.diagonal() - self.kernel.noise / self.worth, 0)
        return variance[self.position[rows]].clip(0, 1)

    def covariance(self, rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The posterior covariance between rows and columns, and the columns' variance."""
        cross = self.cross(columns)
        solved = self.kernel.views.tensor(self.inverse) @ cross
        between = self.kernel(rows, columns) - self.cross(rows).T @ solved
        variance = 1 + c.OFFSET_VARIANCE - (cross * solved).sum(0).numpy(force=True)
        return between.numpy(force=True), variance.clip(0)

    def distance_to_nearest(self, rows: np.ndarray) -> np.ndarray:
        """From each series to the nearest of these, as far as they are in the support."""
        chosen = self.kernel.views.tensor(np.flatnonzero(np.isin(self.support, rows)))
        near = torch.cat([self.body, self.tail]).index_select(0, chosen)
        nearest = torch.cat([near, near.new_zeros(1, near.shape[1])]).amax(0)
        return (1 + c.OFFSET_VARIANCE - nearest.numpy(force=True)).clip(0)
