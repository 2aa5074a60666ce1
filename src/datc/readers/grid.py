"""Find the evenly spaced grid that time stamps lie on, and each reading's step on it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from datc.data.axes import DAY, TimeAxes, floor_to, unit_of
from datc.data.wording import spell
from datc.readers.options import Options
from datc.readers.stamps import Stamps

_QUICK_ROWS = 100_000


@dataclass
class Grid:
    positions: np.ndarray  # the step of each reading within its series
    lengths: np.ndarray  # of each series
    axes: TimeAxes | None


def in_order(series: np.ndarray, stamps: Stamps | None) -> Grid:
    """Readings one after another, whatever the time between them."""
    if stamps is None:
        positions = pd.Series(series).groupby(series).cumcount().to_numpy()
    else:
        times = pd.Series(stamps.wall if stamps.utc is None else stamps.utc)
        positions = times.groupby(series).rank(method="dense").to_numpy(np.int64) - 1
    return Grid(positions, _extremes(series, positions)[1] + 1, None)


def by_time(series: np.ndarray, stamps: Stamps, options: Options, notes: list[str]) -> Grid:
    ticks, unit = _ticks(series, stamps, options, notes)
    firsts, lasts = _extremes(series, ticks)
    # Series that ran side by side share an axis. Trials made one after another do not.
    middle = np.median(firsts / 2 + lasts / 2)
    overlap = np.mean((firsts <= middle) & (middle <= lasts)) > 0.5
    is_shared = options.align == "time" or (overlap and options.align is None)
    starts = np.full_like(firsts, firsts.min()) if is_shared else firsts
    if (starts != starts[0]).any() and options.window is None:
        notes.append("each series starts at its own first time")

    step: float
    if options.step is None:
        elapsed = ticks - (starts[0] if is_shared else starts[series])
        step, positions = _nearest_steps(series, elapsed, notes)
    else:
        step = _given_step(options, unit)
        starts = floor_to(starts, step, unit)
        positions = (ticks - starts[series]) // step
    lengths = _extremes(series, positions)[1] + 1
    if is_shared and stamps.are_dates:
        lengths[:] = lengths.max()
    return Grid(positions, lengths, TimeAxes(starts, lengths, step, unit))


def _extremes(series: np.ndarray, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    lows, highs = (np.full(series.max() + 1, bound) for bound in (numbers.max(), numbers.min()))
    np.minimum.at(lows, series, numbers)
    np.maximum.at(highs, series, numbers)
    return lows, highs


def _ticks(
    series: np.ndarray, stamps: Stamps, options: Options, notes: list[str]
) -> tuple[np.ndarray, str | float]:
    """Times as integers, in which steps are exact, and their unit as `TimeAxes` takes it."""
    wall = stamps.wall
    if not stamps.are_dates:
        scale = 10.0 ** min(9, 14 - int(np.log10(max(np.abs(wall).max(), 1))))
        return np.rint(wall * scale).astype(np.int64), scale
    ticks = wall.view(np.int64)
    gaps = _gaps(series[:_QUICK_ROWS], ticks[:_QUICK_ROWS])
    shortest = gaps.min() if len(gaps) else 0
    if isinstance(options.step, np.timedelta64):
        is_monthly, shortest = unit_of(options.step) == "M", options.step.astype(np.int64)
    else:
        is_monthly = shortest >= 28 * DAY and _is_monthly(wall)
    if is_monthly:
        return wall.astype("datetime64[M]").view(np.int64), "M"
    is_utc = stamps.utc is not None and not options.timezone and (wall == stamps.utc).all()
    if is_utc and options.has_calendar_window:
        notes.append(f"windows in UTC (for local ones, pass {spell('timezone', 'ZONE')})")
    # Across a change of offset only UTC is evenly spaced, but days follow the wall clock.
    if stamps.utc is not None and not options.has_calendar_window and shortest < DAY:
        offsets = wall - stamps.utc
        if offsets.min() != offsets.max():
            notes.append("times in UTC")
            return stamps.utc.view(np.int64), "us"
    return ticks, "us"


def _is_monthly(wall: np.ndarray) -> bool:
    """Whether all dates fall on about the same day of the month, unlike every fourth week."""
    dates = pd.DatetimeIndex(pd.unique(wall))
    return bool(min(np.ptp(dates.day), np.ptp(dates.days_in_month - dates.day)) <= 3)


def _gaps(series: np.ndarray, ticks: np.ndarray) -> np.ndarray:
    """The times between neighbouring readings of a series."""
    order = np.lexsort((ticks, series))
    gaps = np.diff(ticks[order])
    return gaps[(np.diff(series[order]) == 0) & (gaps > 0)]


def _given_step(options: Options, unit: str | float) -> int:
    if isinstance(options.step, np.timedelta64) and isinstance(unit, str):
        return int(options.step.astype(np.int64))
    if isinstance(options.step, float) and isinstance(unit, float):
        return max(1, round(options.step * unit))
    kind, example = ("dates", "15min") if isinstance(unit, str) else ("plain numbers", 10)
    raise ValueError(f"The times are {kind}, so give the step like {spell('step', example)}.")


def _usual_step(gaps: np.ndarray) -> int:
    """The shortest gap if all are multiples of it and it is no accident, else the median."""
    if not len(gaps):
        return 1
    shortest, median = gaps.min(), np.quantile(gaps, 0.5, method="lower")
    is_common = median <= 4 * shortest or np.mean(gaps == shortest) >= 0.05
    return int(shortest if is_common and not (gaps % shortest).any() else median)


def _nearest_steps(
    series: np.ndarray, elapsed: np.ndarray, notes: list[str]
) -> tuple[float, np.ndarray]:
    # The first rows nearly always show the step, which saves sorting the rest.
    step: float = _usual_step(_gaps(series[:_QUICK_ROWS], elapsed[:_QUICK_ROWS]))
    blocks = np.array_split(elapsed, 1 + len(elapsed) // _QUICK_ROWS)
    if step > 1 and not any((block % step).any() for block in blocks):
        elapsed //= step
        return step, elapsed
    gaps = _gaps(series, elapsed)
    step = _usual_step(gaps)
    # A step that the stamps round, such as 1/30 s, drifts unless it is averaged over many.
    multiples = np.floor(gaps / step + 0.5)
    average = gaps[multiples == 1].mean() if len(gaps) else step
    step = min(step, average, key=lambda each: np.abs((elapsed / each + 0.5) % 1 - 0.5).mean())
    positions = np.floor(elapsed / step + 0.5).astype(np.int64)
    if n_moved := np.count_nonzero(np.abs(elapsed / step - positions) > 0.01):
        notes.append(f"moved {n_moved:,} of the times to the nearest step")
    return step, positions
