"""DATC-CT against DEC, DTC, DTCR and k-means, in sktime's own benchmark class.

    python examples/sktime_benchmark.py [--full]

To end in seconds it trains for a fifth of the steps; --full takes each method's own schedule.
"""

import sys

from sktime.benchmarking.classification import ClassificationBenchmark
from sktime.clustering.k_means import TimeSeriesKMeans
from sktime.datasets import load_italy_power_demand

from datc import DeepActiveTimeSeriesClustering
from datc.baselines import DEC, DTC, DTCR
from datc.sktime import SktimeClusterer, add_clusterers, add_clustering_task, run_benchmark

steps = 300 if "--full" in sys.argv else 60

# A day of Italy's electricity demand, in winter or in summer.
X, y = load_italy_power_demand(return_type="numpy3D")
X, y = X[:300].astype("float32"), y[:300]

asking = {"oracle": "labels", "budget": 30}  # the labels answer 30 questions, and nothing else
models = {
    "datc, default": DeepActiveTimeSeriesClustering(2, **asking),
    "DATC-CT": DeepActiveTimeSeriesClustering.paper(
        2, **asking, encoder__pretrain_steps=steps, encoder__steps=steps
    ),
    "DEC": DEC(2).set_params(schedule__pretrain_steps=steps, schedule__steps=steps),
    "DTC": DTC(2).set_params(schedule__pretrain_steps=steps, schedule__steps=steps),
    "DTCR": DTCR(2, stride=3).set_params(schedule__steps=steps),
}
clusterers = {name: SktimeClusterer(model, random_state=0) for name, model in models.items()}
clusterers["TimeSeriesKMeans"] = TimeSeriesKMeans(2, metric="euclidean", n_init=1, random_state=0)

benchmark = ClassificationBenchmark()
add_clusterers(benchmark, clusterers)
add_clustering_task(benchmark, "ItalyPowerDemand", X, y)
table = run_benchmark(benchmark, "sktime-results.csv")

shown = {"rand_score_mean": "RI", "adjusted_rand_score_mean": "ARI", "fit_time_mean": "seconds"}
print(table.set_index("method")[list(shown)].rename(columns=shown).round(3))
