"""The default network: the views, their kernel with the support, and the centres."""

import copy
from collections.abc import Callable
from typing import Self

import pandas as pd
import torch
from torch import Tensor, nn

from datc.data.panel import Panel
from datc.default import constants as c
from datc.default.kernel import likeness
from datc.default.student import SourceHead
from datc.default.views.familiarity import Familiarity
from datc.default.views.view import View, run_fronts, run_views, trace_views
from datc.networks.clustering import Batch, ClusterNetwork
from datc.networks.tracing import is_traced
from datc.training.inference import Reader


class KernelNetwork(ClusterNetwork):
    """z = likeness(codes, support) @ coefficients, and the log odds are z @ readout + offset.

    `weights` has an entry, and `support` a run of columns, for each code of the views. A share
    `atypical` of the series is taken to be equally likely in all clusters. Without `familiarity`
    no series is strange. `by_source` needs `for_sources` before a batch may have any.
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
        by_source: SourceHead | None,
    ) -> None:
        super().__init__(nn.Identity(), centres)  # the views take the place of an encoder
        self.views, self.weights = nn.ModuleList(views), weights
        self.support, self.coefficients = nn.Buffer(support), nn.Buffer(coefficients)
        self.readout, self.offset = nn.Buffer(readout), nn.Buffer(offset)
        self.atypical, self.familiarity, self.by_source = atypical, familiarity, by_source

    @property
    def pool_strangeness(self) -> Tensor | None:
        return None if self.familiarity is None else self.familiarity.fitted

    def forward(self, batch: Batch) -> Tensor:
        return self._embed(self._features(batch), batch.source)

    def with_strangeness(self, batch: Batch) -> tuple[Tensor, Tensor]:
        if self.familiarity is None:
            return super().with_strangeness(batch)
        features = self._features(batch)
        strangeness = self.familiarity(batch, trace_views(self._views, features))
        return self._embed(features, batch.source), strangeness

    def log_confidence(self, z: Tensor) -> Tensor:
        odds = torch.addmm(self.offset, z, self.readout)
        if not self.atypical:  # nothing then keeps a small chance from rounding to 0
            return odds.log_softmax(1)
        return ((1 - self.atypical) * odds.softmax(1) + self.atypical / len(self.offset)).log()

    def for_sources(self, panel: Panel, run: Callable[[Reader, Panel], list[Tensor]]) -> Self:
        """With tables for the panel's sources. A new one is judged by a sample of its series."""
        if (head := self.by_source) is None or (sources := panel.sources) is None:
            return self
        places = torch.tensor([*pd.Index(head.names).get_indexer(sources.keys), -1])
        offsets, biases = head.offsets[places], head.biases[places]
        is_new = (places < 0).numpy()[sources.numbers] & (sources.numbers >= 0) & panel.usable
        if len(rows := sources.sample(is_new, c.SOURCE_SAMPLE)):
            parts = run(_read_parts, panel.take(rows))
            new, numbers = torch.as_tensor(sources.numbers[rows]).unique(return_inverse=True)
            offsets[new], biases[new] = head.new_sources(parts, numbers)
        other = copy.deepcopy(self)
        other.by_source.offsets, other.by_source.biases = offsets, biases  # type: ignore[union-attr]
        return other

    @property
    def _views(self) -> list[View]:
        return list(self.views)  # type: ignore[arg-type]

    def _features(self, batch: Batch) -> list[Tensor]:
        return run_fronts([view.front for view in self._views], batch)

    def _embed(self, features: list[Tensor], source: Tensor) -> Tensor:
        codes = run_views(self._views, features)
        kernel = self._kernel(codes)
        z = kernel @ self.coefficients
        if self.by_source is None or is_traced() or (source < 0).all():
            return z
        return self.by_source(codes, kernel, z, source)

    def _kernel(self, codes: list[Tensor]) -> Tensor:
        support = self.support.split([code.shape[1] for code in codes], dim=1)
        return likeness(self.weights, torch.cat(codes, 1), support)


def _read_parts(network: KernelNetwork, batch: Batch) -> list[Tensor]:
    codes = run_views(network._views, network._features(batch))
    return network.by_source.parts(codes, network._kernel(codes))  # type: ignore[union-attr]
