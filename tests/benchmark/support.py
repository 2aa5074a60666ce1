"""Small data sets, and clusterers that misbehave on purpose."""

import os
import time
from pathlib import Path

import numpy as np
import torch
from baselines.support import shapes
from sklearn.base import BaseEstimator, ClusterMixin
from threadpoolctl import threadpool_info

from datc.benchmark import Dataset, Results

QUICK_PAPER = "paper(encoder__pretrain_steps=2, encoder__steps=4, encoder__round_steps=2)"
OUTCOME = ["dataset", "method", "budget", "seed", "status", "ri", "nmi", "questions", "constraints"]


def dataset(name="shapes", n_train=None, **options):
    return Dataset(name, *shapes(**options), n_train)


def made_up(scores, **columns):
    """Results from {method: {data set: [RI of each seed]}}, where None is a failed run."""
    shared = {"budget": "", "allowed": 0, "n_classes": 2, "protocol": "pooled", "wrong": 0.0}
    shared |= {"unsure": 0.0, "tuned_with_labels": False} | columns
    return Results(
        shared
        | {"dataset": name, "method": method, "seed": seed}
        | ({"status": "failed", "error": "broke"} if ri is None else {"status": "ok", "ri": ri})
        for method, by_set in scores.items()
        for name, values in by_set.items()
        for seed, ri in enumerate(values)
    )


class Probe(ClusterMixin, BaseEstimator):
    """Puts all series in one cluster, after doing what `act` says for its seed."""

    def __init__(self, act=None, folder=None, random_state=None):
        self.act, self.folder, self.random_state = act, folder, random_state

    def fit(self, X, y=None):
        assert y is None
        if self.act == "raise" and self.random_state == 1:
            raise ArithmeticError("seed 1 is unlucky")
        if self.act == "die" and self.random_state == 1:
            os._exit(1)
        if self.act == "count threads":
            pools = [pool["num_threads"] for pool in threadpool_info()]
            assert {torch.get_num_threads(), *pools} == {1}
        if self.act == "hang once" and not (mark := Path(self.folder) / "hanging").exists():
            mark.with_suffix(".part").write_text(str(os.getpid()))
            mark.with_suffix(".part").rename(mark)
            time.sleep(600)
        self.labels_ = np.zeros(len(X), int)
        return self
