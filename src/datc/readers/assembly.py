"""Build the series of a table, in each of the three layouts."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from datc.data.series import SeriesData, channel_names, row_numbers
from datc.data.wording import counted, quoted, spell
from datc.readers.cells import Kind, kind_of, rough_number, start_of
from datc.readers.grid import Grid
from datc.readers.layout import READINGS_PER_DAY, Plan
from datc.readers.loading import Loader
from datc.readers.names import are_periods, numbered
from datc.readers.options import Options
from datc.readers.pieces import load_pieces
from datc.readers.placing import place
from datc.readers.readings import Readings, read_rows
from datc.readers.result import as_labels, without_padding
from datc.readers.stamps import Spelling, Stamps
from datc.readers.table import Table


def assemble(table: Table, options: Options, size: float, notes: list[str]) -> Iterator[SeriesData]:
    """The series, about `size` values at a time. `notes` are about the piece last given."""
    n_notes, n_series, loader = len(notes), 0, Loader(plan := Plan(table, options))
    for loaded in load_pieces(loader, size):
        del notes[n_notes:]
        readings = read_rows(loader, loaded, notes)
        if plan.layout == "long":
            data = from_long(readings, plan.options, notes)
        elif plan.layout == "columns":
            data = _from_columns(readings, plan.options, notes)
            if table.has_header:
                data.ids = _column_ids(plan)
        else:
            data = _from_rows(readings, plan, loader, notes)
        if n_series and not (table.has_header if plan.layout == "columns" else plan.ids):
            data.ids = (n_series + np.arange(len(data.ids))).astype(str)
        n_series += len(data.ids)
        data.reading = _choices(loader, plan)
        del loaded, readings
        yield data


def _choices(loader: Loader, plan: Plan) -> dict[str, Any]:
    """What was given, and what the next such file may leave open or suggest otherwise."""
    found: dict[str, Any] = {"day_first": loader.spelling.day_first}
    if loader.decimal != loader.table.usual_decimal:
        found["decimal"] = loader.decimal
    roles = {"id_column": plan.ids, "time_column": plan.time, "value_columns": plan.values}
    if plan.layout == "long" and plan.ids and all(c.name for cs in roles.values() for c in cs):
        found |= {role: [c.name for c in columns] or None for role, columns in roles.items()}
        found["layout"] = "long"
    return replace(loader.options, **found).keywords() | loader.options.keywords()


def from_long(readings: Readings, options: Options, notes: list[str]) -> SeriesData:
    data, grid = _placed(readings, options, notes)
    return data if grid.is_calendar else without_padding(data)


def _placed(readings: Readings, options: Options, notes: list[str]) -> tuple[SeriesData, Grid]:
    if readings.ids is None:
        series, ids = np.zeros(len(readings.values), np.int32), row_numbers(1)
    else:
        series, ids = readings.ids.codes, readings.ids.distinct
    X, grid = place(series, readings, options, notes)
    data = SeriesData(X, ids, readings.names, times=grid.axes, units=readings.units)
    if (labels := readings.labels) is None:
        return data, grid
    # A label may be written on every row of its series or only on some.
    is_given, codes = ~labels.is_blank, np.full(len(ids), -1)
    codes[series[is_given][::-1]] = labels.codes[is_given][::-1]
    if not (differs := is_given & (labels.codes != codes[series])).any():
        data.y = as_labels(np.append(labels.distinct, "")[codes])
        return data, grid
    row = int(differs.argmax())
    cause = f"series {quoted(str(ids[series[row]]))} changes its label in {_row(readings, row)}"
    if options.label_column is not None and not options.cuts:
        raise ValueError(
            f"The {cause}. Give each series one label, or pass {spell('window', 'STEPS')}."
        )
    use = "each window takes its most frequent label"
    notes.append(use if options.cuts else f"labels not used, as {cause}")
    ends, given = np.cumsum(grid.lengths), labels.codes[is_given]
    slots = ((ends - grid.lengths)[series] + grid.positions)[is_given]
    by_step = np.full(ends[-1], -1)
    by_step[slots] = given
    by_step[slots[by_step[slots] != given]] = -1  # readings that share a step, but no label
    # No step has the code of the empty label, which would turn whole numbers into text.
    names = as_labels(np.where(labels.distinct == "", "0", labels.distinct))
    data.step_labels = np.split(by_step, ends[:-1]), names
    return data, grid


def _from_columns(
    readings: Readings, options: Options, notes: list[str], pads: bool = True
) -> SeriesData:
    """Each column of the values as a series. They are placed as the channels of one."""
    one, grid = _placed(readings, options, notes)
    X, units = one.X[0][:, np.newaxis], set(readings.units or [None])
    data = SeriesData(X, row_numbers(len(X)), channel_names(1))
    data.y = None if one.y is None else one.y.repeat(len(X))
    data.times = one.times and one.times.repeated(len(X))
    data.units = [*units] if len(units) == 1 and readings.units else None
    data.step_labels = one.step_labels and (one.step_labels[0] * len(X), one.step_labels[1])
    return without_padding(data) if pads and not grid.is_calendar else data


def _row(readings: Readings, row: int) -> str:
    return readings.locate(row)[0].partition(",")[0].lower()


def _column_ids(plan: Plan) -> np.ndarray:
    ids = [column.name or f"column {column.position + 1}" for column in plan.values]
    name, count = Counter(ids).most_common(1)[0]
    if count > 1:
        raise ValueError(f"{count} columns are named {quoted(name)}. Give each its own name.")
    return np.array(ids, object)


def _from_rows(readings: Readings, plan: Plan, loader: Loader, notes: list[str]) -> SeriesData:
    values, ids, labels = readings.values, readings.ids, readings.labels
    if ids is not None and len(ids.distinct) < len(values):
        firsts = np.unique(ids.codes, return_index=True)[1]
        twins = values[firsts[ids.codes]]
        if (
            differs := ((twins != values) & ~(np.isnan(twins) & np.isnan(values))).any(axis=1)
        ).any():
            code = ids.codes[row := int(differs.argmax())]
            raise ValueError(
                f"The id {quoted(ids.distinct[code])} in {_row(readings, row)}, column "
                f"{plan.ids[0].title} is repeated from {_row(readings, firsts[code])}. Rename "
                f"one, or pass {spell('id_column', 'NAME,NAME')} or {spell('layout', 'long')}."
            )
        notes.append(f"merged {counted(len(values) - len(firsts), 'repeated row')}")
        values, labels = values[firsts], labels and labels[firsts]

    names = [start_of(column.name) for column in plan.values]
    by_step = Readings(values.T, [], units=readings.units)
    by_step.locate = lambda i: (f"The header, column {plan.values[i].position + 1}", names[i])
    numbers, is_timed = numbered(names)[0], are_periods(names)
    if all(kind_of(name) in (Kind.NUMBER, Kind.DATE, Kind.CLOCK) for name in names):
        spelling = loader.spelling = Spelling(names, plan.options)
        parsed = spelling.parse(names) if spelling.sql else np.c_[[*map(rough_number, names)]]
        by_step.stamps = spelling.settle(parsed, by_step.locate)
        # pandas numbers the columns of any array, but 24 or 96 of them are a day.
        is_timed = spelling.is_clock or len(names) in READINGS_PER_DAY[:3]
    elif len(numbers) == len(names):  # a pivot table sorts them as text: t1, t10, t2
        order = sorted(numbers, key=numbers.__getitem__)
        by_step.values = by_step.values if order == [*numbers] else by_step.values[order]
    if is_timed and by_step.stamps is None:
        by_step.stamps = Stamps(
            np.arange(len(names), dtype=float) + min(numbers.values(), default=1)
        )
    data = _from_columns(by_step, plan.options, notes, pads=not is_timed)
    data.ids = data.ids if ids is None else ids.distinct
    data.y = None if labels is None else as_labels(labels.distinct[labels.codes])
    return data
