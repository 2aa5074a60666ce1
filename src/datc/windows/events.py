"""Where windows lie that are cut around events: peaks, annotations or given positions."""

from typing import Any

import numpy as np
import pandas as pd

from datc._support.wording import quoted, spell
from datc.data.series import SeriesData
from datc.windows.intervals import Places, as_spans, lengths_in_steps
from datc.windows.rhythm import find_peaks

GIVEN = "positions"  # stands for them in `SeriesData.reading`, as they suit no other file
# The default window, in usual times between events. Whether an event came early or late shows
# only if the window takes in the one before it.
_BEFORE, _AFTER = 1.25, 0.6


def find_events(data: SeriesData, at: Any) -> list[np.ndarray]:
    """The steps of the events in each recording."""
    if not isinstance(at, str):
        events = _given_positions(data, at)
    elif at == "peaks":
        events = [find_peaks(recording) for recording in data.X]
    elif at == "annotations" and data.annotations is not None:
        events = [np.unique(each.steps) for each in data.annotations]
    elif at == "annotations":
        raise ValueError(
            "There are no annotations. They come from an EDF+ file, or from the .atr file beside "
            f"a WFDB record. To find the events, pass {spell('at', 'peaks')}."
        )
    elif at == GIVEN:
        raise ValueError(
            "The first windows were cut around given positions. Give those of these recordings "
            f"too, with at=[positions, ...], or pass {spell('at', 'peaks')}."
        )
    else:
        raise ValueError(
            f'at must be "peaks", "cycles", "annotations" or a list of positions, not {at!r}.'
        )
    if not any(map(len, events)):
        raise ValueError(
            f"There are no {at if isinstance(at, str) else GIVEN} to cut windows around. "
            f"For windows at regular intervals, pass only {spell('window', 'STEPS')}."
        )
    return events


def around(data: SeriesData, events: list[np.ndarray], window: Any) -> list[Places]:
    """`window` is the lengths before and after each event, or one length with it in the middle."""
    steps = [round(side) for side in lengths_in_steps(window, data.times)]
    if len(steps) not in (1, 2):
        raise ValueError(f"window must be one length, or those before and after, not {window!r}.")
    before, after = steps if len(steps) == 2 else (steps[0] // 2, steps[0] - steps[0] // 2)
    if before + after < 2:
        raise ValueError(f"window must span 2 or more steps, and {window!r} does not.")
    return [Places(each - before, each + after, each - before) for each in events]


def default_window(data: SeriesData, events: list[np.ndarray]) -> list[int] | list[str]:
    apart = np.concatenate([np.diff(np.sort(each)) for each in events])
    if not len(apart):
        raise ValueError(
            "With one event to a recording there is nothing to tell the window from. Pass the "
            f"steps before and after it, such as {spell('window', '90,162')}."
        )
    return as_spans([max(share * np.median(apart), 1) for share in (_BEFORE, _AFTER)], data.times)


def _given_positions(data: SeriesData, at: Any) -> list[np.ndarray]:
    lists = list(at) if np.iterable(at) else [at]
    if len(data) == 1 and not (lists and np.ndim(lists[0])):
        lists = [lists]
    if len(lists) != len(data) or any(np.ndim(each) != 1 for each in lists):
        raise ValueError(
            f"at must hold one list of positions for each of the {len(data):,} recordings."
        )
    events = []
    for index, (given, length) in enumerate(zip(lists, data.lengths, strict=True)):
        steps, name = _as_steps(data, index, pd.Index(given)), quoted(str(data.ids[index]))
        if len(outside := steps[(steps < 0) | (steps >= length)]):
            raise ValueError(
                f"The position {outside[0]} is outside recording {name}, whose steps run from 0 "
                f"to {length - 1}."
            )
        if len(repeated := steps[pd.Index(steps).duplicated()]):
            raise ValueError(f"The position {repeated[0]} is given twice for recording {name}.")
        events.append(steps)
    return events


def _as_steps(data: SeriesData, index: int, given: pd.Index) -> np.ndarray:
    has_dates = data.times is not None and isinstance(data.times.unit, str)
    if data.times and has_dates and isinstance(given, pd.DatetimeIndex):
        return data.times.steps_at(index, given.tz_localize(None).to_numpy())
    if len(given) and (given.dtype.kind not in "iuf" or (given.to_numpy() % 1).any()):
        raise ValueError(
            f"Positions are whole steps from 0{', or dates' if has_dates else ''}, and "
            f"{given[:3].tolist()} are not. For seconds, pass np.rint(seconds * rate)."
        )
    return given.to_numpy().astype(np.int64)
