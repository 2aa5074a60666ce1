"""Writing a standalone model as an ONNX file."""

import json
import logging
import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.overrides import TorchFunctionMode

import datc
from datc._support.output import replacing
from datc.model.standalone import StandaloneModel

OUTPUTS = ["label", "probabilities", "score", "unfamiliar"]
_OPSET = 18


def write(module: StandaloneModel, path: str | os.PathLike) -> None:
    if not find_spec("onnxscript"):
        raise ValueError('ONNX needs the package onnxscript. Run pip install "datc[onnx]".')
    with replacing(path) as scratch:
        for name, view, example in module.own_views():
            try:
                _convert(view, example, {0: "n_series"}, ["features"])
            except torch.onnx.OnnxExporterError as error:
                raise ValueError(
                    f"The view {name!r} cannot be written as ONNX. Write it with operations that "
                    "torch.onnx.export takes, or leave it out, and fit again."
                ) from error
        model = _convert(module, module.example(), {0: "n_series", 2: "steps"}, OUTPUTS)
        model.producer_name, model.producer_version = "datc", datc.__version__
        for name, value in module.metadata.items():
            model.metadata_props.add(key=name, value=json.dumps(value, default=str))
        scratch.write_bytes(model.SerializeToString())


def _convert(module: nn.Module, example: Tensor, axes: dict[int, str], outputs: list[str]) -> Any:
    import onnx_ir as ir
    from onnx_ir.passes import common as passes

    with _quiet():
        program: Any = torch.onnx.export(
            _Portable(module).eval(),
            (example,),
            input_names=["X"],
            output_names=outputs,
            dynamic_shapes=[axes],
            opset_version=_OPSET,
            dynamo=True,
            optimize=False,  # it doubles the time, and a runtime does the same when it loads
            verbose=False,
        )
    passes.ShapeInferencePass(data_prop=False)(program.model)
    for node in program.model.graph:
        if node.op_type == "CastLike" and (wanted := node.inputs[1].dtype):
            node.op_type = "Cast"  # onnxruntime warns of each one that it cannot fold
            node.attributes.add(ir.AttrInt64("to", wanted))
            node.resize_inputs(1)
    passes.RemoveUnusedNodesPass()(program.model)
    passes.ClearMetadataAndDocStringPass()(program.model)  # tracebacks, with this machine's paths
    return program.model_proto


@contextmanager
def _quiet() -> Iterator[None]:
    """The exporter speaks of its own affairs, such as that torchvision is not installed."""
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)


class _Portable(nn.Module):
    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, X: Tensor) -> Any:
        with _Substituting():
            return self.module(X)


class _Substituting(TorchFunctionMode):
    def __torch_function__(
        self, function: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        return _SUBSTITUTES.get(function, function)(*args, **kwargs or {})


def _embedding_bag(rows: Tensor, table: Tensor, per_sample_weights: Tensor, **_: Any) -> Tensor:
    return (per_sample_weights[:, None] @ table[rows])[:, 0]


def _searchsorted(table: Tensor, values: Tensor) -> Tensor:
    """By bisection. Counting would take memory for each pair of a value and an entry."""
    size, below = table.shape[-1], torch.zeros_like(values, dtype=torch.long)
    for power in reversed(range(size.bit_length())):
        further = (below + 2**power).clamp(max=size)
        below = further.where(table.gather(-1, further - 1) < values, below)
    return below


def _adaptive_avg_pool1d(signal: Tensor, steps: int) -> Tensor:
    size, cells = signal.shape[2], torch.arange(steps)[:, None]
    first, stop = cells * size // steps, ((cells + 1) * size + steps - 1) // steps
    places = first + torch.arange(size // steps + 2)
    weights = (places < stop).to(signal.dtype) / (stop - first)
    return (signal[..., places.clamp(max=size - 1)] * weights).sum(3)


# What ONNX lacks, or has only as a slow loop.
_SUBSTITUTES: dict[Any, Callable[..., Any]] = {
    F.embedding_bag: _embedding_bag,
    F.adaptive_avg_pool1d: _adaptive_avg_pool1d,
    torch.searchsorted: _searchsorted,
    Tensor.copysign_: lambda size, signs: size * signs.sign(),
    Tensor.sign_: lambda values: (values * 1e30).clamp(-1, 1),
    Tensor.sort: lambda values, stable=False: values.topk(values.shape[-1], largest=False),
}
