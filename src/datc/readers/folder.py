"""A folder with a file for each series."""

import math
import re
from collections import Counter
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from datc._support.wording import listed, quoted, spell
from datc.data.limits import check_values
from datc.data.series import SeriesData, channel_names
from datc.readers.annotations import ANNOTATORS, EDF
from datc.readers.arrays import as_floats, map_npy
from datc.readers.assembly import TABLES, open_table, read_rows
from datc.readers.containers import CONTAINERS
from datc.readers.layout import TablePlan
from datc.readers.loading import Loader
from datc.readers.metadata import add_sources, joined_metadata
from datc.readers.options import ReadOptions
from datc.readers.pieces import load_pieces
from datc.readers.placing import Readings, as_labels, place
from datc.readers.records import Record, join, record_of
from datc.readers.refusals import MAX_FILES, check_limit, errors_naming
from datc.readers.signals import read_signals
from datc.readers.text import format_suffix
from datc.windows.stretch_table import recording_key

# In a tie, and among files of one name, the earlier format holds the series.
_SIGNALS = (".hea", *EDF, ".wav")
_SUFFIXES = (*_SIGNALS, ".csv", ".tsv", ".txt", ".dat", ".npy", *CONTAINERS, *TABLES)
_DEEPEST = 4
_ABOUT = re.compile(r"(?i)(read.?me|licen[cs]e|sha\d*sums|changes)\b.*")


def read_folder(folder: Path, options: ReadOptions, notes: list[str]) -> SeriesData:
    depth = len(folder.parts)
    files = {file: "/".join(file.parts[depth:]) for file in _series_files(folder, notes)}
    if (suffix := format_suffix(next(iter(files)))) in (*_SIGNALS, *CONTAINERS):
        records = _read_records(files, suffix, options, notes)
        files = {file: files[file] for file in records}
        options.value_columns = options.for_arrays("value_columns")
        wanted = options.value_columns if suffix in _SIGNALS else None  # the others have chosen
        by_id = dict(zip(_ids([*files.values()]), records.values(), strict=True))
        data = join(by_id, wanted, notes)
    else:
        data = _read_tables(list(files), list(files.values()), options, notes)
    names = files.values()
    if data.y is None and all("/" in name for name in names):
        data.y = as_labels([name.partition("/")[0] for name in names])
        notes.append("labels from the subfolders")
    return data


def _ids(names: list[str]) -> list[str]:
    stems = [re.sub(r"\.\w+(\.gz)?$", "", name, flags=re.I) for name in names]
    return stems if len(set(stems)) == len(stems) else names


def _read_records(
    files: dict[Path, str], suffix: str, options: ReadOptions, notes: list[str]
) -> dict[Path, Record]:
    if suffix in _SIGNALS:
        return read_signals(files, options, notes)
    options.found["layout"] = "long"  # so that a later file is also one recording when it is alone
    records, file_notes, n_values = {}, list[str](), 0
    for file, name in files.items():
        with errors_naming(name):
            data = CONTAINERS[suffix](file, options.but(layout="long"), file_notes)
            records[file] = record_of(data)
        check_values(n_values := n_values + data.X[0].size)
    notes.append(listed(["a file per series", *dict.fromkeys(file_notes)], 6))
    return records


def _read_tables(
    files: list[Path], names: list[str], options: ReadOptions, notes: list[str]
) -> SeriesData:
    parts, file_notes, n_values = list[Readings](), list[str](), 0
    for file, name in zip(files, names, strict=True):
        with errors_naming(name):
            part = _read_file(file, options, file_notes)
            parts.append(_like_first(part, parts[0]) if parts else part)
        options = options.but(like={**options.like, "value_columns": part.names})
        check_values(n_values := n_values + part.values.size)
    # The ids come from the files' names, whatever a column inside says.
    distinct_notes = [note for note in dict.fromkeys(file_notes) if not note.startswith("ids ")]
    notes.append(listed(["a file per series", *distinct_notes], 10))

    data = place(_concatenate(parts, names, _ids(names)), options, notes)
    add_sources(data, [], options, notes)
    return data


def _series_files(folder: Path, notes: list[str]) -> list[Path]:
    """The files of the commonest format, here and one level down or else deeper, in order."""
    found, suffixes, suffix = list[Path](), dict[Path, str](), None
    for depth in range(1, _DEEPEST + 1):
        found += (level := list(islice(folder.glob("/".join(["[!.~]*"] * depth)), MAX_FILES + 1)))
        check_limit(len(found), MAX_FILES, "It is", "files", "Join them in one table.")
        suffixes |= {path: format_suffix(path) for path in level if path.is_file()}
        if depth > 1 and (suffix := _commonest_format(suffixes)):
            break
    if suffix is None:
        raise ValueError(f"It has no files of series. They must end in {', '.join(_SUFFIXES)}.")
    if deeper := sorted(quoted(path.name) for path in level if path not in suffixes):
        notes.append(f"left out folder {listed(deeper)}, which lies deeper than the series")
    used = (suffix, ".dat", ".mat", *ANNOTATORS) if suffix == ".hea" else (suffix,)
    if others := sorted(quoted(path.name) for path, own in suffixes.items() if own not in used):
        notes.append(f"left out file {listed(others)}")
    files = [path for path, own in suffixes.items() if own == suffix]
    return sorted(files, key=lambda p: (re.sub(r"\d+", lambda n: n[0].zfill(20), str(p)), p))


def _commonest_format(suffixes: dict[Path, str]) -> str | None:
    """Files about a signal, such as its labels or a WFDB record's samples, do not count."""
    is_mixed = len(set(suffixes.values())) > 1
    signals = {recording_key(p.name) for p, own in suffixes.items() if is_mixed and own in _SIGNALS}
    parts = (".dat", ".mat") if ".hea" in suffixes.values() else ()
    counts = Counter(
        suffix
        for path, suffix in suffixes.items()
        if suffix in _SIGNALS or not (signals and recording_key(path.name) in signals)
        if suffix not in parts and not _ABOUT.fullmatch(path.name)
    )
    return max(filter(counts.get, _SUFFIXES), key=counts.__getitem__, default=None)


def _read_file(file: Path, options: ReadOptions, notes: list[str]) -> Readings:
    if file.suffix.lower() == ".npy":
        values = np.atleast_2d(np.array(as_floats(map_npy(file)), dtype=float)).T
        if values.ndim > 2:
            raise ValueError("It holds several series. Save (length,) or (channels, length).")
        return Readings(values, channel_names(values.shape[1]))
    table = open_table(file, options, notes)
    table.is_archive = False
    loader = Loader(plan := TablePlan(table, options.but(layout="long")))
    readings = read_rows(loader, next(load_pieces(loader, math.inf)), notes)
    if readings.ids is not None and len(readings.ids.categories) > 1 and plan.ids[0].is_named_id:
        raise ValueError("It holds several ids. Read it alone, or split it into a file for each.")
    if len(readings.values) == 1 and not table.has_header:
        return replace(readings, values=readings.values.T, names=channel_names(1))
    return readings


def _like_first(part: Readings, first: Readings) -> Readings:
    """The readings with their channels in the first file's order."""
    have, want = ([name.casefold() for name in each.names] for each in (part, first))
    if sorted(have) != sorted(want) and not len(have) == len(want) == 1:
        found, wanted = (listed([*map(quoted, each.names)]) for each in (part, first))
        fix = f"Move it out of the folder, or pass {spell('value_columns')}."
        raise ValueError(f"Its values are in {found}, but the first file's are in {wanted}. {fix}")
    found, wanted = (each.stamps.kind if each.stamps else "no times" for each in (part, first))
    if found != wanted:
        raise ValueError(f"It has {found}, but the first file has {wanted}. Write them alike.")
    return replace(part, values=part.values[:, [*map(have.index, want)]]) if have[1:] else part


def _concatenate(parts: list[Readings], names: list[str], ids: list[str]) -> Readings:
    sizes = [len(part.values) for part in parts]
    series, starts = np.repeat(np.arange(len(parts)), sizes), np.cumsum([0, *sizes])
    whole = replace(parts[0], values=np.concatenate([part.values for part in parts]))
    if every := [part.stamps for part in parts if part.stamps]:
        utc = [each.utc for each in every if each.utc is not None]
        wall = np.concatenate([each.wall for each in every])
        whole.stamps = replace(every[0], wall=wall, utc=np.concatenate(utc) if utc else None)
    texts = [part.labels for part in parts if part.labels is not None]
    whole.labels = pd.api.types.union_categoricals(texts) if len(texts) == len(parts) else None
    whole.metadata = joined_metadata([part.metadata for part in parts])

    def locate(row: int) -> tuple[str, str]:
        where, text = parts[series[row]].locate(row - starts[series[row]])
        return f"{where} of {names[series[row]]}", text

    return replace(whole, ids=pd.Categorical.from_codes(series, ids), locate=locate)
