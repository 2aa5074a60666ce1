"""Build the series of a table, in each of the three layouts."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from datc.data.series import SeriesData, channel_names, row_numbers
from datc.data.wording import counted, quoted, spell
from datc.readers.cells import BLANKS, Kind, kind_of, rough_number, start_of
from datc.readers.layout import READINGS_PER_DAY, Plan
from datc.readers.loading import Loader, Texts
from datc.readers.names import are_periods, numbered
from datc.readers.options import ROLES, Options
from datc.readers.pieces import load_pieces
from datc.readers.placing import place
from datc.readers.readings import Readings, read_rows
from datc.readers.stamps import Spelling, Stamps


def assemble(plan: Plan, size: float, notes: list[str]) -> Iterator[SeriesData]:
    """The series, about `size` values at a time. `notes` are about the piece last given."""
    n_notes, n_series, loader = len(notes), 0, Loader(plan)
    for loaded in load_pieces(loader, size):
        del notes[n_notes:]
        readings = read_rows(loader, loaded, notes)
        found: dict[str, Any] = {"day_first": loader.spelling.day_first}
        if plan.layout == "rows":
            data = _from_rows(readings, plan, found, notes)
        else:
            data = from_long(readings, plan.options, notes, by_column=plan.layout == "columns")
        if plan.layout == "columns" and plan.table.has_header:
            ids = [column.name or f"column {column.position + 1}" for column in plan.values]
            [(name, count)], data.ids = Counter(ids).most_common(1), np.array(ids, object)
            if count > 1:
                raise ValueError(f"{count} columns are named {quoted(name)}. Rename them.")
        elif n_series and not plan.ids:
            data.ids = (n_series + np.arange(len(data))).astype(str)
        n_series += len(data)
        # Kept is what the next such file may leave open, or may suggest otherwise.
        found["decimal"] = None if loader.decimal == plan.table.usual_decimal else loader.decimal
        names = [
            [c.name for c in columns] or None for columns in (plan.ids, plan.time, plan.values)
        ]
        if (
            plan.layout == "long"
            and plan.ids
            and all(c.name for c in plan.ids + plan.time + plan.values)
        ):
            found |= {"layout": "long", **dict(zip(ROLES, names, strict=True))}
        data.reading = Options(**found).keywords() | loader.options.keywords()
        del loaded, readings
        yield data


def from_long(
    readings: Readings, options: Options, notes: list[str], by_column: bool = False
) -> SeriesData:
    """A series for each id, or `by_column`. Columns are placed as the channels of one series."""
    ids = readings.ids or Texts(np.zeros(len(readings.values), np.int32), row_numbers(1))
    X, grid = place(ids.codes, readings, options, notes)
    data = SeriesData(X, ids.distinct, readings.names, times=grid.axes, units=readings.units)
    if labels := readings.labels:
        # A label may be written on every row of its series or only on some.
        is_given, codes = ~labels.is_blank, np.full(len(data), -1)
        series, given = ids.codes[is_given], labels.codes[is_given]
        codes[series[::-1]] = given[::-1]
        data.y = as_labels(np.append(labels.distinct, "")[codes])
        for row in np.flatnonzero(is_given)[given != codes[series]][:1]:
            where = readings.locate(row)[0].partition(",")[0].lower()
            cause = f"series {quoted(str(data.ids[ids.codes[row]]))} changes its label in {where}"
            if options.label_column is not None and not options.cuts:
                raise ValueError(f"The {cause}. Give it one, or pass {spell('window', 'STEPS')}.")
            notes.append(f"{cause}, so only windows have labels, each its most frequent")
            ends = np.cumsum(grid.lengths)
            slots, by_step = (
                (ends - grid.lengths)[series] + grid.positions[is_given],
                np.full(ends[-1], -1),
            )
            by_step[slots] = given
            by_step[slots[by_step[slots] != given]] = -1  # readings that share a step, but no label
            # No step has the code of the empty label, which would turn whole numbers into text.
            names = as_labels(np.where(labels.distinct == "", "0", labels.distinct))
            data.y, data.step_labels = None, (np.split(by_step, ends[:-1]), names)
    if by_column:
        n, one, units = len(X[0]), data, data.units or [None]
        data = SeriesData(X[0][:, np.newaxis], row_numbers(n), channel_names(1))
        data.y = None if one.y is None else one.y.repeat(n)
        data.times = one.times and one.times.repeated(n)
        data.units = units[:1] if one.units and len(set(units)) == 1 else None
        data.step_labels = one.step_labels and (one.step_labels[0] * n, one.step_labels[1])
    return data if grid.is_calendar else without_padding(data)


def _from_rows(
    readings: Readings, plan: Plan, found: dict[str, Any], notes: list[str]
) -> SeriesData:
    values, ids, labels = readings.values, readings.ids, readings.labels
    if ids and len(ids.distinct) < len(values):
        firsts = np.unique(ids.codes, return_index=True)[1]
        is_same = np.isclose(values, values[firsts[ids.codes]], 0, 0, equal_nan=True)
        for row in np.flatnonzero(~is_same.all(axis=1))[:1]:
            where, first = (readings.locate(r)[0].lower() for r in (row, firsts[ids.codes[row]]))
            raise ValueError(
                f"The id {quoted(ids.distinct[ids.codes[row]])} in {where} is repeated from "
                f"{first}. Rename one, or pass {spell('id_column', 'NAME,NAME')} or "
                f"{spell('layout', 'long')}."
            )
        notes.append(f"merged {counted(len(values) - len(firsts), 'repeated row')}")
        values, labels = values[firsts], labels and labels[firsts]
    names = [start_of(column.name) for column in plan.values]
    steps, numbers = Readings(values.T, [], units=readings.units), numbered(names)[0]
    steps.locate = lambda i: (f"The header, column {plan.values[i].position + 1}", names[i])
    if all(kind_of(name) in (Kind.NUMBER, Kind.DATE, Kind.CLOCK) for name in names):
        spelling = Spelling(names, plan.options)
        parsed = spelling.parse(names) if spelling.sql else np.c_[[*map(rough_number, names)]]
        steps.stamps, found["day_first"] = spelling.settle(parsed, steps.locate), spelling.day_first
        # pandas numbers the columns of any array, but 24 or 96 of them are a day.
        steps.stamps.is_calendar = spelling.is_clock or len(names) in READINGS_PER_DAY[:3]
    elif are_periods(names):
        steps.stamps = Stamps(
            np.array(
                [*numbers.values()] if len(numbers) == len(names) else range(len(names)), float
            ),
            is_calendar=True,
        )
    elif len(numbers) == len(names) and sorted(numbers.values()) != [*numbers.values()]:
        steps.values = values.T[
            sorted(numbers, key=numbers.__getitem__)
        ]  # t1, t10, t2 from a pivot
    data = from_long(steps, plan.options, notes, by_column=True)
    data.ids = ids.distinct if ids else data.ids
    data.y = as_labels(labels.distinct[labels.codes]) if labels else None
    return data


def without_padding(data: SeriesData) -> SeriesData:
    """Cut trailing NaN off each series. One that is all NaN takes the longest length."""
    X = data.X
    if isinstance(X, list) or not np.isnan(X[:, :, -1]).all(axis=1).any():
        return data
    present = np.asarray(~np.isnan(X).all(axis=1))
    lengths = X.shape[2] - present[:, ::-1].argmax(axis=1)
    alive = present.any(axis=1)
    lengths[~alive] = lengths[alive].max(initial=1)
    times = None if data.times is None else replace(data.times, lengths=lengths)
    if lengths.min() == lengths.max():
        return replace(data, X=X[:, :, : lengths[0]], times=times)
    return replace(data, X=[each[:, :n] for each, n in zip(X, lengths, strict=True)], times=times)


def as_labels(texts: Sequence[str] | np.ndarray) -> np.ndarray:
    """Integers where all are whole numbers, as in the archives' ``2.0000000e+00``; else text."""
    codes, distinct = pd.factorize(np.asarray(texts, dtype=object))
    if all(re.fullmatch(r"-?(0|[1-9]\d{0,14})(\.\d*(e[+-]\d+)?)?", text) for text in distinct):
        numbers = distinct.astype(float)
        if (np.abs(numbers) < 1e15).all() and not (numbers % 1).any():
            return numbers.astype(np.int64)[codes]
    return np.array([None if t.lower() in BLANKS else t for t in distinct], object)[codes]
