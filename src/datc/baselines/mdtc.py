"""Deep clustering of multivariate series with MCBAM attention."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, cast

import numpy as np
import torch

from datc.baselines.base import Baseline
from datc.baselines.objective import Job, JointTraining
from datc.baselines.schedule import FullSchedule
from datc.data.parameters import NOT_NEGATIVE, POSITIVE_COUNT, one_of
from datc.networks.mdtc import ATTENTIONS, MDTCDecoder, MDTCEncoder, MDTCNetwork
from datc.training.inputs import Inputs
from datc.training.loop import freeze_batch_norm, unit_scale

_MAX_MAGNIFICATION = 1e4
_AUTO_STEPS = 64
_AUTO_WINDOWS = 21  # gives the paper's best window, 15, on its series of 315 steps


class Gates(NamedTuple):
    """MDTC's attention for some series. A gate that the chosen kind lacks is all ones."""

    features: np.ndarray  # (n_series, 64), on the convolution's filters
    steps: np.ndarray  # (n_series, length)
    period_logits: np.ndarray  # (n_series, length), what MCBAM adds to the logit of `steps`


@dataclass(repr=False, eq=False, kw_only=True)
class MDTC(Baseline):
    """Deep clustering of multivariate series (Zhang, Zhang, Quan and Nan 2023), reconstructed.

    An autoencoder of convolutions, attention and LSTMs is pretrained and then minimises
    MSE + γ·KL(p‖q). The paper's formulas were not available: the layer sizes, the temporal part
    of MCBAM, the loss weight and the schedule are this package's own.

    Parameters
    ----------
    attention : "none", "se", "cbam" or "mcbam", default="mcbam"
    attention_in : "encoder" or "decoder", default="encoder"
        The paper's introduction says decoder, where it reaches the latent only by its gradient.
    window : int or "auto", default="auto"
        MCBAM's pooling length w, in steps of the series; "auto" is a 21st of them. 1 gives CBAM,
        and any other covers at least two pooled steps.
    kernel_sizes : pair of odd int, default=(1, 5)
    latent_width : int, default=32
        Channels of the latent sequence. The paper has 1, which is too narrow for many channels.
    pooling : int or "auto", default="auto"
        Steps that are averaged into one before the network. The paper has 1; "auto" is the least
        that leaves at most 64.
    gamma : float, default=0.1
        The weight of the clustering term.
    normalize : bool or "auto", default="auto"
        True is the paper's: each channel of each series is scaled to [−2, 2], which erases its
        level and amplitude. "auto" does so only where there is one channel.
    n_clusters, schedule, device, random_state, verbose
        See `Baseline`, which also has the attributes that all methods share.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, pooled steps × latent_width)

    Examples
    --------
    >>> from datc.baselines import Schedule
    >>> y = np.arange(20) % 2
    >>> X = np.sin(np.outer(1 + y, np.linspace(0, 9, 32)))
    >>> X += np.random.default_rng(0).normal(0, 0.05, X.shape)
    >>> brief = Schedule(pretrain_steps=5, steps=5)
    >>> model = MDTC(2, schedule=brief, random_state=0).fit(X)
    >>> model.score(X, y)
    1.0
    >>> model.attention_gates(X[:3]).steps.shape
    (3, 32)
    """

    attention: str = "mcbam"
    attention_in: str = "encoder"
    window: int | str = "auto"
    kernel_sizes: Sequence[int] = (1, 5)
    latent_width: int = 32
    pooling: int | str = "auto"
    gamma: float = 0.1

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **Baseline._parameter_constraints,
        "attention": [one_of(*ATTENTIONS)],
        "attention_in": [one_of("encoder", "decoder")],
        "window": [POSITIVE_COUNT, one_of("auto")],
        "kernel_sizes": [tuple, list],
        "latent_width": [POSITIVE_COUNT],
        "pooling": [POSITIVE_COUNT, one_of("auto")],
        "gamma": [NOT_NEGATIVE],
    }

    @torch.no_grad()
    def attention_gates(self, X: Any) -> Gates:
        """What the attention layer makes of each series, ready to plot.

        Returns
        -------
        Gates
            `features` (n_series, 64) and `steps` (n_series, length) are weights in (0, 1], and
            `period_logits` (n_series, length) is constant within each of MCBAM's windows. The
            length is that of the fitted series.
        """
        inputs = Inputs(*self._check_new(X), torch.device("cpu"))
        network = cast(MDTCNetwork, self._network)
        parts = inputs.map_each(network.attention_weights)
        features, *over_time = (part.flatten(1).numpy() for part in parts)
        pooled_step = np.arange(inputs.length) // network.encoder.pooling
        return Gates(features, *(part[:, pooled_step] for part in over_time))

    def check_parameters(self) -> None:
        super().check_parameters()
        sizes = self.kernel_sizes
        if len(sizes) != 2 or any(size % 2 == 0 for size in sizes):
            raise ValueError(f"kernel_sizes={sizes!r} must be two odd integers, such as (1, 5).")

    def _defaults(self, n_series: int) -> FullSchedule:
        return FullSchedule(
            # 300 steps fit one channel, but leave much of several unlearnt.
            pretrain_steps=min(300 * self._preparation.n_channels, 1000),
            pretrain_learning_rate=3e-3,
            steps=200,
            batch_size=32,
            learning_rate=1e-4,
            refresh_steps=max(10, math.ceil(n_series / 32)),
            ramp=0.1,
        )

    def _objective(self, job: Job) -> JointTraining:
        length = job.inputs.length
        pooling = math.ceil(length / _AUTO_STEPS) if self.pooling == "auto" else int(self.pooling)
        pooling = min(pooling, length)
        window = length / _AUTO_WINDOWS if self.window == "auto" else int(self.window)
        window = 1 if self.window == 1 else max(2, round(window / pooling))
        kinds = {"encoder": "none", "decoder": "none", self.attention_in: self.attention}
        sizes = job.inputs.n_channels, self.kernel_sizes, self.latent_width
        encoder = job.run.build(
            MDTCEncoder, *sizes, kinds["encoder"], window, pooling, self._preparation.normalize
        )
        decoder = job.run.build(MDTCDecoder, *sizes, kinds["decoder"], window)
        z = job.pretrain(encoder, decoder, encoder.preprocess)
        freeze_batch_norm(decoder)
        # Capped, or among equal series it would blow rounding errors up into clusters.
        encoder.scale = unit_scale(z - z.mean(0)).minimum(_MAX_MAGNIFICATION * unit_scale(z))
        network = MDTCNetwork(encoder, job.kmeans(z * encoder.scale), decoder)
        return JointTraining(job, network, decoder, self.gamma, encoder.preprocess)
