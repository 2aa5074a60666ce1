"""Recordings coloured by group, at any zoom."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from datc.labelling.desk import Job, Json
from datc.labelling.drawing.catalogue import Catalogue
from datc.labelling.drawing.figure import Figure, envelope, figure, lanes, runs
from datc.labelling.drawing.signals import Clock
from datc.labelling.drawing.ticks import SPAN, describe_period, time_ticks
from datc.labelling.roster import Labels, Roster
from datc.windows.segments import Stretches, find_stretches, windows_of

if TYPE_CHECKING:
    from datc.active.interview import BaseInterview
    from datc.active.snapshot import Snapshot

_POINTS, _MOST_TICKS = 900, 9
_COLUMNS = 2000  # the colour is looked up at this many steps, however many stretches there are


class Timeline:
    def __init__(self, interview: "BaseInterview", roster: Roster, catalogue: Catalogue) -> None:
        self._interview, self._roster, self._catalogue = interview, roster, catalogue
        self._stretches = lru_cache(maxsize=1)(self._find_stretches)

    @property
    def n_recordings(self) -> int:
        data = self._interview.data
        return len(data.windows.source) if data is not None and data.windows else 0

    def track(self, recording: int, steps: Sequence[int] | None) -> Job:
        """One recording's figure, with the `stretches` of each group and what was `given`."""
        windows, snapshot = windows_of(self._interview.data), self._interview.snapshot()
        placed = np.array(list(self._roster.placed_rows()), int)
        placed = placed[windows.owner[placed] == recording]

        def job() -> Json:
            length = int(windows.source.X[recording].shape[1])
            first, stop = steps or (0, length)
            found, labels = self._stretches(snapshot, self._roster.n_runs)
            at = first + (np.arange(_COLUMNS) + 0.5) * (stop - first) / _COLUMNS
            clusters = _clusters_at(found.take(np.flatnonzero(found.owner == recording)), at)
            stretches = [
                {"group": group, "ranges": _ranges(clusters == cluster)}
                for cluster, group in labels.groups.items()
                if cluster in clusters
            ]
            track = {
                **self._signal(recording, first, stop),
                "length": length,
                "least_steps": min(int(windows.stop[0] - windows.first[0]), length),
                "stretches": stretches,
                "given": _ranges(_covered(windows.first[placed], windows.stop[placed], at)),
                "extent": labels.extent,
            }
            return {"track": track}

        return job

    def describe(self, recording: int, steps: Sequence[int]) -> Json:
        return {"words": describe_period(self._times(recording, *steps))}

    def _times(self, recording: int, first: int, stop: int) -> np.ndarray:
        source = windows_of(self._interview.data).source
        return Clock(source.times, len(source)).between(recording, first, stop)

    def _signal(self, recording: int, first: int, stop: int) -> Figure:
        """In the channels that small plots show."""
        source, sketches = windows_of(self._interview.data).source, self._catalogue.sketches
        shape = envelope(source.X[recording][sketches.channels, first:stop], _POINTS)
        drawn = lanes({"a": shape}, sketches.channel_names, most_ticks=3)
        name, times = str(source.ids[recording]), self._times(recording, first, stop)
        title = f"Recording {name}" if name.isdecimal() else name
        found = figure(title, describe_period(times), first, stop, times, drawn)
        found["ticks"] = time_ticks(times, _MOST_TICKS)
        return found

    def _find_stretches(self, snapshot: "Snapshot", n_runs: int) -> tuple[Stretches, Labels]:
        """`n_runs` is there for the cache."""
        labels = self._roster.at_hand(snapshot)
        return find_stretches(self._interview.data, labels.clusters, labels.confidence), labels


def _clusters_at(stretches: Stretches, steps: np.ndarray) -> np.ndarray:
    """-1 where no stretch is."""
    if not len(stretches.first):
        return np.full(len(steps), -1)
    index = np.searchsorted(stretches.first, steps, side="right") - 1
    return np.where((index >= 0) & (steps < stretches.stop[index]), stretches.cluster[index], -1)


def _covered(first: np.ndarray, stop: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Which of the steps lie in a window. One that falls between two steps marks the next."""
    is_seen = (stop > steps[0]) & (first <= steps[-1])
    begins = np.searchsorted(steps, first[is_seen])
    ends = np.maximum(np.searchsorted(steps, stop[is_seen]), begins + 1)
    opened, closed = (np.bincount(at, minlength=len(steps) + 1) for at in (begins, ends))
    return np.cumsum(opened - closed)[:-1] > 0


def _ranges(mask: np.ndarray) -> list[list[float]]:
    return (runs(mask) * SPAN / len(mask)).tolist()
