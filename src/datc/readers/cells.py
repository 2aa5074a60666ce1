"""What the text of one cell is: missing, a number, an amount, a date, a time of day or a word."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import IntEnum

import numpy as np

from datc._support.wording import spell

Kind = IntEnum("Kind", "MISSING NUMBER AMOUNT DATE CLOCK WORD")  # an amount has a unit

BLANKS = frozenset(["", "na", "n/a", "n.a.", "nan", "null", "none", "<na>", "#n/a", "?", "-", "--"])
# These are gaps among numbers, but may well be labels. From "#" on they are spreadsheets' errors.
_GAP = re.compile(
    r"un(available|known|defined)|missing|no ?data|not available|n[/.]?[dev]\.?|nil|nat|[-–—.:*]+"
    r"|#\S*[!?]|#n/?[dv]|#+|err:\d+"
)
MONTH = r"(?:(?:jan|feb)(?:r?uary)?|march|april|june|july|august|(?:sept|nov|dec)ember|october"
MONTH += r"|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)"
WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?"
COMPACT_DAY = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
# {a} and {b} are the day and the month, in an order that the column decides.
DATES = (
    *(form.replace("-", mark) for form in ("%Y-%m-%d", "{a}-{b}-%Y") for mark in "-/. "),
    *("{a}/{b}/%y", "{a}.{b}.%y", "%Y-%m", "%Y/%m", "%m/%Y", "%Y+%j", "%G-W%V", "%GW%V"),
    *(f"{day}%b{mark}%{year}" for mark in "- " for day in (f"%d{mark}", "") for year in "Yy"),
    *(f"%Y%m%d{mark}{clock}" for mark in ("", *":T_ ") for clock in ("%H", "%H%M", "%H%M%S")),
    *("%Y-%b-%d", "%Y-%b", "%b %d, %Y", "%Y%m%dT%H%M%SZ", "%Y%m%d", "%Y%m"),
)
# What the parts of a format look like. The longest come first.
_PARTS = {"%Y%m%d": COMPACT_DAY, "%Y%m": r"(?:19|20)\d\d(?:0[1-9]|1[0-2])"}
_PARTS |= {"%[YG]": r"(?:1[6-9]|2[0-2])\d\d", "%b": MONTH, "%H": r"(?:[01]\d|2[0-4])"}
_PARTS |= {"%[MS]": r"[0-5]\d", "%[yV]": r"\d\d", "%j": r"\d{1,3}", "%[md]|{[ab]}": r"\d\d?"}
ANY_DATE = "|".join(f"({form})" for form in DATES).replace("+", r"\+").replace(".", r"\.")
for _part, _looks in _PARTS.items():
    ANY_DATE = _looks.join(re.split(_part, ANY_DATE))
_DATE = re.compile(rf"({ANY_DATE}|\d\d?-\d\d?-\d\d)([T ,]+\d\d?:.*)?", re.I)
_CLOCK = re.compile(r"(\d+ days? )?\d{1,4}:\d\d(\.\d+|:\d\d([.,]\d+)?)?( ?[ap]m)?", re.I)
_RANGE = re.compile(
    r"(\d.{3,30}?) (?:[-–]|to|bis) \d.{3,40}|(\d{4}-.{5,30})/\d{4}-.+"
    r"|(.{0,11}?\d\d?:\d\d)[-–](?:.{8,11})?\d\d?:\d\d"
    r"|(\d.{15,40}?)(?: ?\[[\w/+-]+\]| \(?[A-Z]{2,3}T\)?)"
)
_WEEKDAY = re.compile(rf"^{WEEKDAY},? +(?=.*\d\D+\d{{4}}|\d{{4}}\D\d)", re.I)
_YEAR_LAST = re.compile(rf"^({MONTH}) +(\d\d?) (\d\d?:\S+) (?:[a-z]{{3,4}} )?(\d{{4}})$", re.I)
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
_DIGITS_ALIKE = str.maketrans("123456789", "0" * 9)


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


def kinds_in(cells: Sequence[str]) -> Counter[Kind]:
    """Of the cells that differ only in their digits, one stands for all, which is far quicker."""
    shapes = "\0".join(cells).translate(_DIGITS_ALIKE).split("\0")
    examples = dict(zip(shapes, cells, strict=False))
    kinds = {shape: kind_of(cell) for shape, cell in examples.items()}
    return Counter([kinds.get(shape, Kind.WORD) for shape in shapes])


def start_of(cell: str) -> str:
    """The start of a range of times or of a quarter, or a time less its weekday and zone's name."""
    if cell[:1].isalpha():
        cell = _YEAR_LAST.sub(r"\2 \1 \4 \3", _WEEKDAY.sub("", cell))
    if "Q" in cell and (quarter := re.fullmatch(r"(\d{4})[- ]?Q([1-4])", cell)):
        return f"{quarter[1]}-{3 * int(quarter[2]) - 2:02}"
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


def parse_number(cell: str, decimal: str, unit: str = "") -> float:
    """The value of a cell: NaN if it is missing, and infinity if it is no number."""
    text, found = split_unit(cell) if unit else (cell, "")
    text = _with_sign_first(text if found == unit else cell)
    if _GROUPED[decimal].fullmatch(text):
        text = re.sub(rf"[^-\d{decimal}]", "", text)
    elif not text[-1:].isdigit() and is_missing(text):
        return math.nan
    try:
        return math.inf if decimal == "," and "." in text else float(text.replace(decimal, "."))
    except ValueError:
        return math.inf


def numbers_in(cells: Iterable[str], only_finite: bool = True) -> np.ndarray:
    """The values before the decimal mark is known, so each by its own last mark."""
    texts = (split_unit(cell)[0] for cell in cells)
    numbers = np.array([parse_number(text, max(".,", key=text.rfind)) for text in texts])
    return numbers[np.isfinite(numbers)] if only_finite else numbers


def is_even(numbers: np.ndarray) -> bool:
    """Whether three or more numbers rise by equal steps."""
    steps = np.diff(numbers)
    return len(steps) >= 2 and steps[0] > 0 and bool(np.allclose(steps, steps[0], rtol=0.02))


def is_unix(numbers: np.ndarray) -> float:
    """If the numbers could be Unix times from 1999 on, how many make a second; else 0."""
    low, high = numbers.min(initial=np.inf), numbers.max(initial=-np.inf)
    return next((n for n in (1, 1e3, 1e6, 1e9) if 9e8 < low / n <= high / n < 4e9), 0)


def decimal_mark(cells: Iterable[str], usual: str, remembered: str | None) -> str | None:
    """The decimal mark that most cells show, if any. The `usual` one settles ``1,234``."""
    votes, doubtful = Counter[str](), ""
    for cell in filter(_NUMBER.fullmatch, (split_unit(cell)[0] for cell in cells)):
        mark = max(".,", key=cell.rfind) if "." in cell or "," in cell else ""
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
