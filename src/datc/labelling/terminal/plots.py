"""Text on the screen: `plain` lines, figures in Braille, and blocks `beside` each other.

A Braille character holds 2 by 4 dots.
"""

from collections.abc import Iterable, Sequence
from itertools import zip_longest

import numpy as np
from rich.text import Text

from datc._support.output import printable
from datc.labelling.drawing.figure import Figure, Lane, Line
from datc.labelling.drawing.ticks import SPAN, Ticks

_STYLES = {"a": "cyan", "b": "yellow", "member": "", "spread": "green"}
_BRAILLE = 0x2800
_DOT_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
GAP = 2  # columns


def plain(text: str, style: str = "") -> Text:
    """One line of someone's text, with no markup or control character obeyed."""
    return Text(printable(text), style, no_wrap=True, overflow="ellipsis")


def draw_lines(lines: list[Line], width: int, height: int) -> list[Text]:
    """Rows of text. A cell that several lines cross has all their dots and no colour."""
    cells = np.array([_cells(_dots(line, 2 * width, 4 * height)) for line in lines])
    styles = [_STYLES[line["role"]] for line in lines]
    merged, is_shared = np.bitwise_or.reduce(cells), np.count_nonzero(cells, axis=0) > 1
    rows = []
    for codes, shared, owners in zip(merged, is_shared, cells.argmax(0), strict=True):
        row = Text("".join(chr(_BRAILLE + code) if code else " " for code in codes.tolist()))
        for column in np.flatnonzero((codes > 0) & ~shared).tolist():
            row.stylize(styles[owners[column]], column, column + 1)
        rows.append(row)
    return rows


def draw_figure(role: str, figure: Figure, width: int, lane_height: int) -> list[Text]:
    """A caption, `lane_height` rows for each lane, and the time axis. `role` may be ""."""
    labels = [label for lane in figure["lanes"] for _, label in lane["ticks"]]
    gutter = max(map(len, labels), default=0)
    inner = max(width - gutter - 1, 2)
    rows = [_caption(role, figure)]
    for lane in figure["lanes"]:
        rows += _lane(lane, gutter, inner, lane_height)
    return [*rows, plain(" " * (gutter + 1) + _time_axis(figure["ticks"], inner), "dim")]


def _caption(role: str, figure: Figure) -> Text:
    badges = [plain(f" {one.upper()} ", f"bold reverse {_STYLES[one]}") for one in "ab"]
    shown = {"a": badges[:1], "b": badges[1:], "both": badges}.get(role, [])
    title, subtitle = plain(figure["title"], "bold"), plain(figure["subtitle"], "dim")
    return Text.assemble(*shown, " " * bool(shown), title, "  ", subtitle)


def _lane(lane: Lane, gutter: int, width: int, height: int) -> list[Text]:
    depths = [((SPAN - y) * height / (SPAN + 1), label) for y, label in lane["ticks"]]
    # Of several in one row, the last stays: that nearest to the row's middle.
    depths.sort(key=lambda tick: -abs(tick[0] % 1 - 0.5))
    labels = {int(depth): label for depth, label in depths}
    rows = []
    for index, row in enumerate(draw_lines(lane["lines"], width, height)):
        edge = "└" if index == height - 1 else "┤" if index in labels else "│"
        rows.append(Text.assemble((labels.get(index, "").rjust(gutter) + edge, "dim"), row))
    return rows


def _time_axis(ticks: Ticks, width: int) -> str:
    axis = ""
    for position, label in ticks:
        start = max(0, min(position * (width - 1) // SPAN - len(label) // 2, width - len(label)))
        if start > len(axis) or not axis:
            axis = axis.ljust(start) + label
    return axis


def _dots(line: Line, width: int, height: int) -> np.ndarray:
    """In each column, all from the lowest to the highest value there, so no spike is lost."""
    low = np.array(line["low"], dtype=float)
    high = low if line["high"] is None else np.array(line["high"], dtype=float)
    x = np.linspace(0, line["end"] / SPAN * (width - 1), len(low))
    edges = np.arange(width + 1) - 0.5
    bounds = []
    for values, extreme in ((low, np.fmin), (high, np.fmax)):
        at_edges = np.interp(edges, x, values, left=np.nan, right=np.nan)
        bound = extreme(at_edges[:-1], at_edges[1:])
        extreme.at(bound, np.rint(x).astype(int), values)
        bounds.append(np.rint(bound / SPAN * (height - 1)))
    levels = np.arange(height)[::-1, None]
    return (levels >= bounds[0]) & (levels <= bounds[1])


def _cells(dots: np.ndarray) -> np.ndarray:
    blocks = dots.reshape(len(dots) // 4, 4, -1, 2)
    return np.einsum("rycx,yx->rc", blocks.astype(int), _DOT_BITS)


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
