"""What a model file holds of each kind of object.

The kinds and the names of their fields are the format. The classes beside them are not, and may
be renamed or rebuilt as long as this table follows.
"""

from collections.abc import Callable
from importlib import import_module
from operator import attrgetter
from typing import Any

import numpy as np
from torch import Tensor, nn

import datc
from datc.active.encoders import ENCODERS, Multiscale
from datc.active.reports import Answer, Doubt
from datc.active.strategies import STRATEGIES
from datc.answers import events
from datc.answers.answer import PairAnswer
from datc.answers.constraints import Constraints
from datc.answers.heritage import Heritage
from datc.answers.importing import AnswerList
from datc.data.parameters import Options
from datc.data.times import TimeAxes
from datc.default.network import KernelNetwork
from datc.default.student import SourceHead
from datc.default.views.convolutions import FilterBank
from datc.default.views.familiarity import Familiarity, PlainDistance, Sizes
from datc.default.views.landmarks import ShiftDistances, WarpDistances
from datc.default.views.neighbourhood import Neighbourhood
from datc.default.views.own import OwnFeatures, UserCode, Waves, name_views
from datc.default.views.plain import Covariation, Harmonics, Outline, Quantiles, Spectrum
from datc.default.views.ranges import Ranges
from datc.default.views.shapelets import ShapeletBank
from datc.default.views.sources import Centring
from datc.default.views.view import Bottleneck, Front, NeighbourMap, View
from datc.model.settled import Settled
from datc.networks.clustering import ClusterNetwork, VotingNetwork
from datc.networks.conv_lstm import ConvLSTMEncoder
from datc.networks.dense import DenseEncoder
from datc.networks.dilated_gru import DilatedGRUEncoder
from datc.networks.dtc import DTCEncoder, DTCNetwork
from datc.networks.mdtc import MDTCDecoder, MDTCEncoder, MDTCNetwork
from datc.posterior.result import Accuracy
from datc.training.preparation import Preparation
from datc.windows.intervals import plain_span
from datc.windows.lasting import MinDuration
from datc.windows.segments import Segments, Stretches
from datc.windows.smoothing import Smoothing

# Saved beside the public fitted attributes, which go by their names without the underscore.
PRIVATE_ATTRIBUTES = {
    "_network": "network",
    "_preparation": "preparation",
    "_clusters": "kept_clusters",
    "_fitted_on_table": "is_table",
    "_segments": "segments",
    "_smoothing": "smoothing",
    "_settled": "settled",
    "_correction": "correction",
    "_heritage": "heritage",
}


class Form:
    """How the objects of a class are taken apart into fields, and put together again.

    `fields` names them in the order in which `build`, by default the class, takes them. Each is
    read from the attribute of its name, or from another if it is written `field=attribute`. A
    field that a file lacks is None.
    """

    def __init__(self, cls: type, fields: str, build: Callable[..., Any] | None = None) -> None:
        self.cls, self._build = cls, build or cls
        pairs = (field.partition("=") for field in fields.split())
        self._getters = {name: attrgetter(attribute or name) for name, _, attribute in pairs}

    def fields(self, instance: Any) -> dict[str, Any]:
        return {name: get(instance) for name, get in self._getters.items()}

    def build(self, fields: dict[str, Any]) -> Any:
        return self._build(*map(fields.get, self._getters))


class Trained(Form):
    """A torch module that is built from its sizes, and is then given its `weights`."""

    def fields(self, instance: nn.Module) -> dict[str, Any]:
        return super().fields(instance) | {"weights": instance.state_dict()}

    def build(self, fields: dict[str, Any]) -> nn.Module:
        module = super().build(fields)
        module.load_state_dict(fields["weights"], assign=True)
        return module


class Said(Form):
    """The answers to questions, and the other events."""

    def fields(self, instance: AnswerList) -> dict[str, Any]:
        return {"items": list(instance), "steering": list(map(events.as_json, instance.steering))}

    def build(self, fields: dict[str, Any]) -> AnswerList:
        return AnswerList(fields["items"], map(events.from_json, fields["steering"]))


class Carried(Form):
    """Its series lie end to end in one array, as there may be thousands."""

    def fields(self, instance: Heritage) -> dict[str, Any]:
        series = instance.series
        values = np.concatenate(series, axis=1) if series else np.empty((0, 0))
        lengths = np.array([one.shape[1] for one in series], int)
        return {"values": values, "lengths": lengths, **instance.as_json()}

    def build(self, fields: dict[str, Any]) -> Heritage:
        series = np.split(fields["values"], fields["lengths"].cumsum(), axis=1)[:-1]
        plain = {name: fields[name] for name in fields.keys() - {"kind", "values", "lengths"}}
        return Heritage.from_json(series, plain)


def _view(
    layers: list[nn.Module],
    source: str,
    channels: tuple[int, int],
    mean: Tensor,
    projection: Tensor,
    unit: Tensor | None,
    graph: NeighbourMap | None,
    far: Bottleneck | None,
) -> View:
    return View(Front(layers, source, channels), Bottleneck(mean, projection, unit), graph, far)


_MDTC_SIZES = "channels kernel_sizes latent_width attention=attention.kind window=attention.window"

FORMS = {
    # Plain results
    "preparation": Form(Preparation, "length normalize float_type centre spread channels"),
    "answer": Form(Answer, "a b same certain annotator settles"),
    "answers": Said(AnswerList, ""),
    "doubt": Form(Doubt, "a b same chain"),
    "pair": Form(PairAnswer, "a b same certain"),
    "constraints": Form(Constraints, "answers transitivity n_clusters"),
    "accuracy": Form(Accuracy, "estimate low high"),
    "smoothing": Form(Smoothing, "pairs lag weight answered prior least"),
    "min_duration": Form(MinDuration, "steps rate"),
    "settled": Form(Settled, "fingerprints peaks labels"),
    "heritage": Carried(Heritage, ""),
    "segments": Form(Segments, "stretches ids times events"),
    "stretches": Form(Stretches, "owner first stop cluster confidence row"),
    "times": Form(TimeAxes, "starts lengths step unit seconds"),
    # The default network
    "kernel": Form(
        KernelNetwork,
        "views weights support coefficients centres readout offset atypical familiarity by_source",
    ),
    "by_source": Form(
        SourceHead, "centring centred weights support coefficients names offsets biases spread"
    ),
    "centring": Form(Centring, "axes spreads usual_variety noise"),
    "bottleneck": Form(Bottleneck, "mean projection unit lift"),
    "view": Form(
        View,
        "layers=front.layers source=front.source channels=front.channels "
        "mean=bottleneck.mean projection=bottleneck.projection unit=bottleneck.unit graph far",
        _view,
    ),
    "graph": Form(NeighbourMap, "known coordinates count"),
    "familiarity": Form(Familiarity, "ranges neighbourhood sizes centre gains axes fitted plain"),
    "plain_distance": Form(PlainDistance, "centre axes neighbourhood"),
    "ranges": Form(Ranges, "known limits"),
    "neighbourhood": Form(Neighbourhood, "known allowance own count"),
    "sizes": Form(Sizes, "known limits"),
    # The layers of a view
    "filters": Form(FilterBank, "weight bias channels slope spacing"),
    "shapelets": Form(ShapeletBank, "shapelets channels spacing"),
    "shifts": Form(ShiftDistances, "landmarks"),
    "warps": Form(WarpDistances, "landmarks"),
    "outline": Form(Outline, "steps"),
    "spectrum": Form(Spectrum, "bands"),
    "quantiles": Form(Quantiles, ""),
    "covariation": Form(Covariation, ""),
    "harmonics": Form(Harmonics, "centre spread"),
    "waves": Form(Waves, "layer harmonics"),
    "own": Form(OwnFeatures, "code units sizes probed"),
    # Networks that assign by a trained encoder
    "centres": Form(ClusterNetwork, "encoder centres"),
    "votes": Form(VotingNetwork, "encoder centres electorate ballots n_voters"),
    "dtc": Form(DTCNetwork, "encoder centres similarity"),
    "mdtc": Form(MDTCNetwork, "encoder centres decoder"),
    "conv_lstm": Trained(ConvLSTMEncoder, "channels length latent_size"),
    "dense": Trained(DenseEncoder, "channels length widths"),
    "dilated_gru": Trained(DilatedGRUEncoder, "channels length widths stride"),
    "dtc_encoder": Trained(DTCEncoder, "channels pooling latent_width"),
    "mdtc_encoder": Trained(MDTCEncoder, f"{_MDTC_SIZES} pooling min_max"),
    "mdtc_decoder": Trained(MDTCDecoder, _MDTC_SIZES),
}
KINDS = {form.cls: kind for kind, form in FORMS.items()}
_PARTS: dict[str, type] = {**ENCODERS, **STRATEGIES}


def public_class(name: str) -> type | None:
    """An estimator or `Schedule` by its own name; an encoder or strategy by its parameter's."""
    if name in _PARTS:
        return _PARTS[name]
    if name == "DeepActiveTimeSeriesClustering":
        return datc.DeepActiveTimeSeriesClustering
    baselines = import_module("datc.baselines")  # they import this module, and are slow to import
    return getattr(baselines, name) if name in baselines.__all__ else None


def public_name(options: Any) -> str | None:
    """The name by which `public_class` finds the object's class. None for a user's own."""
    cls = type(options)
    name = next((name for name, part in _PARTS.items() if part is cls), cls.__name__)
    return name if public_class(name) is cls else None


def parameters_of(options: Options) -> dict[str, Any]:
    """Its public parameters, with the user's views under the names by which they are loaded."""
    parameters = options.get_params(deep=False)
    if "min_duration" in parameters:
        parameters["min_duration"] = plain_span(parameters["min_duration"])
    views = name_views(options.views) if isinstance(options, Multiscale) else {}
    if any(map(callable, views.values())):
        parameters["views"] = {
            name: UserCode(name, view) if callable(view) else view for name, view in views.items()
        }
    return parameters
