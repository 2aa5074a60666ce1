"""A sample in which small clusters are not lost."""

import numpy as np

_LEAST = 5


def sample_evenly(labels: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Sorted rows: all if they fit, else an equal share of `size` from each cluster."""
    if len(labels) <= size:
        return np.arange(len(labels))
    order = rng.permutation(len(labels))
    shuffled = labels[order]
    clusters = np.unique(labels)
    share = max(_LEAST, size // len(clusters))
    return np.sort(np.concatenate([order[shuffled == cluster][:share] for cluster in clusters]))
