"""What a model says of each series, whichever kind of model it is."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils import _safe_indexing

from datc.data.panel import Panel, row_chunks
from datc.data.series import SeriesData

_PROBABILITIES_AT_ONCE = 2**24
_COMPARED, _FITTED_AGREEMENT = 200, 0.75


class Outcome(NamedTuple):
    """Arrays with an entry for each series."""

    nearest: np.ndarray  # -1 for a series that is unusable or excluded
    confidence: np.ndarray
    unfamiliar: np.ndarray | None = None  # None from a model that cannot tell
    off: dict[str, np.ndarray] | None = None  # masks, by what is unfamiliar about a series


class Applied:
    """A model, and the series in the form that it takes them."""

    def __init__(self, model: Any, X: Any, panel: Panel) -> None:
        self._model, self._X, self._panel = model, X, panel
        self._is_ours = hasattr(model, "assess")

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        return self.call(self._model.predict_proba, rows)

    def call(self, method: Callable[[Any], Any], rows: np.ndarray) -> np.ndarray:
        """A model may insist on the form that it was fitted on, so X is indexed as given."""
        X = self._X
        if isinstance(X, pd.DataFrame | pd.Series) and len(X) != len(self._panel):
            return np.asarray(method(X))[rows]  # a row for each reading
        return np.asarray(method(self._taken(rows)))

    def _taken(self, rows: np.ndarray) -> Any:
        """All, of a frame with a row for each reading."""
        X, panel = self._X, self._panel
        if isinstance(X, SeriesData):
            return _some(X, panel, rows) if self._is_ours else panel.take(rows).series
        is_long = isinstance(X, pd.DataFrame | pd.Series) and len(X) != len(panel)
        return X if is_long else _safe_indexing(X, rows)

    def representatives(self, rows: np.ndarray) -> list[list[np.ndarray]] | None:
        """The series that the model kept of each cluster, in the channels and units of these."""
        if not getattr(self._model, "representatives_", None):
            return None
        return self._model.converted(self._model.representatives_, self._taken(rows))

    def was_fitted_here(self, claimed: bool | None) -> bool:
        """As claimed or denied, or by the model's checksum, or else by its predictions."""
        known: Any = getattr(self._model, "labels_", ())
        if claimed and len(known) != len(self._panel):
            raise ValueError(
                f"X has {len(self._panel)} series, but the model was fitted on {len(known)}. "
                "Leave out fitted_here."
            )
        if claimed is not None or len(known) != len(self._panel):
            return bool(claimed)
        if (checksum := getattr(self._model, "checksum_", None)) is not None:
            return bool(checksum == self._panel.checksum())
        rows = np.flatnonzero(self._panel.usable & (np.asarray(known) >= 0))
        some = rows[:: max(len(rows) // _COMPARED, 1)]
        return len(some) > 0 and bool(
            np.mean(self.probabilities(some).argmax(1) == known[some]) >= _FITTED_AGREEMENT
        )

    def fitted(self) -> Outcome:
        model = self._model
        if not hasattr(model, "confidence_"):
            return self._from_probabilities(model.labels_)
        return Outcome(model.labels_, model.confidence_, getattr(model, "unfamiliar_", None))

    def predicted(self, assessment: Any = None, sources: Any = None) -> Outcome:
        if not self._is_ours:
            return self._from_probabilities(None)
        found = self._model.assess(self._X, sources) if assessment is None else assessment
        if len(found.labels) != len(self._panel):
            raise ValueError(
                f"assessment is of {len(found.labels)} series, and X has {len(self._panel)}. "
                "Give model.assess(X), or leave it out."
            )
        can_tell = self._model.why_no_familiarity() is None
        return Outcome(
            found.labels, found.confidence, found.unfamiliar if can_tell else None, found.off
        )

    def _from_probabilities(self, known: Any) -> Outcome:
        """The known clusters, or else the likeliest, and their probabilities."""
        usable, width = np.flatnonzero(self._panel.usable), getattr(self._model, "n_clusters_", 1)
        labels, confidence = np.full(len(self._panel), -1), np.zeros(len(self._panel))
        for part in row_chunks(len(usable), width, _PROBABILITIES_AT_ONCE):
            rows = usable[part]
            chances = self.probabilities(rows)
            labels[rows] = chances.argmax(1) if known is None else known[rows]
            confidence[rows] = chances[np.arange(len(rows)), labels[rows]]
        return Outcome(labels, confidence)


def _some(data: SeriesData, panel: Panel, rows: np.ndarray) -> SeriesData:
    """These series, each on its own: a sample's windows are no neighbours."""
    times = data.times and replace(
        data.times, starts=data.times.starts[rows], lengths=data.times.lengths[rows]
    )
    series = [panel[row] for row in rows]
    return SeriesData(series, data.ids[rows], data.channels, times=times, units=data.units)
