"""The series that the model is least sure of."""

from collections.abc import Sequence

import numpy as np
from matplotlib.lines import Line2D

from datc.plots.grouping import Grouping
from datc.plots.lanes import Lanes, check_has_clusters, short_ids, short_title
from datc.plots.panels import INK, MUTED, Target, add_key, colour, room, set_title


def plot_doubtful(
    grouping: Grouping,
    n: int = 6,
    *,
    channels: Sequence[int | str] | None = None,
    normalize: bool = False,
    ax: Target = None,
) -> np.ndarray:
    """Draw the least confident series, each with the medians of its cluster and of the next.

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
    >>> X = np.sin(np.outer([1, 1.02, 1.04, 3, 3.02, 3.04], np.linspace(0, 9, 40)))
    >>> model = DeepActiveTimeSeriesClustering(2, random_state=0).fit(X)
    >>> len(plot_doubtful(Grouping(model, X), n=3))
    3
    """
    if n < 1:
        raise ValueError(f"n must be 1 or more, not {n}.")
    check_has_clusters(grouping)
    rows, lanes = grouping.doubtful(n), Lanes(grouping, channels, normalize)
    rivals = grouping.rivals(rows)
    involved = {*grouping.labels[rows], *dict(rivals)} & set(grouping.clusters)
    spreads = {cluster: lanes.spread(grouping.members(cluster)) for cluster in involved}
    lines = [lanes.line(row) for row in rows]
    panels = lanes.panels(len(rows), ax, extra_height=0.15)
    most = room(panels[0])
    names = short_ids(grouping, rows, most - 7)
    for panel, row, name, line, (rival, chance) in zip(
        panels, rows, names, lines, rivals, strict=True
    ):
        own = grouping.labels[row]
        lanes.shade(panel, spreads[own], color=colour(own), alpha=0.15)
        lanes.draw(panel, [spreads[own][1]], color=colour(own), linewidth=1.5)
        chances = f"{short_title(grouping, own, most // 2 - 6)}: {grouping.confidence[row]:.0%}"
        if rival != own:
            chances += f", {short_title(grouping, rival, most // 2 - 6)}: {chance:.0%}"
            if rival in spreads:
                lanes.draw(panel, [spreads[rival][1]], color=colour(rival), linestyle="--")
        lanes.draw(panel, [line], color=INK, linewidth=0.9)
        set_title(panel, f"Series {name}\n{chances}")
    key = {
        "the series": Line2D([], [], color=INK, linewidth=0.9),
        "its cluster": Line2D([], [], color=colour(grouping.labels[rows[0]]), linewidth=1.5),
        "the next likeliest": Line2D([], [], color=MUTED, linestyle="--"),
    }
    add_key(panels, ax, key)
    return panels
