"""Series with their ids, names and times, and the place of windows in their recordings."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from datc._support.wording import quoted
from datc.data.times import TimeAxes
from datc.data.window_array import WindowArray, blocks

Series = np.ndarray | list[np.ndarray]
# As `like` within a `reading`, this keeps the series as earlier releases read them.
AS_IN_0_3 = {"release": "0.3"}


@dataclass(frozen=True, eq=False)
class Windows:
    """Where each window was cut from. Every array has the shape (n_series,).

    Attributes
    ----------
    recordings : ndarray of str
        The id of the series that the window is part of; for arrays, its position in the list.
    starts : ndarray of str or number
        Its first date or time, or for arrays and for windows of steps its first step.
    sparse : ndarray of bool
        Whether it has values, but fewer than ``min_coverage`` asks for.
    source : SeriesData
        The recordings, uncut.
    owner : ndarray of int
        The position in ``source`` of the window's recording.
    first, stop : ndarray of int
        Its first step in the recording, and the step after its last. Either may lie outside the
        recording, where the window is filled out with gaps.
    events : ndarray of int or None
        The step of the event that the window was cut around, if it was.
    stride : int
        The most steps from one window's start to the next; 0 around events.
    """

    recordings: np.ndarray
    starts: np.ndarray
    sparse: np.ndarray
    source: "SeriesData"
    owner: np.ndarray
    first: np.ndarray
    stop: np.ndarray
    events: np.ndarray | None = None
    stride: int = 0

    @property
    def around_events(self) -> bool:
        """Whether the windows were cut around events, and not at regular intervals."""
        return self.events is not None

    @property
    def anchors(self) -> np.ndarray:
        """The place that each window speaks for: the step of its event, or else its middle."""
        return (self.first + self.stop) / 2 if self.events is None else self.events

    @property
    def follows(self) -> np.ndarray:
        """Whether each window is the next one in its recording after that in the row above."""
        apart = np.diff(self.first)
        return np.append(False, (np.diff(self.owner) == 0) & (apart > 0) & (apart <= self.stride))

    def take(self, rows: np.ndarray) -> "Windows":
        """The given windows, of the same recordings."""
        names = ("recordings", "starts", "sparse", "owner", "first", "stop")
        events = None if self.events is None else self.events[rows]
        return replace(self, events=events, **{name: getattr(self, name)[rows] for name in names})


class Annotations(NamedTuple):
    """The events marked in one recording."""

    steps: np.ndarray
    labels: np.ndarray


@dataclass(eq=False)
class SeriesData:
    """The series of one file or folder, or the windows of some recordings.

    ``data[rows]`` is a `SeriesData` of some of the series, with all that belongs to them, so
    scikit-learn can split it. ``data[i]`` is the values of one series.

    Attributes
    ----------
    X : ndarray of shape (n_series, n_channels, length), or list of ndarray
        The values, with NaN for gaps. Where lengths differ, a list of (n_channels, length) arrays.
        Windows with a stride or around events are an array-like that is read when it is indexed.
    ids : ndarray of str, shape (n_series,)
        Unique names as the file spells them, or row numbers from 0 where it has none.
    channels : list of str
        The name of each channel.
    y : ndarray of shape (n_series,) or None
        Labels: integers if all are whole numbers, else text, with None for an empty one.
    times : TimeAxes or None
        ``times[i]`` is the time axis of series ``i``.
    description : str
        How the file was read, including everything that was left out or averaged.
    windows : Windows or None
        The ``recordings`` and ``starts`` of series that were cut with ``window``.
    units : list of str or None, or None
        The unit of each channel, where the file gives any.
    annotations : list of Annotations or None
        The ``steps`` and ``labels`` of the events that the file marks in each series.
    reading : dict
        Keywords with which `read_series` reads and cuts another file in the same way.
    sources : ndarray of shape (n_series,) or None
        The subject, machine or meter that each series came from. That of a window is its
        recording's source, or else its recording.
    metadata : pandas.DataFrame or None
        A row for each series, in order, with the columns that are constant within a series.
    """

    X: Any = field(repr=False)
    ids: np.ndarray = field(repr=False)
    channels: list[str] = field(repr=False)
    y: np.ndarray | None = field(default=None, repr=False)
    times: TimeAxes | None = field(default=None, repr=False)
    description: str = ""
    windows: Windows | None = field(default=None, repr=False)
    units: list[str | None] | None = field(default=None, repr=False)
    annotations: list[Annotations] | None = field(default=None, repr=False)
    reading: dict[str, Any] = field(default_factory=dict, repr=False)
    # Of recordings whose label changes: each step's code or -1, and what the codes stand for.
    step_labels: tuple[list[np.ndarray], np.ndarray] | None = field(default=None, repr=False)
    sources: np.ndarray | None = field(default=None, repr=False)
    metadata: pd.DataFrame | None = field(default=None, repr=False)
    label_name: str | None = field(default=None, repr=False)  # of the column that gave the labels
    origin: Any = field(default=None, repr=False)  # what can read its file again

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rows: Any) -> Any:
        if isinstance(rows, tuple) and len(rows) == 2 and rows[1] is Ellipsis:
            rows = rows[0]  # scikit-learn's spelling
        if isinstance(rows, tuple | str):
            raise TypeError(
                "A SeriesData is indexed by the positions of its series, or by a mask such as "
                "data.ids == name. Channels and steps are in data.X."
            )
        if isinstance(rows, int | np.integer):
            return self.X[rows]
        return self.take(np.arange(len(self))[rows])

    @property
    def shape(self) -> tuple[int]:
        """(n_series,). Without it, scikit-learn would split the data into plain lists."""
        return (len(self),)

    @property
    def lengths(self) -> np.ndarray:
        """The number of steps of each series."""
        if isinstance(self.X, list):
            return np.array([series.shape[1] for series in self.X])
        return np.full(len(self.X), self.X.shape[2])

    @property
    def usable(self) -> np.ndarray:
        """Boolean mask: false for a series with no values, and for a window with too few."""
        return self.has_values & ~self.windows.sparse if self.windows else self.has_values

    def only_usable(self) -> "SeriesData":
        """The usable series, in the form that a model takes.

        A model takes NaN at the end of an array's row for padding, and stretches what is left.
        So where those are missing readings, as in a window or on a time axis, `X` is a list.
        """
        X = self.X
        if (is_infinite := survey_series(X).is_infinite).any():
            raise ValueError(
                f"Series {quoted(str(self.ids[is_infinite.argmax()]))} has an infinite value. "
                "Replace it with NaN, a gap."
            )
        rows = np.flatnonzero(self.usable)
        ends_in_gaps = (
            (self.times is not None or self.windows is not None)
            and isinstance(X, np.ndarray)
            and np.isnan(X[rows, :, -1]).all(axis=1).any()
        )
        if len(rows) == len(X) and not ends_in_gaps:
            return self
        if isinstance(X, WindowArray):
            X = X.take(rows)
        elif isinstance(X, list) or ends_in_gaps:
            X = [X[row] for row in rows]
        elif isinstance(X, np.memmap):  # views, as a copy might not fit in memory
            X = [trimmed(one) for one in map(np.asarray(X).__getitem__, rows)]
        else:
            X = X[rows]
        return self._of_rows(rows, X)

    def take(self, rows: np.ndarray) -> "SeriesData":
        """The series at these positions."""
        X = self.X
        if isinstance(X, list):
            return self._of_rows(rows, [X[row] for row in rows])
        return self._of_rows(rows, X.take(rows) if isinstance(X, WindowArray) else X[rows])

    def part(self, first: int, stop: int) -> "SeriesData":
        """A run of series that are not windows, sharing their memory."""
        return self._of_rows(np.arange(first, min(stop, len(self))), self.X[first:stop])

    def metadata_of(self, rows: np.ndarray) -> pd.DataFrame | None:
        """The metadata of the series at these positions, numbered from 0."""
        return None if self.metadata is None else self.metadata.iloc[rows].reset_index(drop=True)

    def _of_rows(self, rows: np.ndarray, X: Any) -> "SeriesData":
        times, windows = self.times, self.windows
        if times is not None:
            times = replace(times, starts=times.starts[rows], lengths=times.lengths[rows])
        if windows is not None:
            windows = windows.take(rows)
        y = None if self.y is None else self.y[rows]
        kept = replace(self, X=X, ids=self.ids[rows], y=y, times=times, windows=windows)
        kept.sources = None if self.sources is None else self.sources[rows]
        kept.metadata = self.metadata_of(rows)
        if self.annotations is not None:
            kept.annotations = [self.annotations[row] for row in rows]
        if self.step_labels is not None:
            kept.step_labels = [self.step_labels[0][row] for row in rows], self.step_labels[1]
        return kept

    @cached_property
    def has_values(self) -> np.ndarray:
        """Boolean mask of the series that have at least one value."""
        return ~survey_series(self.X).is_empty


class Survey(NamedTuple):
    """For each series."""

    lengths: np.ndarray
    has_gaps: np.ndarray
    is_empty: np.ndarray
    is_infinite: np.ndarray


def survey_series(X: Series | WindowArray, is_padded: bool = False) -> Survey:
    """NaN at the end of a series is a gap, unless X is an array that `is_padded`."""
    if isinstance(X, WindowArray):
        n_present, has_gaps, is_infinite = X.contents
        return Survey(np.full(len(X), X.length), has_gaps, n_present == 0, is_infinite)
    is_empty, is_infinite = np.zeros((2, len(X)), bool)
    if isinstance(X, list):
        has_gaps = np.array([not (one.size and np.isfinite(one).all()) for one in X])
        for row in np.flatnonzero(has_gaps):
            is_empty[row], is_infinite[row] = np.isnan(X[row]).all(), np.isinf(X[row]).any()
        return Survey(np.array([one.shape[1] for one in X]), has_gaps, is_empty, is_infinite)
    lengths, has_gaps = np.full(len(X), X.shape[2]), np.zeros(len(X), bool)
    for part in blocks(len(X), X[0].size):
        has_gaps[part] = ~np.isfinite(X[part]).all((1, 2))
        rows = part.start + np.flatnonzero(has_gaps[part])
        missing = np.isnan(block := X[rows])
        is_empty[rows], is_infinite[rows] = missing.all((1, 2)), np.isinf(block).any((1, 2))
        if is_padded:
            lengths[rows] -= missing.all(1)[:, ::-1].argmin(1)
            has_gaps[rows] = missing.any(1).argmax(1) < lengths[rows]
    return Survey(lengths, has_gaps, is_empty, is_infinite)


def trimmed(series: np.ndarray) -> np.ndarray:
    """A series without the NaN at its end, unless that is all it has."""
    if series[0, -1] == series[0, -1]:  # the usual case, and far quicker than isnan
        return series
    return series[:, : series.shape[1] - np.isnan(series).all(axis=0)[::-1].argmin()]


def rows_follow_each_other(table: np.ndarray) -> bool:
    """As the steps of a recording do, unlike series."""
    head = np.nan_to_num(table[:10_000].astype(float))
    # Series sorted by kind resemble their neighbours too, but no more than those further off.
    near, far = (np.abs(head[lag:] - head[:-lag]).mean() for lag in (1, 5))
    return bool(near < 0.6 * far)


def row_numbers(count: int) -> np.ndarray:
    return np.arange(count).astype(f"U{len(str(count))}")


def channel_names(count: int) -> list[str]:
    return ["value"] if count == 1 else [f"channel {number + 1}" for number in range(count)]


def stack(series: list[np.ndarray]) -> Series:
    """One array if the lengths agree, else the list."""
    return np.stack(series) if len({each.shape for each in series}) == 1 else series
