"""Put readings on their grid: a step with none is a gap, and one with two needs a reason."""

import re
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from pandas import Categorical

from datc._support.wording import counted, quoted, spell
from datc.data.series import SeriesData, channel_names, row_numbers, stack, trimmed
from datc.data.times import DAY, TimeAxes, lay_out
from datc.readers.cells import BLANKS
from datc.readers.clocks import spread, unwrapped
from datc.readers.grid import by_time, extremes, in_order
from datc.readers.options import ReadOptions
from datc.readers.stamps import Locate, Stamps, localised

# Between them, these zones have the clock changes of nearly every place that has any.
_ZONES = (
    *("Europe/London", "Europe/Berlin", "Europe/Helsinki", "America/New_York", "America/Havana"),
    *("America/Mexico_City", "America/Santiago", "America/Sao_Paulo", "America/Asuncion"),
    *("Australia/Sydney", "Pacific/Auckland", "Asia/Jerusalem", "Asia/Tehran", "Africa/Cairo"),
)


@dataclass
class Readings:
    values: np.ndarray  # (rows, columns)
    names: list[str]  # of the columns
    stamps: Stamps | None = None
    ids: Categorical | None = None
    labels: Categorical | None = None
    label_name: str | None = None
    units: list[str | None] | None = None
    metadata: pd.DataFrame | None = None  # a row for each id
    locate: Locate = lambda row: (f"Row {row + 1}", "")


def place(
    readings: Readings, options: ReadOptions, notes: list[str], by_column: bool = False
) -> SeriesData:
    """A series for each id, with a channel for each column, or else a series `by_column`."""
    values, ids = readings.values, readings.ids
    ids = Categorical(["0"]).repeat(len(values)) if ids is None else ids
    stamps = readings.stamps and localised(unwrapped(readings.stamps, ids.codes), options)
    if stamps and options.step is None and not options.repeats:
        stamps, coarse = spread(stamps, ids.codes, values, options.rate or stamps.rate), stamps
        notes += ["rows with the same time are steps after one another"] * (stamps is not coarse)
    if stamps is None or options.align == "order":
        positions, axes, is_calendar = in_order(ids.codes, stamps), None, False
    else:
        positions, axes, is_calendar = by_time(ids.codes, stamps, values, options, notes)
    lengths = extremes(ids.codes, positions)[1] + 1 if axes is None else axes.lengths
    fix = f"Look for a mistyped time, or pass {spell('step', 'DURATION')}"
    fix += f" or {spell('align', 'order')}."
    laid, slots = lay_out(values, ids.codes, positions, lengths, fix)
    if len(clashing := _average_shared(laid, values, slots, notes)):
        notes.append(_why_shared(clashing, slots, replace(readings, stamps=stamps), axes, options))
    if lengths.min() < lengths.max():
        X: Any = np.split(laid, np.cumsum(lengths)[:-1], axis=1)
    else:
        X = laid.reshape(len(laid), len(lengths), lengths[0]).transpose(1, 0, 2)
        X = X if len(X) == 1 and X.strides[2] == X.itemsize else np.ascontiguousarray(X)
    names = ids.categories.to_numpy(object, copy=True)
    data = SeriesData(X, names, readings.names, times=axes, units=readings.units)
    data.metadata, data.label_name = readings.metadata, readings.label_name
    labels = readings.labels
    for row in [] if labels is None else _add_labels(data, labels, ids, slots, values):
        where = readings.locate(row)[0].partition(",")[0].lower()
        change = f"series {quoted(ids[row])} changes its label in {where}"
        if options.label_column is not None and not options.cuts:
            raise ValueError(f"The {change}. Give it one, or pass {spell('window', 'STEPS')}.")
        notes.append(f"{change}, so only windows have labels, each its most frequent")
    data = _by_channel(data) if by_column else data
    return data if is_calendar else without_padding(data)


def _add_labels(
    data: SeriesData, labels: Categorical, ids: Categorical, slots: Any, values: Any
) -> np.ndarray:
    """Label the series, or else their steps. Returns the first row whose label changes, if any."""
    rows, codes = np.flatnonzero(labels != ""), np.full(len(data), -1)
    series, given, slots = ids.codes[rows], labels.codes[rows], slots[rows]
    codes[series[::-1]] = given[::-1]  # a label may be written on only its first or last row
    changes = rows[given != codes[series]]
    if not len(changes) and len(rows) < len(labels):
        is_inner = pd.Series(ids.codes).duplicated() & pd.Series(ids.codes).duplicated("last")
        has_events = np.isin(ids.codes, series[is_inner.to_numpy()[rows]])
        blanks = np.flatnonzero(has_events & (labels == "") & ~np.isnan(values[:, 0]))
        changes = blanks if 10 * len(blanks) > has_events.sum() else changes
    if len(changes):
        by_step = np.full(data.lengths.sum(), -1)
        by_step[slots] = given
        by_step[slots[by_step[slots] != given]] = -1  # readings that share a step, but no label
        # No step has the code of the empty label, which would turn whole numbers into text.
        names = as_labels([text or "0" for text in labels.categories])
        data.step_labels = np.split(by_step, np.cumsum(data.lengths)[:-1]), names
    else:
        data.y = as_labels(np.append(labels.categories, "")[codes])
    return changes[:1]


def _by_channel(one: SeriesData) -> SeriesData:
    """Each channel of one series as a series."""
    n = len(one.X[0])
    data = SeriesData(one.X[0][:, np.newaxis], row_numbers(n), channel_names(1))
    data.y = None if one.y is None else one.y.repeat(n)
    data.metadata = one.metadata_of(np.zeros(n, int))
    data.times = one.times and one.times.repeated(n)
    data.units = one.units[:1] if one.units and len(set(one.units)) == 1 else None
    data.step_labels = one.step_labels and (one.step_labels[0] * n, one.step_labels[1])
    return data


def _average_shared(
    laid: np.ndarray, values: np.ndarray, slots: np.ndarray, notes: list[str]
) -> np.ndarray:
    """Average the readings that share a slot. Returns those that differ there, ordered by slot."""
    is_sorted = (slots[1:] > slots[:-1]).all()  # which saves the memory that counting takes
    if is_sorted or not len(shared := np.flatnonzero((np.bincount(slots) > 1)[slots])):
        return slots[:0]
    groups = pd.DataFrame(values[shared]).groupby(slots[shared])
    lows, highs = groups.min(), groups.max()
    laid[:, lows.index] = groups.mean().where(lows < highs, lows).to_numpy().T
    shared = shared[~np.isnan(values[shared]).all(axis=1)]
    shared = shared[np.argsort(slots[shared], kind="stable")]
    clashes = np.isin(slots[shared], lows.index[(lows < highs).any(axis=1)])
    if n_copies := np.count_nonzero(np.diff(slots[shared[~clashes]]) == 0):
        notes.append(f"merged {counted(n_copies, 'repeated row')}")
    return shared[clashes]


def _why_shared(
    shared: np.ndarray,
    slots: np.ndarray,
    readings: Any,
    axes: TimeAxes | None,
    options: ReadOptions,
) -> str:
    """Say why readings are averaged, or refuse if there is no reason."""
    if options.repeats or options.step is not None:
        return f"averaged {len(shared):,} readings that share a step"
    stamps, locate, is_pair = readings.stamps, readings.locate, np.diff(slots[shared]) == 0
    earlier, later = shared[:-1][is_pair], shared[1:][is_pair]
    is_repeat = stamps.wall[earlier] == stamps.wall[later]
    is_explained = np.zeros(len(later), bool)
    if stamps.utc is not None:
        is_explained = stamps.utc[earlier] != stamps.utc[later]
    elif axes is not None and axes.unit == "us" and axes.step < DAY:
        is_third = np.isin(earlier, later)
        is_explained = ~is_third & _clock_goes_back(stamps.wall[later], options.timezone)
    if (is_fine := is_repeat & is_explained).all():
        return f"averaged {counted(len(later), 'pair')} of readings where the clock went back"
    worst = np.flatnonzero(~is_fine)[later[~is_fine].argmin()]
    (where, text), (other, _) = locate(int(later[worst])), locate(int(earlier[worst]))
    other = other[0].lower() + other[1:]
    cause = f"the time {quoted(text)} is repeated in its series, from {other}. Remove one, pass"
    fix = f"{spell('repeats', 'mean')}, or tell the series apart with {spell('id_column', 'A,B')}"
    if 4 * len(later) >= len(slots):
        fix += f". If each row is a step, give the rows a second, as in {spell('rate', 50)}"
    if axes is not None and not is_repeat[worst]:
        cause = f"the times are uneven, and {quoted(text)} falls on the same step as {other}. Pass"
        fix = f"{spell('step', axes.describe_step())} to average them, or "
        fix += f"{spell('align', 'order')} to ignore the spacing"
    raise ValueError(f"{where}: {cause} {fix}.")


def _clock_goes_back(wall: np.ndarray, timezone: str | None) -> np.ndarray:
    """Whether each time occurs twice in some zone, as the start or as the end of an interval."""
    codes, times = pd.factorize(pd.DatetimeIndex(wall))
    cases = product([timezone] if timezone else _ZONES, (times, times - pd.Timedelta(seconds=1)))
    local = [t.tz_localize(zone, ambiguous="NaT", nonexistent="shift_forward") for zone, t in cases]
    return np.any([each.isna() for each in local], axis=0)[codes]


def without_padding(data: SeriesData) -> SeriesData:
    """Cut trailing NaN off each series. One that is all NaN takes the longest length."""
    if not isinstance(X := data.X, list) and np.isnan(X[:, :, -1]).all(axis=1).any():
        longest = trimmed(X.reshape(-1, X.shape[2])).shape[1]
        data.X = stack([trimmed(each) for each in X[:, :, :longest]])
        data.times = data.times and replace(data.times, lengths=data.lengths)
    return data


def as_labels(texts: Any) -> np.ndarray:
    """Integers where all are whole numbers, as in the archives' ``2.0000000e+00``; else text."""
    codes, distinct = pd.factorize(np.asarray(texts, dtype=object))
    if all(re.fullmatch(r"-?(0|[1-9]\d{0,14})(\.\d*(e[+-]\d+)?)?", text) for text in distinct):
        numbers = distinct.astype(float)
        if (np.abs(numbers) < 1e15).all() and not (numbers % 1).any():
            return numbers.astype(np.int64)[codes]
    return np.array([None if t.lower() in BLANKS else t for t in distinct], object)[codes]
