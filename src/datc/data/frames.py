"""The pandas layouts of a set of series, turned into arrays."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from datc.data.axes import TimeAxes
from datc.data.frame_times import place_rows
from datc.data.steps import lay_out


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
    order = np.lexsort((times.factorize(sort=True)[0], owner))
    owner = owner[order]
    steps, lengths, axes = place_rows(owner, times[order])
    fix = "Look for a mistyped time in the frame's index."
    laid, _ = lay_out(values[order], owner, steps, lengths, fix)
    return Unpacked(np.split(laid, np.cumsum(lengths)[:-1], axis=1), ids, names, axes)
