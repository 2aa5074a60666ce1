"""Kernel regression from the series asked about to all others."""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from datc.active.groups.belief import Belief
from datc.active.groups.kernels import Kernels


class KernelRows:
    """Rows of the weighted kernel, each computed once while the weights stay the same."""

    def __init__(self, kernels: Kernels, weights: np.ndarray) -> None:
        self.kernels, self.weights = kernels, weights
        self._table = kernels.codes[0].new_empty(0, len(kernels))
        self._slot = np.full(len(kernels), -1)
        self._used = 0

    def block(self, rows: np.ndarray, columns: np.ndarray) -> Tensor:
        slots, index = self._slots(rows), self.kernels.index
        return self._table[: self._used].index_select(1, index(columns)).index_select(0, slots)

    def combine(self, rows: np.ndarray, coefficients: Tensor) -> Tensor:
        """For every series of the pool, its kernel with the rows times their coefficients."""
        slots = self._slots(rows)
        spread = coefficients.new_zeros(self._used, coefficients.shape[1])
        return (spread.index_copy_(0, slots, coefficients).T @ self._table[: self._used]).T

    def _slots(self, rows: np.ndarray) -> Tensor:
        if self._used > 2 * len(rows) + 256:  # most are of series that have left the support
            self._slot[:], self._used = -1, 0
        new = rows[self._slot[rows] < 0]
        if self._used + len(new) > len(self._table):
            larger = self._table.new_empty(self._used + len(new) + 128, len(self.kernels))
            larger[: self._used] = self._table[: self._used]
            self._table = larger
        for start in range(0, len(new), 32):
            part = new[start : start + 32]
            self._slot[part] = np.arange(self._used, self._used + len(part))
            self._table[self._used : self._used + len(part)] = self.kernels.mix(self.weights, part)
            self._used += len(part)
        return self.kernels.index(self._slot[rows])


class Regression:
    """A Gaussian process on the belief's memberships. Its scores say which group fits a series."""

    def __init__(self, table: KernelRows, belief: Belief, n_kinds: int, limit: int) -> None:
        self.table, self.belief = table, belief
        self.chosen = _choose_support(belief, limit)
        self.support = belief.rows[self.chosen]
        self.gram = table.block(self.support, self.support)
        self.targets = self.gram.new_tensor(belief.membership[self.chosen] - 1 / n_kinds)
        noise = (belief.doubt + belief.shyness)[self.chosen] + belief.noise
        self.trust = belief.noise / noise  # 1 for a series whose group is beyond doubt
        self._noise = self.gram.new_tensor(noise)
        self.inverse = torch.cholesky_inverse(torch.linalg.cholesky(self.gram + self._noise.diag()))
        self._alpha = self.inverse @ self.targets

    @cached_property
    def scores(self) -> np.ndarray:
        """(n, groups + 1) for the whole pool."""
        return _as_array(self.table.combine(self.support, self._alpha))

    def variance(self, rows: np.ndarray) -> np.ndarray:
        """From 0 at a series whose group is known to 1 far from all of them."""
        cross = self.table.block(self.support, rows)
        return _as_array(1 - (cross * (self.inverse @ cross)).sum(0)).clip(0, 1)

    def from_others(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Scores and variances as if the series in question had no target of its own."""
        precision = self.inverse.diagonal()
        left_out = _as_array(self.targets - self._alpha / precision[:, None])
        place = np.full(len(self.table.kernels), -1)
        place[self.support] = np.arange(len(self.support))
        at = place[rows]
        scores, variance = left_out[at], _as_array(1 / precision - self._noise)[at].clip(0, 1)
        if len(outside := rows[at < 0]):
            scores[at < 0], variance[at < 0] = self.scores[outside], self.variance(outside)
        return scores, variance

    def gain(self, candidates: np.ndarray, probes: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """How much knowing each candidate would shrink the weighted variance at the probes."""
        cross = self.table.block(self.support, candidates)
        solved = self.inverse @ cross
        covariance = self.table.kernels.mix(self.belief.weights, probes, candidates)
        covariance -= self.table.block(self.support, probes).T @ solved
        variance = (1 - (cross * solved).sum(0)).clamp(min=0) + self.belief.noise
        return _as_array(cross.new_tensor(weights) @ covariance.square_() / variance)

    def group_likeness(self) -> np.ndarray:
        """The cosine between the groups' means, in the kernel's space."""
        members = self.gram.new_tensor(self.belief.membership[self.chosen, :-1])
        products = _as_array(members.T @ self.gram @ members)
        norms = np.sqrt(products.diagonal().clip(1e-12))
        return products / np.outer(norms, norms)


def _choose_support(belief: Belief, limit: int) -> np.ndarray:
    """Past the limit: the anchors, the newest series, and a stable scatter of the others."""
    places = np.arange(len(belief.rows))
    if len(places) <= limit:
        return places
    priority = belief.rows * 0.6180339887 % 1
    priority[-limit // 8 :] = 1
    priority[np.isin(belief.rows, belief.anchors)] = 2
    return np.sort(np.argpartition(-priority, limit)[:limit])


def _as_array(tensor: Tensor) -> np.ndarray:
    return tensor.numpy(force=True).astype(float)
