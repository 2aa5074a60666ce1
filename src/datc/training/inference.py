"""A fitted network run over any number of series, in parts that threads or workers share."""

import copy
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import get_active_backend
from torch import Tensor, nn

from datc.data.panel import Panel, row_chunks
from datc.networks.clustering import Batch
from datc.training.inputs import Inputs
from datc.training.preparation import Preparation
from datc.training.run import Tracker, resolve_device
from datc.training.threads import n_workers, on_one_thread, spread

Reader = Callable[[Any, Batch], Sequence[Tensor]]

_TASK_VALUES = 2**20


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


@on_one_thread
def _infer_part(
    network: nn.Module, read: Reader, panel: Panel, preparation: Preparation, device: torch.device
) -> list[np.ndarray]:
    def run(rows: np.ndarray) -> list[Tensor]:
        inputs = Inputs(panel.take(rows), preparation, device, keep=False)
        return inputs.map_each(lambda batch: read(network, batch))

    count = min(n_workers(device, len(panel) * preparation.values_per_series(panel)), len(panel))
    runs = spread(run, np.array_split(np.arange(len(panel)), count), count)
    results = [torch.cat(parts).numpy(force=True) for parts in zip(*runs, strict=True)]
    if not np.isfinite(results[0]).all():
        raise FloatingPointError(
            "The network gave values that are not finite. Check X for values far beyond the "
            "others, or lower the learning rate."
        )
    return results
