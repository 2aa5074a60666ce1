"""Recordings whose channels have their own rates and units, joined as one set of series."""

import datetime
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from datc._support.wording import counted, listed, quoted, spell
from datc.data.limits import check_values
from datc.data.marks import Mark, add_marks, marks_of
from datc.data.series import SeriesData, channel_names, stack
from datc.data.times import TimeAxes
from datc.readers.options import ColumnNames, positions_of


class Channel(NamedTuple):
    unit: str | None
    rate: float | None
    n_steps: int
    values: Callable[[], np.ndarray]  # called only if the channel is wanted


@dataclass
class Record:
    channels: dict[str, Channel]
    start: datetime.datetime | None = None
    marks: list[Mark] = field(default_factory=list)
    label: Any = None


def by_name(names: Sequence[str | None], channels: list[Channel]) -> dict[str, Channel]:
    """Names that are missing or repeated get the channel's number."""
    defaults = channel_names(len(names))
    return {
        (f"{name} {at + 1}" if names.count(name) > 1 else name) if name else defaults[at]: channel
        for at, (name, channel) in enumerate(zip(names, channels, strict=True))
    }


def record_of(data: SeriesData) -> Record:
    """The one series of a file in a folder."""
    if len(data) > 1:
        raise ValueError("It holds several series. Read it alone, or save a file for each.")
    times, units = data.times, data.units or [None] * len(data.channels)
    rate = times.rate if times else None
    rows = zip(units, data.X[0], strict=True)
    channels = [Channel(unit, rate, len(row), row.view) for unit, row in rows]
    record = Record(by_name(data.channels, channels), label=None if data.y is None else data.y[0])
    record.start = times.at(0, 0).item() if times and times.unit == "us" else None
    record.marks = marks_of(data, 0, rate or 1)
    return record


def join(by_id: dict[str, Record], wanted: ColumnNames | None, notes: list[str]) -> SeriesData:
    """A series for each record, with the channels that all of them have, at the highest rate."""
    ids, records = list(by_id), list(by_id.values())
    if not set.intersection(*(set(record.channels) for record in records)):
        records = [*map(_without_numbers, records)]
    names = _chosen_channels(records, wanted, notes)
    chosen = [[record.channels[name] for name in names] for record in records]
    _check_alike(chosen, names, ids)
    has_rate = chosen[0][0].rate is not None
    rate = max(channel.rate or 1 for channels in chosen for channel in channels)
    columns = zip(names, zip(*chosen, strict=True), strict=True)
    if slower := [quoted(name) for name, each in columns if any(_is_slower(c, rate) for c in each)]:
        notes.append(f"{listed(slower)} interpolated to {rate:g} steps a second")
    lengths = np.array([max(_n_steps(channel, rate) for channel in each) for each in chosen])
    check_values(lengths.sum() * len(names))
    X = [_joined(channels, rate, n) for channels, n in zip(chosen, lengths, strict=True)]
    data = SeriesData(X[0][None] if len(X) == 1 else stack(X), np.array(ids, object), names)
    if has_rate and all(record.start for record in records):
        starts = np.array([record.start for record in records], "datetime64[us]")
        data.times = TimeAxes(starts.view(np.int64), lengths, 1e6 / rate, "us", has_epochs=True)
    elif has_rate:
        data.times = TimeAxes.from_rate(lengths, rate)
    if any(units := [channel.unit for channel in chosen[0]]):
        data.units = units
    if any(record.label is not None for record in records):
        data.y = np.array([record.label for record in records], object)
    add_marks(data, [record.marks for record in records], rate)
    if n_marks := sum(len(record.marks) for record in records):
        notes.append(counted(n_marks, "annotation"))
    notes[:] = dict.fromkeys(notes)
    return data


def _without_numbers(record: Record) -> Record:
    """A channel's name may hold its file's number, as X097_DE does. A lone one may have any."""
    names = [re.sub(r"\d+", "", name) for name in record.channels]
    channels = list(record.channels.values())
    return replace(record, channels=by_name(names if names[1:] else [None], channels))


def _chosen_channels(records: list[Record], given: Any, notes: list[str]) -> list[str]:
    every = list(dict.fromkeys(name for record in records for name in record.channels))
    names = [name for name in every if all(name in record.channels for record in records)]
    if not names:
        raise ValueError("Its records have no channel in common. Read them one at a time.")
    if given is not None:
        return list(dict.fromkeys(names[at] for at in positions_of(given, names, "channel")))
    if others := [quoted(name) for name in every if name not in names]:
        notes.append(f"left out {listed(others)}, which some records lack")
    return names


def _check_alike(chosen: list[list[Channel]], names: list[str], ids: list[str]) -> None:
    fix = f"Leave it out with {spell('value_columns', 'NAME,NAME')}."
    for id_, channels in zip(ids, chosen, strict=True):
        for name, first, other in zip(names, chosen[0], channels, strict=True):
            if other.unit != first.unit:
                raise ValueError(
                    f"{quoted(name)} is in {first.unit} in {ids[0]}, but in {other.unit} in "
                    f"{id_}. {fix}"
                )
            if (other.rate is None) != (chosen[0][0].rate is None):
                raise ValueError(
                    f"Of {quoted(names[0])} in {ids[0]} and {quoted(name)} in {id_}, only one has "
                    f"a sampling rate. {fix}"
                )


def _is_slower(channel: Channel, rate: float) -> bool:
    return (channel.rate or 1) < rate * (1 - 1e-9)


def _n_steps(channel: Channel, rate: float) -> int:
    return round(channel.n_steps * rate / (channel.rate or 1))


def _joined(channels: list[Channel], rate: float, n_steps: int) -> np.ndarray:
    joined = np.empty((len(channels), n_steps), np.float32)
    for row, channel in zip(joined, channels, strict=True):
        values, length = channel.values(), _n_steps(channel, rate)
        if _is_slower(channel, rate):
            own_steps = np.arange(length) * ((channel.rate or 1) / rate)
            values = np.interp(own_steps, np.arange(len(values)), values)
        row[:length], row[length:] = values, np.nan
    return joined
