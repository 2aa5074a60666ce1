"""Be the oracle: sort days of Italy's electricity demand into winter and summer.

    python examples/human_oracle.py [--terminal]

Winter days have a second peak in the early evening. Answer until the groups look right, then
finish. Answers are kept in italy.answers.db, so a second run goes on from the first.
"""

import sys

import numpy as np
from sklearn.metrics import adjusted_rand_score
from sktime.datasets import load_italy_power_demand

import datc

X, season = load_italy_power_demand(return_type="numpy3D")
X, season = X[:200], season[:200]
days = [f"day-{number}" for number in range(len(X))]

front_end = datc.TerminalOracle if "--terminal" in sys.argv else datc.BrowserOracle
you = front_end(channels=["demand"], times=np.arange(24).astype("timedelta64[h]"))

model = datc.DeepActiveTimeSeriesClustering(2, oracle=you, budget=20, random_state=0)
model.fit(X, sample_ids=days, log="italy.answers.db")

print(f"Answers used: {model.n_queries_}")
for cluster, name in enumerate(model.cluster_names_):
    print(f"{name or f'Group {cluster}'}: {np.sum(model.labels_ == cluster)} days")
print(f"Adjusted Rand index against the seasons: {adjusted_rand_score(season, model.labels_):.2f}")
