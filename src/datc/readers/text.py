"""Delimited text, plain or gzipped, as a table. `parse` is the one place that splits cells."""

import gzip
import io
import re
from collections.abc import Iterator
from itertools import chain, islice, repeat
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from datc.data.limits import check_padding
from datc.data.text import encoding_of
from datc.data.wording import spell
from datc.readers import limits
from datc.readers.cells import Kind, is_missing, kind_of
from datc.readers.header import Row
from datc.readers.options import Options
from datc.readers.table import Table, extent

_BLOCK = 2**22
_SEPARATORS = "\t;|, "  # a comma may be a decimal mark and a space part of a date: they come last
_NO_TABLES = {r"\s*[\[{]\s*[\[{\"]": "JSON", r"\s*<[?!a-zA-Z]\w*[\s>]": "XML or HTML"}
_SAVE_AS = "Save it as CSV, Excel, Parquet, .npy or .mat, with the suffix of that format."


def format_suffix(path: Path) -> str:
    """The lower-case suffix, under any ``.gz``."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


class TextFile:
    """A text file that is within the limits of size, and its encoding."""

    def __init__(self, path: Path, options: Options, notes: list[str]) -> None:
        self.path, self.n_lines = path, 1
        self._open: Any = gzip.open if path.suffix.lower() == ".gz" else open
        stored, n_bytes = path.stat().st_size, 0
        limits.check_bytes(stored, stored)
        telling = b""  # the start, and the first blocks that show an encoding by not being ASCII
        with self._open(path, "rb") as file:
            while block := file.read(2**18) + file.readline(limits.MAX_LINE_BYTES):
                limits.check_line(block)
                for end in filter(block.__contains__, b"\r\n"):  # at worst, twice the lines
                    self.n_lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == end))
                limits.check_bytes(n_bytes := n_bytes + len(block), stored)
                if not telling or (len(telling) < 2**20 and not block.isascii()):
                    telling += block if 0 not in telling else b""
        self.line_length = len(telling) // (1 + max(map(telling.count, b"\r\n")))
        self.encoding = options.encoding or encoding_of(telling) or "utf-8"
        if not options.encoding and not self.encoding.startswith(("utf", "UTF", "ascii")):
            self.encoding = options.like.get("encoding", self.encoding)
            notes.append(f"encoding {self.encoding}")
        with self.open(errors="replace") as text:
            start = text.read(2000)
        n_controls = len(re.findall(r"[\0-\x08]", start))
        if n_controls > 2 + len(start) / 25 or start.startswith("%PDF"):
            kind = f"{format_suffix(path)} file" if format_suffix(path) else "file"
            raise ValueError(f"It is a binary {kind}, in a format that is not read. {_SAVE_AS}")
        self.has_single_quotes = bool(re.match(r"('[^'\n]*'[,;\t])+'[^'\n]*'\n", start))
        for pattern, kind in _NO_TABLES.items():
            if re.match(pattern, start) and not re.match(r"<\w+>[,;\t]", start):
                raise ValueError(f"It is {kind}, a format that is not read. {_SAVE_AS}")

    def open(self, errors: str = "strict") -> IO[str]:
        try:
            return self._open(self.path, "rt", encoding=self.encoding, errors=errors)
        except LookupError:
            raise ValueError(
                f"Unknown encoding {self.encoding!r}. "
                f"Pass a name such as {spell('encoding', 'cp1252')}."
            ) from None

    def blocks(self, first_row: int, size: int) -> Iterator[str]:
        """Whole rows, about `size` characters at a time. The last block is never a small rest."""
        with self.open() as text:
            for _ in islice(text, first_row - 1):
                pass
            block = text.read(size)
            while block:
                block += text.readline()
                is_open = '"' in block and block.count('"') % 2
                for line in islice(text, 100 * is_open):  # the rest of a cell with line breaks
                    block += line
                    if line.count('"') % 2:
                        break
                following = text.read(size)
                if len(following) < size // 4:
                    block, following = block + following, ""
                yield block.replace("'", '"') if self.has_single_quotes else block
                block = following


class TextTable(Table):
    def __init__(self, path: Path, options: Options, notes: list[str]) -> None:
        self.file = TextFile(path, options, notes)
        top = (options.skip_rows or 0) + 1
        self.separator = options.separator or _find_separator(self.file, top, options)
        self.usual_decimal = "," if self.separator == ";" else "."
        is_named_so = bool(re.search(r"_(TRAIN|TEST)\b", path.name))
        self.is_archive = is_named_so if is_named_so == (format_suffix(path) != ".csv") else None
        self.n_rows = self.file.n_lines
        self.find_data(self._rows(top), options, notes)

    def _rows(self, number: int) -> Iterator[tuple[int, Row]]:
        for block in self.file.blocks(number, min(2**15 + 30 * self.file.line_length, 32 * _BLOCK)):
            rows = split(block, self.separator, number)
            yield from enumerate(rows, number)
            number += block.count("\n")

    def widest(self) -> int:
        blocks = self.file.blocks(self.first_row, _BLOCK)
        return max(max(_widths(block, self.separator, f" {self.separator}")) for block in blocks)

    def frames(self, texts: list[int], numbers: list[int], decimal: str) -> Iterator[pd.DataFrame]:
        width, number = len(self.names), self.first_row
        words = {row[c] for row in self.sample for c in numbers if not row[c][-1:].isdigit()}
        gaps = ["", "NA", "NaN", *filter(is_missing, words)]
        # Without ids or times, only the first column's text tells a row of NA from a blank row.
        blanks = dict.fromkeys(numbers, gaps) | ({} if texts else {min(numbers): [""]})
        reading: dict[str, Any] = {
            "usecols": [*texts, *numbers, width],
            "na_values": blanks | {width: [""]},
        }
        reading |= {"dtype": dict.fromkeys(texts, object), "decimal": decimal}
        # Each column of a block has a fixed cost, so wide tables need larger blocks.
        for block in self.file.blocks(
            number, min(max(_BLOCK, 500 * self.file.line_length), 32 * _BLOCK)
        ):
            frame = parse(block, self.separator, number, width + 1, **reading)
            number += len(frame)
            yield frame


def parse(text: str, separator: str, first_row: int, width: int, **more: Any) -> pd.DataFrame:
    """A row for every row of the text, blank or short, with the columns named 0 to `width`."""
    n_lines = text.count("\n") + (not text.endswith("\n"))
    check_padding(n_lines * (width - 1), len(text) / 2, limits.LONG_ROW)
    if separator == " ":
        text = re.sub(r"(?m)^# .*", "", text)
    delimiter = r"\s+" if separator == " " else separator
    # Under a full header, pandas pads short rows however the block starts.
    data = io.BytesIO((separator.join(map(str, range(width))) + "\n" + text).encode())
    rules = {"skip_blank_lines": False, "skipinitialspace": True, "keep_default_na": False}
    try:
        frame = pd.read_csv(
            data, sep=delimiter, header=0, names=range(width), index_col=False, low_memory=False,
            **rules, **more,
        )  # fmt: skip
    except pd.errors.ParserError:
        _check_quotes(text, separator, first_row)
        raise
    if len(frame) != n_lines:
        _check_quotes(text, separator, first_row)
    return frame.set_axis(pd.RangeIndex(first_row, first_row + len(frame)))


def split(text: str, separator: str, first_row: int = 1, quote: str = '"') -> list[Row]:
    """The cells of each row, as text."""
    width = max(_widths(text.replace('"', "_"), separator)) + 1  # as if nothing were quoted
    frame = parse(text, separator, first_row, width, dtype=object, quotechar=quote)
    rows = zip(frame.to_numpy().tolist(), chain(_widths(text, separator), repeat(0)), strict=False)
    return [cells[: max(n, extent(cells)) if any(cells[n:]) else n] for cells, n in rows]


def _widths(text: str, separator: str, trailing: str = "") -> Iterator[int]:
    for line in re.sub('"[^"]*"', "_", text).split("\n"):
        yield len(line.split()) if separator == " " else line.rstrip(trailing).count(separator) + 1


def _check_quotes(text: str, separator: str, first_row: int) -> None:
    """A quote that is never closed, or closed amid a later cell, would swallow rows."""
    ends = re.escape(separator)
    for cell in re.finditer(rf'(?<![^{ends}\n]) *"((?:[^"]|"")*+)("?)([^{ends}\n]*)', text):
        if not cell[2] or ("\n" in cell[1] and cell[3].strip()):
            number = first_row + text.count("\n", 0, cell.start())
            raise ValueError(
                f"Row {number} has a stray quote. "
                f"Correct it, or pass {spell('skip_rows', number)} if it is a title."
            ) from None


def _find_separator(file: TextFile, top: int, options: Options) -> str:
    """The first separator that leaves about the most text in cells of numbers or times."""
    with file.open() as text:
        filled = (line[:1000].strip("\n") for line in islice(text, top - 1, None) if line.strip())
        lines = list(islice(filled, 150))

    def score(separator: str) -> int:
        rows = [line.split(separator) for line in lines[len(lines) // 3 :]]
        if 2 * sum(len(row) > 1 for row in rows) <= len(rows):
            return 0
        cells = (cell.strip(" '\"") for row in rows[-50:] for cell in row)
        return sum(len(c) + 1 for c in cells if kind_of(c) not in (Kind.WORD, Kind.MISSING))

    scores = {each: score(each) for each in options.like.get("separator", "") + _SEPARATORS}
    best = next((each for each in scores if scores[each] > 0.75 * max(scores.values())), ",")
    # One column of decimal commas: its header, unlike its rows, has no comma.
    kinds = [kind_of(line.strip()) for line in lines]
    has_one_name = kinds[:1] == [Kind.WORD] and "," not in lines[0]
    is_one_column = has_one_name and set(kinds[1:]) <= {Kind.NUMBER, Kind.MISSING}
    return ";" if scores[","] and is_one_column else best
