"""WFDB records, EDF files and WAV files, each read by its own library."""

import datetime
import math
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from datc._support.wording import quoted
from datc.data.limits import check_values
from datc.data.series import SeriesData, channel_names
from datc.readers.annotations import EDF, edf_marks, edf_start, is_annotated, open_edf, wfdb_marks
from datc.readers.libraries import library, reading_as
from datc.readers.options import ReadOptions
from datc.readers.records import Channel, Record, by_name, join
from datc.readers.refusals import errors_naming
from datc.windows.stretch_table import recording_key

_NO_SIGNALS = "It holds no signals. Pass the recording that it describes, and this as --known."


def is_signal(path: Path) -> bool:
    """Any file of a WFDB record stands for it."""
    is_wfdb = is_annotated(path) and path.with_suffix(".hea").is_file()
    return is_wfdb or path.suffix.lower() in (*EDF, ".wav")


def read_signal(path: Path, options: ReadOptions, notes: list[str]) -> SeriesData:
    options.value_columns = options.for_arrays("value_columns")
    [(file, record)] = _without_triggers(_one_record(path, options, notes), options, notes).items()
    return join({file.stem: record}, options.value_columns, notes)


def _one_record(path: Path, options: ReadOptions, notes: list[str]) -> dict[Path, Record]:
    """That of an EDF file may be in the file beside it."""
    if path.suffix.lower() == ".wav":
        return {path: _wav(path)}
    if path.suffix.lower() not in EDF:
        return {path: _wfdb(path, options, notes)}
    key, records = recording_key(path.name), {path: _edf(path)}
    for other in sorted(path.parent.glob("[!.]*.[eEbB][dD][fF]")):
        if other.name != path.name and recording_key(other.name) == key:
            with errors_naming(other.name):
                if bool((record := _edf(other)).channels) != bool(records[path].channels):
                    records[other] = record
    if len(records := _with_hypnograms(records, notes)) > 1:
        raise ValueError(_NO_SIGNALS)
    return records


def read_signals(
    files: dict[Path, str], options: ReadOptions, notes: list[str]
) -> dict[Path, Record]:
    """The recordings among a folder's files of one format, which are given with their names."""
    suffix, records = next(iter(files)).suffix.lower(), dict[Path, Record]()
    segments = _segments(files) if suffix == ".hea" else set()
    read: Callable[[Path], Record] = partial(_wfdb, options=options, notes=notes)
    read = _edf if suffix in EDF else _wav if suffix == ".wav" else read
    for path, name in files.items():
        with errors_naming(name):
            records |= {} if path in segments else {path: read(path)}
    if suffix == ".wav":
        return _sounds_alike(records, notes)
    records = _with_hypnograms(records, notes) if suffix in EDF else records
    return _without_triggers(records, options, notes)


def _without_triggers(
    records: dict[Path, Record], options: ReadOptions, notes: list[str]
) -> dict[Path, Record]:
    """BDF keeps the codes of events, and the amplifier's state, in a channel called Status."""
    if options.for_arrays("value_columns") is None and not options.is_as_in_0_3:
        for path, record in records.items():
            is_bdf = path.suffix.lower() == ".bdf"
            if is_bdf and len(record.channels) > 1 and "Status" in record.channels:
                del record.channels["Status"]
                notes.append("left out the trigger channel 'Status'")
    return records


def _segments(headers: dict[Path, str]) -> set[Path]:
    """The headers that are parts of another's record."""
    wfdb, found = library("wfdb", "WFDB"), set()
    for path, name in headers.items():
        with errors_naming(name), reading_as("WFDB"):
            parts = getattr(wfdb.read_header(path), "segments", ())
        found |= {path.parent / f"{part.name}.hea" for part in parts}
    return found


def _wfdb(path: Path, options: ReadOptions, notes: list[str]) -> Record:
    wfdb, named = library("wfdb", "WFDB"), path.with_suffix(".hea")
    with reading_as("WFDB"):
        header = wfdb.read_header(named)
    if not header.n_signals:
        raise ValueError(_NO_SIGNALS)
    check_values((header.n_frames or 0) * header.n_signals)
    with reading_as("WFDB"):
        layout = "uniform" if options.is_as_in_0_3 else "expanded"
        record = wfdb.read_record(named, layout=layout, resolution=32)
    about, signals = record.metadata, record.signals
    if layout == "uniform":  # the samples of each frame are averaged
        rows = zip(about.signals, [1] * len(about.signals), signals.values.T, strict=True)
    else:
        rows = zip(about.signals, signals.samples_per_frame, signals.values, strict=True)
    channels = [Channel(one.units, about.fs * n, len(row), row.view) for one, n, row in rows]
    day, clock = about.base_date, about.base_time
    start = None if day is None or clock is None else datetime.datetime.combine(day, clock)
    chosen = path.parent / f"{path.stem}.{str(options.for_arrays('label_column')).lstrip('.')}"
    marks = wfdb_marks(chosen if chosen.is_file() else path, notes)
    return Record(by_name([signal.name for signal in about.signals], channels), start, marks)


def _edf(path: Path) -> Record:
    edf = open_edf(path)
    with reading_as("EDF"):
        if edf.signals and not edf.is_continuous:
            fix = "Export it as continuous, or a file for each part."
            raise ValueError(f"it has breaks (EDF+D). {fix}")
        channels = [
            Channel(
                signal.physical_dimension or None,
                signal.sampling_frequency,
                signal.samples_per_data_record * edf.num_data_records,
                partial(getattr, signal, "data"),
            )
            for signal in edf.signals
            if edf.num_data_records
        ]
        return Record(
            by_name(edf.labels[: len(channels)], channels), edf_start(edf), edf_marks(edf)
        )


def _with_hypnograms(records: dict[Path, Record], notes: list[str]) -> dict[Path, Record]:
    """Files of annotations alone join the recordings that they are named after."""
    recordings = {path: record for path, record in records.items() if record.channels}
    if not recordings:
        raise ValueError(_NO_SIGNALS)
    by_key, scored = defaultdict(list), set()
    for path in recordings:
        by_key[recording_key(path.name)].append(path)
    for path, hypnogram in records.items():
        if hypnogram.channels:
            continue
        named = by_key[recording_key(path.name)]
        named = [each for each in named if each.parent == path.parent] or named
        if len(named) != 1 or named[0] in scored:
            notes.append(f"left out {quoted(path.name)}, which has no signals")
            continue
        scored.add(named[0])
        record, lead = recordings[named[0]], 0.0
        if record.start and hypnogram.start:
            lead = (hypnogram.start - record.start).total_seconds()
        lead = lead if lead % 86_400 else 0  # only one of the two dates was made anonymous
        record.marks += [mark._replace(onset=mark.onset + lead) for mark in hypnogram.marks]
        notes.append(f"labels from {quoted(path.name) if len(recordings) == 1 else 'hypnograms'}")
    return recordings


def _wav(path: Path) -> Record:
    from scipy.io import wavfile  # slow to import

    with reading_as("WAV"), warnings.catch_warnings(action="ignore"):  # of chunks with no sound
        rate, samples = wavfile.read(path)
    if not samples.size or not rate:
        raise ValueError("It holds no sound. Remove it.")
    rows = np.atleast_2d(samples.T)
    channels = [Channel(None, rate, len(row), partial(_full_scale, row)) for row in rows]
    return Record(by_name(channel_names(len(rows)), channels))


def _full_scale(samples: np.ndarray) -> np.ndarray:
    """From -1 to 1, whatever the depth. Only samples of 8 bits have no sign."""
    if samples.dtype.kind == "f":
        return samples
    scaled = np.multiply(samples, 2.0 ** (1 - 8 * samples.itemsize), dtype=np.float32)
    return scaled - 1 if samples.dtype.kind == "u" else scaled


def _sounds_alike(records: dict[Path, Record], notes: list[str]) -> dict[Path, Record]:
    """At the commonest rate, and in mono unless all have the same number of channels."""
    firsts = {path: next(iter(record.channels.values())) for path, record in records.items()}
    [(rate, _)] = Counter(first.rate or 1 for first in firsts.values()).most_common(1)
    is_mixed = len({len(record.channels) for record in records.values()}) > 1

    is_resampled = any(first.rate != rate for first in firsts.values())
    notes += ["mixed down to one channel"] * is_mixed
    notes += [f"resampled to {rate:g} steps a second"] * is_resampled

    def mixed(channels: list[Channel]) -> Channel:
        return channels[0]._replace(values=lambda: np.mean([c.values() for c in channels], axis=0))

    def resampled(own: Channel) -> Channel:
        if own.rate == rate:
            return own
        from scipy.signal import resample_poly  # slow to import

        n_steps = math.ceil(own.n_steps * rate / (own.rate or 1))
        return Channel(None, rate, n_steps, lambda: resample_poly(own.values(), rate, own.rate))

    for path, record in records.items() if is_mixed or is_resampled else ():
        channels = {"value": mixed([*record.channels.values()])} if is_mixed else record.channels
        records[path] = replace(record, channels={n: resampled(c) for n, c in channels.items()})
    return records
