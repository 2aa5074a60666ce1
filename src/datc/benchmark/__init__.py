"""Compare clusterers on labelled data sets, and write a paper's tables and figures."""

from datc.benchmark.aggregates import Ranking
from datc.benchmark.by_name import LabelByName
from datc.benchmark.comparison import compare
from datc.benchmark.datasets import Dataset, load_datasets
from datc.benchmark.methods import Method
from datc.benchmark.results import Results
from datc.benchmark.tables import Table

__all__ = [
    "Dataset",
    "LabelByName",
    "Method",
    "Ranking",
    "Results",
    "Table",
    "compare",
    "load_datasets",
]
