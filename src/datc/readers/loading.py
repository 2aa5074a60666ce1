"""Read the planned columns of a whole table into arrays.

DuckDB reads large, regular tables. Whatever it will not take is read cell by cell, which accepts
more spellings of a number and can say where a cell is wrong.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import duckdb
import numpy as np
import pandas as pd

from datc.data.wording import quoted, spell
from datc.readers.cells import Kind, decimal_mark, kind_of, parse_number, rough_number
from datc.readers.layout import Plan
from datc.readers.options import Options
from datc.readers.stamps import Spelling
from datc.readers.table import Record, Scan, Table, extent, pad

_CHUNK_CELLS = 2**18
_MAX_SCAN_WIDTH = 2_000  # DuckDB's buffers grow with the number of columns


@dataclass
class Texts:
    """A column of text, with each different text held once."""

    codes: np.ndarray
    distinct: np.ndarray

    def __getitem__(self, rows: np.ndarray | slice) -> "Texts":
        return Texts(self.codes[rows], self.distinct)


@dataclass
class Loaded:
    """One row for each record of the table, blank ones included."""

    values: np.ndarray  # (rows, value columns)
    times: np.ndarray  # (rows, readings of the time), as `Spelling.settle` takes them
    texts: dict[int, Texts]  # by column


Chunk = tuple[np.ndarray, np.ndarray, list[Texts]]  # values, times, texts


class Loader:
    def __init__(
        self, table: Table, plan: Plan, options: Options, connection: duckdb.DuckDBPyConnection
    ) -> None:
        self.table, self.plan, self.connection = table, plan, connection
        self.text_columns = list(dict.fromkeys(plan.ids + plan.label))
        times = [self.time_text(row) for row in table.sample]
        self.spelling = Spelling(times, options.day_first)
        self.numeric_time = [] if self.spelling.sql else plan.time[:1]
        self.numbers = plan.values + self.numeric_time
        self.decimal = options.decimal or self._decimal_of(table.sample)

    def time_text(self, cells: list[str]) -> str:
        return " ".join(cells[column].strip() for column in self.plan.time).strip()

    def load(self) -> Loaded:
        table = self.table
        if table.scan and not table.is_complete and len(table.names) <= _MAX_SCAN_WIDTH:
            with suppress(duckdb.Error):
                scan = table.scan(self.numbers, self.decimal or table.usual_decimal)
                loaded = self._collect(self._scan(scan), scan.n_rows)
                # A row lost or joined to another shows in the count.
                if len(loaded.values) == scan.n_rows and not np.isinf(loaded.values).any():
                    return loaded
        return self._collect(self._read_cells(), sum(1 for _ in table.records()))

    def _decimal_of(self, rows: list[list[str]]) -> str | None:
        cells = (row[column] for row in rows for column in self.numbers)
        return decimal_mark(cells, self.table.usual_decimal)

    def _collect(self, chunks: Iterator[Chunk], n_rows: int) -> Loaded:
        values = np.empty((n_rows, len(self.plan.values)))
        n_times = len(self.spelling.sql) or len(self.numeric_time)
        times = np.empty((n_rows, n_times), np.int64 if self.spelling.sql else float, order="F")
        codes = np.empty((len(self.text_columns), n_rows), np.int32)
        known: list[dict[str, int]] = [{} for _ in self.text_columns]
        done = 0
        for chunk_values, chunk_times, chunk_texts in chunks:
            rows = slice(done, done := done + len(chunk_values))
            values[rows], times[rows] = chunk_values, chunk_times
            for column_codes, seen, texts in zip(codes, known, chunk_texts, strict=True):
                overall = [seen.setdefault(text.strip(), len(seen)) for text in texts.distinct]
                column_codes[rows] = np.array(overall, np.int32)[texts.codes]
        columns = zip(self.text_columns, codes, known, strict=True)
        by_column = {c: Texts(each, np.array(list(seen), object)) for c, each, seen in columns}
        return Loaded(values[:done], times, by_column)

    def _scan(self, scan: Scan) -> Iterator[Chunk]:
        numbers = [f"c{column}::DOUBLE" for column in self.numbers] + self.spelling.select()
        texts = [f"coalesce(c{column}::VARCHAR, '')" for column in self.text_columns]
        selected = numbers + [sql for text in texts for sql in (text, f"hash({text})")]
        time = " || ' ' || ".join(f"c{column}::VARCHAR" for column in self.plan.time) or "''"
        sql = f"SELECT {', '.join(selected)} FROM (SELECT *, {time} AS t FROM {scan.sql})"
        self.connection.execute(sql, scan.parameters)
        n_values, vectors = len(self.plan.values), max(1, _CHUNK_CELLS // (2048 * len(selected)))
        while len(frame := self.connection.fetch_df_chunk(vectors)):
            starts = range(len(numbers), len(selected), 2)
            yield (
                frame.iloc[:, :n_values].to_numpy(),
                frame.iloc[:, n_values : len(numbers)].to_numpy(),
                [_by_hash(frame.iloc[:, i], frame.iloc[:, i + 1]) for i in starts],
            )

    def _read_cells(self) -> Iterator[Chunk]:
        width = len(self.table.names)
        records = self.table.records()
        while chunk := list(islice(records, max(1, _CHUNK_CELLS // width))):
            rows = [cells if len(cells) == width else self._fit(n, cells) for n, cells in chunk]
            self.decimal = self.decimal or self._decimal_of(rows)
            if self.spelling.sql:
                times = self.spelling.parse([self.time_text(row) for row in rows], self.connection)
            else:
                times = np.array([[self._time(row[c]) for c in self.numeric_time] for row in rows])
            columns = (np.array([row[c] for row in rows], object) for c in self.text_columns)
            texts = [Texts(*pd.factorize(column)) for column in columns]
            yield self._values(chunk, rows), times, texts

    def _fit(self, number: int, cells: list[str]) -> list[str]:
        width = len(self.table.names)
        if extent(cells) > width:
            raise ValueError(
                f"Row {number} has {extent(cells)} cells, but the header has {width}. Name every "
                "column, and put quotes around cells that contain the separator."
            )
        return pad(cells, width)

    def _time(self, cell: str) -> float:
        try:
            return parse_number(cell, self.decimal or ".")
        except ValueError:
            return rough_number(cell)

    def _values(self, chunk: list[Record], rows: list[list[str]]) -> np.ndarray:
        decimal, columns = self.decimal or ".", self.plan.values
        with suppress(ValueError):
            flat = [parse_number(row[column], decimal) for row in rows for column in columns]
            if not np.isinf(values := np.reshape(flat, (len(rows), -1))).any():
                return values
        number, column, cell = next(
            (number, column, row[column].strip())
            for (number, _), row in zip(chunk, rows, strict=True)
            for column in columns
            if not _is_value(row[column], decimal)
        )
        fix = "Correct it, or empty the cell to make it a gap."
        if kind_of(cell) is Kind.NUMBER:
            other = spell("decimal", "," if decimal == "." else ".")
            fix = f"The decimal mark was taken to be {decimal!r}: pass {other} or correct it."
        raise ValueError(
            f"Row {number}, column {self.table.title(column)}: {quoted(cell)} is not a finite "
            f"number. {fix}"
        )


def _by_hash(texts: pd.Series, hashes: pd.Series) -> Texts:
    """Telling 64-bit hashes apart is much faster than telling strings apart."""
    codes, distinct = pd.factorize(hashes.to_numpy())
    examples = np.empty(len(distinct), np.intp)
    examples[codes] = np.arange(len(codes))
    return Texts(codes, texts.iloc[examples].to_numpy(object))


def _is_value(cell: str, decimal: str) -> bool:
    try:
        return not np.isinf(parse_number(cell, decimal))
    except ValueError:
        return False
