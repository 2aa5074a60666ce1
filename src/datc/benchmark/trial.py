"""One run: a method on a data set, with one budget and one seed.

A `Trial` holds all that decides the outcome. `run_trial` feeds the method the series in the form
that it takes, answers its questions with a `SimulatedOracle`, and meters it on one thread.
"""

import hashlib
import json
import platform
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import version
from numbers import Integral
from typing import Any

import joblib
import numpy as np
import pandas as pd
import psutil
import torch
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter
from threadpoolctl import threadpool_limits

import datc
from datc.answers.answer import PairAnswer
from datc.answers.constraints import Constraints
from datc.answers.oracles import StopAsking
from datc.benchmark.by_name import LabelByName, minirocket
from datc.benchmark.datasets import Dataset
from datc.benchmark.methods import asking_part
from datc.benchmark.scores import score
from datc.benchmark.store import Row
from datc.data.panel import Panel
from datc.estimator import DeepActiveTimeSeriesClustering
from datc.model.base import SeriesClusterer
from datc.training.preparation import Preparation, on_grid

_SAMPLE_SECONDS = 0.05


@dataclass(frozen=True, eq=False)
class Trial:
    """All that decides a run's outcome."""

    estimator: Any
    dataset: Dataset
    protocol: str
    seed: int
    wrong: float
    unsure: float

    @cached_property
    def parameters(self) -> str:
        return json.dumps(_describe(self.estimator), sort_keys=True)

    @cached_property
    def key(self) -> str:
        settings = self.protocol, self.seed, float(self.wrong), float(self.unsure)
        identity = repr((self.parameters, self.dataset.digest, settings, datc.__version__))
        return hashlib.sha256(identity.encode()).hexdigest()[:24]


def run_trial(trial: Trial) -> Row:
    """The measurements, or the error if the method fails."""
    with _one_thread(), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            outcome = {"status": "ok"} | _measure(trial)
        except Exception as error:
            outcome = failure(error)
    notes = " ".join(dict.fromkeys(str(warning.message) for warning in caught))
    return outcome | {"warnings": notes, "versions": _versions()}


def failure(error: Exception) -> Row:
    return {"status": "failed", "error": f"{type(error).__name__}: {error}"}


def _measure(trial: Trial) -> Row:
    dataset = trial.dataset
    fitted_rows, scored_rows = dataset.split(trial.protocol, trial.seed)
    model, pooled = clone(trial.estimator), trial.protocol == "pooled"
    if not pooled and not hasattr(model, "predict"):
        raise TypeError(f"{type(model).__name__} has no predict; use the pooled protocol.")
    fitted = dataset.panel.take(fitted_rows)
    feed = _feeder(model, fitted)
    X = feed(fitted)
    scored = X if pooled else feed(dataset.panel.take(scored_rows))
    # No method is given y: the labels reach it only as counted answers.
    asking, fit_params = asking_part(model), {}
    budget = asking.part.budget if asking else 0
    oracle = SimulatedOracle(dataset.y[fitted_rows], budget, trial.wrong, trial.unsure, trial.seed)
    if asking:
        asking.part.set_params(oracle=oracle)
        if has_fit_parameter(asking.part, "sample_ids"):
            fit_params[f"{asking.prefix}sample_ids"] = np.arange(len(fitted))
        if isinstance(asking.part, LabelByName):
            minirocket()  # compiling it is no part of a fit
    with _metered() as usage:
        if pooled and hasattr(model, "fit_predict"):
            labels = model.fit_predict(X, **fit_params)
        else:
            labels = model.fit(X, **fit_params).predict(scored)
    outcome: Row = {
        **score(dataset.y[scored_rows], np.ravel(labels), _leaning(model, scored, dataset)),
        **usage,
        "n_clusters": len(np.unique(labels)),
        "questions": oracle.n_questions,
        "group_questions": oracle.n_questions - len(oracle.pairs),
        "wrong_answers": oracle.n_wrong,
        "unsure_answers": oracle.n_unsure,
        "must_link": 0,
        "cannot_link": 0,
    }
    if asking and oracle.pairs and isinstance(asking.part, DeepActiveTimeSeriesClustering):
        outcome |= _constraints(asking.part.constraints_, oracle.pairs)
    return outcome


def _leaning(model: Any, X: Any, dataset: Dataset) -> np.ndarray | None:
    if dataset.n_classes != 2 or not hasattr(model, "predict_proba"):
        return None
    if hasattr(model, "get_tag") and not model.get_tag("capability:predict_proba", True, False):
        return None
    probabilities = np.asarray(model.predict_proba(X))
    return probabilities[:, 0] if probabilities.shape[1] == 2 else None


def _constraints(final: Constraints, answers: list[PairAnswer]) -> Row:
    """The pairs that the model trained on, and how many each answer had implied at face value."""
    so_far, growth = Constraints(transitivity=final.transitivity), []
    for answer in answers:
        so_far.add(answer)
        growth.append([so_far.n_must_link, so_far.n_cannot_link])
    return {"must_link": final.n_must_link, "cannot_link": final.n_cannot_link, "growth": growth}


def _describe(value: Any) -> Any:
    """Plain JSON that differs whenever a parameter does, which scikit-learn's repr does not."""
    if hasattr(value, "get_params") and not isinstance(value, type):
        return {type(value).__name__: _describe(value.get_params(deep=False))}
    if isinstance(value, dict):
        return {str(name): _describe(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_describe(item) for item in value]
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if code := getattr(value, "__code__", None):  # a lambda has no name to go by, nor a pickle
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        plain = [item for item in code.co_consts if not hasattr(item, "co_code")]
        parts = code.co_code, code.co_names, plain, _describe([cells, value.__defaults__])
        return f"{value.__qualname__} {joblib.hash(parts)}"
    return f"{type(value).__name__} {joblib.hash(value)}"


@cache
def _versions() -> str:
    found = {"datc": datc.__version__, "python": platform.python_version()}
    found |= {name: version(name) for name in ("torch", "numpy", "scikit-learn", "sktime")}
    return ", ".join(f"{name} {number}" for name, number in found.items())


def _feeder(estimator: Any, fitted: Panel) -> Callable[[Panel], Any]:
    """Turns series into the estimator's X. Only what cannot take them as they are is resampled.

    Several channels get one scale, as they do within datc's networks, or the channel with the
    largest unit would decide. Each series keeps its level.
    """
    steps = [step for _, step in getattr(estimator, "steps", [])] or [estimator]
    if isinstance(steps[0], SeriesClusterer | LabelByName):
        return lambda panel: panel.series
    preparation = Preparation.fit(fitted, normalize=False)
    centre, spread = (preparation.centre, preparation.spread) if fitted.n_channels > 1 else (0, 1)
    is_sktime = hasattr(steps[0], "get_tag")
    abilities = ("capability:unequal_length", "capability:missing_values")
    if is_sktime and all(steps[0].get_tag(tag, False, raise_error=False) for tag in abilities):
        return lambda panel: [
            pd.DataFrame(((panel[row] - centre) / spread).T) for row in range(len(panel))
        ]

    def on_one_grid(panel: Panel) -> np.ndarray:
        if (panel.lengths == preparation.length).all() and not panel.has_gaps.any():
            X = np.asarray(panel.series, dtype=float)[:, :, : preparation.length]
        else:
            X = on_grid(panel, preparation.length).numpy()
        X = (X - centre) / spread
        return X if is_sktime else X.reshape(len(X), -1)

    return on_one_grid


class SimulatedOracle:
    """Names a series' class, or says whether two share one, as a fallible person would.

    A series is given by its row in `y`, or as an object with that row as its `id`. The series and
    the seed decide which answers are wrong or unsure, so every method meets the same mistakes and
    asking again does not help. A wrong name is that of another class. It counts its answers.
    """

    def __init__(self, y: np.ndarray, budget: int, wrong: float, unsure: float, seed: int) -> None:
        self._y, self._classes, self._budget = y, np.unique(y), budget
        self._wrong, self._unsure, self._seed = wrong, unsure, seed
        self.n_questions = self.n_wrong = self.n_unsure = 0
        self.pairs: list[PairAnswer] = []

    def __call__(self, a: Any, b: Any = None) -> bool | int | None:
        rows = [self._row(series) for series in ([a] if b is None else [a, b])]
        if self.n_questions >= self._budget:
            raise StopAsking(f"The method asked for more than its budget of {self._budget}.")
        rng = np.random.default_rng([self._seed, *sorted(rows)])
        luck = rng.random()
        is_wrong, is_unsure = luck < self._wrong, luck >= 1 - self._unsure
        self.n_questions += 1
        self.n_wrong += is_wrong
        self.n_unsure += is_unsure
        if b is not None:
            same = None if is_unsure else bool(self._y[rows[0]] == self._y[rows[1]]) != is_wrong
            self.pairs.append(PairAnswer(rows[0], rows[1], same))
            return same
        if is_unsure:
            return None
        others = self._classes[self._classes != self._y[rows[0]]]
        return int(rng.choice(others) if is_wrong and len(others) else self._y[rows[0]])

    def __deepcopy__(self, memo: dict) -> "SimulatedOracle":
        return self  # a method's copies of itself draw on one budget

    def _row(self, series: Any) -> int:
        row = getattr(series, "id", series)
        if not isinstance(row, Integral) or not 0 <= int(row) < len(self._y):
            raise TypeError(
                f"The oracle was asked about {type(series).__name__} {series!r:.40}. Give it a row "
                f"of X, from 0 to {len(self._y) - 1}, or an object with that row as its id."
            )
        return int(row)


@contextmanager
def _one_thread() -> Iterator[None]:
    """Workers then do not crowd each other, and sums round the same way however many there are."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with threadpool_limits(1):
            yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def _metered() -> Iterator[dict[str, float]]:
    """Yields a dict that holds the seconds and the process's peak memory once the block ends."""
    process, done = psutil.Process(), threading.Event()
    peak = process.memory_info().rss

    def watch() -> None:
        nonlocal peak
        while not done.wait(_SAMPLE_SECONDS):
            peak = max(peak, process.memory_info().rss)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    usage: dict[str, float] = {}
    wall, cpu = time.perf_counter(), time.process_time()
    try:
        yield usage
    finally:
        usage["seconds"] = time.perf_counter() - wall
        usage["cpu_seconds"] = time.process_time() - cpu
        done.set()
        watcher.join()
        usage["peak_memory_mb"] = max(peak, process.memory_info().rss) / 1e6
