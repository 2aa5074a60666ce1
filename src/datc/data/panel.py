"""A checked set of series, kept as the user gave them."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from datc.data.frames import unpack

MAX_SERIES = 20_000_000
MAX_CHANNELS = 1_000
MAX_STEPS = 1_000_000
_CHUNK_VALUES = 2**20


@dataclass(frozen=True)
class Panel:
    """Series of shape (channels, length). A memory-mapped array is read only in pieces."""

    series: np.ndarray | list[np.ndarray]
    lengths: np.ndarray  # without the NaN that pad an array's shorter series
    has_gaps: np.ndarray
    index: pd.Index | None = None
    channels: list[str] | None = None
    is_table: bool = False  # given as (n, length), whose width scikit-learn holds fixed

    def __len__(self) -> int:
        return len(self.series)

    def __getitem__(self, row: int) -> np.ndarray:
        return self.series[row][:, : self.lengths[row]]

    @property
    def n_channels(self) -> int:
        return len(self.series[0])

    @property
    def float_type(self) -> str:
        """The narrower of float32 and float64 that holds the values."""
        return np.result_type(self.series[0].dtype, np.float32).name.replace("128", "64")

    def take(self, rows: np.ndarray) -> "Panel":
        """The given series, in memory."""
        if isinstance(self.series, np.ndarray):
            series: np.ndarray | list[np.ndarray] = self.series[rows]
        else:
            series = [self.series[row] for row in rows]
        return Panel(series, self.lengths[rows], self.has_gaps[rows])

    def with_channels(self, names: list[str]) -> "Panel":
        """The same series with their named channels in the given order."""
        if self.channels is None or self.channels == names or len(names) == 1:
            return self
        if sorted(self.channels) != sorted(names):
            raise ValueError(
                f"X has the channels {self.channels}, but the model was fitted on {names}. "
                "Rename the columns, or fit again."
            )
        order = [self.channels.index(name) for name in names]
        return replace(self, series=[one[order] for one in self.series], channels=names)


def row_chunks(n: int, values_per_row: int, values: int = _CHUNK_VALUES) -> Iterator[np.ndarray]:
    """Runs of row numbers that each cover about `values` values."""
    size = max(1, values // max(values_per_row, 1))
    return (np.arange(start, min(start + size, n)) for start in range(0, n, size))


def check_panel(X: Any) -> Panel:
    """Accept every supported form of X, or say what is wrong with it."""
    index = channels = None
    if isinstance(X, pd.DataFrame | pd.Series):
        if X.ndim == 1 and X.dtype != object and X.index.nlevels == 1:
            X = X.to_numpy()  # one series is no data set; the array check says so
        else:
            X, index, channels = unpack(X)
    if isinstance(X, np.ndarray) and X.dtype == object and X.ndim == 1:
        X = list(X)
    is_table = False
    if isinstance(X, list | tuple):
        series: np.ndarray | list[np.ndarray] = _check_list(X)
    else:
        array = _check_array(X)
        is_table = array.ndim == 2
        series = array[:, None] if is_table else array
    _check_size(series)
    return Panel(series, *_survey(series, index), index, channels, is_table)


def _as_numbers(X: Any) -> Any:
    if isinstance(X, np.ma.MaskedArray):
        return np.ma.filled(X.astype(np.result_type(X.dtype, np.float32)), np.nan)
    if isinstance(X, np.ndarray) and X.dtype.kind in "USMm":
        raise ValueError(
            f"X holds text or dates (dtype {X.dtype}), where numbers are needed. Pass only the "
            "values, or read the file with datc.read_series."
        )
    return X


def _check_array(X: Any) -> np.ndarray:
    if isinstance(X, str) or hasattr(X, "__fspath__"):
        raise ValueError(f"X is the path {X!r}. Pass datc.read_series(path).X instead.")
    array = check_array(_as_numbers(X), allow_nd=True, ensure_all_finite=False, input_name="X")
    if array.ndim > 3:
        raise ValueError(
            f"X has shape {array.shape}. Pass (n_series, length) or (n_series, channels, length)."
        )
    return array


def _check_list(X: list | tuple) -> list[np.ndarray]:
    if not X:
        raise ValueError("X holds no series. Pass at least one.")
    series = []
    for row, one in enumerate(X):
        one = _as_numbers(np.asanyarray(one.T if isinstance(one, pd.DataFrame) else one))
        if one.ndim not in (1, 2) or one.dtype.kind == "c":
            raise ValueError(
                f"Series {row} of X has shape {one.shape} and dtype {one.dtype}. Reshape your "
                "data so that each entry is a real array of shape (length,) or (channels, length)."
            )
        series.append(np.atleast_2d(one.astype(float) if one.dtype == object else one))
        if len(series[row]) != len(series[0]):
            raise ValueError(
                f"Series {row} of X has {len(series[row])} channels, but series 0 has "
                f"{len(series[0])}. Each must be (channels, length); transpose (length, channels)."
            )
    return series


def _check_size(series: np.ndarray | list[np.ndarray]) -> None:
    channels = len(series[0])
    steps = series.shape[2] if isinstance(series, np.ndarray) else max(s.shape[1] for s in series)
    order = "The order of axes is (series, channels, length)"
    for found, limit, what, fix in (
        (len(series), MAX_SERIES, "series", "Fit on a sample and predict the rest in parts"),
        (channels, MAX_CHANNELS, "channels", order),
        (steps, MAX_STEPS, "steps in a series", "Cut it into windows, or average it down"),
    ):
        if not 1 <= found <= limit:
            raise ValueError(f"X has {found:,} {what}; datc takes 1 to {limit:,}. {fix}.")
    if channels >= 20 and channels > 4 * steps:
        warnings.warn(
            f"X has {channels} channels of {steps} steps. {order}; if yours is (series, length, "
            "channels), pass X.transpose(0, 2, 1).",
            stacklevel=2,
        )


def _survey(
    series: np.ndarray | list[np.ndarray], index: pd.Index | None
) -> tuple[np.ndarray, np.ndarray]:
    """Each series' length and whether it has gaps; refuses infinite and empty series."""
    if isinstance(series, np.ndarray):
        lengths = np.full(len(series), series.shape[2])
        chunks = row_chunks(len(series), series[0].size)
        finite = np.concatenate([np.isfinite(series[r[0] : r[-1] + 1]).all((1, 2)) for r in chunks])
    else:
        lengths = np.array([one.shape[1] for one in series])
        finite = np.array([one.size > 0 and np.isfinite(one).all() for one in series])
    has_gaps = ~finite
    for row in np.flatnonzero(has_gaps):
        missing = np.isnan(series[row])
        name = f"Series {row}" if index is None else f"Series {index[row]!r} (row {row})"
        if np.isinf(series[row]).any():
            raise ValueError(f"{name} of X has an infinite value. Replace it with NaN, a gap.")
        if missing.all():
            raise ValueError(f"{name} of X has no values: it is empty or all NaN. Leave it out.")
        if isinstance(series, np.ndarray):  # a list needs no padding, so there NaN is a gap
            lengths[row] = np.flatnonzero(~missing.all(0))[-1] + 1
            has_gaps[row] = missing[:, : lengths[row]].any()
    return lengths, has_gaps
