"""Read the planned columns of a table into arrays, a block of rows at a time."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain, pairwise
from typing import Any

import numpy as np
import pandas as pd

from datc.data.limits import check_values
from datc.data.wording import quoted, spell
from datc.readers.cells import Kind, decimal_mark, kind_of, parse_number, split_unit, start_of
from datc.readers.layout import Plan
from datc.readers.names import TIME_PARTS, role_of, words
from datc.readers.profile import Column
from datc.readers.stamps import Spelling, is_unread

ROW_COST = 3  # the memory that a row's time, series and step take, in values


@dataclass
class Texts:
    """A column of text, with each different text held once, in order of first appearance."""

    codes: np.ndarray
    distinct: np.ndarray

    @classmethod
    def of(cls, cells: Any) -> "Texts":
        codes, distinct = pd.factorize(np.asarray(cells, object))
        return cls(codes.astype(np.int32), distinct)

    @classmethod
    def concatenate(cls, parts: list["Texts"]) -> "Texts":
        every = cls.of([text.strip() for part in parts for text in part.distinct])
        starts = np.cumsum([0] + [len(part.distinct) for part in parts])
        codes = [every.codes[start:][p.codes] for start, p in zip(starts, parts, strict=False)]
        return cls(np.concatenate(codes), every.distinct)

    def __getitem__(self, rows: np.ndarray) -> "Texts":
        codes, used = pd.factorize(self.codes[rows])
        return Texts(codes.astype(np.int32), self.distinct[used])

    def joined(self, other: "Texts", glue: str) -> "Texts":
        codes, pairs = pd.factorize(self.codes.astype(np.int64) * len(other.distinct) + other.codes)
        left, right = np.divmod(pairs, len(other.distinct))
        both = zip(self.distinct[left], other.distinct[right], strict=True)
        texts = Texts.of([glue.join(filter(None, pair)) for pair in both])
        return Texts(texts.codes[codes], texts.distinct)

    @property
    def is_blank(self) -> np.ndarray:
        return np.array([not text.strip() for text in self.distinct], bool)[self.codes]


@dataclass
class Loaded:
    """The rows that hold data."""

    rows: np.ndarray  # their numbers
    values: np.ndarray  # (rows, value columns)
    times: np.ndarray  # (rows, readings of the time), as `Spelling.settle` takes them
    texts: dict[Column, Texts]

    def __getitem__(self, rows: np.ndarray) -> "Loaded":
        texts = {column: each[rows] for column, each in self.texts.items()}
        return Loaded(self.rows[rows], self.values[rows], self.times[rows], texts)

    def groups(self, columns: list[Column]) -> np.ndarray:
        """A number for each combination of the columns' texts."""
        codes = np.zeros(len(self.rows), np.int64)
        for texts in map(self.texts.__getitem__, columns):
            codes = pd.factorize(codes * len(texts.distinct) + texts.codes)[0]
        return codes

    @classmethod
    def concatenate(cls, parts: Iterable["Loaded"], room: int = 0, order: Any = "F") -> "Loaded":
        """Given `room` for all the rows beforehand, no part needs to outlive its turn."""
        parts = parts if room else list(parts)
        room = room or sum(len(part.rows) for part in parts)
        arrays, texts, stop = list[np.ndarray](), [], 0
        for part in parts:
            blocks, start, stop = (part.rows, part.values, part.times), stop, stop + len(part.rows)
            arrays = arrays or [np.empty((room, *b.shape[1:]), b.dtype, order) for b in blocks]
            for array, block in zip(arrays, blocks, strict=True):
                array[start:stop] = block
            texts.append(part.texts)
        rows, values, times = (array[:stop] for array in arrays)
        return cls(
            rows, values, times, {c: Texts.concatenate([t[c] for t in texts]) for c in part.texts}
        )


class Loader:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.table, self.options = plan, plan.table, plan.options
        # In 10:00-05:00, the end of a range changes from row to row, and a UTC offset does not.
        ends = {cell.removeprefix(start_of(cell)) for c in plan.time for cell in c.cells}
        self.has_ranges = len(ends) > 2 or any(len(end) > 6 for end in ends)
        sample = self._time_texts([column.cells for column in plan.time] or [[]]).distinct
        self.spelling = Spelling([split_unit(text)[0] for text in sample], self.options)
        self.numeric_time = [] if self.spelling.sql else plan.time[:1]
        self.decimal = self.options.decimal
        self._find_decimal(
            [cell for c in plan.values[:1000] + self.numeric_time for cell in c.cells]
        )
        self.n_skipped, self.is_done = 0, False

    def batches(self, size: float) -> Iterator[Loaded]:
        """The rows, about `size` values at a time."""
        plan = self.plan
        texts = {c.position for c in plan.keys + plan.time if c not in self.numeric_time}
        numbers = {c.position for c in plan.values + self.numeric_time} - texts
        frames = self.table.frames([*texts], [*numbers], self.decimal or self.table.usual_decimal)
        pairs: Iterator[Any] = pairwise(chain(frames, [None]))

        def blocks(n_rows: int = 0) -> Iterator[Loaded]:
            while n_rows * (len(plan.values) + ROW_COST) < size and not self.is_done:
                frame, following = next(pairs)
                self.is_done = following is None
                n_rows += len(frame)
                yield self._load(frame)

        room = self.table.n_rows if size == math.inf else 0
        check_values(room * len(plan.values))
        while not self.is_done:  # in this order, each series' values lie side by side
            yield Loaded.concatenate(blocks(), room, "C" if plan.layout == "rows" else "F")

    def _load(self, frame: pd.DataFrame) -> Loaded:
        plan, width = self.plan, len(self.plan.columns)
        values, is_word = self._numbers(frame, plan.values)
        texts = {column: Texts.of(frame[column.position]) for column in plan.keys}
        if self.spelling.sql and not (texts or plan.time[1:] or self.has_ranges):  # none repeats
            times = self.spelling.parse(frame[plan.time[0].position].to_numpy())
        elif self.spelling.sql:
            spelled = self._time_texts([frame[column.position] for column in plan.time])
            times = self.spelling.parse(spelled.distinct)[spelled.codes]
        else:
            times = self._numbers(frame, self.numeric_time)[0]
        if plan.time:
            has_key: Any = ~is_unread(times).all(axis=1)
        elif texts:
            has_key = ~np.all([each.is_blank for each in texts.values()], axis=0)
        else:
            has_key = _is_filled(frame[min(column.position for column in plan.values)])
            has_key |= width == 1 and has_key.mean() > 0.6  # there, a blank line is an empty cell
        has_number: Any = ~np.isnan(values).all(axis=1)
        is_kept = has_key | has_number
        # Notes and totals stand below the last row that has a time, or else below the last values.
        for row in range(len(frame) - 1, max(len(frame) - 1000, 0), -1) if self.is_done else ():
            if (plan.time and has_key[row]) or (has_number[row] and not self._sums_up(frame, row)):
                break
            is_prose = re.search(r": |^[#*©(`]|\w \w+\.$", _first_text(frame.iloc[row]))
            if has_number[row] or not has_key[row] or is_word[row].any() or is_prose:
                is_kept[row:] = False
        if width in frame and (is_long := is_kept & _is_filled(frame[width])).any():
            raise ValueError(
                f"Row {frame.index[is_long.argmax()]} has {width + 1} cells or more, but the "
                f"header has {width}. Name every column, and quote cells that hold the separator."
            )
        for row, index in np.argwhere(is_word) if is_word.any() else ():
            cell = str(frame[(column := plan.values[index]).position].iloc[row]).strip()
            # A header may come again further down, but not with its columns in another order.
            is_moved = cell != column.name and cell in self.table.names
            if (is_kept[row] or is_moved) and cell not in self.options.gap_words:
                column.faults.append((frame.index[row], cell))
                if column.kind is not Kind.MISSING:  # else it may turn out to be for remarks
                    raise self.fault(column)
        self.n_skipped += int(np.count_nonzero(~is_kept))
        loaded = Loaded(frame.index.to_numpy(np.uint32), values, times, texts)
        return loaded if is_kept.all() else loaded[is_kept]

    def _time_texts(self, columns: Sequence[Any]) -> Texts:
        """Each time as one text, though its parts stand in columns of their own."""
        parts, glue = [Texts.of(cells) for cells in columns], " ::"
        for part in parts if self.has_ranges or len(parts) > 1 else []:
            part.distinct = np.array([start_of(text.strip()) for text in part.distinct], object)
        if len(parts) > 1 and len(self.plan.time[0].cells[0]) == 4:
            has_no_month = re.fullmatch(TIME_PARTS[2][0], words(self.plan.time[1].name))
            glue = "+ ::" if has_no_month else "-- ::"
        between = iter(glue)
        return reduce(lambda left, right: left.joined(right, next(between, "")), parts)

    def _sums_up(self, frame: pd.DataFrame, row: int) -> bool:
        first = _first_text(frame.iloc[row])
        time = _first_text(frame.iloc[row][[column.position for column in self.plan.time[:1]]])
        return role_of(first) == "total" or bool(re.match(r"\D", time))

    def _numbers(self, frame: pd.DataFrame, columns: list[Column]) -> tuple[np.ndarray, np.ndarray]:
        """The values, and where a cell holds something else."""
        block = frame[[column.position for column in columns]]
        is_plain = np.array([dtype.kind in "fiu" for dtype in block.dtypes], bool)
        plain = block if is_plain.all() else block.loc[:, is_plain].reindex(columns=block.columns)
        values = np.require(plain.to_numpy(float), requirements="W")
        for index in np.flatnonzero(~is_plain):
            texts = Texts.of(block.iloc[:, index])
            self._find_decimal(cells := [str(cell).strip() for cell in texts.distinct])
            numbers = [self._number(cell, columns[index].unit) for cell in cells]
            values[:, index] = np.append(numbers, np.nan)[texts.codes]
        values[is_word := np.isinf(values)] = np.nan
        return values, is_word

    def _number(self, cell: str, unit: str) -> float:
        """Infinity stands for a cell that is neither a finite number nor a gap."""
        number, found = split_unit(cell) if unit else (cell, "")
        try:
            return parse_number(number if found == unit else cell, self.decimal or ".")
        except ValueError:
            return math.nan if cell.lower() in self.options.gap_words else math.inf

    def _find_decimal(self, cells: list[str]) -> None:
        remembered = self.options.like.get("decimal")
        self.decimal = self.decimal or decimal_mark(cells, self.table.usual_decimal, remembered)

    def fault(self, column: Column) -> ValueError:
        row, cell = column.faults[0]
        other = spell("decimal", "." if self.decimal == "," else ",")
        fix = f"Correct it, or pass {spell('missing', 'WORD')} if it means a gap."
        if kind_of(cell) is Kind.NUMBER:
            fix = f"If {self.decimal!r} is not the decimal mark, pass {other}."
        fix = "Write the whole column in one unit." if split_unit(cell)[1] else fix
        return ValueError(
            f"Row {row}, column {column.title}: {quoted(cell)} is not a finite number. {fix}"
        )


def _first_text(cells: pd.Series) -> str:
    return next((cell.strip() for cell in cells if isinstance(cell, str) and cell.strip()), "")


def _is_filled(cells: pd.Series) -> np.ndarray:
    return (cells.notna() & cells.ne("")).to_numpy(copy=True)
