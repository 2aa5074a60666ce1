"""The page's tables and lists.

Most are columns of text by their headings. After those, `list_members` says who is in each cluster.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from markupsafe import Markup

from datc._support.output import printable
from datc._support.wording import counted, estimate, interval, percent
from datc.active.agreement import agreement, describe_kappa, disagreements, title_of
from datc.plots.durations import duration
from datc.plots.grouping import Grouping
from datc.windows.intervals import are_cycles

TextColumns = dict[str, list[str]]

_VERDICTS = {True: "same as", False: "different from"}
MAX_NAMED = 50_000


def tag(grouping: Grouping, cluster: int) -> Markup:
    """The cluster's colour and title. -1 stands for the unfamiliar."""
    if cluster < 0:
        return Markup('<span class="swatch" style="background: var(--ink)"></span>Unfamiliar')
    swatch = Markup('<span class="swatch" style="background: {}"></span>{}')
    return swatch.format(grouping.colour(cluster), printable(grouping.title(cluster)))


def noun(grouping: Grouping) -> str:
    """What the recordings were cut into."""
    data: Any = grouping.data
    return "event" if data.windows.around_events else "cycle" if are_cycles(data) else "window"


def clusters(grouping: Grouping) -> TextColumns:
    shown, has_cluster = grouping.clusters, grouping.labels >= 0
    labels, sizes = grouping.labels[has_cluster], grouping.sizes[shown]
    n_judged, n_apart = (grouping.nearest >= 0).sum(), grouping.set_apart.sum()
    table = {
        "Cluster": _tags(grouping, shown),
        "Series": [f"{size:,}" for size in sizes],
        "Share": [percent(size / n_judged) for size in sizes],
    }
    data = grouping.data
    if found := grouping.stretches:
        steps = np.bincount(found.cluster, found.stop - found.first, len(grouping.sizes))
        counts = np.bincount(found.cluster, minlength=len(grouping.sizes))
        table["Time spent"] = [duration(total, data) for total in steps[shown]]
        if not are_cycles(data):  # each of those is a stretch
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
    if n_apart:
        last = [tag(grouping, -1), f"{n_apart:,}", percent(n_apart / n_judged)]
        for at, cells in enumerate(table.values()):
            cells.append(last[at] if at < len(last) else "")
    return table


def doubtful(grouping: Grouping, n: int) -> TextColumns:
    rows = grouping.doubtful(n)
    rivals = grouping.rivals(rows)
    return {
        "Series": _ids(grouping, rows),
        "Put in": _tags(grouping, grouping.labels[rows]),
        "Confidence": [estimate(chance) for chance in grouping.confidence[rows]],
        "Next likeliest": _tags(grouping, (rival for rival, _ in rivals)),
        "Its chance": [f"{chance:.0%}" for _, chance in rivals],
    }


def unfamiliar(grouping: Grouping, n: int) -> TextColumns:
    rows = np.flatnonzero(grouping.unfamiliar)[:n]
    table = {
        "Series": _ids(grouping, rows),
        "Put in" if grouping.fitted_here else "Nearest": _tags(grouping, grouping.nearest[rows]),
    }
    if off := grouping.off:
        table["What is off"] = [", ".join(what for what in off if off[what][row]) for row in rows]
    return table


def overruled(grouping: Grouping, n: int) -> TextColumns:
    model = grouping.model
    doubts, said = model.doubts_[:n], defaultdict(list)
    for one in model.answers_:
        if one.same is not None:
            said[frozenset(one[:2])].append(one)
    table = {
        "Series": [str(doubt.a) for doubt in doubts],
        "Answer": [_said(grouping, doubt) for doubt in doubts],
    }
    givers, against = [], []
    for doubt in doubts:
        alike = said[frozenset(doubt[:2])]
        names = {title_of(one.annotator) for one in alike if one.same == doubt.same}
        givers.append(", ".join(sorted(names)))
        is_contradicted = doubt.chain or any(one.same != doubt.same for one in alike)
        against.append("other answers" if is_contradicted else "how the series look")
    return table | ({"Given by": givers} if annotators(grouping) else {}) | {"Against it": against}


def annotators(grouping: Grouping) -> TextColumns:
    """Empty unless there were several."""
    model = grouping.model
    counts = Counter(one.annotator for one in model.answers_)
    if len(counts) < 2:
        return {}
    table = {
        "Annotator": list(map(title_of, counts)),
        "Answers": [f"{n:,}" for n in counts.values()],
    }
    if rates := model.error_rates_:
        table["Estimated wrong"] = [percent(rates[one]) if one in rates else "–" for one in counts]
    return table


def kappas(grouping: Grouping) -> TextColumns:
    columns = zip(*describe_kappa(agreement(grouping.model.answers_)), strict=True)
    return dict(
        zip(["Between", "In common", "Agree", "Cohen's kappa"], map(list, columns), strict=False)
    )


def disputes(grouping: Grouping) -> str:
    model = grouping.model
    junk = grouping.ids[grouping.nearest < 0]
    is_settled = disagreements(model.answers_, model.settlements_, junk)["is_settled"]
    if not len(is_settled):
        return "They never disagreed."
    questions = counted(len(is_settled), "question")
    return f"They disagreed on {questions}, and settled {is_settled.sum():,}."


def stretches(grouping: Grouping, n: int) -> TextColumns:
    found = grouping.segments.table({})[:n]
    texts = _as_text(found[["start", "end"]].to_numpy().ravel(), ",")
    return {
        "Recording": found["recording"].astype(str).tolist(),
        "From": texts[::2],
        "Until": texts[1::2],
        "Cluster": _tags(grouping, found["cluster"]),
    }


def _as_text(values: np.ndarray, thousands: str = "") -> list[str]:
    """Times are written together, and so to the same precision."""
    if values.dtype.kind == "M":
        return pd.Index(values).astype(str).tolist()
    if values.dtype.kind in "iu":
        return [f"{value:{thousands}}" for value in values.tolist()]
    if values.dtype.kind == "f":
        return [f"{value:{thousands}.12g}" for value in values.round(4).tolist()]
    return list(map(str, values))


def _said(grouping: Grouping, doubt: Any) -> str:
    if doubt.b is not None:
        return f"{_VERDICTS[doubt.same]} {doubt.b}"
    return f"in {doubt.same}" if doubt.same in grouping.names else "in another group"


def _ids(grouping: Grouping, rows: np.ndarray) -> list[str]:
    return [str(one) for one in grouping.ids[rows]]


def _tags(grouping: Grouping, clusters: Iterable[int]) -> list[str]:
    return [tag(grouping, cluster) for cluster in clusters]


class Part(NamedTuple):
    """The members from one recording, or all where there are no recordings."""

    heading: str
    names: list[str]
    n_more: int


def list_members(grouping: Grouping) -> dict[int | str, list[Part]]:
    """By cluster, and by the reason for having none. Every recording is given.

    Past `MAX_NAMED` series the longest parts are cut, so that a rare kind stays whole.
    """
    keys = np.where(grouping.labels >= 0, grouping.labels, grouping.reasons)
    windows = grouping.data.windows if grouping.data else None
    owners = windows.owner if windows else np.zeros(len(keys), int)
    names = grouping.ids.to_numpy(object)
    if windows:
        names = grouping.starts if grouping.events is None else grouping.events
    codes, distinct = pd.factorize(keys)
    parts = pd.Series(codes).groupby([codes, owners]).indices
    most = _fair_limit(np.array([len(rows) for rows in parts.values()]), MAX_NAMED)
    totals, spent = np.bincount(owners), _steps_spent(grouping)
    found: dict[int | str, list[Part]] = {key: [] for key in distinct}
    for (code, owner), rows in sorted(parts.items()):
        heading = ""
        if windows:
            whole = counted(totals[owner], noun(grouping))
            heading = f"Recording {windows.source.ids[owner]}: {len(rows):,} of {whole}"
        if steps := spent.get((distinct[code], owner)):
            heading += f", {duration(steps, grouping.data)}"
        named = _as_text(names[rows[:most]])
        found[distinct[code]].append(Part(heading, named, len(rows) - len(named)))
    return found


def _steps_spent(grouping: Grouping) -> dict[Hashable, int]:
    """By cluster and recording."""
    if (found := grouping.stretches) is None:
        return {}
    steps = pd.Series(found.stop - found.first)
    return steps.groupby([found.cluster, found.owner]).sum().to_dict()


def _fair_limit(sizes: np.ndarray, total: int) -> int:
    """The largest size to which the parts can be cut, so that they hold at most `total`."""
    limits = range(1, int(sizes.max()) + 1)
    return bisect_right(limits, total, key=lambda limit: np.minimum(sizes, limit).sum())
