"""The sparse nearest-neighbour graph of SDCN and Auto-CB, and batches that follow it."""

from dataclasses import replace

import numpy as np
import torch
from scipy import sparse
from sklearn.neighbors import kneighbors_graph
from torch import Tensor

from datc.baselines.autoencoders import default_plan
from datc.baselines.objective import Job
from datc.baselines.schedule import Plan
from datc.training.run import Run


def graph_plan(n_series: int) -> Plan:
    """The published 200 steps, and more where each one sees only a small part of the graph."""
    steps, batch_size = np.clip([n_series // 20, n_series // 16], [200, 128], [450, 512]).tolist()
    return replace(default_plan("dense", n_series), steps=steps, batch_size=batch_size)


class Graph:
    """Undirected, unweighted links with self-loops; `matrix` is Â = D^-½ (A + I) D^-½."""

    def __init__(self, links: sparse.csr_array, run: Run) -> None:
        self.links = sparse.csr_array(links + links.T + sparse.eye_array(links.shape[0]) > 0)
        self._run = run
        self.matrix = self._normalised(self.links)

    @classmethod
    def of_neighbours(cls, job: Job, n_neighbors: int) -> "Graph":
        """Links each series to the nearest others, by Euclidean distance between all values."""
        x = job.inputs.map(lambda batch: batch.values.flatten(1)).cpu().numpy()
        links = kneighbors_graph(x, min(n_neighbors, len(x) - 1)) if len(x) > 1 else [[0.0]]
        return cls(sparse.csr_array(links), job.run)

    def draw_patch(self, size: int) -> tuple[np.ndarray, Tensor]:
        """At most `size` rows, and Â of the graph among them.

        Rows drawn one by one would have hardly a link between them, so a patch is made of random
        series together with their neighbours.
        """
        n = self.links.shape[0]
        if n <= size:
            return np.arange(n), self.matrix
        reached = self.links[self._run.sample(n, size)].indices
        first_seen = np.sort(np.unique(reached, return_index=True)[1])
        rows = reached[first_seen[:size]].astype(np.int64)
        return rows, self._normalised(self.links[rows][:, rows])

    def _normalised(self, links: sparse.csr_array) -> Tensor:
        ends = np.stack(links.nonzero()).astype(np.int64)
        weights = (np.diff(links.indptr) ** -0.5)[ends].prod(axis=0)
        parts = self._run.tensor(ends), self._run.tensor(weights)
        return torch.sparse_coo_tensor(*parts, links.shape, check_invariants=False).coalesce()
