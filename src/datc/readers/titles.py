"""What the rows above a table say of its times: the rate, and when it starts."""

import re
from contextlib import suppress

import numpy as np

from datc.readers.cells import ANY_DATE, Kind, is_unix, kind_of, numbers_in
from datc.readers.columns import seconds_in
from datc.readers.options import ReadOptions
from datc.readers.stamps import Spelling, Stamps

# The unit stands before or after the number: "(ms): 4" or "= 4 ms".
_AMOUNT = r"[ _]?(\([^)]*\)|\[[^]]*\]|(?:in )?(?:k?hz|ms|s)\b)?[\s:=\"']*(?:is |of )?"
_AMOUNT += r"(\d[\d:]*(?:[.,]\d+)?(?:e[-+]?\d+)?)[\s(\[]*([a-zμ/]*)"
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
_FILTER = re.compile(r"(filter|notch|pass\b|mains|line freq|cut.?off)(?!.*sampl).*")
_RATE_UNITS = {"khz": 1e3, "ks/s": 1e3, "ksa/s": 1e3, "mhz": 1e6, "ms/s": 1e6, "msa/s": 1e6}
_RATE_UNITS |= dict.fromkeys(
    ("", "hz", "hertz", "sps", "fps", "s/s", "sa/s", "samples", "samples/s"), 1
)


def as_titles(rows: list[list[str]]) -> list[list[str]]:
    """Two bare rows that give each column's start and rate, in words; else nothing."""
    if len(rows) < 4 or kind_of(rows[1][0]) is not Kind.NUMBER:
        return []
    starts, rates = (np.unique(numbers_in(row[:100])) for row in rows[:2])
    dates = {cell for cell in rows[0] if cell}
    is_date = len(dates) == 1 and kind_of(rows[0][0]) is Kind.DATE and ":" in rows[0][0]
    is_start = is_date or (len(starts) == 1 and is_unix(starts))
    if is_start and len(rates) == 1 and 0 < rates[0] <= 1e5:
        return [[f"start {rows[0][0] if is_date else starts[0]}"], [f"rate {rates[0]}"]]
    return []


def stated_rate(titles: str) -> float | None:
    """Rows a second. The length of an epoch counts before the rate of the samples within it."""
    text = re.sub(r"(\S+ \w+)/sample", r"sample interval \1", _FILTER.sub("", titles.casefold()))
    for needs_unit, before, number, after in _PERIOD.findall(text):
        size, unit = _number(number), before.strip("[]()") or after
        seconds = 1.0 if ":" in number else seconds_in(unit, 0 if needs_unit or size > 1 else 1)
        if size * seconds:
            return 1 / (size * seconds)
    for before, number, after in _RATE.findall(text) or _BARE_RATE.findall(text):
        size, unit = _number(number), before.strip("[]()").removeprefix("in ") or after
        if size and (seconds := ":" in number or (unit != "samples" and seconds_in(unit, 0))):
            return 1 / (size * seconds)  # loggers say "sample rate: 10 s"
        if size and unit in _RATE_UNITS:
            return size * _RATE_UNITS[unit]
    return None


def _number(text: str) -> float:
    """Also the seconds in 00:01:30."""
    parts = numbers_in(re.sub(r"(?<=[1-9]),(?=000$)|(?<=\d0),(?=000$)", "", text).split(":"))
    return float(np.polyval(parts, 60))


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
