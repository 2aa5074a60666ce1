"""The views of one fit: fitted to the pool once, and frozen from then on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from datc.networks.clustering import Batch
from datc.training.inputs import Inputs
from datc.training.run import Run
from datc.views.closed_form import fit_bottleneck, fit_graph
from datc.views.familiarity import Familiarity
from datc.views.kernel_head import KernelEncoder
from datc.views.plan import GRAPH_TRUST, NARROW_TRUST, Plan, plan_views
from datc.views.ranges import Summary, summarise
from datc.views.view import Trace, View, run_fronts, run_views, trace_views


@dataclass(frozen=True)
class Views:
    """A view gives one code, or two if it has a graph."""

    # For each code:
    codes: list[Tensor]  # (n, d), with rows of unit length
    trust: np.ndarray  # the weight before any answer, up to a factor
    of_shape: np.ndarray  # those that alone count while there is no answer
    is_graph: np.ndarray
    names: list[str]
    # For each view:
    modules: list[View]
    traces: list[Trace]
    # For each series:
    summary: Summary
    spans: Tensor  # (n, 2), as a panel's, and empty for what is no window

    def including(self, extra: Inputs) -> "Views":
        """The same frozen views, with more series after those of the pool."""

        def describe(batch: Batch) -> list[Tensor]:
            features = run_fronts([view.front for view in self.modules], batch)
            traces = [part for trace in trace_views(self.modules, features) for part in trace]
            return [*run_views(self.modules, features), *traces, *summarise(batch)]

        more = iter(extra.map_each(describe))

        def extended(parts: Sequence[Tensor]) -> list[Tensor]:
            return [torch.cat([part, next(more)]) for part in parts]

        return replace(
            self,
            codes=extended(self.codes),
            traces=[Trace(*extended(trace)) for trace in self.traces],
            summary=Summary(*extended(self.summary)),
            spans=torch.cat([self.spans, _spans(extra)]),
        )

    def encoder(self, weights: np.ndarray, support: Tensor, coefficients: Tensor) -> KernelEncoder:
        """Its embedding is the weighted kernel to the support's rows, times the coefficients.

        Views without weight are left out, which makes `predict` faster.
        """
        terms = zip(weights.tolist(), (code[support] for code in self.codes), strict=True)
        views, kept = [], []
        for view in self.modules:
            own = [next(terms) for _ in range(1 if view.graph is None else 2)]
            while own and not own[-1][0]:
                own.pop()
            if own:
                views.append(View(view.front, view.bottleneck, view.graph if own[1:] else None))
                kept += own
        codes = torch.cat([code for _, code in kept], 1)
        return KernelEncoder(views, [weight for weight, _ in kept], codes, coefficients)

    def familiarity(self, weights: np.ndarray, rows: np.ndarray) -> Familiarity:
        """What tells series that are unlike these rows, in the views that have weight."""
        by_view = np.add.reduceat(weights, np.flatnonzero(~self.is_graph)) / weights.sum()
        kept = np.flatnonzero(by_view)
        index = torch.as_tensor(rows, device=self.codes[0].device)
        traces = [self.traces[view] for view in kept]
        return Familiarity.fit(self.summary, traces, by_view[kept].tolist(), self.spans, index)


def fit_views(inputs: Inputs, run: Run, own: Sequence[Plan] = (), built_in: bool = True) -> Views:
    """Draw the fronts, and fit each view's bottleneck and graph to the pool."""
    plans = [*(plan_views(inputs, run) if built_in else []), *own]
    fronts = [plan.front for plan in plans]
    *features, numbers, outline, correlations = inputs.map_each(
        lambda batch: [*run_fronts(fronts, batch), *summarise(batch)], run.track
    )
    narrow_trust = NARROW_TRUST / max(sum(not plan.trust for plan in plans), 4)
    views, traces, codes, trust, names, of_shape, is_graph = [], [], [], [], [], [], []
    for plan in run.track(plans, "Pretraining", len(plans)):
        part = features.pop(0)
        bottleneck = fit_bottleneck(part, run, plan.standardise, plan.whitening, plan.size)
        graph, found = None, [bottleneck(part)]
        if plan.trust:
            graph, coordinates = fit_graph(found[0], run)
            found.append(coordinates)
        views.append(View(plan.front, bottleneck, graph))
        traces.append(bottleneck.trace(part))
        codes += found
        trust += [plan.trust, plan.trust * GRAPH_TRUST] if plan.trust else [narrow_trust]
        names += [plan.name] * len(found)
        of_shape += [plan.front.source in ("shape", "data") and plan.trust > 0] * len(found)
        is_graph += [False, True][: len(found)]
    flags = np.array(of_shape), np.array(is_graph)
    summary = Summary(numbers, outline, correlations)
    return Views(codes, np.array(trust), *flags, names, views, traces, summary, _spans(inputs))


def _spans(inputs: Inputs) -> Tensor:
    spans = inputs.panel.spans
    return torch.as_tensor(
        np.zeros((len(inputs), 2), np.int64) if spans is None else spans, device=inputs.device
    )
