"""Build the series of a table from its loaded rows, in each of the three layouts."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from datc._support.wording import counted, listed, quoted, spell
from datc.data.series import SeriesData, channel_names
from datc.readers.cells import Kind, kinds_in, numbers_in, start_of
from datc.readers.columns import Column, are_codes, are_periods, counted_in, numbered, seconds_in
from datc.readers.grid import in_order
from datc.readers.json_table import JsonTable
from datc.readers.layout import MEANINGS, MOST_CHANNELS, TablePlan
from datc.readers.loading import Loaded, Loader
from datc.readers.metadata import add_sources, metadata_of
from datc.readers.options import ROLES, ReadOptions
from datc.readers.parquet import ParquetTable
from datc.readers.pieces import load_pieces
from datc.readers.placing import Readings, as_labels, place
from datc.readers.stamps import Spelling, Stamps, likeliest
from datc.readers.table import RawTable
from datc.readers.text import TextTable
from datc.readers.timing import READINGS_PER_DAY
from datc.readers.titles import stated_times
from datc.readers.workbook import SheetTable

TABLES: dict[str, Any] = dict.fromkeys((".parquet", ".pq"), ParquetTable)  # any other is text
TABLES |= dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), SheetTable)
TABLES |= dict.fromkeys((".json", ".jsonl", ".ndjson"), JsonTable)
_GAP_CODE = re.compile(r"(-99|-[67]999|999)9*(\.9+)?|-32768|32767|65535|-999\.25|\S+e\+3[68]")


def open_table(path: Path, options: ReadOptions, notes: list[str]) -> RawTable:
    return TABLES.get(path.suffix.lower(), TextTable)(path, options, notes)


def read_table(
    path: Path, options: ReadOptions, size: float, notes: list[str]
) -> Iterator[SeriesData]:
    """The series, about `size` values at a time. `notes` are about the piece last given."""
    plan = TablePlan(open_table(path, options, notes), options)
    n_notes, n_series, loader, found = len(notes), 0, Loader(plan), options.found
    for loaded in load_pieces(loader, size):
        del notes[n_notes:]
        readings = read_rows(loader, loaded, notes)
        if plan.layout == "rows":
            data = _from_rows(readings, plan, notes)
            data.metadata = readings.metadata
        else:
            data = place(readings, plan.options, notes, by_column=plan.layout == "columns")
        if plan.layout == "columns" and plan.table.has_header:
            ids = [column.name or f"column {column.position + 1}" for column in plan.values]
            [(name, count)], data.ids = Counter(ids).most_common(1), np.array(ids, object)
            if count > 1:
                fix = f"Rename them, or pass {spell('layout', 'long')} if they are channels."
                raise ValueError(f"{count} columns are named {quoted(name)}. {fix}")
        elif n_series and not plan.ids:
            data.ids = (n_series + np.arange(len(data))).astype(str)
        n_series += len(data)
        sole_id = [column.name for column in plan.ids if len(plan.ids) == 1]
        add_sources(data, sole_id, options, notes)
        found["decimal"] = None if loader.decimal == plan.table.usual_decimal else loader.decimal
        names = [[column.name for column in role] for role in (plan.ids, plan.time, plan.values)]
        is_named = all(map(all, names)) and len(set(names[2])) == len(names[2])
        if plan.layout == "long" and is_named and (plan.ids or plan.values[1:] or plan.facts):
            found |= {role: each for role, each in zip(ROLES, names, strict=True) if each}
            found["layout"] = "long"
        data.reading = loader.options.keywords()
        del loaded, readings
        yield data


def read_rows(loader: Loader, loaded: Loaded, notes: list[str]) -> Readings:
    plan, table = loader.plan, loader.table
    if faulty := [column for column in plan.values if column.faults]:
        raise loader.fault(faulty[0])
    notes += _described(plan) + ["decimal commas"] * (loader.decimal == ",")
    if loader.n_skipped:
        notes.append(f"skipped {counted(loader.n_skipped, 'row')} without readings")
    _clear_gap_codes(loaded.values, plan, notes)
    defaults, in_header = channel_names(len(plan.values)), dict(enumerate(table.units))
    names = [c.name or default for c, default in zip(plan.values, defaults, strict=True)]
    units = [c.unit or in_header.get(c.position) or None for c in plan.values]
    if plan.field:
        names, units = loaded.texts[plan.field[0]].categories.tolist(), []
        loaded = _by_field(plan, loaded)

    def locate(row: int) -> tuple[str, str]:
        """The text is found by reading again, since only messages need it."""
        number, columns = loaded.rows[row], [column.position for column in plan.time]
        frame = next(each for each in table.frames(columns or [0], [], ".") if number in each.index)
        where = "".join(f", column {column.title}" for column in plan.time[:1])
        return f"Row {number}{where}", " ".join(frame.loc[number, columns]).strip()

    readings = Readings(loaded.values, names, units=units if any(units) else None, locate=locate)
    for column in plan.label:
        readings.labels, readings.label_name = loaded.texts[column], column.name
    readings.metadata = metadata_of(plan, loaded)
    if plan.time:
        time = plan.time[0]
        name = time.unit or f"{time.name} {in_header.get(time.position, '')}"
        stamps = loader.spelling.settle(loaded.times, locate, _seconds(time, name, table.rate))
        noun = counted_in(name) if stamps.seconds == 1 or not table.rate else None
        readings.stamps = replace(stamps, rate=table.rate, noun=noun)
    elif table.rate and not plan.options.rate and plan.layout != "rows":
        seconds = in_order(loaded.ids(plan.ids).codes, None) / table.rate
        readings.stamps = stated_times(table.titles, seconds, plan.options)
        notes.append(f"a rate of {table.rate:g} Hz, as the file says")
    if plan.ids:
        readings.ids = ids = loaded.ids(plan.ids)
        for row in loaded.rows[ids == ""][:1]:
            fix = f"Fill it in, or name another column with {spell('id_column')}."
            raise ValueError(f"Row {row}, column {plan.ids[0].title}: the id is empty. {fix}")
        folded = [unicodedata.normalize("NFKC", t).casefold().rstrip(".") for t in ids.categories]
        for twin in map(quoted, ids.categories[pd.Index(folded).duplicated()][:1]):
            notes.append(f"ids that differ only in case or a full stop, as {twin}, are kept apart")
    return readings


def _seconds(time: Column, name: str, rate: float | None) -> float:
    """What a time of 1 stands for: by its name or, at a stated rate, by its steps."""
    if (seconds := seconds_in(name, 0)) or not rate or len(time.numbers) < 2:
        return seconds or 1.0
    if time.is_counter and not re.search(r"(?i)time|^t$|epoch", time.name):
        return 1 / rate
    ticks = rate * np.ptp(time.numbers) / len(time.numbers)
    return next((1 / unit for unit in (1e3, 1e6, 1e9) if 0.5 < ticks / unit < 2), 1.0)


def _described(plan: TablePlan) -> list[str]:
    roles = {"ids": plan.ids, "channels": plan.field, "times": plan.time, "labels": plan.label}
    titles = {role: " and ".join(c.title for c in columns) for role, columns in roles.items()}
    titles["metadata"] = listed([c.title for c in plan.facts if c not in plan.ids])
    notes = [f"{role} from column {title}" for role, title in titles.items() if title]
    unused = [c.title for c in plan.free(*plan.field, *plan.facts) if c.name or any(c.cells)]
    may_hold_labels = plan.values[1:] and not plan.label and plan.options.value_columns is None
    columns = plan.values[:MOST_CHANNELS] if may_hold_labels and plan.layout != "rows" else []
    if steady := listed([c.title for c in columns if c.is_whole and are_codes(c.numbers, 0.02, 2)]):
        fix = f"if it holds labels, pass {spell('label_column')}"
        notes.append(f"column {steady} rarely changes, but is taken as values ({fix})")
    return [MEANINGS[plan.layout], *notes] + [f"left out column {listed(unused)}"] * bool(unused)


def _clear_gap_codes(values: np.ndarray, plan: TablePlan, notes: list[str]) -> None:
    """A number such as -9999 is a gap where no other value comes half as far from zero."""
    for code in numbers_in(given := plan.options.gap_words):
        values[values == code] = np.nan
    found = {}
    for part in [] if "none" in given else [values] if plan.layout == "rows" else values.T:
        for extreme in (np.fmin, np.fmax):
            while _GAP_CODE.fullmatch(text := f"{(code := extreme.reduce(part, axis=None)):.12g}"):
                if (part[part / code > 0.5] != code).any():
                    break
                part[part == code] = found[text] = np.nan
    notes += [f"took {code} for a gap ({spell('missing', 'none')} keeps it)" for code in found]


def _by_field(plan: TablePlan, loaded: Loaded) -> Loaded:
    """A row for each id and time, and a column for each field. A repeat keeps its own row."""
    fields = loaded.texts[plan.field[0]]
    keys = [loaded.ids(plan.ids).codes, likeliest(loaded.times)]
    repeats = pd.Series(fields.codes).groupby([*keys, fields.codes]).cumcount()
    rows = repeats.groupby([*keys, repeats], sort=False, dropna=False).ngroup().to_numpy()
    values = np.full((rows.max() + 1, len(fields.categories)), np.nan)
    values[rows, fields.codes] = loaded.values[:, 0]
    return replace(loaded[np.unique(rows, return_index=True)[1]], values=values)


def _from_rows(readings: Readings, plan: TablePlan, notes: list[str]) -> SeriesData:
    values, ids, labels = readings.values, readings.ids, readings.labels
    if ids is not None and len(ids.categories) < len(values):
        firsts = np.unique(ids.codes, return_index=True)[1]
        is_same = np.isclose(values, values[firsts[ids.codes]], 0, 0, equal_nan=True)
        for row in np.flatnonzero(~is_same.all(axis=1))[:1]:
            now, first = (readings.locate(r)[0].lower() for r in (row, firsts[ids.codes[row]]))
            fix = f"Rename one, or pass {spell('id_column', 'A,B')} or {spell('layout', 'long')}."
            raise ValueError(f"The id {quoted(ids[row])} in {now} is repeated from {first}. {fix}")
        notes.append(f"merged {counted(len(values) - len(firsts), 'repeated row')}")
        values, labels = values[firsts], None if labels is None else labels[firsts]
    names = [start_of(column.name) for column in plan.values]
    steps, numbers = Readings(values.T, [], units=readings.units), [*numbered(names)[0].values()]
    numbers = numbers if len(numbers) == len(names) else [*range(len(names))]
    steps.locate = lambda i: (f"The header, column {plan.values[i].position + 1}", names[i])
    is_day = all(names) and len(names) in READINGS_PER_DAY[:3]  # whatever the steps are called
    if kinds_in(names).keys() <= {Kind.NUMBER, Kind.DATE, Kind.CLOCK}:
        spelling = Spelling(names, plan.options)
        parsed = spelling.parse(names) if spelling.sql else numbers_in(names, False)[:, None]
        steps.stamps = spelling.settle(parsed, steps.locate)
        steps.stamps.is_calendar = spelling.is_clock or is_day
    elif are_periods(names) or is_day:  # a day's names may count 0, 30, 100, 130
        places = np.argsort(np.argsort(numbers)) + min(numbers) if is_day else numbers
        steps.stamps = Stamps(np.array(places, float), is_calendar=True)
    elif sorted(numbers) != numbers:  # t1, t10, t2 from a pivot
        steps.values = values.T[np.argsort(numbers, kind="stable")]
    data = place(steps, plan.options, notes, by_column=True)
    data.ids = data.ids if ids is None else ids.categories.to_numpy(object, copy=True)
    data.y = None if labels is None else as_labels(labels)
    return data
