"""A fitted network run over any number of series, in parts that threads or workers share."""

import copy
import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

import numpy as np
import torch
from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import get_active_backend
from threadpoolctl import ThreadpoolController
from torch import Tensor, nn

from datc.data.panel import Panel, row_chunks
from datc.networks.clustering import Batch
from datc.training.inputs import Inputs
from datc.training.preparation import Preparation
from datc.training.run import Tracker, resolve_device

Result = TypeVar("Result")
Reader = Callable[[Any, Batch], Sequence[Tensor]]

_TASK_VALUES = 2**20
_THREAD_VALUES = 2**15  # less is not worth a thread
_MAX_WORKERS = 4  # they take turns at Python's lock between operations


def infer(
    network: nn.Module,
    read: Reader,
    panel: Panel,
    preparation: Preparation,
    device: str | torch.device,
    track: Tracker,
) -> Iterator[list[np.ndarray]]:
    """`read(network, batch)` for runs of series, in order; `joblib.parallel_config` spreads them.

    The network is on the CPU. A worker gets it so, and chooses a device among its own.
    """
    per_series = preparation.values_per_series(panel)
    parts = map(panel.take, row_chunks(len(panel), per_series, _TASK_VALUES))
    total = math.ceil(len(panel) / max(1, _TASK_VALUES // per_series))
    if total == 1 or effective_n_jobs(None) == 1:
        network, device = _placed(network, device)
        results = (_infer_part(network, read, part, preparation, device) for part in parts)
    else:
        backend, n_jobs = get_active_backend()
        # The multiprocessing backend cannot stream, and its forks hang in torch's threads.
        workers = backend if backend.supports_return_generator else "loky"
        results = Parallel(n_jobs, workers, return_as="generator")(
            delayed(_infer_in_worker)(network, read, part, preparation, device) for part in parts
        )
    return track(results, "Labelling", total)


def _placed(network: nn.Module, wanted: str | torch.device) -> tuple[nn.Module, torch.device]:
    device = resolve_device(wanted)
    return (network if device.type == "cpu" else copy.deepcopy(network).to(device)), device


def _infer_in_worker(
    network: nn.Module,
    read: Reader,
    panel: Panel,
    preparation: Preparation,
    wanted: str | torch.device,
) -> list[np.ndarray]:
    network, device = _placed(network, wanted)
    return _infer_part(network, read, panel, preparation, device)


def _infer_part(
    network: nn.Module, read: Reader, panel: Panel, preparation: Preparation, device: torch.device
) -> list[np.ndarray]:
    def run(rows: np.ndarray) -> list[Tensor]:
        inputs = Inputs(panel.take(rows), preparation, device, keep=False)
        return inputs.map_each(lambda batch: read(network, batch))

    least = _THREAD_VALUES // preparation.values_per_series(panel)
    runs = map_rows(run, len(panel), least if device.type == "cpu" else len(panel))
    results = [torch.cat(parts).numpy(force=True) for parts in zip(*runs, strict=True)]
    if not np.isfinite(results[0]).all():
        raise FloatingPointError(
            "The network gave values that are not finite. Check X for values far beyond the "
            "others, or lower the learning rate."
        )
    return results


def map_rows(function: Callable[[np.ndarray], Result], n: int, least: int) -> list[Result]:
    """The function's results for runs of rows that cover n, each at least `least` long.

    Sharing torch's threads between the runs beats sharing each small operation.
    """
    threads = torch.get_num_threads()
    workers = min(threads, _MAX_WORKERS, n // max(least, 1))
    if workers < 2:
        return [function(np.arange(n))]
    share = (_openmp(), threads // workers)
    with (
        _openmp().limit(limits=None),  # restores the limits, which on Windows are the process's
        ThreadPoolExecutor(workers, initializer=_take_share, initargs=share) as pool,
    ):
        return list(pool.map(function, np.array_split(np.arange(n), workers)))


@cache
def _openmp() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="openmp")


def _take_share(openmp: ThreadpoolController, threads: int) -> None:
    """OpenMP's limit holds for this thread alone, where torch's would change the user's too."""
    torch.get_num_threads()  # its first call in a thread resets that limit
    openmp.limit(limits=threads)
