"""The step of each row of a frame indexed by id and time, so that absent rows become gaps."""

import datetime

import numpy as np
import pandas as pd

from datc.data.axes import DAY, TimeAxes
from datc.data.steps import is_monthly, nearest_steps, number_ticks

_JITTER = 0.25  # of a step
_EVEN_SHARE = 0.9  # of the times between rows, that must be whole steps


def place_rows(
    owner: np.ndarray, times: pd.Index
) -> tuple[np.ndarray, np.ndarray, TimeAxes | None]:
    """Each row's step, each series' length, and the time axes if the rows lie exactly on them.

    The rows are sorted by series, then by time. Uneven times only give the order.
    """
    counts = np.bincount(owner)
    heads = np.cumsum(counts) - counts
    in_order = np.arange(len(owner)) - heads[owner], counts, None
    is_inner = owner[1:] == owner[:-1]
    if (found := _ticks(owner, times)) is None or not is_inner.any():
        return in_order
    ticks, unit = found
    step, steps, _ = nearest_steps(owner, ticks - ticks[heads][owner], unit == "us")
    counted = np.diff(steps)[is_inner]
    are_even = np.abs(np.diff(ticks)[is_inner] / step - counted) < _JITTER
    if are_even.mean() < _EVEN_SHARE:
        return in_order
    steps[:] = 0
    steps[1:][is_inner] = counted.clip(min=1)  # a stray row keeps a step of its own
    steps = np.cumsum(steps)
    steps -= steps[heads][owner]
    lengths = steps[heads + counts - 1] + 1
    before, lengths = _on_one_axis(times[heads], ticks[heads], lengths, step)
    steps += before[owner]
    axes = TimeAxes(ticks[heads] - np.rint(before * step).astype(np.int64), lengths, step, unit)
    is_exact = np.abs(axes.ticks_at(owner, steps) - ticks).max() < step / 2
    return steps, lengths, axes if is_exact else None


def _ticks(owner: np.ndarray, times: pd.Index) -> tuple[np.ndarray, str | float] | None:
    """Times as integers, with their unit as `TimeAxes` takes it; None for other things."""
    if isinstance(times, pd.PeriodIndex):
        times = times.to_timestamp()
    elif isinstance(times[0], datetime.date):
        times = pd.DatetimeIndex(times)
    elif isinstance(times[0], datetime.time):
        times = pd.to_timedelta(times.astype(str))
    if isinstance(times, pd.DatetimeIndex):
        if is_monthly(owner, wall := times.tz_localize(None).to_numpy("datetime64[us]")):
            return wall.astype("datetime64[M]").view(np.int64), "M"
        # Days follow the wall clock, as a change of offset makes one longer than the rest.
        return wall.view(np.int64) if times.is_normalized else times.as_unit("us").asi8, "us"
    if isinstance(times, pd.TimedeltaIndex):
        return times.as_unit("ns").asi8, 1e9
    return number_ticks(times.to_numpy(float)) if times.dtype.kind in "iuf" else None


def _on_one_axis(
    first_times: pd.Index, firsts: np.ndarray, lengths: np.ndarray, step: float
) -> tuple[np.ndarray, np.ndarray]:
    """The gaps to put before each series, and its length with the gaps at both ends.

    If most series cover the same span, the others lack rows of it. If they do not, the series
    simply differ in length. Series of a day or less are also compared by their time of day.
    """
    origins = [firsts]
    if isinstance(first_times, pd.DatetimeIndex) and lengths.max() * step <= DAY:
        wall = first_times.tz_localize(None)
        origins.append((wall - wall.normalize()).as_unit("us").asi8)
    for origin in origins:
        before = np.rint((origin - origin.min()) / step).astype(np.int64)
        whole = (before + lengths).max()
        if np.mean(lengths >= _EVEN_SHARE * whole) > 0.5 and np.mean(lengths == whole) >= 0.25:
            return before, np.full(len(lengths), whole)
    return np.zeros(len(lengths), np.int64), lengths
