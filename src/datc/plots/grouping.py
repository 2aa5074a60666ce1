"""Series with the clusters that a model gives them: what every plot and table is made from."""

from typing import Any

import numpy as np


class Grouping:
    def __init__(self, model: Any, data: Any, *, fitted_here: bool) -> None:
        probabilities = model.predict_proba(data.X)
        self.labels = model.labels_ if fitted_here else probabilities.argmax(axis=1)
        self.confidence = probabilities[np.arange(len(self.labels)), self.labels]
        self.sizes = np.bincount(self.labels, minlength=model.n_clusters_)
        self.clusters = np.flatnonzero(self.sizes).tolist()
        self.names = getattr(model, "cluster_names_", None) or [None] * model.n_clusters_

    def title(self, cluster: int) -> str:
        name = self.names[cluster]
        return f"Cluster {cluster}" + (f" ({name})" if name else "")
