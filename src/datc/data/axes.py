"""Evenly spaced time axes, held as a start for each series and one step."""

from dataclasses import dataclass, replace

import numpy as np

DAY = 86_400 * 10**6
_UNITS = {"D": DAY, "h": 3_600 * 10**6, "min": 60 * 10**6, "s": 10**6}


@dataclass(frozen=True, eq=False)
class TimeAxes:
    """The time axis of every series: ``times[i]`` builds that of series ``i``.

    An axis has one entry per step. It is ``datetime64[us]`` where the file has dates, and
    float where it has numbers or times of day (as hours).

    Attributes
    ----------
    starts : ndarray of int, shape (n_series,)
        The first time of each series, in ticks.
    lengths : ndarray of int, shape (n_series,)
        The number of steps of each series.
    step : float
        Ticks from one step to the next.
    unit : {"us", "M"} or float
        A tick is a microsecond or a month since 1970, or else ``1 / unit`` of a plain number.
    """

    starts: np.ndarray
    lengths: np.ndarray
    step: float
    unit: str | float

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, series: int) -> np.ndarray:
        elapsed = np.rint(np.arange(self.lengths[series]) * self.step).astype(np.int64)
        return from_ticks(self.starts[series] + elapsed, self.unit)

    def repeated(self, count: int) -> "TimeAxes":
        """The first axis, shared by `count` series."""
        starts, lengths = (np.broadcast_to(each[0], count) for each in (self.starts, self.lengths))
        return replace(self, starts=starts, lengths=lengths)

    def describe_step(self) -> str:
        """The step as the ``step`` option would take it, such as ``15min``."""
        if not isinstance(self.unit, str):
            return f"{self.step / self.unit:g}"
        if self.unit == "M":
            return f"{self.step:g}M"
        name = next((name for name, size in _UNITS.items() if self.step % size == 0), "s")
        return f"{self.step / _UNITS[name]:g}{name}"


def from_ticks(ticks: np.ndarray, unit: str | float) -> np.ndarray:
    if isinstance(unit, str):
        return ticks.astype(f"datetime64[{unit}]").astype("datetime64[us]")
    return ticks / unit


def floor_to(ticks: np.ndarray, span: int, unit: str | float) -> np.ndarray:
    """The start of the period that each tick is in. Weeks start on Monday."""
    first_monday = 4 * DAY if unit == "us" and span % (7 * DAY) == 0 else 0
    return ticks - (ticks - first_monday) % span


def unit_of(span: np.timedelta64) -> str:
    return np.datetime_data(span.dtype)[0]
