"""A checked set of series, kept as the user gave them, and the ids that they go by."""

import warnings
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from datc._support.wording import counted
from datc.data.frames import unpack
from datc.data.limits import MAX_CHANNELS, MAX_SERIES, MAX_STEPS
from datc.data.series import (
    Series,
    SeriesData,
    Survey,
    channel_names,
    rows_follow_each_other,
    survey_series,
)
from datc.data.sources import Sources
from datc.data.window_array import WindowArray

_CHUNK_VALUES = 2**20
_LONG_RECORDING, _FEW_CHANNELS = 100, 9
NO_IDS = (
    "These series have no ids, and row numbers change between the folds of a cross-validation. "
    "Either name them, fit(X, sample_ids=ids), and use a.id; or let datc answer from labels, "
    'oracle="labels" with fit(X, y).'
)


@dataclass(frozen=True)
class Panel:
    """Series of shape (channels, length). Windows and memory maps are read only in pieces."""

    series: Series | WindowArray
    lengths: np.ndarray  # without the NaN that pad an array's shorter series
    has_gaps: np.ndarray
    index: pd.Index | None = None
    channels: list[str] | None = None
    is_table: bool = False  # given as (n, length), whose width scikit-learn holds fixed
    data: SeriesData | None = None  # if that is what was given
    unusable: np.ndarray = field(default_factory=lambda: np.empty(0, int))  # rows
    spans: np.ndarray | None = None  # (n, 2): first and stop of windows, recordings far apart
    sources: Sources | None = None

    @property
    def usable(self) -> np.ndarray:
        """False for a series of `data` that has no values, or a window with too few."""
        mask = np.ones(len(self), bool)
        mask[self.unusable] = False
        return mask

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

    def checksum(self) -> int:
        """Of the values of up to 200 series, which tells this data from other of its size."""
        total = len(self)
        for row in range(0, len(self), len(self) // 200 + 1):
            values = self[row][:, :: self.lengths[row] // 1000 + 1].astype("<f8")
            total = zlib.crc32(np.nan_to_num(values).tobytes(), total)
        return total

    def peaks(self) -> np.ndarray:
        """The greatest value of each series: a quick way to rule out that it is a given one."""
        if isinstance(series := self.series, list):
            return peaks_of(series)
        blocks = (series[rows[0] : rows[-1] + 1] for rows in row_chunks(len(self), series[0].size))
        return np.concatenate([np.fmax.reduce(one, (1, 2)) for one in blocks]).astype(np.float32)

    def take(self, rows: np.ndarray) -> "Panel":
        """The given series, in memory."""
        whole = self.series
        series = [whole[row] for row in rows] if isinstance(whole, list) else whole[rows]
        unusable = np.flatnonzero(np.isin(rows, self.unusable))
        spans = None if self.spans is None else self.spans[rows]
        sources = self.sources and self.sources.take(rows)
        lengths, has_gaps = self.lengths[rows], self.has_gaps[rows]
        return Panel(series, lengths, has_gaps, unusable=unusable, spans=spans, sources=sources)

    def with_channels(self, order: list[int]) -> "Panel":
        """The same series with their channels in the given order."""
        names = self.channels and [self.channels[channel] for channel in order]
        if isinstance(self.series, WindowArray):
            return replace(self, series=self.series.with_channels(order), channels=names)
        return replace(self, series=[one[order] for one in self.series], channels=names)


def peaks_of(series: Iterable[np.ndarray]) -> np.ndarray:
    peaks = [np.fmax.reduce(one, None) if one.size else -np.inf for one in series]
    return np.array(peaks, np.float32)


def row_chunks(n: int, values_per_row: int, values: int = _CHUNK_VALUES) -> Iterator[np.ndarray]:
    """Runs of row numbers that each cover about `values` values."""
    size = max(1, values // max(values_per_row, 1))
    return (np.arange(start, min(start + size, n)) for start in range(0, n, size))


def check_panel(X: Any) -> Panel:
    """Accept every supported form of X, or say what is wrong with it."""
    if isinstance(X, SeriesData):
        return _check_data(X)
    index = channels = None
    if isinstance(X, pd.DataFrame | pd.Series):
        if X.ndim == 1 and X.dtype != object and X.index.nlevels == 1:
            X = X.to_numpy()  # one series is no data set; the array check says so
        else:
            X, index, channels, _ = unpack(X)
    if isinstance(X, np.ndarray) and X.dtype == object and X.ndim == 1:
        X = list(X)
    if isinstance(X, list | tuple):
        X = check_list(X)
    elif not isinstance(X, WindowArray):
        X = _check_array(X)
    is_table = isinstance(X, np.ndarray) and X.ndim == 2
    series = X[:, None] if is_table else X
    lengths, has_gaps, is_empty, _ = _survey(series, index, is_padded=True)
    if is_empty.any():
        raise ValueError(
            f"{_name(int(is_empty.argmax()), index)} of X has no values: it is empty or all NaN. "
            "Leave it out."
        )
    return Panel(series, lengths, has_gaps, index, channels, is_table)


def with_sources(panel: Panel, sources: Any) -> Panel:
    """Those that are given, or else those of `SeriesData`."""
    if sources is not None:
        return replace(panel, sources=Sources.check(sources, len(panel), panel.index))
    return panel if panel.data is None else replace(panel, sources=Sources.of_data(panel.data))


def warn_if_one_recording(panel: Panel) -> None:
    """Before a fit: say so if what was given as a set of series looks like one recording."""
    n, channels, steps = len(panel), panel.n_channels, int(panel.lengths.max())
    advice = "Cut it into windows first: datc.cut_windows({}, window=STEPS)."
    if n == 1 and steps >= _LONG_RECORDING and not (panel.data and panel.data.windows):
        raise ValueError(
            f"X has n_samples=1 series, of {counted(channels, 'channel')} and {steps:,} steps, "
            f"so it is probably one recording. {advice.format('X')}"
        )
    if not panel.is_table:
        return
    if n <= _FEW_CHANNELS and steps >= 50 * _LONG_RECORDING:
        meant, given = f"{counted(n, 'channel')} and {steps:,} steps", "X"
    elif rows_look_like_steps(np.asarray(panel.series)[:, 0]):
        meant, given = f"{n:,} steps and {counted(steps, 'channel')}", "X.T"
    else:
        return
    warnings.warn(
        f"X is taken as {n:,} series of {counted(steps, 'step')}, but is probably one recording "
        f"of {meant}. {advice.format(given)} If its rows are series, pass them as "
        "(n_series, 1, length).",
        stacklevel=4,
    )


def rows_look_like_steps(table: np.ndarray) -> bool:
    """Whether there are very many very short rows, or short ones that each follow the last."""
    if table.shape[1] <= _FEW_CHANNELS and len(table) >= 4 * _LONG_RECORDING:
        return True
    if table.shape[1] > 2 * _FEW_CHANNELS or len(table) < _LONG_RECORDING:
        return False
    return rows_follow_each_other(table)


def _check_data(data: SeriesData) -> Panel:
    if not len(data):
        raise ValueError("X holds no series. Pass at least one.")
    index = pd.Index(data.ids)
    # On a time axis and in a window, NaN at the end is a missed reading.
    is_padded = data.times is None and data.windows is None
    lengths, has_gaps, is_unusable, _ = _survey(data.X, index, is_padded)
    spans = None
    if windows := data.windows:
        is_unusable |= windows.sparse
        spans = np.c_[windows.first, windows.stop] + (windows.owner.astype(np.int64)[:, None] << 40)
    channels = None if data.channels == channel_names(len(data.channels)) else list(data.channels)
    unusable = np.flatnonzero(is_unusable)
    return Panel(
        data.X, lengths, has_gaps, index, channels, data=data, unusable=unusable, spans=spans
    )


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
        raise ValueError(f"X is the path {X!r}. Pass datc.read_series(path) instead.")
    array = check_array(_as_numbers(X), allow_nd=True, ensure_all_finite=False, input_name="X")
    if array.ndim > 3:
        raise ValueError(
            f"X has shape {array.shape}. Pass (n_series, length) or (n_series, channels, length)."
        )
    return array


def check_list(X: list | tuple) -> list[np.ndarray]:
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


def _check_size(series: Series | WindowArray) -> None:
    channels = len(series[0])
    steps = max(s.shape[1] for s in series) if isinstance(series, list) else series.shape[2]
    order = "The order of axes is (series, channels, length)"
    for found, limit, what, fix in (
        (len(series), MAX_SERIES, "series", "Fit on a sample and predict the rest in parts"),
        (channels, MAX_CHANNELS, "channels", order),
        (steps, MAX_STEPS, "steps in a series", "Cut it up with datc.cut_windows"),
    ):
        if not 1 <= found <= limit:
            raise ValueError(f"X has {found:,} {what}; datc takes 1 to {limit:,}. {fix}.")
    if channels >= 20 and channels > 4 * steps:
        warnings.warn(
            f"X has {channels} channels of {steps} steps. {order}; if yours is (series, length, "
            "channels), pass X.transpose(0, 2, 1).",
            stacklevel=2,
        )


def _survey(series: Series | WindowArray, index: pd.Index | None, is_padded: bool) -> Survey:
    """Refuses a size past the limits, and infinity."""
    _check_size(series)
    if (found := survey_series(series, is_padded)).is_infinite.any():
        name = _name(int(found.is_infinite.argmax()), index)
        raise ValueError(f"{name} of X has an infinite value. Replace it with NaN, a gap.")
    return found


def _name(row: int, index: pd.Index | None) -> str:
    return f"Series {row}" if index is None else f"Series {index[row]!r} (row {row})"


def check_ids(sample_ids: Any, panel: Panel) -> pd.Index | None:
    """One distinct id per series, from `sample_ids` or else a frame's index."""
    if sample_ids is None:
        return panel.index if panel.index is not None and panel.index.is_unique else None
    if isinstance(sample_ids, str) or getattr(sample_ids, "ndim", 1) != 1:
        raise ValueError("sample_ids must be a flat sequence with one id per series.")
    ids = pd.Index(sample_ids, tupleize_cols=False)
    if len(ids) != len(panel):
        raise ValueError(f"sample_ids has {len(ids)} ids for {len(panel)} series. Give one each.")
    if not ids.is_unique:
        raise ValueError(f"sample_ids repeats {ids[ids.duplicated()][0]!r}. Ids must be distinct.")
    return ids


def or_row_numbers(ids: pd.Index | None, panel: Panel) -> pd.Index:
    return pd.RangeIndex(len(panel)) if ids is None else ids


def rows_of(ids: pd.Index, wanted: Any) -> list[int]:
    """The rows of one id or of several, each once."""
    is_one = isinstance(wanted, str) or not isinstance(wanted, Iterable)
    is_one = is_one or (isinstance(wanted, tuple) and wanted in ids)
    names = [wanted] if is_one else list(wanted)
    rows = ids.get_indexer(pd.Index(names, tupleize_cols=False))
    if (rows < 0).any():
        raise ValueError(f"No series has the id {names[rows.argmin()]!r}.")
    return list(dict.fromkeys(rows.tolist()))


def row_of(ids: pd.Index, name: Any) -> int:
    return rows_of(ids, [name])[0]


def id_at(ids: pd.Index, row: int) -> Any:
    """The id as a plain Python value."""
    return ids[row : row + 1].tolist()[0]
