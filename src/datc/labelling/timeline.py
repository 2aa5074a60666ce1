"""Recordings coloured by group, at any zoom."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from datc.data.series import Windows
from datc.labelling.desk import Job, Json
from datc.labelling.drawing.catalogue import Catalogue
from datc.labelling.drawing.figure import Figure, envelope, figure, lanes, runs
from datc.labelling.drawing.signals import Clock
from datc.labelling.drawing.ticks import SPAN, describe_period, time_ticks
from datc.labelling.roster import Labels, Roster, placed_rows
from datc.windows.segments import Stretches, find_stretches, windows_of

if TYPE_CHECKING:
    from datc.active.interview import BaseInterview
    from datc.active.snapshot import Snapshot

_POINTS, _MOST_TICKS = 900, 9
_COLUMNS = 2000  # the colour is looked up at this many steps, however many stretches there are
_LEAST_COLUMNS = 8  # of a stretch, so that one rare beat in an hour can be seen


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
        placed = np.array([row for row in placed_rows(snapshot) if row < len(windows.owner)], int)
        placed = placed[windows.owner[placed] == recording]

        def job() -> Json:
            length = int(windows.source.X[recording].shape[1])
            first, stop = steps or (0, length)
            found, labels = self._stretches(snapshot, snapshot.labelling.is_labelled)
            at = first + (np.arange(_COLUMNS) + 0.5) * (stop - first) / _COLUMNS
            own = found.take(np.flatnonzero(found.owner == recording))
            stretches = [
                {"group": labels.labels[cluster], "ranges": ranges}
                for cluster, ranges in _painted(own, at)
                if cluster in labels.labels
            ]
            track = {
                **self._signal(recording, first, stop),
                "length": length,
                "least_steps": min(int(windows.stop[0] - windows.first[0]), length),
                "stretches": stretches,
                "given": _ranges(_covered(*_spoken_for(windows, placed), at)),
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

    def _find_stretches(self, snapshot: "Snapshot", is_exact: bool) -> tuple[Stretches, Labels]:
        labels = self._roster.at_hand(snapshot)
        odd = snapshot.labelling.unfamiliar() if is_exact else None
        return find_stretches(self._interview.data, labels.clusters, labels.confidence, odd), labels


def _painted(stretches: Stretches, steps: np.ndarray) -> list[tuple[int, list[list[float]]]]:
    """Each cluster's ranges, the rarest last: widened ones overlap, and it must lie on top."""
    seen = stretches.take((stretches.stop > steps[0]) & (stretches.first <= steps[-1]))
    amounts = np.bincount(seen.cluster, seen.stop - seen.first)
    painted = []
    for cluster in sorted(np.flatnonzero(amounts).tolist(), key=lambda one: -amounts[one]):
        own = seen.take(seen.cluster == cluster)
        # Widened by no more than leaves most of the room to the others.
        least = min(_LEAST_COLUMNS, _COLUMNS // (4 * len(own.first)))
        painted.append((cluster, _ranges(_covered(own.first, own.stop, steps, max(least, 1)))))
    return painted


def _spoken_for(windows: Windows, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first step and the stop of each window; of one around an event, just those of that."""
    if windows.events is None:
        return windows.first[rows], windows.stop[rows]
    return windows.events[rows], windows.events[rows] + 1


def _covered(
    first: np.ndarray, stop: np.ndarray, steps: np.ndarray, least: int = _LEAST_COLUMNS
) -> np.ndarray:
    """Which of the steps lie in a span. One that holds fewer than `least` is widened to that."""
    is_seen = (stop > steps[0]) & (first <= steps[-1])
    begins, ends = (np.searchsorted(steps, edge[is_seen]) for edge in (first, stop))
    lack = (least - (ends - begins)).clip(min=0)
    edges = (at.clip(0, len(steps)) for at in (begins - lack // 2, ends + (lack + 1) // 2))
    opened, closed = (np.bincount(at, minlength=len(steps) + 1) for at in edges)
    return np.cumsum(opened - closed)[:-1] > 0


def _ranges(mask: np.ndarray) -> list[list[float]]:
    return (runs(mask) * SPAN / len(mask)).tolist()
