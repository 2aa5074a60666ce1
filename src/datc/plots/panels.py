"""Figures, grids of panels, colours and text: the look that the plots share."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.transforms import ScaledTranslation

from datc._support.output import printable
from datc._support.wording import cut_middle


@dataclass
class Cards:
    """A target that gives each panel, and the key, a figure of its own, for a page to arrange."""

    width: float = 3.4  # inches
    height: float | None = None
    share_scales: bool = True
    key: Figure | None = None


Target = Axes | Figure | Cards | Sequence[Axes] | np.ndarray | None

INK, MUTED, AXIS, RULE, PAPER = "#1f2430", "#5b6472", "#b6bcc6", "#dfe3e9", "#ffffff"
FONT_SIZE = 8.5
_CHARACTERS_PER_INCH, _KEY_HANDLE = 15, 4  # the second in characters
_LINE = 0.16  # inches
_WIDTH = 10.5  # inches
_MARGINS = 0.45  # inches of a panel's height for its title and ticks


def marker(cluster: int) -> str:
    """With the colour, different for each of 210 clusters."""
    return "os^DvPX"[cluster % 7]


def plain(text: object, most: int = 30) -> str:
    """A user's text for matplotlib: never a formula, and cut in the middle if it is long."""
    return literal(cut_middle(printable(str(text)), most))


def literal(text: str) -> str:
    """Text that matplotlib does not take for a formula."""
    return printable(text).replace("$", r"\$")


def make_panels(count: int, target: Target, height: float) -> np.ndarray:
    """`count` axes: those given, or a grid in place of one axes, or a figure sized to hold them."""
    columns = count if count <= 3 else 2 if count == 4 else 3 if count <= 12 else 4 + (count > 16)
    rows = math.ceil(count / columns)
    if target is None:
        import matplotlib.pyplot as plt  # late, as it chooses a backend for the whole process

        target = plt.figure()
    if isinstance(target, Cards):
        size = target.width, (target.height or height) + _MARGINS
        panels = [Figure(size).add_subplot() for _ in range(count)]
    elif isinstance(target, Figure):
        target.set_size_inches(_WIDTH, rows * (height + _MARGINS) + _MARGINS)
        target.set_layout_engine("constrained")
        grid: Any = target.add_gridspec(rows, columns)
        panels = [target.add_subplot(grid[index]) for index in range(count)]
    elif isinstance(target, Axes) and count > 1 and (place := target.get_subplotspec()):
        figure, grid = target.figure, place.subgridspec(rows, columns)
        target.remove()
        panels = [figure.add_subplot(grid[index]) for index in range(count)]
    else:
        panels = list(np.ravel(np.array(target, dtype=object)))
        if len(panels) != count:
            raise ValueError(f"This plot has {count} panels, but ax holds {len(panels)} axes.")
    for ax in panels:
        ax.spines[["top", "right"]].set_visible(False)
        ax.spines[["left", "bottom"]].set_color(AXIS)
        ax.tick_params(labelsize=FONT_SIZE - 0.5, color=AXIS, labelcolor=MUTED, length=2.5)
    return np.array(panels, dtype=object)


def set_title(ax: Axes, text: str) -> None:
    # A fixed y spares matplotlib a measurement of every tick label.
    ax.set_title(text, loc="left", fontsize=FONT_SIZE + 0.5, color=INK, y=1, pad=4)


def room(ax: Axes) -> int:
    """About how many characters fit across the panel."""
    return max(12, int(ax.bbox.width / ax.figure.dpi * _CHARACTERS_PER_INCH))


def is_first_column(ax: Axes) -> bool:
    place = ax.get_subplotspec()
    return place is None or place.is_first_col()


def is_lowest(ax: Axes, panels: np.ndarray) -> bool:
    """Whether no other panel is below it."""
    box = ax.get_position()
    boxes = (other.get_position() for other in panels if other.figure is ax.figure)
    return not any(abs(other.x0 - box.x0) < 1e-3 and other.y0 < box.y0 - 1e-3 for other in boxes)


def add_key(panels: np.ndarray, target: Target, entries: Mapping[str, Artist]) -> Legend:
    """Above the panels, at the right, where it hides nothing."""
    look: dict[str, Any] = {"fontsize": FONT_SIZE, "frameon": False, "labelcolor": MUTED}
    look |= {"columnspacing": 1, "handletextpad": 0.5, "borderpad": 0}
    if isinstance(target, Cards):
        target.key = Figure()
        return target.key.legend(entries.values(), entries, loc="center", ncols=3, **look)
    top = max(panels, key=lambda ax: (round(ax.get_position().y1, 3), ax.get_position().x1))
    is_ours = target is None or isinstance(target, Figure)
    width = int(_WIDTH * _CHARACTERS_PER_INCH) if is_ours else room(top)
    look["ncols"] = max(width // (max(map(len, entries)) + _KEY_HANDLE), 1)
    if is_ours:
        return top.figure.legend(entries.values(), entries, loc="outside upper right", **look)
    title_height = _LINE * len(top.get_title("left").splitlines())
    above = ScaledTranslation(0, title_height, top.figure.dpi_scale_trans)
    look |= {"bbox_to_anchor": (1, 1), "bbox_transform": top.transAxes + above}
    return top.legend(entries.values(), entries, loc="lower right", **look)
