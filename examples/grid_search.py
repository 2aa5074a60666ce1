"""What σ and δ do in the published method and in the default: a grid search with a label oracle.

σ = 1 drops the pair term, so that nothing holds the network to the answers. δ is the distance to
which that term pushes different kinds apart. The default model needs no such search: its labels
come from a Gaussian process on frozen features, and σ and δ shape only its `transform`.

A search is scored with every label, far beyond the budget, so its best score is no result for that
budget.
"""

import pandas as pd
from sklearn.model_selection import GridSearchCV, ShuffleSplit
from sktime.datasets import load_italy_power_demand

from datc import DeepActiveTimeSeriesClustering

X, y = load_italy_power_demand(return_type="numpy3D")

asking = {"oracle": "labels", "budget": 30, "random_state": 0}
brief = {"encoder__pretrain_steps": 60, "encoder__steps": 60}  # leave out for the full training
published = DeepActiveTimeSeriesClustering.paper(2, **asking, **brief)
grid = {"sigma": [0.25, 0.75, 1.0], "delta": [1.0, 4.0]}
split = ShuffleSplit(1, train_size=300, random_state=0)

default = DeepActiveTimeSeriesClustering(2, **asking)
for name, model in {"DATC-CT": published, "The default model": default}.items():
    results = pd.DataFrame(GridSearchCV(model, grid, cv=split, refit=False).fit(X, y).cv_results_)
    table = results.pivot(index="param_sigma", columns="param_delta", values="mean_test_score")
    print(f"{name}: ARI on held-out series")
    print(table.rename_axis(index="σ", columns="δ").round(2))
