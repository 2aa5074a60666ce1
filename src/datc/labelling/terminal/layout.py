"""Arranging lines of text."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest

from rich.text import Text

GAP = 2  # columns


def fitted(rows: list[Text], height: int) -> list[Text]:
    return (rows + [Text()] * height)[: max(height, 0)]


def beside(blocks: Iterable[list[Text]], widths: Sequence[int]) -> list[Text]:
    rows = []
    for parts in zip_longest(*blocks, fillvalue=Text()):
        cells = [part.copy() for part in parts]
        for cell, width in zip(cells, widths, strict=False):
            cell.truncate(width, overflow="ellipsis", pad=True)
        rows.append(Text(" " * GAP).join(cells))
    return rows
