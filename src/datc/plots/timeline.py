"""The cluster of each stretch of the recordings that the windows were cut from."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from datc._support.wording import shortened
from datc.plots.grouping import Grouping
from datc.plots.lanes import choose_clusters, short_title
from datc.plots.panels import FONT_SIZE, INK, MUTED, Target, add_key, colour, literal, make_panels
from datc.plots.strips import Strips

_ROW, _LEAST_HEIGHT, _NAMED_ROWS = 0.15, 0.6, 160  # inches, inches, rows
_DEPTH, _MOST_PIXEL_ROWS = 16, 4000


def plot_timeline(
    grouping: Grouping, recordings: Sequence[Any] | None = None, *, ax: Target = None
) -> Axes:
    """Draw a row for each recording, with each stretch in the colour of its cluster.

    Stretches too short for a pixel divide its height, by their share of its time.

    Parameters
    ----------
    grouping : Grouping
        Of what `cut_windows` returned, or `read_series` with `window` or `at`.
    recordings : sequence, optional
        The ids of the recordings. By default all.
    ax : Axes or Figure, optional

    Returns
    -------
    Axes
    """
    strips = Strips(grouping, recordings)
    n_rows = len(strips.names)
    depth = int(np.clip(_MOST_PIXEL_ROWS // n_rows, 1, _DEPTH))
    pixels = np.vstack([strips.pixels(one, depth, INK) for one in strips.recordings])
    panels = make_panels(1, ax, max(_LEAST_HEIGHT, _ROW * min(n_rows, _NAMED_ROWS)))
    panel = panels[0]
    panel.imshow(pixels, aspect="auto", interpolation="none", extent=(0, 1, n_rows - 0.5, -0.5))
    if n_rows <= _NAMED_ROWS:
        panel.hlines(np.arange(1, n_rows) - 0.5, 0, 1, "white", linewidth=1)
    named = slice(None, None, -(-n_rows // _NAMED_ROWS))
    panel.set_yticks(range(n_rows)[named], map(literal, shortened(strips.names)[named]))
    panel.set_xticks([at for at, _ in strips.ticks], [text for _, text in strips.ticks])
    panel.set_xlabel(strips.caption, fontsize=FONT_SIZE, color=MUTED)
    listed = choose_clusters(grouping, None) if strips.clusters else []
    key: dict[str, Artist] = {
        short_title(grouping, cluster, 22): Patch(color=colour(cluster))
        for cluster in listed
        if cluster in strips.clusters
    }
    if strips.has_unfamiliar.any():
        key["Unfamiliar"] = Patch(color=INK)
    if key:
        add_key(panels, ax, key)
    return panel
