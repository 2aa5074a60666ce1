"""The default network: views, how alike they find a series and the asked ones, a linear head."""

import math
from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn

from datc.data.saveable import saveable
from datc.default.views.familiarity import Familiarity
from datc.default.views.fitting import Views
from datc.default.views.view import Trace, View, run_fronts, run_views, trace_views
from datc.networks.clustering import Batch, ClusterNetwork, squared_distances


def likeness(terms: Iterable[tuple[float, Tensor, Tensor]]) -> Tensor:
    """The weighted sum of kernels between unit codes: 1 for equal codes, 0 at right angles."""
    (total_weight, rows, columns), *others = terms
    total = (rows @ columns.T).exp_().mul_(total_weight)
    for weight, rows, columns in others:
        total.add_((rows @ columns.T).exp_(), alpha=weight)
        total_weight += weight
    return total.sub_(total_weight).div_(math.e - 1)


@saveable
class KernelEncoder(nn.Module):
    """A batch to z. `weights` has an entry, and `support` a run of columns, for each code."""

    def __init__(
        self, views: list[View], weights: list[float], support: Tensor, head: Tensor
    ) -> None:
        super().__init__()
        self.views, self.weights = nn.ModuleList(views), weights
        self.support, self.head = nn.Buffer(support), nn.Parameter(head)

    def forward(self, batch: Batch) -> Tensor:
        return self._embed(self._features(batch))

    def with_traces(self, batch: Batch) -> tuple[Tensor, list[Trace]]:
        features = self._features(batch)
        return self._embed(features), trace_views(self._views, features)

    @property
    def _views(self) -> list[View]:
        return list(self.views)  # type: ignore[arg-type]

    def _features(self, batch: Batch) -> list[Tensor]:
        return run_fronts([view.front for view in self._views], batch)

    def _embed(self, features: list[Tensor]) -> Tensor:
        codes = run_views(self._views, features)
        support = self.support.split([code.shape[1] for code in codes], dim=1)
        terms = zip(self.weights, codes, support, strict=True)
        return likeness(term for term in terms if term[0]) @ self.head


def kernel_encoder(
    fitted: Views, weights: np.ndarray, support: Tensor, coefficients: Tensor
) -> KernelEncoder:
    """Its embedding is the weighted kernel to the support's rows, times the coefficients.

    Views without weight are left out, which makes `predict` faster.
    """
    terms = zip(weights.tolist(), (code[support] for code in fitted.codes), strict=True)
    views, kept = [], []
    for view in fitted.modules:
        own = [next(terms) for _ in range(1 if view.graph is None else 2)]
        while own and not own[-1][0]:
            own.pop()
        if own:
            views.append(View(view.front, view.bottleneck, view.graph if own[1:] else None))
            kept += own
    codes = torch.cat([code for _, code in kept], 1)
    return KernelEncoder(views, [weight for weight, _ in kept], codes, coefficients)


@saveable
class RegressionNetwork(ClusterNetwork):
    """z is a linear map of the Gaussian process's scores, and `readout` gives their log odds."""

    encoder: KernelEncoder

    def __init__(
        self,
        encoder: KernelEncoder,
        centres: Tensor,
        readout: Tensor,
        offset: Tensor,
        atypical: float,
        familiarity: Familiarity,
    ) -> None:
        super().__init__(encoder, centres)
        self.readout, self.offset = nn.Buffer(readout), nn.Buffer(offset)
        self.atypical, self.familiarity = atypical, familiarity

    @property
    def pool_strangeness(self) -> Tensor:
        return self.familiarity.fitted

    def forward(self, batch: Batch) -> Tensor:
        return self.encoder(batch)

    def with_strangeness(self, batch: Batch) -> tuple[Tensor, Tensor]:
        z, traces = self.encoder.with_traces(batch)
        return z, self.familiarity(batch, traces)

    def log_confidence(self, z: Tensor) -> Tensor:
        typical = torch.addmm(self.offset, z, self.readout).softmax(1)
        return ((1 - self.atypical) * typical + self.atypical / len(self.offset)).log()


@saveable
class KernelNetwork(ClusterNetwork):
    """The default network of model format 1, which assigns a series to the nearest centre."""

    def __init__(self, encoder: KernelEncoder, centres: Tensor, sharpness: float) -> None:
        super().__init__(encoder, centres)
        self.sharpness = sharpness

    def forward(self, batch: Batch) -> Tensor:
        return self.encoder(batch)

    def log_confidence(self, z: Tensor) -> Tensor:
        return torch.log_softmax(-self.sharpness * squared_distances(z, self.centres), dim=1)
