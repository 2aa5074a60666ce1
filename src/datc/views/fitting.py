"""The views of one fit: fitted to the pool once, and frozen from then on."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from datc.training.inputs import Inputs
from datc.training.run import Run
from datc.views.closed_form import fit_bottleneck, fit_graph
from datc.views.kernel_head import KernelEncoder, KernelNetwork
from datc.views.plan import GRAPH_TRUST, NARROW_TRUST, plan_views
from datc.views.view import View, run_fronts, run_views


@dataclass(frozen=True)
class Views:
    """A view gives one code, or two if it has a graph. All but `modules` have an entry per code."""

    modules: list[View]
    codes: list[Tensor]  # each (n, d), with rows of unit length
    trust: np.ndarray  # the weight before any answer, up to a factor
    of_shape: np.ndarray  # those that alone count while there is no answer
    is_graph: np.ndarray
    names: list[str]

    def encode(self, inputs: Inputs) -> list[Tensor]:
        """The codes of other series."""
        return inputs.map_each(lambda batch: run_views(self.modules, batch))

    def including(self, extra: Inputs) -> "Views":
        """The same frozen views, with more series after those of the pool."""
        pairs = zip(self.codes, self.encode(extra), strict=True)
        return replace(self, codes=[torch.cat(pair) for pair in pairs])

    def network(
        self,
        weights: np.ndarray,
        support: list[Tensor],
        coefficients: Tensor,
        centres: Tensor,
        sharpness: float,
        familiar_rows: np.ndarray | None = None,
    ) -> KernelNetwork:
        """The network whose embedding is the weighted kernel to the support, times coefficients.

        `support` holds the rows of each of `codes` that the coefficients belong to.
        `familiar_rows` are those that new series are compared with, to tell the unfamiliar ones;
        a draft needs none. Views without weight are left out, which makes `predict` faster.
        """
        terms = zip(weights.tolist(), support, strict=True)
        views, kept = [], []
        for view in self.modules:
            own = [next(terms) for _ in range(1 if view.graph is None else 2)]
            while own and not own[-1][0]:
                own.pop()
            if own:
                views.append(View(view.front, view.bottleneck, view.graph if own[1:] else None))
                kept += own
        codes = torch.cat([code for _, code in kept], 1)
        encoder = KernelEncoder(views, [weight for weight, _ in kept], codes, coefficients)
        return KernelNetwork(encoder, centres, sharpness)


def fit_views(inputs: Inputs, run: Run) -> Views:
    """Draw the fronts, and fit each view's bottleneck and graph to the pool."""
    plans = list(plan_views(inputs, run))
    features = inputs.map_each(
        lambda batch: run_fronts([plan.front for plan in plans], batch), run.track
    )
    narrow_trust = NARROW_TRUST / max(sum(not plan.trust for plan in plans), 4)
    views, codes, trust, names, of_shape, is_graph = [], [], [], [], [], []
    for plan in run.track(plans, "Pretraining", len(plans)):
        part = features.pop(0)
        bottleneck = fit_bottleneck(part, run, plan.standardise, plan.whitening, plan.size)
        graph, own = None, [bottleneck(part)]
        if plan.trust:
            graph, coordinates = fit_graph(own[0], run)
            own.append(coordinates)
        views.append(View(plan.front, bottleneck, graph))
        codes += own
        trust += [plan.trust, plan.trust * GRAPH_TRUST] if plan.trust else [narrow_trust]
        names += [plan.name] * len(own)
        of_shape += [plan.front.source == "shape" and plan.trust > 0] * len(own)
        is_graph += [False, True][: len(own)]
    return Views(views, codes, np.array(trust), np.array(of_shape), np.array(is_graph), names)
