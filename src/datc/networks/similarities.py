"""DTC's four distances between latent sequences.

Each takes two tensors of shape (..., steps, channels) that broadcast, and adds up the channels.
"""

from collections.abc import Callable

import torch
from torch import Tensor

_TINY = 1e-12  # a root has no slope at 0, and a constant sequence has no spread to divide by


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
