"""The page's tables, as columns of text by their headings."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from datc._support.output import printable
from datc._support.wording import estimate, interval, percent
from datc.plots.durations import duration
from datc.plots.grouping import Grouping
from datc.plots.panels import colour
from datc.windows.segments import segment_table

Table = dict[str, list[str]]

_VERDICTS = {True: "same as", False: "different from"}


def tag(grouping: Grouping, cluster: int) -> Markup:
    """The cluster's colour and title."""
    swatch = Markup('<span class="swatch" style="background: {}"></span>{}')
    return swatch.format(colour(cluster), printable(grouping.title(cluster)))


def clusters(grouping: Grouping) -> Table:
    shown, has_cluster = grouping.clusters, grouping.labels >= 0
    labels, sizes = grouping.labels[has_cluster], grouping.sizes[shown]
    table = {
        "Cluster": _tags(grouping, shown),
        "Series": [f"{size:,}" for size in sizes],
        "Share": [percent(size / len(labels)) for size in sizes],
    }
    data = grouping.data
    if found := grouping.stretches:
        steps = np.bincount(found.cluster, found.stop - found.first, len(grouping.sizes))
        counts = np.bincount(found.cluster, minlength=len(grouping.sizes))
        table["Time spent"] = [duration(total, data) for total in steps[shown]]
        table["Stretches"] = [f"{count:,}" for count in counts[shown]]
    lengths = pd.Series(grouping.panel.lengths[has_cluster])
    if lengths.nunique() > 1:
        by_cluster = lengths.groupby(labels).agg(["median", "min", "max"]).to_numpy()
        spans = [[duration(steps, data) for steps in row] for row in by_cluster]
        table["Median length"] = [median for median, _, _ in spans]
        table["Lengths"] = [low if low == high else f"{low} to {high}" for _, low, high in spans]
    if grouping.fitted_here and (own := getattr(grouping.model, "cluster_accuracy_", None)):
        table["Estimated accuracy"] = [
            f"{estimate(own[cluster].estimate)} ({interval(own[cluster].low, own[cluster].high)})"
            for cluster in shown
        ]
    elif getattr(grouping.model, "n_queries_", 0):
        totals = np.bincount(labels, grouping.confidence[has_cluster])[shown]
        table["Mean confidence"] = [estimate(mean) for mean in totals / sizes]
    return table


def doubtful(grouping: Grouping, n: int) -> Table:
    rows = grouping.doubtful(n)
    rivals = grouping.rivals(rows)
    return {
        "Series": _ids(grouping, rows),
        "Put in": _tags(grouping, grouping.labels[rows]),
        "Confidence": [estimate(chance) for chance in grouping.confidence[rows]],
        "Next likeliest": _tags(grouping, (rival for rival, _ in rivals)),
        "Its chance": [f"{chance:.0%}" for _, chance in rivals],
    }


def unfamiliar(grouping: Grouping, n: int) -> Table:
    rows = np.flatnonzero(grouping.unfamiliar)[:n]
    table = {
        "Series": _ids(grouping, rows),
        "Put in" if grouping.fitted_here else "Nearest": _tags(grouping, grouping.nearest[rows]),
    }
    if off := grouping.off:
        table["What is off"] = [", ".join(what for what in off if off[what][row]) for row in rows]
    return table


def overruled(grouping: Grouping, n: int) -> Table:
    doubts = grouping.model.doubts_[:n]
    return {
        "Series": [str(doubt.a) for doubt in doubts],
        "Answer": [_said(grouping, doubt) for doubt in doubts],
        "Against it": ["other answers" if one.chain else "how the series look" for one in doubts],
    }


def stretches(grouping: Grouping, n: int) -> Table:
    data: Any = grouping.data
    found = segment_table(data, grouping.labels, grouping.confidence, None, grouping.unfamiliar)[:n]
    ends = found[["start", "end"]].stack()  # written together, so to the same precision
    texts = (ends.map("{:,.10g}".format) if ends.dtype.kind != "M" else ends.astype(str)).tolist()
    return {
        "Recording": found["recording"].astype(str).tolist(),
        "From": texts[::2],
        "Until": texts[1::2],
        "Cluster": _tags(grouping, found["cluster"]),
    }


def _said(grouping: Grouping, doubt: Any) -> str:
    if doubt.b is not None:
        return f"{_VERDICTS[doubt.same]} {doubt.b}"
    return f"in {doubt.same}" if doubt.same in grouping.names else "in another group"


def _ids(grouping: Grouping, rows: np.ndarray) -> list[str]:
    return [str(one) for one in grouping.ids[rows]]


def _tags(grouping: Grouping, clusters: Iterable[int]) -> list[str]:
    return [tag(grouping, cluster) for cluster in clusters]
