"""`cut_windows`: long recordings as many short series that know their place and their label."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from datc.data.frames import unpack
from datc.data.limits import MAX_CHANNELS, check_padding
from datc.data.marks import nearest_labels
from datc.data.objects import concatenate, from_raw, from_xarray, is_raw, is_xarray
from datc.data.panel import check_list
from datc.data.series import SeriesData, Windows, channel_names
from datc.data.times import TimeAxes, steady_offset
from datc.data.unmarked import with_unmarked
from datc.data.window_array import WindowArray, count_within, padded, rows_by_owner, survey
from datc.windows import events as at_events
from datc.windows.cycles import at_cycles
from datc.windows.intervals import (
    CYCLES,
    Places,
    at_intervals,
    by_calendar,
    is_duration,
    plain_span,
    times_as_names,
    with_rate,
)

_CUTTING_KEYS = ("window", "stride", "at", "min_coverage")


def cut_windows(
    recordings: Any,
    window: Any = None,
    stride: int | str | None = None,
    at: Any = None,
    rate: float | None = None,
    min_coverage: float = 0.5,
) -> SeriesData:
    """Cut recordings into windows: at regular intervals, around events, or into a machine's runs.

    Parameters
    ----------
    recordings : list of array of shape (n_channels, n_steps), or SeriesData
        Also one such array, a dict of them by id, or frames with a row for each step, whose index
        gives the times, and xarray's objects or MNE's `Raw`, alone or in a list or a dict.
    window : int, str, timedelta or a pair of them
        The length, in steps or as a duration such as ``"2s"``, ``"6h"``, ``"1D"``, ``"1W"``,
        ``"1M"`` or ``"1Y"``. Where there are dates, a duration follows the calendar.
        Around events, a pair gives the lengths before and after. There the default is 1.25 and
        0.6 times the usual time between events. For cycles, a pair gives the shortest run and the
        longest pause within one, which are otherwise measured from the recordings.
    stride : int or str, optional
        From the start of one window to that of the next. By default, the window's length.
        Overlapping windows take no more memory than their recordings.
    at : {"peaks", "annotations", "cycles"} or list of array of int, optional
        Cut a window around each peak, each annotation of the file, or each of the steps given
        for each recording. With "cycles", each run of a machine is a window of its own length.
    rate : float, optional
        Steps a second, for recordings with no times, or with times that are not in seconds.
    min_coverage : float, default=0.5
        A window is not ``usable`` with less than this share of the values in the fullest window
        of its recording; a cycle, with values at less than this share of its steps. Gaps fill
        out a window that reaches past either end.

    Returns
    -------
    SeriesData
        To pass to ``fit``, ``predict`` and the rest. Its ``windows`` says where each one lies.

    Examples
    --------
    >>> data = cut_windows([np.zeros((3, 500)), np.zeros((3, 200))], "2s", "1s", rate=50)
    >>> data.X.shape
    (12, 3, 100)
    >>> data.windows.recordings[-4:].tolist(), data.windows.starts[-4:].tolist()
    ([0, 1, 1, 1], [400, 0, 50, 100])
    """
    if not 0 <= min_coverage <= 1:
        raise ValueError(f"min_coverage must be from 0 to 1, not {min_coverage:g}.")
    window, stride = plain_span(window), plain_span(stride)
    given = as_recordings(recordings, window)
    source = with_rate(given, rate)
    events, is_cycles = None, isinstance(at, str) and at == CYCLES
    if at is None:
        places = at_intervals(source, window, stride)
        where = "" if stride is None else f" every {stride}"
    elif stride is not None:
        raise ValueError("Cycles and events have no stride. Pass either at or stride.")
    elif is_cycles:
        places, window = at_cycles(source, window)
    else:
        events = at_events.find_events(source, at)
        window = at_events.default_window(source, events) if window is None else window
        places = at_events.around(source, events, window)
        at = at if isinstance(at, str) else at_events.GIVEN
        where = f" around {at}"

    windows = _windows(source, places, events, min_coverage, is_cycles)
    times = source.times
    if times is not None:
        starts = times.ticks_at(windows.owner, windows.first)
        times = replace(times, starts=starts, lengths=windows.stop - windows.first)
        if at is None and given.times and not isinstance(times.unit, str) and is_duration(window):
            windows = replace(windows, starts=starts / times.unit)
    if is_cycles:
        windows = replace(
            windows, starts=times_as_names(source.times, windows.owner, windows.first)
        )
    names = windows.starts if windows.events is None else windows.events
    parts = zip(windows.recordings.tolist(), names.tolist(), strict=True)
    cutting = dict(
        zip(_CUTTING_KEYS, map(plain_span, (window, stride, at, min_coverage)), strict=True)
    )
    what = _describe_cycles(window) if is_cycles else f"windows of {_length(window, times)}{where}"
    return SeriesData(
        _values(windows, is_tiled=at is None and stride is None),
        np.array([f"{recording}/{name}" for recording, name in parts], object),
        source.channels,
        labels_of(windows),
        times,
        f"{what} cut from {len(source):,} series",
        windows,
        source.units,
        reading=source.reading | cutting,
        sources=(source.ids if source.sources is None else source.sources)[windows.owner],
        metadata=source.metadata_of(windows.owner),
    )


def _length(window: Any, times: TimeAxes | None) -> str:
    length = ",".join(map(str, np.ravel(window)))
    if times is not None and not isinstance(times.unit, str) and length[-1].isalpha():
        length += f" at {times.rate:g} steps a second"
    return length


def _describe_cycles(window: Any) -> str:
    if window is None:
        return CYCLES
    shortest, pause = _length(window, None).split(",")
    unit = " steps" * pause.isdecimal()
    return f"{CYCLES} of at least {shortest}{unit}, with pauses of up to {pause}{unit},"


def cut_alike(recordings: Any, reading: dict[str, Any]) -> SeriesData:
    """Cut as the windows with this `reading` were. Windows are left as they are."""
    if isinstance(recordings, SeriesData) and recordings.windows:
        return recordings
    if reading.get("window") is None and reading.get("at") is None:
        raise ValueError(
            "This model was not fitted on windows that datc cut, so it cannot cut a recording "
            "alike. Pass datc.cut_windows(X, window=STEPS)."
        )
    source = as_recordings(recordings, reading.get("window"))
    options = {key: reading[key] for key in _CUTTING_KEYS if key in reading}
    return cut_windows(source, rate=None if source.times else reading.get("rate"), **options)


def _windows(
    source: SeriesData,
    places: list[Places],
    events: list[np.ndarray] | None,
    min_coverage: float,
    is_cycles: bool,
) -> Windows:
    owner = np.repeat(np.arange(len(places)), [len(each.first) for each in places])
    first, stop, starts = map(np.concatenate, zip(*places, strict=True))
    counts = survey(source.X, owner, first, stop).n_present
    # Against the recording's own best, so a slow meter or one that runs by day is not lost.
    fullest = np.zeros(len(source), int)
    np.maximum.at(fullest, owner, counts)
    sparse = (counts > 0) & (
        counts < min_coverage * (stop - first if is_cycles else fullest[owner])
    )
    windows = Windows(source.ids[owner], starts, sparse, source, owner, first, stop)
    if is_cycles:
        return windows
    if events is not None:
        return replace(windows, events=np.concatenate(events))
    return replace(windows, stride=int(np.diff(first)[np.diff(owner) == 0].max(initial=0)))


def _values(windows: Windows, is_tiled: bool) -> Any:
    """An array where that is no larger than the recordings, else one that is read when indexed."""
    source, lengths = windows.source, windows.stop - windows.first
    n_channels = len(source.channels)
    longest = int(lengths.max())
    check_padding(
        longest * n_channels * float(len(source)),
        source.lengths.sum() * n_channels,
        "Choose a shorter window.",
    )
    if lengths.min() < longest:  # months and cycles, as views
        places = zip(windows.owner, windows.first, windows.stop, strict=True)
        return [padded(source.X[index], first, stop) for index, first, stop in places]
    X = WindowArray(source.X, windows.owner, windows.first, longest, tuple(range(n_channels)))
    return np.asarray(X) if is_tiled else X


def as_recordings(given: Any, window: Any = None) -> SeriesData:
    """Arrays are not copied, and their ids are their positions. Windows give their recordings."""
    if isinstance(given, SeriesData):
        return given.windows.source if given.windows else given
    if isinstance(given, str) or hasattr(given, "__fspath__"):
        raise ValueError(
            f"{str(given)!r} is a path. Pass it to datc.read_series, which takes the same options."
        )
    if is_xarray(given) or is_raw(given):
        return from_raw(given) if is_raw(given) else from_xarray(given, [])
    if isinstance(given, Mapping):
        return replace(
            as_recordings(list(given.values()), window),
            ids=pd.Index(list(given), tupleize_cols=False).to_numpy(),
        )
    if isinstance(given, pd.DataFrame | pd.Series):
        return _from_frame(given if given.index.nlevels > 1 else pd.concat({0: given}), window)
    if isinstance(given, list | tuple) and given and all(is_xarray(g) or is_raw(g) for g in given):
        return concatenate([*map(as_recordings, given)])
    is_list = isinstance(given, list | tuple) and (not given or np.ndim(given[0]) > 0)
    if is_list and given and all(isinstance(one, pd.DataFrame | pd.Series) for one in given):
        return _from_frame(pd.concat(dict(enumerate(given))), window)
    X = check_list(list(given) if is_list or np.ndim(given) == 3 else [given])
    for index, (n_channels, n_steps) in enumerate(one.shape for one in X):
        if n_channels > MAX_CHANNELS or (n_channels > n_steps and n_channels >= 20):
            raise ValueError(
                f"Recording {index} has {n_channels:,} channels of {n_steps:,} steps. Each must "
                "be (channels, steps); if yours is (steps, channels), pass its transpose, X.T."
            )
    return SeriesData(X, np.arange(len(X)), channel_names(len(X[0])))


def _from_frame(frame: pd.DataFrame | pd.Series, window: Any) -> SeriesData:
    """A row for each step, indexed by recording and time."""
    times, offset = frame.index.get_level_values(-1), None
    if isinstance(times, pd.DatetimeIndex) and times.tz is not None:
        wall, utc = times.tz_localize(None), times.tz_convert(None)
        # As in a file, days follow the wall clock and average the hour that is repeated.
        is_utc = np.ptp((wall - utc).asi8) and not (by_calendar(window) or times.is_normalized)
        offset = 0 if is_utc else steady_offset(wall.as_unit("us").asi8, utc.as_unit("us").asi8)
        frame = frame.groupby(
            [frame.index.droplevel(-1), utc if is_utc else wall], sort=False
        ).mean()
    X, ids, names, axes = unpack(frame)
    if times.dtype.kind in "iu" and axes and axes.step == axes.unit and not axes.starts.any():
        axes = None  # row numbers are no times
    axes = axes and replace(axes, utc_offset=offset)
    return SeriesData(X, ids.to_numpy(), names or channel_names(1), times=axes)


def labels_of(windows: Windows) -> np.ndarray | None:
    """None stands for a window with no label, and for the whole if there are no labels."""
    source = windows.source
    labels = _from_steps(windows)
    if labels is not None and source.step_labels is not None:
        labels = with_unmarked(windows, labels)
    if windows.events is None or source.annotations is None:
        return labels
    nearest = _nearest_annotations(source, windows.owner, windows.events)
    if labels is None or pd.isna(nearest).mean() < 0.5:  # a stray beat is not named by its rhythm
        return nearest
    return np.where(pd.isna(nearest), labels, nearest)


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
        found[rows] = nearest_labels(events[rows], steps, labels, among=steps)
    return found
