"""Labels that mark only events: the time between them is a kind of its own, and not unknown."""

import numpy as np
import pandas as pd

from datc.data.series import Windows
from datc.data.window_array import count_within, rows_by_owner

UNMARKED = "unmarked"


def with_unmarked(windows: Windows, found: np.ndarray) -> np.ndarray:
    """The windows' labels `found`, with `UNMARKED` for those that hold too little of an event.

    Labels are events if they are of one kind, or else if they lie apart: with mostly unlabelled
    readings between them, or with pauses as long as a window. A scoring that was begun is neither.
    """
    assert windows.source.step_labels is not None
    by_step, labels = windows.source.step_labels
    is_label = np.append(~pd.isna(labels), False)
    marked = [np.flatnonzero(is_label[codes]) for codes in by_step]
    kinds, lengths, n_turns, n_blank, n_spanned = set(), list[int](), 0, 0, 0
    for recording, codes, steps in zip(windows.source.X, by_step, marked, strict=True):
        if len(steps):
            span, is_apart = slice(steps[0], steps[-1]), np.diff(steps) > 1
            kinds |= set(pd.unique(codes[steps]))
            lengths += np.diff(np.flatnonzero(np.r_[True, is_apart, True])).tolist()
            n_turns += int((np.diff(codes[steps])[~is_apart] != 0).sum())
            n_blank += int((~is_label[codes[span]] & ~np.isnan(recording[0, span])).sum())
            n_spanned += steps[-1] - steps[0]
    n_pauses, is_rare = len(lengths) - np.count_nonzero([*map(len, marked)]), n_blank > sum(lengths)
    has_room = is_rare or n_blank >= max(1, n_pauses) * np.median(windows.stop - windows.first)
    if len(kinds) != 1 and (2 * n_turns >= len(lengths) or not has_room):
        return found
    # Beyond labels that fill most of their span, the person may just have stopped.
    is_whole = len(kinds) == 1 or (is_rare and 2 * n_spanned > windows.source.lengths.sum())
    is_unmarked, usual = np.zeros(len(found), bool), np.median(lengths)
    for index, rows in rows_by_owner(windows.owner):
        first, stop, steps = windows.first[rows], windows.stop[rows], marked[index]
        was_seen = is_whole or (first < steps.max(initial=0)) & (stop > steps.min(initial=2**62))
        is_little = 2 * count_within(steps, first, stop) < np.minimum(stop - first, usual)
        is_unmarked[rows] = is_little & was_seen
    if not is_unmarked.any():
        return found
    texts = np.array([None if label is None else str(label) for label in found], object)
    return np.where(is_unmarked, UNMARKED, texts)
