"""The rows of a table that hold data, each with its series, time and values."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

import duckdb
import numpy as np
import pandas as pd

from datc.data.wording import counted, quoted, spell
from datc.readers.layout import Plan
from datc.readers.loading import Loaded, Loader, Texts
from datc.readers.names import role_of
from datc.readers.options import Options
from datc.readers.stamps import UNREAD, Stamps
from datc.readers.table import Table, extent


@dataclass
class Readings:
    values: np.ndarray  # (rows, columns)
    stamps: Stamps | None
    ids: Texts | None
    labels: Texts | None
    place: Callable[[int], str]  # where a row is, for messages: "row 7"
    time_place: Callable[[int], tuple[str, str]]  # where its time is, and that time's text


def read_table(
    table: Table,
    plan: Plan,
    options: Options,
    connection: duckdb.DuckDBPyConnection,
    notes: list[str],
) -> Readings:
    loader = Loader(table, plan, options, connection)
    loaded = loader.load()
    if loader.decimal == ",":
        notes.append("decimal commas")
    is_kept = _rows_with_data(table, plan, loaded, notes)
    n_kept = np.count_nonzero(is_kept)
    if not n_kept:
        raise ValueError("No row holds a number. Export it again.")
    kept = slice(n_kept) if is_kept[:n_kept].all() else is_kept

    def record(row: int) -> tuple[int, list[str]]:
        return table.record(int(np.flatnonzero(is_kept)[row]))

    def time_place(row: int) -> tuple[str, str]:
        number, cells = record(row)
        return f"Row {number}, column {table.title(plan.time[0])}", loader.time_text(cells)

    for column in plan.ids[:1]:
        if (is_blank := _is_blank(loaded.texts[column][kept])).any():
            raise ValueError(
                f"Row {record(int(is_blank.argmax()))[0]}, column {table.title(column)}: the id is "
                f"empty. Fill it in, or name another column with {spell('id_column')}."
            )
    return Readings(
        loaded.values[kept],
        loader.spelling.settle(loaded.times[kept], time_place) if plan.time else None,
        _join([loaded.texts[column][kept] for column in plan.ids], notes) if plan.ids else None,
        loaded.texts[plan.label[0]][kept] if plan.label else None,
        lambda row: f"row {record(row)[0]}",
        time_place,
    )


def _is_blank(texts: Texts) -> np.ndarray:
    return np.isin(texts.codes, np.flatnonzero(texts.distinct == ""))


def _rows_with_data(table: Table, plan: Plan, loaded: Loaded, notes: list[str]) -> np.ndarray:
    """All but blank rows, remarks without a time or a value, and a closing row of totals."""
    is_empty = np.isnan(loaded.values).all(axis=1)
    has_key = np.zeros(len(is_empty), bool)
    if plan.time:
        has_key = ~(np.isnan(loaded.times) | (loaded.times == UNREAD)).all(axis=1)
    else:
        for texts in loaded.texts.values():
            has_key |= ~_is_blank(texts)
    is_kept = has_key | ~is_empty
    if not plan.time and not loaded.texts and is_empty.any():
        # Here only the text tells a row of NA, which is data, from a blank row.
        is_kept = np.array([bool(extent(cells)) or cells == [""] for _, cells in table.records()])
    if n_skipped := np.count_nonzero(~is_kept):
        notes.append(f"skipped {counted(n_skipped, 'row')} without values")

    last = len(is_kept) - 1 - int(is_kept[::-1].argmax())
    named_total = (role_of(t.distinct[t.codes[last]]) == "total" for t in loaded.texts.values())
    if (plan.time and not has_key[last]) or any(named_total):
        number, cells = table.record(last)
        if any(role_of(cell) == "total" for cell in cells[:3]):
            is_kept[last] = False
            notes.append(f"skipped the totals in row {number}")
    return is_kept


def _join(parts: list[Texts], notes: list[str]) -> Texts:
    """The ids that one or more columns make, numbered in order of first appearance."""
    codes, distinct = parts[0].codes, parts[0].distinct
    for part in parts[1:]:
        codes, pairs = pd.factorize(codes.astype(np.int64) * len(part.distinct) + part.codes)
        left, right = np.divmod(pairs, len(part.distinct))
        distinct = distinct[left] + "/" + part.distinct[right]
    # An accent typed as one character or as two is the same id.
    same, _ = pd.factorize(np.array([unicodedata.normalize("NFC", t) for t in distinct], object))
    first_spelling = np.unique(same, return_index=True)[1][same]
    occurs = np.zeros(len(distinct), bool)
    occurs[codes] = True
    used = np.unique(first_spelling[occurs])
    if len(used) < len(distinct):
        codes, distinct = np.searchsorted(used, first_spelling)[codes], distinct[used]
    folded = [unicodedata.normalize("NFKC", text).casefold().rstrip(".") for text in distinct]
    if (is_twin := pd.Index(folded).duplicated()).any():
        example = quoted(distinct[is_twin.argmax()])
        notes.append(
            f"ids that differ only in case or a full stop, such as {example}, are kept apart"
        )
    return Texts(codes.astype(np.int32, copy=False), distinct)
