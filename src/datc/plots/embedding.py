"""The embedding in two dimensions, with the series that were asked about."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

from datc.plots.curves import sample_evenly
from datc.plots.grouping import Grouping
from datc.plots.lanes import check_has_clusters
from datc.plots.panels import (
    FONT_SIZE,
    INK,
    MUTED,
    Target,
    add_key,
    make_panels,
    marker,
    plain,
    set_title,
)
from datc.training.threads import on_one_thread

_ANSWER_STYLES: dict[bool | None, tuple[str, dict[str, Any]]] = {
    True: ("answered same", {"color": INK, "linewidth": 0.9, "alpha": 0.7}),
    False: ("answered different", {"color": MUTED, "linewidth": 0.7, "alpha": 0.5, "ls": "--"}),
    None: ("unsure", {"color": MUTED, "linewidth": 0.9, "alpha": 0.7, "ls": ":"}),
}
_PCA_CLUSTERS = 3  # more may lie equally far apart, and then a plane hides one behind another
_NAMED_CLUSTERS = 12
_TSNE_POINTS = 600


def plot_embedding(grouping: Grouping, *, method: str = "auto", ax: Target = None) -> Axes:
    """Draw a map of the series as the model sees them, and mark those that were asked about.

    Pairs are joined, and a series that was given its group is ringed. A large data set is drawn by
    an equal sample of each cluster, and the last 150 answers.

    Parameters
    ----------
    grouping : Grouping
    method : {"auto", "pca", "tsne"}, default="auto"
        "pca" keeps distances as far as a plane can. "tsne" keeps neighbours, so many clusters
        stay apart, but the distances between them mean little. "auto" takes it from four clusters.
    ax : Axes or Figure, optional

    Returns
    -------
    Axes
    """
    if method not in ("auto", "pca", "tsne"):
        raise ValueError(f'method must be "auto", "pca" or "tsne", not {method!r}.')
    check_has_clusters(grouping)
    many = len(grouping.clusters) > _PCA_CLUSTERS
    # The model's embedding holds an unfamiliar series no further out than any other.
    kept = np.flatnonzero(grouping.labels[grouping.sample] >= 0)
    use_tsne = (many if method == "auto" else method == "tsne") and len(kept) > 3
    kept, points = _tsne(grouping) if use_tsne else (kept, _pca(grouping.embedding[kept]))
    rows = grouping.sample[kept]
    panels = make_panels(1, ax, 5.6 if many else 4)
    panel, labels = panels[0], grouping.labels[rows]
    for cluster in grouping.clusters:
        own = points[labels == cluster]
        look = {"color": grouping.colour(cluster), "marker": marker(cluster), "linewidths": 0}
        panel.scatter(*own.T, s=26 if len(rows) < 300 else 14, alpha=0.75, **look)
        _name_cluster(panel, grouping, cluster, own)
    count = f"{len(rows):,}" + (
        f" of {len(grouping.labels):,}" if len(rows) < len(grouping.labels) else ""
    )
    set_title(panel, f"{count} series, by {'t-SNE' if use_tsne else 'principal components'}")
    if key := _draw_answers(panel, grouping, rows, points):
        add_key(panels, ax, key)
    panel.set(xticks=[], yticks=[])
    panel.margins(0.05, 0.08)
    return panel


@on_one_thread
def _pca(z: np.ndarray, dimensions: int = 2) -> np.ndarray:
    points = np.zeros((len(z), dimensions))
    if np.ptp(z, axis=0).any():
        found = min(dimensions, *z.shape)
        points[:, :found] = PCA(found, random_state=0).fit_transform(z)
    return points


@on_one_thread
def _tsne(grouping: Grouping) -> tuple[np.ndarray, np.ndarray]:
    """Its time grows faster than the sample, so it takes a smaller one, by places in that."""
    rng = np.random.default_rng(0)
    kept = sample_evenly(grouping.labels[grouping.sample], _TSNE_POINTS, rng)
    asked = np.isin(grouping.sample, grouping.asked_rows)
    kept = np.union1d(kept, np.flatnonzero(asked))
    z = _pca(grouping.embedding[kept], 30)
    if not z.any():
        return kept, z[:, :2]
    tsne = TSNE(perplexity=min(20, (len(z) - 1) / 3), max_iter=400, angle=0.8, random_state=0)
    return kept, tsne.fit_transform(z)


def _name_cluster(ax: Axes, grouping: Grouping, cluster: int, points: np.ndarray) -> None:
    """Above a member, since the middle of a cluster in two parts may lie in another."""
    middle = points[np.square(points - np.median(points, axis=0)).sum(axis=1).argmin()]
    name = grouping.names[cluster] if len(grouping.clusters) <= _NAMED_CLUSTERS else None
    ax.annotate(
        f"{cluster} {plain(name, 18)}" if name else str(cluster),
        tuple(middle),
        (0, 13),
        textcoords="offset points",
        ha="center",
        fontsize=FONT_SIZE + 0.5,
        color=INK,
        bbox={
            "boxstyle": "round,pad=0.2",
            "fc": "white",
            "ec": grouping.colour(cluster),
            "alpha": 0.9,
        },
    )


def _draw_answers(
    ax: Axes, grouping: Grouping, rows: np.ndarray, points: np.ndarray
) -> dict[str, Artist]:
    key: dict[str, Artist] = {}
    for verdict, (text, style) in _ANSWER_STYLES.items():
        if pairs := [(a, b) for a, b, same in grouping.asked if b is not None and same is verdict]:
            lines = LineCollection(list(points[np.searchsorted(rows, pairs)]), **style)
            key[text] = ax.add_collection(lines)
    if alone := [a for a, b, _ in grouping.asked if b is None]:
        ring: dict[str, Any] = {"facecolors": "none", "edgecolors": INK, "linewidths": 0.7}
        x, y = points[np.searchsorted(rows, alone)].T
        key["asked for its group"] = ax.scatter(x, y, s=60, **ring)
    return key
