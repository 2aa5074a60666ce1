"""Labelled windows joined into stretches of their recordings."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from datc.data.series import SeriesData, Windows
from datc.data.times import TimeAxes
from datc.data.window_array import rows_by_owner
from datc.windows.intervals import are_cycles
from datc.windows.lasting import MOST_SHIFT, MinDuration, lasting_labels, recorded

NO_WINDOWS = (
    "Stretches are made of windows, and these series were not cut from recordings. Pass what "
    "datc.cut_windows returns, or datc.read_series with a window: the whole of it, not its X."
)
_SURE = 0.95  # from here on, all windows count as equally sure
_LONG_RUN = 3  # in window lengths


class Stretches(NamedTuple):
    """Runs of steps in one cluster, in order of recording and time. They never overlap."""

    owner: np.ndarray  # the position of the recording in `windows.source`
    first: np.ndarray
    stop: np.ndarray
    cluster: np.ndarray
    confidence: np.ndarray  # the mean of its windows'
    row: np.ndarray  # of the first of its windows

    def take(self, rows: np.ndarray) -> "Stretches":
        return Stretches(*(part[rows] for part in self))


def windows_of(data: Any) -> Windows:
    if not isinstance(data, SeriesData) or data.windows is None:
        raise ValueError(NO_WINDOWS)
    return data.windows


def find_stretches(
    data: SeriesData | None,
    labels: Any,
    confidence: Any,
    unfamiliar: np.ndarray | None = None,
    least: MinDuration | None = None,
) -> Stretches:
    """Give each step the cluster of the window whose middle is nearest, and join equal ones.

    Windows with the label -1 and long gaps belong to no stretch. Each event or cycle is one of its
    own. So is a long run of `unfamiliar` windows, whose low confidence a mean would hide.
    """
    given = windows_of(data)
    order = np.lexsort((given.first, given.owner))
    windows, labels = given.take(order), np.asarray(labels)[order]
    confidence = np.asarray(confidence, float)[order]
    lead = confidence.clip(max=_SURE) - 0.5
    is_head = ~windows.follows | (labels != np.roll(labels, 1))
    if unfamiliar is not None:
        is_strange = lasting_runs(_in_long_runs(unfamiliar[order], windows), labels, windows, least)
        is_head |= is_strange != np.roll(is_strange, 1)
        lead[unfamiliar[order]] = 0
    first, stop = _shares(windows, lead)
    heads = np.flatnonzero(is_head)
    counts = np.diff(heads, append=len(labels))
    mean = np.add.reduceat(confidence, heads) / counts
    found = Stretches(
        windows.owner[heads],
        first[heads],
        stop[heads + counts - 1],
        labels[heads],
        mean,
        order[heads],
    )
    found = found.take(found.cluster >= 0)
    return found if are_cycles(data) else _where_recorded(found, given)


@dataclass(frozen=True)
class Segments:
    """Stretches with all that their table needs, and none of the recordings' values."""

    stretches: Stretches
    ids: np.ndarray  # of the recordings
    times: TimeAxes | None
    events: np.ndarray | None

    @classmethod
    def find(
        cls,
        data: SeriesData | None,
        labels: Any,
        confidence: Any,
        unfamiliar: np.ndarray | None = None,
        least: MinDuration | None = None,
    ) -> Self:
        found = find_stretches(data, labels, confidence, unfamiliar, least)
        windows = windows_of(data)
        events = None if windows.events is None else windows.events[found.row]
        return cls(found, windows.source.ids, windows.source.times, events)

    def by_step(self, lengths: np.ndarray) -> list[np.ndarray]:
        """For recordings of these lengths, the cluster of each step, or -1."""
        labels = [np.full(length, -1, np.int32) for length in lengths]
        for owner, first, stop, cluster in zip(*self.stretches[:4], strict=True):
            labels[owner][first:stop] = cluster
        return labels

    def table(self, names: Mapping[int, Any]) -> pd.DataFrame:
        found = self.stretches

        def times(steps: np.ndarray) -> np.ndarray:
            return steps if self.times is None else self.times.at(found.owner, steps)

        by_cluster = [names.get(cluster) for cluster in range(found.cluster.max(initial=0) + 1)]
        table = pd.DataFrame(
            {
                "recording": self.ids[found.owner],
                "start": times(found.first),
                "end": times(found.stop),
                "cluster": found.cluster,
                "name": pd.Series(np.array(by_cluster, object)[found.cluster], dtype=object),
                "confidence": found.confidence,
            }
        )
        return table if self.events is None else table.assign(event=times(self.events))


def segment_table(
    data: SeriesData | None,
    labels: Any,
    confidence: Any,
    names: Mapping[int, Any] | None = None,
    unfamiliar: np.ndarray | None = None,
    least: MinDuration | None = None,
) -> pd.DataFrame:
    """The stretches in their recordings' own times, or in steps where those have none.

    `end` is exclusive. Around events, a further column gives the time of the `event`.
    """
    return Segments.find(data, labels, confidence, unfamiliar, least).table(names or {})


def lasting_runs(
    mask: np.ndarray, labels: np.ndarray, windows: Windows | None, least: MinDuration | None
) -> np.ndarray:
    """The mask nearest to this one that divides no stretch of the labels into short ones."""
    if least is None or windows is None or not windows.stride or not mask.any():
        return mask
    is_linked = windows.follows & (labels == np.roll(labels, 1))
    chances = np.column_stack([~mask, mask]) * [1, 1.01]  # in a tie, rather show what is odd
    found = lasting_labels(chances, windows, least, is_linked, np.zeros(len(mask), bool))
    return (found == 1) & (labels >= 0)


def _in_long_runs(mask: np.ndarray, windows: Windows) -> np.ndarray:
    run = np.cumsum(~windows.follows | (mask != np.roll(mask, 1)))
    n_steps = np.bincount(run)[run] * windows.stride
    return mask & (n_steps >= _LONG_RUN * (windows.stop - windows.first))


def _shares(windows: Windows, lead: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The steps that each of the sorted windows speaks for, given its `lead` over even odds."""
    first, stop = windows.first.copy(), windows.stop.copy()
    if windows.events is None:
        later = np.flatnonzero(windows.follows)
        edge = (stop[later - 1] + first[later]) // 2
        # Where windows overlap, the odds are even nearer to the middle of the less sure one.
        moves = (stop[later - 1] > first[later]) & (lead[later - 1] > 0) & (lead[later] > 0)
        before, after = lead[later - 1][moves], lead[later][moves]
        share = (before / (before + after) - 0.5).clip(-MOST_SHIFT, MOST_SHIFT)
        edge[moves] += (share * windows.stride).astype(int)
        stop[later - 1] = first[later] = edge
    else:
        later = np.flatnonzero(np.diff(windows.owner) == 0) + 1
        halfway = (windows.events[later - 1] + windows.events[later] + 1) // 2
        stop[later - 1] = np.minimum(stop[later - 1], halfway)
        first[later] = np.maximum(first[later], halfway)
    return first, stop


def _where_recorded(found: Stretches, windows: Windows) -> Stretches:
    """Without the long gaps, which split a stretch, and without the gaps at either end."""
    parts = [found.take(np.empty(0, int))]
    for index, rows in rows_by_owner(found.owner):
        begins, ends = recorded(windows, index)
        low = np.searchsorted(ends, found.first[rows], side="right")
        counts = (np.searchsorted(begins, found.stop[rows]) - low).clip(min=0)
        if windows.events is not None:  # only the run that the event is in, or next to
            low = np.searchsorted((ends[:-1] + begins[1:]) / 2, windows.events[found.row[rows]])
            counts = counts.clip(max=1)
        runs = np.arange(counts.sum()) + np.repeat(low - np.cumsum(counts) + counts, counts)
        part = found.take(np.repeat(rows, counts))
        first, stop = np.maximum(part.first, begins[runs]), np.minimum(part.stop, ends[runs])
        parts.append(part._replace(first=first, stop=stop).take(first < stop))
    return Stretches(*map(np.concatenate, zip(*parts, strict=True)))
