"""A stand-in for CUDA that computes on the CPU, and is as strict about where tensors are.

Meta and fake tensors hold no values, so they cannot run a fit that branches on its results.
"""

import torch
from torch.overrides import TorchFunctionMode

GPU = torch.device("cuda")
_TAKE_CPU_TENSORS = {
    "__getitem__",
    "__setitem__",
    "copy_",
    "__set__",
    "_has_compatible_shallow_copy_type",
}
_WAITS = {"item", "tolist", "numpy", "cpu", "__bool__", "__float__", "__int__", "__index__"}


def _on_gpu(tensor):
    return not tensor.is_sparse and getattr(tensor.untyped_storage(), "on_gpu", False)


def _leaves(values):
    """Many times as fast as torch's own tree_leaves, and called for every operation."""
    if isinstance(values, dict | list | tuple):
        parts = values.values() if isinstance(values, dict) else values
        return [leaf for part in parts for leaf in _leaves(part)]
    return [values]


def _tensors(values):
    return [one for one in _leaves(values) if isinstance(one, torch.Tensor)]


def _on_cpu(value):
    return torch.device("cpu") if isinstance(value, torch.device) else value


class PretendedGPU(TorchFunctionMode):
    """Marks the storage of each tensor that would be on the GPU. Counts reads that would wait."""

    def __init__(self):
        super().__init__()
        self.n_waits = self.n_operations = 0
        self.operations = set()

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = function.__name__, kwargs or {}
        if name == "__get__" and function.__self__.__name__ == "device" and _on_gpu(args[0]):
            return GPU
        if name == "_parse_to" or function is torch.device:
            return function(*args, **kwargs)
        given = _tensors((args, kwargs))
        there = any(map(_on_gpu, given))
        self.n_operations += there
        self.operations |= {name} if there else set()
        self.n_waits += there and name in _WAITS
        if there and name in ("numpy", "__array__") and not kwargs.get("force"):
            raise TypeError("A tensor on the GPU was read as an array.")
        strays = [one for one in given if one.ndim and not _on_gpu(one)]
        if name in _TAKE_CPU_TENSORS:
            strays = [] if name != "__getitem__" or _on_gpu(args[0]) else strays
        if there and strays and name != "to":
            raise RuntimeError(f"{name} got tensors on both devices.")
        named = [d for d in _leaves((args, kwargs)) if isinstance(d, torch.device)]
        wanted = named[0].type == "cuda" if named else there and name != "cpu"
        result = function(*map(_on_cpu, args), **{key: _on_cpu(v) for key, v in kwargs.items()})
        if name in ("to", "cpu", "as_tensor") and wanted != _on_gpu(result):
            result = result.clone()
        for tensor in _tensors(result):
            if wanted and not tensor.is_sparse:
                tensor.untyped_storage().on_gpu = True
        return result
