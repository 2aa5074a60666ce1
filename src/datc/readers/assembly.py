"""Build the series of a table, in each of the three layouts."""

from collections import Counter
from dataclasses import replace

import duckdb
import numpy as np

from datc.data.axes import TimeAxes
from datc.data.series import SeriesData, channel_names, row_numbers
from datc.data.wording import quoted, spell
from datc.readers.cells import Kind, kind_of, rough_number
from datc.readers.layout import Plan, plan_table
from datc.readers.names import numbered
from datc.readers.options import Options
from datc.readers.placing import place
from datc.readers.readings import Readings, read_table
from datc.readers.result import as_labels, without_padding
from datc.readers.stamps import Spelling, Stamps
from datc.readers.table import Table


def assemble(
    table: Table, options: Options, connection: duckdb.DuckDBPyConnection, notes: list[str]
) -> SeriesData:
    plan = plan_table(table, options, notes)
    if plan.layout == "rows":
        plan = _in_step_order(table, plan)
    readings = read_table(table, plan, options, connection, notes)
    if plan.layout == "long":
        data = from_long(readings, value_names(table, plan), options, notes)
    elif plan.layout == "columns":
        ids = _column_ids(table, plan)
        X, axes = _side_by_side(readings, options, notes)
        data = SeriesData(X, ids, channel_names(1), times=axes)
    else:
        data = _from_rows(table, plan, readings, options, connection, notes)
    # On a calendar, an empty last cell is a missed reading. Elsewhere it pads a short series.
    has_dates = data.times is not None and isinstance(data.times.unit, str)
    return data if has_dates else without_padding(data)


def value_names(table: Table, plan: Plan) -> list[str]:
    defaults = channel_names(len(plan.values))
    return [table.names[c] or default for c, default in zip(plan.values, defaults, strict=True)]


def from_long(
    readings: Readings, channels: list[str], options: Options, notes: list[str]
) -> SeriesData:
    if readings.ids is None:
        series, ids = np.zeros(len(readings.values), np.int32), row_numbers(1)
    else:
        series, ids = readings.ids.codes, readings.ids.distinct
    X, axes = place(series, readings.values, readings.stamps, readings.time_place, options, notes)
    if readings.labels is None:
        return SeriesData(X, ids, channels, None, axes)
    # A label may be written on every row of its series or only on some.
    labels, is_given = readings.labels, (readings.labels.distinct != "")[readings.labels.codes]
    codes = np.full(len(ids), -1)
    codes[series[is_given][::-1]] = labels.codes[is_given][::-1]
    y: np.ndarray | None = as_labels(np.append(labels.distinct, "")[codes])
    if (differs := is_given & (labels.codes != codes[series])).any():
        if options.window is not None:
            notes.append("each window takes its most frequent label")
            by_step = _labels_by_step(
                series, readings, np.where(is_given, labels.codes, np.nan), options
            )
            # No step has the code of the empty label, which would turn whole numbers into text.
            names = as_labels(np.where(labels.distinct == "", "0", labels.distinct))
            return SeriesData(X, ids, channels, None, axes, step_labels=(by_step, names))
        row = int(differs.argmax())
        cause = f"series {quoted(str(ids[series[row]]))} changes its label in {readings.place(row)}"
        if options.label_column is not None:
            raise ValueError(
                f"The {cause}. Give each series one label, or cut it up with "
                f"{spell('window', 'STEPS')}."
            )
        y = None
        notes.append(f"labels not used, as {cause}")
    return SeriesData(X, ids, channels, y, axes)


def _labels_by_step(
    series: np.ndarray, readings: Readings, codes: np.ndarray, options: Options
) -> list[np.ndarray]:
    """The code of each step's label, or -1."""
    # Readings that share a step are averaged, and the squares show where their labels differed.
    moments = np.column_stack([codes, codes**2])
    placed, _ = place(series, moments, readings.stamps, readings.time_place, options, [])
    return [np.where(mean**2 == square, mean, -1).astype(int) for mean, square in placed]


def _side_by_side(
    readings: Readings, options: Options, notes: list[str]
) -> tuple[np.ndarray, TimeAxes | None]:
    """Each column of the values as a series. They are placed as the channels of one."""
    n_steps, n_series = readings.values.shape
    series = np.zeros(n_steps, np.int32)
    X, axes = place(series, readings.values, readings.stamps, readings.time_place, options, notes)
    return X[0][:, np.newaxis], None if axes is None else axes.repeated(n_series)


def _column_ids(table: Table, plan: Plan) -> np.ndarray:
    if not table.has_header:
        return row_numbers(len(plan.values))
    ids = [table.names[column] or f"column {column + 1}" for column in plan.values]
    name, count = Counter(ids).most_common(1)[0]
    if count > 1:
        raise ValueError(f"{count} columns are named {quoted(name)}. Give each its own name.")
    return np.array(ids, object)


def _in_step_order(table: Table, plan: Plan) -> Plan:
    """A pivot table sorts its columns as text: t1, t10, t2."""
    names = [table.names[column] for column in plan.values]
    if any(kind_of(name) is not Kind.WORD for name in names):
        return plan
    numbers, _ = numbered(names)
    if len(numbers) < len(names):
        return plan
    return replace(plan, values=[plan.values[i] for i in sorted(numbers, key=numbers.__getitem__)])


def _from_rows(
    table: Table,
    plan: Plan,
    readings: Readings,
    options: Options,
    connection: duckdb.DuckDBPyConnection,
    notes: list[str],
) -> SeriesData:
    ids = row_numbers(len(readings.values))
    if readings.ids is not None:
        codes, ids = readings.ids.codes, readings.ids.distinct
        if len(ids) < len(codes):
            row = int((codes != np.arange(len(codes))).argmax())
            raise ValueError(
                f"The id {quoted(ids[codes[row]])} in {readings.place(row)}, column "
                f"{table.title(plan.ids[0])} is repeated from {readings.place(codes[row])}. Rename "
                f"one, or pass {spell('id_column', 'NAME,NAME')} or {spell('layout', 'long')}."
            )
    y = None
    if readings.labels is not None:
        y = as_labels(readings.labels.distinct[readings.labels.codes])

    names = [table.names[column] for column in plan.values]

    def locate(step: int) -> tuple[str, str]:
        return f"The header row, column {plan.values[step] + 1}", names[step]

    stamps: Stamps | None = None
    if all(kind_of(name) in (Kind.NUMBER, Kind.DATE, Kind.CLOCK) for name in names):
        spelling = Spelling(names, options.day_first)
        numbers = np.array([[rough_number(name)] for name in names])
        stamps = spelling.settle(
            spelling.parse(names, connection) if spelling.sql else numbers, locate
        )
        if spelling.is_clock and np.count_nonzero(np.diff(stamps.wall) < -12) == 1:
            stamps = Stamps(np.unwrap(stamps.wall, period=24))  # 23:00, 23:30, 00:00
    by_step = replace(readings, values=readings.values.T, stamps=stamps, time_place=locate)
    X, axes = _side_by_side(by_step, options, notes)
    return SeriesData(X, ids, channel_names(1), y, axes)
