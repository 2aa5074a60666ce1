"""Rows of text cells under a header: the common form of text files, sheets and Parquet."""

import glob
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import duckdb

from datc.data.limits import check_padding
from datc.data.wording import counted, quoted
from datc.readers import limits
from datc.readers.header import find_header
from datc.readers.options import Options

Record = tuple[int, list[str]]  # the row's number as an editor shows it, and its cells
_SAMPLE_CELLS, _MIN_SAMPLE_ROWS, _MAX_SAMPLE_ROWS = 20_000, 20, 2_000


@dataclass
class Scan:
    """A DuckDB query that yields the same rows as a table's records, as columns c0, c1, ..."""

    sql: str
    parameters: list[object]
    n_rows: int


@dataclass
class Table:
    names: list[str]  # empty strings where there is no header
    has_header: bool
    sample: list[list[str]]  # the first rows of data: stripped, none blank, all as wide as `names`
    is_complete: bool  # whether the sample is all there is
    records: Callable[[], Iterator[Record]]
    usual_decimal: str = "."
    is_archive: bool | None = False  # in the UCR archive's form; None if only its contents can tell
    scan: Callable[[list[int], str], Scan] | None = None  # takes number columns and decimal mark

    def title(self, column: int) -> str:
        return quoted(self.names[column]) if self.names[column] else str(column + 1)

    def record(self, index: int) -> Record:
        """Found by reading again, since only messages need it."""
        number, cells = next(islice(self.records(), index, None))
        return number, pad([cell.strip() for cell in cells], len(self.names))


def pad(cells: list[str], width: int) -> list[str]:
    return cells[:width] + [""] * (width - len(cells))


def extent(cells: list[str]) -> int:
    """The number of cells up to the last that is filled."""
    return next((i for i in range(len(cells), 0, -1) if cells[i - 1].strip()), 0)


def take_sample(records: Iterator[Record]) -> tuple[list[Record], bool]:
    """The first rows that are not blank, and whether they are all."""
    sample: list[Record] = []
    n_cells = 0
    for number, cells in records:
        if len(sample) >= (_MIN_SAMPLE_ROWS if n_cells > _SAMPLE_CELLS else _MAX_SAMPLE_ROWS):
            return sample, False
        if extent(cells):
            sample.append((number, [cell.strip() for cell in cells]))
            n_cells += len(cells)
    return sample, True


def find_table(
    records_from: Callable[[int], Iterator[Record]], options: Options, notes: list[str]
) -> tuple[Table, int]:
    """The table among rows that may start with titles, and the number of its first data row."""
    head, is_complete = take_sample(records_from((options.skip_rows or 0) + 1))
    if not head:
        raise ValueError("It is empty. Export it again.")
    rows = [cells for _, cells in head]
    header, start = find_header(rows, options)
    if start == len(rows):
        raise ValueError("It has no rows of numbers below its first row. Export it again.")
    if n_titles := start if header is None else header:
        notes.append(f"skipped {counted(n_titles, 'title row')}")
    if header is not None and start > header + 1:
        notes.append(f"skipped the units in row {head[header + 1][0]}")

    first_row = head[start][0]
    if header is not None:
        names = rows[header]
    else:
        rest = rows[start:] if is_complete else (cells for _, cells in records_from(first_row))
        names = [""] * max(map(extent, rest))
    n_filled = sum(map(extent, rows[start:]))
    check_padding(len(rows) * len(names), n_filled, limits.LONG_ROW)
    sample = [pad(cells, len(names)) for cells in rows[start:]]
    table = Table(names, header is not None, sample, is_complete, lambda: records_from(first_row))
    return table, first_row


def literal_path(path: Path) -> str:
    """Absolute and escaped, so that DuckDB takes no name for a URL or a pattern."""
    return glob.escape(str(path.resolve()))


def connect() -> duckdb.DuckDBPyConnection:
    """A private database that loads no extension and prints nothing."""
    connection = duckdb.connect(
        config={"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    )
    connection.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
    return connection
