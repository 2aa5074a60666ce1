"""MATLAB, HDF5, NetCDF and TDMS files, each opened by its own library."""

import math
import re
import warnings
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from datc._support.wording import listed, quoted
from datc.data.limits import check_values
from datc.data.objects import from_xarray
from datc.data.series import SeriesData
from datc.data.times import first_gaps
from datc.readers import refusals
from datc.readers.arrays import role_of
from datc.readers.libraries import library, reading_as
from datc.readers.options import ReadOptions, positions_of
from datc.readers.records import Channel, Record, join
from datc.readers.variables import from_tree

_HDF5 = b"\x89HDF"
_MAX_DEPTH = 20  # groups and cells may hold each other


def read_mat(path: Path, options: ReadOptions, notes: list[str]) -> SeriesData:
    from scipy.io import matlab  # slow to import

    try:
        is_hdf5 = matlab.matfile_version(path)[0] == 2
        if not is_hdf5:
            check_values(sum(math.prod(shape) for _, shape, _ in matlab.whosmat(path)))
            found = matlab.loadmat(path)
    except (matlab.MatReadError, OSError, TypeError, IndexError, KeyError) as error:
        raise ValueError(f"It is not a readable MATLAB file ({error}). Save it again.") from None
    if is_hdf5:
        return read_hdf5(path, options, notes)
    if any(isinstance(each, matlab.MatlabOpaque) for each in found.values()):
        notes.append("left out MATLAB's own objects, such as tables")
    tree = {key: _matlab_tree(each) for key, each in found.items() if key[:2] != "__"}
    return from_tree(tree, options, notes)


def _matlab_tree(value: Any) -> Any:
    """SciPy's own simpler form drops axes of one, which tell one recording from several."""
    array = np.asarray(value)
    if not isinstance(value, np.ndarray) or type(value).__name__.startswith("Matlab"):
        return {}
    if names := array.dtype.names:
        return [{name: _matlab_tree(one[name]) for name in names} for one in array.ravel("F")]
    return [*map(_matlab_tree, array.ravel("F"))] if array.dtype == object else array


def read_hdf5(path: Path, options: ReadOptions, notes: list[str]) -> SeriesData:
    h5py = library("h5py", "HDF5 or MATLAB 7.3")
    with reading_as("HDF5"):
        file = h5py.File(path, "r")
    with file:
        if any("pandas_type" in getattr(file.get(key), "attrs", ()) for key in file):
            raise ValueError("It is a store of pandas. Save the frame with to_parquet or to_csv.")
        if "_NCProperties" in file.attrs:
            return read_netcdf(path, options, notes)
        sizes: list[int] = []
        with reading_as("HDF5"):
            file.visititems(lambda _, node: sizes.append(getattr(node, "size", 0) or 0))
        check_values(sum(sizes))
        with reading_as("HDF5"):
            tree = _hdf5_tree(h5py, file, 0)
    return from_tree(tree, options, notes)


def _hdf5_tree(h5py: Any, node: Any, depth: int) -> Any:
    """With attributes such as a rate or a label. Links, as to other files, are not followed."""
    kind = np.asarray(node.attrs.get("MATLAB_class", "")).astype(str).item()
    if depth > _MAX_DEPTH or "MATLAB_object_decode" in node.attrs or "MATLAB_sparse" in node.attrs:
        return {}
    roles = ("rate", "step", "labels", "sources", "channels")
    about = {key: _plain(node.attrs[key]) for key in node.attrs if role_of(key) in roles}
    if isinstance(node, h5py.Group):
        keys = [key for key in node if isinstance(node.get(key, getlink=True), h5py.HardLink)]
        keys.sort(key=lambda key: re.sub(r"\d+", lambda digits: digits[0].zfill(20), key))
        return about | {k: _hdf5_tree(h5py, node[k], depth + 1) for k in keys if k[0] != "#"}
    if not isinstance(node, h5py.Dataset) or not node.size or "MATLAB_empty" in node.attrs:
        return np.empty(0)
    if h5py.check_ref_dtype(node.dtype):
        return [_hdf5_tree(h5py, node.file[one], depth + 1) for one in np.ravel(node[()]) if one]
    if h5py.check_vlen_dtype(node.dtype) not in (None, str, bytes):
        return list(node[()].ravel())
    array = _plain(node[()]).T if kind else _plain(node[()])  # MATLAB stores columns first
    if kind == "char":
        return np.array(["".join(map(chr, row)) for row in np.atleast_2d(array)])
    if array.dtype.names:
        return about | {name: _plain(array[name]) for name in array.dtype.names}
    return about | {"": array} if about else array


def _plain(value: Any) -> np.ndarray:
    """Text as text, however it is stored."""
    if (array := np.asarray(value)).dtype.kind not in "OS":
        return array
    texts = [c.decode(errors="replace") if isinstance(c, bytes) else str(c) for c in array.flat]
    return np.reshape(texts, array.shape)


def read_netcdf(path: Path, options: ReadOptions, notes: list[str]) -> SeriesData:
    xarray = library("xarray", "NetCDF")
    with path.open("rb") as file:
        engine = "h5netcdf" if file.read(4) == _HDF5 else "scipy"
    library(engine, "NetCDF")
    opened = partial(xarray.open_dataset, path, engine=engine, decode_timedelta=False)
    with reading_as("NetCDF"), warnings.catch_warnings(action="ignore"):
        if engine == "h5netcdf":
            opened = partial(opened, group=_fullest_group(path, notes))
        try:
            arrays = opened(decode_times=xarray.coders.CFDatetimeCoder(False, "us"))
        except (ValueError, OverflowError):
            arrays = opened(decode_times=False)
            notes.append("times as numbers, since their calendar is not the usual one")
    with arrays:
        if (wanted := options.for_arrays("value_columns")) is None:
            return from_xarray(arrays, notes)
        names = list(arrays.data_vars)
        chosen = [names[at] for at in positions_of(wanted, names, "variable")]
        clocks = [name for name in names if role_of(name) == "time" and name not in chosen]
        return from_xarray(arrays[chosen + clocks], notes)


def _fullest_group(path: Path, notes: list[str]) -> str:
    h5py, sizes = library("h5py", "NetCDF"), Counter({"/": 0})
    with h5py.File(path, "r") as file:
        file.visititems(lambda _, at: sizes.update({at.parent.name: getattr(at, "size", 0) or 0}))
    [(group, _)] = sizes.most_common(1)
    notes += [f"group {quoted(group)}"] * (len(sizes) > 1)
    return group


def read_tdms(path: Path, options: ReadOptions, notes: list[str]) -> SeriesData:
    """Groups with the same channels are series. Other groups are parts of one recording."""
    nptdms = library("nptdms", "TDMS")
    refusals.check_bytes(size := path.stat().st_size, size)
    with reading_as("TDMS"):
        records = {g.name: _tdms_record(g) for g in nptdms.TdmsFile.read(path).groups()}
    durations = {
        name: max(each.n_steps / (each.rate or 1) for each in record.channels.values())
        for name, record in records.items()
        if record.channels
    }
    if not durations:
        raise ValueError("It has no channel of numbers.")
    longest = max(
        durations, key=lambda name: sum(c.n_steps for c in records[name].channels.values())
    )
    main, kept = records[longest], {}
    for name, duration in durations.items():
        if records[name].channels.keys() & main.channels.keys():
            kept[name] = records[name]
        elif math.isclose(duration, durations[longest], rel_tol=0.05):
            kept[name] = Record({})
            main.channels |= records[name].channels
    if others := [quoted(name) for name in durations if name not in kept]:
        notes.append(f"left out group {listed(others)}")
    kept = {name: record for name, record in kept.items() if record.channels}
    return join(kept, options.for_arrays("value_columns"), notes)


def _tdms_record(group: Any) -> Record:
    """The step is a property of each channel, or else shows in a channel of times."""
    record, step = Record({}), None
    filled = [each for each in group.channels() if len(each) > 1]
    clocks = [c for c in filled if c.dtype.kind == "M" or role_of(c.name.rstrip("*")) == "time"]
    for stamps in (clock[:] for clock in clocks[:1] if clock.dtype.kind in "Mfiu"):
        if stamps.dtype.kind == "M":
            record.start = stamps[0].astype("M8[us]").item()
            stamps = (stamps - stamps[0]) / np.timedelta64(1, "s")
        gaps = first_gaps(np.zeros(len(stamps), int), stamps)
        step = float(f"{gaps[gaps < 1.5 * np.median(gaps)].mean():.6g}")
    for channel in filled:
        if channel not in clocks and channel.dtype.kind in "fiub":
            about = channel.properties
            own, start = about.get("wf_increment", step), about.get("wf_start_time")
            rate, unit = 1 / own if own else None, about.get("unit_string") or None
            record.channels[channel.name] = Channel(unit, rate, len(channel), channel[:].view)
            if start is not None and start > np.datetime64("1971"):  # LabVIEW's zero is in 1904
                record.start = start.astype("M8[us]").item()
    return record


CONTAINERS = {".mat": read_mat, ".tdms": read_tdms}
CONTAINERS |= dict.fromkeys((".h5", ".hdf5", ".hdf", ".he5"), read_hdf5)
CONTAINERS |= dict.fromkeys((".nc", ".nc4", ".cdf", ".netcdf"), read_netcdf)
