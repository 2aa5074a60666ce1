"""WFDB records and EDF files, read by their own libraries."""

import datetime
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from datc.data.axes import TimeAxes
from datc.data.limits import check_values
from datc.data.series import Annotations, SeriesData, channel_names
from datc.data.wording import counted, listed, quoted, spell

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


def is_signal_file(path: Path) -> bool:
    """Whether it is a WFDB record, any of its files, an EDF file, or a folder of such."""
    return bool(_records_at(path))


def read_signals(
    path: Path, value_columns: str | int | Sequence[str | int] | None, notes: list[str]
) -> SeriesData:
    """A series for each record, with the channels that all of them have."""
    paths = _records_at(path)
    records = [_open(each, notes, is_alone=len(paths) == 1) for each in paths]
    names = _chosen_channels(records, value_columns, notes)
    rate = _common_rate(paths, records, names, notes)
    spans = [max(r.channels[n].n_steps / r.channels[n].rate for n in names) for r in records]
    lengths = np.rint(np.multiply(spans, rate)).astype(np.int64)
    check_values(lengths.sum() * len(names))
    X = [_joined(record, names, rate, n) for record, n in zip(records, lengths, strict=True)]
    times = TimeAxes.from_rate(lengths, rate)
    if all(record.start for record in records):
        starts = np.array([record.start for record in records], "datetime64[us]")
        times = TimeAxes(starts.view(np.int64), lengths, 1e6 / rate, "us")
    stems = [each.stem for each in paths]
    ids = stems if len(set(stems)) == len(stems) else [each.name for each in paths]
    data = SeriesData(X[0][None] if len(X) == 1 else X, np.array(ids, object), names, times=times)
    data.units = [records[0].channels[name].unit for name in names]
    _add_marks(data, records, rate, notes)
    notes[:] = dict.fromkeys(notes)
    return data


def _records_at(path: Path) -> list[Path]:
    if path.is_dir():
        files = (each for each in sorted(path.iterdir()) if not each.name.startswith("."))
        return [each for each in files if each.suffix.lower() in (_WFDB, *_EDF)]
    if path.suffix in _WFDB_PARTS and path.with_suffix(_WFDB).is_file():
        return [path.with_suffix(_WFDB)]
    return [path] if path.suffix.lower() in (_WFDB, *_EDF) else []


def _open(path: Path, notes: list[str], is_alone: bool) -> _Record:
    is_edf = path.suffix.lower() in _EDF
    kind, library, read = ("EDF", "edfio", _edf) if is_edf else ("WFDB", "wfdb", _wfdb)
    try:
        module = import_module(library)
    except ImportError:
        raise ValueError(
            f'Reading {kind} needs the package {library}. Run pip install "datc[signals]".'
        ) from None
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
    start = None
    if about.base_date is not None and about.base_time is not None:
        start = datetime.datetime.combine(about.base_date, about.base_time)
    marks = None
    if (beside := path.with_suffix(".atr")).is_file():
        found = wfdb.read_annotations(beside, label_fields=["symbol", "label_store"])
        # Remarks on the rhythm and the noise would each get a window, as if they were beats.
        kept = np.isin(found.label_store, np.flatnonzero(wfdb.io.annotation.is_qrs))
        if kept.any() and not kept.all():
            notes.append("annotations other than beats left out")
        rows = np.flatnonzero(kept | ~kept.any())
        marks = [
            (found.sample[row] / (found.fs or about.fs), 0.0, found.symbol[row]) for row in rows
        ]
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
    if given is None:
        if others := [quoted(name) for name in every if name not in names]:
            notes.append(f"left out {listed(others)}, which some records lack")
        return names
    known = {str(at + 1): name for at, name in enumerate(names)}
    known |= {name.casefold(): name for name in names}
    is_joined = isinstance(given, str) and given.casefold() not in known
    wanted = [str(each).strip() for each in (given.split(",") if is_joined else np.ravel(given))]
    if unknown := [each for each in wanted if each.casefold() not in known]:
        raise ValueError(
            f"It has no channel {quoted(unknown[0])}. Choose from "
            f"{listed([quoted(name) for name in names], 30)}."
        )
    return list(dict.fromkeys(known[each.casefold()] for each in wanted))


def _common_rate(
    paths: list[Path], records: list[_Record], names: list[str], notes: list[str]
) -> float:
    for name in names:
        units = [record.channels[name].unit for record in records]
        if others := [(p, unit) for p, unit in zip(paths, units, strict=True) if unit != units[0]]:
            raise ValueError(
                f"{quoted(name)} is in {units[0]} in {paths[0].name}, but in {others[0][1]} in "
                f"{others[0][0].name}. Leave it out with {spell('value_columns', 'NAME,NAME')}."
            )
    rates = {name: [record.channels[name].rate for record in records] for name in names}
    rate = max(map(max, rates.values()))
    if slower := [quoted(name) for name in names if min(rates[name]) < rate]:
        notes.append(f"{listed(slower)} interpolated to {rate:g} steps a second")
    return rate


def _joined(record: _Record, names: list[str], rate: float, n_steps: int) -> np.ndarray:
    joined = np.empty((len(names), n_steps), np.float32)
    for row, channel in zip(joined, (record.channels[name] for name in names), strict=True):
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
    tables = [pd.DataFrame(r.marks or [], columns=["onset", "length", "label"]) for r in records]
    lasting = [table[table["length"] > 0] for table in tables]
    labels = pd.Index(sorted({label for table in lasting for label in table["label"]}))
    data.annotations, codes = [], []
    for table, spans, n_steps in zip(tables, lasting, data.lengths, strict=True):
        steps = np.rint(table["onset"].to_numpy(float) * rate).astype(np.int64)
        inside = (steps >= 0) & (steps < n_steps)
        data.annotations.append(Annotations(steps[inside], table["label"].to_numpy(object)[inside]))
        codes.append(np.full(n_steps if len(labels) else 0, -1, np.int32))
        for onset, length, label in spans.itertuples(index=False):
            first, stop = (max(0, round(time * rate)) for time in (onset, onset + length))
            codes[-1][first:stop] = labels.get_loc(label)
    if len(labels):
        data.step_labels = codes, labels.to_numpy(object)
    notes.append(counted(sum(len(each.steps) for each in data.annotations), "annotation"))
