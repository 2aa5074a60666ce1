"""The model file: named arrays in safetensors, and all else as JSON in its header.

Loading runs no code from the file: it can only name the kinds of object in `forms`.
"""

import hashlib
import json
import os
from datetime import date, time, timedelta
from decimal import Decimal
from pathlib import Path, PurePath
from typing import Any
from uuid import UUID

import numpy as np
import pandas as pd
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save as serialise
from torch import nn

import datc
from datc._support.output import replacing
from datc.data.parameters import Options
from datc.data.series import AS_IN_0_3
from datc.default.views.own import UserCode
from datc.model.forms import (
    FORMS,
    KINDS,
    PRIVATE_ATTRIBUTES,
    parameters_of,
    public_class,
    public_name,
)
from datc.model.upgrades import upgraded

FORMAT_VERSION = 3
_WRITTEN_AS_TEXT = (date, time, timedelta, Decimal, UUID, PurePath, pd.Period, bytes)  # ids


def write(path: str | os.PathLike, estimator: Options, state: dict[str, Any]) -> None:
    """Save an estimator's parameters and its fitted attributes, atomically."""
    packer = _Packer()
    options = packer.pack(estimator, "")
    fitted = {PRIVATE_ATTRIBUTES.get(name, name[:-1]): value for name, value in state.items()}
    content = {
        "method": options["name"],
        "parameters": options["parameters"],
        "fitted": packer.pack_each(fitted, ""),
    }
    text = json.dumps(content)
    header = {
        "format": "datc",
        "format_version": str(FORMAT_VERSION),
        "written_by": datc.__version__,
        "content": text,
        "checksum": _checksum(text, packer.tensors),
    }
    with replacing(path) as scratch:
        scratch.write_bytes(serialise(packer.tensors, header))


def read(path: str | os.PathLike, views: dict[str, Any]) -> Any:
    """The fitted estimator, from a file of any format. `views` has the user's code by name."""
    if not Path(path).is_file():
        raise FileNotFoundError(f"There is no model file {path}.")
    try:
        with safe_open(path, "pt") as file:
            header = file.metadata() or {}
            if header.get("format") != "datc":
                raise ValueError(f"{path} is not a datc model. Name a file from model.save.")
            if (version := int(header["format_version"])) > FORMAT_VERSION:
                raise ValueError(
                    f"The model {path} has format {version}, and this datc "
                    f"reads up to {FORMAT_VERSION}. Upgrade datc."
                )
            # Cloned, or the model would change when its file is overwritten in place.
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
        if header["checksum"] != _checksum(header["content"], tensors):
            raise ValueError(f"The model {path} is damaged: its checksum fails. Save it again.")
        content = upgraded(header["content"], version, tensors)
        with torch.random.fork_rng(devices=[]):  # building a layer draws its first weights
            model = _Unpacker(tensors, views).estimator(content)
        if version < 3 and model.reading_:  # so that it gets the series that it did
            model.reading_["options"]["like"] = dict(AS_IN_0_3)
        return model
    except (SafetensorError, KeyError, TypeError, AttributeError, RuntimeError) as error:
        raise ValueError(
            f"{path} is not a datc model, or is cut short or damaged ({error}). "
            "Name a file from model.save."
        ) from error


def _checksum(text: str, tensors: dict[str, torch.Tensor]) -> str:
    digest = hashlib.sha256(text.encode())
    for name in sorted(tensors):
        digest.update(tensors[name].flatten().view(torch.uint8).numpy().tobytes())
    return digest.hexdigest()


class _Packer:
    """Turns values into JSON. One that JSON lacks becomes an object that says its "kind".

    An array is set aside in `tensors`, under the path that leads to it.
    """

    def __init__(self) -> None:
        self.tensors: dict[str, torch.Tensor] = {}

    def pack(self, value: Any, path: str) -> Any:
        if kind := KINDS.get(type(value)):
            return {"kind": kind, **self.pack_each(FORMS[kind].fields(value), path)}
        match value:
            case np.generic():
                return self.pack(value.item(), path)
            case None | bool() | int() | float() | str():
                return value
            case list() | nn.ModuleList():
                return [self.pack(item, f"{path}{index}.") for index, item in enumerate(value)]
            case tuple():
                return {"kind": "tuple", "items": self.pack(list(value), path)}
            case dict() if "kind" not in value and all(isinstance(key, str) for key in value):
                return self.pack_each(value, path)
            case dict():
                return {"kind": "dict", "items": self.pack(list(map(list, value.items())), path)}
            case torch.Tensor():
                return {"kind": "tensor", "name": self._set_aside(value, path)}
            case np.ndarray() if value.dtype.kind in "biuf":
                return {"kind": "array", "name": self._set_aside(torch.tensor(value), path)}
            case np.ndarray():
                return {"kind": "objects", "items": self.pack(value.tolist(), path)}
            case UserCode():
                weights = self.pack(value.state_dict(), f"{path}weights.")
                return {"kind": "code", "name": value.name, "weights": weights}
            case Options() if name := public_name(value):
                parameters = self.pack_each(parameters_of(value), path)
                return {"kind": "options", "name": name, "parameters": parameters}
        if isinstance(value, _WRITTEN_AS_TEXT):
            return str(value)
        raise ValueError(
            f"A model file cannot hold a {type(value).__name__}, as loading it would run code "
            "from outside datc. Use pickle or joblib for this model."
        )

    def pack_each(self, values: dict[str, Any], path: str) -> dict[str, Any]:
        return {name: self.pack(value, f"{path}{name}.") for name, value in values.items()}

    def _set_aside(self, tensor: torch.Tensor, path: str) -> str:
        name = path.removesuffix(".")
        self.tensors[name] = tensor.detach().cpu().clone(memory_format=torch.contiguous_format)
        return name


class _Unpacker:
    """Undoes `_Packer`."""

    def __init__(self, tensors: dict[str, torch.Tensor], views: dict[str, Any]) -> None:
        self._tensors, self._views = tensors, views

    def estimator(self, content: dict[str, Any]) -> Any:
        estimator = self._options(content["method"], content["parameters"])
        private = {name: attribute for attribute, name in PRIVATE_ATTRIBUTES.items()}
        for name, value in content["fitted"].items():
            setattr(estimator, private.get(name, f"{name}_"), self._unpack(value))
        return estimator

    def _unpack(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._unpack(item) for item in value]
        if not isinstance(value, dict):
            return value
        match value.get("kind"):
            case None:
                return self._unpack_each(value)
            case "tuple":
                return tuple(self._unpack(value["items"]))
            case "dict":
                return dict(self._unpack(value["items"]))
            case "tensor":
                return self._tensors[value["name"]]
            case "array":
                return self._tensors[value["name"]].numpy()
            case "objects":
                return np.array(self._unpack(value["items"]), dtype=object)
            case "code":
                return _restore_view(self._views, value["name"], self._unpack(value["weights"]))
            case "options":
                return self._options(value["name"], value["parameters"])
        return FORMS[value["kind"]].build(self._unpack_each(value))

    def _unpack_each(self, values: dict[str, Any]) -> dict[str, Any]:
        return {name: self._unpack(value) for name, value in values.items()}

    def _options(self, name: str, parameters: dict[str, Any]) -> Options:
        if (cls := public_class(name)) is None:
            raise KeyError(name)
        return cls(**self._unpack_each(parameters))


def _restore_view(views: dict[str, Any], name: str, weights: dict[str, Any]) -> UserCode:
    if not callable(views.get(name)):
        raise ValueError(
            f"This model has the view {name!r}, whose code a model file cannot hold. Load it in "
            f"Python with its views, as in datc.load(path, views={{{name!r}: your_view}})."
        )
    code = UserCode(name, views[name]).cpu()
    try:
        code.load_state_dict(weights, assign=True)
    except RuntimeError as error:
        raise ValueError(
            f"The saved weights do not fit the view {name!r}. Pass a module built as the one that "
            f"the model was fitted with. {error}"
        ) from None
    return code
