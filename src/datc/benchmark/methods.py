"""The methods of a comparison: found by name, and set up for one data set."""

import pkgutil
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.utils import all_estimators

from datc.active.strategies import STRATEGIES
from datc.baselines import DEC, DTC, DTCR, IDEC, MDTC, SDCN, AutoCB
from datc.benchmark.by_name import LabelByName
from datc.benchmark.datasets import PUBLISHED_DELTA, Dataset
from datc.benchmark.notation import parse_methods
from datc.estimator import DeepActiveTimeSeriesClustering
from datc.model.base import SeriesClusterer

QUESTIONS = ("pair", "group")

_paper = partial(DeepActiveTimeSeriesClustering.paper, 2)
NAMED: dict[str, Callable[[], Any]] = {
    "datc": DeepActiveTimeSeriesClustering,
    "by-name": LabelByName,
    "paper": _paper,
    "rand": partial(_paper, strategy="random"),
    "adc": partial(_paper, strategy="adc"),
    "dec": DEC,
    "idec": IDEC,
    "dtc": DTC,
    "dtcr": DTCR,
    "sdcn": SDCN,
    "mdtc": MDTC,
    "autocb": AutoCB,
    "kmeans": partial(KMeans, n_init=10),
}
_SPELLINGS = {name.replace("-", ""): make for name, make in NAMED.items()}


class Method:
    """A clusterer with its name in the tables.

    Parameters
    ----------
    label : str
    estimator : str or estimator
        One of datc's names ("datc", "by-name", "paper", "rand", "adc", "dec", "idec", "dtc",
        "dtcr", "sdcn", "mdtc", "autocb", "kmeans"); the class name or import path of a
        scikit-learn or sktime clusterer; or such an object, a Pipeline too. One that has the
        parameters `oracle` and `budget` gets the counted oracle.
    seeds : int, optional
        Fewer or more seeds than the other methods get.
    **params
        Set on the estimator, nested ones too. Unless they hold `n_clusters`, it is set to each
        data set's number of classes, or to "auto" where datc asks group questions.
        `delta="published"` takes the paper's δ on each of its sets.

    Examples
    --------
    >>> Method("No inference", "paper", strategy__transitivity=False).asks
    True
    """

    def __init__(self, label: str, estimator: Any, /, seeds: int | None = None, **params: Any):
        self.label, self.seeds, self.params = label, seeds, params
        self.estimator = (
            _by_name(estimator) if isinstance(estimator, str) else _unwrapped(estimator)
        )
        is_estimator = all(hasattr(self.estimator, name) for name in ("fit", "get_params"))
        if isinstance(self.estimator, type) or not is_estimator:
            raise ValueError(f"The method {label!r} is no instance of a clusterer, such as DEC().")

    @classmethod
    def of(cls, given: Any, label: str | None = None) -> list["Method"]:
        """From a Method, an estimator, or text, which may stand for several."""
        if isinstance(given, str):
            return [
                cls(shown, name, **params) for shown, name, params in parse_methods(given, label)
            ]
        if isinstance(given, cls):
            return [cls(label or given.label, given.estimator, given.seeds, **given.params)]
        return [cls(label or type(_unwrapped(given)).__name__, given)]

    @property
    def asks(self) -> bool:
        """Whether it puts questions to an oracle, and so runs once for each budget."""
        return asking_part(self.estimator) is not None

    def is_tuned_on(self, dataset: Dataset) -> bool:
        return self.params.get("delta") == "published" and dataset.name in PUBLISHED_DELTA

    def build(
        self, dataset: Dataset, budget: int, seed: int, question: str | None, device: str | None
    ) -> Any:
        """A fresh estimator for one run, without its oracle."""
        estimator = clone(self.estimator)
        common = {"n_clusters": dataset.n_classes, "random_state": seed}
        params: dict[str, Any] = {
            name: common[last]
            for name, value in estimator.get_params().items()
            if (last := name.rpartition("__")[2]) in common and (value or last != "n_clusters")
        }
        if isinstance(estimator, SeriesClusterer):
            params |= {"verbose": False, "device": device or estimator.device}
        if taken := {"budget", "oracle", "random_state"} & set(self.params):
            raise ValueError(
                f"The method {self.label!r} sets {taken.pop()}, which the benchmark sets for each "
                "run. Use the budgets and the seeds."
            )
        params |= self.params
        if params.get("delta") == "published":
            params["delta"] = PUBLISHED_DELTA.get(dataset.name, 1.0)
        try:
            estimator.set_params(**params)
            if asking := asking_part(estimator):
                self._set_questions(asking, budget, question)
            _keep_levels(estimator, dataset)
            if isinstance(estimator, SeriesClusterer):
                estimator.check_parameters()
        except ValueError as error:
            raise ValueError(f"The method {self.label!r}: {error}") from None
        return estimator

    def _set_questions(self, asking: "AskingPart", budget: int, question: str | None) -> None:
        prefix, part = asking
        part.set_params(budget=budget, oracle=None)
        if "question" not in part.get_params(deep=False):
            return
        is_datc = isinstance(part, DeepActiveTimeSeriesClustering)
        if question and f"{prefix}question" not in self.params:
            part.set_params(question="pair" if is_datc and not _asks_groups(part) else question)
        if is_datc and part.question == "auto":
            part.set_params(question="pair")
        # Who names the kinds finds their number, and the rival is not told it either.
        if is_datc and part.question == "group" and f"{prefix}n_clusters" not in self.params:
            part.set_params(n_clusters="auto")


class AskingPart(NamedTuple):
    """The estimator or pipeline step that has an oracle and a budget."""

    prefix: str  # of its parameters
    part: Any


def _keep_levels(estimator: Any, dataset: Dataset) -> None:
    """A network would erase the level of a single channel, which all the other methods see."""
    for part in [step for _, step in getattr(estimator, "steps", [])] or [estimator]:
        is_open = isinstance(part, SeriesClusterer) and part.normalize == "auto"
        if is_open and dataset.panel.n_channels == 1 and not dataset.is_normalised:
            part.set_params(normalize=False)


def asking_part(estimator: Any) -> AskingPart | None:
    parts = {"": estimator} | {f"{name}__": step for name, step in getattr(estimator, "steps", [])}
    for prefix, part in parts.items():
        if hasattr(part, "get_params") and {"oracle", "budget"} <= set(part.get_params(deep=False)):
            return AskingPart(prefix, part)
    return None


def question_of(estimator: Any) -> str:
    """The kind of question that it asks; "" if it asks none or does not say."""
    asking = asking_part(estimator)
    question = getattr(asking.part, "question", "") if asking else ""
    return question if question in QUESTIONS else ""


def _asks_groups(model: DeepActiveTimeSeriesClustering) -> bool:
    strategy = STRATEGIES[model.strategy] if isinstance(model.strategy, str) else model.strategy
    return getattr(strategy, "asks_groups", False)


def _unwrapped(estimator: Any) -> Any:
    """Without the sktime adapter, which would only stand between a model and its oracle."""
    inner = getattr(estimator, "estimator", None)
    return (
        inner if isinstance(inner, SeriesClusterer) and hasattr(estimator, "get_tag") else estimator
    )


def _by_name(name: str) -> Any:
    make = _SPELLINGS.get(name.lower().replace("-", "")) or _foreign_class(name)
    if make is None:
        raise ValueError(
            f"There is no method {name!r}. Use {', '.join(NAMED)}; the name of a scikit-learn or "
            "sktime clusterer, such as TimeSeriesKMeans; or the import path of a class."
        )
    try:
        return make()
    except TypeError as error:
        raise ValueError(
            f"{name} cannot be made without arguments ({error}). Pass an instance of it to "
            "datc.benchmark.compare."
        ) from None


def _foreign_class(name: str) -> type | None:
    found = None
    if "." in name:
        with suppress(ImportError, AttributeError, ValueError):
            found = pkgutil.resolve_name(name)
    elif (found := dict(all_estimators("cluster")).get(name)) is None:
        from sktime.registry import all_estimators as all_of_sktime

        found = dict(all_of_sktime("clusterer")).get(name)
    return found if isinstance(found, type) and hasattr(found, "fit") else None
