"""From values to a figure, whose positions run from 0 to `SPAN`, rightward and upward.

`envelope` reduces a series to the points that a screen can show, with no spike lost. `lanes` puts
one or more envelopes on common axes, and `figure` stacks the lanes above a time axis.
"""

import base64
from typing import NamedTuple, NotRequired, TypedDict

import numpy as np

from datc._support.envelopes import bin_extremes, bin_starts
from datc.labelling.drawing.ticks import SPAN, Ticks, time_ticks, value_ticks

_MARGIN = 0.06


class Envelope(NamedTuple):
    """Evenly spaced points of shape (channels, points), each standing for one or more steps."""

    low: np.ndarray
    high: np.ndarray | None  # None where each point is one step
    has_gap: np.ndarray  # whether most of those steps are missing
    n_steps: int

    def extent(self, channel: int) -> np.ndarray:
        """The channel's extremes are among these values."""
        both = np.append(self.low[channel], [] if self.high is None else self.high[channel])
        return both[~np.isnan(both)]


def envelope(values: np.ndarray, n_points: int) -> Envelope:
    """The values themselves if they are few, else the lowest and highest of each stretch.

    Examples
    --------
    >>> values = np.zeros((1, 100_000))
    >>> values[0, 77_777] = 9
    >>> envelope(values, 5).high
    array([[0., 0., 0., 9., 0.]])
    """
    n_steps = values.shape[1]
    if n_steps <= 2 * n_points:
        return Envelope(np.asarray(values, float), None, np.isnan(values), n_steps)
    low, high = stretched(values, n_points)
    n_missing = np.add.reduceat(np.isnan(values), bin_starts(n_steps, n_points), axis=1, dtype=int)
    return Envelope(low, high, 2 * n_missing > n_steps / n_points, n_steps)


def stretched(values: np.ndarray, n_points: int) -> np.ndarray:
    """The lowest and highest values at exactly `n_points` places: shape (2, channels, points)."""
    n_steps = values.shape[1]
    if n_steps > n_points:
        return bin_extremes(values, n_points)
    places, steps = np.linspace(0, n_steps - 1, n_points), np.arange(n_steps)
    return np.array([[np.interp(places, steps, channel) for channel in values]] * 2)


class Line(TypedDict):
    """Points spread evenly from 0 to `end`; None is a gap. With `high` it is a band."""

    role: str
    end: int
    low: list[int | None]
    high: list[int | None] | None
    gaps: list[list[int]]  # where each starts and stops


class Picture(TypedDict):
    """A spectrogram: a byte for each cell from the top left, in base 64. A gap is 0."""

    width: int
    levels: str


def encoded(levels: np.ndarray) -> Picture:
    """Of one channel's (bands, frames), from 0 to 1."""
    cells = np.nan_to_num(np.rint(1 + 254 * levels[::-1])).astype(np.uint8)
    return Picture(width=levels.shape[1], levels=base64.b64encode(cells.tobytes()).decode())


class Lane(TypedDict):
    """One channel. With `pictures`, the person sees either those or the lines."""

    name: str
    ticks: Ticks
    lines: list[Line]
    pictures: NotRequired[list[Picture]]  # a sketch's first lane has those of all channels
    frequencies: NotRequired[Ticks]


class Figure(TypedDict):
    """Lanes stacked above one time axis."""

    title: str
    subtitle: str
    facts: list[tuple[str, str]]  # the series' source and metadata
    first_step: int  # counted from the series' first, so below 0 in a window's surroundings
    n_steps: int
    ticks: Ticks
    lanes: list[Lane]
    window: list[int] | None  # where the series starts and stops, if more is shown
    event: int | None  # where the event is that it was cut around


def figure(
    title: str, subtitle: str, first: int, stop: int, times: np.ndarray, drawn: list[Lane]
) -> Figure:
    """Of the steps from `first` to before `stop`, whose `times` may be a sample."""
    return Figure(
        title=title,
        subtitle=subtitle,
        facts=[],
        first_step=first,
        n_steps=stop - first,
        ticks=time_ticks(times),
        lanes=drawn,
        window=None,
        event=None,
    )


def lanes(
    envelopes: dict[str, Envelope],
    names: list[str],
    most_ticks: int = 6,
    scaled_to: Envelope | None = None,
) -> list[Lane]:
    """A lane for each named channel, in which the envelopes share a scale. Keys are roles.

    With `scaled_to`, the scale holds all of that envelope, and the others as far as is harmless.
    """
    most_ticks = most_ticks if len(names) == 1 else min(most_ticks, 3)
    n_steps = max(one.n_steps for one in envelopes.values())
    found = []
    for channel, name in enumerate(names):
        values = np.concatenate([one.extent(channel) for one in envelopes.values()])
        low, high = _limits(
            values if scaled_to is None else _around(scaled_to.extent(channel), values)
        )
        lines = [_line(role, one, channel, low, high, n_steps) for role, one in envelopes.items()]
        ticks = value_ticks(low, high, most_ticks) if most_ticks else []
        found.append(Lane(name=name, ticks=ticks, lines=lines))
    return found


def _around(own: np.ndarray, others: np.ndarray) -> np.ndarray:
    """A spike beside a window must not flatten it, so the others at most treble its range."""
    if not len(own) or not (reach := np.ptp(own)):
        return np.append(own, others)
    return np.append(own, others.clip(own.min() - reach, own.max() + reach))


def _limits(values: np.ndarray) -> tuple[float, float]:
    low, high = (values.min(), values.max()) if len(values) else (0.0, 0.0)
    is_flat = high - low <= 1e-12 * abs(high)
    margin = (abs(high) / 10 or 1.0) if is_flat else _MARGIN * (high - low)
    return low - margin, high + margin


def _line(role: str, one: Envelope, channel: int, low: float, high: float, n_steps: int) -> Line:
    def heights(values: np.ndarray) -> list[int | None]:
        scaled = np.rint((values - low) / (high - low) * SPAN).clip(-9 * SPAN, 10 * SPAN)
        if np.isnan(scaled).any():
            return [int(y) if y == y else None for y in scaled.tolist()]
        return scaled.astype(int).tolist()

    end = round(SPAN * max(one.n_steps - 1, 0) / max(n_steps - 1, 1))
    gaps = []
    if one.has_gap[channel].any():
        places = (runs(one.has_gap[channel]) - 0.5) * end / max(one.low.shape[1] - 1, 1)
        gaps = np.rint(places.clip(0, end)).astype(int).tolist()
    return Line(
        role=role,
        end=end,
        low=heights(one.low[channel]),
        high=None if one.high is None else heights(one.high[channel]),
        gaps=gaps,
    )


def runs(mask: np.ndarray) -> np.ndarray:
    """Where each run of true values starts and stops: shape (runs, 2)."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)
