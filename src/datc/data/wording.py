"""How messages spell options, counts and the user's own text."""

import math
from collections.abc import Sequence

import numpy as np


def spell(name: str, value: object = "NAME") -> str:
    """An option as Python and as the command line take it."""
    flag = name.replace("_", "-")
    if isinstance(value, bool):
        return f"{name}={value} / --{'' if value else 'no-'}{flag}"
    literal = f'"{value}"' if isinstance(value, str) else value
    return f"{name}={literal} / --{flag} {value}"


def quoted(text: str) -> str:
    """A user's text for a one-line message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def counted(count: int | np.integer, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int = 5) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def seconds(length: float) -> str:
    """A duration to two digits, as the options take it."""
    return f"{np.format_float_positional(length, 2, fractional=False, trim='-')}s"


def percent(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def estimate(accuracy: float) -> str:
    """An estimate is never certain."""
    return percent(min(accuracy, 0.999))


def interval(low: float, high: float) -> str:
    """Rounded outward."""
    return f"{min(math.floor(100 * low), 99)}–{math.ceil(100 * high)}%"
