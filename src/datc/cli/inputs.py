"""A file's series in the form that a model takes."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from datc.cli.options import Reading
from datc.cli.terminal import note
from datc.readers import SeriesData


@dataclass(frozen=True)
class Input:
    """`series` are those of the file that have values: rows `usable` of `all_ids`."""

    path: Path
    series: SeriesData
    all_ids: np.ndarray
    usable: np.ndarray


def read_input(path: Path, reading: Reading) -> Input:
    """Read the file, say how, and set aside the series that have no values."""
    data = reading.read(path)
    note(data.description)
    if not data.usable.any():
        raise ValueError(f"{path}: No series has any values.")
    return Input(path, _usable_series(data), data.ids, data.usable)


def check_enough_series(source: Input, n_clusters: int | str) -> None:
    found = len(source.series.ids)
    if found == 1:
        raise ValueError(
            f"{source.path}: It holds one series, and clustering takes several. Cut it up with "
            "--window (such as --window 1D or --window 100), or name the ids with --id-column."
        )
    if isinstance(n_clusters, int) and n_clusters > found:
        raise ValueError(f"-k {n_clusters} is more than the {found:,} series. Lower it.")


def _usable_series(data: SeriesData) -> SeriesData:
    X: Any = data.X
    rows = np.flatnonzero(data.usable)
    # In an array, NaN at the end is padding. On a time axis it is a gap, as it is in a list.
    ends_in_gaps = (
        data.times is not None
        and not isinstance(X, list)
        and np.isnan(X[rows, :, -1]).all(axis=1).any()
    )
    if len(rows) == len(X) and not ends_in_gaps:
        return data
    if isinstance(X, np.memmap) and data.times is None:
        X = [_without_padding(one) for one in map(np.asarray(X).__getitem__, rows)]  # only views
    elif isinstance(X, list) or ends_in_gaps:
        X = [X[row] for row in rows]
    else:
        X = X[rows]
    times = data.times
    if times is not None:
        times = replace(times, starts=times.starts[rows], lengths=times.lengths[rows])
    y = None if data.y is None else data.y[rows]
    return replace(data, X=X, ids=data.ids[rows], y=y, times=times)


def _without_padding(series: np.ndarray) -> np.ndarray:
    if series[0, -1] == series[0, -1]:  # the usual case, and far quicker than isnan
        return series
    return series[:, : np.flatnonzero(~np.isnan(series).all(axis=0))[-1] + 1]
