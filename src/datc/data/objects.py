"""The objects of xarray and of MNE as recordings. Neither library is imported here."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from datc._support.wording import listed, quoted
from datc.data.frames import place_rows
from datc.data.limits import check_padding, check_values
from datc.data.marks import Mark, add_marks, marks_of
from datc.data.series import SeriesData, channel_names, row_numbers
from datc.data.times import TimeAxes

_TIME = re.compile(r"t|(?i:.*time.*|date|steps?|frames?)")
_CHANNEL = re.compile(r"(?i)ch|(chan(nel)?|lead|variable|feature|component|band)s?|ax[ie]s")
_LABEL = re.compile(r"(?i)labels?|class|kind|stage|target")
_FLAG = re.compile(r"(?i)qc_.*|.*_(qc|flags?|bnds|bounds)|time_.*")
_SECONDS = {"ms": 1e-3, "milliseconds": 1e-3, "minutes": 60, "hours": 3600, "days": 86_400}


def is_xarray(given: Any) -> bool:
    return hasattr(given, "dims") and hasattr(given, "coords")


def is_raw(given: Any) -> bool:
    return hasattr(given, "first_samp") and hasattr(given, "get_data")


def from_raw(raw: Any) -> SeriesData:
    """In seconds from the start, as `raw.times` is, and without triggers and bad channels."""
    kinds = zip(raw.ch_names, raw.get_channel_types(), strict=True)
    names = [name for name, kind in kinds if kind != "stim" and name not in raw.info["bads"]]
    check_values(len(names) * float(raw.n_times))
    data = SeriesData(raw.get_data([*map(raw.ch_names.index, names)])[None], np.arange(1), names)
    data.times, found = TimeAxes.from_rate(data.lengths, raw.info["sfreq"]), raw.annotations
    marks = map(Mark, found.onset - raw.first_time, found.duration, map(str, found.description))
    add_marks(data, [list(marks)], raw.info["sfreq"])
    return data


def from_xarray(given: Any, notes: list[str]) -> SeriesData:
    """Variables are channels, as is a dimension that is named so. Other dimensions give series."""
    arrays = given if hasattr(given, "data_vars") else given.to_dataset(name=given.name or "value")
    time, stamps = _time_of(arrays)
    names = _measured(arrays, time, notes)
    others = [dim for dim in arrays[names[0]].dims if dim != time]
    within = [dim for dim in others if _CHANNEL.fullmatch(str(dim))]
    within = within or [dim for dim in others[-1:] if re.fullmatch(r"(phony_)?dim_\d", str(dim))]
    across = [dim for dim in others if dim not in within]
    check_values(float(arrays[names[0]].size) * len(names))
    ids, parts = _combinations(arrays, across), _combinations(arrays, within)
    shape = len(ids), len(parts), arrays.sizes[time]
    blocks = [
        arrays[name].transpose(*across, *within, time).values.reshape(shape) for name in names
    ]
    X = np.concatenate(blocks, axis=1) if names[1:] else blocks[0]
    channels = [str(name) for name in names]
    if within and names[1:]:
        channels = [f"{name} {part}" for name in names for part in parts]
    elif within:
        channels = parts if within[0] in arrays.coords else channel_names(len(parts))
    X = X.astype(np.result_type(X.dtype, np.float32), copy=False)
    data = SeriesData(X, np.array(ids, object), channels)
    if any(units := [arrays[name].attrs.get("units") for name in names for _ in parts]):
        data.units = [None if unit is None else str(unit) for unit in units]
    for name, labels in arrays.variables.items():
        is_y = name == "y" and name in arrays.data_vars and time not in labels.dims
        if (is_y or _LABEL.fullmatch(str(name))) and set(labels.dims) in (
            {*across},
            {*across, time},
        ):
            notes += [f"labels from {name!r}"] * add_labels(
                data, labels.transpose(*across, ...).values
            )
    if stamps is not None:
        put_on_times(data, pd.Index(stamps.values), notes)
        if data.times and stamps.dtype.kind in "fiu":
            unit = str(stamps.attrs.get("units")).partition(" ")[0]
            data.times = replace(data.times, seconds=_SECONDS.get(unit, 1.0))
    return data


def concatenate(parts: list[SeriesData]) -> SeriesData:
    """The recordings of several objects, numbered from 0."""
    first, X = parts[0], [recording for part in parts for recording in part.X]
    for at, part in enumerate(parts):
        steps = [
            each.times and (each.times.describe_step(), each.times.unit) for each in (first, part)
        ]
        if part.channels != first.channels or steps[0] != steps[1]:
            raise ValueError(f"Recordings 0 and {at} differ in channels or rate. Make them alike.")
    data = SeriesData(X, np.arange(len(X)), first.channels, units=first.units)
    if first.times:
        starts = np.concatenate([part.times.starts for part in parts if part.times])
        data.times = replace(first.times, starts=starts, lengths=data.lengths)
    if all(part.y is not None for part in parts):
        data.y = np.hstack([part.y for part in parts if part.y is not None])
    add_marks(data, [marks_of(part, at, 1) for part in parts for at in range(len(part))], 1)
    return data


def _time_of(arrays: Any) -> tuple[Any, Any]:
    """The dimension of time, and its stamps if it has any."""
    long = {name: one for name, one in arrays.variables.items() if one.ndim == 1 < one.size}
    dated = [one for one in long.values() if one.dtype.kind in "Mm"]
    named = [one for name, one in long.items() if _TIME.fullmatch(str(name))]
    if found := dated or [one for one in named if one.dtype.kind in "fiu"]:
        stamps = max(found, key=lambda one: (one.size, one is long.get(one.dims[0])))
        return stamps.dims[0], stamps
    if not (dims := [dim for dim in arrays.sizes if _TIME.fullmatch(str(dim))] or [*arrays.sizes]):
        raise ValueError("It has no variable along time.")
    return max(dims, key=arrays.sizes.get), None


def _measured(arrays: Any, time: Any, notes: list[str]) -> list[Any]:
    """The numbers along time that have the commonest dimensions, without flags and labels."""
    along = {
        name: frozenset(one.dims)
        for name, one in arrays.data_vars.items()
        if time in one.dims and one.size and one.dtype.kind in "fiub"
        if "flag_meanings" not in one.attrs
        if not any(role.fullmatch(str(name)) for role in (_LABEL, _FLAG, re.compile("t|time")))
    }
    if not along:
        raise ValueError(f"It has no variable of numbers along {quoted(str(time))}.")
    counts = Counter(along.values())
    usual = max(counts, key=lambda dims: (counts[dims], len(dims)))
    names = [name for name, dims in along.items() if dims == usual]
    if rest := [
        quoted(str(n)) for n in arrays.data_vars if n not in names and time in arrays[n].dims
    ]:
        notes.append(f"left out variable {listed(rest)}")
    return names


def _combinations(arrays: Any, dims: list[Any]) -> list[str]:
    if not dims:
        return ["0"]
    each = [np.char.strip(_names_along(arrays, dim).values.astype(str)) for dim in dims]
    names = pd.MultiIndex.from_product(each).map("/".join)
    return (names if names.is_unique else row_numbers(len(names))).tolist()


def _names_along(arrays: Any, dim: Any) -> Any:
    """Its coordinate, or else a variable such as station_name."""
    named = (
        one for name, one in arrays.variables.items() if re.search("(?i)(name|id)s?$", str(name))
    )
    return next(
        (one for one in named if one.dims == (dim,) and dim not in arrays.coords), arrays[dim]
    )


def add_labels(data: SeriesData, labels: np.ndarray) -> bool:
    """Take one for each series or for each step. False if they are neither."""
    if labels.size not in (len(data), data.lengths.sum()):
        return False
    labels = labels.astype(str).ravel() if labels.dtype.kind == "S" else labels.ravel()
    if len(labels) == len(data):
        data.y = labels
    else:
        codes, names = pd.factorize(labels)
        data.step_labels = np.split(codes, np.cumsum(data.lengths)[:-1]), names
    return True


def put_on_times(data: SeriesData, times: pd.Index, notes: list[str]) -> None:
    """Give series of one length the axis of these stamps. A stamp that is absent is a gap."""
    if times.hasnans or not times.is_unique:
        notes.append("steps in the file's order, as some times are missing or repeated")
        return
    order = slice(None) if times.is_monotonic_increasing else times.argsort()
    steps, [length], axes = place_rows(np.zeros(len(times), int), times[order])
    check_padding(data.X.size * (length / len(times)), data.X.size, "Look for a wrong time.")

    def laid(values: np.ndarray, gap: float) -> np.ndarray:
        if length == len(times):
            return values[..., order]
        whole = np.full((*values.shape[:-1], length), gap, values.dtype)
        whole[..., steps] = values[..., order]
        return whole

    data.X, data.times = laid(data.X, np.nan), axes and axes.repeated(len(data))
    if data.step_labels is not None:
        data.step_labels = [laid(codes, -1) for codes in data.step_labels[0]], data.step_labels[1]
    notes += ["steps in order of time, which is uneven"] * (axes is None)
