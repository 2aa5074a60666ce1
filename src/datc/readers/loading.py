"""Read the planned columns of a table into arrays, a block of rows at a time."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
import pandas as pd

from datc.data.limits import check_values
from datc.data.wording import counted, quoted, spell
from datc.readers.cells import Kind, decimal_mark, kind_of, parse_number, split_unit, start_of
from datc.readers.layout import Plan
from datc.readers.names import TIME_PARTS, role_of, words
from datc.readers.profile import Column
from datc.readers.stamps import Spelling, is_unread
from datc.readers.table import Table


@dataclass
class Texts:
    """A column of text, with each different text held once."""

    codes: np.ndarray
    distinct: np.ndarray

    @classmethod
    def of(cls, cells: Sequence[str] | np.ndarray | pd.Series) -> "Texts":
        codes, distinct = pd.factorize(np.asarray(cells, object))
        return cls(codes.astype(np.int32), distinct)

    @classmethod
    def concatenate(cls, parts: list["Texts"]) -> "Texts":
        every = cls.of([text.strip() for part in parts for text in part.distinct])
        recodings = np.split(every.codes, np.cumsum([len(part.distinct) for part in parts]))
        codes = [new[part.codes] for new, part in zip(recodings, parts, strict=False)]
        return cls(np.concatenate(codes), every.distinct)

    def __getitem__(self, rows: np.ndarray | slice) -> "Texts":
        """These rows, numbered in order of first appearance."""
        codes, used = pd.factorize(self.codes[rows])
        return Texts(codes.astype(np.int32), self.distinct[used])

    def joined(self, other: "Texts", glue: str) -> "Texts":
        codes, pairs = pd.factorize(self.codes.astype(np.int64) * len(other.distinct) + other.codes)
        left, right = np.divmod(pairs, len(other.distinct))
        both = zip(self.distinct[left], other.distinct[right], strict=True)
        texts = Texts.of([f"{a}{glue}{b}" if a and b else a + b for a, b in both])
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

    def __getitem__(self, rows: np.ndarray | slice) -> "Loaded":
        texts = {column: each[rows] for column, each in self.texts.items()}
        return Loaded(self.rows[rows], self.values[rows], self.times[rows], texts)

    @classmethod
    def concatenate(cls, parts: list["Loaded"], order: str = "C") -> "Loaded":
        """Empties the list as it goes, so that the values are not held twice."""
        rows, times = (np.concatenate([vars(p)[name] for p in parts]) for name in ("rows", "times"))
        texts = {c: Texts.concatenate([part.texts[c] for part in parts]) for c in parts[0].texts}
        values = np.empty((len(rows), parts[0].values.shape[1]), order="F" if order == "F" else "C")
        stop = len(rows)
        while parts:
            block = parts.pop().values
            values[stop - len(block) : stop] = block
            stop -= len(block)
        return cls(rows, values, times, texts)


class Loader:
    def __init__(self, table: Table, plan: Plan) -> None:
        self.table, self.plan, self.options = table, plan, plan.options
        cells = [column.cells for column in plan.time]
        self.are_ranges = any(start_of(cell) != cell for each in cells for cell in each[:20])
        sample = self.time_texts(cells or [[]]).distinct
        self.spelling = Spelling([split_unit(text)[0] for text in sample], self.options)
        self.numeric_time = [] if self.spelling.sql else plan.time[:1]
        sample_cells = (cell for c in plan.values + self.numeric_time for cell in c.cells)
        self.decimal = self.options.decimal or self._decimal_of(sample_cells)
        self.unit = next((c.unit for c in plan.values if plan.layout == "rows" and c.unit), "")
        self.n_skipped = 0
        # A column that starts empty may turn out to hold remarks, so its words are judged later.
        self.n_words: Counter[Column] = Counter()
        self.faults: dict[Column, ValueError] = {}

    def time_texts(self, columns: Sequence[Sequence[str] | pd.Series]) -> Texts:
        """Each time as one text, though its parts stand in columns of their own."""
        parts = [Texts.of(cells) for cells in columns]
        if self.are_ranges or len(parts) > 1:
            for part in parts:
                part.distinct = np.array([start_of(t.strip()) for t in part.distinct], object)
        glue = " ::"
        if len(parts) > 1 and len(self.plan.time[0].cells[0]) == 4:
            has_no_month = re.fullmatch(TIME_PARTS[2][0], words(self.plan.time[1].name))
            glue = ("+" if has_no_month else "--") + glue
        for between, part in zip(glue, parts[1:], strict=False):
            parts[0] = parts[0].joined(part, between)
        return parts[0]

    def batches(self, size: float) -> Iterator[tuple[Loaded, bool]]:
        """The rows, about `size` values at a time, and whether each batch is the last."""
        plan, parts, n_values = self.plan, [], 0
        texts = {c.position for c in plan.keys + plan.time if c not in self.numeric_time}
        numbers = {c.position for c in plan.values + self.numeric_time} - texts
        frames = self.table.frames([*texts], [*numbers], self.decimal or self.table.usual_decimal)
        for frame, following in pairwise(chain(frames, [None])):
            parts.append(self._load(frame, is_last=following is None))
            check_values(n_values := n_values + parts[-1].values.size)
            if following is None or n_values >= size:
                # Each series' values then lie side by side, and need no further copy.
                order, n_values = "C" if plan.layout == "rows" else "F", 0
                yield Loaded.concatenate(parts, order), following is None

    def notes(self) -> list[str]:
        skipped = [f"skipped {counted(self.n_skipped, 'row')} without readings"]
        return ["decimal commas"] * (self.decimal == ",") + skipped * bool(self.n_skipped)

    def _load(self, frame: pd.DataFrame, is_last: bool) -> Loaded:
        plan, width = self.plan, len(self.table.names)
        values, is_word = self._numbers(frame, plan.values)
        texts = {column: Texts.of(frame[column.position]) for column in plan.keys}
        if self.spelling.sql:
            spelled = self.time_texts([frame[column.position] for column in plan.time])
            times = self.spelling.parse(spelled.distinct)[spelled.codes]
        else:
            times = self._numbers(frame, self.numeric_time)[0]
        has_number = np.asarray(~np.isnan(values).all(axis=1))
        if plan.time:
            has_key = ~is_unread(times).all(axis=1)
        elif texts:
            has_key = ~np.all([each.is_blank for each in texts.values()], axis=0)
        else:
            has_key = _is_filled(frame[min(column.position for column in plan.values)])
            has_key |= width == 1 and has_key.mean() > 0.6  # there, a blank line is an empty cell
        is_kept = has_key | has_number
        if is_last:
            is_kept[self._end_of_data(frame, has_key, has_number, is_word) :] = False
        if width in frame and (is_long := is_kept & _is_filled(frame[width])).any():
            raise ValueError(
                f"Row {frame.index[is_long.argmax()]} has {width + 1} cells or more, but the "
                f"header has {width}. Name every column, and quote cells that hold the separator."
            )
        for row, index in np.argwhere(is_word) if is_word.any() else ():
            column = plan.values[index]
            cell = str(frame[column.position].iloc[row]).strip()
            # A header may come again further down, but not with its columns in another order.
            if is_kept[row] or (cell != column.name and cell in self.table.names):
                self._fault(frame.index[row], column, cell)
        self.n_skipped += int(np.count_nonzero(~is_kept))
        loaded = Loaded(frame.index.to_numpy(np.uint32), values, times, texts)
        return loaded if is_kept.all() else loaded[is_kept]

    def _end_of_data(
        self, frame: pd.DataFrame, has_key: np.ndarray, has_number: np.ndarray, is_word: np.ndarray
    ) -> int:
        """Where the notes and totals below the readings start."""
        end = len(frame)
        for row in range(end - 1, max(end - 1000, 0), -1):
            if self.plan.time and has_key[row]:
                break
            first = next(
                (c.strip() for c in frame.iloc[row] if isinstance(c, str) and c.strip()), ""
            )
            is_blank = not has_key[row] and not has_number[row]
            if has_number[row]:
                time = frame[self.plan.time[0].position].iloc[row] if self.plan.time else None
                if not (first and role_of(first) == "total") and not re.match(
                    r"\s*[^\d\s]", time if isinstance(time, str) else ""
                ):
                    break
                end = row
            elif is_blank or is_word[row].any() or re.search(r": |^[#*©(]|\w \w+\.$", first):
                end = row
        return end

    def _numbers(self, frame: pd.DataFrame, columns: list[Column]) -> tuple[np.ndarray, np.ndarray]:
        """The values, and where a cell holds something else."""
        block = frame[[column.position for column in columns]]
        is_plain = np.array([dtype.kind in "fiu" for dtype in block.dtypes], bool)
        values = np.empty(block.shape, order="F")
        values[:, is_plain] = block.loc[:, is_plain].to_numpy(float)
        for index in np.flatnonzero(~is_plain):
            codes, distinct = pd.factorize(block.iloc[:, index].to_numpy(object))
            cells = [str(cell).strip() for cell in distinct]
            self.decimal = self.decimal or self._decimal_of(iter(cells))
            numbers = [self._number(cell, columns[index].unit or self.unit) for cell in cells]
            values[:, index] = np.append(numbers, np.nan)[codes]
        is_word = np.isinf(values)
        values[is_word] = np.nan
        return values, is_word

    def _number(self, cell: str, unit: str) -> float:
        """Infinity stands for a cell that is neither a finite number nor a gap."""
        number, found = split_unit(cell) if unit else (cell, "")
        try:
            return parse_number(number if found == unit else cell, self.decimal or ".")
        except ValueError:
            return math.nan if cell.lower() in self.options.gap_words else math.inf

    def _decimal_of(self, cells: Iterator[str]) -> str | None:
        return decimal_mark(cells, self.table.usual_decimal, self.options.like.get("decimal"))

    def _fault(self, number: int, column: Column, cell: str) -> None:
        fix = f"Correct it, or pass {spell('missing', 'WORD')} if it stands for a gap."
        if kind_of(cell) is Kind.NUMBER:
            other = spell("decimal", "." if self.decimal == "," else ",")
            fix = f"The decimal mark was taken to be {self.decimal!r}: pass {other} or correct it."
        elif kind_of(cell) is Kind.AMOUNT:
            fix = "Write the whole column in one unit."
        fault = ValueError(
            f"Row {number}, column {column.title}: {quoted(cell)} is not a finite number. {fix}"
        )
        if column.kind is not Kind.MISSING or self.options.value_columns is not None:
            raise fault
        self.n_words[column] += 1
        self.faults.setdefault(column, fault)


def _is_filled(cells: pd.Series) -> np.ndarray:
    return cells.notna().to_numpy() & (cells.to_numpy() != "" if cells.dtype.kind == "O" else True)
