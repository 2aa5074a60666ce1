"""A series reduced to the points that a screen can show, with no spike lost."""

from typing import NamedTuple

import numpy as np

from datc._support.envelopes import bin_extremes, bin_starts


class Outline(NamedTuple):
    """Evenly spaced points of shape (channels, points), each standing for one or more steps."""

    low: np.ndarray
    high: np.ndarray | None  # None where each point is one step
    has_gap: np.ndarray  # whether most of those steps are missing
    n_steps: int

    def extent(self, channel: int) -> np.ndarray:
        """The channel's extremes are among these values."""
        both = np.append(self.low[channel], [] if self.high is None else self.high[channel])
        return both[~np.isnan(both)]


def outline(values: np.ndarray, n_points: int) -> Outline:
    """The values themselves if they are few, else the lowest and highest of each stretch.

    Examples
    --------
    >>> values = np.zeros((1, 100_000))
    >>> values[0, 77_777] = 9
    >>> outline(values, 5).high
    array([[0., 0., 0., 9., 0.]])
    """
    n_steps = values.shape[1]
    if n_steps <= 2 * n_points:
        return Outline(np.asarray(values, float), None, np.isnan(values), n_steps)
    low, high = stretched(values, n_points)
    n_missing = np.add.reduceat(np.isnan(values), bin_starts(n_steps, n_points), axis=1, dtype=int)
    return Outline(low, high, 2 * n_missing > n_steps / n_points, n_steps)


def stretched(values: np.ndarray, n_points: int) -> np.ndarray:
    """The lowest and highest values at exactly `n_points` places: shape (2, channels, points)."""
    n_steps = values.shape[1]
    if n_steps > n_points:
        return bin_extremes(values, n_points)
    places, steps = np.linspace(0, n_steps - 1, n_points), np.arange(n_steps)
    return np.array([[np.interp(places, steps, channel) for channel in values]] * 2)
