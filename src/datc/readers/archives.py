"""The .ts and .arff formats of the UCR and UEA archives, parsed by sktime."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from datc.data.series import SeriesData, channel_names, row_numbers, stack
from datc.readers.assembly import from_long
from datc.readers.loading import Texts
from datc.readers.options import Options
from datc.readers.readings import Readings
from datc.readers.result import as_labels
from datc.readers.stamps import Stamps
from datc.readers.text import TextFile, format_suffix


def read_archive(path: Path, scratch: Path, options: Options, notes: list[str]) -> SeriesData:
    suffix = format_suffix(path)
    with TextFile(path, options, notes).open() as file:
        lines = [text for line in file if (text := line.strip()) and text[0] not in "%#"]
    start = next((i + 1 for i, line in enumerate(lines) if line.lower() == "@data"), len(lines))
    if start == len(lines):
        raise ValueError(f"It has no series after an @data line, as a {suffix} file must.")
    header = "\n".join(lines[:start]).lower()
    if suffix == ".ts":
        has_labels = bool(re.search(r"^@(class|target)label\s+true", header, re.M))
    else:
        has_labels = bool(re.search(r"^@attribute.*(\}|\sstring)\n@data", header, re.M))
    # sktime reads only plain UTF-8 under its own suffix, and no comments among the data.
    copy = scratch / f"series{suffix}"
    copy.write_text("\n".join(lines), encoding="utf-8")
    cases = _parse(copy, has_labels)

    # Taken from the lines, because sktime puts labels in lower case.
    separator = ":" if suffix == ".ts" else ","
    labels = [line.rpartition(separator)[2].strip(" '\"") for line in lines[start:]]
    channels = channel_names(len(cases[0]))
    if re.search(r"^@timestamps\s+true", header, re.M):
        data = from_long(_stamped(cases), channels, options, notes)
    else:
        data = SeriesData(stack([_joined(c) for c in cases]), row_numbers(len(cases)), channels)
    if has_labels:
        data.y = as_labels(labels)
        notes.append("labels from the end of each row")
    return data


def _parse(path: Path, has_labels: bool) -> list[list[pd.Series]]:
    """The channels of each series."""
    from sktime.datasets import load_from_arff_to_dataframe, load_from_tsfile_to_dataframe

    try:
        if path.suffix == ".ts":
            loaded = load_from_tsfile_to_dataframe(str(path))
        else:
            loaded = load_from_arff_to_dataframe(str(path), has_class_labels=has_labels)
    except (OSError, ValueError, TypeError, IndexError) as error:
        raise ValueError(f"It is not a valid {path.suffix} file ({error}). Correct it.") from None
    frame = loaded[0] if isinstance(loaded, tuple) else loaded
    return frame.to_numpy().tolist()


def _joined(channels: list[pd.Series]) -> np.ndarray:
    """The channels as one array, without the NaN that pads them all."""
    joined = np.full((len(channels), max(map(len, channels))), np.nan)
    for row, channel in zip(joined, channels, strict=True):
        row[: len(channel)] = channel.to_numpy(float)
    return joined[:, : joined.shape[1] - int(np.isnan(joined).all(axis=0)[::-1].argmin())]


def _stamped(cases: list[list[pd.Series]]) -> Readings:
    frames = [pd.concat(channels, axis=1, sort=True) for channels in cases]
    long = pd.concat(frames)
    series = np.repeat(np.arange(len(frames)), [len(frame) for frame in frames])
    has_dates = isinstance(long.index, pd.DatetimeIndex)
    return Readings(
        long.to_numpy(float),
        Stamps(long.index.to_numpy("datetime64[us]" if has_dates else float)),
        Texts(series, row_numbers(len(frames))),
        None,
        lambda row: f"series {series[row]}",
        lambda row: (f"Series {series[row]}", str(long.index[row])),
    )
