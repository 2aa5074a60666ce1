"""The pandas layouts of a set of series, turned into arrays in which absent rows are gaps."""

import datetime
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from datc.data.times import DAY, TimeAxes, is_monthly, lay_out, nearest_steps, number_ticks

_JITTER = 0.25  # of a step
_EVEN_SHARE = 0.9  # of the times between rows, that must be whole steps


class Unpacked(NamedTuple):
    """A frame's series, with the names that the frame gave them."""

    X: np.ndarray | list[np.ndarray]
    ids: pd.Index
    channels: list[str] | None
    times: TimeAxes | None = None


def as_panel(frame: pd.DataFrame) -> tuple[np.ndarray | list[np.ndarray], np.ndarray]:
    """Convert a frame to one entry per series, which scikit-learn can split into folds.

    Parameters
    ----------
    frame : pandas.DataFrame
        Wide (a row per series), nested (a Series in each cell), or indexed by series and time
        with a column per channel. For a long table, call ``set_index([id, time])`` first.
        Where the times are evenly spaced, a row that is absent becomes a gap.

    Returns
    -------
    X : ndarray, or list of ndarray of shape (channels, length)
    ids : ndarray of shape (n_series,)
        To pass as ``sample_ids``.

    Examples
    --------
    >>> long = pd.DataFrame({"meter": list("aabb"), "t": [1, 0, 0, 1], "kWh": [2, 1, 3, 4]})
    >>> X, ids = as_panel(long.set_index(["meter", "t"]))
    >>> X[0], ids.tolist()
    (array([[1., 2.]]), ['a', 'b'])
    """
    unpacked = unpack(frame)
    return unpacked.X, unpacked.ids.to_numpy()


def unpack(frame: pd.DataFrame | pd.Series) -> Unpacked:
    """Recognise the frame's layout and take out its series."""
    frame = frame.to_frame() if isinstance(frame, pd.Series) else frame
    if frame.empty:
        raise ValueError(f"X is an empty frame of shape {frame.shape}. Pass at least one series.")
    names = [str(name) for name in frame.columns]
    if np.ndim(frame.iat[0, 0]) == 1:
        rows = zip(frame.index, frame.to_numpy(), strict=True)
        return Unpacked([_join_cells(cells, name) for name, cells in rows], frame.index, names)
    values = _numbers(frame)
    if isinstance(frame.index, pd.MultiIndex):
        return _split_by_id(values, frame.index, names)
    return Unpacked(values, frame.index, None)


def _numbers(frame: pd.DataFrame) -> np.ndarray:
    frame = frame.infer_objects()
    others = [name for name, dtype in frame.dtypes.items() if dtype.kind not in "biuf"]
    if others:
        raise ValueError(
            f"X has text or dates in the columns {others[:5]}, where numbers are needed. Move "
            "them to the index: set_index(id) for a row per series, set_index([id, time]) for a "
            "row per time step."
        )
    single = all(dtype == np.float32 for dtype in frame.dtypes)
    return frame.to_numpy(np.float32 if single else np.float64, na_value=np.nan)


def _join_cells(cells: np.ndarray, name: Any) -> np.ndarray:
    if len({np.shape(cell) for cell in cells}) > 1:
        raise ValueError(
            f"The channels of series {name!r} differ in length. Put them on one time axis, "
            "with NaN where a channel has no value."
        )
    return np.stack([np.asarray(cell) for cell in cells])


def _split_by_id(values: np.ndarray, index: pd.MultiIndex, names: list[str]) -> Unpacked:
    if index.has_duplicates:
        raise ValueError(
            f"X has several rows for {index[index.duplicated()][0]!r}. Keep one row for each "
            "series and time, for instance with groupby(level=[0, 1]).mean()."
        )
    times = index.get_level_values(-1)
    if pd.api.types.is_string_dtype(times):
        raise ValueError(
            f"The last index level of X is its time, but holds text such as {times[0]!r}, which "
            "has no order in time. Convert it with pandas.to_datetime or pandas.to_numeric."
        )
    if times.hasnans:
        raise ValueError(
            f"X has a row with no time, {index[times.isna()][0]!r}. Give it one, or leave it out."
        )
    owner, ids = index.droplevel(-1).factorize(use_na_sentinel=False)
    ids = ids.set_names(index.names[:-1])
    order = np.lexsort((times.factorize(sort=True)[0], owner))
    owner = owner[order]
    steps, lengths, axes = place_rows(owner, times[order])
    fix = "Look for a mistyped time in the frame's index."
    laid, _ = lay_out(values[order], owner, steps, lengths, fix)
    return Unpacked(np.split(laid, np.cumsum(lengths)[:-1], axis=1), ids, names, axes)


def place_rows(
    owner: np.ndarray, times: pd.Index
) -> tuple[np.ndarray, np.ndarray, TimeAxes | None]:
    """Each row's step, each series' length, and the time axes if the rows lie exactly on them.

    The rows are sorted by series, then by time. Uneven times only give the order.
    """
    counts = np.bincount(owner)
    heads = np.cumsum(counts) - counts
    in_order = np.arange(len(owner)) - heads[owner], counts, None
    is_inner = owner[1:] == owner[:-1]
    if (found := _ticks(owner, times)) is None or not is_inner.any():
        return in_order
    ticks, unit = found
    step, steps, _ = nearest_steps(owner, ticks - ticks[heads][owner], unit == "us")
    counted = np.diff(steps)[is_inner]
    are_even = np.abs(np.diff(ticks)[is_inner] / step - counted) < _JITTER
    if are_even.mean() < _EVEN_SHARE:
        return in_order
    steps[:] = 0
    steps[1:][is_inner] = counted.clip(min=1)  # a stray row keeps a step of its own
    steps = np.cumsum(steps)
    steps -= steps[heads][owner]
    lengths = steps[heads + counts - 1] + 1
    before, lengths = _on_one_axis(times[heads], ticks[heads], lengths, step)
    steps += before[owner]
    axes = TimeAxes(ticks[heads] - np.rint(before * step).astype(np.int64), lengths, step, unit)
    is_exact = np.abs(axes.ticks_at(owner, steps) - ticks).max() < step / 2
    return steps, lengths, axes if is_exact else None


def _ticks(owner: np.ndarray, times: pd.Index) -> tuple[np.ndarray, str | float] | None:
    """Times as integers, with their unit as `TimeAxes` takes it; None for other things."""
    if isinstance(times, pd.PeriodIndex):
        times = times.to_timestamp()
    elif isinstance(times[0], datetime.date):
        times = pd.DatetimeIndex(times)
    elif isinstance(times[0], datetime.time):
        times = pd.to_timedelta(times.astype(str))
    if isinstance(times, pd.DatetimeIndex):
        if is_monthly(owner, wall := times.tz_localize(None).to_numpy("datetime64[us]")):
            return wall.astype("datetime64[M]").view(np.int64), "M"
        # Days follow the wall clock, as a change of offset makes one longer than the rest.
        return wall.view(np.int64) if times.is_normalized else times.as_unit("us").asi8, "us"
    if isinstance(times, pd.TimedeltaIndex):
        return times.as_unit("ns").asi8, 1e9
    return number_ticks(times.to_numpy(float)) if times.dtype.kind in "iuf" else None


def _on_one_axis(
    first_times: pd.Index, firsts: np.ndarray, lengths: np.ndarray, step: float
) -> tuple[np.ndarray, np.ndarray]:
    """The gaps to put before each series, and its length with the gaps at both ends.

    If most series cover the same span, the others lack rows of it. If they do not, the series
    simply differ in length. Series of a day or less are also compared by their time of day.
    """
    origins = [firsts]
    if isinstance(first_times, pd.DatetimeIndex) and lengths.max() * step <= DAY:
        wall = first_times.tz_localize(None)
        origins.append((wall - wall.normalize()).as_unit("us").asi8)
    for origin in origins:
        before = np.rint((origin - origin.min()) / step).astype(np.int64)
        whole = (before + lengths).max()
        if np.mean(lengths >= _EVEN_SHARE * whole) > 0.5 and np.mean(lengths == whole) >= 0.25:
            return before, np.full(len(lengths), whole)
    return np.zeros(len(lengths), np.int64), lengths
