"""Decide from a sample how a table holds its series, and which columns play which role."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NoReturn

from datc.data.wording import spell
from datc.readers.cells import COMPACT_DAY, Kind, kind_of
from datc.readers.header import is_even
from datc.readers.names import numbered
from datc.readers.options import ROLES, Options
from datc.readers.profile import (
    Column,
    is_key,
    n_distinct,
    named,
    often_repeats,
    profile,
    time_parts,
)
from datc.readers.table import Table

MEANINGS = {
    "rows": "a row per series",
    "columns": "a column per series",
    "long": "a row per reading",
}
READINGS_PER_DAY = (24, 48, 96, 144, 288)


@dataclass(frozen=True)
class Plan:
    """The choices that a table is read by. `keys.settle` makes those that take all its rows."""

    options: Options  # with the remembered ones that fit this table
    columns: list[Column]
    layout: str
    ids: list[Column]
    time: list[Column]
    label: list[Column]
    values: list[Column]
    candidates: list[Column]  # for further ids, likeliest first
    field: list[Column]  # the column that names each row's channel

    @property
    def keys(self) -> list[Column]:
        return list(dict.fromkeys(self.ids + self.candidates + self.field + self.label))


def plan_table(table: Table, options: Options) -> Plan:
    columns = profile(table)
    options = _with_remembered(options, columns)
    roles = _Roles(table, columns, options)
    layout = options.layout or roles.detect_layout()
    if layout == "rows":
        roles.settle_rows()
    elif layout == "long" and not roles.time and (step := roles.unnamed_step()):
        roles.time = [step]
    if options.layout == "columns":
        roles.ids = roles.candidates = []
    elif options.id_column is None and (roles.time or layout == "rows"):
        roles.ids = []
    else:
        roles.candidates = [c for c in roles.free() if c.role == "field" and roles.time]
    if not (values := roles.values(layout)):
        raise ValueError(
            "No column holds numbers, apart from ids, times and labels. "
            f"Pass {spell('value_columns')} or {spell('separator', 'CHARACTER')}."
        )
    groups = (roles.ids, roles.time, roles.label, values, roles.candidates)
    return Plan(options, columns, layout, *groups, field=[])


def _with_remembered(options: Options, columns: list[Column]) -> Options:
    """Another file's layout holds if this one has all the columns that it names."""
    for group in (("layout", *ROLES), ("label_column",)):
        remembered = {n: v for n, v in options.like.items() if n in group and not vars(options)[n]}
        with suppress(ValueError):
            for name in remembered.keys() - {"layout"}:
                named(columns, remembered[name])
            options = replace(options, **remembered)
    return options


class _Roles:
    """The columns in each role: first as the options say, then as names and cells suggest."""

    def __init__(self, table: Table, columns: list[Column], options: Options) -> None:
        self.table, self.columns, self.options = table, columns, options
        self.ids = named(columns, options.id_column)
        self.time = named(columns, options.time_column)
        self.label = named(columns, options.label_column)[:1]
        self.chosen_values = named(columns, options.value_columns)
        self.steps, self.step_kind, self.steps_are_times = self._step_columns()
        self.time = self.time or self._find_time()
        self.label = self.label or self._find_label()
        self.candidates = [] if self.ids else self._find_candidates()
        self.ids = self.ids or self._likely_ids()

    def free(self) -> list[Column]:
        taken = {*self.ids, *self.time, *self.label, *self.chosen_values}
        return [column for column in self.columns if column not in taken]

    def values(self, layout: str) -> list[Column]:
        if self.chosen_values:
            return self.chosen_values
        if layout == "rows" and self.steps:
            return [column for column in self.free() if column in self.steps]
        free = [c for c in self.free() if layout != "rows" or c not in self.candidates]
        values = [
            c
            for c in free
            if (c.is_numeric or c in self.steps)
            and (c.name or any(c.cells) or not self.table.has_header)
            and (c.role is None or (c.is_fractional and (c.is_named_id or c.role == "label")))
        ]
        # A column such as "total" or "target" is the values when there are no others.
        return values or [c for c in free if c.is_numeric and c.role in ("total", "label")]

    def _step_columns(self) -> tuple[set[Column], Kind | None, bool]:
        """Columns named like steps (dates, numbers, t0), those names' kind, and if it is time."""
        n_numeric = sum(column.is_numeric and not column.role for column in self.columns)
        for kinds in ((Kind.DATE, Kind.CLOCK), (Kind.NUMBER,)):
            steps = {column for column in self.columns if kind_of(column.name) in kinds}
            if len(steps) >= 2 and 2 * len(steps) > n_numeric:
                return steps, kinds[0], True
        members, are_times = numbered([column.name for column in self.columns])
        # R calls all columns V1, V2 and so on, those of ids and dates too.
        first = self.columns[0]
        counts_rows = first.is_whole and len(first.cells) > 4 and is_even(first.numbers)
        steps = {self.columns[i] for i in members if i > 2 or self.columns[i].is_numeric}
        if first.is_text or (counts_rows and not any(is_even(c.numbers) for c in steps - {first})):
            steps.discard(first)
        if len(steps) >= 3 and 2 * len(steps) > n_numeric:
            return steps, Kind.WORD, are_times and len(steps) > 3
        return set(), None, False

    def _find_time(self) -> list[Column]:
        free = [column for column in self.free() if column not in self.steps]
        dates = [c for c in free if c.kind is Kind.DATE and c.role != "id"] or [
            c for c in free[:3]
            if not c.is_named_id and all(re.fullmatch(rf"{COMPACT_DAY}(\d\d)*", t) for t in c.cells)
        ]  # fmt: skip
        if dates:
            date = max(dates, key=lambda column: (column.role == "time", n_distinct(column)))
            has_clock = any(":" in cell for cell in date.cells)
            return [date] if has_clock else time_parts(free, [date])
        clocks = [column for column in free if column.kind is Kind.CLOCK]
        by_name = sorted((c for c in free if c.role == "time"), key=n_distinct, reverse=True)
        return time_parts(free, []) or clocks[:1] or by_name[:1]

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

    def _find_candidates(self) -> list[Column]:
        """Columns that may tell series apart: by name, then words, then whole numbers."""
        free = [c for c in self.free() if c not in self.steps and c.kind is not Kind.MISSING]
        found = [column for column in free if column.is_named_id and not column.is_fractional]
        found += [c for c in free if c.is_text and c.role in (None, "index", "field")]
        if self.time:
            # Where times repeat, something tells the series apart, whatever its name.
            reach = 3 + len(self.time) if often_repeats(*self.time) else self.time[0].position
            wholes = [c for c in free[:-1] if c.is_whole and c.role is None and c.position < reach]
            found += filter(often_repeats, wholes) if len(self.table.sample) > 8 else wholes
        elif not any(column.is_named_id for column in found):
            found += [column for column in free if column.role == "index"]
        return sorted(dict.fromkeys(found), key=lambda column: not all(column.cells))

    def _likely_ids(self) -> list[Column]:
        # One column of words among many of numbers is a broken series, or a remark.
        is_wide = self.time and len(self.free()) > 4
        likely = [c for c in self.candidates if not is_wide or c.is_named_id or c.position < 3]
        return ([c for c in likely if not often_repeats(c, *self.time)] or likely)[:1]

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
            return "long"
        if self.step_kind is Kind.DATE or (self.steps_are_times and not self.time):
            return "rows"
        return self._layout_with_time() if self.time else self._layout_without_time()

    def _layout_with_time(self) -> str:
        has_days = self.time[0].kind is Kind.DATE and ":" not in self.time[-1].cells[0]
        may_be_days = has_days and self.steps_are_times and len(self.steps) in READINGS_PER_DAY
        if self.ids:
            # A long table sorted by time also starts with one row per id, but all at one time.
            once_each = is_key(*self.ids) and (self.table.is_complete or is_key(*self.time))
            is_wide = self.step_kind is Kind.NUMBER or may_be_days or (self.steps and once_each)
            return "rows" if is_wide else "long"
        if may_be_days:
            _ask_layout("Each row could be a day, or each column a series", "rows", "columns")
        return "long"  # or a column per series, if no candidate turns out to be an id

    def _layout_without_time(self) -> str:
        n_values = len(self.values("long"))
        if self.ids:
            if is_key(*self.ids) or len(self.steps) > 3:
                return "rows"
            if n_values == 1 or self.unnamed_step():
                return "long"
            is_label = not self.ids[0].is_named_id and not self.table.has_header
            if is_label or is_key(*self.ids, *self.candidates):
                return "rows"
            raise ValueError(
                f"Ids repeat in column {self.ids[0].title}, but no column of times was "
                f"found. Pass {spell('time_column')}, or {spell('layout', 'long')} if the "
                f"readings are in order, or {spell('layout', 'rows')} for {MEANINGS['rows']}."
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
        if not self.candidates and not time and self.steps:
            others = [c for c in self.free() if c not in self.steps and c.is_whole and is_key(c)]
            self.candidates = others[:1]
        found = [c for c in self.candidates if c.role or c.is_text or not time or c in self.ids]
        self.candidates = found[:1] + time + found[1:]
        may_be_label = found and not found[0].is_named_id and not time and not self.label
        if may_be_label and often_repeats(*found):
            self.candidates, self.label = [], found[:1]


def _ask_layout(cause: str, *layouts: str) -> NoReturn:
    choices = [f"{spell('layout', layout)} for {MEANINGS[layout]}" for layout in layouts]
    raise ValueError(f"{cause}. Pass {', or '.join(choices)}.")
