"""Decide from a sample how a table holds its series, and which columns play which role."""

import re
from contextlib import suppress
from itertools import takewhile
from operator import ne
from typing import NoReturn

from datc._support.wording import spell
from datc.readers.cells import Kind, is_even
from datc.readers.columns import (
    Column,
    are_channels,
    is_key,
    n_distinct,
    often_repeats,
    words,
)
from datc.readers.options import ROLES, ColumnNames, ReadOptions, positions_of
from datc.readers.table import RawTable
from datc.readers.timing import READINGS_PER_DAY, counts_rows, is_day, step_columns, time_columns

MEANINGS = {
    "rows": "a row per series",
    "columns": "a column per series",
    "long": "a row per reading",
}
MOST_CHANNELS = 64
_NO_FACTS = ("index", "time", "field", "remark")
_NEW_ROLES = re.compile(  # the names that 0.3 did not know
    r"(participant|recording|session|batch|cycle(?= n))( num(ber)?)?"
    r"|(n?seq|counter|sub ?frame|pack(et|age)|pkt|sample (index|idx|count))(?!.* (id|no|nr)$).*"
)


class TablePlan:
    """The choices that a table is read by: as the options say, else as names and cells suggest.

    Which of the `candidates` are ids takes all rows to tell, so `keys.settle` completes it.
    """

    def __init__(self, table: RawTable, options: ReadOptions) -> None:
        self.table, self.options = table, options
        self.columns = [
            Column(i, table.names[i], cells, is_corner=table.has_header and not i)
            for i, cells in enumerate(zip(*table.sample, strict=True))
        ]
        for column in self.columns if options.is_as_in_0_3 else ():
            if _NEW_ROLES.fullmatch(words(column.name)):
                column.role = None
            column.may_be_label &= column.kind is Kind.WORD
        self._recall("layout", *ROLES)
        self._recall("label_column")
        self._recall("source_column")
        self.ids, self.time, self.values = (self._named(vars(self.options)[r]) for r in ROLES)
        self.label = self._named(self.options.label_column)[:1]
        self.source = self._named(self.options.source_column)[:1]
        self.facts: list[Column] = []  # those that may be constant within each series
        self.candidates: list[Column] = []
        self.field: list[Column] = []  # the column that names each row's channel
        self.dates: list[Column] = []  # those of a row per series, which may be part of its id
        self._steps, self._step_kind, self._steps_are_times = step_columns(
            self.columns, table.has_header
        )
        self._find_roles()
        may_guess = not self._steps_are_times and self.options.layout != "rows"
        may_guess &= not options.is_as_in_0_3
        self.time = self.time or time_columns(self.free(*self._steps), may_guess)
        self.label = self.label or self._find_label()
        self.is_recording = may_guess and not self.time and self._is_recording()
        for column in self.free()[:-1][:MOST_CHANNELS] if self.time or self.is_recording else ():
            if counts_rows(column, self.time, self.free()[-1]) and not options.is_as_in_0_3:
                column.role = "index"
        self.candidates = [c for c in self._find_candidates() if not self.ids or c.role == "field"]
        likely = self.ids or self._likely_ids()
        self.layout = self.options.layout or self._find_layout(likely)
        if self.layout == "rows":
            self._settle_rows(likely)
        elif self.layout == "columns":
            self.ids = self.candidates = []
        elif not self.time:
            self.time, by_name = self._unnamed_step(likely), self._named_ids()
            self.ids, self.candidates = ([], by_name) if by_name[1:] else (likely, [])
        self.values = self.values or self._find_values([], self.layout == "rows")
        named = [c for c in self.free() if c.name and c.role not in _NO_FACTS]
        self.facts = [c for c in named if self.layout == "rows" or often_repeats(c)] + self.source
        unit = next((c.unit for c in self.values if self.layout == "rows" and c.unit), "")
        for column in self.values:  # in a row per series, a step may start empty
            column.unit = column.unit or unit
        if not self.values:
            fix = f"Pass {spell('value_columns')} or {spell('separator', 'CHARACTER')}."
            raise ValueError(f"No column holds numbers, apart from ids, times and labels. {fix}")

    @property
    def keys(self) -> list[Column]:
        return list(
            dict.fromkeys(self.ids + self.candidates + self.field + self.label + self.facts)
        )

    @property
    def leading(self) -> list[Column]:
        """The candidates that stand before the time."""
        return [c for c in self.candidates if self.time and c.position < self.time[0].position]

    def free(self, *more: Column) -> list[Column]:
        taken = {*self.ids, *self.time, *self.label, *self.values, *more}
        return [column for column in self.columns if column not in taken]

    def _named(self, wanted: ColumnNames | None) -> list[Column]:
        return [self.columns[at] for at in positions_of(wanted, self.table.names, "column")]

    def _recall(self, *names: str) -> None:
        """Another file's choices hold if this one has all the columns that they name."""
        like, given = self.options.like, vars(self.options)
        if len(channels := like.get("channels", ())) == len(set(channels)) > 1:  # a model's
            like = {"layout": "long", "value_columns": channels} | like
        remembered = {name: like[name] for name in names if name in like and not given[name]}
        with suppress(ValueError):
            for name in remembered.keys() - {"layout"}:
                self._named(remembered[name])
            self.options = self.options.but(**remembered)

    def _find_roles(self) -> None:
        """Those that a name alone leaves open."""
        ids = [column for column in self.columns if column.is_named_id]
        # Settings may stand beside the first readings, and leave their columns empty below.
        side = [*takewhile(lambda c: not any(c.cells[len(c.cells) // 4 :]), self.columns)]
        for column in self.free():
            if column in side and side[0].kind is Kind.WORD and not self.table.has_header:
                column.role = "remark"
            elif column in self.source:
                column.role = "id"
            elif words(column.name) in ("cycle", "sample") and column.is_whole:
                others = [other for other in ids if other is not column]
                counts_steps = is_key(column, *others) and not self._steps_are_times
                if words(column.name) == "cycle" or (others and self._has_long_runs(others)):
                    column.role = "time" if counts_steps else "id"

    def _is_recording(self) -> bool:
        """Whether the rows are steps, though they have no times."""
        names = [column.name for column in self.values or self._find_values([])]
        keys = [
            column for column in self.free(*self._steps) if column.is_named_id or column.is_text
        ]
        is_counted = any(words(c.name) == "sample" and c.is_counter for c in keys)
        is_named = are_channels(names) or (is_counted and not self._steps and len(names) <= 8)
        is_stated = self.table.rate and (is_named or len(names) <= MOST_CHANNELS)
        if not (is_stated or (is_named and len(self._steps) <= MOST_CHANNELS / 2)):
            return False
        keys = self.ids or [c for c in keys if not c.is_counter or len(names) > 16]
        has_own_label = self.label and not self._has_long_runs(self.label)
        return len(self.table.sample) > 16 and not (has_own_label or any(map(is_key, keys)))

    def _has_long_runs(self, ids: list[Column]) -> bool:
        """Whether each id keeps for so many rows that they are its steps."""
        keys = list(zip(*(column.cells for column in ids), strict=True))
        n_runs = 1 + sum(map(ne, keys, keys[1:]))
        return len(keys) / n_runs >= max(16, len(self.columns)) and not self._steps_are_times

    def _find_values(self, ids: list[Column], by_row: bool = False) -> list[Column]:
        if by_row and self._steps:
            return [column for column in self.free() if column in self._steps]
        free = [c for c in self.free(*ids, *self.candidates * by_row) if c.is_numeric]
        filled = [c for c in free if c.name or any(c.cells) or not self.table.has_header]
        doubtful = ("id", "code", "label")
        values = [c for c in filled if not c.role or (c.role in doubtful and c.is_fractional)]
        # A "total" needs several columns to sum up, and a "target" needs some to describe.
        if len(values) < 2:
            values = [column for column in free if column in values or column.role == "total"]
        return values or [column for column in free if column.role == "label"]

    def _find_label(self) -> list[Column]:
        free, first = self.free(), self.columns[0]
        found = [column for column in free if column.role == "label"]
        found += [c for c in free if c.name.lower() == "y" and self._steps and not self.time]
        found = [column for column in found if not column.is_fractional]
        if found and (self.values or any(c.is_numeric and not c.role for c in free)):
            return found[:1]
        is_archive = (
            not (self.table.has_header or self.time or self.table.rate) and self.table.is_archive
        )
        if is_archive is False or first not in free or not first.is_whole or len(self.columns) < 3:
            return []
        if not (is_archive or self.options.layout):
            is_archive = not is_key(first) or len(first.cells) < 3  # as classes repeat
            if not (is_archive and any(column.is_fractional for column in self.columns)):
                _ask_first()
        return [first] if is_archive else []

    def _find_candidates(self) -> list[Column]:
        """Columns that may tell series apart: by name, then words, then whole numbers."""
        free = [column for column in self.free(*self._steps) if column.kind is not Kind.MISSING]
        found = [column for column in free if column.is_named_id and not column.is_fractional]
        found += [c for c in free if c.is_text and c.role in (None, "index", "field")]
        if self.time:
            # Where times repeat, something tells the series apart, whatever its name.
            reach = 3 + len(self.time) if often_repeats(*self.time) else self.time[0].position
            reach = min(reach, self.free()[-1].position if free else 0)  # the last holds values
            wholes = [c for c in free if c.position < reach and c.is_whole and not c.role]
            found += filter(often_repeats, wholes)
        elif not any(column.is_named_id for column in found):
            found += [column for column in free if column.role == "index"]
        if self.is_recording:
            found = [c for c in found if c.role != "index" and not c.may_be_label]
        fields = [column for column in found if column.role == "field" and self.time]
        return sorted(dict.fromkeys(fields + found), key=lambda column: not all(column.cells))

    def _named_ids(self) -> list[Column]:
        return [column for column in self.candidates if column.role == "id"]

    def _likely_ids(self) -> list[Column]:
        if not self.time and (by_name := self._named_ids())[1:]:
            finest = max(by_name, key=n_distinct)
            return by_name if n_distinct(*by_name) > n_distinct(finest) else [finest]
        # One column of words among many of numbers is a broken series, or a remark.
        is_wide = self.time and len(self.free()) > 4
        likely = [c for c in self.candidates if not is_wide or c.is_named_id or c.position < 3]
        telling = [c for c in likely if all(c.cells) and not often_repeats(c, *self.time)]
        return (telling or likely)[:1]

    def _unnamed_step(self, ids: list[Column]) -> list[Column]:
        """A column that counts the steps of each series, under a name that does not say so."""
        free = [c for c in self.free(*ids) if c.kind is Kind.NUMBER and c.role in (None, "index")]
        first = free[:2] if len(free + self.values) > 1 else []
        if ids:
            return [column for column in first if _counts_within(ids, column)][:1]
        return [column for column in first if not column.position and is_even(column.numbers)]

    def _find_layout(self, ids: list[Column]) -> str:
        """With times, "long" stands for a column per series too, until the ids are settled."""
        if self.options.time_column is not None or self.is_recording:
            return "long"
        if self._step_kind is Kind.DATE or (self._steps_are_times and not self.time):
            return "rows"
        if not self.time:
            return self._layout_without_time(ids)
        has_days = all(map(is_day, self.time))
        may_be_days = has_days and self._steps_are_times and len(self._steps) in READINGS_PER_DAY
        if may_be_days and not ids:
            _ask_layout("Each row could be a day, or each column a series", "rows", "columns")
        # A long table sorted by time also starts with one row per id, but all at one time.
        once_each = ids and is_key(*ids) and (self.table.is_complete or is_key(*self.time))
        is_wide = self._step_kind is Kind.NUMBER or may_be_days or (self._steps and once_each)
        return "rows" if ids and is_wide else "long"

    def _layout_without_time(self, ids: list[Column]) -> str:
        n_values = len(self.values or self._find_values(ids))
        if ids and ids[0].is_named_id and self._has_long_runs(ids):
            return "long"
        if ids and (is_key(*ids) or len(self._steps) > 3):
            return "rows"
        if n_values == 1 or (ids and self._unnamed_step(ids)):
            return "long"
        is_named = ids and (self.table.has_header or ids[0].is_named_id)
        if is_named and often_repeats(*ids, *self.candidates):
            cause = f"Ids repeat in column {ids[0].title}, but no times were found"
            _ask_layout(f"{cause} (if it has any, {spell('time_column')})", "long", "rows")
        if ids or self.label or not n_values:
            return "rows"
        if self.table.has_header:
            _ask_layout("No column of ids or times was found", "rows", "columns", "long")
        if len(self.table.sample) >= 5:
            first, second = self.columns[:2]
            is_long = first.is_whole and not is_key(first) and _counts_within([first], second)
            if (is_even(first.numbers) and not is_even(second.numbers)) or is_long:
                _ask_first()
        return "rows"

    def _settle_rows(self, likely: list[Column]) -> None:
        """With a row per series, a date is part of the id, and repeated words are labels."""
        time, self.time, self.dates = self.time, [], self.time
        found = likely + [c for c in self.candidates if c not in likely and (c.role or c.is_text)]
        if not found and not time and self._steps:
            found = [c for c in self.free(*self._steps) if c.is_whole and is_key(c)][:1]
        self.candidates = [] if self.ids else found[:1] + time + found[1:]
        if found and not (self.ids or time) and often_repeats(*found):
            others = [c for c in found if not (c.is_source or c in self.source)]
            if not others or not (others[0].is_named_id or self.label):
                self.candidates, self.label = [], self.label or others[:1]


def _counts_within(ids: list[Column], column: Column) -> bool:
    return is_key(*ids, column) and (often_repeats(column) or is_even(column.numbers[:5]))


def _ask_first() -> NoReturn:
    raise ValueError(
        f"It has no header, and column 1 may not be values. Pass {spell('id_column', 1)}, "
        f"{spell('time_column', 1)} or {spell('label_column', 1)}, or "
        f"{spell('layout', 'rows')} to keep it as values. For one recording with a row for each "
        f"step, pass {spell('layout', 'long')}."
    )


def _ask_layout(cause: str, *layouts: str) -> NoReturn:
    choices = [f"{spell('layout', layout)} for {MEANINGS[layout]}" for layout in layouts]
    raise ValueError(f"{cause}. Pass {', or '.join(choices)}.")
