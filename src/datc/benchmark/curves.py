"""A score against the number of answers, and how many answers a rival needs for the same."""

import math

import numpy as np
import pandas as pd

from datc.benchmark.cells import entry_names


def with_curve_names(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs with the column `entry`, which is the same for all budgets of a method."""
    return runs.assign(entry=entry_names(runs, by_budget=False))


def curve(runs: pd.DataFrame, measure: str, n_datasets: int) -> pd.DataFrame:
    """One entry's mean over seeds and data sets, by budget. One that lacks a run is NaN."""
    by_seed = runs.groupby(["budget", "seed"])[measure].agg(["mean", "count"])
    values = by_seed["mean"].where(by_seed["count"] == n_datasets).groupby("budget")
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
