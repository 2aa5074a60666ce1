"""Improved deep embedded clustering."""

from dataclasses import dataclass
from typing import Any, ClassVar

from datc.baselines.autoencoders import AUTOENCODERS, default_schedule, pretrained_network
from datc.baselines.base import Baseline
from datc.baselines.objective import Job, JointTraining
from datc.baselines.schedule import FullSchedule
from datc.data.parameters import NOT_NEGATIVE, one_of


@dataclass(repr=False, eq=False, kw_only=True)
class IDEC(Baseline):
    """Improved deep embedded clustering (Guo, Gao, Liu and Yin 2017).

    DEC with the decoder kept: it minimises MSE + γ·KL(p‖q), and departs from its paper as `DEC`
    does.

    Parameters
    ----------
    autoencoder : "conv_lstm" or "dense", default="conv_lstm"
        The network and schedule of DATC-CT, or the paper's d-500-500-2000-10.
    gamma : float, default=0.1
        The weight of the clustering term.
    n_clusters, schedule, normalize, device, random_state, verbose
        See `Baseline`, which also has the attributes that all methods share.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, 32 or 10)
    """

    autoencoder: str = "conv_lstm"
    gamma: float = 0.1

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **Baseline._parameter_constraints,
        "autoencoder": [one_of(*AUTOENCODERS)],
        "gamma": [NOT_NEGATIVE],
    }

    def _defaults(self, n_series: int) -> FullSchedule:
        return default_schedule(self.autoencoder, n_series)

    def _objective(self, job: Job) -> JointTraining:
        return JointTraining(job, *pretrained_network(self.autoencoder, job), self.gamma)
