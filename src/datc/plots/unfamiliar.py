"""The series that are unlike those that the model was fitted on."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.patches import Patch

from datc.plots.grouping import Grouping
from datc.plots.lanes import Lanes, short_ids, short_title
from datc.plots.panels import INK, MUTED, Target, add_key, colour, room, set_title


def plot_unfamiliar(
    grouping: Grouping,
    n: int = 6,
    *,
    channels: Sequence[int | str] | None = None,
    normalize: bool = False,
    ax: Target = None,
) -> np.ndarray:
    """Draw unfamiliar series, each over the band of its nearest cluster and on its own scale.

    Of more than `n`, those are drawn that look the most different from each other.

    Parameters
    ----------
    grouping : Grouping
    n : int, default=6
        How many.
    channels, normalize, ax
        As for `plot_clusters`.

    Returns
    -------
    ndarray of Axes

    Examples
    --------
    >>> from datc import DeepActiveTimeSeriesClustering
    >>> rng = np.random.default_rng(0)
    >>> X = np.sin(np.outer([1, 3] * 40, np.linspace(0, 9, 40))) + rng.normal(0, 0.1, (80, 40))
    >>> model = DeepActiveTimeSeriesClustering(2, random_state=0).fit(X)
    >>> len(plot_unfamiliar(Grouping(model, X[:2] * 1000)))
    2
    """
    if n < 1:
        raise ValueError(f"n must be 1 or more, not {n}.")
    if not grouping.unfamiliar.any():
        raise ValueError("No series is unfamiliar. Check grouping.unfamiliar.any() first.")
    rows = _varied(grouping, n)
    nearest = grouping.nearest[rows]
    scales = [Lanes(grouping, channels, normalize) for _ in rows]
    panels = scales[0].grid(len(rows), ax, extra_height=0.15)
    key: dict[str, Artist] = {}
    names = short_ids(grouping, rows, room(panels[0]) - 7)
    for panel, row, name, cluster, lanes in zip(panels, rows, names, nearest, scales, strict=True):
        line, members = lanes.line(row), grouping.members(cluster)
        spread = lanes.spread(members) if len(members) else None
        lanes.set_axes(panel, names_time=True, names_values=True)
        key["the series"] = lanes.draw(panel, [line], color=INK, linewidth=0.9, zorder=3)
        if spread is not None:
            lanes.shade(panel, spread, color=colour(cluster), alpha=0.22)
            lanes.draw(panel, [spread[1]], color=colour(cluster), linewidth=1.2)
            key["the nearest cluster"] = Patch(color=MUTED, alpha=0.3, linewidth=0)
        set_title(
            panel, f"Series {name}\nnearest: {short_title(grouping, cluster, room(panel) - 9)}"
        )
    add_key(panels, ax, key)
    return panels


def _varied(grouping: Grouping, n: int) -> np.ndarray:
    """The most usual of them, then each time the furthest in shape from those taken."""
    rows = grouping.sample[grouping.unfamiliar[grouping.sample]]
    shapes = grouping.shapes(rows)
    taken = [int(np.square(shapes - np.median(shapes, axis=0)).sum(axis=1).argmin())]
    distances = np.full(len(rows), np.inf)
    while len(taken) < min(n, len(rows)):
        distances = np.minimum(distances, np.square(shapes - shapes[taken[-1]]).sum(axis=1))
        distances[taken] = -1
        taken.append(int(distances.argmax()))
    return rows[taken]
