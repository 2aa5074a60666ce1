"""Find the header and the first row of data among a table's first rows."""

import re
from collections import Counter
from itertools import zip_longest

import numpy as np

from datc.data.wording import spell
from datc.readers.cells import Kind, kind_of, rough_number
from datc.readers.names import role_of
from datc.readers.options import Options

_MAX_TITLE_ROWS = 50
_DATA_KINDS = (Kind.NUMBER, Kind.DATE, Kind.CLOCK)


def find_header(rows: list[list[str]], options: Options) -> tuple[int | None, int]:
    """The positions in `rows`, none of them blank, of the header and of the first data row."""
    body = _Body(rows)
    top = 0
    if options.skip_rows is None:
        top = next((i for i, row in enumerate(rows) if not body.is_title(row)), 0)
        if options.header is not False and (found := _header_of_words(rows, body)) is not None:
            top = found
    has_header = options.header
    if has_header is None:
        has_header = _is_header(rows[top], rows[top + 1 :], body)
    if not has_header:
        # Names over longer rows are a header with a fault to report, not a title to skip.
        above = [cell for cell in rows[top - 1] if cell] if top and options.header is None else []
        are_names = len(above) > 2 or (len(above) == 2 and _names_keys(above))
        return top - 1 if are_names else None, top
    has_units = len(rows) > top + 2 and body.is_units(rows[top + 1])
    return top, top + 1 + has_units


class _Body:
    """The usual kind of each column, taken from rows far enough down to be data."""

    def __init__(self, rows: list[list[str]]) -> None:
        lower = rows[len(rows) // 2 :][-20:]
        self.kinds = [
            Counter(map(kind_of, cells)).most_common(1)[0][0]
            for cells in zip_longest(*lower, fillvalue="")
        ]

    def pairs(self, row: list[str]) -> list[tuple[Kind, Kind]]:
        """The kinds found and expected, in the columns that hold numbers or times."""
        cells = zip_longest(row[: len(self.kinds)], self.kinds, fillvalue="")
        return [(kind_of(str(cell)), Kind(kind)) for cell, kind in cells if kind in _DATA_KINDS]

    def is_title(self, row: list[str]) -> bool:
        kinds = [kind_of(cell) for cell in row if cell]
        if Kind.WORD not in kinds or sum(kind in _DATA_KINDS for kind in kinds) >= 2:
            return False
        filled = [i for i, kind in enumerate(self.kinds) if kind is not Kind.MISSING]
        return any(i >= len(row) or not row[i] for i in filled if i)

    def is_data(self, row: list[str]) -> bool:
        pairs = self.pairs(row)
        has_value = any(found is usual for found, usual in pairs)
        return has_value and all(found in (usual, Kind.MISSING) for found, usual in pairs)

    def is_words(self, row: list[str]) -> bool:
        found = [found for found, _ in self.pairs(row)]
        return Kind.WORD in found and not any(kind in _DATA_KINDS for kind in found)

    def is_units(self, row: list[str]) -> bool:
        """Words under the header, without the id or the time that a row of data would have."""
        keys = [c for c, kind in zip(row, self.kinds, strict=False) if kind is Kind.WORD]
        unnamed = all(re.fullmatch(r"-?|[(\[].*[)\]]", cell) for cell in keys)
        has_key = bool(keys) or Kind.DATE in self.kinds or not row[0] or row[0][0] in "(["
        return self.is_words(row) and unnamed and has_key


def _header_of_words(rows: list[list[str]], body: _Body) -> int | None:
    """Among the full rows of words above the data, the one most like column names."""
    scores: dict[int, tuple[bool, int]] = {}
    for position, row in enumerate(rows[:_MAX_TITLE_ROWS]):
        if body.is_title(row):
            continue
        if body.is_data(row):
            break
        if not scores and position == 0 and _names_keys(row) and not body.is_words(row):
            return position
        if body.is_words(row):
            scores[position] = (_names_keys(row), len(set(row)))
        elif Kind.WORD not in (found for found, _ in body.pairs(row)):
            break
    return max(scores, key=scores.__getitem__, default=None)


def _names_keys(row: list[str]) -> bool:
    return any(role_of(cell) in ("id", "time", "label") for cell in row[:5] + row[-2:])


def _is_header(row: list[str], below: list[list[str]], body: _Body) -> bool:
    pairs = body.pairs(row)
    if not below or not pairs:
        return not any(kind_of(cell) is Kind.NUMBER for cell in row)
    unlike = [usual for found, usual in pairs if found not in (usual, Kind.MISSING)]
    if body.is_words(row) or 2 * len(unlike) > len(pairs) or Kind.DATE in unlike:
        return True
    if not row[0] and all(other[0] for other in below) and body.kinds[0] is not Kind.NUMBER:
        return True
    if _names_keys(row) and not any(_names_keys(other) for other in below[:20]):
        return True
    return _counts_steps(row, below[:20], has_name=bool(unlike) or not row[0])


def _counts_steps(row: list[str], below: list[list[str]], has_name: bool) -> bool:
    """Whether a row of numbers, such as 0, 1, 2, names the steps of the rows below."""
    numbers, others = _numbers(row), [_numbers(other) for other in below]
    if len(numbers) < 3 or (np.diff(numbers) <= 0).any():
        return False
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
    raise ValueError(
        f"The first row ({', '.join(row[:4])}) could be a header or a series. "
        f"Pass {spell('header', True)} or {spell('header', False)}."
    )


def _numbers(row: list[str]) -> np.ndarray:
    numbers = np.array([rough_number(cell) for cell in row])
    return numbers[np.isfinite(numbers)]


def is_even(numbers: np.ndarray) -> bool:
    """Whether three or more numbers rise by equal steps."""
    steps = np.diff(numbers)
    return len(steps) >= 2 and steps[0] > 0 and bool(np.allclose(steps, steps[0], rtol=0.02))
