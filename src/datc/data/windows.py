"""`cut_windows`: long recordings as many short series that know where they lie."""

from dataclasses import replace
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd

from datc.data import events as at_events
from datc.data.intervals import Places, at_intervals
from datc.data.limits import check_padding
from datc.data.recordings import as_recordings
from datc.data.series import SeriesData, Windows
from datc.data.spans import is_duration, parse_span, with_rate
from datc.data.window_array import WindowArray, padded, survey
from datc.data.window_labels import labels_of
from datc.data.wording import spell

_CUTTING_KEYS = ("window", "stride", "at", "min_coverage")


def cut_windows(
    recordings: Any,
    window: Any = None,
    stride: int | str | None = None,
    at: Any = None,
    rate: float | None = None,
    min_coverage: float = 0.5,
) -> SeriesData:
    """Cut recordings into windows, at regular intervals or around events.

    Parameters
    ----------
    recordings : list of array of shape (n_channels, n_steps), or SeriesData
        Also one such array, a dict of them by id, or frames with a row for each step, whose index
        gives the times.
    window : int, str, timedelta or a pair of them
        The length, in steps or as a duration such as ``"2s"``, ``"6h"``, ``"1D"``, ``"1W"``,
        ``"1M"`` or ``"1Y"``. Where there are dates, a duration follows the calendar.
        Around events, a pair gives the lengths before and after. There the default is 1.25 and
        0.6 times the usual time between events.
    stride : int or str, optional
        From the start of one window to that of the next. By default, the window's length.
        Overlapping windows take no more memory than their recordings.
    at : {"peaks", "annotations"} or list of array of int, optional
        Cut a window around each peak, each annotation of the file, or each of the steps given
        for each recording.
    rate : float, optional
        Steps a second, for recordings with no times, or with times that are not in seconds.
    min_coverage : float, default=0.5
        A window is not ``usable`` with less than this share of the values in the fullest window
        of its recording. Gaps fill out a window that reaches past either end.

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
    window, stride = _plain(window), _plain(stride)
    given = as_recordings(recordings)
    source = with_rate(given, rate)
    if at is None:
        events, places = None, _regular_places(source, window, stride)
        where = "" if stride is None else f" every {stride}"
    else:
        if stride is not None:
            raise ValueError("Windows around events have no stride. Pass either at or stride.")
        events = at_events.find_events(source, at)
        window = at_events.default_window(source, events) if window is None else window
        places = at_events.around(source, events, window)
        at = at if isinstance(at, str) else at_events.GIVEN
        where = f" around {at}"

    windows = _windows(source, places, events, min_coverage)
    times = source.times
    if times is not None:
        starts = times.ticks_at(windows.owner, windows.first)
        times = replace(times, starts=starts, lengths=windows.stop - windows.first)
        if at is None and given.times and not isinstance(times.unit, str) and is_duration(window):
            windows = replace(windows, starts=starts / times.unit)
    names = windows.starts if windows.events is None else windows.events
    parts = zip(windows.recordings.tolist(), names.tolist(), strict=True)
    cutting = dict(zip(_CUTTING_KEYS, map(_plain, (window, stride, at, min_coverage)), strict=True))
    length = ",".join(map(str, np.ravel(window)))
    if times is not None and not isinstance(times.unit, str) and length[-1].isalpha():
        length += f" at {times.rate:g} steps a second"
    return SeriesData(
        _values(windows, is_tiled=at is None and stride is None),
        np.array([f"{recording}/{name}" for recording, name in parts], object),
        source.channels,
        labels_of(windows),
        times,
        f"windows of {length}{where} cut from {len(source):,} series",
        windows,
        source.units,
        reading=source.reading | cutting,
    )


def cut_alike(recordings: Any, reading: dict[str, Any]) -> SeriesData:
    """Cut as the windows with this `reading` were. Windows are left as they are."""
    if isinstance(recordings, SeriesData) and recordings.windows:
        return recordings
    if reading.get("window") is None:
        raise ValueError(
            "This model was not fitted on windows that datc cut, so it cannot cut a recording "
            "alike. Pass datc.cut_windows(X, window=STEPS)."
        )
    source = as_recordings(recordings)
    options = {key: reading[key] for key in _CUTTING_KEYS if key in reading}
    return cut_windows(source, rate=None if source.times else reading.get("rate"), **options)


def _regular_places(source: SeriesData, window: Any, stride: Any) -> list[Places]:
    if np.ndim(window) or "," in str(window):
        raise ValueError(
            f"A window of two lengths lies before and after an event. Pass {spell('at', 'peaks')} "
            "as well, or one length."
        )
    if (length := parse_span("window", window)) is None:
        raise ValueError(
            f"Give the length of the windows, such as {spell('window', 128)}, or the events to "
            f"cut them around, such as {spell('at', 'peaks')}."
        )
    return at_intervals(source, length, parse_span("stride", stride))


def _windows(
    source: SeriesData, places: list[Places], events: list[np.ndarray] | None, min_coverage: float
) -> Windows:
    owner = np.repeat(np.arange(len(places)), [len(each.first) for each in places])
    first, stop, starts = map(np.concatenate, zip(*places, strict=True))
    counts = survey(source.X, owner, first, stop).n_present
    # Against the recording's own best, so a slow meter or one that runs by day is not lost.
    fullest = np.zeros(len(source), int)
    np.maximum.at(fullest, owner, counts)
    sparse = (counts > 0) & (counts < min_coverage * fullest[owner])
    windows = Windows(source.ids[owner], starts, sparse, source, owner, first, stop)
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
    if lengths.min() < longest:  # months, as views
        places = zip(windows.owner, windows.first, windows.stop, strict=True)
        return [padded(source.X[index], first, stop) for index, first, stop in places]
    X = WindowArray(source.X, windows.owner, windows.first, longest, tuple(range(n_channels)))
    return np.asarray(X) if is_tiled else X


def _plain(value: Any) -> Any:
    """As JSON holds it."""
    if np.ndim(value):
        return [_plain(part) for part in value]
    if isinstance(value, timedelta | np.timedelta64):
        return np.format_float_positional(pd.Timedelta(value).total_seconds(), trim="-") + "s"
    return value.item() if isinstance(value, np.generic) else value
