"""What the text of one cell is: missing, a number, a date, a time of day or a word."""

import math
import re
from collections.abc import Iterable
from enum import Enum, auto

from datc.data.wording import spell

MISSING = frozenset(
    ["", "na", "n/a", "n.a.", "nan", "null", "none", "<na>", "#n/a", "#nv", "?", "-", "--", "–"]
)
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_YEAR = r"(?:1[6-9]|2[0-2])\d\d"
_NUMBER = re.compile(
    r"[-+−]?(\d+|\d*[.,]\d+|\d+\.|\d{1,3}([.,'’\s])\d{3}(\2\d{3})*((?!\2)[.,]\d+)?)(e[-+]?\d+)?",
    re.I,
)
_CLOCK = re.compile(r"\d{1,2}:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?", re.I)
_DATE = re.compile(
    rf"({_YEAR}[-/.]\d\d?([-/.]\d\d?)?|\d\d?([-/.])\d\d?\3(\d\d|{_YEAR})|\d\d?/{_YEAR}"
    rf"|(\d\d?[- ])?{MONTH}[- ](\d\d?, )?(\d\d|{_YEAR}))([T ,]+\d\d?:.*)?",
    re.I,
)
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}([,'’\s]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([.'’\s]\d{3})+(,\d*)?"),
}
_EITHER_MARK = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")


class Kind(Enum):
    MISSING = auto()
    NUMBER = auto()
    DATE = auto()
    CLOCK = auto()
    WORD = auto()


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in MISSING


def kind_of(cell: str) -> Kind:
    if is_missing(cell):
        return Kind.MISSING
    if _NUMBER.fullmatch(cell):
        return Kind.NUMBER
    if _DATE.fullmatch(cell):
        return Kind.DATE
    return Kind.CLOCK if _CLOCK.fullmatch(cell) else Kind.WORD


def parse_number(cell: str, decimal: str) -> float:
    """The value of a cell, NaN if it is missing. Raises ValueError for anything else."""
    try:
        if decimal == ".":
            return float(cell)
        if "." not in cell:
            return float(cell.replace(",", "."))
    except ValueError:
        pass
    if is_missing(cell):
        return math.nan
    text = cell.strip().replace("−", "-")
    if _GROUPED[decimal].fullmatch(text):
        text = re.sub(rf"[^-\d{decimal}]", "", text)
    elif decimal == "," and "." in text:
        raise ValueError(cell)
    return float(text.replace(decimal, "."))


def rough_number(cell: str) -> float:
    """The value of a cell before the decimal mark is known, or NaN."""
    try:
        return parse_number(cell, "," if cell.rfind(",") > cell.rfind(".") else ".")
    except ValueError:
        return math.nan


def decimal_mark(cells: Iterable[str], usual: str) -> str | None:
    """The decimal mark that most cells show, or None if they have none.

    `usual` is the mark that goes with the file's separator. It settles ``1,234``.
    """
    votes = {".": 0, ",": 0}
    doubtful, has_whole = "", False
    for cell in map(str.strip, cells):
        if not _NUMBER.fullmatch(cell):
            continue
        marks = [character for character in cell if character in ".,"]
        if not marks:
            has_whole = True
        elif _EITHER_MARK.fullmatch(cell):
            doubtful = doubtful or cell
        elif marks.count(marks[-1]) > 1:
            votes["," if marks[-1] == "." else "."] += 1
        else:
            votes[marks[-1]] += 1
    if any(votes.values()):
        return max(votes, key=votes.__getitem__)
    if not doubtful:
        return None
    mark = doubtful[-4]
    if mark == usual or (mark == "." and not has_whole):
        return mark
    raise ValueError(
        f"The {mark!r} in {doubtful!r} could mark decimals or thousands. "
        f"Name the decimal mark: {spell('decimal', '.')} or {spell('decimal', ',')}"
    )
