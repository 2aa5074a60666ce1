"""Small data sets and quick models for the tests of the estimator."""

import numpy as np
from sklearn.metrics import adjusted_rand_score

from datc import DeepActiveTimeSeriesClustering

BRIEF_NETWORK = {"encoder__pretrain_steps": 3, "encoder__steps": 20, "encoder__round_steps": 2}


def waves(n=60, length=32, kinds=3, noise=0.2, seed=0):
    """Series that differ in frequency, with their labels."""
    rng, y = np.random.default_rng(seed), np.arange(n) % kinds
    turns = (2 + y[:, None]) * np.linspace(0, 1, length) + 0.2 * rng.random((n, 1))
    return (np.sin(2 * np.pi * turns) + rng.normal(0, noise, (n, length))).astype(np.float32), y


def default(n_clusters=3, **params):
    return DeepActiveTimeSeriesClustering(n_clusters, random_state=0).set_params(**params)


def published(n_clusters=3, **params):
    model = DeepActiveTimeSeriesClustering.paper(n_clusters, random_state=0, **BRIEF_NETWORK)
    return model.set_params(**params)


def answer(interview, y, count=None):
    """Answer truthfully, `count` times or to the end. Returns the pairs of rows asked about."""
    asked = []
    while len(asked) != count and (question := interview.ask()):
        asked.append(question.rows)
        a, b = question.rows
        interview.tell(question, y[a] if b is None else y[a] == y[b])
    return asked


def ari(y, model):
    return adjusted_rand_score(y, model.labels_)


class Truthful:
    """An oracle for series whose ids are rows of y. It remembers what it was asked."""

    def __init__(self, y):
        self.y, self.asked = y, []

    def __call__(self, a, b):
        self.asked.append((a.id, b.id))
        return self.y[a.id] == self.y[b.id]
