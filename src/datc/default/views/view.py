"""A view: one way to see series as alike. A frozen front, a bottleneck and a neighbour graph.

None needs a gradient: the bottleneck is a linear autoencoder, fitted in closed form.
"""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from datc.default.views.bands import band_energies
from datc.networks.clustering import Batch
from datc.networks.tracing import is_traced
from datc.training.run import Run

CODE_SIZE = 32
LIFT = 0.25
_FAR_SIZE, _FAR_LIFT = 64, 2.0
_NEIGHBOURS = 10


def read_signal(batch: Batch, source: str) -> Tensor:
    """What a front gets to see of the series, of shape (n, channels, steps)."""
    values, level, scale, length, _ = batch
    match source:
        case "shape":
            return values
        case "data":
            return torch.addcmul(level, values, scale)
        case "units":  # squashed, or one huge series would be all that a bottleneck keeps
            return squashed(torch.addcmul(level, values, scale))
        case "bands":
            return band_energies(batch)
        case "level":
            return level + scale * values.mean(2, keepdim=True)
        case "scale":
            return (scale * values.std(2, correction=0, keepdim=True) + 1e-3).log()
    return length.log()[:, None, None]


def squashed(values: Tensor) -> Tensor:
    """4·asinh(values / 4), by its logarithm, which torch computes several times as fast."""
    size = values.abs().div_(4)
    return size.square().add_(1).sqrt_().add_(size).log_().mul_(4).copysign_(values)


class Front(nn.Module):
    """The features of several frozen layers, on a run of channels of one signal."""

    def __init__(self, layers: list[nn.Module], source: str, channels: tuple[int, int]) -> None:
        super().__init__()
        self.layers, self.source, self.channels = nn.ModuleList(layers), source, channels

    def forward(self, signal: Tensor) -> Tensor:
        signal = signal[:, slice(*self.channels)]
        return torch.cat([layer(signal) for layer in self.layers], 1)


def run_fronts(
    fronts: Iterable[Front], batch: Batch, each: Callable[..., Iterable[Tensor]] = map
) -> list[Tensor]:
    """`each` is called like `map`, and may share the fronts between threads."""
    fronts = list(fronts)
    signals = {source: read_signal(batch, source) for source in {one.source for one in fronts}}
    return list(each(lambda front: front(signals[front.source]), fronts))


class Trace(NamedTuple):
    """Where series lie in a space of centred features, of which only some axes are kept."""

    coordinates: Tensor  # (n, axes), on orthonormal axes
    size: Tensor  # (n,), the squared length with all that the axes leave out


class Bottleneck(nn.Module):
    """The encoder half of a linear autoencoder. Its codes lie on the unit sphere.

    They are first lifted off the plane. A small `lift` only keeps a series near the mean from
    having an arbitrary direction. A large one keeps how far out a series lies.
    """

    unit: Tensor

    def __init__(
        self, mean: Tensor, projection: Tensor, unit: Tensor | None, lift: float = LIFT
    ) -> None:
        super().__init__()
        self.lift = lift
        self.mean, self.projection = nn.Buffer(mean), nn.Buffer(projection)
        self.register_buffer("unit", unit)  # of each feature; only `trace` needs it

    def forward(self, features: Tensor) -> Tensor:
        return F.normalize(F.pad((features - self.mean) @ self.projection, (0, 1), value=self.lift))

    def trace(self, features: Tensor) -> Trace:
        """What a code throws away: how far out a series lies, and how much is not encoded."""
        standard = (features - self.mean).div_(self.unit)
        axes = F.normalize(self.projection * self.unit[:, None], dim=0)
        return Trace(standard @ axes, standard.square_().sum(1))


def nearest(codes: Tensor, known: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Each code's nearest known codes, and weights that fall from 1 to 1/e at the farthest."""
    cosines, rows = largest_products(codes, known, count)
    distances = (1 - cosines).clamp(min=0)
    return rows, torch.exp(-distances / (distances[:, -1:] + 1e-5))


def largest_products(
    vectors: Tensor, known: Tensor, count: int, hidden: Callable[[slice], Tensor] | None = None
) -> tuple[Tensor, Tensor]:
    """Each vector's largest products with the known ones, in falling order, and their rows.

    `hidden` gives, for a run of the vectors, a mask of the products that come last.
    """
    if is_traced():
        return (vectors @ known.T).topk(count)
    at_once = (2**19 if vectors.device.type == "cpu" else 2**26) // len(known) + 1
    found = []
    for start in range(0, len(vectors), at_once):
        run = slice(start, start + at_once)
        table = vectors[run] @ known.T
        found.append(
            _largest(table.masked_fill_(hidden(run), -math.inf) if hidden else table, count)
        )
    products, rows = (torch.cat(part) for part in zip(*found, strict=True))
    return products, rows


def _largest(table: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """`topk` of each row, several times faster: only the bundles with the highest peaks matter."""
    bundle = 8 if table.shape[1] < 2048 else 16
    width = table.shape[1] // bundle
    if width < 4 * count or table.device.type != "cpu":
        return table.topk(count)
    bundled = bundle * width
    peaks = table[:, :bundled].unflatten(1, (bundle, width)).amax(1)
    # By NumPy, which sorts with the processor's vector instructions as torch does not.
    best = torch.from_numpy(peaks.numpy(force=True).argpartition(-count, 1)[:, -count:])
    columns = (best[..., None] + torch.arange(0, bundled, width)).flatten(1)
    rest = torch.arange(bundled, table.shape[1]).expand(len(table), -1)
    columns = torch.cat([columns, rest], 1)
    order = table.gather(1, columns).numpy(force=True).argsort(1)[:, -count:]
    columns = columns.gather(1, torch.from_numpy(order).flip(1))
    return table.gather(1, columns), columns


class NeighbourMap(nn.Module):
    """Places a code among the smooth coordinates of the known codes' neighbour graph."""

    def __init__(self, known: Tensor, coordinates: Tensor, count: int) -> None:
        super().__init__()
        self.known, self.coordinates, self.count = nn.Buffer(known), nn.Buffer(coordinates), count

    def forward(self, codes: Tensor) -> Tensor:
        return self.blend(*nearest(codes, self.known, self.count))

    def blend(self, rows: Tensor, weights: Tensor) -> Tensor:
        # The farthest neighbour weighs nothing, so a tie for its place does not matter.
        weights = weights - 1 / math.e
        blended = F.embedding_bag(rows, self.coordinates, per_sample_weights=weights, mode="sum")
        return F.normalize(blended)


class View(nn.Module):
    """Features to unit codes: the bottleneck's, then any graph's, then any of how far out."""

    def __init__(
        self,
        front: Front,
        bottleneck: Bottleneck,
        graph: NeighbourMap | None,
        far: Bottleneck | None,
    ) -> None:
        super().__init__()
        self.front, self.bottleneck, self.graph, self.far = front, bottleneck, graph, far

    def forward(self, features: Tensor) -> list[Tensor]:
        code = self.bottleneck(features)
        further = (self.graph, code), (self.far, features)
        return [code, *(part(given) for part, given in further if part is not None)]


def run_views(views: list[View], features: list[Tensor]) -> list[Tensor]:
    """The codes of all the views, in their order."""
    return [code for view, part in zip(views, features, strict=True) for code in view(part)]


def trace_views(views: list[View], features: list[Tensor]) -> list[Trace]:
    return [view.bottleneck.trace(part) for view, part in zip(views, features, strict=True)]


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


def fit_bottlenecks(
    features: Tensor,
    run: Run,
    standardise: bool,
    whitening: float,
    size: int = CODE_SIZE,
    far: bool = False,
) -> tuple[Bottleneck, Bottleneck | None]:
    """The best linear autoencoder, whose weaker directions are raised by `whitening` (0 to 1).

    With `far` there is a second, which keeps more directions and how far out a series lies.
    That is what sets a rare kind apart.
    """
    mean = features.mean(0)
    centred = features - mean
    unit = torch.ones_like(mean)
    if standardise:
        deviation = centred.square().mean(0).sqrt()
        typical = deviation.mean()
        # A count that never varied among few series may differ in the next, which is not odd.
        unit = deviation.where(deviation > 1e-6, typical) + 0.01 * typical + 1e-4
        centred /= unit
    variances, axes = principal_axes(centred, _FAR_SIZE if far else size, run)
    # Directions that hold only rounding are dropped, not whitened.
    real = variances > 1e-6 * variances[0] + 1e-9 * (mean / unit).square().mean() + 1e-12

    def scaled(gain: Tensor, lift: float) -> Bottleneck:
        gain = gain / (gain.square() * variances[: len(gain)]).sum().sqrt().clamp(min=1e-12)
        return Bottleneck(mean, axes[:, : len(gain)] * gain / unit[:, None], unit, lift)

    whitened = real * variances.clamp(min=1e-12) ** (-whitening / 2)
    return scaled(whitened[:size], LIFT), scaled(real.to(mean), _FAR_LIFT) if far else None


def draw_graph_start(n: int, run: Run) -> Tensor:
    """Random coordinates for n series, from which `fit_graph` sets out."""
    return run.tensor(run.rng.normal(size=(n, min(CODE_SIZE, (n + 1) // 2))))


def fit_graph(codes: Tensor, start: Tensor) -> tuple[NeighbourMap, Tensor]:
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
