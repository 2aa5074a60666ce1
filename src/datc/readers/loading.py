"""Read the planned columns of a table into arrays, a block of rows at a time."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise, repeat
from typing import Any

import numpy as np
import pandas as pd
from pandas import Categorical
from pandas.api.types import union_categoricals

from datc._support.wording import quoted, spell
from datc.data.limits import check_values
from datc.readers.cells import Kind, decimal_mark, kind_of, parse_number, split_unit, start_of
from datc.readers.columns import TIME_PARTS, Column, role_of, words
from datc.readers.layout import TablePlan
from datc.readers.stamps import Spelling, is_unread

ROW_COST = 3  # the memory that a row's time, series and step take, in values


def texts_of(cells: Any, change: Callable[[str], str] = str) -> Categorical:
    """A column of text, with each different text held once, in order of first appearance."""
    codes, distinct = pd.factorize(np.asarray(cells, object))
    distinct = [text if isinstance(text, str) else f"{text:.15g}" for text in distinct]
    # An accent typed as one character or as two is the same id.
    cleaned = [change(unicodedata.normalize("NFC", text.strip())) for text in distinct]
    merged, distinct = pd.Index(cleaned + [""] * bool((codes < 0).any()), object).factorize()
    return Categorical.from_codes(merged[codes], distinct)


def joined(parts: list[Categorical], glues: Iterable[str]) -> Categorical:
    """Each row's texts as one, with the next of `glues` before each further part."""
    whole = parts[0]
    for part, glue in zip(parts[1:], glues, strict=False):
        codes, pairs = pd.factorize(whole.codes * np.int64(len(part.categories)) + part.codes)
        left, right = np.divmod(pairs, len(part.categories))
        both = zip(whole.categories[left], part.categories[right], strict=True)
        whole = texts_of([glue.join(filter(None, pair)) for pair in both])[codes]
    return whole


@dataclass
class Loaded:
    """The rows that hold data."""

    rows: np.ndarray  # their numbers
    values: np.ndarray  # (rows, value columns)
    times: np.ndarray  # (rows, readings of the time), as `Spelling.settle` takes them
    texts: dict[Column, Categorical]

    def __getitem__(self, rows: np.ndarray) -> "Loaded":
        texts = {c: each[rows].remove_unused_categories() for c, each in self.texts.items()}
        return Loaded(self.rows[rows], self.values[rows], self.times[rows], texts)

    def ids(self, columns: list[Column]) -> Categorical:
        """The ids that the columns make together. Without any, all rows have the same."""
        parts = [self.texts[c] for c in columns] or [Categorical(["0"]).repeat(len(self.rows))]
        return joined(parts, repeat("/"))

    def series(self, ids: list[Column], layout: str) -> np.ndarray:
        """The number of each row's series."""
        return self.ids(ids).codes if ids or layout != "rows" else np.arange(len(self.rows))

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
            texts.append({column: _as_objects(each) for column, each in part.texts.items()})
        rows, values, times = (array[:stop] for array in arrays)
        united = {column: union_categoricals([t[column] for t in texts]) for column in part.texts}
        return cls(rows, values, times, united)


class Loader:
    def __init__(self, plan: TablePlan) -> None:
        self.plan, self.table, self.options = plan, plan.table, plan.options
        # In 10:00-05:00, the end of a range changes from row to row, and a UTC offset does not.
        ends = {cell.removeprefix(start_of(cell)) for c in plan.time for cell in c.cells}
        self.has_ranges = len(ends) > 2 or any(
            len(end) > 6 or re.search("[QT]", end) for end in ends
        )
        sample = self._time_texts([column.cells for column in plan.time] or [[]]).categories
        self.spelling = Spelling([split_unit(text)[0] for text in sample], self.options)
        is_typed = len(plan.time) == 1 and plan.time[0].position in self.table.timestamps
        self.numeric_time = [] if self.spelling.sql and not is_typed else plan.time[:1]
        self.decimal, numeric = self.options.decimal, plan.values[:1000] + self.numeric_time
        self._find_decimal([cell for column in numeric for cell in column.cells])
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
        texts = {column: texts_of(frame[column.position]) for column in plan.keys}
        times = self._times(frame, may_repeat=bool(texts))
        if plan.time:
            has_key: Any = ~is_unread(times).all(axis=1)
        elif texts:
            has_key = np.any([texts[c] != "" for c in plan.dates or texts], axis=0)
        else:
            has_key = _is_filled(frame[min(column.position for column in plan.values)])
            has_key |= width == 1 and has_key.mean() > 0.6  # there, a blank line is an empty cell
        has_number: Any = ~np.isnan(values).all(axis=1)
        is_kept = has_key | has_number
        # Notes and totals stand below the last row that has a time, or else below the last values.
        for row in range(len(frame) - 1, max(len(frame) - 1000, 0), -1) if self.is_done else ():
            cells = frame.iloc[row]
            first, time = _first_text(cells), _first_text(cells[c.position] for c in plan.time[:1])
            sums_up = role_of(first) == "total" or re.match(r"\D", time)
            if (plan.time and has_key[row]) or (has_number[row] and not sums_up):
                break
            is_prose = re.search(r": |^[#*©(`]|\w \w+\.$", first)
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
            if (is_kept[row] or is_moved) and cell.lower() not in self.options.gap_words:
                column.faults.append((frame.index[row], cell))
                if column.kind is not Kind.MISSING:  # else it may turn out to be for remarks
                    raise self.fault(column)
        self.n_skipped += int(np.count_nonzero(~is_kept))
        loaded = Loaded(frame.index.to_numpy(np.uint32), values, times, texts)
        return loaded if is_kept.all() else loaded[is_kept]

    def _times(self, frame: pd.DataFrame, may_repeat: bool) -> np.ndarray:
        parts = [frame[column.position].to_numpy() for column in self.plan.time]
        if not self.spelling.sql:
            return self._numbers(frame, self.numeric_time)[0]
        if parts[0].dtype.kind == "M":
            return np.column_stack(parts * len(self.spelling.sql)).astype("M8[us]").view(np.int64)
        if not (may_repeat or parts[1:] or self.has_ranges):
            return self.spelling.parse(parts[0])
        spelled = self._time_texts(parts)
        return self.spelling.parse(spelled.categories)[spelled.codes]

    def _time_texts(self, columns: Sequence[Any]) -> Categorical:
        """Each time as one text, though its parts stand in columns of their own."""
        time, glues = self.plan.time, " ::"
        if len(time) < 2:
            return texts_of(columns[0], start_of if self.has_ranges else str)
        if len(time[0].cells[0]) == 4:
            glues = "+ ::" if re.fullmatch(TIME_PARTS[2][0], words(time[1].name)) else "-- ::"
        parts = [texts_of(cells, c.as_time) for cells, c in zip(columns, time, strict=True)]
        return joined(parts, chain(glues, repeat("")))

    def _numbers(self, frame: pd.DataFrame, columns: list[Column]) -> tuple[np.ndarray, np.ndarray]:
        """The values, and where a cell holds something else."""
        block = frame[[column.position for column in columns]]
        is_plain = np.array([dtype.kind in "fiu" for dtype in block.dtypes], bool)
        plain = block if is_plain.all() else block.loc[:, is_plain].reindex(columns=block.columns)
        values = np.require(plain.to_numpy(float), requirements="W")
        for index in np.flatnonzero(~is_plain):
            codes, distinct = pd.factorize(block.iloc[:, index].to_numpy(object))
            cells, gaps = [str(cell).strip() for cell in distinct], self.options.gap_words
            if gaps:
                cells = [split_unit(c)[0] if split_unit(c)[1].lower() in gaps else c for c in cells]
            self._find_decimal(cells := ["" if cell.lower() in gaps else cell for cell in cells])
            numbers = [parse_number(c, self.decimal or ".", columns[index].unit) for c in cells]
            values[:, index] = np.append(numbers, np.nan)[codes]
        values[is_word := np.isinf(values)] = np.nan
        return values, is_word

    def _find_decimal(self, cells: list[str]) -> None:
        remembered = self.options.like.get("decimal")
        self.decimal = self.decimal or decimal_mark(cells, self.table.usual_decimal, remembered)

    def fault(self, column: Column) -> ValueError:
        row, cell = column.faults[0]
        other = spell("decimal", "." if self.decimal == "," else ",")
        fix = f"Correct it, or pass {spell('missing', 'WORD')} if it means a gap."
        if kind_of(cell) is Kind.NUMBER:
            fix = f"If {self.decimal!r} is not the decimal mark, pass {other}."
        if unit := split_unit(cell)[1]:
            fix = (
                f"Write the whole column in one unit, or drop a mark with {spell('missing', unit)}."
            )
        where = f"Row {row}, column {column.title}"
        return ValueError(f"{where}: {quoted(cell)} is not a finite number. {fix}")


def _as_objects(texts: Categorical) -> Categorical:
    """pandas infers its own type of text for some selections, and unites only those of one type."""
    return Categorical.from_codes(texts.codes, texts.categories.astype(object), validate=False)


def _first_text(cells: Iterable[Any]) -> str:
    return next((cell.strip() for cell in cells if isinstance(cell, str) and cell.strip()), "")


def _is_filled(cells: pd.Series) -> np.ndarray:
    return (cells.notna() & cells.ne("")).to_numpy(copy=True)
