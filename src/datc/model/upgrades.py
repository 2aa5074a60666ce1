"""The content of older model files, translated into that of the present format.

Formats 1 and 2 held each object as the name of its class, its constructor's arguments and its
torch state. The names in this module are theirs, and do not follow the code.
"""

import json
from functools import partial
from typing import Any

from torch import Tensor

from datc.model.forms import FORMS

# Fitted values that a file may be too old to have: of every model, and of one with answers.
_ADDED = dict.fromkeys(["reading", "unfamiliar", "checksum", "segments", "smoothing"])
_ADDED_TO_ACTIVE = dict.fromkeys(
    ["accuracy_interval", "cluster_accuracy", "representatives", "cluster_colours"]
) | {"n_checks": 0, "n_unsure_checks": 0, "settlements": [], "error_rates": {}}

_ATTRIBUTES = {"_clusters": "kept_clusters", "_fitted_on_table": "is_table"}
_CLASSES_OF_FORMAT_1 = {"Answer": "PairAnswer", "Judgement": "Answer"}
_OPTIONS = {
    "Multiscale": "multiscale",
    "ConvLSTM": "conv_lstm",
    "Informative": "informative",
    "ExploreConsolidate": "explore_consolidate",
    "ADC": "adc",
    "RandomPairs": "random",
}
_PUBLIC = ("DeepActiveTimeSeriesClustering", "DEC", "IDEC", "DTC", "DTCR", "SDCN", "MDTC", "AutoCB")
_KINDS = {  # of any other class, the kind is its name in lower case
    "PairAnswer": "pair",
    "TimeAxes": "times",
    "KernelNetwork": "kernel",
    "RegressionNetwork": "kernel",
    "NeighbourMap": "graph",
    "FilterBank": "filters",
    "ShapeletBank": "shapelets",
    "ShiftDistances": "shifts",
    "WarpDistances": "warps",
    "OwnFeatures": "own",
    "ClusterNetwork": "centres",
    "VotingNetwork": "votes",
    "DTCNetwork": "dtc",
    "MDTCNetwork": "mdtc",
    "ConvLSTMEncoder": "conv_lstm",
    "DenseEncoder": "dense",
    "DilatedGRUEncoder": "dilated_gru",
    "DTCEncoder": "dtc_encoder",
    "MDTCEncoder": "mdtc_encoder",
    "MDTCDecoder": "mdtc_decoder",
}
_STRETCH_FIELDS = ("owner", "first", "stop", "cluster", "confidence", "row")


def upgraded(text: str, version: int, tensors: dict[str, Tensor]) -> dict[str, Any]:
    """A file's `content` in the present format. Arrays that it lacked are added to `tensors`."""
    content = json.loads(text) if version >= 3 else _from_constructors(text, version, tensors)
    fitted = content["fitted"]
    return content | {"fitted": _ADDED | (_ADDED_TO_ACTIVE if "answers" in fitted else {}) | fitted}


def _from_constructors(text: str, version: int, tensors: dict[str, Tensor]) -> dict[str, Any]:
    saved = _entries(json.loads(text, object_hook=partial(_value, version, tensors)))
    estimator, state = saved["estimator"], _entries(saved["state"])
    fitted = {_ATTRIBUTES.get(name, name.strip("_")): value for name, value in state.items()}
    return {"method": estimator["name"], "parameters": estimator["parameters"], "fitted": fitted}


def _value(version: int, tensors: dict[str, Tensor], old: dict[str, Any]) -> dict[str, Any]:
    """One JSON object, whose parts have been translated. Its only key says what it is."""
    ((kind, payload),) = old.items()
    match kind:
        case "tensor" | "array":
            return {"kind": kind, "name": payload}
        case "view":
            return {"kind": "code", "name": payload[0], "weights": payload[1]}
        case "object":
            name, arguments, state = payload
            name = _CLASSES_OF_FORMAT_1.get(name, name) if version == 1 else name
            return _object(name, _entries(arguments), state, tensors)
    return {"kind": kind, "items": payload}


def _object(
    name: str, fields: dict[str, Any], state: Any, tensors: dict[str, Tensor]
) -> dict[str, Any]:
    match name:
        case "Front" | "Bottleneck" | "KernelEncoder":  # their fields are now their owner's
            return fields
        case "View":
            fields |= fields.pop("front") | fields.pop("bottleneck")
        case "RegressionNetwork" | "KernelNetwork":
            fields |= fields.pop("encoder")
            fields["coefficients"] = fields.pop("head")
            if name == "KernelNetwork":
                fields |= _readout(fields.pop("sharpness"), fields["centres"]["name"], tensors)
        case "Answer":
            fields.setdefault("certain", False)
        case "Segments":
            columns = zip(_STRETCH_FIELDS, fields["stretches"]["items"], strict=True)
            fields["stretches"] = {"kind": "stretches", **dict(columns)}
        case "Smoothing":  # its prior was each cluster's share of the pairs
            pairs = tensors[fields["pairs"]["name"]]
            tensors["prior"] = (pairs.sum(1) + 0.5) / (pairs.sum() + 0.5 * len(pairs))
            fields["prior"] = {"kind": "array", "name": "prior"}
        case "Multiscale":  # these were of training by gradient, and would now mean other things
            del fields["learning_rate"], fields["steps"]
        case _ if name.endswith(("Encoder", "Decoder")):
            fields["weights"] = state
    if name in (*_OPTIONS, *_PUBLIC, "Schedule"):
        return {"kind": "options", "name": _OPTIONS.get(name, name), "parameters": fields}
    if (kind := _KINDS.get(name, name.lower())) not in FORMS:
        raise KeyError(name)
    return {"kind": kind, **fields}


def _readout(sharpness: float, centres_name: str, tensors: dict[str, Tensor]) -> dict[str, Any]:
    """Format 1's log odds, −sharpness·‖z − c‖², are linear in z but for a term common to all."""
    centres = tensors[centres_name]
    tensors["readout"] = (2 * sharpness * centres.T).contiguous()
    tensors["offset"] = -sharpness * centres.square().sum(1)
    arrays = {name: {"kind": "tensor", "name": name} for name in ("readout", "offset")}
    return {**arrays, "atypical": 0.0, "familiarity": None}


def _entries(mapping: dict[str, Any]) -> dict[str, Any]:
    return dict(mapping["items"])
