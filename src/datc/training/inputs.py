"""Prepared series as tensors, for training and for inference."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from datc.data.panel import Panel, row_chunks
from datc.networks.clustering import Batch
from datc.training.preparation import Preparation
from datc.training.run import Tracker
from datc.training.threads import on_one_thread, training_threads

_KEPT_VALUES = 2**26  # up to here, prepared series stay on the device between steps
_LEAST_VALUES = 256  # however short a series is, its features take room


def _chunk_values(device: torch.device) -> int:
    """Enough to hide the cost of each call, or to keep a GPU busy."""
    return 2**19 if device.type == "cpu" else 2**20


class Inputs:
    """The series of a panel, served as batches on one device."""

    def __init__(
        self, panel: Panel, preparation: Preparation, device: torch.device, keep: bool = True
    ) -> None:
        self.panel, self.preparation, self.device = panel, preparation, device
        self.n_channels, self.length = preparation.n_channels, preparation.length
        self._kept: Batch | None = None
        if keep and len(panel) * self.n_channels * self.length <= _KEPT_VALUES:
            self._kept = Batch(*self.map_each(tuple))

    def __len__(self) -> int:
        return len(self.panel)

    def batch(self, rows: np.ndarray) -> Batch:
        if self._kept is not None:
            index = torch.as_tensor(rows, device=self.device)
            return Batch(*(part[index] for part in self._kept))
        panel = self.panel.take(rows)
        source = np.full(len(rows), -1) if panel.sources is None else panel.sources.numbers
        parts = *self.preparation(panel, self.device), torch.from_numpy(source).to(self.device)
        return Batch(*parts)

    @training_threads()
    def map(self, function: Callable[[Batch], Tensor]) -> Tensor:
        """The function's rows for all series, without gradient."""
        return self.map_each(lambda batch: [function(batch)])[0]

    @on_one_thread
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
