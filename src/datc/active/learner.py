"""What an encoder provides to the interview."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from datc.answers.answer import Answers
from datc.networks.clustering import ClusterNetwork
from datc.posterior.result import Posterior
from datc.training.inputs import Inputs
from datc.training.losses import PublishedLoss
from datc.training.run import Run


@dataclass(frozen=True)
class Task:
    """What a learner is set to do. Here and below, rows count within the pool, `inputs`."""

    inputs: Inputs
    n_clusters: int | None  # None: find out
    budget: int | None  # the number of answers, known ones included, at which asking will end
    loss: PublishedLoss
    transitivity: bool
    run: Run
    uniform: np.ndarray  # mask of the rows that were drawn without bias; the rest are odd ones


class Learner(Protocol):
    """Learns from all answers at once, any of which may change between two calls.

    A learner may also have:

    - `including(extra: Inputs) -> Learner`, the same with more rows after the pool. Without it,
      an answer about a series outside the pool means pretraining again.
    - `likeliest(answers, row)`, each group's (identity or None, surest rows, chance) for one
      series, likeliest first, if that can be had quicker than from `look`.
    - `concurrent = True`, if one thread may choose questions while another is in `look`.
    """

    def look(self, answers: Answers) -> Posterior:
        """Catch up with the answers, quickly enough for a person to wait."""

    def advance(self, answers: Answers) -> bool:
        """The strategy has run dry: change the posterior if possible, and say whether it did."""

    def draft(self, answers: Answers) -> ClusterNetwork:
        """A network that extends the posterior to series outside the pool."""

    def finish(self, answers: Answers) -> tuple[ClusterNetwork, Posterior]:
        """The final training."""


class Encoder(Protocol):
    """The `encoder` parameter: a set of options that can start a learner."""

    pool_size: int

    def pretrain(self, task: Task) -> Learner: ...
