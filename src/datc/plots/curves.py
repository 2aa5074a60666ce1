"""Series as lines on one horizontal axis, with no more points than can be seen."""

import warnings

import numpy as np

from datc.data.panel import Panel
from datc.readers import TimeAxes

_POINTS = 200
_HOUR = 3_600 * 10**6
_ELAPSED = {"seconds": 10**6, "minutes": 60 * 10**6, "hours": _HOUR, "days": 24 * _HOUR}


class Curves:
    """The axis runs from `start` to `stop`. Unequal series are stretched to it, as models do."""

    def __init__(self, panel: Panel, times: TimeAxes | None, normalize: bool) -> None:
        self._panel, self._normalize = panel, normalize
        self._points = int(min(panel.lengths.max(), _POINTS))
        self.start, self.stop, self.label = _axis(panel.lengths, times)

    @property
    def has_dates(self) -> bool:
        return isinstance(self.start, np.datetime64)

    def line(self, row: int) -> tuple[np.ndarray, np.ndarray]:
        """Places from 0 to 1, and values (channels, places). A long series keeps its spikes."""
        values = self._values(row)
        if values.shape[1] > 2 * _POINTS:
            edges = np.linspace(0, values.shape[1], _POINTS, endpoint=False).astype(int)
            low, high = (extreme.reduceat(values, edges, axis=1) for extreme in (np.fmin, np.fmax))
            values = np.stack([low, high], axis=2).reshape(len(values), -1)
        return np.linspace(0, 1, values.shape[1]), values

    def outlines(self, rows: np.ndarray) -> np.ndarray:
        """The series at the same evenly spaced places, of shape (rows, channels, places)."""
        places = np.linspace(0, 1, self._points)
        series = map(self._values, rows)
        return np.stack(
            [one[:, np.rint(places * (one.shape[1] - 1)).astype(int)] for one in series]
        )

    def spread(self, rows: np.ndarray) -> np.ndarray:
        """The 10th, 50th and 90th percentiles, of shape (3, channels, places)."""
        # nanpercentile takes a Python call for each place. Sorting puts the gaps last.
        ordered = np.sort(self.outlines(rows), axis=0)
        last = (np.isfinite(ordered).sum(axis=0) - 1).clip(min=0)
        ranks = np.multiply.outer([0.1, 0.5, 0.9], last)
        below, above = (
            np.take_along_axis(ordered, side(ranks).astype(int), 0) for side in (np.floor, np.ceil)
        )
        return below + (above - below) * (ranks % 1)

    def _values(self, row: int) -> np.ndarray:
        values = np.array(self._panel[row], dtype=float)
        if not self._normalize:
            return values
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # an empty channel
            gaps = self._panel.has_gaps[row]
            values -= (np.nanmean if gaps else np.mean)(values, axis=1, keepdims=True)
            deviation = (np.nanstd if gaps else np.std)(values, axis=1, keepdims=True)
        return values / np.where(deviation > 0, deviation, 1)


def _axis(lengths: np.ndarray, times: TimeAxes | None) -> tuple:
    """The first place, the last, and what they count."""
    last = int(lengths.max()) - 1
    if lengths.min() <= last:
        return 0, 100, "% of each series' length"
    if times is None or not last:
        return 0, max(last, 1), "step"
    if (times.starts == times.starts[0]).all():
        return times[0][0], times[0][last], "time"
    span = last * times.step
    if not isinstance(times.unit, str):
        return 0, span / times.unit, "time from the start"
    if times.unit == "M":
        return 0, span, "months from the start"
    if span < 24 * _HOUR and not (times.starts % (24 * _HOUR)).any():
        return 0, span / _HOUR, "hour of the day"
    name = next((name for name in reversed(_ELAPSED) if span >= 3 * _ELAPSED[name]), "seconds")
    return 0, span / _ELAPSED[name], f"{name} from the start"
