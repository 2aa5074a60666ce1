"""The values and times of series by row.

A `Clock` has the times of the steps, however they were given. `Signals` adds the values, and
`WindowSignals` reaches beyond a window's ends in its recording.
"""

from typing import Any

import numpy as np
import pandas as pd

from datc.data.series import Windows
from datc.data.times import TimeAxes
from datc.data.window_array import padded

_MOST_TIMES = 1001  # enough to place a tick; a recording may have millions of steps


class Clock:
    """`times` is None for step numbers, `TimeAxes`, one axis for all series, or one for each."""

    def __init__(self, times: Any, n_series: int) -> None:
        self._times = times
        is_listed = times is not None and not isinstance(times, TimeAxes)
        self._is_shared = is_listed and np.ndim(times[0]) == 0
        if not (times is None or self._is_shared or len(times) == n_series):
            raise ValueError(
                f"times has {len(times)} axes for {n_series} series. Give one each, or a "
                "single axis for all."
            )
        self.has_dates = self.between(0, 0, 1).dtype.kind == "M"

    def between(self, series: int, first: int, stop: int) -> np.ndarray:
        """Of evenly spaced steps from `first` to the one before `stop`: all, if they are few."""
        steps = np.rint(np.linspace(first, stop - 1, min(stop - first, _MOST_TIMES))).astype(int)
        if self._times is None:
            return steps
        if not isinstance(self._times, TimeAxes):
            return self._axis(series, stop)[steps]
        times = self._times.at(series, steps)
        return np.rint(times * 1e9).astype("m8[ns]") if self._times.is_elapsed else times

    def _axis(self, series: int, n_steps: int) -> np.ndarray:
        axis = pd.Index(self._times if self._is_shared else self._times[series])
        if axis.dtype.kind not in "iufMm" or len(axis) < n_steps:
            raise ValueError(
                f"times has {len(axis)} entries of type {axis.dtype} for a series of {n_steps} "
                "steps. Give a number or a date for each step."
            )
        return (axis.tz_localize(None) if isinstance(axis, pd.DatetimeIndex) else axis).to_numpy()


class Signals:
    """Series that stand alone. Steps count from each one's first."""

    def __init__(self, series: Any, times: Any) -> None:
        self._series = series
        self.clock = Clock(times, len(series))

    def length(self, row: int) -> int:
        return self._series[row].shape[1]

    def values(self, row: int, channels: slice, first: int, stop: int) -> np.ndarray:
        return self._series[row][channels, first:stop]

    def times(self, row: int, first: int, stop: int) -> np.ndarray:
        return self.clock.between(row, first, stop)

    def reach(self, row: int) -> tuple[int, int]:
        """The first step that is worth drawing, and that after the last."""
        return 0, self.length(row)

    def event(self, row: int) -> int | None:
        """The step that the series was cut around."""
        return None


class WindowSignals(Signals):
    """Windows, in the times of their recordings and with their surroundings."""

    def __init__(self, series: Any, windows: Windows) -> None:
        self._series, self._windows = series, windows
        self.clock = Clock(windows.source.times, len(windows.source))

    def values(self, row: int, channels: slice, first: int, stop: int) -> np.ndarray:
        start = self._windows.first[row]
        return padded(self._recording(row)[channels], start + first, start + stop)

    def times(self, row: int, first: int, stop: int) -> np.ndarray:
        start = self._windows.first[row]
        return self.clock.between(self._windows.owner[row], start + first, start + stop)

    def reach(self, row: int) -> tuple[int, int]:
        start, length = int(self._windows.first[row]), self.length(row)
        # An event is judged by its neighbours too: an early beat looks like any other.
        margin = length if self._windows.around_events else length // 2
        n_after = self._recording(row).shape[1] - start - length
        return -min(margin, max(start, 0)), length + min(margin, max(n_after, 0))

    def event(self, row: int) -> int | None:
        events = self._windows.events
        return None if events is None else int(events[row] - self._windows.first[row])

    def _recording(self, row: int) -> np.ndarray:
        return self._windows.source.X[self._windows.owner[row]]
