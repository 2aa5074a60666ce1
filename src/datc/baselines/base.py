"""The `fit` of every baseline: check, sample, build the objective, train, publish."""

from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np
import torch

from datc.baselines.objective import Callback, Job, Objective
from datc.baselines.schedule import FullSchedule, Schedule
from datc.data.panel import Panel
from datc.data.parameters import POSITIVE_COUNT
from datc.model.base import SeriesClusterer
from datc.prediction import assess_with
from datc.training.inputs import Inputs
from datc.training.run import Run
from datc.training.threads import training_threads

MAX_LENGTH = 20_000
MAX_VALUES = 500_000  # channels × length
_POOL_VALUES = 2**26


@dataclass(repr=False, eq=False)
class Baseline(SeriesClusterer, ABC):
    """What the unsupervised methods share. A subclass supplies its defaults and its objective.

    Parameters
    ----------
    n_clusters : int, default=2
    schedule : Schedule, optional
        Steps, batch sizes and learning rates.
    normalize : bool or "auto", default="auto"
        True z-normalises each channel of each series, which erases its level and amplitude. False
        keeps them, and gives each channel one centre and spread over the whole data set. "auto" is
        True for one channel, and False for several.
    device : str or torch.device, default="auto"
    random_state : int, RandomState or None, default=None
    verbose : bool or "auto", default="auto"

    Attributes
    ----------
    labels_ : ndarray of shape (n_series,)
    n_clusters_ : int
    history_ : list of dict
        The phase, step and loss terms of every training step.

    Examples
    --------
    >>> from datc.baselines import DEC, DTC, DTCR, IDEC, SDCN, Schedule
    >>> y = np.arange(20) % 2
    >>> X = np.sin(np.outer(1 + y, np.linspace(0, 9, 32)))
    >>> X += np.random.default_rng(0).normal(0, 0.05, X.shape)
    >>> brief = Schedule(pretrain_steps=5, steps=5)
    >>> models = [
    ...     DEC(2, schedule=brief, random_state=0),
    ...     IDEC(2, schedule=brief, random_state=0),
    ...     DTC(2, similarity="cor", schedule=brief, random_state=0),
    ...     DTCR(2, schedule=Schedule(steps=5), random_state=0),
    ...     SDCN(2, schedule=Schedule(pretrain_steps=5, steps=30), random_state=0),
    ... ]
    >>> [model.fit(X).score(X, y) for model in models]
    [1.0, 1.0, 1.0, 1.0, 1.0]
    """

    n_clusters: int = 2
    _: KW_ONLY
    schedule: Schedule | None = None
    normalize: bool | str = "auto"
    device: str | torch.device = "auto"
    random_state: int | np.random.RandomState | None = None
    verbose: bool | str = "auto"

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **SeriesClusterer._parameter_constraints,
        "n_clusters": [POSITIVE_COUNT],
        "schedule": [Schedule, None],
    }

    _labels_rest_on_graph = False  # and so differ from what `predict` says of the same series

    def fit(self, X: Any, y: Any = None, *, callback: Callback | None = None) -> Self:
        """Cluster the series.

        Parameters
        ----------
        X : array, list of arrays, DataFrame or SeriesData
            (n_series, length), (n_series, channels, length), or a list of (length,) or
            (channels, length). NaN is a gap; at the end of an array's rows it is padding.
        y : ignored
        callback : callable, optional
            Called as `callback(step, labels)` at every refresh, for instance to plot a score
            against the step. It cannot affect the result. Where only a sample is trained on, the
            other series have the label -1.
        """
        return self._fit(*self._start(X), callback)

    @training_threads()
    def _fit(self, panel: Panel, run: Run, callback: Callback | None) -> Self:
        pool, job = self._job(panel, run)

        def spread(labels: np.ndarray) -> np.ndarray:
            everyone = np.full(len(panel), -1)
            everyone[pool] = labels
            return everyone

        objective = self._objective(job)
        objective.minimise(callback and (lambda step, labels: callback(step, spread(labels))))
        network = objective.predictor()
        found = assess_with(network, panel, self._preparation, run)
        labels, confidence = found.labels, found.confidence
        if self._labels_rest_on_graph:
            by_graph = objective.labels()
            # Where the graph overrules the network, at most the rest of its probability is left.
            confidence[pool] = np.where(
                labels[pool] == by_graph, confidence[pool], 1 - confidence[pool]
            )
            labels[pool] = by_graph
        self._describe(objective, pool, len(panel))
        return self._publish(network, labels, confidence, found.unfamiliar, run, panel.data)

    def set_params(self, **params: Any) -> Self:
        """Set parameters. Those of the schedule can be set while it is None."""
        nested = any(name.startswith("schedule__") for name in params)
        if nested and params.get("schedule", self.schedule) is None:
            params["schedule"] = Schedule()
        return super().set_params(**params)

    def check_parameters(self) -> None:
        super().check_parameters()
        for name, sizes in self.get_params(deep=False).items():
            if isinstance(sizes, tuple | list) and not (
                sizes and all(type(size) is int and size > 0 for size in sizes)
            ):
                raise ValueError(f"{name}={sizes!r} must hold one or more positive int values.")

    @abstractmethod
    def _defaults(self, n_series: int) -> FullSchedule:
        """The method's own schedule."""

    @abstractmethod
    def _objective(self, job: Job) -> Objective:
        """Build the networks, pretrain them and find the first centres."""

    def _describe(self, objective: Any, pool: np.ndarray, n_series: int) -> None:
        """Set fitted attributes of the method's own."""

    def _job(self, panel: Panel, run: Run) -> tuple[np.ndarray, Job]:
        """The rows that are trained on, and the job of doing so."""
        channels, length = self._preparation.n_channels, self._preparation.length
        if length > MAX_LENGTH or channels * length > MAX_VALUES:
            raise ValueError(
                f"X has series of {channels} × {length:,} values, and {type(self).__name__} takes "
                f"up to {MAX_LENGTH:,} steps and {MAX_VALUES:,} values in a series. Cut them into "
                "windows, or average them down."
            )
        schedule = self.schedule or Schedule()
        size = max(min(schedule.pool_size, _POOL_VALUES // (channels * length)), self.n_clusters)
        pool = np.flatnonzero(panel.usable)
        if len(pool) > size:
            pool = pool[np.sort(run.sample(len(pool), size))]
        if len(pool) < len(panel):
            panel = panel.take(pool)
        inputs = Inputs(panel, self._preparation, run.device)
        return pool, Job(inputs, run, schedule.over(self._defaults(len(pool))), self.n_clusters)
