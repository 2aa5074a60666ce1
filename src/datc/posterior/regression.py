"""A Gaussian process from a few series, its support, to the whole pool (equation 1)."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from datc.posterior import priors
from datc.posterior.kernels import Kernels

_TAIL = 64


@dataclass(frozen=True, eq=False)
class Regression:
    """What does not depend on the targets. It is never changed, so threads may share it."""

    kernels: Kernels
    weights: np.ndarray
    noise: float
    support: np.ndarray
    inverse: np.ndarray  # of the support's kernel plus noise
    # The kernel from the support to the pool, in two parts so that a new row copies only the tail.
    body: np.ndarray
    tail: np.ndarray

    @classmethod
    def empty(cls, kernels: Kernels, weights: np.ndarray, noise: float) -> Self:
        none = np.zeros((0, len(kernels)), kernels.codes[0].dtype)
        return cls(kernels, weights, noise, np.zeros(0, int), np.zeros((0, 0)), none, none)

    @cached_property
    def position(self) -> np.ndarray:
        """Of each series in the support, or -1."""
        position = np.full(len(self.kernels), -1)
        position[self.support] = np.arange(len(self.support))
        return position

    def extended(self, rows: np.ndarray) -> Self:
        """With these distinct rows in the support, by the inverse of a block matrix."""
        if not len(rows := rows[self.position[rows] < 0]):
            return self
        new, m = self.kernels.mix(self.weights, rows), len(self.support)
        solved = self.inverse @ new[:, self.support].T
        schur = new[:, rows] + self.noise * np.eye(len(rows)) - new[:, self.support] @ solved
        inverse = np.empty((m + len(rows),) * 2)
        corner = np.linalg.inv(schur)
        inverse[m:, m:] = (corner + corner.T) / 2  # any asymmetry would grow with each extension
        inverse[:m, m:] = -solved @ inverse[m:, m:]
        inverse[m:, :m] = inverse[:m, m:].T
        np.subtract(self.inverse, inverse[:m, m:].dot(solved.T), out=inverse[:m, :m])
        body, tail = self.body, np.vstack([self.tail, new]) if m else new
        if len(tail) > _TAIL:
            body, tail = np.vstack([body, tail]) if m else tail, tail[:0]
        support = np.append(self.support, rows)
        return replace(self, support=support, inverse=inverse, body=body, tail=tail)

    def cross(self, columns: np.ndarray) -> np.ndarray:
        """The kernel between the support and these series."""
        return np.vstack([self.body.take(columns, 1), self.tail.take(columns, 1)])

    def predict(self, coefficients: np.ndarray) -> np.ndarray:
        """For `inverse @ targets`, the posterior mean at each series."""
        first, second = np.split(coefficients.T.astype(self.body.dtype), [len(self.body)], axis=1)
        return (first @ self.body + second @ self.tail).T

    def left_out(self, targets: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The posterior mean at each of the rows, as if it had no target of its own."""
        coefficients, at = self.inverse @ targets, self.position[rows]
        means = (targets - coefficients / self.inverse.diagonal()[:, None])[at]
        if (at < 0).any():
            means[at < 0] = self.predict(coefficients)[rows[at < 0]]
        return means

    def left_out_variance(self, rows: np.ndarray) -> np.ndarray:
        """Its variance. A row that found no room in the support has plenty of neighbours there."""
        variance = np.append(1 / self.inverse.diagonal() - self.noise, 0)
        return variance[self.position[rows]].clip(0, 1)

    def covariance(self, rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The posterior covariance between rows and columns, and the columns' variance."""
        cross = self.cross(columns)
        solved = self.inverse.astype(cross.dtype) @ cross
        between = self.kernels.mix(self.weights, rows, columns) - self.cross(rows).T @ solved
        return between, (1 + priors.OFFSET_VARIANCE - (cross * solved).sum(0)).clip(0)

    def distances(self, rows: np.ndarray) -> np.ndarray:
        """From these series to all: 0 for a copy, and about 1 for a stranger."""
        return 1 + priors.OFFSET_VARIANCE - self.kernels.mix(self.weights, rows)

    def distance_to_nearest(self, rows: np.ndarray) -> np.ndarray:
        """From each series to the nearest of these, as far as they are in the support."""
        chosen = np.split(np.isin(self.support, rows)[:, None], [len(self.body)])
        parts = zip((self.body, self.tail), chosen, strict=True)
        nearest = np.max([part.max(0, where=mask, initial=0) for part, mask in parts], axis=0)
        return (1 + priors.OFFSET_VARIANCE - nearest).clip(0)
