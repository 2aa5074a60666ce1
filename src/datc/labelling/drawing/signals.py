"""The values and times of series by row.

A `Clock` has the times of the steps, however they were given. `Signals` adds the values.
"""

from typing import Any

import numpy as np
import pandas as pd

from datc.data.series import Windows
from datc.data.spectra import rate_in_hertz
from datc.data.times import TimeAxes
from datc.data.window_array import padded
from datc.labelling.drawing.ticks import Time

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

    @property
    def rate(self) -> float | None:
        """Steps a second, if the times say."""
        if self._times is None or isinstance(self._times, TimeAxes):
            return rate_in_hertz(self._times)
        if (axis := self._axis(0, 1)).dtype.kind not in "Mm" or axis[-1] <= axis[0]:
            return None
        return float((len(axis) - 1) / ((axis[-1] - axis[0]) / np.timedelta64(1, "s")))

    def between(self, series: int, first: int, stop: int) -> np.ndarray:
        """Of evenly spaced steps from `first` to the one before `stop`: all, if they are few."""
        steps = np.rint(np.linspace(first, stop - 1, min(stop - first, _MOST_TIMES))).astype(int)
        if self._times is None:
            return steps
        if not isinstance(self._times, TimeAxes):
            return self._axis(series, stop)[steps]
        times = self._times.at(series, steps)
        return np.rint(times * 1e9).astype("m8[ns]") if self._times.is_elapsed else times

    def steps_at(self, series: np.ndarray, time: Time | None) -> np.ndarray | None:
        """The step of each series that is at a time; None if they have no times of that sort."""
        if not isinstance(self._times, TimeAxes):
            return np.full(len(series), time) if isinstance(time, float) else None
        if time is None or isinstance(time, np.datetime64) != self.has_dates:
            return None
        if isinstance(time, np.timedelta64):
            time = time / np.timedelta64(1, "s") / self._times.seconds
        return self._times.steps_at(series, time)

    def _axis(self, series: int, n_steps: int) -> np.ndarray:
        axis = pd.Index(self._times if self._is_shared else self._times[series])
        if axis.dtype.kind not in "iufMm" or len(axis) < n_steps:
            raise ValueError(
                f"times has {len(axis)} entries of type {axis.dtype} for a series of {n_steps} "
                "steps. Give a number or a date for each step."
            )
        return (axis.tz_localize(None) if isinstance(axis, pd.DatetimeIndex) else axis).to_numpy()


class Signals:
    """Steps count from each series' first.

    With `windows`, the series are in the times of their recordings and have surroundings. Without,
    each is a recording of its own.
    """

    def __init__(self, series: Any, times: Any, windows: Windows | None) -> None:
        self._series, self.windows = series, windows
        self._recordings = windows.source.X if windows else series
        self.clock = Clock(windows.source.times if windows else times, len(self._recordings))

    def length(self, row: int) -> int:
        return self._series[row].shape[1]

    def values(self, row: int, channels: slice, first: int, stop: int) -> np.ndarray:
        owner, start = self._place(row)
        return padded(self._recordings[owner][channels], start + first, start + stop)

    def times(self, row: int, first: int, stop: int) -> np.ndarray:
        owner, start = self._place(row)
        return self.clock.between(owner, start + first, start + stop)

    def reach(self, row: int) -> tuple[int, int]:
        """The first step that is worth drawing, and that after the last."""
        (owner, start), length = self._place(row), self.length(row)
        # An event is judged by its neighbours too: an early beat looks like any other.
        margin = length // 2 if self.event(row) is None else length
        n_after = self._recordings[owner].shape[1] - start - length
        return -min(margin, max(start, 0)), length + min(margin, max(n_after, 0))

    def event(self, row: int) -> int | None:
        """The step that the series was cut around."""
        if not self.windows or self.windows.events is None:
            return None
        return int(self.windows.events[row] - self.windows.first[row])

    def _place(self, row: int) -> tuple[int, int]:
        """The series' recording, and its first step there."""
        windows = self.windows
        return (int(windows.owner[row]), int(windows.first[row])) if windows else (row, 0)
