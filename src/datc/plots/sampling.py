"""A sample in which small clusters are not lost."""

import numpy as np

_LEAST = 5


def sample_evenly(labels: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Sorted rows, none labelled -1: all if they fit, else a share of `size` from each cluster."""
    rows = np.flatnonzero(labels >= 0)
    if len(rows) <= size:
        return rows
    order = rng.permutation(rows)
    shuffled = labels[order]
    clusters = np.unique(shuffled)
    share = max(_LEAST, size // len(clusters))
    return np.sort(np.concatenate([order[shuffled == cluster][:share] for cluster in clusters]))
