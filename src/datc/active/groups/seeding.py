"""The groups that the data suggest, which stand until answers say otherwise."""

import math

import numpy as np
import torch
from scipy.cluster.hierarchy import fcluster, ward
from torch import Tensor
from torch.nn import functional as F

from datc.active.groups.kernels import Kernels
from datc.training.run import Run
from datc.views.closed_form import principal_axes

_DIMENSIONS = 40
_RESTARTS = 6
_STEPS = 12
_LOYALTY = 0.03  # in mean cosine: how much better a clustering must be to replace the earlier one
_PLAIN = 0.3  # the weight of a view's own code beside its graph's, which has the clearer clusters


def joint_map(kernels: Kernels, weights: np.ndarray, run: Run) -> Tensor:
    """Unit coordinates of the pool that blend the views."""
    shares = np.sqrt(weights * np.where(kernels.is_graph, 1, _PLAIN)).tolist()
    joint = torch.cat([s * code for s, code in zip(shares, kernels.codes, strict=True) if s], 1)
    sample = joint[kernels.index(run.sample(len(joint), 1000))]
    return F.normalize(joint @ principal_axes(sample, _DIMENSIONS, run)[1])


def guess_count(points: Tensor, run: Run) -> int:
    """The cut of Ward's tree with the best silhouette; a larger number has to earn its place."""
    sample = points.numpy(force=True)[run.sample(len(points), 400)].astype(float)
    squared = (2 - 2 * sample @ sample.T).clip(0)
    if len(sample) < 3 or squared.max() < 1e-4:
        return 1
    tree, best = ward(sample), (-math.inf, 1)
    for count in range(2, max(2, min(24, math.isqrt(len(points)))) + 1):
        labels = fcluster(tree, count, "maxclust") - 1
        members = np.eye(labels.max() + 1, dtype=bool)[labels]
        means = squared @ members / (members.sum(0) - members).clip(1)
        inside, outside = means[members], np.where(members, 4, means).min(1)
        silhouette = (outside - inside) / np.maximum(inside, outside).clip(1e-9)
        score = (silhouette * (members.sum(0)[labels] > 1)).mean() - 0.1 * math.log(count)
        best = max(best, (score, members.shape[1]))
    return best[1]


def seed_anchors(
    points: Tensor, pinned: np.ndarray, n_held: int, earlier: np.ndarray, count: int, run: Run
) -> np.ndarray:
    """Typical series of `count` clusters that spherical k-means finds beside `n_held` known ones.

    `pinned` gives the known cluster of a series, -1 for a free one, or -2 for one that may join
    any cluster but not stand for it. The `earlier` anchors are one of the starts.
    """
    pins = run.tensor(pinned)
    known = F.one_hot(pins.clamp(min=-1) + 1, n_held + 1)[:, 1:].to(points)
    centres = _spread_out(points, F.normalize(known.T @ points), count, run)
    centres[0, n_held : n_held + len(earlier)] = points[run.tensor(earlier)]
    for _ in range(_STEPS):
        fit, labels = (points @ centres.mT).max(2)
        labels = torch.where(pins >= 0, pins, labels)
        members = points.new_zeros(*labels.shape, n_held + count).scatter_(2, labels[..., None], 1)
        centres = F.normalize(members.mT @ points + 1e-6 * centres, dim=2)
    fit[0] += _LOYALTY * bool(len(earlier))
    best = centres[fit.mean(1).argmax(), n_held:]
    closeness = np.where(pinned == -1, (best @ points.T).numpy(force=True), -np.inf)
    anchors = np.zeros(count, dtype=int)
    for cluster in range(count):
        anchors[cluster] = closeness[cluster].argmax()
        closeness[:, anchors[cluster]] = -np.inf
    return anchors


def _spread_out(points: Tensor, held: Tensor, count: int, run: Run) -> Tensor:
    """k-means++ starts for all restarts at once, of shape (restarts, clusters, dimensions)."""
    centres = [held.expand(_RESTARTS, -1, -1)]
    gap = 1 - F.pad(points @ held.T, (0, 1), value=-1.0).amax(1).expand(_RESTARTS, -1)
    for _ in range(count):
        totals = (gap.clamp(min=0) + 1e-9).cumsum(1)
        marks = run.tensor(run.rng.random((_RESTARTS, 1))) * totals[:, -1:]
        chosen = points[torch.searchsorted(totals, marks).clamp(max=len(points) - 1)]
        centres.append(chosen)
        gap = torch.minimum(gap, 1 - chosen[:, 0] @ points.T)
    return torch.cat(centres, 1)
