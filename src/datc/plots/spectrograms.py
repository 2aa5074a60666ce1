"""Spectrograms in panels, for series that oscillate too fast to be read as lines."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from datc.data.spectra import Spectra, average
from datc.plots.grouping import Grouping
from datc.plots.lanes import Lanes
from datc.plots.panels import (
    FONT_SIZE,
    MUTED,
    PAPER,
    Target,
    add_key,
    is_first_column,
    is_lowest,
    literal,
)

_ROWS, _FRAMES = 64, 64
_MOST_MEMBERS = 100
_COLOURS = colormaps["magma"]


class Spectrograms:
    """The channels are stacked, and all panels have one colour scale."""

    def __init__(self, grouping: Grouping, spectra: Spectra, channels: list[int]) -> None:
        self._grouping, self._spectra = grouping, spectra
        self._lanes = Lanes(grouping, channels, normalize=False)

    @classmethod
    def of(
        cls, grouping: Grouping, channels: Sequence[int | str] | None, normalize: bool
    ) -> "Spectrograms | None":
        """None where lines serve better, or shapes are asked for."""
        if normalize or (spectra := grouping.spectra) is None:
            return None
        wanted = Lanes(grouping, channels, normalize).channels
        fast = [channel for channel in wanted if channel in spectra.channels]
        return cls(grouping, spectra, fast) if fast else None

    def draw_series(self, rows: np.ndarray, target: Target) -> np.ndarray:
        pictures = [self._picture(self._grouping.panel[row]) for row in rows]
        return self._draw(pictures, target, extra_height=0.15)

    def draw_clusters(self, clusters: list[int], target: Target) -> np.ndarray:
        """The average of each one's members."""
        pictures = []
        for rows in map(self._grouping.members, clusters):
            some = rows[:: len(rows) // _MOST_MEMBERS + 1]
            pictures.append(average(self._picture(self._grouping.panel[row]) for row in some))
        return self._draw(pictures, target)

    def _picture(self, values: np.ndarray) -> np.ndarray:
        return self._spectra.overview(values, _ROWS, _FRAMES, np.array(self._lanes.channels))

    def _draw(
        self, pictures: list[np.ndarray], target: Target, extra_height: float = 0
    ) -> np.ndarray:
        panels = self._lanes.grid(len(pictures), target, extra_height)
        for ax, picture in zip(panels, pictures, strict=True):
            self._lanes.set_time_axis(ax, labelled=is_lowest(ax, panels))
            extent = (*ax.get_xlim(), 0, len(picture))
            look = {"vmin": 0, "vmax": 1, "aspect": "auto", "interpolation": "none"}
            ax.imshow(np.concatenate(picture[:, ::-1]), _COLOURS, extent=extent, **look)
            ax.hlines(np.arange(1, len(picture)), *ax.get_xlim(), PAPER, linewidth=1)
            self._name_lanes(ax, is_first_column(ax))
        shades = {"weak": 0.1, "medium": 0.5, "strong": 0.9}
        add_key(panels, target, {text: Patch(color=_COLOURS(at)) for text, at in shades.items()})
        return panels

    def _name_lanes(self, ax: Axes, labelled: bool) -> None:
        spectra, names = self._spectra, [literal(name) for name in self._lanes.names]
        if not labelled:
            ax.set_yticks([])
        elif len(names) == 1 and not spectra.by_strength:
            ax.set_yticks(*zip(*spectra.marks(4), strict=True))
            ax.set_ylabel(f"frequency ({spectra.unit})", fontsize=FONT_SIZE, color=MUTED)
        else:
            reach = "" if spectra.by_strength else f"\n0 to {spectra.highest:,g} {spectra.unit}"
            labels = [name + reach for name in reversed(names)]
            ax.set_yticks(np.arange(len(names)) + 0.5, labels, linespacing=1)
