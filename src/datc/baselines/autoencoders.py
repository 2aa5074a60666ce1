"""The two pretrained autoencoders that DEC, IDEC, SDCN and Auto-CB start from."""

import math
from collections.abc import Sequence

import numpy as np
from torch import Tensor, nn

from datc.baselines.objective import Job
from datc.baselines.schedule import FullSchedule
from datc.networks.clustering import ClusterNetwork
from datc.networks.conv_lstm import ConvLSTMDecoder, ConvLSTMEncoder
from datc.networks.dense import WIDTHS, DenseDecoder, DenseEncoder
from datc.training.loop import unit_scale

AUTOENCODERS = ("conv_lstm", "dense")
MAX_DENSE_VALUES = 50_000  # each one costs 1,000 weights, and Adam three more copies of those


def default_schedule(autoencoder: str, n_series: int) -> FullSchedule:
    if autoencoder == "conv_lstm":  # the schedule of DATC-CT
        return FullSchedule(
            pretrain_learning_rate=2e-3, centre_learning_rate=1e-2, refresh_steps=10
        )
    # The published 30 passes, with smaller batches where 256 would make them too few steps.
    batch_size = int(np.clip(n_series // 10, 32, 256))
    steps = int(np.clip(math.ceil(30 * n_series / batch_size), 300, 1200))
    # Adam's first full steps would undo the pretraining, and its last would leave noise.
    return FullSchedule(
        pretrain_steps=steps, pretrain_batch_size=batch_size, batch_size=batch_size, ramp=0.2
    )


def pretrained_dense(
    job: Job, widths: Sequence[int] = WIDTHS
) -> tuple[DenseEncoder, DenseDecoder, Tensor]:
    """Both halves, and the embedding of all series."""
    shape = job.inputs.n_channels, job.inputs.length
    if math.prod(shape) > MAX_DENSE_VALUES:
        raise ValueError(
            f"X has series of {shape[0]} × {shape[1]:,} values, and the dense autoencoder takes up "
            f"to {MAX_DENSE_VALUES:,}. Average them down, or use a convolutional method."
        )
    encoder = job.run.build(DenseEncoder, *shape, widths)
    decoder = job.run.build(DenseDecoder, *shape, widths)
    return encoder, decoder, job.pretrain(encoder, decoder)


def pretrained_network(autoencoder: str, job: Job) -> tuple[ClusterNetwork, nn.Module]:
    """An encoder with k-means centres in its latent space, and its decoder."""
    if autoencoder == "dense":
        dense_encoder, dense_decoder, z = pretrained_dense(job)
        return ClusterNetwork(dense_encoder, job.kmeans(z)), dense_decoder
    shape = job.inputs.n_channels, job.inputs.length
    encoder = job.run.build(ConvLSTMEncoder, *shape)
    decoder = job.run.build(ConvLSTMDecoder, *shape)
    z = job.pretrain(encoder, decoder)
    encoder.scale = unit_scale(z)
    return ClusterNetwork(encoder, job.kmeans(z * encoder.scale)), decoder
