"""NumPy's .npy and .npz files. Nothing is ever unpickled."""

from pathlib import Path

import numpy as np

from datc.data.limits import check_values
from datc.data.series import SeriesData, channel_names, row_numbers
from datc.data.wording import listed, quoted
from datc.readers import limits
from datc.readers.options import Options
from datc.readers.result import without_padding

_RESAVE = "Save an array of numbers with numpy.save, padding short series with NaN."


def map_npy(path: Path) -> np.ndarray:
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except ValueError as error:
        raise ValueError(f"It is not a whole array of plain numbers ({error}). {_RESAVE}") from None


def read_npy(path: Path, options: Options, notes: list[str]) -> SeriesData:
    return _from_array(map_npy(path), options, notes)


def read_npz(path: Path, options: Options, notes: list[str]) -> SeriesData:
    limits.check_zip(path)
    with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
        keys = {key.lower(): key for key in archive.files}
        if "x" not in keys and len(archive.files) != 1:
            found = listed([quoted(key) for key in archive.files]) or "none"
            raise ValueError(f"It has no array 'X' (found: {found}). Save the series as 'X'.")
        values_key = keys.get("x", archive.files[0])
        data = _from_array(_member(archive, values_key), options, notes)
        extras = {name: _member(archive, keys[name]) for name in ("y", "ids") if name in keys}
    for name, array in extras.items():
        if array.shape not in ((len(data.X),), (len(data.X), 1)):
            raise ValueError(
                f"Array {name!r} has shape {array.shape}. Give one entry for each of the "
                f"{len(data.X)} series."
            )
        notes.append(f"{'labels' if name == 'y' else name} from {keys[name]!r}")
    if "y" in extras:
        data.y = extras["y"].ravel()
    if "ids" in extras:
        data.ids = extras["ids"].ravel().astype(str)
        if len(np.unique(data.ids)) < len(data.ids):
            raise ValueError("Array 'ids' has repeats. Give each series its own id.")
    if unused := [quoted(k) for name, k in keys.items() if name not in extras and k != values_key]:
        notes.append(f"left out array {listed(unused)}")
    return without_padding(data)


def _member(archive: np.lib.npyio.NpzFile, key: str) -> np.ndarray:
    try:
        return np.asarray(archive[key])
    except (ValueError, MemoryError) as error:
        raise ValueError(f"Array {quoted(key)} cannot be read ({error}). {_RESAVE}") from None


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


def _from_array(array: np.ndarray, options: Options, notes: list[str]) -> SeriesData:
    X = as_floats(array)
    if X.ndim < 3:
        X = X.T if options.layout in ("columns", "long") else X
        X = np.atleast_2d(X)
        X = X[np.newaxis] if options.layout == "long" else X[:, np.newaxis]
    elif X.shape[1] > 4 * X.shape[2]:
        notes.append("far more channels than steps: the axes must be (series, channels, length)")
    return SeriesData(X, row_numbers(len(X)), channel_names(X.shape[1]))
