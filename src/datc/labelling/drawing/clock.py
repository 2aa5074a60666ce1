"""The times of a series' steps, however they were given."""

from typing import Any

import numpy as np
import pandas as pd

from datc.data.times import TimeAxes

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
