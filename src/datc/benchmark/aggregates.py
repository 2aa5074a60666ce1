"""Runs gathered into figures, without hiding a failure.

`Ranking` has the mean ranks over data sets and their significance (Demšar 2006), `Cells` one figure
for each data set and method, and `curve` a score against the number of answers.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.typing import SeriesGroupBy
from scipy import stats

from datc.benchmark.scores import SCORES

ALPHA = 0.05
COSTS = {
    "questions": "Questions asked",
    "constraints": "Constraints after inference",
    "seconds": "Seconds",
    "cpu_seconds": "CPU seconds",
    "peak_memory_mb": "Peak memory in MB",
}
MEASURES = SCORES | COSTS


@dataclass(frozen=True)
class Ranking:
    """Friedman's test, and Nemenyi's critical difference at the 5% level.

    Attributes
    ----------
    ranks : pandas.DataFrame
        Data sets by methods; 1 is best.
    mean_ranks : pandas.Series
    n_datasets : int
    p_value : float
        Of the hypothesis that all methods rank alike.
    critical_difference : float
        Two methods differ significantly if their mean ranks are at least this far apart.
    """

    ranks: pd.DataFrame
    p_value: float
    critical_difference: float

    @classmethod
    def of(cls, scores: pd.DataFrame) -> "Ranking":
        """From data sets by methods, higher being better. NaN ranks last."""
        ranks = scores.rank(axis=1, ascending=False, na_option="bottom")
        n, k = ranks.shape
        if n < 2 or k < 2:
            return cls(ranks, math.nan, math.nan)
        spread = stats.studentized_range.ppf(1 - ALPHA, k, math.inf)
        return cls(ranks, _friedman(ranks), spread * math.sqrt(k * (k + 1) / (12 * n)))

    @property
    def mean_ranks(self) -> pd.Series:
        return self.ranks.mean()

    @property
    def n_datasets(self) -> int:
        return len(self.ranks)

    def cliques(self) -> list[list[str]]:
        """The largest groups of methods, best first, among which no difference is significant."""
        ordered = self.mean_ranks.sort_values(kind="stable")
        reach = self.critical_difference if self.p_value < ALPHA else math.inf
        found: list[list[str]] = []
        for rank in ordered:
            group = list(ordered.index[(ordered >= rank) & (ordered - rank < reach)])
            if len(group) > 1 and not (found and group[-1] in found[-1]):
                found.append(group)
        return found


def _friedman(ranks: pd.DataFrame) -> float:
    columns = ranks.to_numpy().T
    if (columns == columns[0]).all():
        return 1.0
    if len(columns) == 2:  # SciPy's needs three; with two it comes down to a sign test
        wins, losses = (int(side.sum()) for side in (columns[0] < 1.5, columns[0] > 1.5))
        return float(stats.binomtest(wins, wins + losses).pvalue)
    return float(stats.friedmanchisquare(*columns).pvalue)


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

    def overall(self) -> tuple[pd.Series, pd.Series]:
        """By entry, the mean over all data sets and its standard deviation between seeds."""
        runs = self._runs[self._runs["dataset"].isin(self.datasets)]
        by_seed = _by_seed(runs, "entry", self.measure, len(self.datasets))
        mean = self.mean.loc[self.datasets].mean(skipna=False)
        return mean, by_seed.std().reindex(mean.index)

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


def _by_seed(runs: pd.DataFrame, column: str, measure: str, n_datasets: int) -> SeriesGroupBy:
    """Each seed's mean over the data sets, or NaN if it lacks one, grouped by the column."""
    by_seed = runs.groupby([column, "seed"])[measure].agg(["mean", "count"])
    return by_seed["mean"].where(by_seed["count"] == n_datasets).groupby(column)


def _described(shares: pd.Series, word: str) -> pd.Series:
    return shares.map(lambda share: f", {100 * share:g}% {word}" if share else "")


def with_curve_names(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs with the column `entry`, which is the same for all budgets of a method."""
    return runs.assign(entry=entry_names(runs, by_budget=False))


def curve(runs: pd.DataFrame, measure: str, n_datasets: int) -> pd.DataFrame:
    """One entry's mean over seeds and data sets, by budget. One that lacks a run is NaN."""
    values = _by_seed(runs, "budget", measure, n_datasets)
    points = {
        "answers": runs.groupby("budget")["allowed"].mean(),
        "mean": values.agg(lambda seeds: seeds.mean(skipna=False)),
        "spread": values.std(),
    }
    return pd.DataFrame(points).sort_values("answers")


def answers_needed(rival: pd.DataFrame, target: float) -> tuple[str, float]:
    """Where the rival's curve first reaches a score, by linear interpolation.

    Outside the curve only a bound is known, and the text is "≤ " or "> ".

    >>> rival = pd.DataFrame({"answers": [10, 20, 40], "mean": [0.5, 0.25, 0.75]})
    >>> [answers_needed(rival, target) for target in (0.4, 0.625, 0.9)]
    [('≤ ', 10.0), ('', 35.0), ('> ', 40.0)]
    """
    answers, scores = rival[["answers", "mean"]].dropna().to_numpy(float).T
    if math.isnan(target) or not len(answers):
        return "", math.nan
    reached = np.flatnonzero(scores >= target)
    if not len(reached):
        return "> ", float(answers[-1])
    if reached[0] == 0:
        return "≤ ", float(answers[0])
    step = slice(reached[0] - 1, reached[0] + 1)
    return "", float(np.interp(target, scores[step], answers[step]))
