"""One run: a method on a data set, with one budget and one seed."""

import hashlib
import json
import platform
import warnings
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import version
from typing import Any

import joblib
import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

import datc
from datc.answers.answer import PairAnswer
from datc.answers.constraints import Constraints
from datc.benchmark.by_name import LabelByName, minirocket
from datc.benchmark.datasets import Dataset
from datc.benchmark.feeding import feeder
from datc.benchmark.meter import metered, one_thread
from datc.benchmark.methods import asking_part
from datc.benchmark.oracle import SimulatedOracle
from datc.benchmark.scores import score
from datc.estimator import DeepActiveTimeSeriesClustering

Outcome = dict[str, Any]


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


def run_trial(trial: Trial) -> Outcome:
    """The measurements, or the error if the method fails."""
    with one_thread(), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            outcome = {"status": "ok"} | _measure(trial)
        except Exception as error:
            outcome = failure(error)
    notes = " ".join(dict.fromkeys(str(warning.message) for warning in caught))
    return outcome | {"warnings": notes, "versions": _versions()}


def failure(error: Exception) -> Outcome:
    return {"status": "failed", "error": f"{type(error).__name__}: {error}"}


def _measure(trial: Trial) -> Outcome:
    dataset = trial.dataset
    fitted_rows, scored_rows = dataset.split(trial.protocol, trial.seed)
    model, pooled = clone(trial.estimator), trial.protocol == "pooled"
    if not pooled and not hasattr(model, "predict"):
        raise TypeError(f"{type(model).__name__} has no predict; use the pooled protocol.")
    fitted = dataset.panel.take(fitted_rows)
    feed = feeder(model, fitted)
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
    with metered() as usage:
        if pooled and hasattr(model, "fit_predict"):
            labels = model.fit_predict(X, **fit_params)
        else:
            labels = model.fit(X, **fit_params).predict(scored)
    outcome: Outcome = {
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


def _constraints(final: Constraints, answers: list[PairAnswer]) -> Outcome:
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
