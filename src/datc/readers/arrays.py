"""NumPy's .npy and .npz files, and MATLAB's .mat. Nothing is ever unpickled."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from datc.data.limits import check_values
from datc.data.series import SeriesData, channel_names, row_numbers, stack
from datc.data.spans import with_rate
from datc.data.wording import listed, quoted, spell
from datc.readers import limits
from datc.readers.assembly import without_padding
from datc.readers.options import Options

_RESAVE = "Save an array of numbers with numpy.save, padding short series with NaN."
_ROLES = {"y": "labels", "labels": "labels", "ids": "ids", "fs": "rate", "t": "", "time": ""}


def map_npy(path: Path) -> np.ndarray:
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except ValueError as error:
        raise ValueError(f"It is not a whole array of plain numbers ({error}). {_RESAVE}") from None


def read_npy(path: Path, options: Options, notes: list[str]) -> SeriesData:
    return _from_array(map_npy(path), options.for_arrays("layout"), notes)


def read_npz(path: Path, options: Options, notes: list[str]) -> SeriesData:
    def member(key: str) -> np.ndarray:
        try:
            return np.asarray(archive[key])
        except (ValueError, MemoryError) as error:
            raise ValueError(f"Array {quoted(key)} cannot be read ({error}). {_RESAVE}") from None

    limits.check_zip(path)
    with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
        key = _choose(archive.files, archive.files, options)
        data = _from_array(member(key), options.for_arrays("layout"), notes)
        return _with_extras(data, [other for other in archive.files if other != key], member, notes)


def read_mat(path: Path, options: Options, notes: list[str]) -> SeriesData:
    from scipy.io import matlab

    try:
        check_values(sum(math.prod(shape) for _, shape, _ in matlab.whosmat(path)))
        arrays = dict(_variables(matlab.loadmat(path, simplify_cells=True)))
    except NotImplementedError:
        raise ValueError("It is in MATLAB's HDF5 format. Save it with the flag -v7.") from None
    except (matlab.MatReadError, OSError, TypeError, IndexError, KeyError) as error:
        raise ValueError(f"It is not a readable MATLAB file ({error}). Save it again.") from None
    large = [key for key, each in arrays.items() if each.size > 1 and each.dtype.kind in "fiubO"]
    values = arrays[key := _choose(list(arrays), large, options)]
    notes.append(f"variable {quoted(key)}")
    if values.dtype == object:  # a cell for each series
        series = [np.atleast_2d(as_floats(np.asarray(cell))) for cell in values.ravel()]
        series = [each.T if each.shape[0] > each.shape[1] else each for each in series]
        if len({each.shape[:-1] for each in series}) > 1 or series[0].ndim > 2:
            raise ValueError(f"The cells of {quoted(key)} differ in channels. Save them alike.")
        data = SeriesData(stack(series), row_numbers(len(series)), channel_names(len(series[0])))
    else:
        # MATLAB's habit is a column for each signal, which shows where there are only a few.
        is_tall = values.ndim == 2 and values.shape[1] < min(8, len(values))
        layout = options.for_arrays("layout") or ("columns" if is_tall else "rows")
        data = _from_array(values, layout, notes)
    return _with_extras(data, [k for k in arrays if k != key], arrays.__getitem__, notes)


def _variables(struct: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, np.ndarray]]:
    for name, value in struct.items():
        if isinstance(value, dict):
            yield from _variables(value, f"{prefix}{name}.")
        elif not name.startswith("__"):
            yield prefix + name, np.asarray(value)


def _role(key: str) -> str | None:
    return _ROLES.get(key.rpartition(".")[2].lower())


def _choose(keys: list[str], large: list[str], options: Options) -> str:
    """The array of the series: the one asked for, or X, or the only one without another role."""
    named = [name for name in (options.for_arrays("value_columns"), "X", "x") if name in keys]
    found = named[:1] or [key for key in large if _role(key) is None] or large
    if len(found) != 1:
        raise ValueError(
            f"It has no array 'X' (found: {listed([quoted(key) for key in keys]) or 'none'}). "
            f"Save the series as 'X', or name their array with {spell('value_columns')}."
        )
    return found[0]


def _with_extras(
    data: SeriesData, keys: list[str], member: Callable[[str], np.ndarray], notes: list[str]
) -> SeriesData:
    unused = []
    for key in keys:
        role, array = _role(key), member(key).ravel() if _role(key) else np.array([])
        if role == "rate" and len(array) == 1:
            data.times = with_rate(data, float(array[0])).times
        elif role == "labels" and len(array) == len(data):
            data.y = array
        elif role == "ids" and len(array) == len(data):
            data.ids = np.char.strip(array.astype(str))
        else:
            unused.append(quoted(key))
            continue
        notes.append(f"{role} from {key!r}")
    if len(np.unique(data.ids)) < len(data.ids):
        raise ValueError("Array 'ids' has repeats. Give each series its own id.")
    if unused:
        notes.append(f"left out array {listed(unused)}")
    return without_padding(data)


def as_floats(array: np.ndarray) -> np.ndarray:
    """The array itself if it holds floats. Whole numbers have to be copied."""
    if array.dtype.kind not in "fiub":
        raise ValueError(f"It holds {array.dtype}, not real numbers. {_RESAVE}")
    if not array.size or not 1 <= array.ndim <= 3:
        raise ValueError(
            f"Its shape is {array.shape}. Save (series, length) or (series, channels, length)."
        )
    if array.dtype.kind == "f":
        return array
    check_values(array.size)
    return np.array(array, dtype=np.result_type(array.dtype, np.float32))


def _from_array(array: np.ndarray, layout: str | None, notes: list[str]) -> SeriesData:
    X = as_floats(array)
    if X.ndim < 3:
        notes += ["a column per series"] * (layout == "columns")
        X = X.T if layout in ("columns", "long") else X
        X = np.atleast_2d(X)
        X = X[np.newaxis] if layout == "long" else X[:, np.newaxis]
    elif X.shape[1] > 4 * X.shape[2]:
        notes.append("far more channels than steps: the axes must be (series, channels, length)")
    return SeriesData(X, row_numbers(len(X)), channel_names(X.shape[1]))
