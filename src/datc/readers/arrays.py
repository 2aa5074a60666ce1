"""NumPy's .npy and .npz files, and MATLAB's .mat. Nothing is ever unpickled."""

import math
from pathlib import Path

import numpy as np
import pandas as pd

from datc._support.wording import listed, quoted, spell
from datc.data.limits import check_values
from datc.data.series import SeriesData, channel_names, row_numbers, stack
from datc.readers import refusals
from datc.readers.options import ReadOptions
from datc.readers.placing import without_padding
from datc.windows.intervals import with_rate

_RESAVE = "Save an array of numbers with numpy.save, padding short series with NaN."
_ROLES = {"y": "labels", "labels": "labels", "ids": "ids", "fs": "rate", "t": "", "time": ""}


def map_npy(path: Path) -> np.ndarray:
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except ValueError as error:
        raise ValueError(f"It is not a whole array of plain numbers ({error}). {_RESAVE}") from None


def read_npy(path: Path, options: ReadOptions, notes: list[str]) -> SeriesData:
    return _from_array(map_npy(path), options.for_arrays("layout"), notes)


def read_npz(path: Path, options: ReadOptions, notes: list[str]) -> SeriesData:
    refusals.check_zip(path)
    with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
        key = _choose(archive.files, archive.files, options)
        try:
            arrays = {k: np.asarray(archive[k] if k == key or _role(k) else []) for k in archive}
        except (ValueError, MemoryError) as error:
            raise ValueError(f"An array cannot be read ({error}). {_RESAVE}") from None
    data = _from_array(arrays.pop(key), options.for_arrays("layout"), notes)
    return _with_extras(data, arrays, notes)


def read_mat(path: Path, options: ReadOptions, notes: list[str]) -> SeriesData:
    from scipy.io import matlab

    try:
        check_values(sum(math.prod(shape) for _, shape, _ in matlab.whosmat(path)))
        fields = pd.json_normalize(matlab.loadmat(path, simplify_cells=True)).iloc[0]
        arrays = {key: np.asarray(each) for key, each in fields.items() if key[:2] != "__"}
    except NotImplementedError:
        raise ValueError("It is in MATLAB's HDF5 format. Save it with the flag -v7.") from None
    except (matlab.MatReadError, OSError, TypeError, IndexError, KeyError) as error:
        raise ValueError(f"It is not a readable MATLAB file ({error}). Save it again.") from None
    large = [key for key, each in arrays.items() if each.size > 1 and each.dtype.kind in "fiubO"]
    values = arrays.pop(key := _choose(list(arrays), large, options))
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
    return _with_extras(data, arrays, notes)


def _role(key: str) -> str | None:
    return _ROLES.get(key.rpartition(".")[2].lower())


def _choose(keys: list[str], large: list[str], options: ReadOptions) -> str:
    """The array of the series: the one asked for, or X, or the only one without another role."""
    named = [name for name in (options.for_arrays("value_columns"), "X", "x") if name in keys]
    found = named[:1] or [key for key in large if _role(key) is None] or large
    if len(found) != 1:
        fix = f"Save the series as 'X', or name their array with {spell('value_columns')}."
        raise ValueError(f"It has no array 'X' among [{listed([*map(quoted, keys)])}]. {fix}")
    return found[0]


def _with_extras(data: SeriesData, extras: dict[str, np.ndarray], notes: list[str]) -> SeriesData:
    unused = []
    for key, array in extras.items():
        role, array = _role(key), array.ravel()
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
        fix = "Save (series, length) or (series, channels, length)."
        raise ValueError(f"Its shape is {array.shape}. {fix}")
    if array.dtype.kind == "f":
        return array
    check_values(array.size)
    return np.array(array, dtype=np.result_type(array.dtype, np.float32))


def _from_array(array: np.ndarray, layout: str | None, notes: list[str]) -> SeriesData:
    X = as_floats(array)
    if X.ndim < 3:
        notes += ["a column per series"] * (layout == "columns")
        X = np.atleast_2d(X.T if layout in ("columns", "long") else X)
        X = X[np.newaxis] if layout == "long" else X[:, np.newaxis]
    elif X.shape[1] > 4 * X.shape[2]:
        notes.append("far more channels than steps: the axes must be (series, channels, length)")
    return SeriesData(X, row_numbers(len(X)), channel_names(X.shape[1]))
