"""What an interview comes to."""

from dataclasses import dataclass

import numpy as np

from datc.active.reports import Answer, Doubt
from datc.answers.constraints import Constraints
from datc.data.series import SeriesData
from datc.networks.clustering import ClusterNetwork
from datc.posterior.result import Accuracy
from datc.training.run import Run
from datc.windows.smoothing import Smoothing


@dataclass(frozen=True)
class Result:
    """Clusters are numbered as the network numbers them."""

    network: ClusterNetwork
    run: Run
    labels: np.ndarray
    confidence: np.ndarray
    unfamiliar: np.ndarray
    names: dict[int, str | None]
    representatives: dict[int, list[np.ndarray]]
    answers: list[Answer]
    doubts: list[Doubt]
    constraints: Constraints
    accuracy: Accuracy | None
    cluster_accuracy: list[Accuracy] | None
    view_weights: dict[str, float]
    notice: str | None
    data: SeriesData | None
    smoothing: Smoothing | None
