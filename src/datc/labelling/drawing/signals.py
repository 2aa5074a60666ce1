"""The values and times of series by row, also beyond a window's ends in its recording."""

from typing import Any

import numpy as np

from datc.data.series import Windows
from datc.data.window_array import padded
from datc.labelling.drawing.clock import Clock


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
