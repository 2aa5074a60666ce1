"""A series reduced to the points that a screen can show, with no spike or gap lost."""

from typing import NamedTuple

import numpy as np


class Outline(NamedTuple):
    """Evenly spaced points of shape (channels, points), each standing for one or more steps."""

    low: np.ndarray
    high: np.ndarray | None  # None where each point is one step
    has_gap: np.ndarray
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
    values = np.asarray(values, dtype=float)
    n_steps = values.shape[1]
    if n_steps <= 2 * n_points:
        return Outline(values, None, np.isnan(values), n_steps)
    starts = np.arange(n_points) * n_steps // n_points
    return Outline(
        np.fmin.reduceat(values, starts, axis=1),
        np.fmax.reduceat(values, starts, axis=1),
        np.logical_or.reduceat(np.isnan(values), starts, axis=1),
        n_steps,
    )
