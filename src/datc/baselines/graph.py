"""The sparse nearest-neighbour graph of SDCN and Auto-CB, and batches that follow it."""

from dataclasses import replace

import numpy as np
import torch
from scipy import sparse
from sklearn.neighbors import kneighbors_graph
from torch import Tensor

from datc.baselines.autoencoders import default_schedule
from datc.baselines.objective import Job
from datc.baselines.schedule import FullSchedule
from datc.training.run import Run

_PATCH_SIZE = 256
_DRAWN_NEIGHBOURS = 2


def graph_schedule(n_series: int) -> FullSchedule:
    """The published 200 steps, and more where each one sees only a patch of the graph."""
    steps = 200 if n_series <= _PATCH_SIZE else int(np.clip(n_series // 10, 400, 900))
    return replace(default_schedule("dense", n_series), steps=steps, batch_size=_PATCH_SIZE)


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
        series with a few neighbours each. With all their neighbours it would cover too few places,
        and the graph network would lose small clusters.
        """
        n = self.links.shape[0]
        if n <= size:
            return np.arange(n), self.matrix
        starts = self._run.sample(n, size)[:, None]
        first, last = self.links.indptr[starts], self.links.indptr[starts + 1]
        drawn = self._run.rng.integers(first, last, (size, _DRAWN_NEIGHBOURS))
        reached = np.hstack([starts, self.links.indices[drawn]]).ravel()
        first_seen = np.sort(np.unique(reached, return_index=True)[1])
        rows = reached[first_seen[:size]].astype(np.int64)
        return rows, self._normalised(self.links[rows][:, rows])

    def _normalised(self, links: sparse.csr_array) -> Tensor:
        ends = np.stack(links.nonzero()).astype(np.int64)
        weights = (np.diff(links.indptr) ** -0.5)[ends].prod(axis=0)
        parts = self._run.tensor(ends), self._run.tensor(weights)
        return torch.sparse_coo_tensor(*parts, links.shape, check_invariants=False).coalesce()
