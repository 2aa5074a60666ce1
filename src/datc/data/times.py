"""Evenly spaced time axes, and the step and places that fit a column of times."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from datc.data.limits import check_padding

MINUTE, HOUR, DAY = 60 * 10**6, 3_600 * 10**6, 86_400 * 10**6
_UNITS = {"D": DAY, "h": HOUR, "min": MINUTE, "s": 10**6}
_RATE_UNIT = 1e9
_QUICK_ROWS = 100_000  # they nearly always show the step, which saves sorting the rest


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
    noun : str or None
        What plain numbers count, such as "weeks", where their name or a rate says so.
    has_epochs : bool
        Whether windows of under an hour count from the start, as signals are scored, and not by
        the clock.
    utc_offset : int or None
        The microseconds by which dates are ahead of UTC, where that is known and does not change.
    """

    starts: np.ndarray
    lengths: np.ndarray
    step: float
    unit: str | float
    seconds: float = 1.0
    noun: str | None = None
    has_epochs: bool = False
    utc_offset: int | None = None

    @classmethod
    def from_rate(cls, lengths: np.ndarray, rate: float) -> "TimeAxes":
        """Seconds from the start of each series, at `rate` steps a second."""
        return cls(
            np.zeros(len(lengths), np.int64), lengths, _RATE_UNIT / rate, _RATE_UNIT, noun="seconds"
        )

    @property
    def is_elapsed(self) -> bool:
        """Whether the times are seconds from the start, as `from_rate` makes them."""
        return self.unit == _RATE_UNIT and self.seconds == 1 and self.counted == "seconds"

    @property
    def counted(self) -> str:
        """What 1 / `rate` is a number of: "seconds", such as "weeks", or unknown "time units"."""
        if isinstance(self.unit, str):
            return "seconds" if self.unit == "us" else "months"
        # Nameless numbers may as well count years, unless they go in small fractions.
        is_fine = self.step < self.unit * (0.05 if self.starts.any() else 1)
        return (
            "seconds"
            if self.seconds != 1
            else self.noun or ("seconds" if is_fine else "time units")
        )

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
            has_no_unit = self.seconds == 1 and not self.is_elapsed
            if has_no_unit and (self.step >= self.unit or self.starts.any()):
                return f"{self.step / self.unit:g}"
            micro = float(f"{self.step / self.unit * self.seconds * 1e6:.6g}")
        if micro < 1e6:
            return f"{micro / 1e3:g}ms"
        name = next((name for name, size in _UNITS.items() if micro % size == 0), "s")
        return f"{micro / _UNITS[name]:g}{name}"


def steady_offset(ticks: np.ndarray, utc: np.ndarray) -> int | None:
    """The `utc_offset` of these microseconds."""
    offsets = ticks - utc.view(np.int64)
    return None if np.ptp(offsets) else int(offsets[0])


def from_ticks(ticks: np.ndarray, unit: str | float) -> np.ndarray:
    if isinstance(unit, str):
        return ticks.astype(f"datetime64[{unit}]").astype("datetime64[us]")
    return ticks / unit


def floor_to(ticks: np.ndarray, span: int, unit: str | float) -> np.ndarray:
    """The start of the period that each tick is in. Weeks start on Monday."""
    first_monday = 4 * DAY if unit == "us" and span % (7 * DAY) == 0 else 0
    return ticks - (ticks - first_monday) % span


def number_ticks(numbers: np.ndarray, unit: float | None = None) -> tuple[np.ndarray, float]:
    """Numbers as integers, in which steps are exact, and their unit as `TimeAxes` takes it."""
    unit = unit or 10.0 ** min(9, 14 - int(np.log10(max(np.abs(numbers).max(), 1))))
    return np.rint(numbers * unit).astype(np.int64), unit


def in_time_order(series: np.ndarray, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows by series and time, and whether each next one is of the same series."""
    order = np.lexsort((times, series))
    return order, np.diff(series[order]) == 0


def first_gaps(series: np.ndarray, ticks: np.ndarray) -> np.ndarray:
    """The times between neighbouring readings of a series, in the first rows. Never empty."""
    order, is_within = in_time_order(series[:_QUICK_ROWS], ticks[:_QUICK_ROWS])
    gaps = np.diff(ticks[order])[is_within]
    return gaps[gaps > 0] if gaps.any() else np.array([1])


def is_monthly(series: np.ndarray, wall: np.ndarray) -> bool:
    """Whether dates are months apart, on about the same day, unlike every fourth week."""
    if first_gaps(series, wall.view(np.int64)).min() < 28 * DAY:
        return False
    dates = pd.DatetimeIndex(pd.unique(wall))
    return bool(min(np.ptp(dates.day), np.ptp(dates.days_in_month - dates.day)) <= 3)


def nearest_steps(
    series: np.ndarray, elapsed: np.ndarray, in_microseconds: bool
) -> tuple[float, np.ndarray, np.ndarray]:
    """The step, each reading's position, and unless all are exact, how many steps each is off."""
    step: float = _usual_step(first_gaps(series, elapsed))
    blocks = np.array_split(elapsed, 1 + len(elapsed) // _QUICK_ROWS)
    drifts = in_microseconds and 0 < abs(round(step, -6) - step) < 1e-4 * step
    if step > 1 and not drifts and not any((block % step).any() for block in blocks):
        elapsed //= step
        return step, elapsed, np.array([])
    order = np.lexsort((elapsed, series))
    gaps, starts_anew = np.diff(elapsed[order], prepend=0), np.diff(series[order], prepend=-1) != 0
    inner = gaps[~starts_anew & (gaps > 0)]
    step = _usual_step(inner) if len(inner) else 1
    # A step that the stamps round, such as 1/30 s, drifts unless it is averaged over many.
    average = inner[np.abs(inner / step - 1) <= 0.5].mean() if len(inner) else step
    round_steps = [round(average / size) * size for size in (MINUTE, 10**6, 10**3)]
    steps = [each for each in round_steps if in_microseconds and abs(each - step) < step / 10]
    errors = {each: np.abs((elapsed / each + 0.5) % 1 - 0.5) for each in (*steps, step, average)}
    step = min(errors, key=lambda each: errors[each].mean())
    step = next((each for each in steps if errors[each].max() < 0.3), step)
    positions = np.floor(elapsed / step + 0.5).astype(np.int64)
    if errors[step].max() >= 0.4 and _is_steady(inner / average):
        # Small delays add up, so that only the time since the previous reading counts the steps.
        counts = np.where(starts_anew, 0, _whole_steps(gaps / average))
        step, counted = inner.sum() / counts.sum(), np.cumsum(counts)
        first = np.flatnonzero(starts_anew)[np.cumsum(starts_anew) - 1]
        positions[order] = counted - counted[first] + np.rint(elapsed[order][first] / step)
    return step, positions, np.abs(elapsed / step - positions)


def lay_out(
    values: np.ndarray, series: np.ndarray, positions: np.ndarray, lengths: np.ndarray, fix: str
) -> tuple[np.ndarray, np.ndarray]:
    """Rows of `values` as (channels, steps), with the series end to end, and each row's slot."""
    check_padding(lengths.sum(dtype=float) * values.shape[1], values.size, fix)
    slots = (np.cumsum(lengths) - lengths)[series]
    slots += positions
    if len(slots) == lengths.sum() and (slots[1:] > slots[:-1]).all():
        return values.T, slots
    laid = np.full((values.shape[1], lengths.sum()), np.nan, values.dtype)
    laid[:, slots] = values.T
    return laid, slots


def _usual_step(gaps: np.ndarray) -> int:
    """The shortest gap if all are multiples of it and it is no accident, else the median."""
    shortest, median = gaps.min(), np.quantile(gaps, 0.5, method="lower")
    is_common = median <= 4 * shortest or np.mean(gaps == shortest) >= 0.05
    return int(shortest if is_common and not (gaps % shortest).any() else median)


def _whole_steps(gaps: np.ndarray) -> np.ndarray:
    return np.where(gaps < 1.75, gaps > 0, np.rint(gaps))


def _is_steady(gaps: np.ndarray) -> bool:
    """Whether nearly all gaps are about whole steps, and hardly any reading is one too many."""
    are_whole = np.mean(np.abs(gaps - _whole_steps(gaps)) < 0.45) >= 0.9
    return bool(are_whole and np.count_nonzero(gaps[1:] + gaps[:-1] < 1.25) <= len(gaps) / 500)
