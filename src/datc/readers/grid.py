"""Find the evenly spaced grid that time stamps lie on, and each reading's step on it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from datc.data.axes import DAY, TimeAxes, floor_to, unit_of
from datc.data.wording import spell
from datc.readers.options import Options
from datc.readers.stamps import Stamps

_QUICK_ROWS = 100_000
_MINUTE = 60 * 10**6


@dataclass
class Grid:
    positions: np.ndarray  # the step of each reading within its series
    lengths: np.ndarray  # of each series
    axes: TimeAxes | None
    # On a calendar or a clock, an empty last step is a missed reading. Elsewhere it is padding.
    is_calendar: bool = False


def in_order(series: np.ndarray, stamps: Stamps | None) -> Grid:
    """Readings one after another, whatever the time between them."""
    if stamps is None:
        positions = pd.Series(series).groupby(series).cumcount().to_numpy()
    else:
        times = pd.Series(stamps.wall if stamps.utc is None else stamps.utc)
        positions = times.groupby(series).rank(method="dense").to_numpy(np.int64) - 1
    return Grid(positions, _extremes(series, positions)[1] + 1, None)


def by_time(
    series: np.ndarray, stamps: Stamps, is_empty: np.ndarray, options: Options, notes: list[str]
) -> Grid:
    ticks, unit = _ticks(series, stamps, options, notes)
    ticks = _without_strays(series, ticks, is_empty)
    firsts, lasts = _extremes(series, ticks)
    is_shared = options.align == "time" or (overlap(firsts, lasts) and options.align is None)
    starts = np.full_like(firsts, firsts.min()) if is_shared else firsts
    if (starts != starts[0]).any() and not options.cuts:
        notes.append("each series starts at its own first time")

    in_microseconds = unit == "us" or stamps.is_clock
    step: float
    if options.step is None:
        elapsed = ticks - (starts[0] if is_shared else starts[series])
        step, positions, slack = _nearest_steps(series, elapsed, in_microseconds, notes)
        if in_microseconds and step >= 1e6 and not DAY % step:  # 23:59:59.998 means midnight
            nearest = floor_to(starts + int(step) // 2, int(step), unit)
            starts = np.where(np.abs(starts - nearest) <= slack * step, nearest, starts)
    else:
        step = _given_step(options, unit, stamps.seconds)
        early = min(step // 2000, 999_999)  # for the same reason
        starts = floor_to(starts + early, step, unit)
        positions = (ticks + early - starts[series]) // step
    lengths = _extremes(series, positions)[1] + 1
    are_years = not stamps.are_dates and stamps.wall.min() > 1600 and stamps.wall.max() < 2200
    is_calendar = stamps.are_dates or are_years or (stamps.is_clock and step >= _MINUTE)
    is_calendar |= stamps.is_calendar
    if is_shared and is_calendar:
        lengths[:] = lengths.max()
    axes = TimeAxes(starts, lengths, step, unit, stamps.seconds)
    return Grid(positions, lengths, axes, bool(is_calendar))


def overlap(firsts: np.ndarray, lasts: np.ndarray) -> bool:
    """Series that ran side by side share an axis. Trials made one after another do not."""
    middle = np.median(firsts / 2 + lasts / 2)
    return bool(np.mean((firsts <= middle) & (middle <= lasts)) > 0.5)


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
        scale = 36e8 if stamps.is_clock else scale
        return np.rint(wall * scale).astype(np.int64), scale
    ticks = wall.view(np.int64)
    gaps = _gaps(series[:_QUICK_ROWS], ticks[:_QUICK_ROWS])
    shortest = gaps.min() if len(gaps) else 0
    if isinstance(span := options.span, np.timedelta64):
        is_monthly, shortest = unit_of(span) == "M", span.astype(np.int64)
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


def _without_strays(series: np.ndarray, ticks: np.ndarray, is_empty: np.ndarray) -> np.ndarray:
    """A row with no values that lies off the others' grid moves to the step before it."""
    if not is_empty.any() or is_empty.all():
        return ticks
    gaps, valued = _gaps(series[:_QUICK_ROWS], ticks[:_QUICK_ROWS]), ticks[~is_empty]
    step = np.quantile(gaps, 0.5, method="higher") if len(gaps) else 1
    if not (offsets := (ticks - valued[0]) % step).any() or offsets[~is_empty].any():
        return ticks
    return np.where(offsets, (ticks - offsets).clip(valued.min(), valued.max()), ticks)


def _given_step(options: Options, unit: str | float, seconds: float) -> int:
    span = options.span
    if isinstance(span, np.timedelta64) and isinstance(unit, str):
        return int(span.astype(np.int64))
    if isinstance(span, np.timedelta64) and unit_of(span) == "us":
        span = int(span.astype(np.int64)) / 1e6 / seconds
    if isinstance(span, float) and isinstance(unit, float):
        return max(1, round(span * unit))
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
    series: np.ndarray, elapsed: np.ndarray, in_microseconds: bool, notes: list[str]
) -> tuple[float, np.ndarray, float]:
    """The step, each reading's position, and the share of a step by which times may be off."""
    # The first rows nearly always show the step, which saves sorting the rest.
    step: float = _usual_step(_gaps(series[:_QUICK_ROWS], elapsed[:_QUICK_ROWS]))
    blocks = np.array_split(elapsed, 1 + len(elapsed) // _QUICK_ROWS)
    drifts = in_microseconds and 0 < abs(round(step, -6) - step) < 1e-4 * step
    if step > 1 and not drifts and not any((block % step).any() for block in blocks):
        elapsed //= step
        return step, elapsed, 1e-4
    order = np.lexsort((elapsed, series))
    gaps, starts_anew = np.diff(elapsed[order], prepend=0), np.diff(series[order], prepend=-1) != 0
    inner = gaps[~starts_anew & (gaps > 0)]
    step = _usual_step(inner)
    # A step that the stamps round, such as 1/30 s, drifts unless it is averaged over many.
    average = inner[np.abs(inner / step - 1) <= 0.5].mean() if len(inner) else step
    round_steps = [round(average / size) * size for size in (_MINUTE, 10**6, 10**3)]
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
    if n_moved := np.count_nonzero(np.abs(elapsed / step - positions) > 0.01):
        notes.append(f"moved {n_moved:,} of the times to the nearest step")
    return step, positions, 0.25 if n_moved else 0.01


def _whole_steps(gaps: np.ndarray) -> np.ndarray:
    return np.where(gaps < 1.75, gaps > 0, np.rint(gaps))


def _is_steady(gaps: np.ndarray) -> bool:
    """Whether nearly all gaps are about whole steps, and hardly any reading is one too many."""
    are_whole = np.mean(np.abs(gaps - _whole_steps(gaps)) < 0.45) >= 0.9
    return bool(are_whole and np.count_nonzero(gaps[1:] + gaps[:-1] < 1.25) <= len(gaps) / 500)
