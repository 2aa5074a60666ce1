"""What an interview is given to work with."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from datc.active.inquiry import Strategy
from datc.active.learner import Encoder
from datc.assessment import Assessment
from datc.data.panel import Panel
from datc.data.preparation import Preparation
from datc.networks.clustering import ClusterNetwork
from datc.training.losses import PublishedLoss
from datc.training.run import Run


@dataclass(frozen=True)
class Settings:
    """The checked data and parameters of one fit."""

    panel: Panel
    preparation: Preparation
    run: Run
    n_clusters: int | None  # None: find out
    budget: int | None
    question: str
    encoder: Encoder
    strategy: Strategy
    loss: PublishedLoss
    # A network's cluster for each series and its chance, just as `predict` will find them.
    label: Callable[[ClusterNetwork, Panel, Run], Assessment]
    # The same before a cluster is chosen: for runs of series, all chances and the strangeness.
    chances: Callable[[ClusterNetwork, Panel, Run], Iterator[list[np.ndarray]]]
    # Series of an earlier model. They are learnt from as rows after those of X, and never shown.
    carried: Sequence[np.ndarray] = ()

    def series(self, row: int) -> np.ndarray:
        return self.panel[row] if row < len(self.panel) else self.carried[row - len(self.panel)]
