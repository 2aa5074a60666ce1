"""A user's own view: a function or a torch module from series to features."""

import copy
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from datc.default.views.fitting import Plan
from datc.default.views.plain import Harmonics
from datc.default.views.view import Front, read_signal, squashed
from datc.networks.tracing import is_traced
from datc.training.inputs import Inputs
from datc.training.run import Run

MAX_FEATURES = 20_000
_TRUST = 3.0  # between that of the shapelets and that of the filters
_FEW_FEATURES = 8  # that are each spread over waves, as level and scale are
_SAMPLE = 256


class UserCode(nn.Module):
    """A user's view under its name. A model file holds the name and the weights, never the code."""

    def __init__(self, name: str, view: Callable[[Any], Any]) -> None:
        super().__init__()
        view = view.view if isinstance(view, UserCode) else view
        if isinstance(view, nn.Module):
            view = copy.deepcopy(view).eval().requires_grad_(False)
        self.name = name
        self.view: Callable[[Any], Any] = view

    def forward(self, series: Tensor) -> Tensor:
        """Float64 features of shape (n, features), where the series are."""
        try:
            found = self._call(series)
            features = (
                found if isinstance(found, Tensor) else torch.tensor(np.asarray(found, float))
            )
        except Exception as error:
            form = "a tensor" if isinstance(self.view, nn.Module) else "a NumPy array"
            error.add_note(
                f"The view {self.name!r} was given {form} of shape {tuple(series.shape)}, which is "
                "(n_series, channels, length). It must return numbers, a row for each series."
            )
            raise
        if is_traced():
            return features.reshape(series.shape[0], -1).to(series)
        if features.shape[:1] != series.shape[:1] or not 0 < features[0].numel() <= MAX_FEATURES:
            raise ValueError(
                f"The view {self.name!r} gave the shape {tuple(features.shape)} for series of "
                f"shape {tuple(series.shape)}. It must return a row of 1 to {MAX_FEATURES:,} "
                "features for each series: reduce over the last axis, as in X.max(axis=2)."
            )
        return features.reshape(len(series), -1).to(series)

    def _call(self, series: Tensor) -> Any:
        if not isinstance(self.view, nn.Module):
            return self.view(series.numpy(force=True))
        weights = (one for one in self.view.state_dict().values() if one.is_floating_point())
        return self.view(series.to(next(weights, torch.empty(0)).dtype))


def name_views(views: Any) -> dict[str, Any]:
    """The `views` parameter as a dict. Those without a key go by their own names."""
    if isinstance(views, Mapping):
        return {str(name): view for name, view in views.items()}
    named: dict[str, Any] = {}
    for view in [] if views is None else views if isinstance(views, list | tuple) else [views]:
        own = view if isinstance(view, str) else getattr(view, "__name__", type(view).__name__)
        name, count = own, 1
        while name in named:
            count += 1
            name = f"{own} {count}"
        named[name] = view
    return named


class OwnFeatures(nn.Module):
    """A user's features of the series in their own units, brought to a common size."""

    def __init__(self, code: UserCode, units: Tensor, sizes: Tensor, probed: Tensor) -> None:
        super().__init__()
        self.code = code
        self.units = nn.Buffer(units)  # the data's centre and spread, (2, channels, 1)
        self.sizes = nn.Buffer(sizes)  # the features' centre and spread, (2, features)
        self.probed = nn.Buffer(probed)  # the features of `_probe`, by which a view is known again

    @classmethod
    def draw(cls, code: UserCode, sample: Tensor, units: Tensor) -> "OwnFeatures":
        features = code(_restored(sample, units))
        features = features.where(features.isfinite(), torch.nan)
        centre = features.nanmedian(0).values.nan_to_num()
        spread = (features - centre).abs().nanmean(0).nan_to_num()
        spread = spread.where(spread > 1e-6 * centre.abs(), centre.abs() + (centre == 0))
        probed = code(_restored(_probe(*sample.shape[1:]).to(sample), units))
        return cls(code, units, torch.stack([centre, spread]), probed)

    def forward(self, signal: Tensor) -> Tensor:
        features = self.code(_restored(signal, self.units))
        if features.shape[1] != self.sizes.shape[1]:
            raise ValueError(
                f"The view {self.code.name!r} gave {features.shape[1]} features, and "
                f"{self.sizes.shape[1]} before. Their number must not depend on the series."
            )
        # Squashed, so that one huge value is not all that a bottleneck keeps. NaN counts as usual.
        standard = ((features - self.sizes[0]) / self.sizes[1]).nan_to_num().clamp(-1e9, 1e9)
        return squashed(standard).to(signal)

    def is_unchanged(self, length: int) -> bool:
        """Whether the code still gives the features that it gave in the fit."""
        found = self.code(_restored(_probe(self.units.shape[1], length), self.units))
        if found.shape != self.probed.shape:
            return False
        allowed = 0.01 * (self.sizes[1] + (self.probed - self.sizes[0]).abs())
        return not ((found - self.probed).abs() > allowed).any() and torch.equal(
            found.isnan(), self.probed.isnan()
        )


def check_unchanged(network: nn.Module, length: int) -> None:
    """Refuse a loaded network that was given other views than it was fitted with."""
    for layer in network.modules():
        if isinstance(layer, OwnFeatures) and not layer.is_unchanged(length):
            raise ValueError(
                f"The view {layer.code.name!r} gives other features than it gave when the model "
                "was fitted. Pass the view as it was then, or fit again."
            )


def _restored(signal: Tensor, units: Tensor) -> Tensor:
    return signal.double() * units[1] + units[0]


def _probe(n_channels: int, length: int) -> Tensor:
    """Made-up series, so that a model file holds no more of the user's."""
    angles = torch.arange(n_channels * length).double().view(n_channels, length)
    return torch.stack([(0.3 * angles).sin(), (angles.square() / length).cos()]).float()


class Waves(nn.Module):
    """A layer's few features, each at several resolutions."""

    def __init__(self, layer: nn.Module, harmonics: Harmonics) -> None:
        super().__init__()
        self.layer, self.harmonics = layer, harmonics

    def forward(self, signal: Tensor) -> Tensor:
        return self.harmonics(self.layer(signal)[..., None])


@torch.no_grad()
def plan_own(name: str, view: Callable[[Any], Any], inputs: Inputs, run: Run) -> Plan:
    preparation, channels = inputs.preparation, (0, inputs.n_channels)
    size = max(8, min(_SAMPLE, 2**22 // inputs.length // inputs.n_channels))
    sample = read_signal(inputs.batch(run.sample(len(inputs), size)), "data")
    units = torch.as_tensor(np.stack([preparation.centre, preparation.spread]), device=run.device)
    layer = OwnFeatures.draw(UserCode(name, view).to(run.device), sample, units)
    if layer.sizes.shape[1] > _FEW_FEATURES:
        return Plan(name, Front([layer], "data", channels), _TRUST, standardise=True)
    waves = Waves(layer, Harmonics.draw(layer(sample)[..., None]))
    return Plan(name, Front([waves], "data", channels), _TRUST, whitening=0)


def plan_encoder(name: str, encoder: nn.Module, n_channels: int) -> Plan:
    """The view of an encoder that was pretrained on the normalised series."""
    return Plan(name, Front([encoder], "shape", (0, n_channels)), _TRUST)
