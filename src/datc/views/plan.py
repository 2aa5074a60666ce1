"""Which views the default encoder has, and how far each is trusted before any answer."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from torch import Tensor, nn

from datc.networks.clustering import Batch
from datc.training.inputs import Inputs
from datc.training.run import Run
from datc.views.fronts.convolutions import draw_convolutions
from datc.views.fronts.landmarks import ShiftDistances, WarpDistances
from datc.views.fronts.plain import Harmonics, Outline, Spectrum
from datc.views.fronts.shapelets import draw_shapelets
from datc.views.view import CODE_SIZE, Front, read_signal

GRAPH_TRUST = 1.5  # of a view's graph, against its bottleneck
NARROW_TRUST = 0.6  # of all views of a single channel or number together
_CHANNEL_GROUPS = 16
_FILTERS = 96  # in each bank


class Plan(NamedTuple):
    name: str
    front: Front
    trust: float  # 0 for a narrow view, which has no graph
    standardise: bool = False
    whitening: float = 0.4
    size: int = CODE_SIZE


def plan_views(inputs: Inputs, run: Run) -> Iterator[Plan]:
    """The built-in views that these series call for, with their fronts drawn."""
    n_channels, rng = inputs.n_channels, run.rng
    sample = inputs.batch(
        run.sample(len(inputs), max(8, min(64, 2**24 // inputs.length // n_channels)))
    )
    numbers = dict(zip(_NUMBERS, inputs.map_each(_numbers), strict=True))
    steps = min(256, max(4096 // n_channels, 8))

    def front(source: str, *layers: nn.Module) -> Front:
        return Front(list(layers), source, (0, n_channels))

    shape = sample.values
    yield Plan(
        "filters", front("shape", *draw_convolutions(shape, _FILTERS, rng)), 4, standardise=True
    )
    yield Plan("shapelets", front("shape", *draw_shapelets(shape, rng)), 2, standardise=True)
    yield Plan("shifts", front("shape", ShiftDistances.draw(shape)), 1)
    yield Plan("warps", front("shape", WarpDistances.draw(shape)), 1)
    yield Plan("values", front("shape", Outline(steps)), 0.5)
    yield Plan("details", front("shape", Outline(steps)), 0.3, whitening=1, size=2 * CODE_SIZE)
    yield Plan("spectrum", front("shape", Spectrum(steps)), 0.3)
    if max(_variation(numbers["level"]), _variation(numbers["scale"])) > 0.02:
        units = read_signal(sample, "units")
        count = _FILTERS // 2 if n_channels == 1 else _FILTERS  # one channel has less to find
        filters = front("units", *draw_convolutions(units, count, rng))
        yield Plan("filters in units", filters, 4, standardise=True)
        yield Plan("warps in units", front("units", WarpDistances.draw(units)), 2)
        yield Plan("values in units", front("units", Outline(steps)), 0.5)
    edges = np.linspace(0, n_channels, min(n_channels, _CHANNEL_GROUPS) + 1).astype(int).tolist()
    groups = list(pairwise(edges)) if n_channels > 1 else []
    for source, values in numbers.items():
        for first, end in [(0, values.shape[1]), *(groups if source != "length" else [])]:
            if _variation(values[:, first:end]) > 1e-3:
                waves = Front([Harmonics.draw(values[:, first:end])], source, (first, end))
                whole = end - first == values.shape[1]
                name = source if whole else f"{source} of {_named(first, end)}"
                yield Plan(name, waves, 0.4 * (whole and source != "length"), whitening=0)
    for first, end in groups:
        steps = max(64 // (end - first), 8)
        for name, layer in (("values", Outline(steps)), ("spectrum", Spectrum(steps))):
            one = Front([layer], "shape", (first, end))
            yield Plan(f"{name} of {_named(first, end)}", one, 0, whitening=0, size=CODE_SIZE // 2)


_NUMBERS = ("level", "scale", "length")


def _numbers(batch: Batch) -> list[Tensor]:
    return [read_signal(batch, source) for source in _NUMBERS]


def _variation(values: Tensor) -> float:
    return float(values.std(0, correction=0).max())


def _named(first: int, end: int) -> str:
    return f"channel {first}" if end == first + 1 else f"channels {first} to {end - 1}"
