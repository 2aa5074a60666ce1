"""Delimited text, plain or gzipped, as a table."""

import csv
import gzip
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from os.path import splitext
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from datc._support.text import encoding_of
from datc._support.wording import spell
from datc.data.limits import check_padding
from datc.readers import refusals
from datc.readers.cells import Kind, is_missing, kind_of
from datc.readers.options import ReadOptions
from datc.readers.table import RawTable, Row

_BLOCK = 2**22
_SEPARATORS = "\t;|, "  # a comma may be a decimal mark and a space part of a date: they come last
_NOT_READ = "It is {}, in a format that is not read. Save it as CSV, Excel, Parquet, .npy or .mat, "
_NOT_READ += "with the suffix of that format."


def format_suffix(path: Path) -> str:
    """The lower-case suffix, under any ``.gz``."""
    return splitext(path.name.lower().removesuffix(".gz"))[1]


class TextFile:
    """A text file that is within the limits of size, and its encoding."""

    def __init__(self, path: Path, options: ReadOptions, notes: list[str]) -> None:
        self.path, self.n_lines = path, 1
        self._open: Any = gzip.open if path.suffix.lower() == ".gz" else open
        stored, n_bytes = path.stat().st_size, 0
        refusals.check_bytes(stored, stored)
        telling = b""  # the start, and the first blocks that show an encoding by not being ASCII
        with self._open(path, "rb") as file:
            while block := file.read(2**18) + file.readline(refusals.MAX_LINE_BYTES):
                if b"\r" not in block:
                    fix = "Save it with a row for each time step."
                    refusals.check_limit(
                        len(block), refusals.MAX_LINE_BYTES, "A line is", "bytes", fix
                    )
                for end in filter(block.__contains__, b"\r\n"):  # at worst, twice the lines
                    self.n_lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == end))
                refusals.check_bytes(n_bytes := n_bytes + len(block), stored)
                if not telling or (len(telling) < 2**20 and not block.isascii()):
                    telling += block if 0 not in telling else b""
        self.encoding = options.encoding or encoding_of(telling) or "utf-8"
        if not options.encoding and not self.encoding.startswith(("utf", "UTF", "ascii")):
            self.encoding = options.like.get("encoding", self.encoding)
            notes.append(f"encoding {self.encoding}")
        with self.open(errors="replace") as text:
            start = text.read(2000)
        self.has_single_quotes = bool(re.match(r"('[^'\n]*'[,;\t])+'[^'\n]*'\n", start))
        ends = re.match(r".*([;,])\n(?:.*\1\n){2}", start)
        self.end_mark = ends[1] if ends else ""
        controls = set(re.findall(r"[\0-\x08\x0e-\x1a]", start))  # text may have a stray one
        if len(controls) > 3 or start.count("\0") > 2 + len(start) / 25 or start[:4] == "%PDF":
            raise ValueError(_NOT_READ.format(f"a binary {format_suffix(path)}".strip() + " file"))
        if re.match(r"\s*[\[{]\s*[\[{\"]", start):
            raise ValueError("It is JSON. Save it uncompressed, with the suffix .json.")
        if re.match(r"(?!<\w+>[,;\t])\s*<[?!a-zA-Z]\w*[\s>]", start):
            raise ValueError(_NOT_READ.format("XML or HTML"))

    def open(self, errors: str = "strict") -> IO[str]:
        try:
            return self._open(self.path, "rt", encoding=self.encoding, errors=errors)
        except LookupError:
            fix = f"Pass a name such as {spell('encoding', 'cp1252')}."
            raise ValueError(f"Unknown encoding {self.encoding!r}. {fix}") from None


class TextTable(RawTable):
    def __init__(self, path: Path, options: ReadOptions, notes: list[str]) -> None:
        self.file = TextFile(path, options, notes)
        top = (options.skip_rows or 0) + 1
        self.separator = options.separator or _find_separator(self.file, top, options)
        self.usual_decimal = "," if self.separator == ";" else "."
        is_named_so = bool(re.search(r"_(TRAIN|TEST)\b", path.name))
        self.is_archive = is_named_so if is_named_so == (format_suffix(path) != ".csv") else None
        self.n_rows = self.file.n_lines
        self.find_data(self._rows(top), options, notes)

    def _blocks(self, first_row: int, size: int) -> Iterator[str]:
        """Whole rows, about `size` characters at a time. The last block is never a small rest."""
        with self.file.open() as text:
            next(islice(text, first_row - 1, first_row - 1), None)  # skips the lines above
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
                block = re.sub(r"(?m)^# .*", "", block) if self.separator == " " else block
                if starts := "|".join(map(re.escape, self.title_starts)):
                    again = rf"\n(?:{starts})(?![^{re.escape(self.separator)}\n]).*"
                    block = re.sub(again, "\n", f"\n{block}")[1:]
                if self.file.end_mark not in ("", self.separator):
                    block = block.replace(f"{self.file.end_mark}\n", "\n")
                yield block.replace("'", '"') if self.file.has_single_quotes else block
                block = following

    def _rows(self, number: int) -> Iterator[tuple[int, Row]]:
        """The cells as text, by the lines that their rows start on. Only detection needs them."""
        for block in self._blocks(number, 2**15):
            _check_quotes(block, self.separator, number)
            lines: Iterable[str] = io.StringIO(block)
            lines = (" ".join(line.split()) for line in lines) if self.separator == " " else lines
            reader, n_read = csv.reader(lines, delimiter=self.separator, skipinitialspace=True), 0
            for cells in reader:
                yield number + n_read, cells
                n_read = reader.line_num
            number += n_read

    def widest(self, rest: Iterator[tuple[int, Row]]) -> int:
        """Counting separators is far quicker than splitting the `rest`."""
        blocks, mark = self._blocks(self.first_row, _BLOCK), self.separator
        lines = (
            line
            for block in blocks
            for line in re.sub('"[^"]*"', "_", block.replace('""', "")).split("\n")
        )
        if mark == " ":
            return max(len(line.split()) for line in lines)
        return max(line.rstrip(f" {mark}").count(mark) for line in lines) + 1

    def frames(self, texts: list[int], numbers: list[int], decimal: str) -> Iterator[pd.DataFrame]:
        width, number = len(self.names), self.first_row
        words = {row[c] for row in self.sample for c in numbers if not row[c][-1:].isdigit()}
        gaps = dict.fromkeys(numbers, ("", "NA", "NaN", *filter(is_missing, words)))
        # Without ids or times, only the first column's text tells a row of NA from a blank row.
        blanks = dict.fromkeys([width] if texts else [min(numbers), width], ("",))
        # Under a full header, pandas pads short rows however the block starts.
        header = self.separator.join(map(str, range(width + 1)))
        # Each column of a block has a fixed cost, which any `dtype` doubles.
        how, kind = ("converters", str) if width > 1000 else ("dtype", object)
        for block in self._blocks(number, min(max(_BLOCK, 3500 * width), 32 * _BLOCK)):
            n_lines = block.count("\n") + (not block.endswith("\n"))
            check_padding(n_lines * width, len(block) / 2, refusals.LONG_ROW)
            try:
                frame = pd.read_csv(
                    io.BytesIO(f"{header}\n{block}".encode()),
                    sep=r"\s+" if self.separator == " " else self.separator,
                    header=0, names=range(width + 1), usecols=[*texts, *numbers, width],
                    **{how: dict.fromkeys(texts, kind)}, na_values=gaps | blanks, decimal=decimal,
                    keep_default_na=False, skip_blank_lines=False, skipinitialspace=True,
                    index_col=False, low_memory=False,
                )  # fmt: skip
            except pd.errors.ParserError:
                _check_quotes(block, self.separator, number)
                raise
            if len(frame) != n_lines:
                _check_quotes(block, self.separator, number)
            yield frame.set_axis(pd.RangeIndex(number, number := number + len(frame)))


def _check_quotes(text: str, separator: str, first_row: int) -> None:
    """A quote that is never closed, or closed amid a later cell, would swallow rows."""
    ends = re.escape(separator)
    for cell in re.finditer(rf'(?<![^{ends}\n]) *"((?:[^"]|"")*+)("?)([^{ends}\n]*)', text):
        if not cell[2] or ("\n" in cell[1] and cell[3].strip()):
            number = first_row + text.count("\n", 0, cell.start())
            fix = f"Correct it, or pass {spell('skip_rows', number)} if it is a title."
            raise ValueError(f"Row {number} has a stray quote. {fix}") from None


def _find_separator(file: TextFile, top: int, options: ReadOptions) -> str:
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
    if best == " " and " " not in lines[0]:  # the header shows that spaces lie within cells
        best = next((each for each in scores if all(each in line for line in lines)), best)
    # One column of decimal commas: its header, unlike its rows, has no comma.
    kinds = [kind_of(line.strip()) for line in lines]
    has_one_name = kinds[:1] == [Kind.WORD] and "," not in lines[0]
    is_one_column = has_one_name and set(kinds[1:]) <= {Kind.NUMBER, Kind.MISSING}
    return ";" if scores[","] and is_one_column else best
