"""Series with the clusters that a model gives them: what every plot and table is made from."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from datc._support.looks import cluster_title, colour
from datc.assessment import count_off, describe_unfamiliar
from datc.data.panel import Panel, check_ids, check_panel, or_row_numbers
from datc.data.series import channel_names
from datc.data.spectra import Spectra, rate_in_hertz
from datc.plots.curves import Curves, sample_evenly
from datc.plots.heatmap import Heatmap
from datc.plots.outcome import Applied
from datc.windows.intervals import are_cycles
from datc.windows.segments import Segments, Stretches, lasting_runs, windows_of

_SAMPLE = 1200
_SAMPLE_VALUES = 2**24
MAX_DRAWN_ANSWERS = 150


class Grouping:
    """A fitted model together with the series to draw. What it works out, it keeps.

    Parameters
    ----------
    model : fitted clusterer
        Any with `predict_proba`.
    X : SeriesData, array, list of arrays or DataFrame
        A `SeriesData` also gives the plots its ids, channel names, units and times.
    sample_ids : sequence, optional
        Those given to `fit`. By default the ids of X, or else the row numbers.
    fitted_here : bool, optional
        Whether the model was fitted on X, so that its `labels_` and answers apply. By default,
        datc's models know, and for others it is true if their predictions mostly match `labels_`.
    assessment : Assessment, optional
        `model.assess(X)`, if you have it already.
    sources : sequence, optional
        The subject or machine of each series, for the report. By default those of X.

    Attributes
    ----------
    labels, confidence : ndarray of shape (n_series,)
        Each series' cluster, and the probability that the model gives it. The label is -1 for
        a series that is unusable or excluded, and for a new series that is unfamiliar.
    unfamiliar : ndarray of bool, shape (n_series,)
        True for a new series unlike those fitted, and for an odd one among the fitted. Such a
        series never stands for a cluster that has other members.
    nearest : ndarray of shape (n_series,)
        `labels`, with the nearest cluster for an unfamiliar series.
    sizes : ndarray of shape (n_clusters,)
    clusters : list of int
        Those that have members.

    Examples
    --------
    >>> from datc import DeepActiveTimeSeriesClustering
    >>> X = np.sin(np.outer([1, 1.02, 1.04, 3, 3.02], np.linspace(0, 9, 40)))
    >>> model = DeepActiveTimeSeriesClustering(2, random_state=0).fit(X)
    >>> sorted(Grouping(model, X).sizes.tolist())
    [2, 3]
    """

    def __init__(
        self,
        model: Any,
        X: Any,
        sample_ids: Any = None,
        *,
        fitted_here: bool | None = None,
        assessment: Any = None,
        sources: Any = None,
    ) -> None:
        self.model, self.panel, self._given_ids = model, check_panel(X), sample_ids
        self.data = self.panel.data
        given, sources = sources, self.data.sources if sources is None and self.data else sources
        self.sources = None if sources is None else np.asarray(sources, object)
        if self.sources is not None and self.sources.shape != (len(self.panel),):
            raise ValueError(
                f"sources must have one value for each of the {len(self.panel)} series."
            )
        self._applied = applied = Applied(model, X, self.panel)
        self.fitted_here = applied.was_fitted_here(fitted_here)
        found = applied.fitted() if self.fitted_here else applied.predicted(assessment, given)
        self.nearest, self.confidence, self.off = found.nearest, found.confidence, found.off or {}
        self.knows_unfamiliar = found.unfamiliar is not None
        nothing = np.zeros(len(self.panel), bool)
        self.unfamiliar = nothing if found.unfamiliar is None else found.unfamiliar
        self._least = getattr(model, "min_duration_", None)
        apart, windows = (
            nothing if self.fitted_here else self.unfamiliar,
            self.data and self.data.windows,
        )
        self.set_apart = lasting_runs(apart, self.nearest, windows or None, self._least)
        self.labels = np.where(self.set_apart, -1, self.nearest)
        n_clusters = getattr(model, "n_clusters_", None)
        n_clusters = (
            n_clusters or applied.probabilities(np.flatnonzero(self.panel.usable)[:1]).shape[1]
        )
        self.sizes = np.bincount(self.labels[self.labels >= 0], minlength=n_clusters)
        self.clusters: list[int] = np.flatnonzero(self.sizes).tolist()
        self.names = getattr(model, "cluster_names_", None) or [None] * n_clusters

    def title(self, cluster: int) -> str:
        """Such as "Cluster 2 (night shift)"."""
        return cluster_title(cluster, self.names[cluster])

    def colour(self, cluster: int) -> str:
        """Such as "#3379c6": the one that it had while the questions were answered."""
        own = getattr(self.model, "cluster_colours_", None)
        return own[cluster] if own else colour(cluster)

    def describe_unfamiliar(self) -> str | None:
        """How many of the series that could be judged are unfamiliar, and what is off."""
        n_unfamiliar, n_judged = int(self.unfamiliar.sum()), int((self.nearest >= 0).sum())
        return describe_unfamiliar(n_unfamiliar, n_judged, count_off(self.off))

    def examples(self, cluster: int) -> Panel | None:
        """The cluster's usual members in the sample, or without any, those that the model kept."""
        if len(rows := self.members(cluster)):
            return self.panel.take(rows)
        kept = self._kept[cluster] if self._kept else None
        return check_panel(kept) if kept else None

    @cached_property
    def _kept(self) -> list[list[np.ndarray]] | None:
        return self._applied.representatives(self.sample[:1])

    @cached_property
    def starts(self) -> np.ndarray:
        """Of the windows, in their recordings' own times, as the stretches are."""
        windows = windows_of(self.data)
        is_named = windows.starts.dtype.kind == "O" and not are_cycles(self.data)  # as a day is
        return windows.starts if is_named else self._times(windows.first)

    @cached_property
    def events(self) -> np.ndarray | None:
        """The same for the events that they were cut around."""
        events = windows_of(self.data).events
        return None if events is None else self._times(events)

    def _times(self, steps: np.ndarray) -> np.ndarray:
        windows = windows_of(self.data)
        return windows.source.times.at(windows.owner, steps) if windows.source.times else steps

    def typical(self, cluster: int, n: int = 3) -> np.ndarray:
        """The rows of members near the middle of the cluster, and of its usual level and size."""
        members = np.flatnonzero(self.usual_labels[self.sample] == cluster)
        z, ranges = self.embedding[members], self.ranges[:, members]
        remoteness = rankdata(np.square(z - np.median(z, axis=0)).sum(axis=1)) / len(members)
        # The model may ignore level and size, but a member far off in them looks like a stray.
        low, high = usual = np.median(ranges, axis=1, keepdims=True)
        oddness = (abs(ranges - usual) / np.where(high > low, high - low, np.inf)).mean(axis=(0, 2))
        return self.sample[members[np.argsort(remoteness + oddness, kind="stable")[:n]]]

    def doubtful(self, n: int) -> np.ndarray:
        """The rows of the series with the least confidence, the least first, without odd ones."""
        rows = np.flatnonzero(self.usual_labels >= 0)
        return rows[np.argsort(self.confidence[rows], kind="stable")[:n]]

    def rivals(self, rows: np.ndarray) -> list[tuple[int, float]]:
        """For each of these series, the likeliest of the other clusters, and its probability."""
        chances = self._applied.probabilities(rows).copy()
        chances[np.arange(len(rows)), self.labels[rows]] = -1
        # Answers may have made the model surer of a series than its values alone do.
        left = chances.max(1).clip(0, 1 - self.confidence[rows])
        return list(zip(chances.argmax(1).tolist(), left.tolist(), strict=True))

    @cached_property
    def spectra(self) -> Spectra | None:
        """None unless the series oscillate too fast to be read as lines."""
        timed = self.data and (self.data.windows.source if self.data.windows else self.data)
        return Spectra.of(self.panel, rate_in_hertz(timed.times if timed else None))

    @cached_property
    def heatmap(self) -> Heatmap:
        """Fitted on first use."""
        return Heatmap().fit(self.panel, self.usual_labels)

    @cached_property
    def usual_labels(self) -> np.ndarray:
        """`labels`, with -1 for the odd members of each cluster that has others."""
        has_others = np.isin(self.labels, np.unique(self.labels[~self.unfamiliar]))
        return np.where(self.unfamiliar & has_others, -1, self.labels)

    @cached_property
    def reasons(self) -> np.ndarray:
        """For each series, None or why it has no cluster."""
        reasons = np.where(self.labels < 0, np.array("excluded", object), np.array(None))
        reasons[self.set_apart] = "unlike any group"
        if self.data:
            reasons[~self.panel.usable] = "too few values"
            reasons[~self.data.has_values] = "no values"
        return reasons

    @cached_property
    def stretches(self) -> Stretches | None:
        """Of the recordings. None without windows, and for those around events."""
        if not self.data or not self.data.windows or self.data.windows.around_events:
            return None
        return self.segments.stretches

    @cached_property
    def segments(self) -> Segments:
        """The stretches or events of windows, with what their table needs."""
        return Segments.find(self.data, self.labels, self.confidence, self.unfamiliar, self._least)

    @cached_property
    def ids(self) -> pd.Index:
        return or_row_numbers(check_ids(self._given_ids, self.panel), self.panel)

    @cached_property
    def channels(self) -> list[str]:
        named = self.data.channels if self.data else self.panel.channels
        return named or channel_names(self.panel.n_channels)

    @cached_property
    def asked(self) -> list[tuple[int, int | None, Any]]:
        """The latest answers, by rows. A group answer has None for its second."""
        answers = getattr(self.model, "answers_", []) if self.fitted_here else []
        found = [
            (self.ids.get_loc(a), None if b is None else self.ids.get_loc(b), said)
            for a, b, said in answers[-MAX_DRAWN_ANSWERS:]
            if a in self.ids and (b is None or b in self.ids)
        ]
        has_cluster = self.labels >= 0
        return [
            (a, b, said) for a, b, said in found if has_cluster[[a, a if b is None else b]].all()
        ]

    @cached_property
    def asked_rows(self) -> np.ndarray:
        return np.array([row for one in self.asked for row in one[:2] if row is not None], int)

    @cached_property
    def sample(self) -> np.ndarray:
        """The sorted rows that stand for all: some of each cluster, unfamiliar and asked ones."""
        per_series = self.panel.n_channels * int(self.panel.lengths.mean())
        size = min(_SAMPLE, _SAMPLE_VALUES // per_series)
        strata = np.where(self.usual_labels < 0, len(self.sizes), self.usual_labels)
        strata[self.nearest < 0] = -1
        return np.union1d(sample_evenly(strata, size, np.random.default_rng(0)), self.asked_rows)

    @cached_property
    def embedding(self) -> np.ndarray:
        """Of the sample. For a model without `transform`, the series' own shapes."""
        if hasattr(self.model, "transform"):
            return self._applied.call(self.model.transform, self.sample)
        return self.shapes(self.sample)

    @cached_property
    def ranges(self) -> np.ndarray:
        """The lowest and highest values, of shape (2, sample, channels); 0 for an empty channel."""
        series = [self.panel[row] for row in self.sample]
        ends = [[end.reduce(one, axis=1) for one in series] for end in (np.fmin, np.fmax)]
        return np.nan_to_num(np.array(ends, dtype=float))

    def shapes(self, rows: np.ndarray) -> np.ndarray:
        """A row of features for each series: its z-normalised outline."""
        outlines = Curves(self.panel, normalize=True).outlines(rows)
        return np.nan_to_num(outlines).reshape(len(rows), -1)

    def members(self, cluster: int) -> np.ndarray:
        """The rows of the cluster's usual members in the sample."""
        return self.sample[self.usual_labels[self.sample] == cluster]
