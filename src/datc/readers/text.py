"""Delimited text, plain or gzipped, as a table."""

import csv
import gzip
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

import chardet
import numpy as np

from datc.data.limits import check_padding
from datc.data.wording import spell
from datc.readers import limits
from datc.readers.cells import MISSING, Kind, kind_of
from datc.readers.options import Options
from datc.readers.table import Record, Scan, Table, find_table, literal_path

_BLOCK = 2**18
_SEPARATORS = "\t;|, "  # a comma may be a decimal mark and a space part of a date: they come last
# Those that spreadsheets write. Among all encodings, a few accents amid numbers are misjudged.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp932", "cp949", "gb18030"),
)
_NUMERIC = {Kind.NUMBER, Kind.MISSING}
_NOT_DATA = (Kind.WORD, Kind.MISSING)
_NULLS = sorted({case(text) for text in MISSING for case in (str.lower, str.upper)} | {"NaN"})


def format_suffix(path: Path) -> str:
    """The lower-case suffix, under any ``.gz``."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _open(path: Path, mode: str, **arguments: Any) -> IO[Any]:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    return opener(path, mode, **arguments)


def _count_lines(block: bytes) -> tuple[int, bool]:
    """The number of lines, and whether some may be empty or end in a bare CR."""
    ends = np.flatnonzero(np.frombuffer(block, np.uint8) == ord("\n"))
    n_unended = bool(block) and not block.endswith(b"\n")
    if not len(ends):
        return block.count(b"\r") + n_unended, b"\r" in block
    return len(ends) + n_unended, bool(np.diff(ends, prepend=-1).min() <= 2)


class TextFile:
    """A text file that is within the limits of size, and its encoding."""

    def __init__(self, path: Path, options: Options, notes: list[str]) -> None:
        self.path, self.n_bytes, self.n_lines = path, 0, 0
        # DuckDB can read a tidy file in place: plain UTF-8 without empty lines.
        self.is_tidy = path.suffix.lower() != ".gz"
        stored = path.stat().st_size
        limits.check_bytes(stored, stored)
        telling = b""  # the first block that is not plain ASCII, as only that shows an encoding
        with _open(path, "rb") as file:
            while block := file.read(_BLOCK) + file.readline(limits.MAX_LINE_BYTES):
                if len(block) >= _BLOCK + limits.MAX_LINE_BYTES and b"\r" not in block:
                    raise ValueError(
                        f"A line is past the limit of {limits.MAX_LINE_BYTES // 10**6} MB. "
                        "Save it with a row for each time step."
                    )
                self.n_bytes += len(block)
                n_lines, is_untidy = _count_lines(block)
                self.n_lines += n_lines
                self.is_tidy &= not is_untidy
                limits.check_bytes(self.n_bytes, stored)
                if not telling or (telling.isascii() and not block.isascii()):
                    telling = block
        self.encoding = options.encoding or chardet.detect(
            telling, max_bytes=len(telling) + 1, include_encodings=_ENCODINGS
        ).get("encoding")
        if self.encoding is None:
            raise ValueError("It is not text. Save it as CSV, Excel, Parquet or .npy.")
        self.is_tidy &= self.encoding.lower() in ("ascii", "utf-8", "utf-8-sig")
        if not self.encoding.lower().startswith(("utf", "ascii")):
            notes.append(f"encoding {self.encoding}")

    def open(self) -> IO[str]:
        try:
            return _open(self.path, "rt", encoding=self.encoding)
        except LookupError:
            raise ValueError(
                f"Unknown encoding {self.encoding!r}. "
                f"Pass a name such as {spell('encoding', 'cp1252')}."
            ) from None


def text_table(path: Path, scratch: Path, options: Options, notes: list[str]) -> Table:
    file = TextFile(path, options, notes)
    separator = options.separator or _find_separator(file, options.skip_rows or 0)
    table, first_row = find_table(partial(_records, file, separator), options, notes)
    check_padding(file.n_lines * len(table.names), file.n_bytes / 2, limits.LONG_ROW)
    table.usual_decimal = "," if separator == ";" else "."
    is_named_so = bool(re.search(r"_(TRAIN|TEST)\b", path.name))
    table.is_archive = is_named_so if is_named_so == (format_suffix(path) != ".csv") else None
    if separator != " ":
        table.scan = partial(_scan, file, separator, first_row, len(table.names), scratch)
    return table


def _split(lines: Iterator[str], separator: str, strict: bool) -> Any:
    if separator == " ":
        lines = ("" if line[:2] == "# " else line.strip().replace("\t", " ") for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _find_separator(file: TextFile, skip_rows: int) -> str:
    """The first separator that leaves about the most text in cells of numbers or times."""
    with file.open() as text:
        filled = (line[:1000] for line in islice(text, skip_rows, None) if line.strip())
        lines = list(islice(filled, 100))

    def score(separator: str) -> int:
        rows = list(_split(iter(lines), separator, strict=False))
        if 2 * sum(len(row) > 1 for row in rows) <= len(rows):
            return 0
        cells = (cell.strip() for row in rows[-30:] for cell in row)
        return sum(len(cell) + 1 for cell in cells if kind_of(cell) not in _NOT_DATA)

    scores = {separator: score(separator) for separator in _SEPARATORS}
    best = next((each for each in scores if scores[each] > 0.75 * max(scores.values())), ",")
    # One column of decimal commas: its header, unlike its rows, has no comma.
    kinds = [kind_of(line.strip()) for line in lines]
    has_one_name = kinds[:1] == [Kind.WORD] and "," not in lines[0]
    return ";" if scores[","] and has_one_name and set(kinds[1:]) <= _NUMERIC else best


def _records(file: TextFile, separator: str, first_row: int) -> Iterator[Record]:
    with file.open() as text:
        reader = _split(islice(text, first_row - 1, None), separator, strict=True)
        number = first_row
        try:
            for cells in reader:
                if cells:
                    yield number, cells
                number = first_row + reader.line_num
        except csv.Error as error:
            raise ValueError(
                f"Row {number} has a stray quote or an overlong cell ({error}). "
                f"Correct it, or pass {spell('skip_rows', number)} if it is a title."
            ) from None


def _scan(
    file: TextFile,
    separator: str,
    first_row: int,
    width: int,
    scratch: Path,
    numbers: list[int],
    decimal: str,
) -> Scan:
    if file.is_tidy:
        path, n_skipped, n_rows = file.path, first_row - 1, file.n_lines - (first_row - 1)
    else:
        path, n_skipped = scratch / "rows.csv", 0
        n_rows = _copy_rows(file, first_row, path)
    types = dict.fromkeys(range(width), "VARCHAR") | dict.fromkeys(numbers, "DOUBLE")
    columns = {f"c{column}": name for column, name in types.items()}
    texts = [column for column, name in columns.items() if name == "VARCHAR"]
    sql = f"""read_csv(?, columns = ?, delim = ?, decimal_separator = ?, nullstr = ?,
        {f"force_not_null = {texts}," if texts else ""} auto_detect = false, header = false,
        quote = '"', escape = '"', null_padding = true, hive_partitioning = false,
        skip = {n_skipped}, compression = 'none', buffer_size = 4_000_000)"""
    return Scan(sql, [literal_path(path), columns, separator, decimal, _NULLS], n_rows)


def _copy_rows(file: TextFile, first_row: int, copy: Path) -> int:
    """Write the data rows tidily, and count them."""
    n_rows = 0
    with file.open() as text, copy.open("wb") as out:
        for _ in range(first_row - 1):
            text.readline()
        while block := (text.read(_BLOCK) + text.readline()).encode():
            if _count_lines(block)[1]:
                block = b"".join(line + b"\n" for line in block.split(b"\n") if line)
            n_rows += _count_lines(block)[0]
            out.write(block)
    return n_rows
