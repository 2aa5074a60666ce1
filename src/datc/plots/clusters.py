"""Each cluster's typical members and spread."""

from collections.abc import Sequence

import numpy as np
from matplotlib.patches import Patch

from datc.plots.grouping import Grouping
from datc.plots.lanes import Lanes, choose_clusters, short_title
from datc.plots.panels import INK, Target, add_key, colour, room, set_title

_BAND_ALPHA = 0.22


def plot_clusters(
    grouping: Grouping,
    *,
    clusters: Sequence[int] | None = None,
    channels: Sequence[int | str] | None = None,
    normalize: bool = False,
    ax: Target = None,
) -> np.ndarray:
    """Draw a panel for each cluster: its median, the middle 80% and three typical members.

    Parameters
    ----------
    grouping : Grouping
    clusters : sequence of int, optional
        By default the 40 largest.
    channels : sequence of int or str, optional
        By position or name. By default the first 12.
    normalize : bool, default=False
        Z-normalise each series, so that only shape shows.
    ax : Axes, array of Axes or Figure, optional
        One axes for each panel, one to divide among them, or an empty figure to size and fill.

    Returns
    -------
    ndarray of Axes

    Examples
    --------
    >>> from datc import DeepActiveTimeSeriesClustering
    >>> X = np.sin(np.outer([1, 1.02, 1.04, 3, 3.02, 3.04], np.linspace(0, 9, 40)))
    >>> model = DeepActiveTimeSeriesClustering(2, random_state=0).fit(X)
    >>> [ax.get_title("left") for ax in plot_clusters(Grouping(model, X))]
    ['Cluster 0 · 3 series', 'Cluster 1 · 3 series']
    """
    shown, lanes = choose_clusters(grouping, clusters), Lanes(grouping, channels, normalize)
    spreads = [lanes.spread(grouping.members(cluster)) for cluster in shown]
    typical = [[lanes.line(row) for row in grouping.typical(cluster)] for cluster in shown]
    panels = lanes.panels(len(shown), ax)
    keys = []
    for panel, cluster, spread, members in zip(panels, shown, spreads, typical, strict=True):
        lanes.shade(panel, spread, color=colour(cluster), alpha=_BAND_ALPHA)
        key = {
            # A stand-in: matplotlib 3.10 cannot put the band itself in another figure's legend.
            "middle 80%": Patch(color=colour(cluster), alpha=_BAND_ALPHA, linewidth=0),
            "typical members": lanes.draw(panel, members, color=INK, linewidth=0.5, alpha=0.5),
            "median": lanes.draw(panel, [spread[1]], color=colour(cluster), linewidth=1.6),
        }
        size = f" · {grouping.sizes[cluster]:,} series"
        set_title(panel, short_title(grouping, cluster, room(panel) - len(size)) + size)
        keys.append(key)
    add_key(panels, ax, keys[0])
    return panels
