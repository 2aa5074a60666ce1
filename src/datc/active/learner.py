"""What an encoder provides to the interview, and what a strategy gets to see."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from datc.answers.constraints import Answer, Constraints
from datc.networks.clustering import ClusterNetwork
from datc.training.inputs import Inputs
from datc.training.losses import PublishedLoss
from datc.training.run import Run


@dataclass(frozen=True)
class Task:
    """What a learner is set to do. Here and below, rows count within the pool, `inputs`."""

    inputs: Inputs
    n_clusters: int | None  # None: find out
    budget: int | None  # the length at which the list of answers will end
    loss: PublishedLoss
    transitivity: bool
    run: Run


@dataclass(frozen=True)
class Outlook:
    """The learner's view of the pool, given the answers so far."""

    embedding: np.ndarray  # (n, d)
    centres: np.ndarray  # (clusters, d)
    probabilities: np.ndarray  # (n, clusters)
    believed: Constraints  # from the answers that the learner does not doubt
    placed: dict[int, int] = field(default_factory=dict)  # the cluster that answers give a row
    n_kinds: int | None = None  # that the answers show, if they disagree with the given number
    view_weights: dict[str, float] = field(default_factory=dict)

    @property
    def labels(self) -> np.ndarray:
        labels = self.probabilities.argmax(1)
        labels[list(self.placed)] = list(self.placed.values())
        return labels

    @property
    def confidence(self) -> np.ndarray:
        return np.take_along_axis(self.probabilities, self.labels[:, None], 1)[:, 0]

    def distances_to(self, cluster: int) -> np.ndarray:
        return np.linalg.norm(self.embedding - self.centres[cluster], axis=1)


class Learner(Protocol):
    """Learns from the whole ordered list of answers, which undo and correction may rewrite."""

    def look(self, answers: list[Answer]) -> Outlook:
        """Catch up with the answers, quickly enough for a person to wait."""

    def advance(self, answers: list[Answer]) -> bool:
        """The strategy has run dry: change the outlook if possible, and say whether it did."""

    def draft(self, answers: list[Answer]) -> ClusterNetwork:
        """A network that extends the outlook to series outside the pool."""

    def finish(self, answers: list[Answer]) -> tuple[ClusterNetwork, Outlook]:
        """The final training."""


class Encoder(Protocol):
    """The `encoder` parameter: a set of options that can start a learner."""

    pool_size: int

    def pretrain(self, task: Task) -> Learner: ...
