"""The series of an interview as a person sees them: with ids, channel names, units and times."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NotRequired, Self, TypedDict

import numpy as np
import pandas as pd

from datc.data.panel import Panel
from datc.data.series import Windows, channel_names
from datc.data.shortening import shortened
from datc.data.window_array import padded
from datc.data.wording import counted
from datc.labelling.drawing.clock import Clock
from datc.labelling.drawing.figure import Figure, Lane, lanes
from datc.labelling.drawing.outline import Outline, outline
from datc.labelling.drawing.sketches import Sketches
from datc.labelling.drawing.ticks import SPAN, describe_period, time_ticks

MOST_CHANNELS = 12  # at a time
_POINTS, _RECORDING_POINTS = 500, 900


class Figures(TypedDict):
    """One series, or two: each on its own axes and both on shared ones."""

    rows: list[int]
    a: Figure
    b: NotRequired[Figure]
    both: NotRequired[Figure]
    first_channel: int
    n_channels: int
    named: bool  # whether the channels' names say anything
    steps: list[int] | None  # the start and stop of the stretch shown, unless that is all


class Catalogue:
    """Draws series by row. `series[row]` has the shape (channels, length)."""

    def __init__(
        self,
        series: Any,
        ids: Any,
        channels: Sequence[str] | None = None,
        times: Any = None,
        units: Sequence[str | None] | None = None,
        windows: Windows | None = None,
    ) -> None:
        self._series, self._ids, self._windows = series, ids, windows
        self._channels = _lane_names(len(series[0]), channels, units)
        self._clock = Clock(times, len(series))
        if windows is not None:
            self._recording_clock = Clock(windows.source.times, len(windows.source))
        self._is_placed = windows is not None and times is None
        self.sketches = Sketches(series, self._channels)

    @classmethod
    def of(cls, panel: Panel, ids: Any, channels: Sequence[str] | None, times: Any) -> Self:
        """What is not given is taken from the data."""
        channels = panel.channels if channels is None else channels
        if (data := panel.data) is None:
            return cls(panel, ids, channels, times)
        if times is None and data.windows is None:
            times = data.times
        return cls(panel, ids, channels, times, data.units, data.windows)

    def __len__(self) -> int:
        return len(self._series)

    @property
    def n_recordings(self) -> int:
        return 0 if self._windows is None else len(self._windows.source)

    def checked(self, rows: Sequence[int]) -> list[int]:
        if not rows or not all(type(row) is int and 0 <= row < len(self) for row in rows):
            raise ValueError(f"Give rows from 0 to {len(self) - 1}.")
        return list(rows)

    def title(self, row: int) -> str:
        return str(self._ids[row])

    def short_titles(self, rows: Sequence[int], most: int) -> list[str]:
        """What tells the ids apart, and the weekday of a series that lies within a day."""
        titles = shortened(map(self.title, rows), most)
        return [
            f"{text} {self._weekday(row)}".rstrip() for text, row in zip(titles, rows, strict=True)
        ]

    def find(self, text: str) -> np.ndarray:
        """The rows whose id holds the text, in either case. That very id comes first."""
        rows = np.flatnonzero(self._titles.str.contains(text, case=False, regex=False))
        return rows[np.argsort(self._titles[rows] != text, kind="stable")]

    def window_at(self, recording: int, step: int) -> np.ndarray:
        """The row of the window that holds the step nearest to its middle, or no row."""
        if (windows := self._windows) is None:
            return np.empty(0, int)
        holds = (windows.owner == recording) & (windows.first <= step) & (step < windows.stop)
        rows = np.flatnonzero(holds)
        return rows[np.argsort(abs(windows.first[rows] + windows.stop[rows] - 2 * step))[:1]]

    def figures(
        self,
        rows: Sequence[int],
        first_channel: int = 0,
        most_channels: int = MOST_CHANNELS,
        steps: Sequence[int] | None = None,
        surroundings: bool = True,
    ) -> Figures:
        """Of one or two series, for some of their channels and a stretch of their steps."""
        rows = self.checked(rows)
        channels = slice(first_channel, first_channel + min(most_channels, MOST_CHANNELS))
        drawn = {
            role: self._figure(role, row, channels, steps, surroundings)
            for role, row in zip("ab", rows, strict=False)
        }
        found = Figures(
            rows=rows,
            a=drawn["a"],
            first_channel=first_channel,
            n_channels=len(self._channels),
            named=any(self._channels),
            steps=list(steps) if steps else None,
        )
        if len(rows) == 2:
            found["b"], found["both"] = drawn["b"], self._overlay(rows, channels, steps)
        return found

    def recording(self, index: int, first: int, stop: int) -> Figure:
        """A stretch of an uncut recording, in the channels that small plots show."""
        assert self._windows is not None
        source, channels = self._windows.source, self.sketches.channels
        shape = outline(source.X[index][channels, first:stop], _RECORDING_POINTS)
        return Figure(
            title=f"Recording {name}" if (name := str(source.ids[index])).isdecimal() else name,
            subtitle=self.period(index, first, stop),
            first_step=first,
            n_steps=stop - first,
            ticks=time_ticks(self._recording_clock.between(index, first, stop), most=9),
            lanes=lanes({"a": shape}, self._channels[channels], most_ticks=3),
            window=None,
        )

    def period(self, recording: int, first: int, stop: int) -> str:
        return describe_period(self._recording_clock.between(recording, first, stop))

    @cached_property
    def _titles(self) -> pd.Index:
        return pd.Index(map(str, self._ids), dtype=object)

    def _length(self, row: int) -> int:
        return self._series[row].shape[1]

    def _times(self, row: int, first: int, stop: int) -> np.ndarray:
        if self._windows is None or not self._is_placed:
            return self._clock.between(row, first, stop)
        start = self._windows.first[row]
        return self._recording_clock.between(self._windows.owner[row], start + first, start + stop)

    def _weekday(self, row: int) -> str:
        if not (self._recording_clock if self._is_placed else self._clock).has_dates:
            return ""
        first, last = self._times(row, 0, self._length(row))[[0, -1]]
        return pd.Timestamp(first).day_name()[:3] if last - first <= np.timedelta64(1, "D") else ""

    def _reach(self, row: int, surroundings: bool) -> tuple[int, int]:
        """The steps that can be drawn, counted from the series' first."""
        length = self._length(row)
        if self._windows is None or not (surroundings and self._is_placed):
            return 0, length
        # An event is judged by its neighbours too: an early beat looks like any other.
        margin = length if self._windows.around_events else length // 2
        start = int(self._windows.first[row])
        n_after = self._windows.source.X[self._windows.owner[row]].shape[1] - start - length
        return -min(margin, max(start, 0)), length + min(margin, max(n_after, 0))

    def _values(self, row: int, channels: slice, first: int, stop: int) -> np.ndarray:
        if self._windows is None or 0 <= first <= stop <= self._length(row):
            return self._series[row][channels, first:stop]
        start, recording = (
            self._windows.first[row],
            self._windows.source.X[self._windows.owner[row]],
        )
        return padded(recording[channels], start + first, start + stop)

    def _figure(
        self, role: str, row: int, channels: slice, steps: Sequence[int] | None, surroundings: bool
    ) -> Figure:
        first, stop = _within(steps, *self._reach(row, surroundings))
        own = _within((first, stop), 0, self._length(row))
        values = self._values(row, channels, *own)
        shape = outline(self._values(row, channels, first, stop), _POINTS)
        scaled_to = outline(values, _POINTS) if own != (first, stop) else None
        drawn = lanes({role: shape}, self._channels[channels], scaled_to=scaled_to)
        times = self._times(row, *own)
        is_timed = self._is_placed or times.dtype.kind == "M"
        period = describe_period(times) if is_timed else counted(own[1] - own[0], "step")
        if n_missing := np.count_nonzero(np.isnan(values)):
            period = f"{period}, {n_missing:,} missing"
        ends = np.clip((np.array(own) - first - 0.5) / max(stop - first - 1, 1), 0, 1) * SPAN
        window = None if scaled_to is None else np.rint(ends).astype(int).tolist()
        return _figure(
            self.title(row), period, first, stop, self._times(row, first, stop), drawn, window
        )

    def _overlay(self, rows: list[int], channels: slice, steps: Sequence[int] | None) -> Figure:
        shapes: dict[str, Outline] = {}
        for role, row in zip("ab", rows, strict=True):
            stretch = _within(steps, 0, self._length(row))
            shapes[role] = outline(self._values(row, channels, *stretch), _POINTS)
        longer = max(rows, key=self._length)
        first, stop = _within(steps, 0, self._length(longer))
        starts = {row: self._times(row, 0, 1)[0] for row in rows}
        same_start = len(set(starts.values())) == 1
        times = self._times(longer, first, stop)
        how = "on one scale" if same_start else "each from its start"
        drawn = lanes(shapes, self._channels[channels])
        return _figure(
            "Overlaid", how, first, stop, times if same_start else times - starts[longer], drawn
        )


def _within(steps: Sequence[int] | None, first: int, stop: int) -> tuple[int, int]:
    if not steps:
        return first, stop
    start, end = (min(max(int(step), first), stop) for step in steps)
    return start, max(start, end)


def _figure(
    title: str,
    subtitle: str,
    first: int,
    stop: int,
    times: np.ndarray,
    drawn: list[Lane],
    window: list[int] | None = None,
) -> Figure:
    return Figure(
        title=title,
        subtitle=subtitle,
        first_step=first,
        n_steps=stop - first,
        ticks=time_ticks(times),
        lanes=drawn,
        window=window,
    )


def _lane_names(
    n_channels: int, channels: Sequence[str] | None, units: Sequence[str | None] | None
) -> list[str]:
    """Each channel's name and unit; "" where there is nothing to say."""
    if channels is not None and (isinstance(channels, str) or len(channels) != n_channels):
        raise ValueError(
            f"channels is {channels!r}, and the series have {counted(n_channels, 'channel')}. "
            "Give a list with a name for each."
        )
    names = [str(name) for name in (channel_names(n_channels) if channels is None else channels)]
    names = [""] if names == channel_names(1) else names
    return [
        f"{name} ({unit})" if name and unit else name or unit or ""
        for name, unit in zip(names, units or [None] * n_channels, strict=True)
    ]
