"""What a column's name says about it."""

import re
from collections import Counter
from collections.abc import Sequence

_ID = re.compile(
    r"(.* )?(id|ids|uuid|key|name|code|no|nr|serial)|id .*|(series|meter|sensor|device|station"
    r"|subject|patient|customer|client|user|item|product|sku|store|site|machine|unit|case"
    r"|instance|sample|trial|run|household|account|symbol|ticker|zip) ?(id|number|num)?"
)
_TIME = re.compile(
    r"(.* )?(date|datetime|timestamp)( .*)?|(time|t|elapsed) (s|ms|sec|utc|local|idx|index|step)"
    r"|time ?(step|stamp|point)?|t|ts|ds|step|frame|epoch|period|cycle|tick"
    r"|(second|minute|hour|day|week|month|quarter|year)s?|zeit|datum|fecha"
)
_LABEL = re.compile(r"(.* )?(label|labels|class)|class .*|target|category|group|cluster|kind|type")
_INDEX = re.compile(r"|index|row|unnamed 0|index level 0")
_TOTAL = re.compile(r"(grand )?totals?|sum|summe|gesamt")
_TIME_PREFIX = re.compile(
    r"t|x|v|h|hh|d|w|m|att|val|value|time|step|hour|day|week|month|year|period|lag"
)


def _words(name: str) -> str:
    """``meterID``, ``Meter_Id`` and ``meter id (new)`` are all ``meter id``."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|[(\[].*", " ", name[:200])
    return " ".join(re.findall(r"[^\W_]+", name.casefold()))


def role_of(name: str) -> str | None:
    """One of "index", "label", "time", "id" and "total", or None for any other name."""
    words = _words(name)
    roles = {"index": _INDEX, "label": _LABEL, "time": _TIME, "id": _ID, "total": _TOTAL}
    return next((role for role, pattern in roles.items() if pattern.fullmatch(words)), None)


def may_be_a_quantity(name: str) -> bool:
    """Names of time that are as often measured: T for temperature, hours worked."""
    return bool(re.fullmatch(r"T|(?i:(second|minute|hour|day)s)", name.partition(" (")[0]))


def numbered(names: Sequence[str]) -> tuple[dict[int, int], bool]:
    """The largest family of names like t0, t1, t2.

    Returns each member's number by its position, and whether the family is named for time.
    """
    matches = [re.fullmatch(r"(\D+?) ?(\d{1,9})(\D*)", _words(name)) for name in names]
    families = Counter((match[1], match[3]) for match in matches if match)
    if not families:
        return {}, False
    family = families.most_common(1)[0][0]
    members = {
        position: int(match[2])
        for position, match in enumerate(matches)
        if match and (match[1], match[3]) == family
    }
    return members, bool(_TIME_PREFIX.fullmatch(family[0]))
