"""Auto-CB: deep clustering with core and boundary samples."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import torch
from sklearn.cluster import KMeans
from torch import Tensor, nn
from torch.nn import functional as F

from datc.baselines.autoencoders import pretrained_dense
from datc.baselines.base import Baseline
from datc.baselines.graph import Graph, graph_schedule
from datc.baselines.objective import Job, Objective
from datc.baselines.schedule import FullSchedule
from datc.data.parameters import NOT_NEGATIVE, POSITIVE_COUNT, UNIT_INTERVAL
from datc.networks.clustering import ClusterNetwork, VotingNetwork, nearest_voters, tally
from datc.networks.dense import WIDTHS
from datc.networks.layers import GraphConvolution
from datc.training.loop import Terms
from datc.training.losses import clustering_loss, target_distribution

_SCORE_WEIGHT = 0.1
_WARM_UP_SHARE = 0.1  # of the steps; until then the score, and so the split, means nothing
_MIN_VOTERS = 5


@dataclass(repr=False, eq=False, kw_only=True)
class AutoCB(Baseline):
    """Deep clustering with core and boundary samples (Li, Qian, Ma et al. 2023), reconstructed.

    A graph network on a dense autoencoder's latent scores how central each series is. k-means
    clusters the best-scoring share, the core, and each other series takes the vote of the core
    series nearest to it. The paper's formulas were not available: the losses, their weights and
    the training of the score are this package's own. A step on a large graph takes a patch of it.

    New series are not in the graph, so `predict` lets the core vote in the latent space, and can
    differ from `labels_` on the fitted series. `predict_proba` gives the shares of that vote.

    Parameters
    ----------
    widths : sequence of int, default=(500, 500, 2000, 10)
        Of the encoder's layers; the last is the latent.
    n_neighbors : int, default=5
    split : bool, default=True
        False gives the paper's ablation None_CB: every series is core, and the loss is only
        MSE + γ·KL(p‖q).
    core_share : float, default=0.9
        The share of the series in the core, which has at least `n_clusters`.
    voter_share : float, default=0.005
        The voters for one series, as a share of all series; at least 5.
    gamma : float, default=0.1
        The weight of the clustering term.
    core_weight, boundary_weight : float, default=0.01
        The weights of drawing core series to their centre, and the others to their voters.
    n_clusters, schedule, normalize, device, random_state, verbose
        See `Baseline`, which also has the attributes that all methods share.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, widths[-1])
    core_mask_, boundary_mask_ : ndarray of bool, of shape (n_series,)
        The boundary series are the doubtful ones. A series outside the sample that was trained
        on is in neither.
    scores_ : ndarray of shape (n_series,)
        From 0 between clusters to 1 near a centre; NaN outside that sample or without `split`.

    Examples
    --------
    >>> from datc.baselines import Schedule
    >>> y = np.arange(20) % 2
    >>> X = np.sin(np.outer(1 + y, np.linspace(0, 9, 32)))
    >>> X += np.random.default_rng(0).normal(0, 0.05, X.shape)
    >>> brief = Schedule(pretrain_steps=5, steps=5)
    >>> model = AutoCB(2, schedule=brief, random_state=0).fit(X)
    >>> model.score(X, y)
    1.0
    >>> int(model.boundary_mask_.sum())
    2
    """

    widths: Sequence[int] = WIDTHS
    n_neighbors: int = 5
    split: bool = True
    core_share: float = 0.9
    voter_share: float = 0.005
    gamma: float = 0.1
    core_weight: float = 0.01
    boundary_weight: float = 0.01

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **Baseline._parameter_constraints,
        "widths": [tuple, list],
        "n_neighbors": [POSITIVE_COUNT],
        "split": ["boolean"],
        "core_share": [UNIT_INTERVAL],
        "voter_share": [UNIT_INTERVAL],
        "gamma": [NOT_NEGATIVE],
        "core_weight": [NOT_NEGATIVE],
        "boundary_weight": [NOT_NEGATIVE],
    }
    _labels_rest_on_graph = True

    def _defaults(self, n_series: int) -> FullSchedule:
        # The graph network moves the features quickly, and a centre left behind loses its members.
        return replace(graph_schedule(n_series), centre_learning_rate=1e-2)

    def _objective(self, job: Job) -> "AutoCBObjective":
        return AutoCBObjective(job, self)

    def _describe(self, objective: "AutoCBObjective", pool: np.ndarray, n_series: int) -> None:
        self.core_mask_, self.boundary_mask_ = np.zeros((2, n_series), dtype=bool)
        self.core_mask_[pool] = objective.core.cpu().numpy()
        self.boundary_mask_[pool] = ~self.core_mask_[pool]
        self.scores_ = np.full(n_series, np.nan)
        if self.split:
            self.scores_[pool] = objective.scores.cpu().numpy()


class ScoringBranch(nn.Module):
    """Auto-CB's graph network, of widths 10-512-10-1 on a latent of 10."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = GraphConvolution(width, 512), GraphConvolution(512, width)
        self.score = GraphConvolution(width, 1)
        # From random weights Z2 would stay too small to count beside H. As relu(x) − relu(−x) is
        # x, these start it at Â²H: the latent, averaged over each series' neighbourhood.
        half = self.first.linear.weight.data[:256]
        inverse = torch.linalg.pinv(half)
        self.first.linear.weight.data = torch.cat([half, -half])
        self.second.linear.weight.data = torch.cat([inverse, -inverse], dim=1)

    def forward(self, h: Tensor, adjacency: Tensor) -> tuple[Tensor, Tensor]:
        """The joint features U = [Z2, H], and the logit of the score."""
        structure = self.second(self.first(h, adjacency).relu(), adjacency)
        return torch.cat([structure, h], dim=1), self.score(structure, adjacency)[:, 0]


class AutoCBObjective(Objective):
    """The clusters' sizes, the split and the votes are found on the whole graph at each refresh."""

    def __init__(self, job: Job, options: AutoCB) -> None:
        super().__init__(job)
        self.options = options
        self.encoder, self.decoder, h = pretrained_dense(job, options.widths)
        self.graph = Graph.of_neighbours(job, options.n_neighbors)
        self.branch = job.run.build(ScoringBranch, h.shape[1])
        u = self.branch(h, self.graph.matrix)[0].detach()
        self.head = ClusterNetwork(nn.Identity(), job.kmeans(u))
        self.n_core = max(share_of(len(h), options.core_share), job.n_clusters)
        self.n_core = self.n_core if options.split else len(h)
        self.n_voters = min(max(_MIN_VOTERS, share_of(len(h), options.voter_share)), self.n_core)
        self._steps_done = 0

    def refresh(self) -> None:
        self.h = self.job.inputs.map(lambda batch: self.encoder(batch.values))
        self.u, logits = self.branch(self.h, self.graph.matrix)
        self.q = self.head.log_assign(self.u).exp()
        self.nearest, self.ranks = self.q.argmax(1), certainty_rank(self.q)
        self.scores = logits.sigmoid()
        self.core = choose_core(logits, self.nearest, self.n_core)
        # The mean cosine to some voters is the product with the mean of their unit vectors.
        core_u, core_labels = self.u[self.core], self.nearest[self.core]
        self.voters = nearest_voters(self.u[~self.core], core_u, self.n_voters)
        ballots = core_labels[self.voters]
        won = ballots == tally(ballots, self.job.n_clusters).argmax(1, keepdim=True)
        winners = F.normalize(core_u)[self.voters] * won[..., None]
        self.anchors = torch.zeros_like(self.u)
        self.anchors[~self.core] = winners.sum(1) / won.sum(1, keepdim=True)

    def terms(self) -> Terms:
        options = self.options
        rows, adjacency = self.graph.draw_patch(self.job.schedule.batch_size)
        x, index = self.job.inputs.batch(rows).values, self.job.run.tensor(rows)
        h = self.encoder(x)
        u, logits = self.branch(h, adjacency)
        log_q = self.head.log_assign(u)
        terms = {
            "reconstruction": F.mse_loss(self.decoder(h), x),
            "clustering": clustering_loss(log_q, target_distribution(log_q.exp(), self.q)),
        }
        loss = terms["reconstruction"] + options.gamma * terms["clustering"]
        if options.split:
            terms |= self._split_terms(u, logits, index)
            loss = loss + _SCORE_WEIGHT * terms["score"]
            if self._steps_done >= _WARM_UP_SHARE * self.job.schedule.steps:
                loss = loss + options.core_weight * terms["core"]
                loss = loss + options.boundary_weight * terms["boundary"]
        self._steps_done += 1
        return {"loss": loss} | terms

    def labels(self) -> np.ndarray:
        core_u, start = self.u[self.core].cpu().numpy(), self.head.centres.detach().cpu().numpy()
        core_labels = KMeans(len(start), init=start, n_init=1, random_state=0).fit_predict(core_u)
        labels = torch.empty_like(self.nearest)
        labels[self.core] = self.job.run.tensor(core_labels).long()
        labels[~self.core] = tally(labels[self.core][self.voters], len(start)).argmax(1)
        return labels.cpu().numpy()

    def predictor(self) -> VotingNetwork:
        core_h, labels = self.h[self.core], self.job.run.tensor(self.labels())[self.core]
        members = F.one_hot(labels, self.job.n_clusters).to(core_h.dtype)
        centres = F.normalize(members.T, p=1) @ core_h
        return VotingNetwork(self.encoder, centres, core_h, labels, self.n_voters)

    def _split_terms(self, u: Tensor, logits: Tensor, index: Tensor) -> Terms:
        core = self.core[index].to(u.dtype)
        to_centre = 1 - F.cosine_similarity(u, self.head.centres[self.nearest[index]])
        to_voters = 1 - (F.normalize(u) * self.anchors[index]).sum(1)
        return {
            "core": to_centre @ F.normalize(core * self.scores[index], p=1, dim=0),
            "boundary": to_voters @ F.normalize(1 - core, p=1, dim=0),
            "score": F.binary_cross_entropy_with_logits(logits, self.ranks[index]),
        }


def share_of(n: int, share: float) -> int:
    """⌈share·n⌉, where a product such as 0.07 × 100 counts as the whole number it stands for."""
    return math.ceil(round(share * n, 6))


def certainty_rank(q: Tensor) -> Tensor:
    """What the score learns: the rank, from 0 to 1, of the gap between a row's two largest q."""
    first, second = F.pad(q, (0, 1)).topk(2).values.T  # padded, as there may be one cluster
    return (first - second).argsort(stable=True).argsort().to(q.dtype) / max(len(q) - 1, 1)


def choose_core(scores: Tensor, clusters: Tensor, size: int) -> Tensor:
    """A mask of the `size` best-scoring series, among them the best of every cluster."""
    priority = scores.cpu().numpy().astype(float)
    order = np.argsort(-priority, kind="stable")
    priority[order[np.unique(clusters.cpu().numpy()[order], return_index=True)[1]]] = np.inf
    core = np.zeros(len(priority), dtype=bool)
    core[np.argsort(-priority, kind="stable")[:size]] = True
    return torch.as_tensor(core, device=scores.device)
