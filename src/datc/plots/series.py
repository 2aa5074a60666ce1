"""The plots of series, each in panels of `Lanes`.

They show each cluster's typical members and spread, the series that the model is least sure of,
those unlike any that it was fitted on, and series over their heatmap.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from datc.plots.grouping import Grouping
from datc.plots.lanes import Lanes, check_has_clusters, choose_clusters, short_ids, short_title
from datc.plots.panels import INK, MUTED, Target, add_key, room, set_title
from datc.plots.spectrograms import Spectrograms

_BAND_ALPHA = 0.22
# From clear to never so dense that the line is lost, on a light ground or a dark one.
_HEAT = LinearSegmentedColormap.from_list("heat", ["#ffb40000", "#ff961e66", "#f25a28c8"])
_MAX_CELLS = 512


def plot_clusters(
    grouping: Grouping,
    *,
    clusters: Sequence[int] | None = None,
    channels: Sequence[int | str] | None = None,
    normalize: bool = False,
    ax: Target = None,
) -> np.ndarray:
    """Draw a panel for each cluster: its median, the middle 80% and three typical members.

    The panels share one scale, but for clusters that would be flat on it. Their titles say so.
    Of series that oscillate too fast to read, each panel is the members' average spectrogram.

    Parameters
    ----------
    grouping : Grouping
    clusters : sequence of int, optional
        By default the 40 largest.
    channels : sequence of int or str, optional
        By position or name. By default the first 12.
    normalize : bool, default=False
        Z-normalise each series, so that only shape shows. This always draws lines.
    ax : Axes, array of Axes or Figure, optional
        One axes for each panel, one to divide among them, or an empty figure to size and fill.

    Returns
    -------
    ndarray of Axes
    """
    shown = choose_clusters(grouping, clusters)
    if spectrograms := Spectrograms.of(grouping, channels, normalize):
        panels = spectrograms.draw_clusters(shown, ax)
        for panel, cluster in zip(panels, shown, strict=True):
            _title_cluster(panel, grouping, cluster)
        return panels
    each = [Lanes(grouping, channels, normalize) for _ in shown]
    pairs = list(zip(each, shown, strict=True))
    spreads: list[Any] = [lanes.spread(cluster) for lanes, cluster in pairs]
    typical = [[lanes.line(row) for row in grouping.typical(cluster)] for lanes, cluster in pairs]
    panels = Lanes.lay_out(each, ax)
    keys = []
    for panel, (lanes, cluster), spread, members in zip(
        panels, pairs, spreads, typical, strict=True
    ):
        lanes.shade(panel, spread, color=grouping.colour(cluster), alpha=_BAND_ALPHA)
        key = {
            # A stand-in: matplotlib 3.10 cannot put the band itself in another figure's legend.
            "middle 80%": Patch(color=grouping.colour(cluster), alpha=_BAND_ALPHA, linewidth=0),
            "typical members": lanes.draw(panel, members, color=INK, linewidth=0.5, alpha=0.5),
            "median": lanes.draw(panel, [spread[1]], color=grouping.colour(cluster), linewidth=1.6),
        }
        _title_cluster(panel, grouping, cluster, " · other scale" * lanes.is_apart)
        keys.append(key)
    add_key(panels, ax, keys[0])
    return panels


def _title_cluster(panel: Axes, grouping: Grouping, cluster: int, more: str = "") -> None:
    size = f" · {grouping.sizes[cluster]:,} series{more}"
    set_title(panel, short_title(grouping, cluster, room(panel) - len(size)) + size)


def plot_doubtful(
    grouping: Grouping,
    n: int = 6,
    *,
    channels: Sequence[int | str] | None = None,
    normalize: bool = False,
    ax: Target = None,
) -> np.ndarray:
    """Draw the least confident series, each with the medians of its cluster and of the next.

    Series that oscillate too fast to read are drawn alone, as spectrograms.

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
    """
    if n < 1:
        raise ValueError(f"n must be 1 or more, not {n}.")
    check_has_clusters(grouping)
    rows = grouping.doubtful(n)
    rivals = grouping.rivals(rows)
    if spectrograms := Spectrograms.of(grouping, channels, normalize):
        panels = spectrograms.draw_series(rows, ax)
    else:
        panels = _draw_between(
            grouping, rows, rivals, [Lanes(grouping, channels, normalize) for _ in rows], ax
        )
    most = room(panels[0])
    names = short_ids(grouping, rows, most - 7)
    for panel, row, name, (rival, chance) in zip(panels, rows, names, rivals, strict=True):
        own = grouping.labels[row]
        chances = f"{short_title(grouping, own, most // 2 - 6)}: {grouping.confidence[row]:.0%}"
        if rival != own:
            chances += f", {short_title(grouping, rival, most // 2 - 6)}: {chance:.0%}"
        set_title(panel, f"Series {name}\n{chances}")
    return panels


def _draw_between(
    grouping: Grouping,
    rows: np.ndarray,
    rivals: list[tuple[int, float]],
    each: list[Lanes],
    ax: Target,
) -> np.ndarray:
    lines = [lanes.line(row) for lanes, row in zip(each, rows, strict=True)]
    bands: list[dict[int, Any]] = [
        {cluster: lanes.spread(cluster) for cluster in (own, rival)}
        for lanes, own, (rival, _) in zip(each, grouping.labels[rows], rivals, strict=True)
    ]
    panels = Lanes.lay_out(each, ax, extra_height=0.15)
    for panel, lanes, row, line, spreads, (rival, _) in zip(
        panels, each, rows, lines, bands, rivals, strict=True
    ):
        own = grouping.labels[row]
        lanes.shade(panel, spreads[own], color=grouping.colour(own), alpha=0.15)
        lanes.draw(panel, [spreads[own][1]], color=grouping.colour(own), linewidth=1.5)
        if rival != own and spreads[rival] is not None:
            lanes.draw(panel, [spreads[rival][1]], color=grouping.colour(rival), linestyle="--")
        lanes.draw(panel, [line], color=INK, linewidth=0.9)
    key = {
        "the series": Line2D([], [], color=INK, linewidth=0.9),
        "its cluster": Line2D(
            [], [], color=grouping.colour(grouping.labels[rows[0]]), linewidth=1.5
        ),
        "the next likeliest": Line2D([], [], color=MUTED, linestyle="--"),
    }
    add_key(panels, ax, key)
    return panels


def plot_unfamiliar(
    grouping: Grouping,
    n: int = 6,
    *,
    channels: Sequence[int | str] | None = None,
    normalize: bool = False,
    ax: Target = None,
) -> np.ndarray:
    """Draw unfamiliar series, each over the band of its nearest cluster and on its own scale.

    Of more than `n`, those are drawn that look the most different from each other. Series that
    oscillate too fast to read are drawn alone, as spectrograms on one scale.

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
    if spectrograms := Spectrograms.of(grouping, channels, normalize):
        panels = spectrograms.draw_series(rows, ax)
    else:
        panels = _draw_over_nearest(
            grouping, rows, [Lanes(grouping, channels, normalize) for _ in rows], ax
        )
    names = short_ids(grouping, rows, room(panels[0]) - 7)
    for panel, name, cluster in zip(panels, names, grouping.nearest[rows], strict=True):
        nearest = short_title(grouping, cluster, room(panel) - 9)
        set_title(panel, f"Series {name}\nnearest: {nearest}")
    return panels


def _draw_over_nearest(
    grouping: Grouping, rows: np.ndarray, scales: list[Lanes], ax: Target
) -> np.ndarray:
    panels = scales[0].grid(len(rows), ax, extra_height=0.15)
    key: dict[str, Artist] = {}
    for panel, row, cluster, lanes in zip(
        panels, rows, grouping.nearest[rows], scales, strict=True
    ):
        line, spread = lanes.line(row), lanes.spread(cluster)
        lanes.set_axes(panel, names_time=True, names_values=True)
        key["the series"] = lanes.draw(panel, [line], color=INK, linewidth=0.9, zorder=3)
        if spread is not None:
            lanes.shade(panel, spread, color=grouping.colour(cluster), alpha=0.22)
            lanes.draw(panel, [spread[1]], color=grouping.colour(cluster), linewidth=1.2)
            key["the nearest cluster"] = Patch(color=MUTED, alpha=0.3, linewidth=0)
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
    """
    rows = _choose_rows(grouping, ids)
    each = [Lanes(grouping, channels, normalize) for _ in rows]
    maps = grouping.heatmap.maps(grouping.panel.take(rows), grouping.labels[rows])
    lines = [lanes.line(row) for lanes, row in zip(each, rows, strict=True)]
    panels = Lanes.lay_out(each, ax, extra_height=0.15)
    names = short_ids(grouping, rows, room(panels[0]) - 7)
    for panel, lanes, row, name, line, heat in zip(
        panels, each, rows, names, lines, maps, strict=True
    ):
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
