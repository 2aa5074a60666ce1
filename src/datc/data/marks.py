"""What people have marked in a recording: events, and stretches that may overlap."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from datc.data.series import Annotations, SeriesData

_STAGE = re.compile(
    r"(?i)(sleep.?)?(stage.?.*|w|wake|awake|r|rem|(n|s|nrem).?[1-4]|(light|deep)(.sleep)?)"
    r"|movement time"
)
_UNSCORED = re.compile(r"(?i)((sleep.?)?stage.?)?(\?|unscored|not scored)|")
_NEAR = 0.2  # of the usual time between events: an annotation within it marks the same event


class Mark(NamedTuple):
    """In seconds from the start of its recording."""

    onset: float
    duration: float
    name: str
    is_event: bool = True  # whether a window may be cut around its onset


def add_marks(data: SeriesData, every: list[list[Mark]], rate: float) -> None:
    """Marks become the events of each recording, and those that last also label their steps."""
    if not any(every):
        return
    lasting = {mark.name for marks in every for mark in marks if mark.duration > 0}
    labels = pd.Index(sorted(lasting), object)
    data.annotations, codes = [], []
    for marks, n_steps in zip(every, data.lengths, strict=True):
        onsets, durations, names, are_events = np.array(marks, object).reshape(-1, 4).T
        ends = np.array([onsets, onsets + durations], float) * rate
        first, stop = np.rint(ends.clip(-1, n_steps)).astype(np.int64)
        is_event = are_events.astype(bool) & (first >= 0) & (first < n_steps)
        data.annotations.append(Annotations(first[is_event], names[is_event]))
        codes.append(np.full(n_steps if lasting else 0, -1, np.int32))
        own = labels.get_indexer(names)
        for row in in_layers(first, stop, names):
            codes[-1][max(0, first[row]) : max(0, stop[row])] = own[row]
    if any((each >= 0).any() for each in codes):
        data.step_labels = codes, labels.to_numpy()


def marks_of(data: SeriesData, index: int, rate: float) -> list[Mark]:
    """The inverse of `add_marks`, for one recording. It also takes labels that came otherwise."""
    marks = []
    if data.step_labels is not None:
        codes, labels = data.step_labels[0][index], data.step_labels[1]
        firsts = np.flatnonzero(np.diff(codes, prepend=-2))
        runs = zip(firsts, np.diff(firsts, append=len(codes)), codes[firsts], strict=True)
        marks = [(first, n, labels[code]) for first, n, code in runs if code >= 0]
    if data.annotations is not None:
        marks += [(step, 0, name) for step, name in zip(*data.annotations[index], strict=True)]
    named = (mark for mark in marks if mark[2] is not None)
    return [Mark(first / rate, n / rate, str(name), not n) for first, n, name in named]


def nearest_labels(
    events: np.ndarray, steps: np.ndarray, labels: np.ndarray, among: np.ndarray
) -> np.ndarray:
    """For each event, that of the nearest of `steps`, if near by the spacing `among` those."""
    found, apart = np.full(len(events), None, object), np.diff(np.unique(among))
    steps, kept = np.unique(steps, return_index=True)
    if len(steps):
        nearest = np.searchsorted((steps[1:] + steps[:-1]) / 2, events)
        is_near = np.abs(steps[nearest] - events) <= (_NEAR * np.median(apart) if len(apart) else 0)
        found[is_near] = labels[kept][nearest[is_near]]
    return found


def in_layers(first: np.ndarray, stop: np.ndarray, names: np.ndarray) -> np.ndarray:
    """The stretches that label steps, in an order in which each may overwrite those before.

    A scoring, such as sleep stages, shuts out the kinds that overlap it, such as arousals. Of other
    stretches the shorter wins, as it says more.
    """
    codes, kinds = pd.factorize(names)
    is_scored = np.array([not _UNSCORED.fullmatch(kind) for kind in kinds], bool)
    rows = np.flatnonzero((stop > first) & is_scored[codes])
    first, stop, codes = first[rows], stop[rows], codes[rows]
    is_stage = np.array([bool(_STAGE.fullmatch(kind)) for kind in kinds], bool)[codes]
    if not is_stage.any():  # under other names, stages show by following each other directly
        is_stage = ~np.isin(codes, codes[~np.isin(first, stop) & ~np.isin(stop, first)])
        is_stage &= (stop - first) @ is_stage > (stop - first) @ ~is_stage
    n_begun = np.searchsorted(np.sort(first[is_stage]), stop)
    n_ended = np.searchsorted(np.sort(stop[is_stage]), first, side="right")
    is_kept = ~np.isin(codes, codes[~is_stage & (n_begun > n_ended)])
    return rows[is_kept][np.argsort((first - stop)[is_kept], kind="stable")]
