"""Series drawn over their heatmap."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Patch

from datc.plots.grouping import Grouping
from datc.plots.lanes import Lanes, choose_clusters, short_ids, short_title
from datc.plots.panels import INK, Target, add_key, room, set_title

# From clear to never so dense that the line is lost, on a light ground or a dark one.
_HEAT = LinearSegmentedColormap.from_list("heat", ["#ffb40000", "#ff961e66", "#f25a28c8"])
_MAX_CELLS = 512


def plot_heatmap(
    grouping: Grouping,
    ids: Sequence[Any] | None = None,
    *,
    channels: Sequence[int | str] | None = None,
    normalize: bool = False,
    ax: Target = None,
) -> np.ndarray:
    """Draw series with the stretches shaded that speak for their cluster.

    The shading comes from `grouping.heatmap`, whose `agreement_` says how far to trust it.

    Parameters
    ----------
    grouping : Grouping
    ids : sequence, optional
        The series to draw. By default typical members: three of each of up to four clusters,
        or else one of each.
    channels, normalize, ax
        As for `plot_clusters`.

    Returns
    -------
    ndarray of Axes

    Examples
    --------
    >>> from datc import DeepActiveTimeSeriesClustering
    >>> X = np.sin(np.outer([1, 1.02, 1.04, 3, 3.02, 3.04], np.linspace(0, 9, 40)))
    >>> model = DeepActiveTimeSeriesClustering(2, random_state=0).fit(X)
    >>> len(plot_heatmap(Grouping(model, X), ids=[0, 5]))
    2
    """
    rows, lanes = _choose_rows(grouping, ids), Lanes(grouping, channels, normalize)
    maps = grouping.heatmap.maps(grouping.panel.take(rows), grouping.labels[rows])
    lines = [lanes.line(row) for row in rows]
    panels = lanes.panels(len(rows), ax, extra_height=0.15)
    names = short_ids(grouping, rows, room(panels[0]) - 7)
    for panel, row, name, line, heat in zip(panels, rows, names, lines, maps, strict=True):
        cells = heat[np.linspace(0, len(heat) - 1, _MAX_CELLS).round().astype(int)]
        extent = (*panel.get_xlim(), *panel.get_ylim())
        look = {"vmin": 0, "vmax": 1, "aspect": "auto", "interpolation": "none", "extent": extent}
        panel.imshow(cells[None], _HEAT, **look)
        lanes.draw(panel, [line], color=INK, linewidth=0.9)
        cluster = short_title(grouping, grouping.labels[row], room(panel))
        set_title(panel, f"{cluster}\nseries {name}")
    shades = {"some evidence": 0.33, "strong evidence": 1.0}
    add_key(panels, ax, {text: Patch(color=_HEAT(shade)) for text, shade in shades.items()})
    return panels


def _choose_rows(grouping: Grouping, ids: Sequence[Any] | None) -> np.ndarray:
    if ids is None:
        clusters = choose_clusters(grouping, None)
        each = 3 if len(clusters) <= 4 else 1
        return np.concatenate([grouping.typical(cluster, each) for cluster in clusters])
    ids = [ids] if isinstance(ids, str) else ids
    if unknown := [name for name in ids if name not in grouping.ids]:
        raise ValueError(f"No series has the id {unknown[0]!r}.")
    if not len(ids):
        raise ValueError("ids is empty. Name a series, or leave it out.")
    rows = np.array([grouping.ids.get_loc(name) for name in ids])
    for name, row in zip(ids, rows, strict=True):
        if reason := grouping.reasons[row]:
            raise ValueError(f"Series {name!r} has no cluster to explain: {reason}.")
    return rows
