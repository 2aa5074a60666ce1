"""`read_series`: choose the reader, cut the windows and say what was done."""

import inspect
import math
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from datc._support.wording import counted, listed, quoted, spell
from datc.data.limits import check_padding
from datc.data.series import SeriesData, channel_names
from datc.data.unmarked import UNMARKED
from datc.readers.archives import read_archive
from datc.readers.arrays import read_npy, read_npz
from datc.readers.assembly import read_table
from datc.readers.containers import CONTAINERS
from datc.readers.folder import read_folder
from datc.readers.options import CUTTING, ColumnName, ColumnNames, ReadOptions
from datc.readers.origin import Origin
from datc.readers.refusals import errors_naming
from datc.readers.signals import is_signal, read_signal
from datc.readers.text import format_suffix
from datc.windows.intervals import with_rate

_PIECE_VALUES = 2**20
_READERS = {".npy": read_npy, ".npz": read_npz, **CONTAINERS}
_READERS |= dict.fromkeys((".ts", ".arff", ".tsf"), read_archive)


def read_series(
    path: str | os.PathLike[str],
    *,
    layout: str | None = None,
    id_column: ColumnNames | None = None,
    time_column: ColumnNames | None = None,
    value_columns: ColumnNames | None = None,
    label_column: ColumnName | None = None,
    source_column: ColumnName | None = None,
    missing: str | float | Sequence[str | float] | None = None,
    window: int | str | Sequence[int | str] | None = None,
    stride: int | str | None = None,
    at: Any = None,
    rate: float | None = None,
    min_coverage: float | None = None,
    step: float | str | None = None,
    align: str | None = None,
    repeats: str | None = None,
    day_first: bool | None = None,
    timezone: str | None = None,
    sheet: str | int | None = None,
    header: bool | None = None,
    skip_rows: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    like: Mapping[str, Any] | None = None,
    quiet: bool = False,
) -> SeriesData:
    """Read time series from a file or a folder, and say on stderr how it was read.

    Whatever an option leaves open is detected. Where a file is ambiguous, the error names the
    option that settles it. :doc:`/files` lists the formats and explains each option.

    Parameters
    ----------
    path : str or path-like
        A table, an array, a file of the archives, a signal, or a folder with a file per series.
    layout : {"rows", "columns", "long"}, optional
        A row per series, a column per series, or a row per reading.
    id_column, time_column, value_columns, label_column : str, int or list, optional
        Columns by name, in any letter case, or by position from 1.
    source_column : str or int, optional
        The subject, machine or meter that each series came from. By default, a column that is
        named like one and is constant within each series.
    missing : str, float or list, optional
        Further words or numbers that stand for a gap. ``"none"`` keeps codes such as -9999.
    window, stride, at, rate, min_coverage : optional
        Cut each series into windows, as `cut_windows` does.
    step, align, repeats, day_first, timezone : optional
        How times are read and put on an evenly spaced grid.
    sheet, header, skip_rows, separator, decimal, encoding : optional
        Where the table is, and the form of a text file.
    like : dict, optional
        The ``reading`` of another file or the ``reading_`` of a model. Its choices stand in for
        options that are not given, as far as they fit this file.
    quiet : bool, default=False
        Leave it to the caller to show ``description``.

    Returns
    -------
    SeriesData
        The values ``X`` with their ids, labels, channels and times, to pass to a model as it is.

    Raises
    ------
    ValueError
        If the contents are wrong, ambiguous or past a limit of size.
    OSError
        If the file cannot be opened.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "meters.csv")
    ...     _ = path.write_text("meter,t,kwh\\n007,0,1.5\\n007,2,2.5\\n008,1,4\\n008,2,5\\n")
    ...     data = read_series(path, quiet=True)
    >>> data.ids.tolist(), data.X[:, 0].tolist()
    (['007', '008'], [[1.5, nan, 2.5], [nan, 4.0, 5.0]])
    """
    arguments: dict[str, Any] = locals() | {"path": Path(path).expanduser().absolute()}
    [data] = _pieces(ReadOptions(**arguments | {"path": path}), math.inf)
    data.origin = Origin(partial(read_series, **arguments))
    if not quiet:
        print(data.description, file=sys.stderr)
    return data


def read_pieces(path: str | os.PathLike[str], **options: Any) -> Iterator[SeriesData]:
    """Read a large table in pieces, with memory that does not grow with the number of series.

    It takes the options of `read_series`, and prints nothing. Each piece holds whole series, about
    a million values of them, in the file's order. Only tables and `.npy` are read bit by bit.
    """
    arguments = inspect.signature(read_series).bind(path, **options)
    arguments.apply_defaults()
    return _pieces(ReadOptions(**arguments.arguments), _PIECE_VALUES)


def _pieces(options: ReadOptions, size: float) -> Iterator[SeriesData]:
    path = Path(options.path).expanduser()
    path.stat()  # so that a missing file is an OSError in every format
    notes: list[str] = []
    with errors_naming(path.name or str(path)):
        for data in _split(_read(path, options, size, notes), size):
            data.reading = options.keywords() | data.reading
            if options.is_as_in_0_3 and data.times:
                data.times = replace(data.times, has_epochs=False)
            if options.cuts:
                from datc.windows.cutting import cut_windows  # slow to import

                cutting = {k: v for k, v in vars(options).items() if k in CUTTING and v is not None}
                data = cut_windows(data, **cutting)
            else:
                data = with_rate(data, options.rate)
            _check_lengths(data)
            said = _summary(data) + notes + [data.description] * options.cuts
            data.description = f"{path.name or path}: {'; '.join(said)}."
            yield data


def _read(path: Path, options: ReadOptions, size: float, notes: list[str]) -> Iterator[SeriesData]:
    if path.is_dir():
        yield read_folder(path, options, notes)
    elif not path.is_file():
        raise ValueError("It is a pipe or a device. Save its contents to a file first.")
    elif is_signal(path):
        yield read_signal(path, options, notes)
    elif reader := _READERS.get(format_suffix(path)):
        if ignored := [n for n in ("id_column", "time_column", "sheet") if getattr(options, n)]:
            notes.append(f"ignored {listed(ignored)}, as it is not a table")
        yield reader(path, options, notes)
    else:
        yield from read_table(path, options, size, notes)


def _split(wholes: Iterator[SeriesData], size: float) -> Iterator[SeriesData]:
    """What a reader gave whole, in pieces of about `size` values."""
    for data in wholes:
        count = math.ceil(len(data) / max(1, data.lengths.sum() * len(data.channels) // size))
        for first in range(0, len(data), count):
            yield data if count == len(data) else data.part(first, first + count)


def _check_lengths(data: SeriesData) -> None:
    """A list is cheap to hold, but a model pads every series to the longest."""
    if isinstance(data.X, list):
        sizes = np.array([series.size for series in data.X])
        longest, fix = quoted(str(data.ids[sizes.argmax()])), spell("window", "STEPS")
        cause = f"Series {longest} is far longer than the rest: remove it, or pass {fix}."
        check_padding(len(sizes) * int(sizes.max()), sizes.sum(), cause)


def _summary(data: SeriesData) -> list[str]:
    shortest, longest = int(data.lengths.min()), int(data.lengths.max())
    steps = counted(longest, "step")
    if shortest < longest:
        steps = f"{shortest:,} to {steps}"
    if data.times is not None and longest > 1:
        steps += f" of {data.times.describe_step()}"
    channels = counted(len(data.channels), "channel")
    if len(data.channels) > 1 and data.channels != channel_names(len(data.channels)):
        channels += f" ({listed([quoted(name) for name in data.channels])})"
    summary = [f"{len(data.ids):,} series, {channels}, {steps}"]
    # A memory-mapped file is not read until its values are needed.
    if not isinstance(X := (data.windows.source if data.windows else data).X, np.memmap):
        blocks = X if isinstance(X, list) else [X]
        if n_gaps := sum(np.count_nonzero(np.isnan(block)) for block in blocks):
            summary.append(counted(n_gaps, "missing value"))
        if (n_gaps or data.windows) and not data.has_values.all():
            summary.append(f"{np.count_nonzero(~data.has_values):,} series with no values")
    if data.windows and (n_sparse := np.count_nonzero(data.windows.sparse)):
        summary.append(f"{counted(n_sparse, 'window')} with too few values")
    if data.windows and data.windows.source.step_labels and data.y is not None:
        if n_between := np.count_nonzero(data.y.astype(object) == UNMARKED):
            summary.append(f"{counted(n_between, 'window')} between labels taken as {UNMARKED!r}")
        if n_unknown := np.count_nonzero(pd.isna(data.y) & data.usable):
            fix = "if only events are labelled, give the other readings a label too"
            summary.append(f"{counted(n_unknown, 'window')} with an unknown label ({fix})")
    return summary
