"""What a baseline supplies to the training loop, and the losses that several have in common."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from datc.baselines.schedule import FullSchedule
from datc.networks.clustering import ClusterNetwork
from datc.training.inputs import Inputs
from datc.training.loop import Adam, Terms, freeze_batch_norm, kmeans_centres, pretrain, train
from datc.training.losses import clustering_loss, target_distribution
from datc.training.run import Run

Callback = Callable[[int, np.ndarray], object]

_SETTLED_SHARE = 0.001
_KMEANS_VALUES = 2**23
_KMEANS_ROWS_PER_CLUSTER = 50


@dataclass(frozen=True)
class Job:
    """One fit of a baseline: its series, its surroundings and its schedule."""

    inputs: Inputs
    run: Run
    schedule: FullSchedule
    n_clusters: int

    def pretrain(
        self,
        encoder: nn.Module,
        decoder: nn.Module,
        target: Callable[[Tensor], Tensor] | None = None,
    ) -> Tensor:
        """Train both halves to reconstruct, fix batch norm, and return the embedding."""
        schedule = self.schedule
        sizes = schedule.pretrain_steps, schedule.pretrain_batch_size
        rate = schedule.pretrain_learning_rate
        pretrain(encoder, decoder, self.inputs, self.run, *sizes, rate, target, schedule.ramp)
        freeze_batch_norm(encoder)
        return self.inputs.map(lambda batch: encoder(batch.values))

    def kmeans(self, z: Tensor) -> Tensor:
        # On all rows of a wide latent, the restarts would take longer than the training.
        enough = max(_KMEANS_VALUES // z.shape[1], _KMEANS_ROWS_PER_CLUSTER * self.n_clusters)
        if len(z) > enough:
            z = z[self.run.tensor(self.run.sample(len(z), enough))]
        return kmeans_centres(z, self.n_clusters, self.run, restarts=20)

    def draw_rows(self) -> np.ndarray:
        return self.run.sample(len(self.inputs), self.schedule.batch_size)


class Objective(nn.Module, ABC):
    """All that a method trains, and its loss."""

    max_gradient_norm: float | None = None

    def __init__(self, job: Job) -> None:
        super().__init__()
        self.job = job

    @abstractmethod
    def refresh(self) -> None:
        """Update what the loss holds fixed for some steps. Called without gradient."""

    @abstractmethod
    def terms(self) -> Terms:
        """The loss on a batch of the method's choosing, and its parts before weighting."""

    @abstractmethod
    def labels(self) -> np.ndarray:
        """The clusters as of the last refresh. Asking for them must not change the training."""

    @abstractmethod
    def predictor(self) -> ClusterNetwork:
        """The network that labels new series, as of the last refresh."""

    def minimise(self, callback: Callback | None = None) -> None:
        job, schedule = self.job, self.job.schedule
        interval = schedule.refresh_steps or math.ceil(len(job.inputs) / schedule.batch_size)
        refresh = torch.no_grad()(self.refresh)
        settled = _Patience(schedule.patience)

        def step_terms(step: int) -> Terms | None:
            if step % interval == 0:
                refresh()
                if callback or schedule.patience:
                    labels = self.labels()
                    if callback:
                        callback(step, labels.copy())
                    # While the learning rate is still rising, standing still means nothing.
                    if step >= schedule.ramp * schedule.steps and settled(labels):
                        return None
            return self.terms()

        steps, limit = range(schedule.steps), self.max_gradient_norm
        train(step_terms, self._optimiser(), steps, job.run, "clustering", limit, schedule.ramp)
        refresh()

    def _optimiser(self) -> Adam:
        schedule, weights = self.job.schedule, dict(self.named_parameters())
        centres = [weights.pop(name) for name in list(weights) if name.endswith("centres")]
        groups = [
            {"params": list(weights.values())},
            {"params": centres, "lr": schedule.centre_learning_rate or schedule.learning_rate},
        ]
        return Adam(groups, schedule.learning_rate)


class SelfTraining(Objective):
    """DEC's loss: KL(p‖q), towards a sharpened copy of the network's own assignments."""

    def __init__(self, job: Job, network: ClusterNetwork) -> None:
        super().__init__(job)
        self.network = network

    def refresh(self) -> None:
        network = self.network
        self.q = self.job.inputs.map(lambda batch: network.log_assign(network(batch)).exp())
        self.p = target_distribution(self.q)

    def terms(self) -> Terms:
        rows = self.job.draw_rows()
        clustering = self.clustering(self.network(self.job.inputs.batch(rows)), rows)
        return {"loss": clustering, "clustering": clustering}

    def clustering(self, z: Tensor, rows: np.ndarray) -> Tensor:
        return clustering_loss(self.network.log_assign(z), self.p[self.job.run.tensor(rows)])

    def labels(self) -> np.ndarray:
        return self.q.argmax(1).cpu().numpy()

    def predictor(self) -> ClusterNetwork:
        return self.network


class JointTraining(SelfTraining):
    """IDEC's loss: MSE + γ·KL(p‖q), so that the latent must still describe the series."""

    def __init__(
        self,
        job: Job,
        network: ClusterNetwork,
        decoder: nn.Module,
        gamma: float,
        target: Callable[[Tensor], Tensor] | None = None,
    ) -> None:
        super().__init__(job, network)
        self.decoder, self.gamma, self.target = decoder, gamma, target

    def terms(self) -> Terms:
        rows = self.job.draw_rows()
        x = self.job.inputs.batch(rows).values
        z = self.network.encoder(x)
        unscaled = z / getattr(self.network.encoder, "scale", 1)
        reconstruction = F.mse_loss(self.decoder(unscaled), self.target(x) if self.target else x)
        clustering = self.clustering(z, rows)
        loss = reconstruction + self.gamma * clustering
        return {"loss": loss, "reconstruction": reconstruction, "clustering": clustering}


class _Patience:
    """Says when the labels have stood still at enough refreshes in a row."""

    def __init__(self, needed: int | None) -> None:
        self._needed, self._streak = needed, 0
        self._last: np.ndarray | None = None

    def __call__(self, labels: np.ndarray) -> bool:
        still = self._last is not None and np.mean(labels != self._last) < _SETTLED_SHARE
        self._streak = self._streak + 1 if still else 0
        self._last = labels
        return self._streak == self._needed
