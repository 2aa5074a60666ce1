"""How messages spell options, counts and the user's own text, and how ids are shortened."""

import math
import os
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby, takewhile
from pathlib import Path
from typing import Any

import numpy as np

_PLAIN = re.compile(r"[\w.:/\\=+-]+")
_EXPANDED_ON_WINDOWS = re.compile(r'["“”„$`%!]|\\$')  # even in quotes, by cmd or by PowerShell
_TOKEN = re.compile(r"\d+|[^\W\d_]+|.", re.DOTALL)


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
    size, unit = (3600, "h") if length >= 6000 else (60, "min") if length >= 100 else (1, "s")
    return f"{np.format_float_positional(length / size, 2, fractional=False, trim='-')}{unit}"


def number(value: float) -> str:
    """To three digits, or whole."""
    return f"{value:,.0f}" if 100 <= abs(value) < 1e7 else f"{value:.3g}"


def percent(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def estimate(accuracy: float) -> str:
    """An estimate is never certain."""
    return percent(min(accuracy, 0.999))


def how_checked(n_checks: int, n_unsure: int) -> str:
    """What an accuracy rests on."""
    if not n_checks:
        return "not checked"
    unsure = f", of which {n_unsure:,} unsure and counted as wrong" if n_unsure else ""
    return f"checked on {n_checks:,} random series{unsure}"


def interval(low: float, high: float) -> str:
    """Rounded outward."""
    return f"{min(math.floor(100 * low), 99)}–{math.ceil(100 * high)}%"


def shortened(ids: Iterable[object], most: int = 24) -> list[str]:
    """The ids as text of at most `most` characters. What they all share is cut first.

    Different ids stay different, even where that takes more characters.

    Examples
    --------
    >>> shortened([f"north-campus-meter-{n}/2024-03-0{n}" for n in (7, 8)], 20)
    ['nort…er-7/2024-03-07', 'nort…er-8/2024-03-08']
    """
    texts = [str(one) for one in ids]
    if max(map(len, texts), default=0) <= most:
        return texts
    tokens = {text: _TOKEN.findall(text) for text in texts}
    first, *others = tokens.values()
    shared = set(first).intersection(*others)
    short = {text: _without_shared(parts, shared, most) for text, parts in tokens.items()}
    for alike in _clashes(short):
        common = takewhile(lambda letters: len(set(letters)) == 1, zip(*alike, strict=False))
        start = max(len(list(common)) - most // 4, 0)
        short |= {text: cut_middle("…" * (start > 0) + text[start:], most) for text in alike}
    while clashes := _clashes(short):
        short |= {text: text for alike in clashes for text in alike}
    return [short[text] for text in texts]


def cut_middle(text: str, most: int) -> str:
    """The text's start and end, in at most `most` characters."""
    if len(text) <= most:
        return text
    head = most // 2
    return f"{text[:head]}…{text[len(text) - (most - head - 1) :]}"


def _without_shared(tokens: list[str], shared: set[str], most: int) -> str:
    runs = [(is_shared, "".join(run)) for is_shared, run in groupby(tokens, shared.__contains__)]
    parts = [text for _, text in runs]
    excess = sum(map(len, parts)) - most
    for index in sorted(range(len(runs)), key=lambda index: -len(parts[index])):
        is_shared, text = runs[index]
        if is_shared and excess > 0:
            parts[index] = cut_middle(text, max(len(text) - excess, 1))
            excess -= len(text) - len(parts[index])
    return cut_middle("".join(parts), most)


def _clashes(short: dict[str, str]) -> list[list[str]]:
    """The sets of ids that read alike."""
    meanings = defaultdict(list)
    for text, shown in short.items():
        meanings[shown].append(text)
    return [texts for texts in meanings.values() if len(texts) > 1]
