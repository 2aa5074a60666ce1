"""Lengths of time as users give them: a plain number, or a duration such as ``15min``."""

import re

import numpy as np

Span = float | np.timedelta64

_MICROSECONDS = {"ms": 1e3, "s": 1e6, "min": 6e7, "h": 36e8, "d": 864e8, "w": 6048e8}

_MONTHS = {"M": 1, "Y": 12, "y": 12}


def parse_span(name: str, given: str | float | None) -> Span | None:
    """A plain number as a float, or a duration in microseconds or in months."""
    if given is None:
        return None
    match = re.fullmatch(r"(\d{1,9}(?:\.\d+)?)?\s*([A-Za-z]*)", str(given).strip())
    if match and match[0] and (count := float(match[1] or 1)) > 0:
        unit = match[2]
        if not unit:
            return count
        if unit in _MONTHS and count.is_integer() and count < 1e4:
            return np.timedelta64(int(count) * _MONTHS[unit], "M")
        if 1 <= (length := count * _MICROSECONDS.get(unit.lower(), 0)) < 1e17:
            return np.timedelta64(round(length), "us")
    raise ValueError(
        f"{name} must be a positive number or a duration such as 30s, 15min, 6h, 1D, 1W, 1M "
        f"(a month) or 1Y, not {given!r}."
    )
