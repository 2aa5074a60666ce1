"""How alike each view finds two series, and which views the answers favour."""

import math
from dataclasses import dataclass

import numpy as np

from datc.posterior import priors

_UPDATES = 6
_NEGLIGIBLE = 0.01  # a weight below this is dropped, and its view is not computed
_BLOCK = 2**17  # entries at a time, which stay in the processor's cache


@dataclass(frozen=True)
class Kernels:
    """One kernel for each matrix of unit codes: 1 for equal codes, and 0 at right angles."""

    codes: list[np.ndarray]  # each (n, d)
    trust: np.ndarray  # the weights before any answer, up to a factor
    of_shape: np.ndarray  # those that alone count while there is no answer
    is_graph: np.ndarray
    names: list[str]

    def __len__(self) -> int:
        return len(self.codes[0])

    def prior_weights(self, share: float) -> np.ndarray:
        """With this share of their trust for the views that are not of shape."""
        trust = self.trust * np.where(self.of_shape, 1, share)
        return trust / trust.sum()

    def mix(
        self, weights: np.ndarray, rows: np.ndarray, columns: np.ndarray | slice = slice(None)
    ) -> np.ndarray:
        """The weighted kernel between rows and columns, with the constant of equation 1."""
        terms = [
            (weight / (math.e - 1), code[rows], code[columns].T)
            for weight, code in zip(weights.tolist(), self.codes, strict=True)
            if weight
        ]
        shape = len(rows), terms[0][2].shape[1]
        total = np.full(shape, priors.OFFSET_VARIANCE - 1 / (math.e - 1), self.codes[0].dtype)
        step = _BLOCK // max(shape[1], 1) + 1
        for start in range(0, len(rows), step):
            for weight, left, right in terms:
                part = left[start : start + step] @ right
                np.exp(part, out=part)
                part *= weight
                total[start : start + step] += part
        return total

    def fit_weights(
        self, rows: np.ndarray, targets: np.ndarray, prior: np.ndarray
    ) -> tuple[np.ndarray, float]:
        """The weights and the noise under which the targets are most likely (equation 5)."""
        m, dtype = len(rows), self.codes[0].dtype
        grams = np.empty((len(self.codes) + 1, m, m), dtype)
        for gram, code in zip(grams, self.codes, strict=False):
            np.matmul(code[rows], code[rows].T, out=gram)
        np.exp(grams[:-1], out=grams[:-1])
        grams[:-1] -= 1
        grams[:-1] /= math.e - 1
        grams[-1] = np.eye(m)  # the noise is one more kernel
        flat, fixed = grams.reshape(len(grams), -1), 0.01 * grams[-1] + priors.OFFSET_VARIANCE
        expected = np.append(prior, priors.NOISE)
        weights, freedom = expected, max(targets.shape[1] - 1, 1)
        for _ in range(_UPDATES):
            inverse = np.linalg.inv((weights.astype(dtype) @ flat).reshape(m, m) + fixed)
            alpha = inverse @ targets.astype(dtype)
            scale = (alpha * targets).sum() / (m * freedom) + 1e-9
            fit = (flat @ (alpha @ alpha.T).ravel() / scale).clip(0)
            cost = freedom * (flat @ inverse.ravel())
            strength = priors.WEIGHT_STRENGTH
            gain = (fit + strength * expected / weights.clip(1e-8)) / (cost + strength)
            weights = (weights * gain**1.5).clip(1e-8)
            weights /= weights[:-1].sum()
        return without_negligible(weights[:-1]), min(float(weights[-1]), 2.0) + 0.01

    def by_view(self, weights: np.ndarray) -> dict[str, float]:
        """The weights summed for each name, largest first."""
        names = np.array(self.names)
        found = {name: float(weights[names == name].sum()) for name in names[weights > 0].tolist()}
        return dict(sorted(found.items(), key=lambda item: -item[1]))


def without_negligible(weights: np.ndarray) -> np.ndarray:
    kept = np.where(weights >= min(_NEGLIGIBLE, weights.max()), weights, 0)
    return kept / kept.sum()
