"""WFDB records and EDF files, read by their own libraries."""

import datetime
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from datc._support.wording import counted, listed, quoted, spell
from datc.data.limits import check_values
from datc.data.series import Annotations, SeriesData, channel_names
from datc.data.times import TimeAxes
from datc.readers.options import ColumnNames, positions_of

_WFDB, _WFDB_PARTS, _EDF = ".hea", (".dat", ".atr"), (".edf", ".bdf")
_NO_DATE = datetime.date(1985, 1, 1)  # what EDF writers put where there is none


class _Channel(NamedTuple):
    unit: str | None
    rate: float
    n_steps: int
    values: Callable[[], np.ndarray]


class _Record(NamedTuple):
    channels: dict[str, _Channel]
    start: datetime.datetime | None
    marks: list[tuple[float, float, str]] | None  # onset and duration in seconds, and label


def read_signals(paths: list[Path], wanted: ColumnNames | None, notes: list[str]) -> SeriesData:
    """A series for each record, with the channels that all of them have."""
    records = [_open(each, notes, is_alone=len(paths) == 1) for each in paths]
    names = _chosen_channels(records, wanted, notes)
    chosen = [[record.channels[name] for name in names] for record in records]
    rate = max(channel.rate for channels in chosen for channel in channels)
    slower = []
    for name, (first, *others) in zip(names, zip(*chosen, strict=True), strict=True):
        slower += [quoted(name)] * any(channel.rate < rate for channel in (first, *others))
        for path, other in zip(paths[1:], others, strict=True):
            if other.unit != first.unit:
                raise ValueError(
                    f"{quoted(name)} is in {first.unit} in {paths[0].name}, but in {other.unit} in "
                    f"{path.name}. Leave it out with {spell('value_columns', 'NAME,NAME')}."
                )
    if slower:
        notes.append(f"{listed(slower)} interpolated to {rate:g} steps a second")
    lengths = np.array([round(max(c.n_steps / c.rate for c in each) * rate) for each in chosen])
    check_values(lengths.sum() * len(names))
    X = [_joined(channels, rate, n) for channels, n in zip(chosen, lengths, strict=True)]
    times = TimeAxes.from_rate(lengths, rate)
    if all(record.start for record in records):
        starts = np.array([record.start for record in records], "datetime64[us]")
        times = TimeAxes(starts.view(np.int64), lengths, 1e6 / rate, "us")
    stems = [each.stem for each in paths]
    ids = stems if len(set(stems)) == len(stems) else [each.name for each in paths]
    data = SeriesData(X[0][None] if len(X) == 1 else X, np.array(ids, object), names, times=times)
    data.units = [channel.unit for channel in chosen[0]]
    _add_marks(data, records, rate, notes)
    notes[:] = dict.fromkeys(notes)
    return data


def records_at(path: Path) -> list[Path]:
    """The EDF files or WFDB headers that a file or a folder stands for, if any."""
    named = path.with_suffix(_WFDB) if path.suffix in _WFDB_PARTS else path
    paths = sorted(path.glob("[!.]*")) if path.is_dir() else [named]
    return [each for each in paths if each.suffix.lower() in (_WFDB, *_EDF) and each.is_file()]


def _open(path: Path, notes: list[str], is_alone: bool) -> _Record:
    is_edf = path.suffix.lower() in _EDF
    kind, library, read = ("EDF", "edfio", _edf) if is_edf else ("WFDB", "wfdb", _wfdb)
    try:
        module = import_module(library)
    except ImportError:
        fix = 'Run pip install "datc[signals]".'
        raise ValueError(f"Reading {kind} needs the package {library}. {fix}") from None
    subject = "It" if is_alone else path.name
    try:
        record = read(module, path, notes)
    except FileNotFoundError as error:
        missing = Path(error.filename or "its signal file").name
        raise ValueError(f"{subject} needs {missing}. Put that file beside it.") from None
    except (ValueError, LookupError, ArithmeticError, TypeError, UnboundLocalError) as error:
        raise ValueError(f"{subject} cannot be read as {kind}: {error}") from None
    if not any(channel.n_steps for channel in record.channels.values()):
        raise ValueError(f"{subject} holds no signals. Pass the recording that it describes.")
    return record


def _wfdb(wfdb: Any, path: Path, notes: list[str]) -> _Record:
    header = wfdb.read_header(path)
    check_values((header.n_frames or 0) * header.n_signals)
    if not header.n_signals:
        return _Record({}, None, None)
    record = wfdb.read_record(path, layout="uniform", resolution=32)
    about, values = record.metadata, record.signals.values.T
    channels = [
        _Channel(signal.units, about.fs, len(row), row.view)
        for signal, row in zip(about.signals, values, strict=True)
    ]
    day, clock = about.base_date, about.base_time
    start = None if day is None or clock is None else datetime.datetime.combine(day, clock)
    marks = None
    if (beside := path.with_suffix(".atr")).is_file():
        found = wfdb.read_annotations(beside, label_fields=["symbol", "label_store"])
        # Remarks on the rhythm and the noise would each get a window, as if they were beats.
        kept = np.isin(found.label_store, np.flatnonzero(wfdb.io.annotation.is_qrs))
        if kept.any() and not kept.all():
            notes.append("annotations other than beats left out")
        kept |= ~kept.any()
        onsets = found.sample / (found.fs or about.fs)
        marks = [(onsets[row], 0.0, found.symbol[row]) for row in np.flatnonzero(kept)]
    return _Record(_by_name([signal.name for signal in about.signals], channels), start, marks)


def _edf(edfio: Any, path: Path, notes: list[str]) -> _Record:
    read = edfio.read_bdf if path.suffix.lower() == ".bdf" else edfio.read_edf
    edf = read(path, header_encoding="latin-1")  # for the µ of µV
    if edf.signals and not edf.is_continuous:
        raise ValueError("it has breaks (EDF+D). Export it as continuous, or a file for each part.")
    channels = [
        _Channel(
            signal.physical_dimension or None,
            signal.sampling_frequency,
            signal.samples_per_data_record * edf.num_data_records,
            lambda signal=signal: signal.data,  # type: ignore[misc]
        )
        for signal in edf.signals
    ]
    try:
        start = None if edf.startdate == _NO_DATE else edf.startdatetime
    except edfio.AnonymizedDateError:
        start = None
    marks = [(each.onset, each.duration or 0.0, each.text) for each in edf.annotations]
    return _Record(_by_name(edf.labels, channels), start, marks or None)


def _by_name(names: Sequence[str | None], channels: list[_Channel]) -> dict[str, _Channel]:
    """Names that are missing or repeated get the channel's number."""
    defaults = channel_names(len(names))
    return {
        (f"{name} {at + 1}" if names.count(name) > 1 else name) if name else defaults[at]: channel
        for at, (name, channel) in enumerate(zip(names, channels, strict=True))
    }


def _chosen_channels(records: list[_Record], given: Any, notes: list[str]) -> list[str]:
    every = list(dict.fromkeys(name for record in records for name in record.channels))
    names = [name for name in every if all(name in record.channels for record in records)]
    if not names:
        raise ValueError("Its records have no channel in common. Read them one at a time.")
    if given is not None:
        return list(dict.fromkeys(names[at] for at in positions_of(given, names, "channel")))
    if others := [quoted(name) for name in every if name not in names]:
        notes.append(f"left out {listed(others)}, which some records lack")
    return names


def _joined(channels: list[_Channel], rate: float, n_steps: int) -> np.ndarray:
    joined = np.empty((len(channels), n_steps), np.float32)
    for row, channel in zip(joined, channels, strict=True):
        values = channel.values()
        if channel.rate < rate:
            own_steps = np.arange(n_steps) * (channel.rate / rate)
            values = np.interp(own_steps, np.arange(len(values)), values)
        row[:] = values
    return joined


def _add_marks(data: SeriesData, records: list[_Record], rate: float, notes: list[str]) -> None:
    """Every annotation is an event. Those that last also label their steps."""
    if all(record.marks is None for record in records):
        return
    every = [record.marks or [] for record in records]
    labels = sorted({label for marks in every for _, length, label in marks if length > 0})
    data.annotations, codes = [], []
    for marks, n_steps in zip(every, data.lengths, strict=True):
        onsets, lengths, texts = np.array(marks, object).reshape(-1, 3).T
        steps, stops = np.rint(np.array([onsets, onsets + lengths], float) * rate).astype(np.int64)
        inside = (steps >= 0) & (steps < n_steps)
        data.annotations.append(Annotations(steps[inside], texts[inside]))
        codes.append(np.full(n_steps if labels else 0, -1, np.int32))
        for row in np.flatnonzero(lengths > 0):
            codes[-1][max(0, steps[row]) : max(0, stops[row])] = labels.index(texts[row])
    data.step_labels = (codes, np.array(labels, object)) if labels else None
    notes.append(counted(sum(len(each.steps) for each in data.annotations), "annotation"))
