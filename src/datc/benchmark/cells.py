"""Runs gathered into one figure for each data set and method, without hiding a failure."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from datc.benchmark.ranks import Ranking
from datc.benchmark.scores import SCORES

COSTS = {
    "questions": "Questions asked",
    "constraints": "Constraints after inference",
    "seconds": "Seconds",
    "cpu_seconds": "CPU seconds",
    "peak_memory_mb": "Peak memory in MB",
}
MEASURES = SCORES | COSTS


def check_measure(measure: str, known: Collection[str] = MEASURES) -> str:
    if measure not in known:
        raise ValueError(f"There is no measure {measure!r}. Use {', '.join(known)}.")
    return measure


def mistakes_of(runs: pd.DataFrame) -> pd.Series:
    """The oracle's mistakes in words, such as ", 10% wrong"."""
    return _described(runs["wrong"], "wrong") + _described(runs["unsure"], "unsure")


def entry_names(runs: pd.DataFrame, by_budget: bool = True) -> pd.Series:
    """Each run's method, with those of its conditions that are not the same for all runs."""
    conditions = [
        (", budget " + runs["budget"], (runs["budget"] != "") & by_budget),
        (", " + runs["question"] + " questions", runs["question"] != ""),
        (mistakes_of(runs), runs["allowed"] > 0),
        (", " + runs["protocol"], runs["protocol"].notna()),
    ]
    names = runs["method"]
    for text, applies in conditions:
        if text[applies].nunique() > 1:
            names = names + text.where(applies, "")
    tuned = runs["tuned_with_labels"].groupby(names).transform("any")
    return names + np.where(tuned, "†", "")


class Cells:
    """One measure by data set (rows) and entry (columns), both in the order of the runs."""

    def __init__(self, runs: pd.DataFrame, measure: str) -> None:
        self.measure = check_measure(measure)
        self._runs = runs.assign(entry=entry_names(runs))
        self.n_runs = self._count(runs["status"].notna())
        self.n_failed = self._count(runs["status"] == "failed")
        self.n_unfinished = self._count(runs["status"] == "unfinished")
        # One bad run voids its cell: the mean of the others would flatter the method.
        whole = self.n_failed + self.n_unfinished == 0
        self.mean = self._grid(runs[measure], "mean").where(whole)
        self.deviation = self._grid(runs[measure], "std").where(whole)
        defined = runs[runs["n_classes"] == 2] if measure == "auc" else runs
        self.datasets = pd.Index(defined["dataset"].unique())

    def overall(self) -> pd.DataFrame:
        """By entry, the mean over all data sets and its standard deviation between seeds."""
        runs = self._runs[self._runs["dataset"].isin(self.datasets)]
        by_seed = runs.groupby(["entry", "seed"])[self.measure].agg(["mean", "count"])
        complete = by_seed["mean"].where(by_seed["count"] == len(self.datasets))
        mean = self.mean.loc[self.datasets].mean(skipna=False)
        deviation = complete.groupby("entry").std().reindex(mean.index)
        return pd.DataFrame({"mean": mean, "deviation": deviation})

    def ranking(self) -> Ranking:
        """Over the data sets on which every entry has ended. A failed one ranks last."""
        ended = (self.mean.notna() | (self.n_failed > 0)).loc[self.datasets].all(axis=1)
        means = self.mean.loc[ended.index[ended]].round(12)  # so that rounding breaks no tie
        return Ranking.of(means if self.measure in SCORES else -means)

    def _count(self, flags: pd.Series) -> pd.DataFrame:
        return self._grid(flags, "sum").fillna(0).astype(int)

    def _grid(self, values: pd.Series, how: str) -> pd.DataFrame:
        rows, columns = self._runs["dataset"], self._runs["entry"]
        grid = values.astype(float).groupby([rows, columns]).agg(how).unstack()
        return grid.reindex(index=rows.unique(), columns=columns.unique())


def _described(shares: pd.Series, word: str) -> pd.Series:
    return shares.map(lambda share: f", {100 * share:g}% {word}" if share else "")
