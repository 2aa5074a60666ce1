import numpy as np
import pandas as pd
import pytest

from datc import DeepActiveTimeSeriesClustering, cut_windows
from datc.plots import Grouping
from datc.readers import SeriesData, TimeAxes


@pytest.fixture(scope="session")
def waves():
    """Slow and fast waves in turn, of which the last is half of each."""
    noise = np.random.default_rng(0).normal(0, 0.1, (30, 32))
    X = np.sin(np.outer(1 + 2 * (np.arange(30) % 2), np.linspace(0, 6, 32))) + noise
    X[-1] = (X[0] + X[1]) / 2
    return X


@pytest.fixture(scope="session")
def grouping(waves):
    ids = [f"w{row}" for row in range(30)]
    model = DeepActiveTimeSeriesClustering(2, oracle="labels", budget=5, random_state=0)
    model.fit(waves, [*np.arange(29) % 2, None], sample_ids=ids)
    return Grouping(model, waves, ids)


@pytest.fixture(scope="session")
def meters():
    """Two weeks of 60 meters by the hour: shops, shut at weekends, and from the 41st on, heaters.

    The second meter's third day is empty.
    """
    times = pd.date_range("2024-02-26", periods=14 * 24, freq="h")
    hours, is_weekday = times.hour.to_numpy(), times.day_of_week < 5
    shop = np.where(is_weekday, 3.0 * ((hours > 7) & (hours < 18)), np.sin(hours / 2))
    X = np.array([shop] * 40 + [4.0 * (hours < 5)] * 20)
    X += np.random.default_rng(0).normal(0, 0.1, X.shape)
    X[1, 48:72] = np.nan
    ids = np.array([f"north-campus-building-{n:02}-electricity-main" for n in range(60)], object)
    starts = np.full(60, times[0].value // 1000)
    axes = TimeAxes(starts, np.full(60, len(times)), 3600e6, "us")
    data = cut_windows(SeriesData(X[:, None], ids, ["power"], times=axes, units=["kW"]), "1D")
    model = DeepActiveTimeSeriesClustering(3, random_state=0).fit(data)
    return Grouping(model, data)
