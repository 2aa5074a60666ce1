"""The likeliest labels along a recording among those whose stretches last long enough.

This is the Viterbi algorithm for a semi-Markov chain: the best labels up to an edge between two
windows end in some stretch, and what comes before that stretch is the best up to its start.
"""

from bisect import bisect_left
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import ndimage

from datc._support.wording import spell
from datc.data.series import SeriesData, Windows
from datc.data.window_array import rows_by_owner, runs_of_values
from datc.windows.intervals import in_steps, parse_span, plain_span

MOST_SHIFT = 0.4  # of the stride: how far a change may move, so that each window keeps its middle
_LONG_GAP = 0.5  # in window lengths


class MinDuration(NamedTuple):
    """The least length of a stretch, in steps at the fitted `rate`."""

    steps: float
    rate: float | None

    @classmethod
    def check(cls, given: Any, data: SeriesData | None) -> Self | None:
        if (span := parse_span("min_duration", plain_span(given or None))) is None:
            return None
        if data is None or data.windows is None or data.reading.get("at") is not None:
            raise ValueError(
                "min_duration is for stretches, which are made of windows at regular intervals. "
                f"Cut the recordings with {spell('window', 'LENGTH')} alone, or leave it out."
            )
        return cls(
            in_steps("min_duration", span, data.times), data.times.rate if data.times else None
        )

    def steps_in(self, windows: Windows) -> float:
        """So that it is the same time at another rate."""
        rate = windows.source.times and windows.source.times.rate
        return round(self.steps * (rate / self.rate if rate and self.rate else 1), 6)


def recorded(windows: Windows, recording: int) -> tuple[np.ndarray, np.ndarray]:
    """The first step and the stop of each part of a recording between its long gaps."""
    least = _LONG_GAP * np.min(windows.stop - windows.first)
    return runs_of_values(windows.source.X[recording], least)


def lasting_labels(
    chances: np.ndarray,
    windows: Windows,
    least: MinDuration,
    is_linked: np.ndarray,
    is_placed: np.ndarray,
) -> np.ndarray:
    """The labels with the most windows expected right, of those with no short stretch.

    A stretch ends at each window that is not `linked` to the one above. A `placed` window keeps its
    likeliest label, and needs no others beside it.
    """
    labels, steps = chances.argmax(1), least.steps_in(windows)
    edges = _Edges.of(windows, steps)
    is_head = ~is_linked | (labels != np.roll(labels, 1))
    heads, tails = np.flatnonzero(is_head), np.flatnonzero(np.roll(is_head, -1))
    is_short = edges.end[tails] - edges.begin[heads] < steps
    is_short |= is_linked[heads] & ~edges.has_room[heads]
    # Far from any short stretch, there is no reason for a change to be anywhere else.
    reach = min(int(steps / windows.stride) + 3, len(labels))
    in_doubt = np.repeat(is_short, tails - heads + 1)
    may_begin = is_head | ndimage.maximum_filter1d(in_doubt, 2 * reach + 1)
    bounds = np.flatnonzero(np.append(~is_linked, True))
    for chain in np.unique(np.searchsorted(bounds, heads[is_short], "right")):
        if (rows := slice(*bounds[chain - 1 : chain + 1])).stop - rows.start > 1:
            own = _Edges(*(part[rows] for part in edges))
            labels[rows] = _decode(chances[rows], own, steps, may_begin[rows], is_placed[rows])
    return labels


class _Edges(NamedTuple):
    """The steps that each window is sure to speak for, however the changes beside it move."""

    begin: np.ndarray
    end: np.ndarray
    has_room: np.ndarray  # whether a change at its beginning is far enough from any long gap

    @classmethod
    def of(cls, windows: Windows, steps: float) -> Self:
        begin, end, later = (
            windows.first.copy(),
            windows.stop.copy(),
            np.flatnonzero(windows.follows),
        )
        middle = (end[later - 1] + begin[later]) // 2
        slack = (end[later - 1] > begin[later]) * int(MOST_SHIFT * windows.stride)
        begin[later], end[later - 1] = middle + slack, middle - slack
        has_room = np.ones(len(begin), bool)
        for recording, rows in rows_by_owner(windows.owner):
            firsts, stops = recorded(windows, recording)
            if len(firsts):
                early, late = end[rows - 1], begin[rows]
                part = np.searchsorted(stops, early, "right").clip(max=len(stops) - 1)
                is_inside = (early - firsts[part] >= steps) & (stops[part] - late >= steps)
                has_room[rows] = is_inside | (late <= firsts[part])
        return cls(begin, end, has_room)


def _decode(
    chances: np.ndarray, edges: _Edges, steps: float, may_begin: np.ndarray, is_placed: np.ndarray
) -> np.ndarray:
    """One chain. A short stretch costs more than all windows earn, and is thus the last resort."""
    n, n_labels = chances.shape
    cost, gains = n + 1.0, chances.astype(float)
    gains[is_placed] = 8 * cost * np.eye(n_labels)[chances[is_placed].argmax(1)]
    cuts = np.append(np.flatnonzero(may_begin), n)
    totals = np.vstack([np.zeros(n_labels), np.add.reduceat(gains, cuts[:-1]).cumsum(0)])
    n_far_enough = np.searchsorted(edges.begin[cuts[:-1]], edges.end[cuts[1:] - 1] - steps, "right")
    is_exempt = np.add.reduceat(~is_placed, cuts[:-1]) == 0
    tolls = cost * np.append(~edges.has_room[cuts[1:-1]], False)

    # `openings[cut, label]` is the best score before the cut, less the label's total up to there.
    openings, best_openings = np.zeros((2, len(cuts), n_labels))
    choices = np.zeros((len(cuts), 2), int)  # the last cut at which the stretch may open; its label
    for cut in range(1, len(cuts)):
        latest, scores = cut - 1, best_openings[cut - 1] - cost + totals[cut]
        far = min(n_far_enough[cut - 1], cut)
        if far and (long := best_openings[far - 1] + totals[cut]).max() >= scores.max():
            latest, scores = far - 1, long
        if is_exempt[cut - 1] and (own := openings[cut - 1] + totals[cut]).max() > scores.max():
            latest, scores = -1, own
        choices[cut] = latest, scores.argmax()
        openings[cut] = scores.max() - tolls[cut - 1] - totals[cut]
        np.maximum(best_openings[cut - 1], openings[cut], out=best_openings[cut])

    labels, cut = np.empty(n, int), len(cuts) - 1
    while cut:
        latest, label = choices[cut]
        # The running best never falls, so the cut at which it was reached can be searched for.
        column = best_openings[: latest + 1, label]
        start = cut - 1 if latest < 0 else bisect_left(column, column[-1])
        labels[cuts[start] : cuts[cut]], cut = label, start
    return labels
