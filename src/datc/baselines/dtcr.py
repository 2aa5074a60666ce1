"""Deep temporal clustering representation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from datc.baselines.base import Baseline
from datc.baselines.objective import Job, Objective
from datc.baselines.schedule import FullSchedule
from datc.data.parameters import NOT_NEGATIVE, POSITIVE_COUNT, one_of
from datc.networks.clustering import ClusterNetwork, squared_distances
from datc.networks.dilated_gru import DilatedGRUEncoder, GRUDecoder
from datc.training.loop import Terms
from datc.training.run import make_rng

_AUTO_STEPS = 24  # enough for the dilation of 16 to join two steps
_SHUFFLED_SHARE = 0.2


@dataclass(repr=False, eq=False, kw_only=True)
class DTCR(Baseline):
    """Deep temporal clustering representation (Ma, Zheng, Li and Cottrell 2019).

    A bidirectional dilated GRU learns to reconstruct the series, to tell them from partly
    shuffled fakes, and to lower the spectral relaxation of the k-means loss. k-means on its last
    states gives the labels. Unlike the paper, it trains on batches, clips the gradient and reads
    several values in each recurrent step. The published UCR scores have not been reproduced.

    Parameters
    ----------
    widths : sequence of int, default=(50, 30, 30)
        Units of the layers, whose dilations are 1, 4, 16 and so on. A layer is left out if its
        dilation spans the whole series.
    stride : int or "auto", default="auto"
        Values of each channel that one recurrent step reads and writes. The paper has 1; "auto"
        is the least that leaves at most 24 steps.
    fake_weight : float, default=1.0
        The weight of telling real from fake; 0 switches it off.
    kmeans_weight : float, default=0.1
        λ, the weight of the k-means term; 0 switches it off.
    n_clusters, schedule, normalize, device, random_state, verbose
        See `Baseline`, which also has the attributes that all methods share.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, 2 × the units of all layers)
    """

    widths: Sequence[int] = (50, 30, 30)
    stride: int | str = "auto"
    fake_weight: float = 1.0
    kmeans_weight: float = 0.1

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **Baseline._parameter_constraints,
        "widths": [tuple, list],
        "stride": [POSITIVE_COUNT, one_of("auto")],
        "fake_weight": [NOT_NEGATIVE],
        "kmeans_weight": [NOT_NEGATIVE],
    }

    def _defaults(self, n_series: int) -> FullSchedule:
        # In a batch of no more series than clusters, the k-means term is zero.
        batch_size = max(64, 4 * self.n_clusters)
        return FullSchedule(
            pretrain_steps=0, batch_size=batch_size, learning_rate=5e-3, refresh_steps=10
        )

    def _objective(self, job: Job) -> "DTCRObjective":
        return DTCRObjective(job, self)


class DTCRObjective(Objective):
    """MSE + the cross-entropy of real against fake + λ·L_km."""

    max_gradient_norm = 5.0

    def __init__(self, job: Job, options: DTCR) -> None:
        super().__init__(job)
        self.options = options
        channels, length = job.inputs.n_channels, job.inputs.length
        stride = math.ceil(length / _AUTO_STEPS) if options.stride == "auto" else options.stride
        stride = min(int(stride), length)
        self.encoder = job.run.build(DilatedGRUEncoder, channels, length, options.widths, stride)
        self.decoder = job.run.build(GRUDecoder, channels, length, self.encoder.width, stride)
        if job.schedule.pretrain_steps:
            job.pretrain(self.encoder, self.decoder)
        self.head = job.run.build(
            lambda: nn.Sequential(nn.Linear(self.encoder.width, 128), nn.ReLU(), nn.Linear(128, 2))
        )
        self._kmeans_seed = job.run.seed()

    def refresh(self) -> None:
        # A row of F belongs to one series, so the batch keeps its order until F is found anew.
        self.real = self.job.inputs.batch(self.job.draw_rows()).values
        self.indicators = relaxed_indicators(self.encoder(self.real), self.job.n_clusters)

    def terms(self) -> Terms:
        real, n = self.real, len(self.real)
        fakes = [make_fakes(real, self.job.run.rng)] if self.options.fake_weight else []
        h = self.encoder(torch.cat([real, *fakes]))
        terms = {
            "reconstruction": F.mse_loss(self.decoder(h[:n]), real),
            "kmeans": kmeans_loss(h[:n], self.indicators) / n,
        }
        loss = terms["reconstruction"] + self.options.kmeans_weight * terms["kmeans"]
        if fakes:
            is_fake = torch.arange(2 * n, device=h.device) // n
            terms["classification"] = F.cross_entropy(self.head(h), is_fake)
            loss = loss + self.options.fake_weight * terms["classification"]
        return {"loss": loss} | terms

    def labels(self) -> np.ndarray:
        # k-means numbers its clusters anew each time; order of appearance makes runs comparable.
        nearest = squared_distances(*self._cluster()).argmin(1).cpu().numpy()
        _, first_seen, labels = np.unique(nearest, return_index=True, return_inverse=True)
        return first_seen.argsort().argsort()[labels]

    def predictor(self) -> ClusterNetwork:
        return ClusterNetwork(self.encoder, self._cluster()[1])

    def _cluster(self) -> tuple[Tensor, Tensor]:
        h = self.job.inputs.map(lambda batch: self.encoder(batch.values))
        aside = replace(self.job.run, rng=make_rng(self._kmeans_seed))
        return h, replace(self.job, run=aside).kmeans(h)


def relaxed_indicators(h: Tensor, n_clusters: int) -> Tensor:
    """F: the orthonormal columns that minimise `kmeans_loss`."""
    # A diverged h would fail here, before the training loop can say what went wrong.
    return torch.linalg.svd(h.nan_to_num(), full_matrices=False).U[:, :n_clusters]


def kmeans_loss(h: Tensor, indicators: Tensor) -> Tensor:
    """‖H‖² − ‖FᵀH‖², taken as the residual's norm so that rounding cannot make it negative."""
    return (h - indicators @ (indicators.T @ h)).square().sum()


def make_fakes(x: Tensor, rng: np.random.Generator) -> Tensor:
    """Copies of (n, channels, length) in each of which a random fifth of the steps is shuffled."""
    n, _, length = x.shape
    source = np.tile(np.arange(length), (n, 1))
    places = rng.permuted(source, axis=1)[:, : int(_SHUFFLED_SHARE * length)]
    np.put_along_axis(source, places, rng.permuted(places, axis=1), axis=1)
    return x.take_along_dim(torch.as_tensor(source, device=x.device)[:, None], dim=2)
