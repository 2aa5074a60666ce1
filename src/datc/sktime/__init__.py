"""datc's estimators as sktime clusterers, and clusterers in sktime's benchmark."""

from datc.sktime.benchmarking import add_clusterers, add_clustering_task, run_benchmark
from datc.sktime.clusterer import SktimeClusterer

__all__ = ["SktimeClusterer", "add_clusterers", "add_clustering_task", "run_benchmark"]
