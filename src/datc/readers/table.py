"""Rows of cells under a header: the common form of text files, sheets and Parquet."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Container, Iterator, Sequence, Set
from itertools import chain, repeat, zip_longest

import numpy as np
import pandas as pd

from datc._support.wording import counted, spell
from datc.data.limits import check_padding
from datc.readers import refusals
from datc.readers.cells import Kind, is_even, kind_of, kinds_in, numbers_in
from datc.readers.columns import role_of
from datc.readers.options import ReadOptions
from datc.readers.titles import as_text, bare_start_and_rate, stated_rate

Row = list[str]
_MAX_HEADER_ROWS, _TELLING_COLUMNS = 6, 500
_TIMES = (Kind.DATE, Kind.CLOCK)
_DATA = (Kind.NUMBER, Kind.AMOUNT, *_TIMES)
_SAMPLE_CELLS, _MIN_SAMPLE_ROWS, _MAX_SAMPLE_ROWS = 20_000, 20, 2_000


class RawTable(ABC):
    names: Row  # empty strings where there is no header
    units: Sequence[str] = ()
    has_header = True
    sample: list[Row]  # the first rows of data: stripped, none blank, all as wide as `names`
    is_complete = False  # whether the sample is all there is
    n_rows: int  # at most
    first_row = 1  # the number of the first of them, as a spreadsheet shows it
    titles = ""  # the rows above the header, a line each
    title_starts: Set[str] = frozenset()  # their first cells, as they may come again further down
    rate: float | None = None  # the rows a second that they state
    usual_decimal = "."
    is_archive: bool | None = False  # in the UCR archive's form; None if only its contents can tell
    timestamps: Container[int] = ()  # columns that `frames` can give as such, among `numbers`

    @abstractmethod
    def frames(self, texts: list[int], numbers: list[int], decimal: str) -> Iterator[pd.DataFrame]:
        """The columns at these positions, for all rows of data in blocks, by the rows' numbers.

        One of `numbers` stays text wherever a block has more than plain numbers in it.
        A column past the last named one shows which rows are too long.
        """

    def widest(self, rest: Iterator[tuple[int, Row]]) -> int:
        """The number of filled cells in the longest row past the sample."""
        return max((extent(cells) for _, cells in rest), default=0)

    def find_data(self, head: Iterator[tuple[int, Row]], options: ReadOptions, notes: Row) -> None:
        """Find the header and the sample among numbered rows that may start with titles."""
        numbers, rows = self.take_sample(head)
        is_guessed = options.skip_rows is None and not options.is_as_in_0_3
        at, said = bare_start_and_rate(rows) if is_guessed else (0, "")
        n_bare = 2 * bool(said)
        del numbers[at : at + n_bare], rows[at : at + n_bare]
        top, start, names, self.units = _find_header(rows, options)
        self.titles = f"{as_text(rows[:top][-200:])}\n{said * (at <= start)}"
        self.rate = None if options.is_as_in_0_3 else stated_rate(self.titles)
        if top and start < len(rows) - 1 and _counts_rows(rows[start], self.n_rows):
            start += 1
        if start == len(rows):
            raise ValueError("It has no rows of numbers below its first row. Export it again.")
        if top or said:
            notes.append(f"skipped {counted(top + n_bare, 'title row')}")
        if start > top + 1:
            notes.append(f"a header of {start - top} rows")
        self.first_row, self.has_header = numbers[start], bool(names)
        above, rows = rows[:start], rows[start:]
        if top > 2 and 2 * kinds_in([cells[0] for cells in rows])[Kind.WORD] < len(rows):
            self.title_starts = {row[0] for row in above[-200:] if kind_of(row[0]) is Kind.WORD}
            rows = [cells for cells in rows if cells[0] not in self.title_starts]
        extents = [extent(cells) for cells in rows]
        self.names = names or [""] * max(self.widest(head), *extents)
        width = len(self.names)
        check_padding(len(rows) * width, sum(extents), refusals.LONG_ROW)
        self.sample = [cells[:width] + [""] * (width - len(cells)) for cells in rows]

    def take_sample(self, head: Iterator[tuple[int, Row]]) -> tuple[list[int], list[Row]]:
        """The first rows that are not blank, and their numbers."""
        numbers, rows, n_cells = [], [], 0
        for number, cells in head:
            if extent(cells):
                numbers.append(number)
                rows.append([cell.strip() for cell in cells])
                n_cells += len(cells)
            if len(rows) >= (_MIN_SAMPLE_ROWS if n_cells > _SAMPLE_CELLS else _MAX_SAMPLE_ROWS):
                break
        else:
            self.is_complete = True
        if not rows:
            raise ValueError("It is empty. Export it again.")
        return numbers, rows


def _counts_rows(row: Row, n_rows: int) -> bool:
    """Whether it gives each column's number of readings. `n_rows` may count each line end twice."""
    cells = [cell for cell in row if cell]
    count = int(cells[0]) if cells[1:] and len(set(cells)) == 1 and cells[0].isdecimal() else 0
    return count >= 100 and any(0 < n_rows / ends - count < 50 for ends in (1, 2))


def extent(cells: Row) -> int:
    """The number of cells up to the last that is filled."""
    return next((i for i in range(len(cells), 0, -1) if cells[i - 1].strip()), 0)


def _find_header(rows: list[Row], options: ReadOptions) -> tuple[int, int, Row, Row]:
    """Where the header and the data start among stripped rows, and any names and units."""
    body, top = _Body(rows), 0
    if options.skip_rows is None:
        top = next((i for i, row in enumerate(rows) if not body.is_title(row)), 0)
        settings = [i for i, row in enumerate(rows[:100]) if extent(row) > 1 and body.is_words(row)]
        if len(body.kinds) == 1 and len(settings) > 1:  # they have a name and a value each
            top = settings[-1] + 1
        elif options.header is not False and (found := _row_of_names(rows, body)) is not None:
            top = found
    has_header = options.header
    if not (_is_header(rows[top], rows[top + 1 :], body) if has_header is None else has_header):
        # Names over longer rows are a header, not a title to skip.
        above = [cell for cell in rows[top - 1] if cell] if top and has_header is None else []
        fits = _names_keys(above) or _lacks_corner(above, rows[top:])
        if len(above) < (2 if fits else max(3, len(body.kinds) / 3)):
            return top, top, [], []
        top -= 1
    start = top + 1
    while start < min(len(rows) - 1, top + _MAX_HEADER_ROWS) and body.is_subheader(rows[start]):
        start += 1
    if _lacks_corner(rows[top], rows[start:]):
        return top, start, ["", *rows[top]], []
    return top, start, *_merged(rows, top, start, body)


class _Body:
    """The usual kind of each column, taken from rows far enough down to be data."""

    def __init__(self, rows: list[Row]) -> None:
        lower = rows[len(rows) // 2 :][-60:]
        lower = [row for row in lower if any(kind_of(cell) in _DATA for cell in row)] or lower
        columns = zip_longest(*lower, fillvalue="")
        self.kinds = [max(kinds, key=kinds.__getitem__) for kinds in map(kinds_in, columns)]
        self.filled = [i for i, kind in enumerate(self.kinds) if kind is not Kind.MISSING]

    def pairs(self, row: Row) -> list[tuple[Kind, Kind]]:
        """The kinds found and expected, in the columns that hold numbers or times."""
        cells = zip(chain(row, repeat("")), self.kinds[:_TELLING_COLUMNS], strict=False)
        found = [(kind_of(cell), usual) for cell, usual in cells if usual in _DATA]
        # Over plain numbers, "10 m" is a name.
        return [(Kind.WORD if k is Kind.AMOUNT and k is not u else k, u) for k, u in found]

    def cells(self, row: Row, *kinds: Kind) -> Row:
        return [cell for cell, kind in zip(row, self.kinds, strict=False) if kind in kinds]

    def is_title(self, row: Row) -> bool:
        kinds = [kind_of(cell) for cell in row[:_TELLING_COLUMNS] if cell]
        if len(kinds) == 1 and re.fullmatch(r"\W{8,}", row[0]):
            return True
        is_short = 2 * len(kinds) < len(self.filled)
        if is_short and sum(found is Kind.WORD for found, _ in self.pairs(row)) > 1:
            return True
        if Kind.WORD not in kinds or sum(kind in _DATA for kind in kinds) >= 2:
            return False
        return any(i >= len(row) or not row[i] for i in self.filled if i)

    def fits(self, row: Row) -> bool:
        """Whether it could be a row of readings."""
        is_inside = all(kind is not Kind.MISSING for kind in self.kinds[:1] if row[0])
        return is_inside and all(found in (usual, Kind.MISSING) for found, usual in self.pairs(row))

    def is_words(self, row: Row) -> bool:
        found = [found for found, _ in self.pairs(row)]
        return Kind.WORD in found and not any(kind in _DATA for kind in found)

    def names_time(self, row: Row) -> bool:
        return any(role_of(cell) == "time" for cell in self.cells(row, *_TIMES))

    def is_subheader(self, row: Row) -> bool:
        """Whether a row under the names lacks the time or the id that a row of data would have."""
        if times := self.cells(row, *_TIMES):
            return self.is_words(row) or bool(re.fullmatch(r"\D{3,}", times[0]))
        keys = self.cells(row, Kind.WORD)
        unnamed = all(re.fullmatch(r"-?|[(\[].*[)\]]|units?|einheit", key.lower()) for key in keys)
        return self.is_words(row) and unnamed and (len(self.kinds) > 1 or row[0][0] in "([")


def _row_of_names(rows: list[Row], body: _Body) -> int | None:
    """Among the last run of full rows of words above the data, the one most like column names."""
    scores: dict[int, tuple[int, ...]] = {}
    is_run, skipped_to = False, 0
    for position, row in enumerate(rows[: max(100, len(rows) // 2)]):
        below = rows[position + 1 : position + 20]
        if position < skipped_to or body.is_title(row):
            continue
        if body.is_words(row):
            is_as_wide = len(row) - row.count("") <= min(len(body.kinds), len(body.filled) + 3)
            is_plain = row[0][:1] != "#"
            lateness = position if len(body.kinds) == 1 and skipped_to else 0
            score = (
                is_plain,
                body.names_time(row),
                is_as_wide,
                _names_keys(row),
                len(set(row)),
                lateness,
            )
            scores, is_run = (scores if is_run else {}) | {position: score}, True
            continue
        is_run, pairs = False, body.pairs(row)
        has_times = 2 * sum(found in _TIMES and found is not usual for found, usual in pairs)
        is_only_one = below and len(row) == len(below[0]) and not any(map(_names_keys, below))
        later = _later_header(rows, position, {rows[earlier][0] for earlier in scores}, body)
        is_last = not later or (later == position + 1 and not body.names_time(rows[later]))
        if is_last and (has_times > len(pairs) or (_names_keys(row) and is_only_one)):
            return position
        if not (skipped_to := later) and Kind.WORD not in (found for found, _ in pairs):
            break
    return max(scores, key=scores.__getitem__, default=None)


def _later_header(rows: list[Row], position: int, seen: set[str], body: _Body) -> int:
    """Where a longer table starts below this row, which is then about the readings; else 0."""
    is_setting, n_fitting = not body.fits(rows[position]), 0
    for later in range(position + 1, len(rows) // 2 + 1):
        row = rows[later]
        if row[0] in seen or row[0][:1] == "#" or not (is_setting or re.search(r"^\D", row[0])):
            continue
        n_fitting += is_setting and body.fits(row)
        is_setting = is_setting and n_fitting < 3
        if (is_setting or _names_keys(row)) and body.is_words(row) and not body.is_title(row):
            return later
    return 0


def _merged(rows: list[Row], top: int, start: int, body: _Body) -> tuple[Row, Row]:
    """Neighbouring rows complete names that repeat. Of the rest, the first below gives units."""
    parts, below = [rows[top]], rows[top + 1 : start]
    above = [row for row in rows[max(top - 1, 0) : top] if any(row[1:]) and row[0][:1] != "#"]
    for row in [*below, *above]:
        names = zip(*(body.cells(part, Kind.NUMBER, Kind.AMOUNT) for part in parts), strict=False)
        if all(n == 1 for n in Counter(names).values()) or not any(row[1:]):
            continue
        # A merged cell stands for the blank ones after it.
        filled = [next(filter(None, row[i::-1]), "") for i in range(len(rows[top]))]
        parts = [*parts, filled] if row in below else [filled, *parts]
        below = [other for other in below if other is not row]
    merged = list(rows[top])
    for i, kind in enumerate(body.kinds[: len(merged)]):
        if kind in _TIMES:
            times = (row[i] for row in rows[top:start] if row[i:] and role_of(row[i]) == "time")
            merged[i] = next(times, merged[i])
        elif kind is not Kind.WORD and role_of(merged[i]) in (None, "index"):
            merged[i] = " ".join(part[i] for part in parts).strip()
    return merged, [cell.strip("[]()") for cell in below[0]] if below else []


def _lacks_corner(names: Row, below: list[Row]) -> bool:
    """Whether the rows start with names of their own that the header leaves out, as R's do."""
    below = below[:50]
    if not below or not names or any(len(row) != len(names) + 1 for row in below) or not all(names):
        return False
    # Decimal commas without quotes also make rows too long, but leave no decimal points.
    is_sound = role_of(names[0]) is None or any("." in row[-1] for row in below)
    is_sound |= all(row[0].isdigit() and not row[1].isdigit() for row in below)
    return is_sound and any(row[-1] for row in below) and len({r[0] for r in below}) == len(below)


def _names_keys(row: Row) -> bool:
    lettered = (cell for cell in row[:5] + row[-2:] if cell.lower().islower())
    return any(role_of(cell) in ("id", "code", "time", "label") for cell in lettered)


def _is_header(row: Row, below: list[Row], body: _Body) -> bool:
    pairs = body.pairs(row)
    if not below or not pairs:
        return not any(kind_of(cell) is Kind.NUMBER for cell in row)
    unlike = [usual for found, usual in pairs if found not in (usual, Kind.MISSING)]
    has_corner = not row[0] and all(r[0] for r in below) and body.kinds[0] is not Kind.NUMBER
    has_keys = _names_keys(row) and not any(map(_names_keys, below[:20]))
    is_unlike = body.is_words(row) or 2 * len(unlike) > len(pairs) or Kind.DATE in unlike
    if is_unlike or has_corner or has_keys:
        return True
    return _counts_steps(row, below[:20], has_name=bool(unlike) or not row[0])


def _counts_steps(row: Row, below: list[Row], has_name: bool) -> bool:
    """Whether a row of numbers, such as 0, 1, 2, names the steps of the rows below."""
    if len(numbers := numbers_in(row)) < 3 or (np.diff(numbers) <= 0).any():
        return False
    others = [numbers_in(other) for other in below]
    is_whole = not any("." in cell or "," in cell for cell in row[1:])
    stands_out = is_whole and all((other % 1).any() for other in others if len(other))
    if not is_even(numbers):
        return stands_out and (has_name or len(numbers) >= 8)
    if any(is_even(other) for other in others) and not has_name:
        return False
    if stands_out or has_name or len(numbers) >= 6:
        return True
    if not is_whole:
        return False
    fix = f"Pass {spell('header', True)} or {spell('header', False)}."
    raise ValueError(f"The first row ({', '.join(row[:4])}) could be a header or a series. {fix}")
