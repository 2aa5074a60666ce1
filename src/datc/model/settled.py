"""The series that answers placed or excluded, which a model knows again by their values."""

from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from datc.data.panel import Panel, peaks_of

_WEIGHT = 0.99  # of what was said; the rest still tells which other cluster is the likeliest
_ROUNDING = 1e-12  # of a sum in float64, against the size of its terms
_AT_ONCE = 256


class Settled(NamedTuple):
    """Each array has an entry for each of those series."""

    fingerprints: np.ndarray
    peaks: np.ndarray  # quick to compare, so that few new series need a fingerprint
    labels: np.ndarray  # -1 for one that is excluded

    @classmethod
    def of(cls, panel: Panel, rows: np.ndarray, labels: np.ndarray) -> Self:
        peaks = peaks_of(panel[row] for row in rows)
        return cls(_fingerprints(panel, rows).numpy(), peaks, labels[rows])

    def find(self, panel: Panel) -> tuple[np.ndarray, np.ndarray]:
        """The rows that are among these series, and their labels."""
        peaks, known = panel.peaks(), torch.tensor(self.fingerprints)
        rows = np.flatnonzero(np.isin(peaks, self.peaks) & panel.usable)
        places = np.full(len(panel), -1)
        # In the order of their peaks, so that each run is compared with few of these series.
        by_peak = rows[peaks[rows].argsort()]
        for start in range(0, len(rows), _AT_ONCE):
            run = by_peak[start : start + _AT_ONCE]
            near = np.flatnonzero((peaks[run[0]] <= self.peaks) & (self.peaks <= peaks[run[-1]]))
            found = place_among(_fingerprints(panel, run), known[near]).numpy()
            places[run] = np.append(near, -1)[found]
        return np.flatnonzero(places >= 0), self.labels[places[places >= 0]]


def fingerprint(series: Tensor) -> Tensor:
    """Of shape (n, 3): two sums of the values under irregular weights, and the terms' size.

    Unlike a hash, an exported model can work it out. NaN at the end does not change it.
    """
    values = series.float().double().nan_to_num(0, 0, 0).mT.flatten(1)
    angles = torch.arange(values.shape[1], device=values.device).double() + 1
    sums = values @ torch.stack([angles.sin(), angles.cos()], 1)
    return torch.cat([sums, values.abs().sum(1, keepdim=True)], 1)


def place_among(fingerprints: Tensor, known: Tensor) -> Tensor:
    """The row of each among the known ones, or -1."""
    gaps, places = (fingerprints[:, None] - known).abs().amax(2).min(1)
    return places.where(gaps <= _ROUNDING * fingerprints[:, 2], -1)


def obeying(chances: Tensor, strangeness: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    """Changed so that the series get these labels. One whose label is -1 stays as it is."""
    is_said = labels[:, None] == torch.arange(chances.shape[1], device=labels.device)
    is_open = labels[:, None] < 0
    return (
        chances.where(is_open, (1 - _WEIGHT) * chances + _WEIGHT * is_said.to(chances.dtype)),
        strangeness.where(is_open, strangeness.clamp(max=1)),
    )


def _fingerprints(panel: Panel, rows: np.ndarray) -> Tensor:
    series = (torch.from_numpy(panel[row].astype(np.float32)) for row in rows)
    return torch.cat([fingerprint(one[None]) for one in series])
