"""The default network: the views, their kernel with the support, and the centres."""

from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from datc.default.kernel import likeness
from datc.default.views.familiarity import Familiarity
from datc.default.views.fitting import Views
from datc.default.views.view import View, run_fronts, run_views, trace_views
from datc.networks.clustering import Batch, ClusterNetwork


class KernelNetwork(ClusterNetwork):
    """z = likeness(codes, support) @ coefficients, and the log odds are z @ readout + offset.

    `weights` has an entry, and `support` a run of columns, for each code of the views. A share
    `atypical` of the series is taken to be equally likely in all clusters. Without `familiarity`
    no series is strange.
    """

    def __init__(
        self,
        views: list[View],
        weights: list[float],
        support: Tensor,
        coefficients: Tensor,
        centres: Tensor,
        readout: Tensor,
        offset: Tensor,
        atypical: float,
        familiarity: Familiarity | None,
    ) -> None:
        super().__init__(nn.Identity(), centres)  # the views take the place of an encoder
        self.views, self.weights = nn.ModuleList(views), weights
        self.support, self.coefficients = nn.Buffer(support), nn.Buffer(coefficients)
        self.readout, self.offset = nn.Buffer(readout), nn.Buffer(offset)
        self.atypical, self.familiarity = atypical, familiarity

    @classmethod
    def of_views(
        cls, fitted: Views, weights: np.ndarray, rows: Tensor, *args: Any, **kwargs: Any
    ) -> Self:
        """With these rows as its support. The other arguments are the constructor's that follow.

        Views without weight are left out, which makes `predict` faster.
        """
        terms = zip(weights.tolist(), (code[rows] for code in fitted.codes), strict=True)
        views, kept = [], []
        for view in fitted.modules:
            own = [next(terms) for _ in range(1 if view.graph is None else 2)]
            while own and not own[-1][0]:
                own.pop()
            if own:
                views.append(View(view.front, view.bottleneck, view.graph if own[1:] else None))
                kept += own
        support = torch.cat([code for _, code in kept], 1)
        return cls(views, [weight for weight, _ in kept], support, *args, **kwargs)

    @property
    def pool_strangeness(self) -> Tensor | None:
        return None if self.familiarity is None else self.familiarity.fitted

    def forward(self, batch: Batch) -> Tensor:
        return self._embed(self._features(batch))

    def with_strangeness(self, batch: Batch) -> tuple[Tensor, Tensor]:
        if self.familiarity is None:
            return super().with_strangeness(batch)
        features = self._features(batch)
        return self._embed(features), self.familiarity(batch, trace_views(self._views, features))

    def log_confidence(self, z: Tensor) -> Tensor:
        odds = torch.addmm(self.offset, z, self.readout)
        if not self.atypical:  # nothing then keeps a small chance from rounding to 0
            return odds.log_softmax(1)
        return ((1 - self.atypical) * odds.softmax(1) + self.atypical / len(self.offset)).log()

    @property
    def _views(self) -> list[View]:
        return list(self.views)  # type: ignore[arg-type]

    def _features(self, batch: Batch) -> list[Tensor]:
        return run_fronts([view.front for view in self._views], batch)

    def _embed(self, features: list[Tensor]) -> Tensor:
        codes = run_views(self._views, features)
        support = self.support.split([code.shape[1] for code in codes], dim=1)
        return likeness(self.weights, torch.cat(codes, 1), support) @ self.coefficients
