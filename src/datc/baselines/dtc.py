"""Deep temporal clustering."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch
from scipy.cluster.hierarchy import cut_tree, linkage
from torch import Tensor

from datc.baselines.base import Baseline
from datc.baselines.objective import Job, JointTraining
from datc.baselines.schedule import FullSchedule
from datc.data.panel import row_chunks
from datc.data.parameters import NOT_NEGATIVE, POSITIVE_COUNT, one_of
from datc.networks.dtc import SIMILARITIES, DTCDecoder, DTCEncoder, DTCNetwork

_MIN_LATENT_STEPS = 24  # with fewer, the reconstruction errs by more than similar series differ
_MAX_LINKED = 2000  # series in the linkage, which holds all their distances


@dataclass(repr=False, eq=False, kw_only=True)
class DTC(Baseline):
    """Deep temporal clustering (Madiraju, Sadat, Fisher and Karimabadi 2018).

    The latent and the centres are short sequences, and q falls with a distance between sequences.
    After pretraining it minimises MSE + γ·KL(p‖q). The paper's heatmap is a separate network in
    `datc.plots`, trained after the clustering.

    Parameters
    ----------
    similarity : "eucl", "cid", "cor" or "acf", default="eucl"
        Euclidean, complexity-invariant, correlation or autocorrelation distance.
    pooling : int, default=8
        Steps of a series for each step of the latent; lowered until the latent has 24.
    latent_width : int, default=1
        Channels of the latent.
    init : "ward", "complete" or "kmeans", default="ward"
        The first centres: from that linkage under `similarity` on at most 2,000 series, or from
        k-means. The paper's complete linkage tends to give an outlier a cluster of its own.
    gamma : float, default=1.0
        The weight of the clustering term.
    n_clusters, schedule, normalize, device, random_state, verbose
        See `Baseline`, which also has the attributes that all methods share.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, latent steps × latent_width)
    """

    similarity: str = "eucl"
    pooling: int = 8
    latent_width: int = 1
    init: str = "ward"
    gamma: float = 1.0

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **Baseline._parameter_constraints,
        "similarity": [one_of(*SIMILARITIES)],
        "pooling": [POSITIVE_COUNT],
        "latent_width": [POSITIVE_COUNT],
        "init": [one_of("ward", "complete", "kmeans")],
        "gamma": [NOT_NEGATIVE],
    }

    def _defaults(self, n_series: int) -> FullSchedule:
        # The latent is not rescaled, and at a higher rate it drifts away from close centres.
        return FullSchedule(
            pretrain_batch_size=64,
            pretrain_learning_rate=1e-2,
            learning_rate=1e-4,
            refresh_steps=max(10, math.ceil(n_series / 64)),
        )

    def _objective(self, job: Job) -> JointTraining:
        channels, length = job.inputs.n_channels, job.inputs.length
        pooling = max(1, min(self.pooling, (length - 1) // (_MIN_LATENT_STEPS - 1)))
        encoder = job.run.build(DTCEncoder, channels, pooling, self.latent_width)
        decoder = job.run.build(DTCDecoder, channels, length, pooling, self.latent_width)
        z = job.pretrain(encoder, decoder)
        if self.init == "kmeans":
            centres = job.kmeans(z.flatten(1)).unflatten(1, z.shape[1:])
        else:
            sample = z[job.run.tensor(job.run.sample(len(z), _MAX_LINKED))]
            centres = linkage_centres(sample, self.n_clusters, self.similarity, self.init)
        return JointTraining(
            job, DTCNetwork(encoder, centres, self.similarity), decoder, self.gamma
        )


def linkage_centres(z: Tensor, n_clusters: int, similarity: str, method: str) -> Tensor:
    """The mean sequences of the groups that hierarchical clustering finds."""
    if n_clusters == 1:
        return z.mean(0, keepdim=True)
    distance = SIMILARITIES[similarity]
    parts = [distance(z[rows, None], z) for rows in row_chunks(len(z), z.numel(), 2**22)]
    pairs = torch.cat(parts).cpu().numpy()[np.triu_indices(len(z), 1)]
    groups = cut_tree(linkage(pairs, method), n_clusters).ravel()
    return torch.stack([z[np.flatnonzero(groups == group)].mean(0) for group in range(n_clusters)])
