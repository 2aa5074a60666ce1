"""Answers about stretches of a recording, and the windows that they bear on."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from datc.answers.marks import Mark, mark_of
from datc.data.panel import MAX_STEPS
from datc.data.series import Windows
from datc.data.window_array import padded

_RENAMED = 64  # among up to so many recordings, one is looked for under another id too


class Place(NamedTuple):
    """Where a marked series lies in a data set. Only a stretch can cover several rows."""

    row: int | None  # the one that a question about it stands for
    rows: tuple[int, ...]


class Stretches:
    """The usable windows of some recordings."""

    def __init__(self, windows: Windows, usable: np.ndarray) -> None:
        self._windows, self._usable = windows, usable
        self._source = windows.source

    def of_window(self, row: int) -> str:
        windows = self._windows
        return self._text(windows.owner[row], windows.first[row], windows.stop[row])

    def span(self, recording: Any, start: Any, end: Any, steps: bool) -> tuple[int, int, int]:
        """A stretch as a user gives it, as (recording's position, first step, stop)."""
        n_recordings, times = len(self._source.ids), self._source.times
        owner = recording if steps else self._owners.get(str(recording), -1)
        if owner not in range(n_recordings):
            raise ValueError(f"There is no recording {recording!r}. See data.windows.recordings.")
        if not steps and times is not None:
            start, end = times.steps_at(owner, [start, end])
        first, stop = max(int(start), 0), min(int(end), self._source.X[owner].shape[1])
        if first >= stop:
            raise ValueError("That stretch is empty, or lies outside the recording.")
        return int(owner), first, stop

    def mark(self, owner: int, first: int, stop: int) -> Mark:
        text = self._text(owner, first, stop)
        return mark_of(self.values(owner, first, stop), text, text)

    def candidates(self, mark: Mark) -> list[tuple[int, int, int]]:
        """Where the stretch may lie, as (recording, first, stop), the likeliest first."""
        try:
            start, end, name = mark.stretch.split(":", 2)
            first, stop = int(start), int(end)
        except ValueError as error:
            raise ValueError(f"The stretch of {mark.id!r} was altered. Empty it.") from error
        owners = [self._owners[name]] if name in self._owners else []
        if len(self._owners) <= _RENAMED:
            owners += [owner for owner in self._owners.values() if owner not in owners]
        lengths = {owner: self._source.X[owner].shape[1] for owner in owners}
        return [
            (owner, first, stop)
            for owner, length in lengths.items()
            if max(first, 0) < min(stop, length) and stop - first <= 2 * length + MAX_STEPS
        ]

    def values(self, owner: int, first: int, stop: int) -> np.ndarray:
        return padded(self._source.X[owner], first, stop)

    def place(self, owner: int, first: int, stop: int) -> Place | None:
        """The window most like the stretch, and those whose middle lies in it."""
        rows = np.flatnonzero((self._windows.owner == owner) & self._usable)
        starts, stops = self._windows.first[rows], self._windows.stop[rows]
        if (same := rows[(starts == first) & (stops == stop)]).size:
            return Place(int(same[0]), (int(same[0]),))
        overlap = np.minimum(stops, stop) - np.maximum(starts, first)
        enough = np.flatnonzero(2 * overlap >= np.minimum(stops - starts, stop - first))
        middles = starts + stops  # doubled, as is the stretch's own
        best = None
        if enough.size:
            best = int(rows[enough[np.abs(middles[enough] - first - stop).argmin()]])
        covered = rows[(2 * first <= middles) & (middles < 2 * stop)].tolist()
        covered = covered or ([] if best is None else [best])
        return Place(best, tuple(covered)) if covered else None

    def _text(self, owner: int, first: int, stop: int) -> str:
        return f"{first}:{stop}:{self._source.ids[owner]}"

    @cached_property
    def _owners(self) -> dict[str, int]:
        return {str(name): owner for owner, name in enumerate(self._source.ids)}
