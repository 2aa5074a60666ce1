"""Series from a tree of named arrays, as MATLAB and HDF5 files hold them.

A tree is an array, a dict of trees (a struct or a group), or a list of them (cells or structs).
"""

import re
from typing import Any

import numpy as np
import pandas as pd

from datc._support.wording import listed, quoted, spell
from datc.data.objects import put_on_times
from datc.data.series import SeriesData, channel_names, row_numbers, rows_follow_each_other, stack
from datc.readers.arrays import as_floats, from_array, role_of, unclear, with_extras
from datc.readers.cells import is_even, is_unix
from datc.readers.columns import seconds_in
from datc.readers.options import ReadOptions, positions_of

Variables = dict[str, Any]  # an array, or a list with an array for each series

_MOST_CHANNELS, _FEW_CHANNELS = 64, 16
_FAR = 10  # times smaller than the largest array, one is a setting and no rival
_SERIES_NAME = re.compile(r"(?i)(.*\W)?(trial|run|series|rec(ording)?|subject|beat|case|)_?\d+")
_DATENUM_OF_1970 = 719_529
_UNITS: dict[float, Any] = {1: "s", 1e3: "ms", 1e6: "us", 1e9: "ns"}


def from_tree(tree: dict, options: ReadOptions, notes: list[str]) -> SeriesData:
    variables = _flattened(tree)
    if named := _called(options.for_arrays("label_column"), variables):
        variables = {f"{named[0]}.labels": variables.pop(named[0])} | variables
    keys = _choose(variables, options)
    notes.append(f"variable {listed([*map(quoted, keys)])}")
    chosen = [variables.pop(key) for key in keys]
    if isinstance(chosen[0], list):
        data = _from_cells([_side_by_side(cells) for cells in zip(*chosen, strict=True)], keys[0])
    elif keys[1:] and _are_series(keys, chosen):
        data = _from_cells(chosen, keys[0])
        data.ids = np.array(_short(keys), object)
    elif keys[1:]:
        data = from_array(_side_by_side(chosen).T, "long", notes)
    else:
        matrix, layout = chosen[0], options.for_arrays("layout")
        if layout in (None, "long") and not options.is_as_in_0_3:
            matrix = _without_times(matrix, variables)
        data = _from_matrix(matrix, variables, layout, notes)
    if len(keys) == len(data.channels) > 1 and all(map(_is_vector, chosen)):
        data.channels = _short(keys)
    has_rate = any(role_of(key) in ("rate", "step") for key in variables)
    clocks = [key for key in variables if role_of(key) == "time"]
    data = with_extras(data, {k: v for k, v in variables.items() if k not in clocks[:1]}, notes)
    for key in clocks[:1]:
        _add_times(data, key, variables[key], has_rate, notes)
    return data


def _flattened(tree: Any, name: str = "") -> Variables:
    """By their dotted names. Of several structs, each field becomes a list."""
    if isinstance(tree, dict):
        if _are_alike(tree):
            ids = {f"{name}.names".lstrip("."): np.array(list(tree))}
            return ids | _flattened(list(tree.values()), name)
        parts = (_flattened(branch, f"{name}.{key}".strip(".")) for key, branch in tree.items())
        return {key: value for part in parts for key, value in part.items()}
    if not isinstance(tree, list):
        return {name: tree}
    each = [_flattened(branch, name) for branch in tree]
    if not each or (len(each) == 1 and isinstance(tree[0], dict)):
        return each[0] if each else {}
    fields = {key: [one[key] for one in each] for key in each[0] if all(key in one for one in each)}
    return {
        key: np.concatenate(cells, axis=None) if all(cell.size == 1 for cell in cells) else cells
        for key, cells in fields.items()
        if not any(isinstance(cell, list) for cell in cells)
    }


def _are_alike(groups: dict) -> bool:
    """Whether there is a group for each series, unlike one for training and one for testing."""
    fields = {frozenset(one) if isinstance(one, dict) else None for one in groups.values()}
    are_numbered = len({re.sub(r"\d+", "", key) for key in groups}) == 1
    return len(fields) == 1 and None not in fields and len(groups) > (1 if are_numbered else 3)


def _called(name: Any, variables: Variables) -> list[str]:
    return [key for key in variables if name in (key, key.rpartition(".")[2])]


def _length(array: np.ndarray) -> int:
    return max(array.shape, default=1)


def _are_series(keys: list[str], arrays: list[np.ndarray]) -> bool:
    """Or else the channels of one."""
    are_numbered = len(keys) > _MOST_CHANNELS or all(map(_SERIES_NAME.fullmatch, keys))
    return are_numbered or len(set(map(_length, arrays))) > 1


def _cells(variable: Any) -> list[np.ndarray]:
    return variable if isinstance(variable, list) else [variable]


def _is_vector(variable: Any) -> bool:
    return all(cell.size in (0, _length(cell)) for cell in _cells(variable))


def _choose(variables: Variables, options: ReadOptions) -> list[str]:
    """Those asked for, or X, or the largest. Several must be clearly channels or series."""
    numeric = {k: v for k, v in variables.items() if all(c.dtype.kind in "fiub" for c in _cells(v))}
    sizes = {key: sum(cell.size for cell in _cells(each)) for key, each in numeric.items()}
    keys = [key for key in sizes if sizes[key] > 1]
    if (wanted := options.for_arrays("value_columns")) is not None:
        known = keys + [key.rpartition(".")[2] for key in keys]
        wanted = wanted.strip("/").replace("/", ".") if isinstance(wanted, str) else wanted
        return [keys[at % len(keys)] for at in positions_of(wanted, known, "array of numbers")]
    if named := [key for key in ("X", "x") if key in keys and not _is_vector(variables[key])]:
        return [named[0]]
    free = [key for key in keys if role_of(key) is None]
    free = [key for key in keys if key in free or _is_axis(key, variables, free)]
    free = free or [key for key in keys if role_of(key) != "time"]
    found = [k for k in free if _FAR * sizes[k] > max(map(sizes.__getitem__, free))]
    numbered = [key for key in free if _SERIES_NAME.fullmatch(key)]
    if len(numbered) > 1 and set(found) <= set(numbered):
        return numbered
    are_vectors = all(_is_vector(variables[key]) for key in found)
    if len(found) == 1 or (are_vectors and len({sizes[key] for key in found}) == 1):
        return found
    lengths = {_length(_cells(variables[key])[0]) for key in found}
    if len(lengths) == len(found) > 2:  # recordings, each under its name
        return found
    raise unclear(keys or list(variables))


def _is_axis(key: str, variables: Variables, free: list[str]) -> bool:
    """Whether it is the y of x, y and z, and no label."""
    if key.rpartition(".")[2].lower() != "y" or not all(_is_vector(variables[k]) for k in free):
        return False
    has_z = key[:-1] + chr(ord(key[-1]) + 1) in free
    return has_z or any((cell[~np.isnan(cell)] % 1).any() for cell in _cells(variables[key]))


def _short(keys: list[str]) -> list[str]:
    own = [key.rpartition(".")[2] for key in keys]
    return own if len(set(own)) == len(keys) else keys


def _side_by_side(arrays: Any) -> np.ndarray:
    """Several variables as the channels of one series."""
    if len(arrays) == 1:
        return arrays[0]
    rows = [np.atleast_2d(np.squeeze(array)) for array in arrays]
    if len(set(map(_length, rows))) > 1 or any(each.ndim > 2 for each in rows):
        fix = f"Name one with {spell('value_columns')}."
        raise ValueError(f"To be channels, arrays must have one length. {fix}")
    return np.vstack([each.T if len(each) > each.shape[1] else each for each in rows])


def _from_cells(cells: list[np.ndarray], key: str) -> SeriesData:
    """All are turned alike: the channels are the axis whose size does not change."""
    series = [np.atleast_2d(as_floats(np.atleast_1d(c.squeeze()))) for c in cells if c.size]
    if any(each.ndim > 2 for each in series):
        raise ValueError(
            f"A cell of {quoted(key)} has three axes. Save (channels, length) in each."
        )
    shapes = np.array([each.shape for each in series])
    steady = [axis for axis in (0, 1) if not np.ptp(shapes[:, axis])]
    steady = [a for a in steady if shapes[0, a] <= max(_MOST_CHANNELS, shapes[:, 1 - a].max())]
    if steady and min(steady, key=shapes[0].__getitem__) == 1:
        series = [each.T for each in series]
    elif not steady:
        series = [each.T if each.shape[0] > each.shape[1] else each for each in series]
    if len({len(each) for each in series}) > 1:
        raise ValueError(f"The cells of {quoted(key)} differ in channels. Save them alike.")
    filled, nothing = iter(series), np.full((len(series[0]), 1), np.nan)
    series = [next(filled) if cell.size else nothing for cell in cells]
    return SeriesData(stack(series), row_numbers(len(series)), channel_names(len(series[0])))


def _without_times(array: np.ndarray, extras: Variables) -> np.ndarray:
    """A thin matrix may start with its times, which then join the `extras`."""
    if array.ndim != 2 or not 1 < min(array.shape) < min(_MOST_CHANNELS, max(array.shape) / _FAR):
        return array
    is_tall = len(array) > array.shape[1]
    first, second = (array.T if is_tall else array)[:2].astype(float)
    has_own = any(role_of(key) == "time" for key in extras)
    if has_own or not is_even(first) or is_even(second):
        return array
    extras[f"time (the first {'column' if is_tall else 'row'})"] = first
    return array[:, 1:] if is_tall else array[1:]


def _from_matrix(
    array: np.ndarray, extras: Variables, layout: str | None, notes: list[str]
) -> SeriesData:
    """Labels, times and a rate show which axis is which."""
    sizes: dict[Any, int] = {
        role_of(key): _length(each) for key, each in extras.items() if not isinstance(each, list)
    }
    n_labels = sizes.get("labels", sizes.get("ids"))
    if array.ndim == 3:
        if n_labels == array.shape[2] != len(array):  # trials last, as EEGLAB has them
            array = np.moveaxis(array, 2, 0)
            notes.append("a series along the last axis")
        if array.shape[1] > 4 * array.shape[2] and array.shape[2] <= _FEW_CHANNELS:
            array = array.swapaxes(1, 2)
            notes.append("axes taken as (series, length, channels)")
    elif array.ndim == 2 and layout not in ("rows", "columns"):
        guess = layout or _layout(array, sizes, n_labels, any(map(_are_names, extras.items())))
        if guess == "long" and not layout and min(array.shape) > 1:
            notes.append(f"one recording, unless {spell('layout', 'rows')} or columns")
        is_wide = guess == "long" and array.shape[0] < array.shape[1]
        array, layout = array.T if is_wide else array, guess
    return from_array(array, layout, notes)


def _are_names(variable: tuple[str, Any]) -> bool:
    """Whether "labels" are texts that all differ, as the names of channels do."""
    key, given = variable
    is_text = isinstance(given, np.ndarray) and given.dtype.kind == "U"
    return role_of(key) == "labels" and is_text and len(np.unique(given)) == given.size


def _layout(
    matrix: np.ndarray, sizes: dict[Any, int], n_labels: int | None, has_names: bool
) -> str:
    (n_rows, n_columns), narrow = matrix.shape, min(matrix.shape)
    is_timed = bool({"rate", "step"} & sizes.keys()) or sizes.get("time") == max(matrix.shape)
    most = _MOST_CHANNELS if n_rows > n_columns else _FEW_CHANNELS
    is_thin = narrow <= most and max(matrix.shape) > _FAR * narrow
    if narrow == 1 or (is_thin and (has_names if n_labels == narrow else is_timed)):
        return "long"
    is_in_doubt = (
        is_thin
        and n_rows > n_columns
        and n_labels != n_columns
        and (n_columns >= 8 or n_labels == n_rows)
    )
    if is_in_doubt and rows_follow_each_other(matrix):
        return "long"
    if n_labels in matrix.shape or sizes.get("time") in matrix.shape:
        return "rows" if n_labels == n_rows or sizes.get("time") == n_columns else "columns"
    if is_timed and n_rows > n_columns:  # neighbours in time are more alike than two series are
        down, across = (np.nanmean(abs(np.diff(as_floats(matrix[:999]), axis=a))) for a in (0, 1))
        return "columns" if down < across else "rows"
    # MATLAB's habit is a column for each signal, which shows where there are only a few.
    return "columns" if n_columns < min(8, n_rows) else "rows"


def _add_times(data: SeriesData, key: str, given: Any, has_rate: bool, notes: list[str]) -> None:
    """Numbers are seconds, Unix times or MATLAB's day numbers."""
    stamps = np.ravel(_cells(given)[0])
    if stamps.dtype.kind == "U":
        dates = pd.to_datetime(stamps, format="ISO8601", errors="coerce", utc=True)
        stamps = stamps if dates.hasnans else dates.as_unit("us").asi8
    if has_rate or stamps.dtype.kind not in "fiu" or not 1 < len(stamps) == data.lengths[0]:
        notes.append(f"left out array {quoted(key)}")
        return
    if isinstance(given, list) or isinstance(data.X, list):  # of each series: only the step counts
        with_extras(data, {"dt": np.median(np.diff(stamps)) * seconds_in(key)}, [])
    elif 7e5 < stamps[0] < 7.6e5 and stamps.dtype.kind == "f":
        put_on_times(data, pd.to_datetime(stamps - _DATENUM_OF_1970, unit="D").round("ms"), notes)
    elif per_second := is_unix(stamps[:1].astype(float)):
        put_on_times(data, pd.to_datetime(stamps, unit=_UNITS[per_second]).round("us"), notes)
    else:
        put_on_times(data, pd.Index(stamps * seconds_in(key)), notes)
    notes.append(f"times from {key!r}")
