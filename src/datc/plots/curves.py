"""No more than can be seen: a sample of the series, and their lines with few points.

`sample_evenly` loses no small cluster, and `Curves` puts series on the one `time_axis`.
"""

import warnings

import numpy as np

from datc._support.envelopes import BAND, bin_extremes, quantiles
from datc.data.panel import Panel
from datc.data.times import DAY
from datc.plots.durations import fitting_unit, step_length

_LEAST_SAMPLED = 5
_POINTS = 200


def sample_evenly(labels: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Sorted rows, none labelled -1: all if they fit, else a share of `size` from each cluster."""
    rows = np.flatnonzero(labels >= 0)
    if len(rows) <= size:
        return rows
    order = rng.permutation(rows)
    shuffled = labels[order]
    clusters = np.unique(shuffled)
    share = max(_LEAST_SAMPLED, size // len(clusters))
    return np.sort(np.concatenate([order[shuffled == cluster][:share] for cluster in clusters]))


class Curves:
    """Series at evenly spaced places. Unequal ones are stretched to one axis, as models do."""

    def __init__(self, panel: Panel, normalize: bool) -> None:
        self._panel, self._normalize = panel, normalize
        self._points = int(min(panel.lengths.max(), _POINTS))

    def line(self, row: int) -> np.ndarray:
        """Of shape (channels, places). A long series keeps its spikes."""
        values = self._values(row)
        if values.shape[1] > 2 * _POINTS:
            values = np.stack([*bin_extremes(values, _POINTS)], axis=2).reshape(len(values), -1)
        return values

    def outlines(self, rows: np.ndarray) -> np.ndarray:
        """The series at the same evenly spaced places, of shape (rows, channels, places)."""
        places = np.linspace(0, 1, self._points)
        series = map(self._values, rows)
        return np.stack(
            [one[:, np.rint(places * (one.shape[1] - 1)).astype(int)] for one in series]
        )

    def spread(self) -> np.ndarray:
        """The 10th, 50th and 90th percentiles of all, of shape (3, channels, places)."""
        return quantiles(self.outlines(np.arange(len(self._panel))), BAND)

    def _values(self, row: int) -> np.ndarray:
        values = np.array(self._panel[row], dtype=float)
        if not self._normalize:
            return values
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # an empty channel
            gaps = self._panel.has_gaps[row]
            values -= (np.nanmean if gaps else np.mean)(values, axis=1, keepdims=True)
            deviation = (np.nanstd if gaps else np.std)(values, axis=1, keepdims=True)
        return values / np.where(deviation > 0, deviation, 1)


def time_axis(panel: Panel) -> tuple:
    """The first place, the last, and what they count."""
    data, lengths = panel.data, panel.lengths[panel.usable]
    last = int(lengths.max(initial=1)) - 1
    if lengths.min(initial=last + 1) <= last:
        return 0, 100, "% of each series' length"
    length, unit = step_length(data)
    size, name = fitting_unit(last * length, unit)
    step, times = length / size, data.times if data else None
    if data and data.windows and data.windows.events is not None:
        first = int(data.windows.first[0] - data.windows.events[0])
        return first * step, (first + last) * step, f"{name} from the event"
    if times is None or not last:
        return 0, max(last, 1), "step"
    if (times.starts == times.starts[0]).all():
        is_as_named = not isinstance(times.unit, str) and times.seconds == 1
        return *times.at(0, [0, last]), (is_as_named and times.noun) or "time"
    if times.unit == "us" and last * times.step < DAY and not (times.starts % DAY).any():
        return 0, last * length / 3600, "hour of the day"
    return 0, last * step, f"{name} from the start"
