"""A function of two series as the oracle. Two ideas of "same" give two groupings of one set."""

import numpy as np
import pandas as pd
from sktime.datasets import load_italy_power_demand

from datc import DeepActiveTimeSeriesClustering

days, codes = load_italy_power_demand(return_type="numpy2D")
names = [f"day {number}" for number in range(len(days))]
season = pd.Series(np.where(codes == "1", "winter", "summer"), names)


def same_season(a, b):
    """Looks the answer up by id, as one would in a database."""
    return season[a.id] == season[b.id]


def morning_rise(day):
    return day[8] - day[5]


def same_start(a, b):
    """Judges the values: does demand climb steeply in both mornings, or in neither?"""
    first, second = (morning_rise(one.values[0]) - 1.2 for one in (a, b))
    return None if min(abs(first), abs(second)) < 0.05 else (first > 0) == (second > 0)


steep = pd.Series(np.where(morning_rise(days.T) > 1.2, "steep", "slow"), names)
for oracle, meant in (same_season, season), (same_start, steep):
    model = DeepActiveTimeSeriesClustering(2, oracle=oracle, budget=40, random_state=0)
    labels = model.fit_predict(days, sample_ids=names)
    print(pd.crosstab(meant, labels, rownames=[oracle.__name__], colnames=["cluster"]))
