"""Which columns hold a table's time: one, several with its parts, or one for each step."""

import re
from itertools import takewhile

from datc.data.series import rows_follow_each_other
from datc.readers.cells import COMPACT_DAY, MONTH, Kind, is_even, is_unix, kind_of
from datc.readers.columns import (
    TIME_PARTS,
    Column,
    is_key,
    n_distinct,
    numbered,
    often_repeats,
    words,
)

READINGS_PER_DAY = (24, 48, 96, 144, 288)
_COMPACT = re.compile(rf"({COMPACT_DAY}(\d\d)* ?)+")


def step_columns(columns: list[Column], has_header: bool) -> tuple[set[Column], Kind | None, bool]:
    """Columns named like steps (dates, numbers, t0), those names' kind, and if it is time."""
    n_numeric = sum(column.is_numeric and not column.role for column in columns)
    if len(months := {c for c in columns if re.fullmatch(MONTH, c.name.lower())}) == 12:
        return months, Kind.DATE, True
    for kinds in ((Kind.DATE, Kind.CLOCK), (Kind.NUMBER,)):
        steps = {column for column in columns if kind_of(column.name) in kinds}
        if len(steps) >= 2 and 2 * len(steps) > n_numeric:
            return steps, kinds[0], True
    if not has_header:  # after a date, the readings of its day, and then flags
        for date in filter(is_day, columns[:3]):
            day = [*takewhile(lambda c: c.kind is Kind.NUMBER, columns[date.position + 1 :])]
            if len(day) in READINGS_PER_DAY:
                return set(day), Kind.WORD, True
    members, are_times = numbered([column.name for column in columns])
    steps = {columns[position] for position in members}
    # R calls all columns V1, V2 and so on, also those of ids and dates.
    steps -= {c for c in columns[:3] if c.is_text or not c.is_numeric}
    first, second = (columns * 2)[:2]
    is_row_key = len(first.cells) > 4 and first.is_whole and is_key(first)
    if is_row_key and not is_even(second.numbers):
        steps -= {first} if second.is_fractional or is_even(first.numbers) else set()
    if len(steps) >= 3 and 2 * len(steps) > n_numeric:
        return steps, Kind.WORD, are_times and len(steps) > 3
    return set(), None, False


def time_columns(free: list[Column], may_guess: bool) -> list[Column]:
    """By their cells, else by name, else by how their numbers rise. Other clocks get their role."""
    values = [column for column in free if column.is_numeric and not column.role]
    rising = [c for c in values if c.is_clock] if may_guess and values[1:] else []
    for column in rising:
        column.role = "time" if is_unix(column.numbers) else None
    compact = [c for c in free[:5] if _COMPACT.fullmatch(" ".join(c.cells[:50]))]
    dates = [c for c in free if c.kind is Kind.DATE and c.role != "id"]
    if dates := dates or [column for column in compact if not column.is_named_id]:
        date = max(dates, key=lambda column: (column.role == "time", n_distinct(column)))
        ends = {column.position + 1 for column in compact}
        for other in compact + [c for c in free if c.position in ends and c.day_parts]:
            other.role = "time"  # such as the end of each interval
        return [date] if any(":" in cell for cell in date.cells) else time_parts(free, [date])
    clocks = [column for column in free if column.kind is Kind.CLOCK]
    numbers = [c for c in free if c.role == "time" and c.kind is not Kind.MISSING]
    numbers += [column for column in rising if column.name or column is values[0]]
    numbers.sort(key=lambda c: (c.is_numeric, not c.is_counter, n_distinct(c)), reverse=True)
    return time_parts(free, []) or clocks[:1] or numbers[:1]


def time_parts(free: list[Column], date: list[Column]) -> list[Column]:
    """The columns that continue a date down to the second, or make one up from the year.

    Under unknown names, they stand in order, each within its range, until no time repeats.
    """
    parts, by_name = list(date), True
    for level, (names, low, high) in list(enumerate(TIME_PARTS))[3 * len(date) :]:
        rest = [column for column in free if column not in parts]
        if level == 3 and (clocks := [c for c in rest if c.kind is Kind.CLOCK]):
            return [*parts, clocks[0]]
        wholes = [column for column in rest if column.is_whole]
        fitting = [c for c in wholes if low <= min(c.numbers) and max(c.numbers) <= high]
        spelt_out = [column for column in rest if level == 1 and column.kind is Kind.WORD]
        found = [c for c in fitting + spelt_out if re.fullmatch(names, words(c.name))]
        if not found and level == 3 and (clocks := [c for c in wholes if c.day_parts]):
            clocks = [c for c in clocks if c.position == parts[-1].position + 1] or clocks
            return [*parts, clocks[0]] if often_repeats(*parts) else parts
        if not found and not parts:
            found, by_name = [c for c in fitting if c.position < 3], False
        elif not found and not by_name and often_repeats(*parts):
            following = parts[-1].position + 1
            found = [c for c in fitting if c.position == following and c is not free[-1]]
        if not found and (level != 1 or not by_name):  # a named day may be that of the year
            break
        parts += found[:1]
    return parts if date or len(parts) >= (2 if by_name else 3) else []


def counts_rows(column: Column, time: list[Column], readings: Column) -> bool:
    """A counter that wraps is like the ids of a table sorted by time, but time goes on."""
    if column.is_source or not column.is_counter:
        return False
    top = int(column.numbers.max())
    is_bits = not column.role and top > 14 and not top & (top + 1)
    is_likely = is_bits or bool(re.match(r"sample|idx", words(column.name)))
    if not time:
        return is_likely or is_key(column)
    # Sensors that are polled in turn have times of their own too, but make no smooth signal.
    is_likely |= (
        top > 14 and len(readings.numbers) > 16 and rows_follow_each_other(readings.numbers)
    )
    times, cells = time[-1].cells, column.cells
    at_changes = {cells[row] for row in range(1, len(cells)) if times[row] != times[row - 1]}
    return is_likely and len(at_changes) > 4


def is_day(column: Column) -> bool:
    is_date = column.kind is Kind.DATE or _COMPACT.fullmatch(column.cells[0])
    return bool(is_date and ":" not in column.cells[0])
