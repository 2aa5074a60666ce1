"""What a drawing shows of many values: their extremes and quantiles, with gaps left out."""

from collections.abc import Sequence

import numpy as np

BAND = 0.1, 0.5, 0.9  # the quantiles of a group's lower edge, middle and upper edge


def bin_starts(n_steps: int, n_bins: int) -> np.ndarray:
    return np.arange(n_bins) * n_steps // n_bins


def bin_extremes(values: np.ndarray, n_bins: int) -> np.ndarray:
    """Of (channels, steps), each bin's lowest and highest value: (2, channels, n_bins)."""
    starts = bin_starts(values.shape[1], n_bins)
    return np.array([end.reduceat(values, starts, axis=1) for end in (np.fmin, np.fmax)], float)


def quantiles(values: np.ndarray, shares: Sequence[float]) -> np.ndarray:
    """As `np.nanquantile` over the first axis, which takes a Python call for each place."""
    ordered = np.sort(values, axis=0)  # the gaps come last
    ranks = np.multiply.outer(shares, (np.isfinite(ordered).sum(axis=0) - 1).clip(min=0))
    below, above = (
        np.take_along_axis(ordered, side(ranks).astype(int), 0) for side in (np.floor, np.ceil)
    )
    return below + (above - below) * (ranks % 1)
