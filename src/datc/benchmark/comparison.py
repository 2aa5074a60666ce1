"""`compare`: plan every run, do those that are not on disk, and gather the results."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from numbers import Integral
from pathlib import Path
from typing import Any

from datc._support.workers import check_n_jobs, spread
from datc.benchmark.datasets import Dataset, Source, load_datasets
from datc.benchmark.methods import QUESTIONS, Method, question_of
from datc.benchmark.notation import Budget, as_list
from datc.benchmark.results import Results
from datc.benchmark.store import Row, Store
from datc.benchmark.trial import Trial, failure, run_trial
from datc.training.run import resolve_device

PROTOCOLS = ("pooled", "train-test")
DEFAULT_METHODS = ("datc", "paper", "dec", "kmeans")
DEFAULT_BUDGET = "10%"


def compare(
    data: Source | Iterable[Source],
    methods: Any = DEFAULT_METHODS,
    budgets: Any = DEFAULT_BUDGET,
    seeds: int = 3,
    *,
    question: str | None = None,
    protocol: str = "pooled",
    wrong: float = 0.0,
    unsure: float = 0.0,
    out: str | os.PathLike | None = None,
    fresh: bool = False,
    n_jobs: int | None = None,
    scheduler: Any = None,
    device: str | None = None,
    on_run: Callable[[Row, int, int], object] | None = None,
) -> Results:
    """Run every method on every data set, with every budget and seed.

    Parameters
    ----------
    data : str, path-like, Dataset or a list of them
        See `load_datasets`.
    methods : list, dict or str, default=("datc", "paper", "dec", "kmeans")
        Each a `Method`, a clusterer, or text such as ``"Plain=mdtc(attention=none)"``, where
        ``attention=none|se`` stands for one method with each. The keys of a dict are the labels.
    budgets : list, str or number, default="10%"
        Each a count (30), a share of the fitted series (0.1 or "10%"), or "max(30, 10%)".
    seeds : int, default=3
        Each run is repeated with `random_state` from 0 up.
    question : "pair" or "group", optional
        For the methods that can ask either. By default each keeps its own, and datc asks pairs.
        With group questions datc is not told the number of classes.
    protocol : "pooled" or "train-test", default="pooled"
        Fit and score all series; or fit the training part and score `predict` on the rest. A set
        without `n_train` is split 70 to 30 by the seed.
    wrong, unsure : float, default=0
        The shares of pairs, or of series, about which the simulated oracle is wrong, and unsure.
    out : str or path-like, optional
        A folder that keeps each run as it ends, and reuses one of the same parameters and data.
    fresh : bool, default=False
        Run everything again, for instance after changing a method's code.
    n_jobs : int, optional
        Worker processes, -1 for one on each core. Every run gets one thread.
    scheduler : str or distributed.Client, optional
        Run on this Dask cluster instead.
    device : str, optional
        For datc's own methods.
    on_run : callable (row, done, total), optional
        Called as each run ends, with its row of the results. Reused runs count as done.

    Returns
    -------
    Results
        A run that raises is in it as failed, and does not stop the others.

    Examples
    --------
    >>> results = compare("GunPoint", ["kmeans", "AgglomerativeClustering"], seeds=2)
    >>> results.runs.groupby("method")["ri"].mean().round(1).tolist()
    [0.5, 0.5]
    """
    terms = _Terms(seeds, question, protocol, wrong, unsure, device)
    check_n_jobs(n_jobs)
    chosen = _methods(methods)
    amounts = list(dict.fromkeys(map(Budget.parse, as_list(budgets))))
    if not amounts:
        raise ValueError("No budget was given. Give one such as 10%, or 0 for no questions.")
    plan = [
        run
        for dataset, method in product(load_datasets(data), chosen)
        for run in _plan(dataset, method, amounts, terms)
    ]
    work = {trial.key: trial for _, trial in plan}
    store = None if out is None else Store(Path(out).expanduser())
    outcomes: dict[str, Row] = {}
    if store:
        store.plan(row for row, _ in plan)
        if fresh:  # all at once, so that an interruption leaves no old run among the new
            store.drop(work)
        outcomes = {key: found for key in work if (found := store.get(key))["status"] == "ok"}
    rows = {trial.key: row for row, trial in reversed(plan)}
    left = [trial for key, trial in work.items() if key not in outcomes]
    # The largest first, so that no worker is left with one of them while the others stand idle.
    left.sort(key=lambda trial: trial.dataset.panel.lengths.sum(), reverse=True)
    for trial, outcome in spread(
        run_trial, left, n_jobs, scheduler, ordered=False, on_error=failure
    ):
        outcomes[trial.key] = outcome
        if store:
            store.put(trial.key, outcome)
        if on_run:
            on_run(rows[trial.key] | outcome, len(outcomes), len(work))
    return Results([row | outcomes[trial.key] for row, trial in plan])


@dataclass(frozen=True)
class _Terms:
    """What all runs of a comparison share."""

    seeds: int
    question: str | None
    protocol: str
    wrong: float
    unsure: float
    device: str | None

    def __post_init__(self) -> None:
        if self.question not in (None, *QUESTIONS):
            raise ValueError(f"There is no question {self.question!r}. Use pair or group.")
        if self.protocol not in PROTOCOLS:
            raise ValueError(f"There is no protocol {self.protocol!r}. Use pooled or train-test.")
        if not (self.wrong >= 0 and self.unsure >= 0 and self.wrong + self.unsure <= 1):
            raise ValueError(
                f"wrong={self.wrong} and unsure={self.unsure} must be shares that add up to at "
                "most 1, such as 0.1 for one answer in ten."
            )
        if self.device is not None:
            resolve_device(self.device)


def _methods(methods: Any) -> list[Method]:
    if isinstance(methods, Mapping):
        chosen = [one for label, given in methods.items() for one in Method.of(given, str(label))]
    else:
        chosen = [one for given in as_list(methods) for one in Method.of(given)]
    labels = [method.label for method in chosen]
    if not labels:
        raise ValueError(f"No method was given. Name some, such as {', '.join(DEFAULT_METHODS)}.")
    if twice := [label for label in labels if labels.count(label) > 1]:
        raise ValueError(
            f"Two methods have the label {twice[0]!r}. Label them, as in Plain=name(...), or pass "
            "a dict from label to method."
        )
    return chosen


def _plan(
    dataset: Dataset, method: Method, budgets: list[Budget], terms: _Terms
) -> Iterator[tuple[Row, Trial]]:
    """The runs of one method on one data set: the start of each one's row, and its trial."""
    n_seeds = terms.seeds if method.seeds is None else method.seeds
    if not isinstance(n_seeds, Integral) or n_seeds < 1:
        raise ValueError(f"seeds={n_seeds!r} must be how many seeds to run, from 1 up.")
    n_fitted = len(dataset.split(terms.protocol, 0)[0])
    for budget, seed in product(budgets if method.asks else [Budget()], range(n_seeds)):
        allowed = budget.questions(n_fitted)
        estimator = method.build(dataset, allowed, seed, terms.question, terms.device)
        mistakes = (terms.wrong, terms.unsure) if allowed else (0.0, 0.0)
        trial = Trial(estimator, dataset, terms.protocol, seed, *mistakes)
        row = {
            "dataset": dataset.name,
            "method": method.label,
            "budget": str(budget) if method.asks else "",
            "question": question_of(estimator),
            "seed": seed,
            "allowed": allowed,
            "n_series": n_fitted,
            "n_classes": dataset.n_classes,
            "protocol": terms.protocol,
            "wrong": trial.wrong,
            "unsure": trial.unsure,
            "tuned_with_labels": method.is_tuned_on(dataset),
            "parameters": trial.parameters,
            "data_hash": dataset.digest,
            "key": trial.key,
        }
        yield row, trial
