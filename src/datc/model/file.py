"""The model file: tensors in safetensors, and all else as JSON in its header.

Loading runs no code from the file: it can only name classes that datc marks as saveable.
"""

import hashlib
import json
import os
from datetime import date, time, timedelta
from decimal import Decimal
from importlib import import_module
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
from datc.data.saveable import SAVEABLE, arguments_of
from datc.default.views.own import UserCode
from datc.model.upgrades import with_new_class_name

FORMAT_VERSION = 2
_WRITTEN_AS_TEXT = (date, time, timedelta, Decimal, UUID, PurePath, pd.Period, bytes)  # ids


def write(path: str | os.PathLike, content: Any) -> None:
    """Save saveable objects, arrays, tensors and plain containers of them, atomically."""
    packer = _Packer()
    text = json.dumps(packer.pack(content))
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
    """What `write` saved, in any format so far. `views` has the user's code by name."""
    if not Path(path).is_file():
        raise FileNotFoundError(f"There is no model file {path}.")
    try:
        with safe_open(path, "pt") as file:
            header = file.metadata() or {}
            if header.get("format") != "datc":
                raise ValueError(f"{path} is not a datc model. Name a file from model.save.")
            if int(header["format_version"]) > FORMAT_VERSION:
                raise ValueError(
                    f"The model {path} has format {header['format_version']}, and this datc "
                    f"reads up to {FORMAT_VERSION}. Upgrade datc."
                )
            # Cloned, or the model would change when its file is overwritten in place.
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
        if header["checksum"] != _checksum(header["content"], tensors):
            raise ValueError(f"The model {path} is damaged: its checksum fails. Save it again.")
        with torch.random.fork_rng(devices=[]):  # building a layer draws its first weights
            upgrade = with_new_class_name if header["format_version"] == "1" else None
            return _unpack(json.loads(header["content"], object_hook=upgrade), tensors, views)
    except (SafetensorError, KeyError, TypeError, RuntimeError) as error:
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
    """Turns a value into JSON in which every object is `{kind: payload}`."""

    def __init__(self) -> None:
        self.tensors: dict[str, torch.Tensor] = {}
        self._names: dict[tuple, tuple[str, torch.Tensor]] = {}

    def pack(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if SAVEABLE.get(type(value).__name__) is type(value):
            weights = dict(value.state_dict()) if isinstance(value, nn.Module) else None
            parts = self.pack(arguments_of(value)), self.pack(weights)
            return {"object": [type(value).__name__, *parts]}
        if isinstance(value, UserCode):
            return {"view": [value.name, self.pack(dict(value.state_dict()))]}
        if isinstance(value, torch.Tensor):
            return {"tensor": self._store(value)}
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            return {"array": self._store(torch.tensor(value))}
        if isinstance(value, np.ndarray):
            return {"objects": self.pack(value.tolist())}
        if isinstance(value, list):
            return [self.pack(item) for item in value]
        if isinstance(value, tuple):
            return {"tuple": self.pack(list(value))}
        if isinstance(value, dict):
            return {"dict": [self.pack(list(item)) for item in value.items()]}
        if isinstance(value, _WRITTEN_AS_TEXT):
            return str(value)
        raise ValueError(
            f"A model file cannot hold a {type(value).__name__}, as loading it would run code "
            "from outside datc. Use pickle or joblib for this model."
        )

    def _store(self, tensor: torch.Tensor) -> str:
        """Once, however many modules list it. Holding on to it keeps its address its own."""
        key = (tensor.data_ptr(), tensor.shape, tensor.stride(), tensor.dtype)
        name, _ = self._names.setdefault(key, (str(len(self._names)), tensor))
        if name not in self.tensors:
            self.tensors[name] = tensor.detach().cpu().clone(memory_format=torch.contiguous_format)
        return name


def _unpack(value: Any, tensors: dict[str, torch.Tensor], views: dict[str, Any]) -> Any:
    if isinstance(value, list):
        return [_unpack(item, tensors, views) for item in value]
    if not isinstance(value, dict):
        return value
    ((kind, payload),) = value.items()
    builders: dict[str, Any] = {
        "tensor": lambda name: tensors[name],
        "array": lambda name: tensors[name].numpy(),
        "objects": lambda items: np.array(items, dtype=object),
        "tuple": tuple,
        "dict": dict,
        "object": lambda parts: _build(*parts),
        "view": lambda parts: _restore_view(views, *parts),
    }
    return builders[kind](_unpack(payload, tensors, views))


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


def _build(name: str, arguments: dict[str, Any], weights: dict | None) -> Any:
    # A class is marked when its module is imported, and these two bring in all the others.
    for home in ("estimator", "baselines"):
        if name not in SAVEABLE:
            import_module(f"datc.{home}")
    instance = SAVEABLE[name](**arguments)
    if weights is not None:
        instance.load_state_dict(weights, assign=True)
        instance.eval()
    return instance
