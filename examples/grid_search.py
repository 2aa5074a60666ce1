"""What σ and δ do: a grid search with a label oracle.

σ = 1 drops the pair term, so that nothing holds the network to the answers. δ is the distance to
which that term pushes different kinds apart. A search is scored with every label, far beyond the
budget, so its best score is no result for that budget.
"""

import pandas as pd
from scipy.spatial.distance import pdist
from sklearn.model_selection import GridSearchCV, KFold
from sktime.datasets import load_arrow_head

from datc import DeepActiveTimeSeriesClustering

X, y = load_arrow_head(return_type="numpy3D")

search = GridSearchCV(
    DeepActiveTimeSeriesClustering(3, oracle="labels", budget=30, random_state=0),
    {"sigma": [0.25, 0.75, 1.0], "delta": [1.0, 2.0, 4.0]},
    scoring={
        "ARI on held-out series": lambda model, X, y: model.score(X, y),
        "Distance between centres": lambda model, X, y: pdist(model.cluster_centers_).mean(),
    },
    cv=KFold(2, shuffle=True, random_state=0),
    refit=False,
).fit(X, y)

results = pd.DataFrame(search.cv_results_).rename(columns={"param_sigma": "σ", "param_delta": "δ"})
for name in search.scoring:
    print(
        name, results.pivot(index="σ", columns="δ", values=f"mean_test_{name}").round(2), sep="\n"
    )
