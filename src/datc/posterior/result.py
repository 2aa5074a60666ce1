"""What a learner makes of the answers. Rows count within the pool."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from datc.answers.answer import Answers
from datc.answers.constraints import Constraints


class Accuracy(NamedTuple):
    """A share of series in the right group, as estimated, and its interval."""

    estimate: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Posterior:
    """The groups of the pool, given a set of answers."""

    embedding: np.ndarray  # (n, d)
    centres: np.ndarray  # (clusters, d)
    probabilities: np.ndarray  # (n, clusters)
    believed: Constraints  # from the pair answers that the learner does not doubt
    placed: dict[int, int] = field(default_factory=dict)  # the cluster that answers give a row
    n_kinds: int | None = None  # that the answers show, if they disagree with the given number
    view_weights: dict[str, float] = field(default_factory=dict)
    clusters: dict[str, int] = field(default_factory=dict)  # of each group's identity
    overruled: frozenset[int] = frozenset()  # the rows whose group answer is not believed
    # As how many checks its mean confidence counts; 0 if that is no estimate of the accuracy.
    credit: float = 0.0
    # (clusters, clusters): the chance that two are one kind, if more than the answers tells.
    chance_same: np.ndarray | None = None
    error_rates: dict[str, float] = field(default_factory=dict)  # of each annotator, if fitted

    @cached_property
    def labels(self) -> np.ndarray:
        labels = self.probabilities.argmax(1)
        labels[list(self.placed)] = list(self.placed.values())
        return labels

    @property
    def confidence(self) -> np.ndarray:
        return np.take_along_axis(self.probabilities, self.labels[:, None], 1)[:, 0]

    @property
    def by_values(self) -> np.ndarray:
        """The probabilities as the network gives them, whatever was said of each series."""
        return self.probabilities

    def distances_to(self, cluster: int) -> np.ndarray:
        return np.linalg.norm(self.embedding - self.centres[cluster], axis=1)


def locate_groups(labels: np.ndarray, answers: Answers) -> dict[str, int]:
    """Each group's cluster: where most of its series lie."""
    answered = defaultdict(list)
    for row, group, _ in answers.groups:
        if group:
            answered[group].append(row)
    members = {group: list(rows) for group, rows in answers.exemplars} | answered
    return {group: int(np.bincount(labels[rows]).argmax()) for group, rows in members.items()}
