"""The series of an interview as a person sees them: with ids, channel names and times."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from datc.data.series import channel_names
from datc.data.wording import counted
from datc.labelling.drawing.figure import Figure, Lane, lanes
from datc.labelling.drawing.outline import outline
from datc.labelling.drawing.ticks import describe_period, time_ticks

MOST_CHANNELS = 12  # at a time
_SKETCH_CHANNELS = 3
_POINTS, _SKETCH_POINTS = 500, 100


class Pair(TypedDict):
    """Two series, each on its own axes and both on shared ones."""

    rows: list[int]
    a: Figure
    b: Figure
    both: Figure
    first_channel: int
    n_channels: int
    named: bool  # whether the channels' names say anything
    steps: list[int] | None  # the start and stop of the stretch shown, unless that is all


class Sketch(TypedDict):
    """A small picture of one series."""

    title: str
    lanes: list[Lane]


class Catalogue:
    """Draws series by row. `series[row]` has the shape (channels, length)."""

    def __init__(
        self, series: Any, ids: Any, channels: Sequence[str] | None = None, times: Any = None
    ) -> None:
        self._series, self._ids = series, ids
        n_channels = len(series[0])
        if channels is not None and (isinstance(channels, str) or len(channels) != n_channels):
            raise ValueError(
                f"channels is {channels!r}, and the series have {counted(n_channels, 'channel')}. "
                "Give a list with a name for each."
            )
        named = channel_names(n_channels) if channels is None else channels
        self._channels = [str(name) for name in named]
        self._shares_times = times is not None and np.ndim(times[0]) == 0
        if not (times is None or self._shares_times or len(times) == len(series)):
            raise ValueError(
                f"times has {len(times)} axes for {len(series)} series. Give one each, or a "
                "single axis for all."
            )
        self._times = times
        self.sketch = lru_cache(maxsize=512)(self._sketch)

    def __len__(self) -> int:
        return len(self._series)

    def title(self, row: int) -> str:
        return str(self._ids[row])

    def pair(
        self,
        rows: Sequence[int],
        first_channel: int = 0,
        most_channels: int = MOST_CHANNELS,
        steps: Sequence[int] | None = None,
    ) -> Pair:
        """The figures of two series, for some of their channels and a stretch of their steps."""
        channels = slice(first_channel, first_channel + min(most_channels, MOST_CHANNELS))
        stretch = slice(*steps) if steps else slice(None)
        names = self._channels[channels]
        outlines, axes, figures = {}, [], {}
        for role, row in zip("ab", rows, strict=True):
            values = self._series[row][channels, stretch]
            outlines[role] = outline(values, _POINTS)
            axes.append(self._axis(row))
            own = lanes({role: outlines[role]}, names)
            times = axes[-1][stretch]
            figures[role] = _figure(self.title(row), _subtitle(values, times), times, own)
        shared = max(axes, key=len)
        same_start = axes[0][0] == axes[1][0]
        shared = shared if same_start else shared - shared[0]
        how = "on one scale" if same_start else "each from its start"
        return Pair(
            rows=list(rows),
            a=figures["a"],
            b=figures["b"],
            both=_figure("Overlaid", how, shared[stretch], lanes(outlines, names)),
            first_channel=first_channel,
            n_channels=len(self._channels),
            named=self._channels != channel_names(1),
            steps=list(steps) if steps else None,
        )

    def _sketch(self, row: int) -> Sketch:
        small = outline(self._series[row][:_SKETCH_CHANNELS], _SKETCH_POINTS)
        names = self._channels[:_SKETCH_CHANNELS]
        return Sketch(title=self.title(row), lanes=lanes({"member": small}, names))

    def _axis(self, row: int) -> np.ndarray:
        n_steps = self._series[row].shape[1]
        if self._times is None:
            return np.arange(n_steps)
        axis = pd.Index(self._times if self._shares_times else self._times[row])
        if axis.dtype.kind not in "iufMm" or len(axis) < n_steps:
            raise ValueError(
                f"times has {len(axis)} entries of type {axis.dtype} for a series of {n_steps} "
                "steps. Give a number or a date for each step."
            )
        local = axis.tz_localize(None) if isinstance(axis, pd.DatetimeIndex) else axis
        return local.to_numpy()[:n_steps]


def _subtitle(values: np.ndarray, times: np.ndarray) -> str:
    period = describe_period(times) or counted(len(times), "step")
    n_missing = np.count_nonzero(np.isnan(values))
    return f"{period}, {n_missing:,} missing" if n_missing else period


def _figure(title: str, subtitle: str, axis: np.ndarray, drawn: list[Lane]) -> Figure:
    return Figure(
        title=title, subtitle=subtitle, n_steps=len(axis), ticks=time_ticks(axis), lanes=drawn
    )
