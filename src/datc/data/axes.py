"""Evenly spaced time axes, held as a start for each series and one step."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from datc.data.saveable import saveable

DAY = 86_400 * 10**6
_UNITS = {"D": DAY, "h": 3_600 * 10**6, "min": 60 * 10**6, "s": 10**6}
_RATE_UNIT = 1e9


@saveable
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
    seconds : float
        The seconds that a plain number of 1 stands for.
    """

    starts: np.ndarray
    lengths: np.ndarray
    step: float
    unit: str | float
    seconds: float = 1.0

    @classmethod
    def from_rate(cls, lengths: np.ndarray, rate: float) -> "TimeAxes":
        """Seconds from the start of each series, at `rate` steps a second."""
        return cls(np.zeros(len(lengths), np.int64), lengths, _RATE_UNIT / rate, _RATE_UNIT)

    @property
    def is_elapsed(self) -> bool:
        """Whether the times are seconds from the start, as `from_rate` makes them."""
        return self.unit == _RATE_UNIT

    @property
    def rate(self) -> float | None:
        """Steps a second, or None for months, whose lengths differ."""
        if isinstance(self.unit, str):
            return 1e6 / self.step if self.unit == "us" else None
        return self.unit / (self.step * self.seconds)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, series: int) -> np.ndarray:
        return self.at(series, np.arange(self.lengths[series]))

    def at(self, series: Any, steps: Any) -> np.ndarray:
        """The times of the given steps, which may lie beyond either end of their series."""
        return from_ticks(self.ticks_at(series, steps), self.unit)

    def ticks_at(self, series: Any, steps: Any) -> np.ndarray:
        return self.starts[series] + np.rint(np.multiply(steps, self.step)).astype(np.int64)

    def steps_at(self, series: Any, times: Any) -> np.ndarray:
        """The inverse of `at`: the first step that is not before each time."""
        if isinstance(self.unit, str):
            ticks = np.asarray(times, "datetime64[us]").astype(f"datetime64[{self.unit}]")
        else:
            ticks = np.rint(np.multiply(times, self.unit))
        elapsed = ticks.astype(np.int64) - self.starts[series]
        return np.ceil((elapsed - 0.5) / self.step).astype(np.int64)

    def repeated(self, count: int) -> "TimeAxes":
        """The first axis, shared by `count` series."""
        starts, lengths = (np.broadcast_to(each[0], count) for each in (self.starts, self.lengths))
        return replace(self, starts=starts, lengths=lengths)

    def describe_step(self) -> str:
        """The step as the ``step`` option would take it, such as ``15min``."""
        if self.unit == "M":
            return f"{self.step:g}M"
        micro = self.step
        if not isinstance(self.unit, str):
            # Plain numbers may count anything, unless they have a unit or come from a rate.
            if self.seconds == 1 and (self.step >= self.unit or self.starts.any()):
                return f"{self.step / self.unit:g}"
            micro = float(f"{self.step / self.unit * self.seconds * 1e6:.6g}")
        if micro < 1e6:
            return f"{micro / 1e3:g}ms"
        name = next((name for name, size in _UNITS.items() if micro % size == 0), "s")
        return f"{micro / _UNITS[name]:g}{name}"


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
