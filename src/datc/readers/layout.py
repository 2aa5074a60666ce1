"""Decide how a table holds its series, and which columns are ids, times, labels and values."""

from dataclasses import dataclass
from typing import NoReturn

from datc.data.wording import listed, spell
from datc.readers.cells import Kind, kind_of
from datc.readers.header import is_even
from datc.readers.names import numbered
from datc.readers.options import Options
from datc.readers.profile import Column, is_key, n_distinct, named, often_repeats, profile
from datc.readers.table import Table

_MEANINGS = {
    "rows": "a row per series",
    "columns": "a column per series",
    "long": "a row per reading",
}
_READINGS_PER_DAY = (24, 48, 96, 144, 288)


@dataclass
class Plan:
    """The layout, and the positions of the columns in each role."""

    layout: str
    ids: list[int]
    time: list[int]
    label: list[int]
    values: list[int]


def plan_table(table: Table, options: Options, notes: list[str]) -> Plan:
    roles = _Roles(table, options)
    layout = options.layout or roles.detect_layout()
    if layout == "rows":
        roles.settle_rows()
    elif layout == "columns":
        roles.ids = roles.label = []
    elif not roles.time and (step := roles.unnamed_step()):
        roles.time = [step]
    values = roles.values(layout)
    if not values:
        raise ValueError(
            "No column holds numbers, apart from ids, times and labels. "
            f"Pass {spell('value_columns')} or {spell('separator', 'CHARACTER')}."
        )

    notes.append(_MEANINGS[layout])
    for role, columns in {"ids": roles.ids, "times": roles.time, "labels": roles.label}.items():
        if columns:
            notes.append(f"{role} from column {' and '.join(roles.titles(columns))}")
    used = {*roles.ids, *roles.time, *roles.label, *values}
    unused = [c for c in roles.columns if c not in used and (c.name or any(c.cells))]
    if unused:
        notes.append(f"left out column {listed(roles.titles(unused))}")
    groups = (roles.ids, roles.time, roles.label, values)
    return Plan(layout, *([column.position for column in group] for group in groups))


class _Roles:
    """The columns in each role: first as the options say, then as names and cells suggest."""

    def __init__(self, table: Table, options: Options) -> None:
        self.table, self.options = table, options
        self.columns = profile(table)
        self.ids = named(self.columns, options.id_column)
        self.time = named(self.columns, options.time_column)
        self.label = named(self.columns, options.label_column)[:1]
        self.chosen_values = named(self.columns, options.value_columns)
        self.steps, self.step_kind, self.steps_are_times = self._step_columns()
        self.time = self.time or self._find_time()
        self.label = self.label or self._find_label()
        self.ids = self.ids or self._find_ids()

    def titles(self, columns: list[Column]) -> list[str]:
        return [self.table.title(column.position) for column in columns]

    def free(self) -> list[Column]:
        taken = {*self.ids, *self.time, *self.label, *self.chosen_values}
        return [column for column in self.columns if column not in taken]

    def values(self, layout: str) -> list[Column]:
        if self.chosen_values:
            return self.chosen_values
        if layout == "rows" and self.steps:
            return [column for column in self.free() if column in self.steps]
        values = [
            column
            for column in self.free()
            if (column.is_numeric or column in self.steps)
            and (column.name or any(column.cells) or not self.table.has_header)
            and (column.role is None or (column.is_fractional and column.role in ("id", "label")))
        ]
        # A column such as "total" or "target" is the values when there are no others.
        spare = [c for c in self.free() if c.is_numeric and c.role in ("total", "label")]
        return values or spare

    def _step_columns(self) -> tuple[set[Column], Kind | None, bool]:
        """Columns named like steps (dates, numbers, t0), those names' kind, and if it is time."""
        n_numeric = sum(column.is_numeric and not column.role for column in self.columns)
        for kinds in ((Kind.DATE, Kind.CLOCK), (Kind.NUMBER,)):
            steps = {column for column in self.columns if kind_of(column.name) in kinds}
            if len(steps) >= 2 and 2 * len(steps) > n_numeric:
                return steps, kinds[0], True
        members, are_times = numbered([column.name for column in self.columns])
        if len(members) >= 3 and 2 * len(members) > n_numeric:
            steps = {self.columns[position] for position in members}
            return steps, Kind.WORD, are_times and len(steps) > 3
        return set(), None, False

    def _find_time(self) -> list[Column]:
        free = [column for column in self.free() if column not in self.steps]
        dates = [column for column in free if column.kind is Kind.DATE and column.role != "id"]
        clocks = [column for column in free if column.kind is Kind.CLOCK]
        if dates:
            date = max(dates, key=lambda column: (column.role == "time", n_distinct(column)))
            if any(":" in cell for cell in date.cells):
                return [date]
            hours = [column for column in free if column.name.lower() == "hour"]
            return [date, *(clocks or hours)[:1]]
        by_name = [column for column in free if column.role == "time"]
        return clocks[:1] or sorted(by_name, key=n_distinct, reverse=True)[:1]

    def _find_label(self) -> list[Column]:
        free = [column for column in self.free() if not column.is_fractional]
        found = [column for column in free if column.role == "label"]
        found += [c for c in free if c.name.lower() == "y" and self.steps and not self.time]
        others = [c for c in self.free() if c.is_numeric and c.role is None]
        if found and (others or self.chosen_values):
            return found[:1]
        first = self.columns[0]
        if self.table.has_header or self.table.is_archive is False or self.time:
            return []
        if first not in free or not first.is_whole or len(self.columns) < 3:
            return []
        if self.table.is_archive:
            return [first]
        if self.options.layout:
            return []
        has_classes = not is_key(first) or len(first.cells) < 3
        if has_classes and any(column.is_fractional for column in self.columns):
            return [first]
        self._ask_about_first_column()

    def _find_ids(self) -> list[Column]:
        free = [c for c in self.free() if c not in self.steps and c.kind is not Kind.MISSING]
        by_name = [column for column in free if column.role == "id" and not column.is_fractional]
        candidates = by_name + [c for c in free if c.is_text and c.role in (None, "index")]
        if self.time:
            before = [c for c in free if c.position < self.time[0].position and c.role is None]
            candidates = candidates or [c for c in before if c.is_whole and often_repeats(c)]
        if self.time and often_repeats(*self.time):
            # Times repeat, so something tells the series apart, whatever its name.
            wholes = [c for c in free[:-1][:2] if c.is_whole and c.role is None]
            candidates = candidates or wholes
        elif not self.time and not by_name:
            candidates += [column for column in free if column.role == "index"]
        elif self.time and len(free) > 3:
            # One column of words among many of numbers is a broken series, or a remark.
            candidates = [c for c in candidates if c.role == "id" or c.position < 2]
        choices = [[column] for column in candidates] + [by_name] * (len(by_name) > 1)
        return next((c for c in choices if not often_repeats(*c, *self.time)), candidates[:1])

    def unnamed_step(self) -> Column | None:
        """A column that counts the steps of each series, under a name that does not say so."""
        numeric = [c for c in self.free() if c.kind is Kind.NUMBER and c.role in (None, "index")]
        if len(numeric) + len(self.chosen_values) < 2:
            return None
        for column in numeric[:2]:
            if not self.ids and column.position == 0 and is_even(column.numbers):
                return column
            if self.ids and self._counts_within(self.ids, column):
                return column
        return None

    @staticmethod
    def _counts_within(ids: list[Column], column: Column) -> bool:
        return is_key(*ids, column) and (often_repeats(column) or is_even(column.numbers[:5]))

    def detect_layout(self) -> str:
        if self.options.time_column is not None:
            return "long" if self.ids or len(self.values("long")) == 1 else "columns"
        if self.step_kind is Kind.DATE or (self.steps_are_times and not self.time):
            return "rows"
        return self._layout_with_time() if self.time else self._layout_without_time()

    def _layout_with_time(self) -> str:
        has_days = self.time[0].kind is Kind.DATE and ":" not in self.time[-1].cells[0]
        may_be_days = has_days and self.steps_are_times and len(self.steps) in _READINGS_PER_DAY
        if self.ids:
            # A long table sorted by time also starts with one row per id, but all at one time.
            once_each = is_key(*self.ids) and (self.table.is_complete or is_key(*self.time))
            is_wide = self.step_kind is Kind.NUMBER or may_be_days or (self.steps and once_each)
            return "rows" if is_wide else "long"
        if may_be_days:
            _ask_layout("Each row could be a day, or each column a series", "rows", "columns")
        return "long" if len(self.values("long")) == 1 else "columns"

    def _layout_without_time(self) -> str:
        n_values = len(self.values("long"))
        if self.ids:
            if is_key(*self.ids) or len(self.steps) > 3:
                return "rows"
            if n_values == 1 or self.unnamed_step():
                return "long"
            if self.ids[0].role != "id" and not self.table.has_header:
                return "rows"
            raise ValueError(
                f"Ids repeat in column {self.titles(self.ids)[0]}, but no column of times was "
                f"found. Pass {spell('time_column')}, or {spell('layout', 'long')} if the "
                f"readings are in order, or {spell('layout', 'rows')} for {_MEANINGS['rows']}."
            )
        if n_values == 1:
            return "long"
        if self.label or not n_values:
            return "rows"
        if self.table.has_header:
            _ask_layout("No column of ids or times was found", "rows", "columns", "long")
        if len(self.table.sample) >= 5:
            first, second = self.columns[:2]
            is_long = first.is_whole and not is_key(first) and self._counts_within([first], second)
            if (is_even(first.numbers) and not is_even(second.numbers)) or is_long:
                self._ask_about_first_column()
        return "rows"

    def _ask_about_first_column(self) -> NoReturn:
        raise ValueError(
            f"It has no header, and column 1 may not be values. Pass {spell('id_column', 1)}, "
            f"{spell('time_column', 1)} or {spell('label_column', 1)}, or "
            f"{spell('layout', 'rows')} to keep it as values."
        )

    def settle_rows(self) -> None:
        """With a row per series, a date is part of the id, and repeated words are labels."""
        time, self.time = self.time, []
        if self.options.id_column is not None:
            return
        if not self.ids and not time and self.steps:
            others = [c for c in self.free() if c not in self.steps and c.is_whole and is_key(c)]
            self.ids = others[:1]
        if not self.ids or not is_key(*self.ids):
            self.ids = self.ids + time
        may_be_label = self.ids and self.ids[0].role != "id" and not time and not self.label
        if may_be_label and often_repeats(*self.ids):
            self.ids, self.label = [], self.ids


def _ask_layout(cause: str, *layouts: str) -> NoReturn:
    choices = [f"{spell('layout', layout)} for {_MEANINGS[layout]}" for layout in layouts]
    raise ValueError(f"{cause}. Pass {', or '.join(choices)}.")
