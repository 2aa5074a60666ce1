"""Prepared series as tensors, for training and for inference."""

import copy
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from joblib import Parallel, delayed
from torch import Tensor, nn

from datc.data.panel import Panel, row_chunks
from datc.data.preparation import Preparation
from datc.networks.clustering import Batch
from datc.training.progress import Tracker
from datc.training.threads import map_rows

_KEPT_VALUES = 2**26  # up to here, prepared series stay on the device between steps
_TASK_VALUES = 2**20
_THREAD_VALUES = 2**15  # less is not worth a thread
_LEAST_VALUES = 128  # however short a series is, its features take room


def _chunk_values(device: torch.device) -> int:
    """Small enough for the CPU's cache, or large enough to keep a GPU busy."""
    return 2**17 if device.type == "cpu" else 2**20


class Inputs:
    """The series of a panel, served as batches on one device."""

    def __init__(self, panel: Panel, preparation: Preparation, device: torch.device) -> None:
        self.panel, self.preparation, self.device = panel, preparation, device
        self.n_channels, self.length = preparation.n_channels, preparation.length
        self._kept: Batch | None = None
        if len(panel) * self.n_channels * self.length <= _KEPT_VALUES:
            self._kept = Batch(*self.map_each(tuple))

    def __len__(self) -> int:
        return len(self.panel)

    def batch(self, rows: np.ndarray) -> Batch:
        if self._kept is not None:
            index = torch.as_tensor(rows, device=self.device)
            return Batch(*(part[index] for part in self._kept))
        parts = self.preparation(self.panel.take(rows))
        return Batch(*(torch.from_numpy(part).to(self.device) for part in parts))

    def map(self, function: Callable[[Batch], Tensor]) -> Tensor:
        """The function's rows for all series, without gradient."""
        return self.map_each(lambda batch: [function(batch)])[0]

    @torch.no_grad()
    def map_each(
        self, function: Callable[[Batch], Sequence[Tensor]], track: Tracker | None = None
    ) -> list[Tensor]:
        """Like `map`, for a function with several results."""
        per_series = max(self.preparation.values_per_series(self.panel), _LEAST_VALUES)
        chunks = list(row_chunks(len(self), per_series, _chunk_values(self.device)))
        tracked = track(chunks, "Describing", len(chunks)) if track else chunks
        results = [function(self.batch(rows)) for rows in tracked]
        return [torch.cat(parts) for parts in zip(*results, strict=True)]


def infer(
    network: nn.Module,
    read: Callable[[Any, Tensor], Tensor],
    panel: Panel,
    preparation: Preparation,
    device: torch.device,
    track: Tracker,
) -> np.ndarray:
    """`read(network, z)` for every series, streamed; `joblib.parallel_config` spreads the parts."""
    if device.type != "cpu":
        network = copy.deepcopy(network).to(device)
    per_series = preparation.values_per_series(panel)
    tasks = (
        delayed(_infer_part)(network, read, panel.take(rows), preparation, device)
        for rows in row_chunks(len(panel), per_series, _TASK_VALUES)
    )
    total = math.ceil(len(panel) / max(1, _TASK_VALUES // per_series))
    return np.concatenate(list(track(Parallel(return_as="generator")(tasks), "Labelling", total)))


def _infer_part(
    network: nn.Module,
    read: Callable[[Any, Tensor], Tensor],
    panel: Panel,
    preparation: Preparation,
    device: torch.device,
) -> np.ndarray:
    def embed(rows: np.ndarray) -> Tensor:
        return Inputs(panel.take(rows), preparation, device).map(network)

    least = _THREAD_VALUES // preparation.values_per_series(panel)
    z = torch.cat(map_rows(embed, len(panel), least if device.type == "cpu" else len(panel)))
    if not z.isfinite().all():
        raise FloatingPointError(
            "The network gave values that are not finite. Check X for values far beyond the "
            "others, or lower the learning rate."
        )
    with torch.no_grad():
        return read(network, z).cpu().numpy()
