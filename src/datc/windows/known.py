"""Stretches whose names are known, as the known labels of the windows that they cover."""

import warnings
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from datc._support.wording import quoted
from datc.data.marks import in_layers, marks_of, nearest_labels
from datc.data.series import SeriesData, Windows
from datc.data.unmarked import UNMARKED
from datc.data.window_array import rows_by_owner, runs_of_values
from datc.windows.between import between_events
from datc.windows.segments import NO_WINDOWS
from datc.windows.stretch_table import place_stretches

KnownStretches: TypeAlias = pd.DataFrame | SeriesData | None


def with_stretches(
    known_labels: Any, stretches: KnownStretches, data: SeriesData | None, ids: pd.Index | None
) -> Any:
    """`known_labels`, and for each other window the name of the stretch that its middle is in.

    Around events the event counts as the middle, and a mark without length names the nearest one.
    A series that was not cut is its own window. `SeriesData` stands for the labels that it has.
    Where only events are marked, the time between them is a further kind.
    """
    if stretches is None:
        return known_labels
    if data is None or ids is None:
        raise ValueError(NO_WINDOWS)
    windows = data.windows or _whole(data)
    if isinstance(stretches, SeriesData):
        placed = _own_stretches(stretches, windows.source)
    elif isinstance(stretches, pd.DataFrame):
        placed = place_stretches(stretches, windows.source)
    else:
        raise ValueError(
            "known_stretches must be a frame with the columns recording, start, end and name. "
            "For a file, pass datc.read_stretches(path)."
        )
    names = np.full(len(data), None, object)
    by_owner = dict(list(placed.groupby("owner")))
    for index, rows in rows_by_owner(windows.owner):
        if index in by_owner:
            rows = rows[np.argsort(windows.first[rows])]
            names[rows] = _names(windows.take(rows), by_owner[index], windows.source.X[index])
    if not len(rows := np.flatnonzero(pd.notna(names) & data.usable)):
        raise ValueError(
            "No known stretch holds the middle of a window. Cut shorter windows, or with a shorter "
            "stride; for marks without a length, cut them around events."
        )
    if data.windows:
        names[between_events(data, names, placed)] = UNMARKED
        rows = np.flatnonzero(pd.notna(names) & data.usable)
    if len(kinds := set(names[rows])) == 1:
        warnings.warn(
            f"All known stretches are {quoted(kinds.pop())}, so everything may get that name. "
            "Name some other time too, there or when you are asked. If they mark every event, add "
            'one stretch around them all with a name such as "normal".',
            stacklevel=3,
        )
    given = {} if known_labels is None else dict(known_labels.items())
    return dict(zip(ids[rows], names[rows], strict=True)) | given


def _whole(data: SeriesData) -> Windows:
    zeros, rows = np.zeros(len(data), int), np.arange(len(data))
    return Windows(data.ids, zeros, zeros > 0, data, rows, zeros, data.lengths)


def _names(windows: Windows, stretches: pd.DataFrame, recording: np.ndarray) -> np.ndarray:
    """For windows of one recording, in order."""
    first, stop, given = (stretches[column].to_numpy() for column in ("first", "stop", "name"))
    middles = _middles(windows, recording) if windows.events is None else windows.events
    names = np.full(len(middles), None, object)
    low, high = np.searchsorted(middles, [first, stop])
    for row in in_layers(first, stop, given):
        names[low[row] : high[row]] = given[row]
    if windows.events is None:
        return names
    marked = nearest_labels(middles, first[first == stop], given[first == stop], among=middles)
    # Marked beats say more than their rhythm, but a few marks do not displace a night's stages.
    return marked if 2 * pd.notna(marked).sum() > pd.notna(names).sum() else names


def _middles(windows: Windows, recording: np.ndarray) -> np.ndarray:
    """One that lies in a gap, where no stretch does, moves to the nearest reading."""
    middles = np.ceil(windows.anchors).astype(int) - 1
    begins, ends = runs_of_values(recording, 1)
    if not len(begins):
        return middles
    run = np.searchsorted((ends[:-1] + begins[1:]) / 2, middles)
    return middles.clip(begins[run], ends[run] - 1)


def _own_stretches(labelled: SeriesData, recordings: SeriesData) -> pd.DataFrame:
    """The labels that came with the recordings: of their events, their steps, or each whole."""
    source = labelled.windows.source if labelled.windows else labelled
    rows = []
    for index, owner in enumerate(pd.Index(recordings.ids).get_indexer(pd.Index(source.ids))):
        if marks := marks_of(source, index, 1):
            rows += [(owner, first, first + n_steps, name) for first, n_steps, name, _ in marks]
        elif source.y is not None:
            rows.append((owner, 0, source.X[index].shape[1], source.y[index]))
    placed = pd.DataFrame(rows, columns=["owner", "first", "stop", "name"], dtype=object).dropna()
    if placed.empty:
        raise ValueError("The recordings have no labels or annotations to take as known.")
    return placed.astype({"owner": int, "first": int, "stop": int, "name": str})
