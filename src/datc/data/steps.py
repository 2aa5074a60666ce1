"""Find the step that times are apart, in a file or in a frame, and each one's place by it."""

import numpy as np
import pandas as pd

from datc.data.axes import DAY
from datc.data.limits import check_padding

MINUTE = 60 * 10**6
_QUICK_ROWS = 100_000  # they nearly always show the step, which saves sorting the rest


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
