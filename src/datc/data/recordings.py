"""Recordings in any form that `cut_windows` takes, as `SeriesData`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from datc.data.frames import unpack
from datc.data.panel import MAX_CHANNELS, check_list
from datc.data.series import SeriesData, channel_names


def as_recordings(given: Any) -> SeriesData:
    """Arrays are not copied, and their ids are their positions. Windows give their recordings."""
    if isinstance(given, SeriesData):
        return given.windows.source if given.windows else given
    if isinstance(given, str) or hasattr(given, "__fspath__"):
        raise ValueError(
            f"{str(given)!r} is a path. Pass it to datc.read_series, which takes the same options."
        )
    if isinstance(given, Mapping):
        return replace(
            as_recordings(list(given.values())),
            ids=pd.Index(list(given), tupleize_cols=False).to_numpy(),
        )
    if isinstance(given, pd.DataFrame | pd.Series):
        return _from_frame(given if given.index.nlevels > 1 else pd.concat({0: given}))
    is_list = isinstance(given, list | tuple) and (not given or np.ndim(given[0]) > 0)
    if is_list and given and all(isinstance(one, pd.DataFrame | pd.Series) for one in given):
        return _from_frame(pd.concat(dict(enumerate(given))))
    X = check_list(list(given) if is_list or np.ndim(given) == 3 else [given])
    for index, (n_channels, n_steps) in enumerate(one.shape for one in X):
        if n_channels > MAX_CHANNELS or (n_channels > n_steps and n_channels >= 20):
            raise ValueError(
                f"Recording {index} has {n_channels:,} channels of {n_steps:,} steps. Each must "
                "be (channels, steps); if yours is (steps, channels), pass its transpose, X.T."
            )
    return SeriesData(X, np.arange(len(X)), channel_names(len(X[0])))


def _from_frame(frame: pd.DataFrame | pd.Series) -> SeriesData:
    """A row for each step, indexed by recording and time."""
    times = frame.index.get_level_values(-1)
    if isinstance(times, pd.DatetimeIndex) and times.tz is not None:
        # Days follow the wall clock, so as in a file the hour that is repeated is averaged.
        frame = frame.groupby(
            [frame.index.droplevel(-1), times.tz_localize(None)], sort=False
        ).mean()
    X, ids, names, axes = unpack(frame)
    if times.dtype.kind in "iu" and axes and axes.step == axes.unit and not axes.starts.any():
        axes = None  # row numbers are no times
    return SeriesData(X, ids.to_numpy(), names or channel_names(1), times=axes)
