"""How alike each view finds the series of the pool, and which views the answers favour."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from datc.views.kernel_head import likeness

USUAL_NOISE = 0.05
_CONVICTION = 7.0  # how many answers' worth of evidence the prior weights count as
_UPDATES = 6
_NEGLIGIBLE = 0.01
_RAMP = 2.0  # answers until the views that are not of shape have half their weight
_SCREEN_ROWS = 14  # among fewer series, some narrow view fits by luck


@dataclass(frozen=True)
class Kernels:
    """One kernel for each matrix of unit codes, evaluated only where asked."""

    codes: list[Tensor]  # each (n, d)
    trust: np.ndarray
    of_shape: np.ndarray  # those that alone count while there is no answer
    is_graph: np.ndarray
    names: list[str]

    def __len__(self) -> int:
        return len(self.codes[0])

    def prior(self, n_answers: int) -> np.ndarray:
        """Level, scale, length and single channels gain their weight with the first answers."""
        trust = self.trust * np.where(self.of_shape, 1, n_answers / (n_answers + _RAMP))
        return trust / trust.sum()

    def index(self, rows: np.ndarray) -> Tensor:
        return torch.as_tensor(rows, device=self.codes[0].device)

    def mix(
        self, weights: np.ndarray, rows: np.ndarray, columns: np.ndarray | None = None
    ) -> Tensor:
        """The weighted kernel between rows and columns, by default all series."""
        left, right = self.index(rows), None if columns is None else self.index(columns)
        return likeness(
            (
                weight,
                code.index_select(0, left),
                code if right is None else code.index_select(0, right),
            )
            for weight, code in zip(weights.tolist(), self.codes, strict=True)
            if weight
        )

    def weigh(
        self, prior: np.ndarray, rows: np.ndarray, targets: np.ndarray, doubt: np.ndarray
    ) -> tuple[np.ndarray, float]:
        """The weights and the noise level under which the targets are most likely.

        `doubt` is each target's own noise. The noise level is treated as one more kernel.
        """
        index, like = self.index(rows), self.codes[0]
        grams = [likeness([(1.0, code[index], code[index])]) for code in self.codes]
        stack = torch.stack([*grams, torch.eye(len(rows), dtype=like.dtype, device=like.device)])
        y, floor = like.new_tensor(targets), like.new_tensor(doubt + 0.01).diag()
        freedom = max(targets.shape[1] - 1, 1)
        expected = like.new_tensor(np.append(prior, USUAL_NOISE))
        weights = expected.clone()
        share = 0.5 * len(rows) ** 2 / (len(rows) ** 2 + _SCREEN_ROWS**2)
        weights[:-1].lerp_(_favourites(stack[:-1], y, floor, freedom, expected[:-1]), share)
        flat = stack.flatten(1)
        for _ in range(_UPDATES):
            inverse = torch.cholesky_inverse(
                torch.linalg.cholesky((weights @ flat).view_as(floor) + floor)
            )
            alpha = inverse @ y
            scale = (alpha * y).sum() / (len(y) * freedom) + 1e-9
            fit, cost = (
                flat @ (alpha @ alpha.T).flatten() / scale,
                freedom * flat @ inverse.T.flatten(),
            )
            gain = (fit.clamp(min=0) + _CONVICTION * expected / weights) / (cost + _CONVICTION)
            weights = (weights * gain**1.5).clamp(min=1e-8)
            weights /= weights[:-1].sum()
        found = weights.double().numpy(force=True)
        return without_negligible(found[:-1]), min(float(found[-1]), 2.0) + 0.01


def without_negligible(weights: np.ndarray) -> np.ndarray:
    kept = np.where(weights >= min(_NEGLIGIBLE, weights.max()), weights, 0)
    return kept / kept.sum()


def _favourites(grams: Tensor, y: Tensor, floor: Tensor, freedom: int, prior: Tensor) -> Tensor:
    """How likely each kernel is, were there only one: a start from which a narrow view can win."""
    size = min(len(y), 64)
    noise = floor[:size, :size] + USUAL_NOISE * torch.eye(size, dtype=y.dtype, device=y.device)
    root = torch.linalg.cholesky(grams[:, :size, :size] + noise)
    misfit = torch.linalg.solve_triangular(root, y[:size], upper=False).square().sum((1, 2))
    evidence = -size / 2 * (misfit + 1e-9).log() - root.diagonal(dim1=1, dim2=2).log().sum(1)
    return (freedom * evidence + prior.log()).softmax(0)
