"""The clusters that the data suggest, which stand until answers say otherwise."""

import math
from functools import cached_property

import numpy as np
import torch
from scipy.cluster.hierarchy import fcluster, ward
from scipy.sparse import csr_array

from datc.default import constants as c
from datc.default.kernel import Kernel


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

    def __init__(self, kernel: Kernel, sample: np.ndarray) -> None:
        views = kernel.views
        shares = np.sqrt(kernel.weights * np.where(views.each.is_graph, 1, c.PLAIN_CODE)).tolist()
        codes = [code for share, code in zip(shares, views.codes, strict=True) if share]
        widths, index = [code.shape[1] for code in codes], views.tensor(sample)
        scale = views.tensor(np.repeat([share for share in shares if share], widths))
        sampled = torch.cat([code.index_select(0, index) for code in codes], 1).mul_(scale)
        axes = views.tensor(np.random.default_rng(0).normal(size=(len(scale), c.DIMENSIONS)))
        for _ in range(2):
            axes = torch.linalg.qr(sampled.T @ (sampled @ axes)).Q
        points = sampled.new_zeros(len(views), axes.shape[1])
        for code, part in zip(codes, (axes * scale[:, None]).split(widths), strict=True):
            points.addmm_(code, part)
        self.points = unit(points.numpy(force=True))
        self.sample, self.sampled = sample, self.points[sample]

    @cached_property
    def typicality(self) -> np.ndarray:
        """From 0 to 1, as a series has more close neighbours."""
        cosines = self.points @ self.sampled[:: len(self.sampled) // 256 + 1].T
        return np.exp(c.TYPICAL_DECAY * (cosines - 1)).mean(1)

    def suggested_count(self) -> int:
        """The cut of Ward's tree with the best silhouette; a larger number must earn its place."""
        points = self.sampled[:: len(self.sampled) // (c.TREE_ROWS + 1) + 1].astype(float)
        squared = (2 - 2 * points @ points.T).clip(0)
        if len(points) < 3 or squared.max() < 1e-4:
            return 1
        tree, best = ward(points), (-math.inf, 1)
        few = max(2, min(c.FEW_CLUSTERS, math.isqrt(len(self.points))))
        for count in range(2, max(few, min(c.MOST_CLUSTERS, len(points) // 4)) + 1):
            if count > max(few, best[1] + 4):
                break
            labels = fcluster(tree, count, "maxclust") - 1
            members = np.eye(labels.max() + 1, dtype=bool)[labels]
            means = squared @ members / (members.sum(0) - members).clip(1)
            inside, outside = means[members], np.where(members, 4, means).min(1)
            silhouette = (outside - inside) / np.maximum(inside, outside).clip(1e-9)
            score = (silhouette * (members.sum(0)[labels] > 1)).mean() - c.COUNT_COST * math.log(
                count
            )
            best = max(best, (score, members.shape[1]))
        return best[1]

    def centres(
        self, count: int, held: np.ndarray, rng: np.random.Generator, restarts: int
    ) -> np.ndarray:
        """Spherical k-means, for `count` clusters beside those whose members sum to `held`."""
        points, found = self.sampled, []
        for _ in range(restarts):
            centres = np.vstack([unit(held), self._spread_out(count, unit(held), rng)])
            for _ in range(c.KMEANS_STEPS):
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
        points, chosen = self.sampled, []
        fit = (points @ held.T).max(1, initial=-1)
        for _ in range(count):
            totals = np.square((1 - fit).clip(1e-4), dtype=float).cumsum()
            tries = np.searchsorted(totals, rng.random(4) * totals[-1])
            fits = np.maximum(points[tries] @ points.T, fit)
            best = fits.sum(1).argmax()
            fit = fits[best]
            chosen.append(tries[best])
        return points[chosen]
