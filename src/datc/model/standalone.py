"""A fitted model as one torch module, from raw series to the results of `predict` and `assess`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from datc.assessment import flattened, is_off, share_as_strange
from datc.default.views.own import UserCode
from datc.model.settled import Settled, fingerprint, obeying, place_among
from datc.networks.clustering import Batch, ClusterNetwork
from datc.networks.tracing import is_traced
from datc.prediction import corrected, frozen, read_chances_and_strangeness
from datc.training.preparation import Preparation, bridged, resampled

_FLOAT32_LEVELS = 1000  # times the spread; at a higher level float32 rounds the shape away


class StandaloneModel(nn.Module):
    """What `to_torch()` returns. `module(X)` gives `(label, probabilities, score, unfamiliar)`.

    X has the shape (n_series, channels, steps), and the units of the fitted data. NaN is a gap, or
    at the end of a series padding. A series with no values or an infinite one gets the label -1.

    Attributes
    ----------
    metadata : dict
        The groups' "names", the "channels" and their "units", the fitted "length", the "step" in
        seconds, the "reading" options by which the fitted file was read and cut, and what this
        model does that is "left_out" of the module.
    """

    def __init__(
        self,
        network: ClusterNetwork,
        preparation: Preparation,
        clusters: np.ndarray,
        settled: Settled | None,
        correction: float,
        metadata: dict[str, Any],
    ) -> None:
        super().__init__()
        self.network, self.metadata = frozen(network), metadata
        for part in self.network.modules():
            if isinstance(part, UserCode) and not isinstance(part.view, nn.Module):
                raise ValueError(
                    f"The view {part.name!r} is a Python function, which cannot leave Python. "
                    "Write it as a torch module, or leave it out, and fit again."
                )
        # Runtimes have few operations in float64.
        self.network.float()
        self._preparation = replace(preparation, float_type="float32")
        self.clusters, self._correction = nn.Buffer(torch.tensor(clusters)), correction
        # A first fingerprint that matches nothing, so that the tables are never empty.
        known, _, labels = settled or (np.empty((0, 3)), None, np.empty(0, int))
        self.fingerprints = nn.Buffer(torch.tensor(np.vstack([np.full(3, -1.0), known])))
        self.answers = nn.Buffer(torch.tensor(np.append(-1, labels)))
        self.eval()

    def example(self) -> Tensor:
        """Three made-up series to trace with, in the narrowest type that holds the fitted ones."""
        found = self._preparation
        shape = 3, found.n_channels, max(found.length, 2)
        series = found.centre + found.spread * np.random.default_rng(0).normal(size=shape)
        is_narrow = (abs(found.centre) < _FLOAT32_LEVELS * found.spread).all()
        is_narrow &= ((found.spread > 1e-30) & (found.spread < 1e30)).all()
        return torch.tensor(series.astype(np.float32 if is_narrow else np.float64))

    def own_views(self) -> Iterator[tuple[str, nn.Module, Tensor]]:
        """The name of each of the user's views, its module, and series to trace that with."""
        series = self.example().double()[..., : self._preparation.length]
        for part in self.network.modules():
            if isinstance(part, UserCode):
                yield part.name, part, series

    def __prepare_scriptable__(self) -> nn.Module:
        """`torch.jit.script` cannot read this code, so it gets a trace."""
        return nn.Sequential(torch.jit.trace(self, self.example(), check_trace=False))

    def forward(self, X: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        if not is_traced():
            X = self._checked(X)
        X = X.double()
        batch, is_usable = self._prepared(X)
        chances, strangeness = read_chances_and_strangeness(self.clusters, self.network, batch)
        place = place_among(fingerprint(X), self.fingerprints)
        said = self.answers[place.clamp(min=0)]
        chances, strangeness = obeying(corrected(chances, self._correction), strangeness, said)
        is_labelled = is_usable & ((place < 0) | (said >= 0))
        worst, fitted = strangeness.amax(1), self.network.pool_strangeness
        score = worst * torch.nan if fitted is None else share_as_strange(worst, fitted)
        probabilities = flattened(chances).where(is_off(worst)[:, None], chances)
        return (
            chances.argmax(1).where(is_labelled, -1),
            probabilities.where(is_labelled[:, None], torch.nan),
            score.where(is_labelled, torch.nan),
            is_off(worst) & is_labelled,
        )

    def _checked(self, X: Any) -> Tensor:
        X, count = torch.as_tensor(X, device=self.clusters.device), self._preparation.n_channels
        X = X[:, None] if X.ndim == 2 and count == 1 else X
        if X.ndim != 3 or X.shape[1] != count or not X.numel():
            raise ValueError(
                f"X has the shape {tuple(X.shape)}. Pass (n_series, {count}, steps), with at least "
                "one series and one step."
            )
        return X

    def _prepared(self, X: Tensor) -> tuple[Batch, Tensor]:
        """With the mask of the series that are usable. The others go through as zeros."""
        is_known = (~X.isnan()).long().amax(1)
        lengths = (is_known * (torch.arange(X.shape[2], device=X.device) + 1)).amax(1)
        is_usable = (lengths > 0) & (X.isinf().long().sum((1, 2)) == 0)
        values, lengths = bridged(X.where(is_usable[:, None, None], 0)), lengths.clamp(min=1)
        values = resampled(values, lengths, self._preparation.length)
        parts = *self._preparation.scaled(values, lengths), torch.full_like(lengths, -1)
        return Batch(*parts), is_usable
