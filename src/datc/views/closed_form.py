"""Pretraining that needs no gradient: linear autoencoders and neighbour graphs."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional as F

from datc.training.run import Run
from datc.views.view import CODE_SIZE, Bottleneck, NeighbourMap, nearest

_NEIGHBOURS = 10


def principal_axes(centred: Tensor, count: int, run: Run) -> tuple[Tensor, Tensor]:
    """The variances and directions that best reconstruct the rows, largest first."""
    if centred.shape[1] <= 6 * count:
        wide = centred.double()  # whitening magnifies the rounding in the smallest variances
        variances, axes = torch.linalg.eigh(wide.T @ wide)
    else:
        start = run.tensor(run.rng.normal(size=(centred.shape[1], count + 8)))
        variances, axes = _leading(lambda v: centred.T @ (centred @ v), start, 2, 1)
    variances, axes = variances.flip(0)[:count], axes.flip(1)[:, :count]
    return (variances / len(centred)).clamp(min=0).to(centred), axes.to(centred)


def fit_bottleneck(
    features: Tensor, run: Run, standardise: bool, whitening: float, size: int = CODE_SIZE
) -> Bottleneck:
    """The best linear autoencoder, whose weaker directions are raised by `whitening` (0 to 1)."""
    mean = features.mean(0)
    centred = features - mean
    unit = torch.ones_like(mean)
    if standardise:
        deviation = centred.square().mean(0).sqrt()
        typical = deviation.mean()
        # A count that never varied among few series may differ in the next, which is not odd.
        unit = deviation.where(deviation > 1e-6, typical) + 0.01 * typical + 1e-4
        centred /= unit
    variances, axes = principal_axes(centred, size, run)
    # Directions that hold only rounding are dropped, not whitened.
    real = variances > 1e-6 * variances[0] + 1e-9 * (mean / unit).square().mean() + 1e-12
    gain = real * variances.clamp(min=1e-12) ** (-whitening / 2)
    gain /= (gain.square() * variances).sum().sqrt().clamp(min=1e-12)
    return Bottleneck(mean, axes * gain / unit[:, None], unit)


def fit_graph(codes: Tensor, run: Run) -> tuple[NeighbourMap, Tensor]:
    """A map to coordinates in which series that a chain of neighbours joins lie close.

    Also returns the coordinates of these codes.
    """
    n = len(codes)
    count = min(_NEIGHBOURS, max(n // 5, 2)) + 1
    rows, weights = nearest(codes, codes, min(count, n))
    own = torch.arange(n, device=codes.device).repeat_interleave(rows.shape[1])
    heads, order = torch.cat([own, rows.flatten()]).sort(stable=True)
    tails, strength = torch.cat([rows.flatten(), own])[order], weights.flatten().repeat(2)[order]
    starts = torch.searchsorted(heads, torch.arange(n, device=codes.device))

    def spread(values: Tensor) -> Tensor:
        return F.embedding_bag(tails, values, starts, per_sample_weights=strength, mode="sum")

    scale = spread(codes.new_ones(n, 1))[:, 0].rsqrt()
    strength = strength * scale[heads] * scale[tails]
    start = run.tensor(run.rng.normal(size=(n, min(CODE_SIZE, (n + 1) // 2))))
    # The lazy walk has no negative eigenvalues that could pass for large ones.
    lazy, vectors = _leading(lambda v: spread(v).lerp_(v, 0.35), start, 3, 12)
    coordinates = F.normalize(vectors / (1.02 - (lazy - 0.35) / 0.65))
    graph = NeighbourMap(codes, coordinates, rows.shape[1])
    return graph, graph.blend(rows, weights)


def _leading(
    multiply: Callable[[Tensor], Tensor], basis: Tensor, rounds: int, power: int
) -> tuple[Tensor, Tensor]:
    """The leading eigenpairs of a symmetric operator by subspace iteration, in rising order."""
    for _ in range(rounds):
        for _ in range(power):
            basis = multiply(basis)
        basis = torch.linalg.qr(basis).Q.contiguous()
    values, rotation = torch.linalg.eigh(basis.T @ multiply(basis))
    return values, basis @ rotation
