"""Rows of cells under a header: the common form of text files, sheets and Parquet."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence

import pandas as pd

from datc.data.limits import check_padding
from datc.data.wording import counted
from datc.readers import limits
from datc.readers.header import Row, find_header
from datc.readers.options import Options

_SAMPLE_CELLS, _MIN_SAMPLE_ROWS, _MAX_SAMPLE_ROWS = 20_000, 20, 2_000


class Table(ABC):
    names: Row  # empty strings where there is no header
    units: Sequence[str] = ()
    has_header = True
    sample: list[Row]  # the first rows of data: stripped, none blank, all as wide as `names`
    is_complete = False  # whether the sample is all there is
    n_rows: int  # at most
    first_row = 1  # the number of the first of them, as a spreadsheet shows it
    usual_decimal = "."
    is_archive: bool | None = False  # in the UCR archive's form; None if only its contents can tell

    @abstractmethod
    def frames(self, texts: list[int], numbers: list[int], decimal: str) -> Iterator[pd.DataFrame]:
        """The columns at these positions, for all rows of data in blocks, by the rows' numbers.

        One of `numbers` stays text wherever a block has more than plain numbers in it.
        A column past the last named one shows which rows are too long.
        """

    def widest(self) -> int:
        """The number of filled cells in the longest row past the sample."""
        return 0

    def find_data(self, head: Iterable[tuple[int, Row]], options: Options, notes: Row) -> None:
        """Find the header and the sample among numbered rows that may start with titles."""
        numbers, rows = self.take_sample(head)
        top, start, names, self.units = find_header(rows, options)
        if start == len(rows):
            raise ValueError("It has no rows of numbers below its first row. Export it again.")
        if top:
            notes.append(f"skipped {counted(top, 'title row')}")
        if start > top + 1:
            notes.append(f"a header of {start - top} rows")
        self.first_row, self.has_header = numbers[start], bool(names)
        extents = [extent(cells) for cells in rows[start:]]
        self.names = names or [""] * max(self.widest(), *extents)
        width = len(self.names)
        check_padding(len(rows) * width, sum(extents), limits.LONG_ROW)
        self.sample = [cells[:width] + [""] * (width - len(cells)) for cells in rows[start:]]

    def take_sample(self, head: Iterable[tuple[int, Row]]) -> tuple[list[int], list[Row]]:
        """The first rows that are not blank, and their numbers."""
        numbers, rows, n_cells = [], [], 0
        for number, cells in head:
            if extent(cells):
                numbers.append(number)
                rows.append([cell.strip() for cell in cells])
                n_cells += len(cells)
            if len(rows) >= (_MIN_SAMPLE_ROWS if n_cells > _SAMPLE_CELLS else _MAX_SAMPLE_ROWS):
                break
        else:
            self.is_complete = True
        if not rows:
            raise ValueError("It is empty. Export it again.")
        return numbers, rows

    def text_at(self, number: int, columns: list[int]) -> Row:
        """Found by reading again, since only messages need it."""
        frame = next(each for each in self.frames(columns or [0], [], ".") if number in each.index)
        return [frame.at[number, column].strip() for column in columns]


def extent(cells: Row) -> int:
    """The number of cells up to the last that is filled."""
    return next((i for i in range(len(cells), 0, -1) if cells[i - 1].strip()), 0)
