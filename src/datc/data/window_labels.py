"""The label of each window, from the labels or the annotations of its recording."""

import numpy as np
import pandas as pd

from datc.data.series import SeriesData, Windows
from datc.data.window_array import count_within, rows_by_owner

_NEAR = 0.2  # of the usual time between events: an annotation within it marks the same event


def labels_of(windows: Windows) -> np.ndarray | None:
    """None stands for a window with no label, and for the whole if there are no labels."""
    source = windows.source
    labels = _from_steps(windows)
    if windows.events is None or source.annotations is None:
        return labels
    nearest = _nearest_annotations(source, windows.owner, windows.events)
    return nearest if labels is None else np.where(pd.isna(nearest), labels, nearest)


def _from_steps(windows: Windows) -> np.ndarray | None:
    source = windows.source
    if source.step_labels is None:
        return None if source.y is None else source.y[windows.owner]
    by_step, labels = source.step_labels
    codes = np.full(len(windows.owner), -1)
    for index, rows in rows_by_owner(windows.owner):
        if windows.events is None:
            codes[rows] = _most_frequent(by_step[index], windows.first[rows], windows.stop[rows])
        else:
            codes[rows] = by_step[index][windows.events[rows]]
    return (np.array([*labels.tolist(), None], object) if codes.min() < 0 else labels)[codes]


def _most_frequent(codes: np.ndarray, first: np.ndarray, stop: np.ndarray) -> np.ndarray:
    """For windows in order. -1 stands for no label, here and in `codes`."""
    best, most = np.full(len(first), -1), np.zeros(len(first), int)
    for code, steps in rows_by_owner(codes):
        if code >= 0:
            near = slice(np.searchsorted(stop, steps[0]), np.searchsorted(first, steps[-1] + 1))
            counts = count_within(steps, first[near], stop[near])
            best[near][counts > most[near]] = code
            most[near] = np.maximum(most[near], counts)
    return best


def _nearest_annotations(source: SeriesData, owner: np.ndarray, events: np.ndarray) -> np.ndarray:
    found = np.full(len(owner), None, object)
    for index, rows in rows_by_owner(owner):
        steps, labels = (source.annotations or [])[index]
        steps, kept = np.unique(steps, return_index=True)
        if len(steps):
            nearest = np.searchsorted((steps[1:] + steps[:-1]) / 2, events[rows])
            reach = _NEAR * np.median(np.diff(steps)) if len(steps) > 1 else 0
            is_near = np.abs(steps[nearest] - events[rows]) <= reach
            found[rows[is_near]] = labels[kept][nearest[is_near]]
    return found
