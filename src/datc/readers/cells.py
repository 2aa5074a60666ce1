"""What the text of one cell is: missing, a number, an amount, a date, a time of day or a word."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from enum import IntEnum

import numpy as np

from datc.data.wording import spell

Kind = IntEnum("Kind", "MISSING NUMBER AMOUNT DATE CLOCK WORD")  # an amount has a unit

BLANKS = frozenset(["", "na", "n/a", "n.a.", "nan", "null", "none", "<na>", "#n/a", "?", "-", "--"])
# These are gaps among numbers, but may well be labels. From "#" on they are spreadsheets' errors.
_GAP = re.compile(
    r"un(available|known|defined)|missing|no ?data|not available|n[/.]?[dev]\.?|nil|nat|[-–—.:*]+"
    r"|#\S*[!?]|#n/?[dv]|#+|err:\d+"
)
MONTH = r"(?:(?:jan|feb)(?:r?uary)?|march|april|june|july|august|(?:sept|nov|dec)ember|october"
MONTH += r"|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)"
COMPACT_DAY = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
_YEAR, _HOUR = r"(?:1[6-9]|2[0-2])\d\d", r"(?:[01]\d|2[0-4])"
# {s} is the separator. {a} and {b} are the day and the month, in an order that the column decides.
DATES = {
    rf"{_YEAR}([-/.])\d\d?[-/.]\d\d?": "%Y{s}%m{s}%d",
    rf"\d\d?([-/.])\d\d?[-/.]{_YEAR}": "{a}{s}{b}{s}%Y",
    r"\d\d?([/.])\d\d?[/.]\d\d": "{a}{s}{b}{s}%y",
    rf"{_YEAR}([-/])\d\d?": "%Y{s}%m",
    rf"{_YEAR}(\+)\d{{1,3}}": "%Y+%j",
    rf"\d\d?(/){_YEAR}": "%m/%Y",
    rf"{_YEAR}(-){MONTH}-\d\d?": "%Y-%b-%d",
    rf"{_YEAR}(-){MONTH}": "%Y-%b",
    rf"\d\d?([- ]){MONTH}[- ]{_YEAR}": "%d{s}%b{s}%Y",
    rf"\d\d?([- ]){MONTH}[- ]\d\d": "%d{s}%b{s}%y",
    rf"{MONTH}( )\d\d?, {_YEAR}": "%b %d, %Y",
    rf"{MONTH}([- ]){_YEAR}": "%b{s}%Y",
    rf"{MONTH}([- ])\d\d": "%b{s}%y",
    rf"{COMPACT_DAY}([:T_ ]?){_HOUR}": "%Y%m%d{s}%H",
    rf"{COMPACT_DAY}([:T_ ]?){_HOUR}[0-5]\d": "%Y%m%d{s}%H%M",
    rf"{COMPACT_DAY}([:T_ ]?){_HOUR}[0-5]\d[0-5]\d": "%Y%m%d{s}%H%M%S",
    rf"{COMPACT_DAY}(T)\d{{6}}Z": "%Y%m%dT%H%M%SZ",
    rf"{COMPACT_DAY}()": "%Y%m%d",
    r"(?:19|20)\d\d(?:0[1-9]|1[0-2])()": "%Y%m",
}
_DATE = re.compile(rf"({'|'.join(DATES)}|\d\d?-\d\d?-\d\d)([T ,]+\d\d?:.*)?", re.I)
_CLOCK = re.compile(r"(\d+ days? )?\d{1,4}:\d\d(\.\d+|:\d\d([.,]\d+)?)?( ?[ap]m)?", re.I)
_RANGE = re.compile(
    r"(\d.{3,30}?) (?:[-–]|to|bis) \d.{3,40}|(\d{4}-.{5,30})/\d{4}-.+"
    r"|(.{0,11}?\d\d?:\d\d)[-–](?:.{8,11})?\d\d?:\d\d"
)
_NUMBER = re.compile(
    r"[-+−]?(\d+|\d*[.,]\d+|\d+\.|\d{1,3}([.,'’\s])\d{3}(\2\d{3})*((?!\2)[.,]\d+)?)(e[-+]?\d+)?",
    re.I,
)
_PRICE = re.compile(r"([-−(]?)([A-Z]{0,2}[$€£¥₹]|[A-Z]{3}(?= [-\d]+[.,]))\s?(-?[\d.,]+)\)?")
_MEASURE = re.compile(
    r"([-+−]?\d[\d.,'’\s]*?)(\s?[%‰°$€£]\S{0,5}|\s[^\W\d]\S{0,7}|[a-zA-Zµ][a-zA-Z/²³]+|[WVmsg])"
)
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}([,'’\s]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([.'’\s]\d{3})+(,\d*)?"),
}
_EITHER_MARK = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")


def _with_sign_first(cell: str) -> str:
    """Accountants write -1.5 as (1.5) or 1.5-."""
    is_negative = cell[-1:] in (")", "-") and re.fullmatch(r"\(([\d.,]+)\)|([\d.,]+)-", cell)
    return "-" + cell.strip("()-") if is_negative else cell.replace("−", "-")


def is_missing(cell: str) -> bool:
    return cell.lower() in BLANKS or bool(_GAP.fullmatch(cell.lower()))


def kind_of(cell: str) -> Kind:
    if _NUMBER.fullmatch(cell) or _NUMBER.fullmatch(_with_sign_first(cell)):
        return Kind.NUMBER
    if is_missing(cell):
        return Kind.MISSING
    if _DATE.fullmatch(start := start_of(cell)):
        return Kind.DATE
    if _CLOCK.fullmatch(start):
        return Kind.CLOCK
    return Kind.AMOUNT if split_unit(cell)[1] or re.match(r"[<>~] ?\d", cell) else Kind.WORD


def start_of(cell: str) -> str:
    """The start of a range of times, or else the cell."""
    return match[match.lastindex or 0] if (match := _RANGE.fullmatch(cell)) else cell


def split_unit(cell: str) -> tuple[str, str]:
    """The number and the unit of ``12 kWh`` or ``-$0.26``. Any other cell has no unit."""
    if cell[:1].isdigit() and cell[-1].isdecimal() and " " not in cell:
        return cell, ""
    if match := _PRICE.fullmatch(cell):
        number, unit = "-" * len(match[1]) + match[3], match[2]
    elif len(cell) < 50 and (match := _MEASURE.fullmatch(cell)):
        number, unit = match[1].strip(), match[2].strip()
    return (number, unit) if match and _NUMBER.fullmatch(number) else (cell, "")


def parse_number(cell: str, decimal: str) -> float:
    """The value of a cell, NaN if it is missing. Raises ValueError for anything else."""
    text = _with_sign_first(cell)
    if _GROUPED[decimal].fullmatch(text):
        text = re.sub(rf"[^-\d{decimal}]", "", text)
    elif not text[-1:].isdigit() and is_missing(text):
        return math.nan
    elif decimal == "," and "." in text:
        raise ValueError(cell)
    return float(text.replace(decimal, "."))


def rough_number(cell: str) -> float:
    """The value of a cell before the decimal mark is known, or NaN."""
    with suppress(ValueError):
        return parse_number(cell, "," if cell.rfind(",") > cell.rfind(".") else ".")
    return math.nan


def numbers_in(cells: Iterable[str]) -> np.ndarray:
    numbers = np.array([rough_number(split_unit(cell)[0]) for cell in cells])
    return numbers[np.isfinite(numbers)]


def is_even(numbers: np.ndarray) -> bool:
    """Whether three or more numbers rise by equal steps."""
    steps = np.diff(numbers)
    return len(steps) >= 2 and steps[0] > 0 and bool(np.allclose(steps, steps[0], rtol=0.02))


def decimal_mark(cells: Iterable[str], usual: str, remembered: str | None) -> str | None:
    """The decimal mark that most cells show, if any. The `usual` one settles ``1,234``."""
    votes, doubtful = Counter[str](), ""
    for cell in filter(_NUMBER.fullmatch, (split_unit(cell)[0] for cell in cells)):
        mark = "," if cell.rfind(",") > cell.rfind(".") else "." if "." in cell else ""
        if _EITHER_MARK.fullmatch(cell):
            doubtful = doubtful or cell
        else:
            votes[",.".replace(mark, "") if mark and cell.count(mark) > 1 else mark] += 1
    if votes["."] or votes[","] or not doubtful:
        return max(".,", key=votes.__getitem__) if votes["."] or votes[","] else None
    mark = doubtful[-4]
    if remembered or mark == usual or (mark == "." and not votes[""]):
        return remembered or mark
    raise ValueError(
        f"The {mark!r} in {doubtful!r} could mark decimals or thousands. "
        f"Name the decimal mark: {spell('decimal', '.')} or {spell('decimal', ',')}"
    )
