"""Series with the clusters that a model gives them: what every plot and table is made from."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.utils import _safe_indexing

from datc.data.ids import check_ids
from datc.data.panel import Panel, check_panel
from datc.data.series import SeriesData, channel_names
from datc.plots.curves import Curves
from datc.plots.heatmap import Heatmap
from datc.plots.sampling import sample_evenly

_PROBABILITIES_AT_ONCE = 2**24
_SAMPLE = 1200
_SAMPLE_VALUES = 2**24
_DRAWN_ANSWERS = 150
_COMPARED, _FITTED_AGREEMENT = 200, 0.75


class Grouping:
    """A fitted model together with the series to draw. What it works out, it keeps.

    Parameters
    ----------
    model : fitted clusterer
        Any with `predict_proba`.
    X : SeriesData, array, list of arrays or DataFrame
        What `read_series` returns also gives the plots its ids, channel names and times.
    sample_ids : sequence, optional
        Those given to `fit`. By default the ids of X, or else the row numbers.
    fitted_here : bool, optional
        Whether the model was fitted on X, so that its `labels_` and answers apply. By default,
        true if its predictions for X mostly match its `labels_`.

    Attributes
    ----------
    labels, confidence : ndarray of shape (n_series,)
        Each series' cluster, and the probability that the model gives it.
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
        self, model: Any, X: Any, sample_ids: Any = None, *, fitted_here: bool | None = None
    ) -> None:
        self.model = model
        self.data = X if isinstance(X, SeriesData) else None
        self._X: Any = self.data.X if self.data else X
        self._given_ids = self.data.ids if self.data and sample_ids is None else sample_ids
        self._n = len(self.panel if isinstance(X, pd.DataFrame | pd.Series) else self._X)
        known: Any = getattr(model, "labels_", ())
        if fitted_here and len(known) != self._n:
            raise ValueError(
                f"X has {self._n} series, but the model was fitted on {len(known)}. "
                "Leave out fitted_here."
            )
        may_apply = fitted_here is not False and len(known) == self._n
        some = np.unique(np.linspace(0, self._n - 1, _COMPARED if may_apply else 1).astype(int))
        chances = self._probabilities(some)
        n_clusters = chances.shape[1]
        self.fitted_here = may_apply and bool(
            fitted_here or np.mean(chances.argmax(1) == known[some]) >= _FITTED_AGREEMENT
        )
        if self.fitted_here and hasattr(model, "confidence_"):
            self.labels, self.confidence = known, model.confidence_
        else:
            self.labels, self.confidence = self._predict(known if self.fitted_here else None)
        self.sizes = np.bincount(self.labels, minlength=n_clusters)
        self.clusters: list[int] = np.flatnonzero(self.sizes).tolist()
        self.names = getattr(model, "cluster_names_", None) or [None] * n_clusters

    def title(self, cluster: int) -> str:
        """Such as "Cluster 2 (night shift)"."""
        name = self.names[cluster]
        return f"Cluster {cluster}" + (f" ({name})" if name else "")

    def typical(self, cluster: int, n: int = 3) -> np.ndarray:
        """The rows of members near the middle of the cluster, and of its usual level and size."""
        members = np.flatnonzero(self.labels[self.sample] == cluster)
        z, ranges = self.embedding[members], self.ranges[:, members]
        remoteness = rankdata(np.square(z - np.median(z, axis=0)).sum(axis=1)) / len(members)
        # The model may ignore level and size, but a member far off in them looks like a stray.
        low, high = usual = np.median(ranges, axis=1, keepdims=True)
        oddness = (abs(ranges - usual) / np.where(high > low, high - low, np.inf)).mean(axis=(0, 2))
        return self.sample[members[np.argsort(remoteness + oddness, kind="stable")[:n]]]

    def doubtful(self, n: int) -> np.ndarray:
        """The rows of the series with the least confidence, the least first."""
        return np.argsort(self.confidence, kind="stable")[:n]

    def rivals(self, rows: np.ndarray) -> list[tuple[int, float]]:
        """For each of these series, the likeliest of the other clusters, and its probability."""
        chances = self._probabilities(rows).copy()
        chances[np.arange(len(rows)), self.labels[rows]] = -1
        # Answers may have made the model surer of a series than its looks alone do.
        left = chances.max(1).clip(0, 1 - self.confidence[rows])
        return list(zip(chances.argmax(1).tolist(), left.tolist(), strict=True))

    @cached_property
    def heatmap(self) -> Heatmap:
        """Fitted on first use."""
        return Heatmap().fit(self.panel, self.labels)

    @cached_property
    def panel(self) -> Panel:
        return check_panel(self._X)

    @cached_property
    def ids(self) -> pd.Index:
        ids = check_ids(self._given_ids, self.panel)
        return pd.RangeIndex(self._n) if ids is None else ids

    @cached_property
    def channels(self) -> list[str]:
        named = self.data.channels if self.data else self.panel.channels
        return named or channel_names(self.panel.n_channels)

    @cached_property
    def asked(self) -> list[tuple[int, int, bool | None]]:
        """The latest answers, by rows."""
        answers = getattr(self.model, "answers_", []) if self.fitted_here else []
        return [
            (self.ids.get_loc(a), self.ids.get_loc(b), same)
            for a, b, same in answers[-_DRAWN_ANSWERS:]
            if a in self.ids and b in self.ids
        ]

    @cached_property
    def sample(self) -> np.ndarray:
        """The sorted rows that stand for all: some of each cluster, and those in `asked`."""
        per_series = self.panel.n_channels * int(self.panel.lengths.mean())
        size = min(_SAMPLE, _SAMPLE_VALUES // per_series)
        rows = sample_evenly(self.labels, size, np.random.default_rng(0))
        return np.union1d(rows, np.array([pair[:2] for pair in self.asked], dtype=int))

    @cached_property
    def embedding(self) -> np.ndarray:
        """Of the sample. For a model without `transform`, the series' own shapes."""
        if hasattr(self.model, "transform"):
            return np.asarray(self._apply(self.model.transform, self.sample))
        shapes = self.curves(normalize=True).outlines(self.sample)
        return np.nan_to_num(shapes).reshape(len(shapes), -1)

    @cached_property
    def ranges(self) -> np.ndarray:
        """The lowest and highest values, of shape (2, sample, channels); 0 for an empty channel."""
        series = [self.panel[row] for row in self.sample]
        ends = [[end.reduce(one, axis=1) for one in series] for end in (np.fmin, np.fmax)]
        return np.nan_to_num(np.array(ends, dtype=float))

    def curves(self, normalize: bool) -> Curves:
        return Curves(self.panel, self.data.times if self.data else None, normalize)

    def members(self, cluster: int) -> np.ndarray:
        """The rows of the cluster's members in the sample."""
        return self.sample[self.labels[self.sample] == cluster]

    def _predict(self, known: Any) -> tuple[np.ndarray, np.ndarray]:
        """The known clusters, or else the likeliest, and their probabilities."""
        size = _PROBABILITIES_AT_ONCE // getattr(self.model, "n_clusters_", 1)
        parts = []
        for start in range(0, self._n, size):
            rows = slice(start, start + size)
            p = self._probabilities(rows)
            labels = p.argmax(1) if known is None else known[rows]
            parts.append((labels, p[np.arange(len(p)), labels]))
        labels, chances = map(np.concatenate, zip(*parts, strict=True))
        return labels, chances

    def _probabilities(self, rows: Any) -> np.ndarray:
        return np.asarray(self._apply(self.model.predict_proba, rows))

    def _apply(self, method: Callable[[Any], Any], rows: Any) -> Any:
        """A model may insist on the form that it was fitted on, so X is indexed as given."""
        if len(self._X) != self._n:  # a frame with a row per reading
            return np.asarray(method(self._X))[rows]
        return method(_safe_indexing(self._X, rows))
