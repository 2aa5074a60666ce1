import numpy as np
import pytest

from datc import DeepActiveTimeSeriesClustering
from datc.plots import Grouping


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
