"""Put readings on their grid: a step with none is a gap, and one with two needs a reason."""

from dataclasses import replace

import numpy as np
import pandas as pd

from datc.data.axes import DAY
from datc.data.limits import check_padding
from datc.data.series import Series
from datc.data.wording import counted, quoted, spell
from datc.readers.grid import Grid, by_time, in_order
from datc.readers.options import Options
from datc.readers.readings import Readings
from datc.readers.stamps import Locate, Stamps, localised

# Between them, these zones have the clock changes of nearly every place that has any.
_ZONES = (
    *("Europe/London", "Europe/Berlin", "Europe/Helsinki", "America/New_York", "America/Havana"),
    *("America/Mexico_City", "America/Santiago", "America/Sao_Paulo", "America/Asuncion"),
    *("Australia/Sydney", "Pacific/Auckland", "Asia/Jerusalem", "Asia/Tehran", "Africa/Cairo"),
)


def place(
    series: np.ndarray, readings: Readings, options: Options, notes: list[str]
) -> tuple[Series, Grid]:
    """Arrange the values by each reading's series and time, with a channel for each column."""
    values, is_empty = readings.values, np.isnan(readings.values).all(axis=1)
    stamps = readings.stamps and localised(readings.stamps, options)
    if stamps and stamps.is_clock and not series.any():
        gaps = np.diff(hours := np.unwrap(stamps.wall, period=24))  # 23:00, 23:30, 00:00
        stamps = replace(stamps, wall=hours) if (gaps > 0).all() else stamps
    if stamps is None or options.align == "order":
        grid = in_order(series, stamps)
    else:
        grid = by_time(series, stamps, is_empty, options, notes)
    lengths, n_channels = grid.lengths, values.shape[1]
    check_padding(
        lengths.sum(dtype=float) * n_channels,
        values.size,
        f"Look for a mistyped time, or pass {spell('step', 'DURATION')} or "
        f"{spell('align', 'order')}.",
    )
    ends = np.cumsum(lengths)
    slots = (ends - lengths)[series]
    slots += grid.positions
    if len(slots) == ends[-1] and (slots[1:] > slots[:-1]).all():
        joined = values.T
    else:
        joined = np.full((n_channels, ends[-1]), np.nan)
        joined[:, slots] = values.T
        if stamps is not None and len(shared := _sharing_a_slot(slots, ends[-1])):
            groups = pd.DataFrame(values[shared]).groupby(slots[shared])
            lows, highs = groups.min(), groups.max()
            joined[:, lows.index] = groups.mean().where(lows < highs, lows).to_numpy().T
            shared = shared[~is_empty[shared]]
            clashes = np.isin(slots[shared], lows.index[(lows < highs).any(axis=1)])
            if n_copies := np.count_nonzero(np.diff(slots[shared[~clashes]]) == 0):
                notes.append(f"merged {counted(n_copies, 'repeated row')}")
            if clashes.any():
                notes.append(
                    _why_shared(shared[clashes], slots, stamps, grid, readings.locate, options)
                )
    if lengths.min() < lengths.max():
        return np.split(joined, ends[:-1], axis=1), grid
    by_channel = joined.reshape(n_channels, len(lengths), lengths[0])
    X = by_channel.transpose(1, 0, 2)
    return X if len(X) == 1 and X.strides[2] == X.itemsize else np.ascontiguousarray(X), grid


def _sharing_a_slot(slots: np.ndarray, n_slots: int) -> np.ndarray:
    """The readings whose slot has more than one, ordered by slot."""
    is_filled = np.zeros(n_slots, bool)
    is_filled[slots] = True
    if np.count_nonzero(is_filled) == len(slots):
        return np.array([], int)
    shared = np.flatnonzero((np.bincount(slots) > 1)[slots])
    return shared[np.argsort(slots[shared], kind="stable")]


def _why_shared(
    shared: np.ndarray,
    slots: np.ndarray,
    stamps: Stamps,
    grid: Grid,
    locate: Locate,
    options: Options,
) -> str:
    """Say why readings are averaged, or refuse if there is no reason."""
    if options.repeats or options.step is not None:
        return f"averaged {len(shared):,} readings that share a step"
    is_pair = slots[shared[1:]] == slots[shared[:-1]]
    earlier, later = shared[:-1][is_pair], shared[1:][is_pair]
    is_repeat = stamps.wall[earlier] == stamps.wall[later]
    is_explained = np.zeros(len(later), bool)
    if stamps.utc is not None:
        is_explained = stamps.utc[earlier] != stamps.utc[later]
    elif grid.axes is not None and grid.axes.unit == "us" and grid.axes.step < DAY:
        is_third = np.isin(earlier, later)
        is_explained = ~is_third & _clock_goes_back(stamps.wall[later], options.timezone)
    if (is_fine := is_repeat & is_explained).all():
        return f"averaged {counted(len(later), 'pair')} of readings where the clock went back"
    worst = np.flatnonzero(~is_fine)[later[~is_fine].argmin()]
    (where, text), (other, _) = locate(int(later[worst])), locate(int(earlier[worst]))
    other = other[0].lower() + other[1:]
    if is_repeat[worst] or grid.axes is None:
        raise ValueError(
            f"{where}: the time {quoted(text)} is repeated in its series, from {other}. "
            f"Remove one, pass {spell('repeats', 'mean')}, or tell the series apart with "
            f"{spell('id_column', 'NAME,NAME')}."
        )
    step = grid.axes.describe_step()
    raise ValueError(
        f"{where}: the times are uneven, and {quoted(text)} falls on the same step as {other}. "
        f"Pass {spell('step', step)} to average them, or {spell('align', 'order')} to ignore "
        "the spacing."
    )


def _clock_goes_back(wall: np.ndarray, timezone: str | None) -> np.ndarray:
    """Whether each time occurs twice in some zone, as the start or as the end of an interval."""
    codes, times = pd.factorize(pd.DatetimeIndex(wall))
    occurs_twice = np.zeros(len(times), bool)
    for zone in [timezone] if timezone else _ZONES:
        for moments in (times, times - pd.Timedelta(seconds=1)):
            local = moments.tz_localize(zone, ambiguous="NaT", nonexistent="shift_forward")
            occurs_twice |= local.isna()
    return occurs_twice[codes]
