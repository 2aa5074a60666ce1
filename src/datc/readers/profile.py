"""What the sample of a table shows about each column."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from datc.data.wording import listed, quoted
from datc.readers.cells import Kind, kind_of, split_unit
from datc.readers.header import is_even, numbers_in
from datc.readers.names import TIME_PARTS, may_be_a_quantity, role_of, words
from datc.readers.options import ColumnNames
from datc.readers.table import Table


@dataclass(eq=False)
class Column:
    position: int
    name: str
    cells: tuple[str, ...]
    role: str | None  # what its name suggests

    @property
    def title(self) -> str:
        return quoted(self.name) if self.name else str(self.position + 1)

    @cached_property
    def kind(self) -> Kind:
        """The kind of most cells, so that a stray word is refused later and hides no column."""
        kinds = Counter(map(kind_of, self.cells))
        # "12 kWh" is a value. "12 Oak" and "7 Elm" are words.
        are_values = kinds[Kind.AMOUNT] and len(self.units) <= max(1, kinds[Kind.AMOUNT] // 3)
        kinds[Kind.NUMBER if are_values else Kind.WORD] += kinds[Kind.AMOUNT]
        kind = max((Kind.NUMBER, Kind.DATE, Kind.CLOCK, Kind.WORD), key=kinds.__getitem__)
        return kind if kinds[kind] else Kind.MISSING

    @cached_property
    def units(self) -> Counter[str]:
        return Counter(unit for _, unit in map(split_unit, self.cells) if unit)

    @cached_property
    def unit(self) -> str:
        """The one that most of its numbers have in their cells."""
        unit, count = next(iter(self.units.most_common(1)), ("", 0))
        return unit if 2 * count >= np.count_nonzero(self.numbers) else ""

    @cached_property
    def numbers(self) -> np.ndarray:
        return numbers_in([split_unit(cell)[0] for cell in self.cells])

    @property
    def is_named_id(self) -> bool:
        return self.role in ("id", "code")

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
    columns = []
    for i, cells in enumerate(zip(*table.sample, strict=True)):
        name = table.names[i]
        column = Column(
            i, name, cells, role_of(name) if name or (table.has_header and not i) else None
        )
        if may_be_a_quantity(name) and not is_even(column.numbers[:3]):
            column.role = None
        if column.role in ("field", "remark") and column.kind is Kind.NUMBER:
            column.role = None
        columns.append(column)
    return columns


def time_parts(free: list[Column], date: list[Column]) -> list[Column]:
    """The columns that continue a date down to the second, or make one up from the year."""
    parts, by_name = list(date), True
    for level, (names, low, high) in list(enumerate(TIME_PARTS))[3 * len(date) :]:
        rest = [column for column in free if column not in parts]
        if level == 3 and (clocks := [column for column in rest if column.kind is Kind.CLOCK]):
            return [*parts, clocks[0]]
        fitting = [
            c for c in rest if c.is_whole and low <= c.numbers.min() <= c.numbers.max() <= high
        ]
        spelt_out = [column for column in rest if level == 1 and column.kind is Kind.WORD]
        found = [c for c in fitting + spelt_out if re.fullmatch(names, words(c.name))]
        if not found and not parts:
            found, by_name = [c for c in fitting if c.position < 3], False
        elif not found and not by_name:
            found = [c for c in fitting if c is not free[-1] and _continues(parts, c)]
        if not found and level != 1:  # the day may be that of the year
            break
        parts += found[:1]
    return parts if date or len(parts) >= (2 if by_name else 3) else []


def _continues(parts: list[Column], column: Column) -> bool:
    """Whether the next column counts up while the larger parts of the time stand still."""
    if column.position != parts[-1].position + 1 or not often_repeats(*parts):
        return False
    if any(len(each.numbers) != len(column.numbers) for each in parts):
        return False
    stand_still = ~np.any([np.diff(part.numbers) for part in parts], axis=0)
    changes = Counter(change for change in np.diff(column.numbers)[stand_still] if change)
    usual, count = next(iter(changes.most_common(1)), (len(parts) < 3, 0))
    return usual > 0 and count >= 0.8 * changes.total()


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
