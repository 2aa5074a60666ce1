"""The views of one fit: which the series call for, fitted to the pool once and then frozen."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from datc.default.views.bands import band_energies, oscillates
from datc.default.views.convolutions import draw_convolutions
from datc.default.views.familiarity import Familiarity
from datc.default.views.landmarks import ShiftDistances, WarpDistances
from datc.default.views.plain import Covariation, Harmonics, Outline, Quantiles, Spectrum
from datc.default.views.ranges import Summary, summarise
from datc.default.views.shapelets import draw_shapelets
from datc.default.views.sources import SourceViews
from datc.default.views.view import (
    CODE_SIZE,
    Front,
    Trace,
    View,
    draw_graph_start,
    fit_bottlenecks,
    fit_graph,
    read_signal,
    run_fronts,
    run_views,
    trace_views,
)
from datc.networks.clustering import Batch
from datc.training.inputs import Inputs
from datc.training.run import Run
from datc.training.threads import n_workers, spread

GRAPH_TRUST = 1.5  # of a view's graph, against its bottleneck
NARROW_TRUST = 0.6  # of all views of a single channel or number together
FAR_TRUST = 0.7  # of all codes of how far out together, against all the others
CENTRED_FROM, CENTRED_TRUST = 2, 2.0  # the trust from which a view is centred too, and the factor
SOURCE_TRUST = 4.0  # of the source itself
_COVARYING = range(3, 33)  # channels
_STEPS_A_CHANNEL = 8  # with fewer, a covariance matrix is mostly noise
_CHANNEL_GROUPS = 16
_FILTERS = 96  # in each bank


class Plan(NamedTuple):
    name: str
    front: Front
    trust: float  # 0 for a narrow view, which has no graph
    standardise: bool = False
    whitening: float = 0.4
    size: int = CODE_SIZE
    far: bool = False
    is_own: bool = False  # the user's


def draw_sample(inputs: Inputs, run: Run, junk: Collection[int]) -> tuple[np.ndarray, np.ndarray]:
    """The rows from which the fronts take their landmarks: as drawn, and with junk replaced.

    A model holds those series almost whole. Others of the sample stand in, so little else changes.
    """
    size = max(8, min(64, 2**24 // inputs.length // inputs.n_channels))
    drawn = run.sample(len(inputs), size)
    rows, is_junk = drawn.copy(), np.isin(drawn, list(junk))
    if not is_junk.all():
        rows[is_junk] = np.resize(drawn[~is_junk][::-1], is_junk.sum())
    return drawn, rows


def plan_views(inputs: Inputs, rows: np.ndarray, rng: np.random.Generator) -> Iterator[Plan]:
    """The built-in views that these series call for, with their fronts drawn from some rows."""
    n_channels, sample = inputs.n_channels, inputs.batch(rows)
    numbers = dict(zip(_NUMBERS, inputs.map_each(_numbers), strict=True))
    steps = min(256, max(4096 // n_channels, 8))

    def front(source: str, *layers: nn.Module) -> Front:
        return Front(list(layers), source, (0, n_channels))

    shape = sample.values
    yield Plan(
        "filters",
        front("shape", *draw_convolutions(shape, _FILTERS, rng)),
        4,
        standardise=True,
        far=True,
    )
    yield Plan(
        "shapelets", front("shape", *draw_shapelets(shape, rng)), 2, standardise=True, far=True
    )
    yield Plan("shifts", front("shape", ShiftDistances.draw(shape)), 1)
    yield Plan("warps", front("shape", WarpDistances.draw(shape)), 1)
    yield Plan("values", front("shape", Outline(steps)), 0.5)
    yield Plan("details", front("shape", Outline(steps)), 0.3, whitening=1, size=2 * CODE_SIZE)
    yield Plan("spectrum", front("shape", Spectrum(steps)), 0.3)
    if max(_variation(numbers["level"]), _variation(numbers["scale"])) > 0.02:
        units = read_signal(sample, "units")
        count = _FILTERS // 2 if n_channels == 1 else _FILTERS  # one channel has less to find
        filters = front("units", *draw_convolutions(units, count, rng))
        yield Plan("filters in units", filters, 4, standardise=True, far=True)
        yield Plan("warps in units", front("units", WarpDistances.draw(units)), 2)
        yield Plan("values in units", front("units", Outline(steps)), 0.5)
    yield Plan("quantiles", front("units", Quantiles()), 1, standardise=True)
    if n_channels in _COVARYING and inputs.length >= _STEPS_A_CHANNEL * n_channels:
        yield Plan("covariation", front("data", Covariation()), 2.5)
    if oscillates(shape):
        bands = band_energies(sample)
        on_bands = partial(Front, source="bands", channels=(0, bands.shape[1]))
        filters = on_bands(draw_convolutions(bands, _FILTERS, rng))
        yield Plan("filters of bands", filters, 3, standardise=True, far=True)
        yield Plan("warps of bands", on_bands([WarpDistances.draw(bands)]), 2)
        yield Plan("values of bands", on_bands([Outline(steps)]), 1)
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


class Role(NamedTuple):
    """What one code is."""

    name: str
    trust: float  # its weight before any answer, up to a factor
    view: int = 0  # that it comes from, or -1
    of_shape: bool = True  # such codes alone count while there is no answer
    is_graph: bool = False
    is_far: bool = False
    uses_source: bool = False


@dataclass(frozen=True)
class Codes:
    """Ways to describe the pool, each of which defines a kernel."""

    codes: list[Tensor]  # (n, d), with rows of unit length
    roles: list[Role]

    def __len__(self) -> int:
        return len(self.codes[0])

    @cached_property
    def each(self) -> Any:
        """The fields of the roles, as an array each."""
        return Role._make(map(np.array, zip(*self.roles, strict=True)))

    def tensor(self, array: np.ndarray | Tensor) -> Tensor:
        """The array where the codes are, and in their type if it holds floats."""
        tensor, like = torch.as_tensor(array), self.codes[0]
        return tensor.to(like.device, like.dtype if tensor.is_floating_point() else None)

    @cached_property
    def _table(self) -> Tensor:
        return torch.cat(self.codes, 1)

    def take(self, rows: np.ndarray) -> Tensor:
        """All codes of these rows, side by side."""
        return self._table.index_select(0, self.tensor(rows))

    def split(self, table: Tensor) -> Sequence[Tensor]:
        return table.split([code.shape[1] for code in self.codes], dim=1)

    def prior_weights(self, share: float) -> np.ndarray:
        """With this share of their trust for the views that are not of shape."""
        trust = self.each.trust * np.where(self.each.of_shape, 1, share)
        return trust / trust.sum()


@dataclass(frozen=True)
class Views(Codes):
    """A view gives one code or several. Those that use the sources come last."""

    # For each view:
    modules: list[View]
    traces: list[Trace]
    # For each series:
    summary: Summary
    spans: Tensor  # (n, 2), as a panel's, and empty for what is no window
    source: Tensor
    source_views: SourceViews | None
    source_keys: list[str]  # by their numbers

    def including(self, extra: Inputs) -> "Views":
        """The same frozen views, with more series after those of the pool."""

        def describe(batch: Batch) -> list[Tensor]:
            features = run_fronts([view.front for view in self.modules], batch)
            traces = [part for trace in trace_views(self.modules, features) for part in trace]
            codes, by_source = run_views(self.modules, features), self.source_views
            codes += by_source.describe(codes, batch.source) if by_source else []
            return [*codes, *traces, *summarise(batch), batch.source]

        more = iter(extra.map_each(describe))

        def extended(parts: Sequence[Tensor]) -> list[Tensor]:
            return [torch.cat([part, next(more)]) for part in parts]

        return replace(
            self,
            codes=extended(self.codes),
            traces=[Trace(*extended(trace)) for trace in self.traces],
            summary=Summary(*extended(self.summary)),
            source=extended([self.source])[0],
            spans=torch.cat([self.spans, _spans(extra)]),
        )

    def pruned(self, weights: np.ndarray) -> tuple[list[View], list[int]]:
        """The views without what has no weight, which speeds `predict`, and the codes they give."""
        modules, kept, each = [], [], self.each
        for at, view in enumerate(self.modules):
            own = each.view == at
            if (used := own & (weights > 0)).any():
                graph = view.graph if used[each.is_graph].any() else None
                far = view.far if used[each.is_far].any() else None
                modules.append(View(view.front, view.bottleneck, graph, far))
                kept += np.union1d(own.argmax(), np.flatnonzero(used)).tolist()
        return modules, kept

    def familiarity(self, weights: np.ndarray, rows: np.ndarray) -> Familiarity:
        """What tells series that are unlike these rows, in the views that have weight."""
        by_view = np.bincount(self.each.view + 1, weights / weights.sum())[1:]
        kept = np.flatnonzero(by_view)
        index = self.tensor(rows)
        traces = [self.traces[view] for view in kept]
        return Familiarity.fit(self.summary, traces, by_view[kept].tolist(), self.spans, index)


def fit_views(inputs: Inputs, run: Run, plans: Sequence[Plan]) -> Views:
    """Fit each view's bottleneck and graph to the pool."""
    fronts = [plan.front for plan in plans]
    count = n_workers(run.device, len(inputs) * inputs.n_channels * inputs.length)

    def describe(batch: Batch) -> list[Tensor]:
        features = run_fronts(fronts, batch, partial(spread, count=count))
        return [*features, *summarise(batch), batch.source]

    *features, numbers, outline, correlations, values, source = inputs.map_each(describe, run.track)
    narrow_trust = NARROW_TRUST / max(sum(not plan.trust for plan in plans), 4)
    far_trust = FAR_TRUST * (1 + GRAPH_TRUST) * sum(plan.trust for plan in plans)
    far_trust /= max(sum(plan.far for plan in plans), 1)
    # All that is random comes first, so that it does not matter which thread takes which view.
    drawn = [
        (
            *fit_bottlenecks(part, run, plan.standardise, plan.whitening, plan.size, plan.far),
            draw_graph_start(len(part), run) if plan.trust else None,
        )
        for plan, part in zip(plans, features, strict=True)
    ]

    def fit_view(at: int) -> tuple[View, Trace, dict[Role, Tensor]]:
        plan, part, (bottleneck, far, start) = plans[at], features[at], drawn[at]
        of_shape = plan.front.source in ("shape", "bands") or plan.is_own
        role = Role(plan.name, plan.trust or narrow_trust, at, of_shape and plan.trust > 0)
        graph, found = None, {role: bottleneck(part)}
        if start is not None:
            graph, found[_of_graph(role)] = fit_graph(found[role], start)
        if far is not None:
            found[role._replace(trust=far_trust, of_shape=False, is_far=True)] = far(part)
        return View(plan.front, bottleneck, graph, far), bottleneck.trace(part), found

    track = partial(run.track, phase="Pretraining", total=len(plans))
    views, traces, codes, roles = list[View](), list[Trace](), list[Tensor](), list[Role]()
    for view, trace, found in spread(fit_view, range(len(plans)), count, track):
        views.append(view)
        traces.append(trace)
        codes += found.values()
        roles += found
    source_views, sources = None, inputs.panel.sources
    centred = [
        at
        for at, role in enumerate(roles)
        if role.trust >= CENTRED_FROM and not (role.is_graph or role.is_far)
    ]
    if sources is not None and (fitted := SourceViews.fit(codes, centred, source, run)):
        source_views, further = fitted
        codes += further
        roles += _source_roles([roles[at] for at in centred])
    summary, keys = (
        Summary(numbers, outline, correlations, values),
        sources.keys.tolist() if sources else [],
    )
    return Views(codes, roles, views, traces, summary, _spans(inputs), source, source_views, keys)


def _of_graph(role: Role) -> Role:
    return role._replace(trust=GRAPH_TRUST * role.trust, is_graph=True)


def _source_roles(centred: list[Role]) -> list[Role]:
    """In the order of `SourceViews.describe`."""
    plain = [
        Role(f"{name} within its source", CENTRED_TRUST * trust, view, False, uses_source=True)
        for name, trust, view, *_ in centred
    ]
    itself = Role("source", SOURCE_TRUST, -1, of_shape=False, uses_source=True)
    return [*plain, *map(_of_graph, plain), itself]


def _spans(inputs: Inputs) -> Tensor:
    spans = inputs.panel.spans
    return torch.as_tensor(
        np.zeros((len(inputs), 2), np.int64) if spans is None else spans, device=inputs.device
    )
