"""The structural deep clustering network."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from datc.baselines.autoencoders import pretrained_dense
from datc.baselines.base import Baseline
from datc.baselines.graph import Graph, graph_schedule
from datc.baselines.objective import Job, SelfTraining
from datc.baselines.schedule import FullSchedule
from datc.data.parameters import NOT_NEGATIVE, POSITIVE_COUNT, one_of
from datc.networks.clustering import ClusterNetwork
from datc.networks.dense import WIDTHS, DenseEncoder
from datc.networks.layers import GraphConvolution
from datc.training.loop import Terms
from datc.training.losses import clustering_loss, target_distribution


@dataclass(repr=False, eq=False, kw_only=True)
class SDCN(Baseline):
    """The structural deep clustering network (Bo, Wang, Shi, Zhu, Lu and Cui 2020).

    A graph network on the nearest-neighbour graph runs beside a dense autoencoder and is fed its
    layers. The loss is MSE + γ·KL(p‖q) + β·KL(p‖Z), where Z is the graph network's output. Unlike
    the paper, a step on a large graph takes a patch of it.

    `labels_` come from Z. New series are not in the graph, so `predict` uses q, and can differ
    from `labels_` on the fitted series.

    Parameters
    ----------
    widths : sequence of int, default=(500, 500, 2000, 10)
        Of the encoder's layers; the last is the latent.
    n_neighbors : int, default=5
    gamma : float, default=0.1
        The weight of the autoencoder's clustering term.
    graph_weight : float, default=0.01
        β, the weight of the graph network's.
    labels_from : "graph" or "autoencoder", default="graph"
        "autoencoder" takes `labels_` from q too: the paper's variant SDCN_Q.
    n_clusters, schedule, normalize, device, random_state, verbose
        See `Baseline`, which also has the attributes that all methods share.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, widths[-1])
    """

    widths: Sequence[int] = WIDTHS
    n_neighbors: int = 5
    gamma: float = 0.1
    graph_weight: float = 0.01
    labels_from: str = "graph"

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **Baseline._parameter_constraints,
        "widths": [tuple, list],
        "n_neighbors": [POSITIVE_COUNT],
        "gamma": [NOT_NEGATIVE],
        "graph_weight": [NOT_NEGATIVE],
        "labels_from": [one_of("graph", "autoencoder")],
    }
    _labels_rest_on_graph = True

    def _defaults(self, n_series: int) -> FullSchedule:
        return graph_schedule(n_series)

    def _objective(self, job: Job) -> "SDCNObjective":
        return SDCNObjective(job, self)


class GraphBranch(nn.Module):
    """SDCN's graph network. Each layer takes the mean of the last and of its encoder twin."""

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.layers = nn.ModuleList(GraphConvolution(*pair) for pair in pairwise(widths))

    def forward(self, x: Tensor, activations: list[Tensor], adjacency: Tensor) -> Tensor:
        """log Z, of shape (n, clusters)."""
        first, *others = self.layers
        z = first(x.flatten(1), adjacency)
        for layer, h in zip(others, activations, strict=True):
            z = layer(z.relu().lerp(h, 0.5), adjacency)
        return z.log_softmax(1)


class SDCNObjective(SelfTraining):
    """One target p, found anew at each step, teaches both branches."""

    def __init__(self, job: Job, options: SDCN) -> None:
        encoder, decoder, z = pretrained_dense(job, options.widths)
        super().__init__(job, ClusterNetwork(encoder, job.kmeans(z)))
        self.decoder, self.options = decoder, options
        self.graph = Graph.of_neighbours(job, options.n_neighbors)
        features = job.inputs.n_channels * job.inputs.length
        self.branch = job.run.build(GraphBranch, [features, *options.widths, job.n_clusters])

    def outputs(self, x: Tensor, adjacency: Tensor) -> tuple[Tensor, Tensor]:
        """The latent and log Z."""
        activations = cast(DenseEncoder, self.network.encoder).activations(x)
        return activations[-1], self.branch(x, activations, adjacency)

    def terms(self) -> Terms:
        rows, adjacency = self.graph.draw_patch(self.job.schedule.batch_size)
        x = self.job.inputs.batch(rows).values
        latent, log_z = self.outputs(x, adjacency)
        reconstruction = F.mse_loss(self.decoder(latent), x)
        log_q = self.network.log_assign(latent)
        p = target_distribution(log_q.exp(), self.q)
        clustering, graph = clustering_loss(log_q, p), clustering_loss(log_z, p)
        loss = reconstruction + self.options.gamma * clustering + self.options.graph_weight * graph
        return {
            "loss": loss,
            "reconstruction": reconstruction,
            "clustering": clustering,
            "graph": graph,
        }

    @torch.no_grad()
    def labels(self) -> np.ndarray:
        if self.options.labels_from == "autoencoder":
            return super().labels()
        x = self.job.inputs.map(lambda batch: batch.values)
        return self.outputs(x, self.graph.matrix)[1].argmax(1).cpu().numpy()
