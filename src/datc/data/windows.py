"""Cut long recordings into windows, by steps or by the calendar."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from datc.data import limits
from datc.data.axes import DAY, TimeAxes, floor_to, unit_of
from datc.data.series import SeriesData, Windows, stack
from datc.data.spans import Span
from datc.data.wording import spell


def cut(data: SeriesData, window: Span, min_coverage: float) -> SeriesData:
    """Each window becomes a series. Gaps fill out the first and last, so no reading is lost."""
    pieces: list[np.ndarray] = []
    label_codes: list[int] = []
    offsets, starts, sparse = [], [], []
    n_values, n_padded = sum(series.size for series in data.X), 0
    for index, series in enumerate(data.X):
        present = np.flatnonzero(~np.isnan(series).all(axis=0))
        first, last = (present[0], present[-1]) if len(present) else (0, 0)
        if isinstance(window, np.timedelta64):
            edges, names = _calendar_edges(data.times, index, first, last, window)
        else:
            edges = np.arange(first // int(window), last // int(window) + 2) * int(window)
            names = edges
        n_padded += int(edges[-1] - edges[0]) * len(series)
        limits.check_padding(n_padded, n_values, "Choose a shorter window.")
        padded = np.full((len(series), edges[-1] - edges[0]), np.nan, series.dtype)
        padded[:, first - edges[0] : last + 1 - edges[0]] = series[:, first : last + 1]
        pieces += [padded[:, start:end] for start, end in pairwise((edges - edges[0]).tolist())]
        offsets.append(edges[:-1])
        if data.step_labels is not None:
            label_codes += _most_frequent(data.step_labels[0][index], edges)
        starts.append(names[:-1])
        # Against the recording's own best, so a slow meter or one that runs by day is not lost.
        counts = np.diff(np.searchsorted(present, edges))
        sparse.append((counts > 0) & (counts < min_coverage * counts.max()))

    owners = np.repeat(np.arange(len(offsets)), [len(each) for each in offsets])
    times = data.times
    if times is not None:
        elapsed = np.rint(np.concatenate(offsets) * times.step).astype(np.int64)
        lengths = np.array([piece.shape[1] for piece in pieces])
        times = replace(times, starts=times.starts[owners] + elapsed, lengths=lengths)
    y = None if data.y is None else data.y[owners]
    if data.step_labels is not None:
        labels = data.step_labels[1]
        y = (np.append(labels.astype(object), None) if -1 in label_codes else labels)[label_codes]
    firsts = np.concatenate(offsets)
    stops = firsts + [piece.shape[1] for piece in pieces]
    starts_at, is_sparse = np.concatenate(starts), np.concatenate(sparse)
    windows = Windows(data.ids[owners], starts_at, is_sparse, data, owners, firsts, stops)
    parts = zip(windows.recordings.tolist(), windows.starts.tolist(), strict=True)
    ids = np.array([f"{recording}/{start}" for recording, start in parts], object)
    return SeriesData(
        stack(pieces),
        ids,
        data.channels,
        y,
        times,
        windows=windows,
        units=data.units,
        reading=dict(data.reading),
    )


def _most_frequent(codes: np.ndarray, edges: np.ndarray) -> list[int]:
    """For each window. -1 stands for no label, here and in `codes`."""
    given = (part[part >= 0] for part in np.split(codes, edges.clip(min=0))[1:-1])
    return [int(np.bincount(part).argmax()) if len(part) else -1 for part in given]


def _calendar_edges(
    times: TimeAxes | None, index: int, first: int, last: int, window: np.timedelta64
) -> tuple[np.ndarray, np.ndarray]:
    """The steps at which windows start and the last ends, and those times as text."""
    if times is None or not isinstance(times.unit, str):
        raise ValueError(
            f"A window by the calendar needs dates, and none were found. Pass "
            f"{spell('time_column')}, or a number of steps such as {spell('window', 96)}."
        )
    unit, span = unit_of(window), int(window.astype(np.int64))
    shortest = span * 28 * DAY if unit != times.unit else span
    if (times.unit, unit) == ("M", "us") or shortest < 2 * times.step:
        raise ValueError(
            f"The window must span two or more steps of {times.describe_step()}. "
            "Choose a longer one; for monthly data, give it in months or years."
        )
    own, periods = f"datetime64[{times.unit}]", f"datetime64[{unit}]"
    ends = times.starts[index] + np.rint(np.array([first, last]) * times.step).astype(np.int64)
    low, high = floor_to(ends.astype(own).astype(periods).astype(np.int64), span, unit)
    bounds = np.arange(low, high + span + 1, span).astype(periods)
    elapsed = bounds.astype(own).astype(np.int64) - times.starts[index]
    edges = np.ceil((elapsed - 0.5) / times.step).astype(np.int64)
    sizes = {"D": DAY, "m": 60 * 10**6, "s": 10**6, "us": 1}
    precision = "M" if unit == "M" else next(name for name, n in sizes.items() if span % n == 0)
    return edges, bounds.astype(f"datetime64[{precision}]").astype(str).astype(object)
