"""What the sample of a table shows about each column."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from datc.data.wording import listed, quoted
from datc.readers.cells import Kind, kind_of, rough_number
from datc.readers.header import is_even
from datc.readers.names import may_be_a_quantity, role_of
from datc.readers.options import ColumnNames
from datc.readers.table import Table

_AMOUNT = re.compile(r"[-($€£<>~]+ ?\d[\d.,]*\)?|-?\d[\d.,]*( ?[-%€°]| [^\d\s]{1,5})")


@dataclass(eq=False)
class Column:
    position: int
    name: str
    cells: tuple[str, ...]
    role: str | None  # what its name suggests

    @cached_property
    def kind(self) -> Kind:
        """The kind of most cells, so that a stray word is refused later and hides no column."""
        kinds = Counter(map(kind_of, self.cells))
        # Amounts such as "$5" or "12 kWh" are values that need correcting, not text to leave out.
        amounts = sum(bool(_AMOUNT.fullmatch(cell)) for cell in self.cells if kinds[Kind.WORD])
        kinds[Kind.NUMBER] += amounts
        kinds[Kind.WORD] -= amounts
        kind = max((Kind.NUMBER, Kind.DATE, Kind.CLOCK, Kind.WORD), key=kinds.__getitem__)
        return kind if kinds[kind] else Kind.MISSING

    @cached_property
    def numbers(self) -> np.ndarray:
        numbers = np.array([rough_number(cell) for cell in self.cells])
        return numbers[np.isfinite(numbers)]

    @property
    def is_numeric(self) -> bool:
        return self.kind in (Kind.NUMBER, Kind.MISSING)

    @property
    def is_fractional(self) -> bool:
        return self.kind is Kind.NUMBER and bool((self.numbers % 1).any())

    @property
    def is_whole(self) -> bool:
        return self.kind is Kind.NUMBER and not self.is_fractional

    @property
    def is_text(self) -> bool:
        """Words, or codes such as 007."""
        if self.kind is Kind.NUMBER:
            return all(map(str.isdigit, self.cells)) and any(
                cell[0] == "0" and len(cell) > 1 for cell in self.cells
            )
        return self.kind is Kind.WORD


def profile(table: Table) -> list[Column]:
    by_column = zip(table.names, zip(*table.sample, strict=True), strict=True)
    columns = [
        Column(
            position, name, cells, role_of(name) if name or _is_corner(table, position) else None
        )
        for position, (name, cells) in enumerate(by_column)
    ]
    for column in columns:
        if may_be_a_quantity(column.name) and not is_even(column.numbers[:3]):
            column.role = None
    return columns


def _is_corner(table: Table, position: int) -> bool:
    return table.has_header and position == 0


def n_distinct(*columns: Column) -> int:
    """The number of different rows that the columns have together."""
    return len(set(zip(*(column.cells for column in columns), strict=True)))


def is_key(*columns: Column) -> bool:
    """Whether the columns tell all rows apart."""
    return n_distinct(*columns) == len(columns[0].cells)


def often_repeats(*columns: Column) -> bool:
    """Whether rows repeat by design, rather than by a slip or a clock change."""
    return 4 * n_distinct(*columns) <= 3 * len(columns[0].cells)


def named(columns: list[Column], wanted: ColumnNames | None) -> list[Column]:
    """The columns that an option names, by name in any letter case or by position from 1."""
    if wanted is None:
        return []
    by_position = {str(column.position + 1): column for column in columns}
    by_name = {column.name.casefold(): column for column in reversed(columns)}
    by_name |= {column.name: column for column in reversed(columns)}

    def find(name: str | int) -> Column | None:
        text = str(name).strip()
        found = by_name.get(text, by_name.get(text.casefold())) if isinstance(name, str) else None
        return found or by_position.get(text)

    if isinstance(wanted, str):
        wanted = [wanted] if find(wanted) else wanted.split(",")
    found = []
    for name in [wanted] if isinstance(wanted, int) else wanted:
        if (column := find(name)) is None:
            names = [quoted(column.name) for column in columns if column.name]
            choices = f"one of {listed(names, 12)}, or " if names else ""
            raise ValueError(
                f"It has no column {name!r}. Give {choices}a position from 1 to {len(columns)}."
            )
        found.append(column)
    return found
