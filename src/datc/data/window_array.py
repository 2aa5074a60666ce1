"""Windows that are read from their recordings when asked for, so that overlap takes no memory."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

_BLOCK_VALUES = 2**20


class Contents(NamedTuple):
    """For each stretch of a recording."""

    n_present: np.ndarray  # steps at which some channel has a value
    has_gaps: np.ndarray
    has_infinity: np.ndarray


@dataclass(frozen=True, eq=False)
class WindowArray:
    """A read-only array of shape (n_windows, n_channels, length) that holds no values of its own.

    Indexing it gives NumPy arrays, and ``np.asarray`` gives all windows at once. Steps that lie
    outside a recording are NaN.
    """

    recordings: np.ndarray | list[np.ndarray]  # each of shape (channels, steps)
    owner: np.ndarray
    first: np.ndarray
    length: int
    channels: tuple[int, ...]  # those of the recordings, in the order in which they are served

    ndim = 3

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self), len(self.channels), self.length

    @property
    def size(self) -> int:
        return len(self) * len(self.channels) * self.length

    @cached_property
    def dtype(self) -> np.dtype:
        return np.result_type(*{one.dtype for one in self.recordings}, np.float32)

    def __len__(self) -> int:
        return len(self.owner)

    def __repr__(self) -> str:
        return f"WindowArray(shape={self.shape}, dtype={self.dtype})"

    def __iter__(self) -> Iterator[np.ndarray]:
        for rows in blocks(len(self), len(self.channels) * self.length):
            yield from self[rows]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        if copy is False:
            raise ValueError("The windows are not in memory, so an array of them is a copy.")
        return self[:].astype(dtype or self.dtype, copy=False)

    def __getitem__(self, key: Any) -> np.ndarray:
        rows, *within = key if isinstance(key, tuple) else (key,)
        if rows is Ellipsis:
            return self[:][key]
        if any(np.ndim(part) for part in within) and np.ndim(rows):
            wanted, places = np.unique(np.arange(len(self))[rows], return_inverse=True)
            return self[wanted][(places, *within)]  # several index arrays go in step
        chosen = self.take(rows)
        values = np.empty(chosen.shape, self.dtype)
        for block in blocks(len(chosen), len(self.channels) * self.length):
            chosen.take(block)._read(values[block])
        return values[(slice(None) if np.ndim(self.owner[rows]) else 0, *within)]

    def take(self, rows: Any) -> "WindowArray":
        """The given windows, still unread."""
        taken = replace(self, owner=np.ravel(self.owner[rows]), first=np.ravel(self.first[rows]))
        vars(taken)["dtype"] = self.dtype  # or every batch would go through all the recordings
        return taken

    def with_channels(self, order: list[int]) -> "WindowArray":
        return replace(self, channels=tuple(self.channels[channel] for channel in order))

    @cached_property
    def contents(self) -> Contents:
        return survey(self.recordings, self.owner, self.first, self.first + self.length)

    def _read(self, into: np.ndarray) -> None:
        channels = np.array(self.channels)[:, None]
        for index, rows in rows_by_owner(self.owner):
            recording, first = self.recordings[index], self.first[rows]
            inside = (first >= 0) & (first + self.length <= recording.shape[1])
            if inside.any():
                every = np.lib.stride_tricks.sliding_window_view(recording, self.length, axis=1)
                into[rows[inside]] = every[channels, first[inside]].transpose(1, 0, 2)
            for row, start in zip(rows[~inside], first[~inside], strict=True):
                into[row] = padded(recording, start, start + self.length)[channels[:, 0]]


def blocks(n: int, values_each: int) -> Iterator[slice]:
    """Slices of `n` things, so small that a memory-mapped array is never held whole."""
    size = max(1, _BLOCK_VALUES // max(values_each, 1))
    return (slice(start, start + size) for start in range(0, n, size))


def padded(recording: np.ndarray, first: int, stop: int) -> np.ndarray:
    """The steps from `first` to before `stop`: a view, unless gaps must fill it out."""
    inside = recording[:, max(first, 0) : max(stop, 0)]
    if inside.shape[1] == stop - first:
        return inside
    whole = np.full((len(recording), stop - first), np.nan, np.result_type(inside, np.float32))
    whole[:, max(-first, 0) :][:, : inside.shape[1]] = inside
    return whole


def rows_by_owner(owner: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Each recording that has windows, with their rows in the order given."""
    order = np.argsort(owner, kind="stable")
    indices, starts = np.unique(owner[order], return_index=True)
    return zip(indices.tolist(), np.split(order, starts)[1:], strict=True)


def odd_steps(recording: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The steps with no value at all, those with a gap in any channel, and those with infinity."""
    found = [[np.empty(0, int)] for _ in range(3)]
    for part in blocks(recording.shape[1], len(recording)):
        if not np.isfinite(block := recording[:, part]).all():
            gaps = np.isnan(block)
            masks = gaps.all(axis=0), gaps.any(axis=0), np.isinf(block).any(axis=0)
            for steps, mask in zip(found, masks, strict=True):
                steps.append(part.start + np.flatnonzero(mask))
    empty, with_gap, infinite = map(np.concatenate, found)
    return empty, with_gap, infinite


def runs_of_values(recording: np.ndarray, least: float) -> tuple[np.ndarray, np.ndarray]:
    """The first step of each run between gaps of `least` steps or more, and that after its last."""
    # With a long gap added at either end, the gaps that are there already join it.
    empty = np.concatenate([[-1], odd_steps(recording)[0], [recording.shape[1]]])
    breaks = np.flatnonzero(np.diff(empty) > 1)
    gap_firsts, gap_stops = empty[np.append(0, breaks + 1)], empty[np.append(breaks, -1)] + 1
    is_long = gap_stops - gap_firsts >= least
    is_long[[0, -1]] = True
    return gap_stops[is_long][:-1], gap_firsts[is_long][1:]


def count_within(steps: np.ndarray, first: np.ndarray, stop: np.ndarray) -> np.ndarray:
    """How many of the sorted `steps` lie in each stretch."""
    return np.searchsorted(steps, stop) - np.searchsorted(steps, first)


def survey(
    recordings: np.ndarray | list[np.ndarray],
    owner: np.ndarray,
    first: np.ndarray,
    stop: np.ndarray,
) -> Contents:
    """Look at each step of the recordings once, however many stretches it lies in."""
    found = Contents(np.zeros(len(owner), int), *np.zeros((2, len(owner)), bool))
    for index, rows in rows_by_owner(owner):
        low, high = (ends[rows].clip(0, recordings[index].shape[1]) for ends in (first, stop))
        empty, gaps, infinite = (count_within(s, low, high) for s in odd_steps(recordings[index]))
        found.n_present[rows] = high - low - empty
        found.has_gaps[rows] = (gaps > 0) | (high - low < stop[rows] - first[rows])
        found.has_infinity[rows] = infinite > 0
    return found
