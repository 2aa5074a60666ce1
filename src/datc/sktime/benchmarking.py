"""Clusterers in sktime's `ClassificationBenchmark`, which was not made for them."""

import os
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score, rand_score
from sklearn.model_selection import check_cv
from sktime.benchmarking.classification import ClassificationBenchmark

from datc.model.base import SeriesClusterer
from datc.sktime.clusterer import SktimeClusterer

Metric = Callable[[Any, Any], float]

_MARK = " #"  # between a name and the hash in an id


def add_clusterers(benchmark: ClassificationBenchmark, clusterers: Mapping[str, Any]) -> None:
    """Add sktime clusterers and datc estimators by name.

    Each id ends in a hash of the parameters, since sktime resumes by id alone.
    """
    for name, given in clusterers.items():
        clusterer = SktimeClusterer(given) if isinstance(given, SeriesClusterer) else given
        benchmark.add_estimator({_stamped(name, _settings(clusterer)): clusterer})


def add_clustering_task(
    benchmark: ClassificationBenchmark,
    name: str,
    X: Any,
    y: Any,
    cv: Any = None,
    scorers: Sequence[Metric] = (rand_score, adjusted_rand_score),
) -> None:
    """Add a labelled data set.

    Parameters
    ----------
    benchmark : ClassificationBenchmark
    name : str
        The task's id is this and a hash of the other arguments.
    X : any of sktime's panel forms
    y : array of shape (n_series,)
    cv : int, scikit-learn splitter or list of (train, test), optional
        By default all series are both fitted and scored.
    scorers : sequence of callable (y_true, y_pred), default=(rand_score, adjusted_rand_score)
    """
    y, rows = np.ravel(y), np.arange(len(y))
    splits = _Splits(
        [(rows, rows)] if cv is None else check_cv(cv, y, classifier=True).split(rows, y)
    )
    metrics = [_OnFlatLabels(scorer) for scorer in scorers]
    task_id = _stamped(name, (X, y, splits.pairs, [metric.__name__ for metric in metrics]))
    benchmark.add_task((X, y), splits, metrics, task_id=task_id)


def run_benchmark(
    benchmark: ClassificationBenchmark, output_file: str | os.PathLike | None = None
) -> pd.DataFrame:
    """Run it, and return sktime's table with the names in new columns `dataset` and `method`.

    Raises if any experiment failed, where sktime would leave its row out. Rows that
    `output_file` has from other parameters or data are left out.
    """
    if benchmark.backend not in (None, "None", "loky", "multiprocessing", "threading", "joblib"):
        raise ValueError(
            f"sktime's backend {benchmark.backend!r} fails or gains nothing on these tasks. Use "
            '"loky" for the folds of one task, or datc.benchmark.compare, which spreads all runs '
            "over processes or a Dask cluster."
        )
    with warnings.catch_warnings(), np.errstate(invalid="ignore"):  # one split has no spread
        warnings.filterwarnings("ignore", "Degrees of freedom <= 0", RuntimeWarning)
        table = benchmark.run(output_file and os.fspath(output_file))
    if failures := benchmark.failed_experiments:
        causes = (f"{f.model_id} on {f.task_id}: {f.exception_message}" for f in failures)
        raise RuntimeError("\n".join([f"{len(failures)} experiments failed.", *causes]))
    ids = {"dataset": table["validation_id"], "method": table["model_id"]}
    current = ids["dataset"].isin(benchmark.tasks.entities)
    current &= ids["method"].isin(benchmark.estimators.entities)
    names = {column: stamped.str.rpartition(_MARK)[0] for column, stamped in ids.items()}
    return table.assign(**names)[current].reset_index(drop=True)


class _Splits:
    """Made beforehand, as sktime gives a splitter no y; sorted, as it reorders y but not X."""

    def __init__(self, pairs: Any) -> None:
        self.pairs = [(np.sort(train), np.sort(test)) for train, test in pairs]

    def split(self, X: Any) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        return iter(self.pairs)


class _OnFlatLabels:
    """sktime hands a metric its true labels as a column."""

    def __init__(self, metric: Metric) -> None:
        self._metric, self.__name__ = metric, getattr(metric, "func", metric).__name__

    def __call__(self, y_true: Any, y_pred: Any) -> float:
        if np.ndim(y_pred) != 1:  # sktime takes a metric that accepts this for one of probabilities
            raise ValueError("A clustering metric takes one label for each series.")
        return self._metric(np.ravel(y_true), y_pred)


def _settings(clusterer: Any) -> Any:
    """Its class and parameters, without the state that an sktime object gathers."""
    parts = {"": clusterer} | clusterer.get_params()
    return {name: type(v) if hasattr(v, "get_params") else v for name, v in parts.items()}


def _stamped(name: str, content: Any) -> str:
    return f"{name}{_MARK}{joblib.hash(content)[:10]}"
