"""The cluster of each window, along the recordings that the windows were cut from."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import Patch

from datc.plots.grouping import Grouping
from datc.plots.panels import Target, add_key, colour, make_panels, plain

MAX_RECORDINGS = 40
_MAX_COLUMNS = 4000
_DATES = 6


def plot_timeline(
    grouping: Grouping, recordings: Sequence[str] | None = None, *, ax: Target = None
) -> Axes:
    """Draw a row for each recording, with each of its windows in the colour of its cluster.

    Parameters
    ----------
    grouping : Grouping
        Of what `read_series` returned with `window`.
    recordings : sequence of str, optional
        The ids of the recordings. By default the first 40.
    ax : Axes or Figure, optional

    Returns
    -------
    Axes
    """
    windows = grouping.data.windows if grouping.data else None
    if windows is None:
        raise ValueError("A timeline needs windows. Give Grouping read_series(path, window=...).")
    names = _choose_recordings(pd.unique(windows.recordings).tolist(), recordings)
    rows = pd.Index(names).get_indexer(windows.recordings)
    shown = rows >= 0
    rows, labels = rows[shown], grouping.labels[shown]
    columns, starts = _place(windows.starts[shown])
    width = min(columns.max() + 1, _MAX_COLUMNS)
    cells = np.ones((len(names), width, 3))
    palette = np.array([to_rgb(colour(cluster)) for cluster in range(len(grouping.sizes))])
    cells[rows, columns * width // (columns.max() + 1)] = palette[labels]

    panels = make_panels(1, ax, max(0.6, 0.15 * len(names)))
    panel = panels[0]
    extent = (-0.5, columns.max() + 0.5, len(names) - 0.5, -0.5)
    panel.imshow(cells, aspect="auto", interpolation="none", extent=extent)
    panel.hlines(np.arange(1, len(names)) - 0.5, *extent[:2], "white", linewidth=1)
    panel.set_yticks(range(len(names)), [plain(name, 24) for name in names])
    taken = np.unique(columns)
    wanted = np.arange(0, taken[-1] + 1, taken[-1] // _DATES + 1)
    ticks = np.intersect1d(wanted, taken)
    panel.set_xticks(ticks, [str(start) for start in starts[np.searchsorted(taken, ticks)]])
    key = {str(cluster): Patch(color=colour(cluster)) for cluster in np.unique(labels)[:30]}
    add_key(panels, ax, key, title="Cluster")
    return panel


def _place(starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each window's column, with room left for missing ones, and the distinct starts in order."""
    distinct, codes = np.unique(starts, return_inverse=True)
    ticks = (distinct.astype("datetime64") if starts.dtype == object else distinct).astype(np.int64)
    elapsed = ticks - ticks[0]
    return (elapsed // (np.gcd.reduce(elapsed) or 1))[codes], distinct


def _choose_recordings(known: list[str], wanted: Sequence[str] | None) -> list[str]:
    if wanted is None:
        return known[:MAX_RECORDINGS]
    wanted = [wanted] if isinstance(wanted, str) else list(dict.fromkeys(wanted))
    if not wanted or not set(wanted) <= set(known):
        raise ValueError(f"recordings must be ids such as {known[0]!r}, not {wanted}.")
    return wanted
