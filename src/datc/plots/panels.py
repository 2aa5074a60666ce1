"""Figures, grids of panels, colours and text: the look that the plots share."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.legend import Legend

from datc.data.output import printable

Target = Axes | Figure | Sequence[Axes] | np.ndarray | None

INK, MUTED = "#1f2430", "#5b6472"
FONT_SIZE = 8.5
_COLOURS = (
    *("#2a6fbb", "#e07b1a", "#1b9467", "#c9403f", "#8659c0"),
    *("#8c6239", "#cf559f", "#4f5d6b", "#8f9418", "#1597ad"),
)
# From the eleventh cluster on they return lighter, and then darker: (towards, how far).
_SHADES = ((0, 0), (1, 0.38), (0, 0.42))
_KEY_COLUMNS = 15
_WIDTH = 10.5  # inches
_MARGINS = 0.45  # inches of a panel's height for its title and ticks


def colour(cluster: int) -> str:
    turn, hue = divmod(int(cluster), len(_COLOURS))
    towards, share = _SHADES[turn % len(_SHADES)]
    red, green, blue = (part + share * (towards - part) for part in to_rgb(_COLOURS[hue]))
    return to_hex((red, green, blue))


def marker(cluster: int) -> str:
    """With the colour, different for each of 210 clusters."""
    return "os^DvPX"[cluster % 7]


def plain(text: object, most: int = 30) -> str:
    """A user's text for matplotlib: never a formula, and cut in the middle if it is long."""
    shown = printable(str(text))
    if len(shown) > most:
        shown = f"{shown[: most // 2]}…{shown[1 - most // 2 :]}"
    return shown.replace("$", r"\$")


def make_panels(count: int, target: Target, height: float) -> np.ndarray:
    """`count` axes: those given, or a grid in place of one axes, or a figure sized to hold them."""
    columns = count if count <= 3 else 2 if count == 4 else 3 if count <= 12 else 4 + (count > 16)
    rows = math.ceil(count / columns)
    if target is None:
        import matplotlib.pyplot as plt  # late, as it chooses a backend for the whole process

        target = plt.figure()
    if isinstance(target, Figure):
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
        ax.spines[["left", "bottom"]].set_color("#b6bcc6")
        ax.tick_params(labelsize=FONT_SIZE - 0.5, color="#b6bcc6", labelcolor=MUTED, length=2.5)
    return np.array(panels, dtype=object)


def set_title(ax: Axes, text: str) -> None:
    # A fixed y spares matplotlib a measurement of every tick label.
    ax.set_title(text, loc="left", fontsize=FONT_SIZE + 0.5, color=INK, y=1, pad=4)


def room(ax: Axes) -> int:
    """About how many characters fit across the panel."""
    return max(12, int(ax.bbox.width / ax.figure.dpi * 15))


def is_first_column(ax: Axes) -> bool:
    place = ax.get_subplotspec()
    return place is None or place.is_first_col()


def is_lowest(ax: Axes, panels: np.ndarray) -> bool:
    """Whether no other panel is below it."""
    box = ax.get_position()
    boxes = (other.get_position() for other in panels)
    return not any(abs(other.x0 - box.x0) < 1e-3 and other.y0 < box.y0 - 1e-3 for other in boxes)


def add_key(
    panels: np.ndarray, target: Target, entries: Mapping[str, Artist], title: str | None = None
) -> Legend:
    """Above the panels of a figure of our own, or else inside the first of the caller's."""
    look: dict[str, Any] = {"fontsize": FONT_SIZE, "frameon": False, "labelcolor": MUTED}
    look |= {"title": title, "title_fontsize": FONT_SIZE, "alignment": "left"}
    if target is None or isinstance(target, Figure):
        look |= {"loc": "outside upper right", "ncols": min(len(entries), _KEY_COLUMNS)}
        return panels[0].figure.legend(entries.values(), entries, **look)
    look |= {"frameon": True, "framealpha": 0.85, "edgecolor": "none"}  # it may cover data
    return panels[0].legend(entries.values(), entries, loc="upper right", **look)
