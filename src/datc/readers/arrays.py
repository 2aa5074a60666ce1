"""NumPy's .npy and .npz files, and what stands beside the series there. Nothing is unpickled."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from datc._support.wording import listed, quoted, spell
from datc.data.limits import check_values
from datc.data.objects import add_labels
from datc.data.series import SeriesData, channel_names, row_numbers
from datc.readers import refusals
from datc.readers.columns import words
from datc.readers.options import ReadOptions
from datc.readers.placing import without_padding
from datc.windows.intervals import with_rate

_RESAVE = "Save an array of numbers with numpy.save, padding short series with NaN."
_ROLES = {
    "labels": r"y|labels?|class(es)?|targets?|kind|condition",
    "ids": r"ids?|names?",
    "sources": r"sources?|subjects?",
    "rate": r"(fs|sr|sfreq|srate|fsample|(sampl(e|ing) ?)?rate|sampl(e|ing) ?freq(uency)?)( hz)?",
    "step": r"dt|tinterval",
    "time": r"(t|times?|timestamps?)( (s|sec|ms|us|ns))?|tout",
    "channels": r"channels|(ch|chan|channel) names",
}
_ROLE = re.compile("|".join(f"(?P<{role}>{pattern})" for role, pattern in _ROLES.items()))


def map_npy(path: Path) -> np.ndarray:
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except ValueError as error:
        raise ValueError(f"It is not a whole array of plain numbers ({error}). {_RESAVE}") from None


def read_npy(path: Path, options: ReadOptions, notes: list[str]) -> SeriesData:
    return from_array(map_npy(path), options.for_arrays("layout"), notes)


def read_npz(path: Path, options: ReadOptions, notes: list[str]) -> SeriesData:
    refusals.check_zip(path)
    with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
        keys = archive.files
        named = [name for name in (options.for_arrays("value_columns"), "X", "x") if name in keys]
        if len(found := named[:1] or [key for key in keys if role_of(key) is None] or keys) != 1:
            raise unclear(keys)
        try:
            values = archive[found[0]]
            extras: dict[str, Any] = {
                k: archive[k] if role_of(k) else [] for k in keys if k != found[0]
            }
        except (ValueError, MemoryError) as error:
            raise ValueError(f"An array cannot be read ({error}). {_RESAVE}") from None
    return with_extras(from_array(values, options.for_arrays("layout"), notes), extras, notes)


def role_of(key: str) -> str | None:
    """What a variable is, by its own name without those of the groups that it is in."""
    match = _ROLE.fullmatch(words(re.split(r"[./]", key)[-1]))
    return match and match.lastgroup


def unclear(keys: list[str]) -> ValueError:
    fix = f"Save the series as 'X', or name their array with {spell('value_columns')}."
    return ValueError(f"It has no array 'X' among [{listed([*map(quoted, keys)], 10)}]. {fix}")


def with_extras(data: SeriesData, extras: dict[str, Any], notes: list[str]) -> SeriesData:
    """Take the rate, the labels and the names from the variables that are called so."""
    unused = []
    for key, given in sorted(extras.items(), key=lambda each: _is_vague(each[0])):
        if role_of(key) == "labels" and _is_one_hot(given):
            given = given.argmax(axis=1)
        if role := _take(data, role_of(key), np.ravel([] if isinstance(given, list) else given)):
            notes.append(f"{role} from {key!r}")
        else:
            unused.append(quoted(key))
    if "ids" in extras and quoted("ids") in unused and np.size(extras["ids"]) == len(data):
        raise ValueError("Array 'ids' has repeats. Give each series its own id.")
    if unused:
        notes.append(f"left out array {listed(unused)}")
    return without_padding(data)


def _is_vague(key: str) -> bool:
    """Beside `fs`, a `rate` may be that of a shaft or a heart."""
    return key.rpartition(".")[2].lower() == "rate"


def _is_one_hot(given: Any) -> bool:
    is_matrix = isinstance(given, np.ndarray) and given.ndim == 2 and given.dtype.kind in "fiub"
    return is_matrix and min(given.shape) > 1 and bool(((given == 1).sum(axis=1) == 1).all())


def _take(data: SeriesData, role: str | None, array: np.ndarray) -> str | None:
    """The role that the array was given, if any."""
    is_text, is_for_each = array.dtype.kind in "SU", len(array) == len(data)
    array = np.char.strip(array.astype(str)) if is_text else array
    names_channels = is_text and 1 < len(array) == len(data.channels) == len(set(array))
    if role in ("rate", "step") and len(array) in (1, len(data)) and array.dtype.kind in "fiu":
        if not (array > 0).all() or data.times is not None:
            return None
        if np.ptp(array):
            raise ValueError("Its series differ in their rates. Save a file for each, in a folder.")
        data.times = with_rate(data, float(array[0] if role == "rate" else 1 / array[0])).times
    elif names_channels and (role == "channels" or (role == "labels" and not is_for_each)):
        data.channels, role = array.tolist(), "channels"
    elif role == "labels" and data.y is None:
        return role if add_labels(data, array) else None
    elif role == "ids" and is_for_each and pd.Index(array).is_unique:
        data.ids = (array.astype(int) if array.dtype.kind == "f" else array).astype(str)
    elif role == "sources" and is_for_each:
        data.sources = array
    else:
        return None
    return role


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


def from_array(array: np.ndarray, layout: str | None, notes: list[str]) -> SeriesData:
    X = as_floats(array)
    if X.ndim < 3:
        notes += ["a column per series"] * (layout == "columns")
        X = np.atleast_2d(X.T if layout in ("columns", "long") else X)
        X = X[np.newaxis] if layout == "long" else X[:, np.newaxis]
    elif X.shape[1] > 4 * X.shape[2]:
        notes.append("far more channels than steps: the axes must be (series, channels, length)")
    return SeriesData(X, row_numbers(len(X)), channel_names(X.shape[1]))
