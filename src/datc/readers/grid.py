"""Find the evenly spaced grid that time stamps lie on, and each reading's step on it."""

import numpy as np
import pandas as pd

from datc._support.wording import spell
from datc.data.times import (
    DAY,
    MINUTE,
    TimeAxes,
    first_gaps,
    floor_to,
    is_monthly,
    nearest_steps,
    number_ticks,
    steady_offset,
)
from datc.readers.options import ReadOptions
from datc.readers.stamps import Stamps
from datc.windows.intervals import Span, parse_span


def in_order(series: np.ndarray, stamps: Stamps | None) -> np.ndarray:
    """Each reading's step if they come one after another, whatever the time between them."""
    if stamps is None:
        return pd.Series(series).groupby(series).cumcount().to_numpy()
    times = pd.Series(stamps.wall if stamps.utc is None else stamps.utc)
    return times.groupby(series).rank(method="dense").to_numpy(np.int64) - 1


def by_time(
    series: np.ndarray, stamps: Stamps, values: np.ndarray, options: ReadOptions, notes: list[str]
) -> tuple[np.ndarray, TimeAxes, bool]:
    """Each reading's step, the axes, and whether an empty last step is a gap or mere padding."""
    ticks, unit = _ticks(series, stamps, options, notes)
    offset = steady_offset(ticks, stamps.utc) if stamps.utc is not None and unit == "us" else None
    ticks = _without_strays(series, ticks, np.isnan(values).all(axis=1))
    firsts, lasts = extremes(series, ticks)
    is_shared = options.align == "time" or (overlap(firsts, lasts) and options.align is None)
    starts = np.full_like(firsts, firsts.min()) if is_shared else firsts
    if (starts != starts[0]).any() and not options.cuts:
        notes.append("each series starts at its own first time")

    in_microseconds = unit == "us" or stamps.is_clock
    step: float
    if (span := parse_span("step", options.step)) is None:
        elapsed = ticks - (starts[0] if is_shared else starts[series])
        step, positions, errors = nearest_steps(series, elapsed, in_microseconds)
        if n_moved := np.count_nonzero(errors > 0.01):
            notes.append(f"moved {n_moved:,} of the times to the nearest step")
        if in_microseconds and step >= 1e6 and not DAY % step:  # 23:59:59.998 means midnight
            slack = 0.25 if n_moved else 0.01 if len(errors) else 1e-4
            nearest = floor_to(starts + int(step) // 2, int(step), unit)
            starts = np.where(np.abs(starts - nearest) <= slack * step, nearest, starts)
    else:
        step = _given_step(span, unit, stamps.seconds)
        early = min(step // 2000, 999_999)  # for the same reason
        starts = floor_to(starts + early, step, unit)
        positions = (ticks + early - starts[series]) // step
    lengths = extremes(series, positions)[1] + 1
    are_years = not stamps.are_dates and stamps.wall.min() > 1600 and stamps.wall.max() < 2200
    is_slow_clock = stamps.is_clock and step >= MINUTE
    is_calendar = stamps.is_calendar or stamps.are_dates or are_years or is_slow_clock
    if is_shared and is_calendar:
        lengths[:] = lengths.max()
    return (
        positions,
        TimeAxes(starts, lengths, step, unit, stamps.seconds, stamps.noun, utc_offset=offset),
        bool(is_calendar),
    )


def overlap(firsts: np.ndarray, lasts: np.ndarray) -> bool:
    """Series that ran side by side share an axis. Trials made one after another do not."""
    middle = np.median(firsts / 2 + lasts / 2)
    return bool(np.mean((firsts <= middle) & (middle <= lasts)) > 0.5)


def extremes(series: np.ndarray, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    lows, highs = (
        np.full(int(series.max()) + 1, bound) for bound in (numbers.max(), numbers.min())
    )
    np.minimum.at(lows, series, numbers)
    np.maximum.at(highs, series, numbers)
    return lows, highs


def _ticks(
    series: np.ndarray, stamps: Stamps, options: ReadOptions, notes: list[str]
) -> tuple[np.ndarray, str | float]:
    """Times as integers, in which steps are exact, and their unit as `TimeAxes` takes it."""
    if not stamps.are_dates:
        return number_ticks(stamps.wall, 36e8 if stamps.is_clock else None)
    wall, ticks, span = stamps.wall, stamps.wall.view(np.int64), parse_span("step", options.step)
    if span.unit == "M" if span and span.unit else is_monthly(series, wall):
        return wall.astype("datetime64[M]").view(np.int64), "M"
    shortest = first_gaps(series, ticks).min() if span is None else span.size
    is_utc = stamps.utc is not None and not options.timezone and (wall == stamps.utc).all()
    if is_utc and options.has_calendar_window:
        notes.append(f"windows in UTC (for local ones, pass {spell('timezone', 'ZONE')})")
    # Across a change of offset only UTC is evenly spaced, but days follow the wall clock.
    is_short = shortest < DAY and not options.has_calendar_window
    if is_short and stamps.utc is not None and np.ptp(wall - stamps.utc):
        notes.append("times in UTC")
        return stamps.utc.view(np.int64), "us"
    return ticks, "us"


def _without_strays(series: np.ndarray, ticks: np.ndarray, is_empty: np.ndarray) -> np.ndarray:
    """A row with no values that lies off the others' grid moves to the step before it."""
    if not is_empty.any() or is_empty.all():
        return ticks
    step, valued = np.quantile(first_gaps(series, ticks), 0.5, method="higher"), ticks[~is_empty]
    if not (offsets := (ticks - valued[0]) % step).any() or offsets[~is_empty].any():
        return ticks
    return np.where(offsets, (ticks - offsets).clip(valued.min(), valued.max()), ticks)


def _given_step(span: Span, unit: str | float, seconds: float) -> int:
    if span.unit and isinstance(unit, str):
        return int(span.size)
    if span.unit != "M" and isinstance(unit, float):
        return max(1, round((span.size / 1e6 / seconds if span.unit else span.size) * unit))
    kind, example = ("dates", "15min") if isinstance(unit, str) else ("plain numbers", 10)
    raise ValueError(f"The times are {kind}, so give the step like {spell('step', example)}.")
