"""Fitting ids into a narrow place so that they can still be told apart."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby, takewhile

_TOKEN = re.compile(r"\d+|[^\W\d_]+|.", re.DOTALL)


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
