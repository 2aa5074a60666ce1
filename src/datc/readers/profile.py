"""What the sample of a table shows about each column."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from datc.data.wording import listed, quoted
from datc.readers.cells import Kind, is_even, kind_of, numbers_in, split_unit
from datc.readers.names import TIME_PARTS, may_be_a_quantity, words
from datc.readers.options import ColumnNames


@dataclass(eq=False)
class Column:
    position: int
    name: str
    cells: tuple[str, ...]
    role: str | None  # what its name suggests

    def __post_init__(self) -> None:
        # The kind of most cells, so that a stray word is refused later and hides no column.
        kinds = Counter(map(kind_of, self.cells))
        n_amounts = kinds.pop(Kind.AMOUNT, 0)
        units = Counter(filter(None, (split_unit(cell)[1] for cell in self.cells if n_amounts)))
        self.unit = (
            max(units, key=units.__getitem__, default="") if n_amounts > kinds[Kind.NUMBER] else ""
        )
        # "12 kWh" is a value. "12 Oak" and "7 Elm" are words.
        kinds[Kind.NUMBER if len(units) <= max(1, n_amounts // 3) else Kind.WORD] += n_amounts
        kind = max((Kind.NUMBER, Kind.DATE, Kind.CLOCK, Kind.WORD), key=kinds.__getitem__)
        self.kind = kind if kinds[kind] else Kind.MISSING
        self.is_numeric = self.kind in (Kind.NUMBER, Kind.MISSING)
        self.title = quoted(self.name) if self.name else str(self.position + 1)
        is_measured = may_be_a_quantity(self.name) and not is_even(self.numbers[:3])
        if is_measured or (self.role in ("field", "remark") and self.kind is Kind.NUMBER):
            self.role = None
        self.faults: list[tuple[int, str]] = []  # the rows and cells that held no number
        self.is_named_id = self.role in ("id", "code")

    @cached_property
    def numbers(self) -> np.ndarray:
        return numbers_in(self.cells)

    @cached_property
    def is_fractional(self) -> bool:
        some = numbers_in(self.cells[:9])  # which nearly always tell, and are far quicker
        return self.kind is Kind.NUMBER and bool((some % 1).any() or (self.numbers % 1).any())

    @property
    def is_whole(self) -> bool:
        return self.kind is Kind.NUMBER and not self.is_fractional and len(self.numbers) > 0

    @property
    def is_text(self) -> bool:
        """Words, or codes such as 007."""
        is_code = all(map(str.isdigit, self.cells)) and any(c[0] == "0" != c for c in self.cells)
        return is_code or self.kind is Kind.WORD


def time_parts(free: list[Column], date: list[Column]) -> list[Column]:
    """The columns that continue a date down to the second, or make one up from the year.

    Under unknown names, they stand in order, each within its range, until no time repeats.
    """
    parts, by_name = list(date), True
    for level, (names, low, high) in list(enumerate(TIME_PARTS))[3 * len(date) :]:
        rest = [column for column in free if column not in parts]
        if level == 3 and (clocks := [column for column in rest if column.kind is Kind.CLOCK]):
            return [*parts, clocks[0]]
        fitting = [
            c for c in rest if c.is_whole and low <= min(c.numbers) <= max(c.numbers) <= high
        ]
        spelt_out = [column for column in rest if level == 1 and column.kind is Kind.WORD]
        found = [c for c in fitting + spelt_out if re.fullmatch(names, words(c.name))]
        if not found and not parts:
            found, by_name = [c for c in fitting if c.position < 3], False
        elif not found and not by_name and often_repeats(*parts):
            found = [
                c for c in fitting if c.position == parts[-1].position + 1 and c is not free[-1]
            ]
        if not found and (level != 1 or not by_name):  # a named day may be that of the year
            break
        parts += found[:1]
    return parts if date or len(parts) >= (2 if by_name else 3) else []


def n_distinct(*columns: Column) -> int:
    """The number of different rows that the columns have together."""
    return len(set(zip(*(column.cells for column in columns), strict=True)))


def is_key(*columns: Column) -> bool:
    return n_distinct(*columns) == len(columns[0].cells)


def often_repeats(*columns: Column) -> bool:
    """Whether rows repeat by design, rather than by a slip or a clock change."""
    return 4 * n_distinct(*columns) <= 3 * len(columns[0].cells)


def named(columns: list[Column], wanted: ColumnNames | None) -> list[Column]:
    """The columns that an option names, by name in any letter case or by position from 1."""
    known: dict[str | int, Column] = {f(c.position + 1): c for c in columns for f in (int, str)}
    known |= {f(c.name): c for f in (str.casefold, str) for c in reversed(columns)}
    if isinstance(wanted, str):
        wanted = [wanted] if wanted.strip().casefold() in known else wanted.split(",")
    found = []
    for name in [wanted] if isinstance(wanted, int) else wanted or []:
        key = name.strip() if isinstance(name, str) else name
        if (column := known.get(key) or known.get(str(key).casefold())) is None:
            names = [column.title for column in columns if column.name]
            choices = f"one of {listed(names, 12)}, or " if names else ""
            raise ValueError(
                f"It has no column {name!r}. Give {choices}a position from 1 to {len(columns)}."
            )
        found.append(column)
    return found
