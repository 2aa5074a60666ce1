"""Command lines for the user to copy, in which no name or value can run as a command."""

import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

_PLAIN = re.compile(r"[\w.:/\\=+-]+")
_EXPANDED_ON_WINDOWS = re.compile(r'["“”„$`%!]|\\$')  # even in quotes, by cmd or by PowerShell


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
