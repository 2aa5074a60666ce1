"""The series of an interview as a person sees them: with ids, channel names, units and times."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NotRequired, Self, TypedDict

import numpy as np
import pandas as pd

from datc._support.wording import counted, shortened
from datc.data.panel import Panel
from datc.data.series import Windows, channel_names
from datc.data.spectra import Spectra
from datc.labelling.drawing.figure import Figure, Lane, encoded, envelope, figure, lanes
from datc.labelling.drawing.signals import Signals
from datc.labelling.drawing.sketches import Sketches
from datc.labelling.drawing.sound import LEAST_AUDIBLE_RATE, LONGEST_SECONDS, Sound, sound
from datc.labelling.drawing.ticks import SPAN, describe_period, read_time, weekday
from datc.labelling.facts import Facts
from datc.windows.segments import NO_WINDOWS

MOST_CHANNELS = 12  # at a time
_POINTS = 500
_ROWS, _FRAMES = 128, 160  # of all the spectrograms in a figure
_TIME_OF_DAY, _LEAST_ID = re.compile(r"(?<=-\d\d)T(\d\d:[\d:.]+)$"), 8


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
    is_audible: bool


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
        facts: Facts | None = None,
        earlier: Sequence[np.ndarray] = (),
    ) -> None:
        self.facts = facts or Facts({})
        self._ids, self._n_series = ids, len(series)
        self._channels = _lane_names(len(series[0]), channels, units)
        self._signals = Signals(series, times, windows if times is None else None)
        self._spectra = Spectra.of(series, self._signals.clock.rate)
        self.sketches = Sketches(series, self._channels, self._spectra, earlier)

    @classmethod
    def of(
        cls,
        panel: Panel,
        ids: Any,
        channels: Sequence[str] | None,
        times: Any,
        earlier: Sequence[np.ndarray] = (),
    ) -> Self:
        """What is not given is taken from the data."""
        channels = panel.channels if channels is None else channels
        if (data := panel.data) is None:
            return cls(panel, ids, channels, times, facts=Facts.of(panel), earlier=earlier)
        if times is None and data.windows is None:
            times = data.times
        return cls(panel, ids, channels, times, data.units, data.windows, Facts.of(panel), earlier)

    def __len__(self) -> int:
        return self._n_series

    def checked(self, rows: Sequence[int]) -> list[int]:
        if not rows or not all(type(row) is int and 0 <= row < len(self) for row in rows):
            raise ValueError(f"Give rows from 0 to {len(self) - 1}.")
        return list(rows)

    def examples(self, group: Any) -> list[int]:
        """The rows that show a group: its members here, and then an earlier model's."""
        return group.examples + [len(self) + at for at in group.earlier_examples]

    def title(self, row: int) -> str:
        return str(self._ids[row]) if row < len(self) else "earlier example"

    def short_titles(self, rows: Sequence[int], most: int) -> list[str]:
        """What tells the ids apart, and the weekday of a series that lies within a day.

        The time of day in a window's id is never cut.
        """
        parts = [_TIME_OF_DAY.split(self.title(row)) for row in rows]
        times = ["".join(rest) for _, *rest in parts]
        room = max(most - max(map(len, times), default=0), _LEAST_ID)
        heads = [head for head, *_ in parts]
        recordings, _, starts = zip(*(one.rpartition("/") for one in heads or [""]), strict=True)
        # A whole date says more than scraps of it beside scraps of the one recording's name.
        if len(set(recordings)) == 1 < len(set(starts)) and max(map(len, heads)) > room:
            heads = list(starts) if max(map(len, starts)) <= room else heads
        shown = shortened(heads, room), map(self._weekday, rows), times
        return [" ".join(filter(None, words)) for words in zip(*shown, strict=True)]

    def members(
        self, rows: Sequence[int], most: int, one_scale: bool = False
    ) -> list[dict[str, Any]]:
        """Each series as a sketch, with its title and that in about `most` characters."""
        shown = rows, self.short_titles(rows, most), self.sketches.many(rows, one_scale)
        return [
            {"title": self.title(row), "short": short, "lanes": drawn, "event": self._event(row)}
            for row, short, drawn in zip(*shown, strict=True)
        ]

    def find(self, text: str) -> np.ndarray:
        """The rows whose id holds the text, in either case. That very id comes first.

        If there are none, the text may be a time as a figure shows it: the windows that hold that.
        """
        rows = np.flatnonzero(self._titles.str.contains(text, case=False, regex=False))
        if len(rows) or not (windows := self._signals.windows):
            return rows[np.argsort(self._titles[rows] != text, kind="stable")]
        steps = self._signals.clock.steps_at(windows.owner, read_time(text))
        return rows if steps is None else self.windows_at(windows.owner, steps)

    def windows_at(self, recording: Any, step: Any) -> np.ndarray:
        """The rows of the windows that hold a step, that whose middle or event is nearest first."""
        if not (windows := self._signals.windows):
            raise ValueError(NO_WINDOWS)
        holds = (windows.owner == recording) & (windows.first <= step) & (step < windows.stop)
        rows = np.flatnonzero(holds)
        return rows[abs(windows.anchors - step)[rows].argsort(stable=True)]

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
        found = Figures(
            rows=rows,
            a=self._figure("a", rows[0], channels, steps, surroundings),
            first_channel=first_channel,
            n_channels=len(self._channels),
            named=any(self._channels),
            steps=list(steps) if steps else None,
            is_audible=self._audible_rate is not None,
        )
        if len(rows) == 2:
            found["b"] = self._figure("b", rows[1], channels, steps, surroundings)
            found["both"] = self._overlay(rows, channels, steps)
        return found

    def sounds(self, rows: Sequence[int], steps: Sequence[int] | None = None) -> list[Sound]:
        """Of each series, or of a stretch of its steps."""
        if not (self._spectra and (rate := self._audible_rate)):
            raise ValueError("These series cannot be heard.")
        found, signals = [], self._signals
        for row in self.checked(rows):
            first, stop = _within(steps, *signals.reach(row)) if steps else (0, signals.length(row))
            stop = min(stop, first + round(LONGEST_SECONDS * rate))
            values = signals.values(row, slice(None), first, stop)
            found.append(sound(values[self._spectra.channels], rate))
        return found

    @property
    def _audible_rate(self) -> float | None:
        rate = self._spectra.rate if self._spectra else None
        return rate if rate and round(rate) >= LEAST_AUDIBLE_RATE else None

    @cached_property
    def _titles(self) -> pd.Index:
        return pd.Index(map(str, self._ids), dtype=object)

    def _event(self, row: int) -> int | None:
        """Its place in a sketch, which may show the neighbours too."""
        event = self._signals.event(row) if row < len(self) else None
        return (
            None if event is None else round(SPAN * event / max(self._signals.length(row) - 1, 1))
        )

    def _weekday(self, row: int) -> str:
        if not self._signals.clock.has_dates or row >= len(self):
            return ""
        first, last = self._signals.times(row, 0, self._signals.length(row))[[0, -1]]
        return weekday(first) if last - first <= np.timedelta64(1, "D") else ""

    def _figure(
        self, role: str, row: int, channels: slice, steps: Sequence[int] | None, surroundings: bool
    ) -> Figure:
        signals, whole = self._signals, (0, self._signals.length(row))
        first, stop = _within(steps, *(signals.reach(row) if surroundings else whole))
        own = _within((first, stop), *whole)
        values, has_more = signals.values(row, channels, *own), own != (first, stop)
        shape = envelope(signals.values(row, channels, first, stop), _POINTS)
        scaled_to = envelope(values, _POINTS) if has_more else None
        drawn = lanes({role: shape}, self._channels[channels], scaled_to=scaled_to)
        self._add_pictures(drawn, channels.start, row, first, stop)
        times = signals.times(row, first, stop)
        found = figure(self.title(row), self._subtitle(row, own, values), first, stop, times, drawn)
        found["facts"] = self.facts.at(row)

        def place(step: float) -> int:
            return round(SPAN * min(max((step - first) / max(stop - first - 1, 1), 0), 1))

        if has_more:
            found["window"] = [place(step - 0.5) for step in own]
        if (event := signals.event(row)) is not None and first <= event < stop:
            found["event"] = place(event)
        return found

    def _add_pictures(
        self, drawn: list[Lane], first_channel: int, row: int, first: int, stop: int
    ) -> None:
        if not (spectra := self._spectra):
            return
        channels = np.intersect1d(spectra.channels, first_channel + np.arange(len(drawn)))
        values = self._signals.values(row, slice(None), first, stop)
        # Many channels of broad noise are read by their strength, which fine cells would hide.
        n_bands = 4 if spectra.by_strength else max(_ROWS // len(drawn), 16)
        pictures = spectra.picture(values, channels, n_bands, min(_FRAMES, spectra.window))
        marks = spectra.marks(5 if len(drawn) == 1 else 2)[: 1 if len(drawn) > 4 else None]
        ticks = [(round(SPAN * height), f"{label} {spectra.unit}") for height, label in marks]
        for channel, picture in zip(channels, pictures, strict=True):
            drawn[channel - first_channel].update(
                {"pictures": [encoded(picture)], "frequencies": ticks}
            )

    def _subtitle(self, row: int, steps: tuple[int, int], values: np.ndarray) -> str:
        if self._signals.clock.has_dates or self._signals.windows:
            period = describe_period(self._signals.times(row, *steps))
        else:
            period = counted(values.shape[1], "step")
        n_missing = np.count_nonzero(np.isnan(values))
        return f"{period}, {n_missing:,} missing" if n_missing else period

    def _overlay(self, rows: list[int], channels: slice, steps: Sequence[int] | None) -> Figure:
        signals = self._signals
        shown = {row: _within(steps, 0, signals.length(row)) for row in rows}
        shapes = {
            role: envelope(signals.values(row, channels, *shown[row]), _POINTS)
            for role, row in zip("ab", rows, strict=True)
        }
        longer = max(rows, key=signals.length)
        starts = {row: signals.times(row, 0, 1)[0] for row in rows}
        times, how = signals.times(longer, *shown[longer]), "on one scale"
        if len(set(starts.values())) > 1:
            times, how = times - starts[longer], "each from its start"
        return figure(
            "Overlaid", how, *shown[longer], times, lanes(shapes, self._channels[channels])
        )


def _within(steps: Sequence[int] | None, first: int, stop: int) -> tuple[int, int]:
    if not steps:
        return first, stop
    start, end = (min(max(int(step), first), stop) for step in steps)
    return start, max(start, end)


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
