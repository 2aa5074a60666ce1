"""Deep embedded clustering."""

from dataclasses import dataclass
from typing import Any, ClassVar

from datc.baselines.autoencoders import AUTOENCODERS, default_schedule, pretrained_network
from datc.baselines.base import Baseline
from datc.baselines.objective import Job, SelfTraining
from datc.baselines.schedule import FullSchedule
from datc.data.parameters import one_of


@dataclass(repr=False, eq=False, kw_only=True)
class DEC(Baseline):
    """Deep embedded clustering (Xie, Girshick and Farhadi 2016).

    Pretrains an autoencoder, finds centres by k-means, drops the decoder and minimises KL(p‖q).
    Unlike the paper, it pretrains all layers at once and uses Adam.

    Parameters
    ----------
    autoencoder : "conv_lstm" or "dense", default="conv_lstm"
        The network and schedule of DATC-CT, or the paper's d-500-500-2000-10.
    n_clusters, schedule, normalize, device, random_state, verbose
        See `Baseline`, which also has the attributes that all methods share.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, 32 or 10)
    """

    autoencoder: str = "conv_lstm"

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **Baseline._parameter_constraints,
        "autoencoder": [one_of(*AUTOENCODERS)],
    }

    def _defaults(self, n_series: int) -> FullSchedule:
        return default_schedule(self.autoencoder, n_series)

    def _objective(self, job: Job) -> SelfTraining:
        network, _ = pretrained_network(self.autoencoder, job)
        return SelfTraining(job, network)
