"""What `read_series` returns, and the helpers that every format builds it with."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from datc.readers.axes import TimeAxes
from datc.readers.cells import is_missing, quoted

Series = np.ndarray | list[np.ndarray]
_BLOCK_VALUES = 2**22


@dataclass(frozen=True, eq=False)
class Windows:
    """Where each window was cut from. Every attribute has the shape (n_series,).

    Attributes
    ----------
    recordings : ndarray of str
        The id of the series that the window is part of.
    starts : ndarray of str or int
        Its first date or time, or for windows of steps its first step.
    sparse : ndarray of bool
        Whether it has values, but fewer than ``min_coverage`` asks for.
    """

    recordings: np.ndarray
    starts: np.ndarray
    sparse: np.ndarray


@dataclass(eq=False)
class SeriesData:
    """The series of one file or folder.

    Attributes
    ----------
    X : ndarray of shape (n_series, n_channels, length), or list of ndarray
        The values, with NaN for gaps. Where lengths differ, a list of (n_channels, length) arrays.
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
    """

    X: Series = field(repr=False)
    ids: np.ndarray = field(repr=False)
    channels: list[str] = field(repr=False)
    y: np.ndarray | None = field(default=None, repr=False)
    times: TimeAxes | None = field(default=None, repr=False)
    description: str = ""
    windows: Windows | None = field(default=None, repr=False)
    # Only until the windows are cut: each step's code, and the labels that the codes stand for.
    step_labels: tuple[list[np.ndarray], np.ndarray] | None = field(default=None, repr=False)

    @property
    def usable(self) -> np.ndarray:
        """Boolean mask: false for a series with no values, and for a window with too few."""
        return self.has_values & ~self.windows.sparse if self.windows else self.has_values

    def only_usable(self) -> "SeriesData":
        """The usable series, in the form that a model takes.

        A model takes NaN at the end of an array's row for padding, and stretches what is left.
        So where those are missing readings, as in a window or on a time axis, `X` is a list.
        """
        X: Any = self.X
        if (is_infinite := _for_each(X, lambda part: np.isinf(part).any(axis=(1, 2)))).any():
            raise ValueError(
                f"Series {quoted(str(self.ids[is_infinite.argmax()]))} has an infinite value. "
                "Replace it with NaN, a gap."
            )
        rows = np.flatnonzero(self.usable)
        ends_in_gaps = (
            (self.times is not None or self.windows is not None)
            and not isinstance(X, list)
            and np.isnan(X[rows, :, -1]).all(axis=1).any()
        )
        if len(rows) == len(X) and not ends_in_gaps:
            return self
        if isinstance(X, list) or ends_in_gaps:
            X = [X[row] for row in rows]
        elif isinstance(X, np.memmap):  # views, as a copy might not fit in memory
            X = [_trimmed(one) for one in map(np.asarray(X).__getitem__, rows)]
        else:
            X = X[rows]
        times, windows = self.times, self.windows
        if times is not None:
            times = replace(times, starts=times.starts[rows], lengths=times.lengths[rows])
        if windows is not None:
            windows = Windows(windows.recordings[rows], windows.starts[rows], windows.sparse[rows])
        y = None if self.y is None else self.y[rows]
        return replace(self, X=X, ids=self.ids[rows], y=y, times=times, windows=windows)

    @cached_property
    def has_values(self) -> np.ndarray:
        """Boolean mask of the series that have at least one value."""
        return _for_each(self.X, lambda part: ~np.isnan(part).all(axis=(1, 2)))


def _for_each(X: Series, test: Callable[[np.ndarray], Any]) -> np.ndarray:
    """Apply a test of 3-D arrays in blocks, so that a memory-mapped X is never held whole."""
    if isinstance(X, list):
        return np.concatenate([test(series[np.newaxis]) for series in X])
    rows = max(1, _BLOCK_VALUES // X[0].size)
    return np.concatenate([test(X[start : start + rows]) for start in range(0, len(X), rows)])


def _trimmed(series: np.ndarray) -> np.ndarray:
    if series[0, -1] == series[0, -1]:  # the usual case, and far quicker than isnan
        return series
    return series[:, : np.flatnonzero(~np.isnan(series).all(axis=0))[-1] + 1]


def row_numbers(count: int) -> np.ndarray:
    return np.arange(count).astype(f"U{len(str(count))}")


def channel_names(count: int) -> list[str]:
    return ["value"] if count == 1 else [f"channel {number + 1}" for number in range(count)]


def stack(series: list[np.ndarray]) -> Series:
    """One array if the lengths agree, else the list."""
    return np.stack(series) if len({each.shape for each in series}) == 1 else series


def without_padding(data: SeriesData) -> SeriesData:
    """Cut trailing NaN off each series. One that is all NaN takes the longest length."""
    X = data.X
    if isinstance(X, list) or not np.isnan(X[:, :, -1]).all(axis=1).any():
        return data
    present = np.asarray(~np.isnan(X).all(axis=1))
    lengths = X.shape[2] - present[:, ::-1].argmax(axis=1)
    alive = present.any(axis=1)
    lengths[~alive] = lengths[alive].max(initial=1)
    times = None if data.times is None else replace(data.times, lengths=lengths)
    if lengths.min() == lengths.max():
        return replace(data, X=X[:, :, : lengths[0]], times=times)
    return replace(data, X=[each[:, :n] for each, n in zip(X, lengths, strict=True)], times=times)


def as_labels(texts: Sequence[str] | np.ndarray) -> np.ndarray:
    """Integers where all are whole numbers, as in the archives' ``2.0000000e+00``; else text."""
    codes, distinct = pd.factorize(np.asarray(texts, dtype=object))
    if all(re.fullmatch(r"-?(0|[1-9]\d{0,14})(\.\d*(e[+-]\d+)?)?", text) for text in distinct):
        numbers = distinct.astype(float)
        if (np.abs(numbers) < 1e15).all() and not (numbers % 1).any():
            return numbers.astype(np.int64)[codes]
    return np.array([None if is_missing(text) else text for text in distinct], object)[codes]


def counted(count: int | np.integer, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int = 5) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
