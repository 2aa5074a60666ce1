"""What the rows above a table say of its times: the rate, and when it starts."""

import re
from contextlib import suppress
from itertools import pairwise

import numpy as np

from datc.readers.cells import ANY_DATE, Kind, is_unix, kind_of, numbers_in
from datc.readers.columns import seconds_in
from datc.readers.options import ReadOptions
from datc.readers.stamps import Spelling, Stamps

# The unit stands before or after the number: "(ms): 4" or "= 4 ms".
_AMOUNT = r"[ _]?(\([^)]*\)|\[[^]]*\]|(?:in )?(?:k?hz|ms|s)\b)?[\s:=\"']*(?:is |of )?"
_AMOUNT += r"(\d[\d:]*(?:[.,]\d+)?(?:e[-+]?\d+)?)[ \t(\[]*([a-zμ/]*)"
_PERIOD = re.compile(
    r"\b(?:(epoch(?:[ _]?(?:period|length|size))?|(?:log\w*[ _]?)?interval)|delta[ _]?[tx]|dt"
    rf"|(?:sampl|scan)\w*?[ _]?(?:interval|period)|time[ _]?(?:step|increment)){_AMOUNT}"
)
_RATE = re.compile(
    r"(?:(?:sampl|measure|acqui|scan|data|frame|update|output|abtast)"
    r"\w*?[ _]?(?:rate|freq[a-z]*\.?)"
    rf"|\b(?:fs|s?rate|sfreq|odr)(?=\W*(?:hz\W*)?\d)(?<!heart rate)(?<!baud rate)){_AMOUNT}"
)
_BARE_RATE = re.compile(r"(?:\bat|@|^frequency|^|[,(]) ?:? ?()(\d+(?:\.\d+)?) ?(k?hz)\b", re.M)
_THOUSANDS = re.compile(
    r"(?<![\d.,])([1-9]\d{0,2})(?:,| (?!\1 ))(\d{3})(?= ?(hz|s[ap/])|(?<=000)\b)"
)
_FILTER = re.compile(r"(filter|notch|pass\b|mains|line freq|cut.?off)(?!.*sampl).*")
_RATE_UNITS = {"khz": 1e3, "ks/s": 1e3, "ksa/s": 1e3, "mhz": 1e6, "ms/s": 1e6, "msa/s": 1e6}
_RATE_UNITS |= dict.fromkeys(
    ("", "hz", "hertz", "sps", "fps", "s/s", "sa/s", "samples", "samples/s", "samples/sec"), 1
)


def bare_start_and_rate(rows: list[list[str]]) -> tuple[int, str]:
    """Where two early rows hold only the columns' start and their rate, and those in words."""
    lone = [cells.pop() if len(cells := set(row) - {""}) == 1 else "" for row in rows[:30]]
    starts = [at for at, cell in enumerate(lone) if _is_start(cell)]
    for at in starts if len(starts) == 1 and len(rows) > starts[0] + 3 else ():
        for other in at + 1, at - 1:
            if other in range(len(lone)) and kind_of(lone[other]) is Kind.NUMBER:
                start, rate = numbers_in([lone[at]]), numbers_in([lone[other]]).sum()
                if 0 < rate <= 1e5:
                    said = start[0] / is_unix(start) if len(start) else lone[at]
                    return min(at, other), f"start {said}\nrate {rate}"
    return 0, ""


def _is_start(cell: str) -> bool:
    if kind_of(cell) is Kind.NUMBER:
        return bool(is_unix(numbers_in([cell])))
    return kind_of(cell) is Kind.DATE and ":" in cell


def as_text(titles: list[list[str]]) -> str:
    """A line for each row. Where names stand over their values, also one for each such pair."""
    lines = [" ".join(row)[:2000] for row in titles]
    for (names, cells), line in zip(pairwise(titles), lines, strict=False):
        if 1 < len(names) == len(cells) and not re.search(r"\d", line):
            lines += map(" ".join, zip(names[:100], cells, strict=False))
    return "\n".join(lines)


def stated_rate(titles: str) -> float | None:
    """Rows a second. The length of an epoch counts before the rate of the samples within it."""
    text = re.sub(r"(\S+ \w+)/sample", r"sample interval \1", _FILTER.sub("", titles.casefold()))
    text = _THOUSANDS.sub(r"\1\2", text)
    for needs_unit, before, number, after in _PERIOD.findall(text):
        size, unit = _number(number), before.strip("[]()") or after
        seconds = 1.0 if ":" in number else seconds_in(unit, 0 if needs_unit or size > 1 else 1)
        if size * seconds:
            return 1 / (size * seconds)
    for before, number, after in _RATE.findall(text) or _BARE_RATE.findall(text):
        size, unit = _number(number), before.strip("[]()").removeprefix("in ") or after
        if size and (seconds := ":" in number or (unit not in _RATE_UNITS and seconds_in(unit, 0))):
            return 1 / (size * seconds)  # loggers say "sample rate: 10 s"
        if size and unit in _RATE_UNITS:
            return size * _RATE_UNITS[unit]
    return None


def _number(text: str) -> float:
    """Also the seconds in 00:01:30."""
    return float(np.polyval(numbers_in(text.split(":")), 60))


def stated_times(titles: str, seconds: np.ndarray, options: ReadOptions) -> Stamps:
    """The times so many seconds after the start that the titles give, or else after 0."""
    said = " ".join(re.findall(r"(?im)\b(?:start|begin).*", titles))
    if (unix := re.search(r"\b\d{10}\b(\.\d+)?", said)) and is_unix(numbers_in([unix[0]])):
        return Stamps(float(unix[0]) + seconds)
    date = re.search(rf"(?i)(?<![\d.])(?:{ANY_DATE})(?![\d/-])", said)
    clock = re.search(r"(?i)(?<!\d)\d\d?:\d\d(:\d\d(\.\d+)?)?( [ap]m)?", said)
    if date and clock:
        if options.day_first is None and (form := re.search(r"(?i)\b([dm])\1?\W[dm]+\Wyy", titles)):
            options = options.but(day_first=form[1] in "dD")
        spelling = Spelling(start := [f"{date[0]} {clock[0]}"], options)
        # Only windows by the calendar are worth a question about the order of day and month.
        with suppress(*[ValueError] * (not options.has_calendar_window)):
            first = spelling.settle(spelling.parse(start), lambda _: ("The title", start[0])).wall
            return Stamps(first + np.rint(seconds * 1e6).astype("m8[us]"))
    return Stamps(seconds, noun="seconds")
