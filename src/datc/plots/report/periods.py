"""Each cluster's share of the series of each weekday, month and time of day."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from datc.plots.grouping import Grouping

_HOUR, _DAY = pd.Timedelta(hours=1), pd.Timedelta(days=1)
_HOURS_TOGETHER = 2


class Shares(NamedTuple):
    """`shares[cluster, period]`. Those of a period add up to 1."""

    title: str
    periods: list[str]
    shares: np.ndarray


def shares_by_period(grouping: Grouping) -> list[Shares]:
    """For the kinds of period that hold a whole series, and of which the data has several."""
    rows = np.flatnonzero(grouping.labels >= 0)
    dated = _middles(grouping, rows) if len(rows) else None
    if dated is None:
        return []
    when, length = dated
    kinds = {}
    if length <= _DAY:
        kinds["weekday"] = when.day_of_week, "%a"
    if length <= 31 * _DAY:
        kinds["month"] = (when.month - when.min().month) % 12, "%b"
    if length <= _HOUR and when.max() - when.min() >= _DAY / 2:
        kinds["hour of the day"] = when.hour // _HOURS_TOGETHER, "%H"
    found = []
    for title, (periods, pattern) in kinds.items():
        _, first, index = np.unique(periods, return_index=True, return_inverse=True)
        if len(first) > 1:
            counts = np.zeros((len(grouping.sizes), len(first)))
            np.add.at(counts, (grouping.labels[rows], index), 1)
            names = when[first].floor(_HOURS_TOGETHER * _HOUR).strftime(pattern).tolist()
            found.append(Shares(title, names, counts / counts.sum(axis=0)))
    return found


def _middles(grouping: Grouping, rows: np.ndarray) -> tuple[pd.DatetimeIndex, pd.Timedelta] | None:
    """When each series is and how long the usual one lasts, from the times or else the ids."""
    times, ids = grouping.data.times if grouping.data else None, grouping.ids[rows]
    if times is not None and times.unit == "us" and np.ptp(times.starts):
        lengths = grouping.panel.lengths[rows]
        usual = pd.Timedelta(microseconds=round(np.median(lengths) * times.step))
        return pd.DatetimeIndex(times.at(rows, (lengths - 1) / 2)), usual
    days = ids.astype(str).str.extract(r"(?<!\d)(\d{4}-\d\d-\d\d)(?!\d)", expand=False)
    when = pd.DatetimeIndex(pd.to_datetime(days, format="%Y-%m-%d", errors="coerce"))
    return None if when.hasnans else (when, _DAY)
