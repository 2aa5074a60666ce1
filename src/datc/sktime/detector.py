"""datc's estimators as sktime detectors, which cut a recording into labelled segments."""

from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sktime.detection.base import BaseDetector

from datc.data.series import SeriesData
from datc.estimator import DeepActiveTimeSeriesClustering
from datc.model.base import SeriesClusterer
from datc.sktime.clusterer import seeded_clone
from datc.windows.cutting import as_recordings, cut_alike, cut_windows
from datc.windows.segments import find_stretches


class SktimeDetector(BaseDetector):
    """Any datc estimator as an sktime detector with the task of segmentation.

    `predict` gives left-closed ``ilocs`` and their ``labels``. They cover every row, with the
    label -1 where there is no stretch. For `oracle="labels"`, `fit` takes a `y` of that form, or a
    label for each row; -1 and NaN stand for none.

    Parameters
    ----------
    estimator : datc estimator
    window, stride, at, rate
        As in `datc.cut_windows`.
    random_state : int, RandomState or None, default=None
        If given, it takes the place of the estimator's own.

    Attributes
    ----------
    estimator_ : datc estimator
        The fitted clone, with `cluster_names_`, `segments_` and the rest.

    Examples
    --------
    >>> from datc import DeepActiveTimeSeriesClustering
    >>> from datc.sktime import SktimeDetector
    >>> import numpy as np
    >>> import pandas as pd
    >>> X = pd.Series(np.sin(np.arange(900) * np.repeat([0.3, 1.3, 0.3], 300)))
    >>> detector = SktimeDetector(DeepActiveTimeSeriesClustering(2), 40, 10, random_state=0)
    >>> len(detector.fit_predict(X))
    3
    """

    _tags: ClassVar[dict[str, Any]] = {
        "authors": "The datc developers",
        "maintainers": "The datc developers",
        "task": "segmentation",
        "learning_type": "unsupervised",
        "capability:multivariate": True,
        "capability:missing_values": True,
        "capability:random_state": True,
        "property:randomness": "derandomized",
    }

    def __init__(
        self,
        estimator: SeriesClusterer,
        window: Any = None,
        stride: int | str | None = None,
        at: str | None = None,
        rate: float | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.estimator = estimator
        self.window = window
        self.stride = stride
        self.at = at
        self.rate = rate
        self.random_state = random_state
        super().__init__()

    def _fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        model = seeded_clone(self.estimator, self.random_state)
        recording, rows = _with_rows(X, self.window)
        if y is not None and getattr(model, "oracle", None) == "labels":
            codes, labels = _codes_by_row(y, len(X))
            recording.step_labels = [np.append(codes, -1)[rows]], labels
        self.estimator_ = model.fit(
            cut_windows(recording, self.window, self.stride, self.at, self.rate)
        )
        return self

    def _predict(self, X: pd.DataFrame) -> pd.DataFrame:
        recording, rows = _with_rows(X, self.window)
        data = cut_alike(recording, (self.estimator_.reading_ or {})["options"])
        assessed = self.estimator_.assess(data)
        found = find_stretches(
            data,
            assessed.labels,
            assessed.confidence,
            assessed.unfamiliar,
            self.estimator_.min_duration_,
        )
        rows_before = np.maximum.accumulate(np.append(0, rows + 1))  # each step, and the end
        edges = np.column_stack([rows_before[found.first], rows_before[found.stop]])
        edges = np.concatenate([[0], edges.ravel(), [len(X)]])
        labels = np.full(len(edges) - 1, -1)
        labels[1::2] = found.cluster
        kept = np.diff(edges) > 0
        ilocs = pd.IntervalIndex.from_arrays(edges[:-1][kept], edges[1:][kept], closed="left")
        return pd.DataFrame({"ilocs": ilocs, "labels": labels[kept]})

    @classmethod
    def get_test_params(cls, parameter_set: str = "default") -> list[dict[str, Any]]:
        """Quick settings for sktime's checks."""
        model = DeepActiveTimeSeriesClustering
        return [
            {"estimator": model(), "window": 2},
            {"estimator": model(2), "window": 2, "stride": 1},
        ]


def _with_rows(X: pd.DataFrame, window: Any) -> tuple[SeriesData, np.ndarray]:
    """The recording, and the row of X at each of its steps, or -1 where X has none."""
    numbered = pd.DataFrame(X).copy(deep=False)  # predict_segments leaves a Series as it is
    numbered.insert(numbered.shape[1], "row", np.arange(len(X)), allow_duplicates=True)
    both = as_recordings(numbered, window)
    recording = replace(both, X=[both.X[0][:-1]], channels=both.channels[:-1])
    return recording, np.nan_to_num(both.X[0][-1], nan=-1).astype(int)


def _codes_by_row(y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's code or -1, and the labels that the codes stand for."""
    if isinstance(y, pd.DataFrame) and {"ilocs", "labels"} <= set(y.columns):
        segment = pd.IntervalIndex(y["ilocs"]).get_indexer(pd.RangeIndex(n_rows))
        y = y["labels"].reset_index(drop=True).reindex(segment)
    given = pd.Series(np.ravel(y))
    if len(given) != n_rows:
        raise ValueError(
            f"y has {len(given):,} labels for {n_rows:,} rows. Pass one for each row, or a frame "
            "of segments with the columns ilocs and labels."
        )
    codes, labels = pd.factorize(given.where(given != -1).convert_dtypes())
    return codes, np.array(labels.tolist())
