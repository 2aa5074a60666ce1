"""The network of Madiraju et al. (2018), whose latent is a short sequence, and its four distances.

A distance takes two tensors of shape (..., steps, channels) that broadcast, and adds up the
channels.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from datc.networks.clustering import ClusterNetwork
from datc.networks.layers import SummedBiLSTM, pad_to_multiple

_KERNEL = 10
_SLOPE = 0.3  # of the Leaky ReLU; torch's 0.01 would erase the negative half of the latent
_TINY = 1e-12  # a root has no slope at 0, and a constant sequence has no spread to divide by


class DTCEncoder(nn.Module):
    """(n, channels, length) to (n, ⌈length / pooling⌉, latent_width)."""

    def __init__(self, channels: int, pooling: int, latent_width: int = 1) -> None:
        super().__init__()
        self.channels, self.pooling, self.latent_width = channels, pooling, latent_width
        self.convolution = nn.Conv1d(channels, 50, _KERNEL)
        self.first, self.second = SummedBiLSTM(50, 50), SummedBiLSTM(50, latent_width)

    def forward(self, x: Tensor) -> Tensor:
        x = F.pad(pad_to_multiple(x, self.pooling), ((_KERNEL - 1) // 2, _KERNEL // 2))
        # Pooling first gives the same result on fewer values, as Leaky ReLU keeps their order.
        pooled = F.leaky_relu(F.max_pool1d(self.convolution(x), self.pooling), _SLOPE)
        states = F.leaky_relu(self.first(pooled.mT), _SLOPE)
        return F.leaky_relu(self.second(states), _SLOPE)


class DTCDecoder(nn.Module):
    """A latent sequence back to (n, channels, length)."""

    def __init__(self, channels: int, length: int, pooling: int, latent_width: int = 1) -> None:
        super().__init__()
        self.length, self.pooling = length, pooling
        self.convolution = nn.ConvTranspose1d(
            latent_width, channels, _KERNEL, padding=(_KERNEL - 1) // 2
        )

    def forward(self, z: Tensor) -> Tensor:
        return self.convolution(z.mT.repeat_interleave(self.pooling, 2))[..., : self.length]


class DTCNetwork(ClusterNetwork):
    """Centres that are sequences too, compared by one of DTC's distances."""

    def __init__(self, encoder: nn.Module, centres: Tensor, similarity: str) -> None:
        super().__init__(encoder, centres)
        self.similarity = similarity

    def log_assign(self, z: Tensor) -> Tensor:
        """log q of latent sequences, which may come flattened. The distance is not squared."""
        sequences = z.reshape(z.shape[0], 1, *self.centres.shape[1:])
        return (-SIMILARITIES[self.similarity](sequences, self.centres).log1p()).log_softmax(1)


def euclidean(x: Tensor, y: Tensor) -> Tensor:
    return _norm(x - y).sum(-1)


def complexity_invariant(x: Tensor, y: Tensor) -> Tensor:
    """The Euclidean distance, times the ratio of the rougher sequence to the smoother."""
    first, second = _norm(x.diff(dim=-2)), _norm(y.diff(dim=-2))
    return (_norm(x - y) * first.maximum(second) / first.minimum(second)).sum(-1)


def correlation(x: Tensor, y: Tensor) -> Tensor:
    """√(2(1 − ρ)), found as a distance between unit vectors so that ρ cannot leave [−1, 1]."""
    return euclidean(_standardised(x), _standardised(y))


def autocorrelation(x: Tensor, y: Tensor) -> Tensor:
    """The distance between autocorrelation functions, with weights that fall with the lag."""
    weights = torch.linspace(1, 0, x.shape[-2], device=x.device, dtype=x.dtype).sqrt()[:, None]
    return euclidean(weights * _by_lag(x), weights * _by_lag(y))


SIMILARITIES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "eucl": euclidean,
    "cid": complexity_invariant,
    "cor": correlation,
    "acf": autocorrelation,
}


def _norm(x: Tensor) -> Tensor:
    return (x.square().sum(-2) + _TINY).sqrt()


def _standardised(x: Tensor) -> Tensor:
    centred = x - x.mean(-2, keepdim=True)
    return centred / _norm(centred).unsqueeze(-2)


def _by_lag(x: Tensor) -> Tensor:
    steps = x.shape[-2]
    spectrum = torch.fft.rfft(_standardised(x), 2 * steps, dim=-2)  # padded, so lags do not wrap
    return torch.fft.irfft(spectrum * spectrum.conj(), 2 * steps, dim=-2)[..., :steps, :]
