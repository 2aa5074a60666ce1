"""datc's estimators as sktime clusterers and detectors, and clusterers in sktime's benchmark."""

from datc.sktime.benchmarking import add_clusterers, add_clustering_task, run_benchmark
from datc.sktime.clusterer import SktimeClusterer
from datc.sktime.detector import SktimeDetector

__all__ = [
    "SktimeClusterer",
    "SktimeDetector",
    "add_clusterers",
    "add_clustering_task",
    "run_benchmark",
]
