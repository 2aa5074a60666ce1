"""What the text of one cell is: missing, a number, an amount, a date, a time of day or a word."""

import math
import re
from collections.abc import Iterable
from enum import Enum, auto

from datc.data.wording import spell

BLANKS = frozenset(["", "na", "n/a", "n.a.", "nan", "null", "none", "<na>", "#n/a", "?", "-", "--"])
# These are gaps among numbers, but may well be labels. From "#" on they are spreadsheets' errors.
_GAP = re.compile(
    r"un(available|known|defined)|missing|no ?data|not available|n[/.]?[dev]\.?|nil|nat|[-–—.:*]+"
    r"|#\S*[!?]|#n/?[dv]|#+|err:\d+"
)
MONTH = (
    r"(?:(?:jan|febr?)(?:uary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|(?:sept?|nov|dec)(?:ember)?|oct(?:ober)?)"
)
COMPACT_DAY = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
_YEAR = r"(?:1[6-9]|2[0-2])\d\d"
_NUMBER = re.compile(
    r"[-+−]?(\d+|\d*[.,]\d+|\d+\.|\d{1,3}([.,'’\s])\d{3}(\2\d{3})*((?!\2)[.,]\d+)?)(e[-+]?\d+)?",
    re.I,
)
_PRICE = re.compile(r"([-−(]?)([A-Z]{0,2}[$€£¥₹]|[A-Z]{3}(?= [-\d]+[.,]))\s?(-?[\d.,]+)\)?")
_MEASURE = re.compile(
    r"([-+−]?\d[\d.,'’\s]*?)(\s?[%‰°$€£]\S{0,5}|\s[^\W\d]\S{0,7}|[a-zA-Zµ][a-zA-Z/²³]+|[WVmsg])"
)
_CLOCK = re.compile(r"(\d+ days? )?\d{1,4}:\d\d(\.\d+|:\d\d([.,]\d+)?)?( ?[ap]m)?", re.I)
_DATE = re.compile(
    rf"({_YEAR}[-/.]\d\d?([-/.]\d\d?)?|\d\d?([-/.])\d\d?\3(\d\d|{_YEAR})|\d\d?/{_YEAR}"
    rf"|(\d\d?[- ])?{MONTH}[- ](\d\d?, )?(\d\d|{_YEAR})|{COMPACT_DAY}([:T_ ]\d+Z?)?)"
    r"([T ,]+\d\d?:.*)?",
    re.I,
)
_RANGE = re.compile(
    r"(\d.{3,30}?) (?:[-–]|to|bis) \d.{3,40}|(.{0,11}?\d\d?:\d\d)[-–]\d\d?:\d\d|(\d{4}-.+)/\d{4}-.+"
)
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}([,'’\s]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([.'’\s]\d{3})+(,\d*)?"),
}
_EITHER_MARK = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")


class Kind(Enum):
    MISSING = auto()
    NUMBER = auto()
    AMOUNT = auto()  # a number with a unit or a currency
    DATE = auto()
    CLOCK = auto()
    WORD = auto()


def is_missing(cell: str) -> bool:
    text = cell.strip().lower()
    return text in BLANKS or bool(_GAP.fullmatch(text))


def kind_of(cell: str) -> Kind:
    if _NUMBER.fullmatch(cell):
        return Kind.NUMBER
    if is_missing(cell):
        return Kind.MISSING
    if _DATE.fullmatch(start := start_of(cell)):
        return Kind.DATE
    if _CLOCK.fullmatch(start):
        return Kind.CLOCK
    return Kind.AMOUNT if split_unit(cell)[1] else Kind.WORD


def start_of(cell: str) -> str:
    """The start of a range of times. 10:00-05:00 after a date is a UTC offset instead."""
    if not (match := _RANGE.fullmatch(cell)):
        return cell
    start = match[match.lastindex or 0]
    return cell if match[2] and re.match(r"\d{4}-", start) else start


def split_unit(cell: str) -> tuple[str, str]:
    """The number and the unit of ``12 kWh`` or ``-$0.26``. Any other cell has no unit."""
    if match := _PRICE.fullmatch(cell):
        number, unit = "-" * len(match[1]) + match[3], match[2]
    elif len(cell) < 50 and (match := _MEASURE.fullmatch(cell)):
        number, unit = match[1].strip(), match[2].strip()
    return (number, unit) if match and _NUMBER.fullmatch(number) else (cell, "")


def parse_number(cell: str, decimal: str) -> float:
    """The value of a cell, NaN if it is missing. Raises ValueError for anything else."""
    text = cell.strip().replace("−", "-")
    if _GROUPED[decimal].fullmatch(text):
        text = re.sub(rf"[^-\d{decimal}]", "", text)
    elif is_missing(text):
        return math.nan
    elif decimal == "," and "." in text:
        raise ValueError(cell)
    return float(text.replace(decimal, "."))


def rough_number(cell: str) -> float:
    """The value of a cell before the decimal mark is known, or NaN."""
    try:
        return parse_number(cell, "," if cell.rfind(",") > cell.rfind(".") else ".")
    except ValueError:
        return math.nan


def decimal_mark(cells: Iterable[str], usual: str, remembered: str | None) -> str | None:
    """The decimal mark that most cells show, or None if they have none.

    `usual` is the mark that goes with the file's separator. It settles ``1,234``.
    """
    votes = {".": 0, ",": 0}
    doubtful, has_whole = "", False
    for cell, _ in map(split_unit, map(str.strip, cells)):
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
    if remembered or mark == usual or (mark == "." and not has_whole):
        return remembered or mark
    raise ValueError(
        f"The {mark!r} in {doubtful!r} could mark decimals or thousands. "
        f"Name the decimal mark: {spell('decimal', '.')} or {spell('decimal', ',')}"
    )
