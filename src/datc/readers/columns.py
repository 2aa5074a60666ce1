"""What a column's name and its first cells say about it."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import product

import numpy as np
import pandas as pd

from datc._support.wording import quoted
from datc.readers.cells import (
    MONTH,
    WEEKDAY,
    Kind,
    is_even,
    is_unix,
    kinds_in,
    numbers_in,
    split_unit,
    start_of,
)

# What a series may come from. Of two such columns, that of the earlier line is the source.
_SOURCES = (
    r"source|subj(ect)?|participant|patient|person|volunteer|user|speaker|athlete|animal|cow",
    r"machine|meter|device|turbine|engine|vehicle|asset|household|customer|client|sensor",
    r"site|station|plant|building|store",
)
_NUMBERED = r" ?(id|number|num|no|name)?"
SOURCES = [re.compile(f"({names}){_NUMBERED}") for names in _SOURCES]
# In the order in which they are tried. A "code" is often an id, but as often a tariff or a state.
_ROLES = {
    "index": r"|index|row|record|unnamed 0|index level 0|n?seq(uence)?( n[a-z]*)?"
    r"|counter|sub ?frame|(sample|packet|package) (index|idx|count(er)?)"
    r"|(packet|pkt)( n[a-z]*| id)?",
    "label": r"(.* )?(label|labels|class)|class .*|target|category|group|cluster|kind|type",
    "time": r"(.* )?(date|datetime|timestamp)( .*)?|(time|t|elapsed) (s|ms|sec|utc|local|idx|index"
    r"|step)|time ?(step|stamp|point|period)?|t|ts|ds|step|frame|epoch|period|cycle|tick"
    r"|(second|minute|hour|day|week|month|quarter|year)s?|zeit|datum|fecha"
    r"|timestamps|x value|event duration",
    "id": r"id|ids|uuid|serial|(series|meter|sensor|device|station|subject|patient|customer|client"
    r"|user|item|product|sku|store|site|machine|unit|case|instance|sample|trial|run|household"
    r"|account|symbol|ticker|zip|unique|entity|participant|recording|session|cycle|batch)"
    + _NUMBERED,
    "code": r"(.* )?(id|ids|uuid|key|name|code|no|nr|serial( number)?)|id .*",
    "field": r"field|variable|parameter|metric",
    "total": r"(grand )?totals?|sum|summe|gesamt|average",
    "remark": r"(.* )?(notes?|comments?|remarks?|flags?)",
}
_ROLE = re.compile("|".join(f"(?P<{role}>{pattern})" for role, pattern in _ROLES.items()))
# The parts of a time from the year down: their names, and their least and greatest values.
TIME_PARTS = (
    (r"year|yr|yy|yyyy|jahr|a[nñ]o|ann[eé]e", 1800, 2200),
    (r"month|mo|mm|mon|monat|mes|mois", 1, 12),
    (r"day( of (year|month))?|doy|dy|dd|tag|d[ií]a|jour", 1, 366),
    (r"hour( ending)?|hr|hh|stunde|hora|heure", 0, 24),
    (r"minute|min|mi|mm|mn", 0, 59),
    (r"second|sec|ss", 0, 59),
)
# Beside a date, these number the periods of a day, or write 13:30 as 1330.
_DAY_PARTS = r"(settlement|trading)? ?(period|interval|slot)|time|hhmm|hr mn|hour ?min(ute)?"
# Where one of these never changes, it describes the series. Any other column is a flat signal.
PLACES = r"lat(itude)?|long?|longitude|elev(ation)?|alt(itude)?"
FACTS = PLACES + r"|age|sex|weight|height|fs|gain"
FACTS += r"|(.* )?(rated|rating|nominal|capacity|installed|version|firmware|sampl\w+ rate)( .*)?"
# Labels if they keep for many readings. An "activity" may as well count movements.
_LABELS = (
    r"(is |sleep )?(activity|gesture|anomal(y|ous)|outlier|fault|attack|stage|exercise|posture"
    r"|behaviou?r|annotation|ground truth|gt|y true|eye ?detection|seizure|apno?ea|failure|task"
    r"|normal attack)s?( (id|name|code|type|number|flag))?",
    r"(re)?stim(ulus)?|(change ?point|event|marker|trigger)s?( (id|name|code|type|channel)| ?\d)?",
)
LABELS = [*map(re.compile, _LABELS)]
_CLOCK_NAME = r".*(time|stamp|clock|elapsed).*|(.* )?(ts|unix|utc|(m|u|micro|milli|nano)?s(ec.*)?"
_CLOCK_NAME += r"|millis|micros|nanos|ns|ticks)|temps|tiempo|tempo|tid"
_SENSORS = r"(.* )?(ch|chan|channel|e[emcxko]g|acc\w*|gyr\w*|mag|axis|lead) ?\d*( .*)?"
_SENSORS += r"|(fp|af|f|fc|ft|c|cp|t|tp|p|po|o)z|(fp|af|fc|ft|cp|tp|po) ?\d\d?|av[rlf]"
_QUANTITIES = re.compile(
    r"\b(temp|press|humid|flow|current|volt|power|speed|wind|torque|vibrat|force|level|light"
    r"|heart|hr\b|pulse|resp|spo2|eda|gsr|bvp|ppg|steps|angle|pitch|roll|yaw|rpm|co2|acc|gyr|mag"
    r"|activity|lux)"
)
_CALENDAR = r"h|hh|he|hr|d|w|hour|day|week|month|year"
_SECONDS = {"ns": 1e-9, "us": 1e-6, "μs": 1e-6, "ms": 1e-3, "min": 60, "h": 3600}
_SECONDS |= {"millisecond": 1e-3, "minute": 60, "hour": 3600, "day": 86_400, "hr": 3600}
_SECONDS |= {"s": 1, "sec": 1, "second": 1, "msec": 1e-3, "milli": 1e-3, "usec": 1e-6}
_SECONDS |= {"micro": 1e-6, "microsecond": 1e-6, "nano": 1e-9, "nanosecond": 1e-9}
_GLUED = re.compile(r"-?\d+([.,]\d+)?[,;|\t]\D*")  # a reading, another separator and a word
# Names of time that are as often measured: T for temperature, hours worked.
_MEASURED = re.compile(r"(T|(?i:(second|minute|hour|day)s))( \(.*)?")


@lru_cache(2**14)
def words(name: str) -> str:
    """``meterID``, ``Meter_Id`` and ``meter id (new)`` are all ``meter id``."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|[(\[].*", " ", name[:200])
    return " ".join(re.findall(r"[^\W_]+", name.casefold()))


def role_of(name: str) -> str | None:
    return match.lastgroup if (match := _ROLE.fullmatch(words(name))) else None


def source_rank(name: str) -> int:
    """Its place in `SOURCES`, or their number if it is not named like a source."""
    return _rank(SOURCES, name)


def _rank(patterns: Sequence[re.Pattern[str]], name: str) -> int:
    return next((i for i, one in enumerate(patterns) if one.fullmatch(words(name))), len(patterns))


def seconds_in(name: str, otherwise: float = 1.0) -> float:
    """The seconds that 1 stands for in a column such as ``time (ms)``."""
    last = words(re.sub(r"[(\[]", " ", name)).rpartition(" ")[2]
    return _SECONDS.get(last, _SECONDS.get(last.removesuffix("s"), otherwise))


def has_xyz(names: Sequence[str]) -> bool:
    found = {words(name) for name in names}
    axes = (re.sub("x(?!.*x)", "{0}", name) for name in found if "x" in name)
    return any({axis.format("y"), axis.format("z")} <= found for axis in axes)


def are_axes(names: Sequence[str]) -> bool:
    """Whether the names are those of a sensor's axes, leads or electrodes."""
    found = {words(name) for name in names}
    n_sensors = sum(bool(re.fullmatch(_SENSORS, name)) for name in found)
    return has_xyz(names) or n_sensors >= max(2, len(found) / 4)


def are_channels(names: Sequence[str]) -> bool:
    """Whether they are axes, or name different quantities or units."""
    quantities = {match[1] for name in names if (match := _QUANTITIES.search(words(name)))}
    units = {match[1] for name in names if (match := re.search(r"[(\[](\D{1,6})[)\]]$", name))}
    return len(quantities) > 1 or len(units) > 1 or are_axes(names)


def counted_in(name: str) -> str | None:
    """What the numbers of a time column count, if `seconds_in` cannot say."""
    found = words(re.sub(r"[(\[]", " ", name)).split()
    if found and re.fullmatch("s|secs?|seconds?", found[-1]):
        return "seconds"
    counts = r"(week|month|quarter|year|step|frame|sample|epoch|period|cycle|tick)s?"
    return next((f"{match[1]}s" for word in found if (match := re.fullmatch(counts, word))), None)


def are_codes(values: np.ndarray, most_changes: float = 0.1, fewest: int = 1) -> bool:
    """Whether they are a few whole numbers that each keep for a while."""
    codes, distinct = pd.factorize(values)
    are_few = fewest <= len(distinct) <= 60 and not (distinct % 1).any()
    return are_few and bool(np.mean(np.diff(codes) != 0) < most_changes)


def are_periods(names: Sequence[str]) -> bool:
    """Whether the names are those of a clock or a calendar: h0, Jan or 2020Q1."""
    period = rf"({_CALENDAR}) ?\d+|{MONTH}|{WEEKDAY}|(.*\D)?(19|20)\d\d(\D.*)?"
    return all(re.fullmatch(period, words(name)) for name in names)


def numbered(names: Sequence[str]) -> tuple[dict[int, int], bool]:
    """Numbers by position, in the largest family like t0, t1, t2, and if it is named for time."""
    matches = [re.fullmatch(r"(\D+?) ?(\d{1,9})(\D*)", words(name)) for name in names]
    families = Counter((match[1], match[3]) for match in matches if match)
    family = max(families, key=families.__getitem__, default=("", ""))
    members = {i: int(m[2]) for i, m in enumerate(matches) if m and (m[1], m[3]) == family}
    prefixes = rf"{_CALENDAR}|t|x|v|m|att|val|value|time|step|period|lag"
    return members, bool(re.fullmatch(prefixes, family[0]))


class Column:
    def __init__(self, position: int, name: str, cells: tuple[str, ...], is_corner: bool) -> None:
        self.position, self.name, self.cells = position, name, cells
        self.title = quoted(name) if name else str(position + 1)
        self.faults: list[tuple[int, str]] = []  # the rows and cells that held no number
        kinds, self.unit = kinds_in(cells), ""
        if n_amounts := kinds.pop(Kind.AMOUNT, 0):
            units = Counter(unit for _, unit in map(split_unit, cells) if unit)
            if n_amounts > kinds[Kind.NUMBER]:
                self.unit = max(units, key=units.__getitem__, default="")
            # "12 kWh" is a value. "12 Oak" and "7 Elm" are words.
            kinds[Kind.NUMBER if len(units) <= max(1, n_amounts // 3) else Kind.WORD] += n_amounts
        # The kind of most cells, so that a stray word is refused later and hides no column.
        kind = max((Kind.NUMBER, Kind.DATE, Kind.CLOCK, Kind.WORD), key=kinds.__getitem__)
        self.kind = kind if kinds[kind] else Kind.MISSING
        if all(map(_GLUED.fullmatch, cells[:50])) and len(set(cells[:50])) > 10:
            self.kind = Kind.NUMBER  # to be refused, and not left out as words
        self.is_numeric = self.kind in (Kind.NUMBER, Kind.MISSING)
        self.role = role_of(name) if name or is_corner else None
        is_measured = _MEASURED.fullmatch(name) and not is_even(self.numbers[:3])
        if is_measured or (self.role in ("field", "remark") and self.kind is Kind.NUMBER):
            self.role = None
        self.is_source = source_rank(name) < len(SOURCES)
        self.label_rank = _rank(LABELS, name)
        self.may_be_label = self.label_rank < len(LABELS)

    @property
    def is_named_id(self) -> bool:
        return self.role in ("id", "code")

    @cached_property
    def numbers(self) -> np.ndarray:
        return numbers_in(self.cells)

    @cached_property
    def is_fractional(self) -> bool:
        # The first cell mostly tells, which spares the reading of the others.
        is_number, first = self.kind is Kind.NUMBER, numbers_in(self.cells[:1])
        return is_number and bool((first % 1).any() or (self.numbers % 1).any())

    @property
    def is_whole(self) -> bool:
        return self.kind is Kind.NUMBER and not self.is_fractional and len(self.numbers) > 0

    @property
    def is_text(self) -> bool:
        """Words, or codes such as 007."""
        is_code = all(map(str.isdigit, self.cells)) and any(c[0] == "0" != c for c in self.cells)
        return is_code or self.kind is Kind.WORD

    @cached_property
    def _starts_rising(self) -> bool:
        """A quick look, which spares a wide table the reading of all its numbers."""
        return self.kind is Kind.NUMBER and all(
            np.count_nonzero(np.diff(numbers_in(self.cells[:n])) >= 0) >= n - 2 for n in (6, 17)
        )

    @property
    def is_counter(self) -> bool:
        """Whether it numbers the rows, though it may start again or skip some."""
        if not (self._starts_rising and self.is_whole):
            return False
        rises = np.diff(self.numbers)
        return bool(np.median(rises) in (1, 2) and np.mean(rises == np.median(rises)) > 0.85)

    @property
    def is_clock(self) -> bool:
        """Whether numbers under no known name of time are times, by how they rise."""
        if not (self._starts_rising and np.ptp(self.numbers)):
            return False
        rises, is_named = np.diff(self.numbers), re.fullmatch(_CLOCK_NAME, words(self.name))
        if is_named or (is_unix(self.numbers) and not (self.name and self.position)):
            return bool(np.mean(rises >= 0) > 0.95)
        line = np.linspace(self.numbers[0], self.numbers[-1], len(self.numbers))
        return self.is_fractional and bool(np.ptp(self.numbers - line) < np.mean(rises))

    @cached_property
    def day_parts(self) -> dict[int, tuple[int, int]]:
        """The hour and minute that a number stands for: 13:30 for 1330, or for period 28 of 48."""
        is_bare = not self.name and all(len(cell) == 4 for cell in self.cells)
        if not ((is_bare or re.fullmatch(_DAY_PARTS, words(self.name))) and self.is_whole):
            return {}
        first, last = int(self.numbers.min() > 0), self.numbers.max()
        fitting = [size for size in (60, 30, 15, 10, 5) if 1380 <= size * last <= 1500]
        if fitting and not is_bare:
            return dict(enumerate(product(range(25), range(0, 60, fitting[0])), first))
        is_clock = 100 <= last <= 2400 and (self.numbers % 100 < 60).all()
        return {number: divmod(number, 100) for number in range(2401) if is_clock}

    def as_time(self, cell: str) -> str:
        clock = cell.isdecimal() and self.day_parts.get(int(cell))
        return f"{clock[0]}:{clock[1]:02}" if clock else start_of(cell)


def n_distinct(*columns: Column) -> int:
    """The number of different rows that the columns have together."""
    return len(set(zip(*(column.cells for column in columns), strict=True)))


def is_key(*columns: Column) -> bool:
    return n_distinct(*columns) == len(columns[0].cells)


def often_repeats(*columns: Column) -> bool:
    """Whether rows repeat by design, rather than by a slip or a clock change."""
    return 4 * n_distinct(*columns) <= 3 * len(columns[0].cells)
