"""The clusters that the data suggest, which stand until answers say otherwise."""

import math
from functools import cached_property

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from scipy.sparse import csr_array

from datc.posterior.kernels import Kernels

_DIMENSIONS = 40
_PLAIN = 0.3  # the weight of a view's own code beside its graph's, which has the clearer clusters
_STEPS = 8
_TREE_ROWS = 400
_FEW_CLUSTERS, _MOST_CLUSTERS = 24, 100  # more than a few are looked for while the fit improves


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)


def sums_by(labels: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """The sum of the rows with each label."""
    if count > 64:
        ones = np.ones(len(labels), values.dtype)
        return csr_array((ones, (labels, np.arange(len(labels)))), (count, len(labels))) @ values
    return (np.arange(count)[:, None] == labels).astype(values.dtype) @ values


class Geometry:
    """Unit coordinates that blend the views. Clusters are fitted to a sample of the pool."""

    def __init__(self, kernels: Kernels, weights: np.ndarray, sample: np.ndarray) -> None:
        shares = np.sqrt(weights * np.where(kernels.is_graph, 1, _PLAIN)).tolist()
        joint = np.hstack([s * code for s, code in zip(shares, kernels.codes, strict=True) if s])
        axes = np.random.default_rng(0).normal(size=(joint.shape[1], _DIMENSIONS))
        sampled, axes = joint[sample], axes.astype(joint.dtype)
        for _ in range(2):
            axes = np.linalg.qr(sampled.T @ (sampled @ axes)).Q
        self.points = unit(joint @ axes)
        self.sample, self._sampled = sample, self.points[sample]

    @cached_property
    def typicality(self) -> np.ndarray:
        """From 0 to 1, as a series has more close neighbours."""
        cosines = self.points @ self._sampled[:: len(self._sampled) // 256 + 1].T
        return np.exp(8 * (cosines - 1)).mean(1)

    def sums(self, labels: np.ndarray, count: int) -> np.ndarray:
        """Of the sample's points in each cluster. A sum is longer the tighter its cluster is."""
        return sums_by(labels[self.sample], self._sampled, count)

    def suggested_count(self) -> int:
        """The cut of Ward's tree with the best silhouette; a larger number must earn its place."""
        points = self._sampled[:: len(self._sampled) // (_TREE_ROWS + 1) + 1].astype(float)
        squared = (2 - 2 * points @ points.T).clip(0)
        if len(points) < 3 or squared.max() < 1e-4:
            return 1
        tree, best = ward(points), (-math.inf, 1)
        few = max(2, min(_FEW_CLUSTERS, math.isqrt(len(self.points))))
        for count in range(2, max(few, min(_MOST_CLUSTERS, len(points) // 4)) + 1):
            if count > max(few, best[1] + 4):
                break
            labels = fcluster(tree, count, "maxclust") - 1
            members = np.eye(labels.max() + 1, dtype=bool)[labels]
            means = squared @ members / (members.sum(0) - members).clip(1)
            inside, outside = means[members], np.where(members, 4, means).min(1)
            silhouette = (outside - inside) / np.maximum(inside, outside).clip(1e-9)
            score = (silhouette * (members.sum(0)[labels] > 1)).mean() - 0.1 * math.log(count)
            best = max(best, (score, members.shape[1]))
        return best[1]

    def centres(
        self, count: int, held: np.ndarray, rng: np.random.Generator, restarts: int
    ) -> np.ndarray:
        """Spherical k-means, for `count` clusters beside those whose members sum to `held`."""
        points, found = self._sampled, []
        for _ in range(restarts):
            centres = np.vstack([unit(held), self._spread_out(count, unit(held), rng)])
            for _ in range(_STEPS):
                cosines = points @ centres.T
                sums = sums_by(cosines.argmax(1), points, len(centres))
                sums[: len(held)] += 2 * held
                centres = unit(sums + 1e-6 * centres)
            found.append((cosines.max(1).sum(), centres[len(held) :]))
        return max(found, key=lambda one: one[0])[1]

    def medoids(self, centres: np.ndarray, free: np.ndarray) -> np.ndarray:
        """A different one of the free series for each centre, as far as there are enough."""
        rows = np.flatnonzero(free)
        cosines, chosen = centres[: len(rows)] @ self.points[rows].T, []
        for own in cosines:
            chosen.append(own.argmax())
            cosines[:, chosen[-1]] = -np.inf
        return rows[np.array(chosen, int)]

    def _spread_out(self, count: int, held: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Greedy k-means++ starts."""
        points, chosen = self._sampled, []
        fit = (points @ held.T).max(1, initial=-1)
        for _ in range(count):
            totals = np.square((1 - fit).clip(1e-4), dtype=float).cumsum()
            tries = np.searchsorted(totals, rng.random(4) * totals[-1])
            fits = np.maximum(points[tries] @ points.T, fit)
            best = fits.sum(1).argmax()
            fit = fits[best]
            chosen.append(tries[best])
        return points[chosen]
