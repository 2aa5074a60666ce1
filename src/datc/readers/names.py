"""What a column's name says about it."""

import re
from collections import Counter
from collections.abc import Sequence

from datc.readers.cells import MONTH

# In the order in which they are tried. A "code" is often an id, but as often a tariff or a state.
_ROLES = {
    "index": r"|index|row|record|unnamed 0|index level 0",
    "label": r"(.* )?(label|labels|class)|class .*|target|category|group|cluster|kind|type",
    "time": r"(.* )?(date|datetime|timestamp)( .*)?|(time|t|elapsed) (s|ms|sec|utc|local|idx|index"
    r"|step)|time ?(step|stamp|point)?|t|ts|ds|step|frame|epoch|period|cycle|tick"
    r"|(second|minute|hour|day|week|month|quarter|year)s?|zeit|datum|fecha",
    "id": r"id|ids|uuid|serial|(series|meter|sensor|device|station|subject|patient|customer|client"
    r"|user|item|product|sku|store|site|machine|unit|case|instance|sample|trial|run|household"
    r"|account|symbol|ticker|zip|unique|entity) ?(id|number|num|no|name)?",
    "code": r"(.* )?(id|ids|uuid|key|name|code|no|nr|serial( number)?)|id .*",
    "field": r"field|variable|parameter|metric",
    "total": r"(grand )?totals?|sum|summe|gesamt|average",
    "remark": r"(.* )?(notes?|comments?|remarks?|flags?)",
}
# The parts of a time from the year down: their names, and their least and greatest values.
TIME_PARTS = (
    (r"year|yr|yy|yyyy|jahr|a[nñ]o|ann[eé]e", 1800, 2200),
    (r"month|mo|mm|mon|monat|mes|mois", 1, 12),
    (r"day( of (year|month))?|doy|dy|dd|tag|d[ií]a|jour", 1, 366),
    (r"hour( ending)?|hr|hh|stunde|hora|heure", 0, 24),
    (r"minute|min|mi|mm|mn", 0, 59),
    (r"second|sec|ss", 0, 59),
)
_CALENDAR = r"h|hh|d|w|hour|day|week|month|year"
_SECONDS = {"ns": 1e-9, "us": 1e-6, "μs": 1e-6, "ms": 1e-3, "min": 60, "h": 3600}
_SECONDS |= {"millisecond": 1e-3, "minute": 60, "hour": 3600, "day": 86_400}


def words(name: str) -> str:
    """``meterID``, ``Meter_Id`` and ``meter id (new)`` are all ``meter id``."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|[(\[].*", " ", name[:200])
    return " ".join(re.findall(r"[^\W_]+", name.casefold()))


def role_of(name: str) -> str | None:
    text = words(name)
    return next((role for role, pattern in _ROLES.items() if re.fullmatch(pattern, text)), None)


def may_be_a_quantity(name: str) -> bool:
    """Names of time that are as often measured: T for temperature, hours worked."""
    return bool(re.fullmatch(r"T|(?i:(second|minute|hour|day)s)", name.partition(" (")[0]))


def seconds_in(name: str) -> float:
    """The seconds that 1 stands for in a column such as ``time (ms)``."""
    last = words(re.sub(r"[(\[]", " ", name)).rpartition(" ")[2]
    return _SECONDS.get(last, _SECONDS.get(last.removesuffix("s"), 1.0))


def are_periods(names: Sequence[str]) -> bool:
    """Whether the names are those of a clock or a calendar: h0, Jan or 2020Q1."""
    period = rf"({_CALENDAR}) ?\d+|{MONTH}|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?"
    period += r"|(.*\D)?(19|20)\d\d(\D.*)?"
    return all(re.fullmatch(period, words(name)) for name in names)


def numbered(names: Sequence[str]) -> tuple[dict[int, int], bool]:
    """The largest family of names like t0, t1, t2.

    Returns each member's number by its position, and whether the family is named for time.
    """
    matches = [re.fullmatch(r"(\D+?) ?(\d{1,9})(\D*)", words(name)) for name in names]
    families = Counter((match[1], match[3]) for match in matches if match)
    if not families:
        return {}, False
    family = families.most_common(1)[0][0]
    members = {i: int(m[2]) for i, m in enumerate(matches) if m and (m[1], m[3]) == family}
    prefixes = rf"{_CALENDAR}|t|x|v|m|att|val|value|time|step|period|lag"
    return members, bool(re.fullmatch(prefixes, family[0]))
