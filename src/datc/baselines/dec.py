"""Deep embedded clustering."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

import numpy as np
import torch

from datc.baselines.autoencoders import AUTOENCODERS, default_plan, pretrained_network
from datc.baselines.base import Baseline
from datc.baselines.objective import Job, SelfTraining
from datc.baselines.schedule import Plan, Schedule
from datc.data.parameters import one_of


@dataclass(repr=False, eq=False)
class DEC(Baseline):
    """Deep embedded clustering (Xie, Girshick and Farhadi 2016).

    Pretrains an autoencoder, finds centres by k-means, drops the decoder and minimises KL(p‖q).
    Unlike the paper, it pretrains all layers at once and uses Adam.

    Parameters
    ----------
    n_clusters : int, default=2
    autoencoder : "conv_lstm" or "dense", default="conv_lstm"
        The network and schedule of DATC-CT, or the paper's d-500-500-2000-10.
    schedule : Schedule, optional
        Steps, batch sizes and learning rates.
    normalize : bool, default=True
        Z-normalise each channel of each series.
    device : str or torch.device, default="auto"
    random_state : int, RandomState or None, default=None
    verbose : bool or "auto", default="auto"

    Attributes
    ----------
    labels_ : ndarray of shape (n_series,)
    n_clusters_ : int
    cluster_centers_ : ndarray of shape (n_clusters, 32 or 10)
    history_ : list of dict
        The phase, step and loss terms of every training step.

    Examples
    --------
    >>> y = np.arange(20) % 2
    >>> X = np.sin(np.outer(1 + y, np.linspace(0, 9, 32)))
    >>> X += np.random.default_rng(0).normal(0, 0.05, X.shape)
    >>> brief = Schedule(pretrain_steps=5, steps=5)
    >>> model = DEC(2, schedule=brief, random_state=0).fit(X)
    >>> model.score(X, y)
    1.0
    """

    n_clusters: int = 2
    _: KW_ONLY
    autoencoder: str = "conv_lstm"
    schedule: Schedule | None = None
    normalize: bool = True
    device: str | torch.device = "auto"
    random_state: int | np.random.RandomState | None = None
    verbose: bool | str = "auto"

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **Baseline._parameter_constraints,
        "autoencoder": [one_of(*AUTOENCODERS)],
    }

    def _defaults(self, n_series: int) -> Plan:
        return default_plan(self.autoencoder, n_series)

    def _objective(self, job: Job) -> SelfTraining:
        network, _ = pretrained_network(self.autoencoder, job)
        return SelfTraining(job, network)
