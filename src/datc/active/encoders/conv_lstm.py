"""The published learner: a network that trains in rounds between the questions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import torch

from datc.active.learner import Task
from datc.answers.answer import Answers
from datc.answers.constraints import Constraints
from datc.data.parameters import COUNT, POSITIVE, POSITIVE_COUNT, UNIT_INTERVAL, Options
from datc.networks.clustering import ClusterNetwork
from datc.networks.conv_lstm import ConvLSTMDecoder, ConvLSTMEncoder
from datc.posterior.result import Posterior, locate_groups
from datc.training.inputs import Inputs
from datc.training.loop import (
    Adam,
    Terms,
    freeze_batch_norm,
    kmeans_centres,
    pretrain,
    train,
    unit_scale,
)
from datc.training.losses import clustering_loss, pair_loss, target_distribution
from datc.training.run import Run

_MAX_LINKED = 1024  # constrained series in one step; of more, each step takes a sample


@dataclass(repr=False, eq=False)
class ConvLSTM(Options):
    """The convolution + BiLSTM autoencoder of Huo et al. (2025) (`encoder="conv_lstm"`).

    Parameters
    ----------
    latent_size : int, default=32
    pretrain_steps, pretrain_batch_size, pretrain_learning_rate : default=300, 32, 2e-3
        Of training to reconstruct the series.
    steps : int, default=300
        Of training on σ·L1 + (1 − σ)·L2.
    batch_size : int, default=64
        Random series that a step takes beside the constrained ones.
    learning_rate, centre_learning_rate : float, default=1e-3, 1e-2
    round_steps : int, default=10
        Steps between two rounds of questions, and between two updates of the target p.
    asking_share : float, default=0.6
        The share of the steps by which the budget is spent.
    literal : bool, default=False
        Follow the paper's letter, which scores lower: every step takes all series and follows
        one question, L1 is a sum, pretraining lasts at most 50 steps, batch norm keeps learning,
        the latent is not rescaled and the centres do not follow the sets.
    pool_size : int, default=20000
        Of more series than this, a sample is trained on and asked about.
    """

    latent_size: int = 32
    pretrain_steps: int = 300
    pretrain_batch_size: int = 32
    pretrain_learning_rate: float = 2e-3
    steps: int = 300
    batch_size: int = 64
    learning_rate: float = 1e-3
    centre_learning_rate: float = 1e-2
    round_steps: int = 10
    asking_share: float = 0.6
    literal: bool = False
    pool_size: int = 20_000

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "latent_size": [POSITIVE_COUNT],
        "pretrain_steps": [COUNT],
        "pretrain_batch_size": [POSITIVE_COUNT],
        "pretrain_learning_rate": [POSITIVE],
        "steps": [COUNT],
        "batch_size": [POSITIVE_COUNT],
        "learning_rate": [POSITIVE],
        "centre_learning_rate": [POSITIVE],
        "round_steps": [POSITIVE_COUNT],
        "asking_share": [UNIT_INTERVAL],
        "literal": ["boolean"],
        "pool_size": [POSITIVE_COUNT],
    }

    def pretrain(self, task: Task) -> "RoundLearner":
        if task.n_clusters is None:
            raise ValueError(
                'The published network cannot choose n_clusters="auto". Give an integer, or use '
                'encoder="multiscale".'
            )
        inputs, run = task.inputs, task.run
        encoder = self.pretrain_encoder(inputs, run)
        z = inputs.map(lambda batch: encoder(batch.values))
        if not self.literal:
            encoder.scale = unit_scale(z)
        network = ClusterNetwork(encoder, kmeans_centres(z * encoder.scale, task.n_clusters, run))
        literally = replace(self, round_steps=1, asking_share=1.0, batch_size=len(inputs))
        return RoundLearner(network, task, literally if self.literal else self)

    def pretrain_encoder(self, inputs: Inputs, run: Run) -> ConvLSTMEncoder:
        """The encoder half of the autoencoder, trained to reconstruct the series."""
        shape = inputs.n_channels, inputs.length, self.latent_size
        encoder, decoder = run.build(ConvLSTMEncoder, *shape), run.build(ConvLSTMDecoder, *shape)
        steps = min(self.pretrain_steps, 50) if self.literal else self.pretrain_steps
        batch_size = None if self.literal else self.pretrain_batch_size
        pretrain(encoder, decoder, inputs, run, steps, batch_size, self.pretrain_learning_rate)
        freeze_batch_norm(encoder)
        return encoder


class RoundLearner:
    """Trains `round_steps` steps whenever a round's share of the budget has been answered."""

    def __init__(self, network: ClusterNetwork, task: Task, options: ConvLSTM) -> None:
        self._network, self._task, self._options = network, task, options
        groups = [
            {"params": network.encoder.parameters()},
            {"params": [network.centres], "lr": options.centre_learning_rate},
        ]
        self._optimiser = Adam(groups, options.learning_rate)
        self._asking_steps = round(options.steps * options.asking_share)
        self._step = 0
        self._round_ends: float | None = None  # as a number of answers
        self._finished_on: Answers | None = None
        self._embed()

    def look(self, answers: Answers) -> Posterior:
        if self._round_ends is None:
            self._open_round(answers)
        elif len(answers) >= self._round_ends:
            self._train_round(answers)
        parts = self._z, self._network.centres, self._q
        z, centres, q = (part.numpy(force=True).copy() for part in parts)
        believed = Constraints(answers.as_pairs())
        found = len(believed.distinct_sets())
        n_kinds = found if found > len(centres) else None
        clusters = locate_groups(q.argmax(1), answers)
        return Posterior(z, centres, q, believed, n_kinds=n_kinds, clusters=clusters)

    def advance(self, answers: Answers) -> bool:
        if self._rounds_left <= 1:
            return False
        self._train_round(answers)
        return True

    def draft(self, answers: Answers) -> ClusterNetwork:
        return self._network

    def finish(self, answers: Answers) -> tuple[ClusterNetwork, Posterior]:
        # However long the asking went on, the last answers get their share of the training.
        if answers != self._finished_on:
            self._train(answers, self._options.steps - min(self._step, self._asking_steps))
        self._round_ends, self._finished_on = math.inf, answers
        return self._network, self.look(answers)

    @property
    def _rounds_left(self) -> int:
        return math.ceil((self._asking_steps - self._step) / self._options.round_steps)

    def _open_round(self, answers: Answers) -> None:
        if self._task.budget is None:
            quota = len(self._network.centres)
        elif self._options.literal:
            quota = 1 if self._rounds_left > 1 else self._task.budget
        else:
            quota = math.ceil((self._task.budget - len(answers)) / max(self._rounds_left, 1))
        self._round_ends = len(answers) + max(quota, 1)

    def _train_round(self, answers: Answers) -> None:
        self._train(answers, self._options.round_steps)
        self._open_round(answers)

    def _embed(self, sets: Sequence[list[int]] = ()) -> None:
        freeze_batch_norm(self._network)
        self._z = self._task.inputs.map(self._network)
        if len(sets) == len(self._network.centres):
            # L2 moves the series but not the centres. Left behind, they can put two sets in one
            # cluster, and consolidate then spends the budget at a border that means nothing.
            means = torch.stack([self._z[members].mean(0) for members in sets])
            self._network.centres.data.copy_(means)
        with torch.no_grad():
            self._q = self._network.log_assign(self._z).exp()
        self._p = target_distribution(self._q)

    def _train(self, answers: Answers, n_steps: int) -> None:
        task, options, run = self._task, self._options, self._task.run
        constraints = Constraints(answers.as_pairs(), task.transitivity)
        constrained = np.array(constraints.rows, dtype=int)
        junk = np.array(list(answers.excluded), dtype=int)
        anchored = task.transitivity and not options.literal
        sets = constraints.distinct_sets(len(self._network.centres)) if anchored else []
        steps = range(self._step, self._step + n_steps)

        def objective(step: int) -> Terms:
            if step > steps.start and step % options.round_steps == 0:
                self._embed(sets)
            if options.literal:
                self._network.train()
            linked = constrained[run.sample(len(constrained), _MAX_LINKED)]
            others = np.setdiff1d(run.sample(len(task.inputs), options.batch_size), linked)
            rows = np.concatenate([linked, np.setdiff1d(others, junk)])
            z = self._network(task.inputs.batch(rows))
            clustering = clustering_loss(self._network.log_assign(z), self._p[run.tensor(rows)])
            relation = run.tensor(constraints.relations(linked.tolist()))
            pairs = pair_loss(z[: len(linked)], relation > 0, relation < 0, task.loss.delta)
            return task.loss.terms(
                clustering * (len(rows) if options.literal else 1),
                pairs * (len(constrained) / max(len(linked), 1)) ** 2,
            )

        train(objective, self._optimiser, steps, run, "clustering")
        self._step = steps.stop
        self._embed(sets)
