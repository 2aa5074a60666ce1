"""A grid search over σ and δ with a label oracle. It draws the result as grid_search.png.

σ weighs the clustering of the series without answers against the answers. At σ = 1 the answers
only give the start, and the labels drift away from them. δ is the margin between the kinds. A
narrow one makes the targets of the clustering soft, and has no effect at σ = 0.

A search is scored with every label, far beyond the budget, so its best score is no result for that
budget.
"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV
from sktime.datasets import load_osuleaf

from datc import DeepActiveTimeSeriesClustering

X, y = load_osuleaf(return_type="numpy3D")

model = DeepActiveTimeSeriesClustering(oracle="labels", question="group", random_state=0)
grid = {"sigma": [0, 0.25, 0.5, 0.75, 1], "delta": [1, 2, 4]}
rows = np.arange(len(X))  # fit and score the same series, as is usual in clustering
search = GridSearchCV(model, grid, cv=[(rows, rows)]).fit(X, y)

results = pd.DataFrame(search.cv_results_)
table = results.pivot(index="param_sigma", columns="param_delta", values="mean_test_score")
table = table.rename_axis(index="σ", columns="δ")
print(table.round(3), search.best_params_, sep="\n")

table.plot(marker="o", figsize=(6, 3.2), xticks=grid["sigma"], ylabel="Adjusted Rand index")
plt.title("OSULeaf, with a tenth of the series named")
plt.savefig("grid_search.png", dpi=130, bbox_inches="tight")
