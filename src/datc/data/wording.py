"""How messages spell options, counts and the user's own text."""

import math
import os
import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

_PLAIN = re.compile(r"[\w.:/\\=+-]+")
_EXPANDED_ON_WINDOWS = re.compile(r'["“”„$`%!]|\\$')  # even in quotes, by cmd or by PowerShell


def spell(name: str, value: object = "NAME") -> str:
    """An option as Python and as the command line take it."""
    literal = f'"{value}"' if isinstance(value, str) else value
    return f"{name}={literal} / {as_options({name: value})}"


def as_options(options: Mapping[str, Any]) -> str:
    """Keywords as the command line takes them.

    Examples
    --------
    >>> as_options({"window": [90, 162], "day_first": False, "missing": "-1"}).replace('"', "")
    '--window 90,162 --no-day-first --missing=-1'
    """
    return " ".join(_as_option(name.replace("_", "-"), value) for name, value in options.items())


def as_word(value: object) -> str:
    """One word for the shell. On Windows, "..." where no quoting is safe in both its shells."""
    text = str(value)
    if isinstance(value, Path) and text.startswith("-"):
        text = f".{os.sep}{text}"
    if os.name != "nt":
        return shlex.quote(text)
    if _PLAIN.fullmatch(text):
        return text
    return '"..."' if _EXPANDED_ON_WINDOWS.search(text) else f'"{text}"'


def _as_option(flag: str, value: Any) -> str:
    if isinstance(value, bool):
        return f"--{flag}" if value else f"--no-{flag}"
    word = as_word(",".join(map(str, value)) if isinstance(value, list | tuple) else value)
    return f"--{flag}{'=' if word.startswith('-') else ' '}{word}"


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
