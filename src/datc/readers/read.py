"""`read_series`: choose the reader, cut the windows and say what was done."""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from datc.data.limits import check_padding
from datc.data.series import SeriesData, channel_names
from datc.data.spans import parse_span
from datc.data.windows import cut_windows
from datc.data.wording import counted, listed, quoted, spell
from datc.readers.archives import read_archive
from datc.readers.arrays import read_npy, read_npz
from datc.readers.assembly import assemble
from datc.readers.folder import read_folder
from datc.readers.options import ColumnName, ColumnNames, Options
from datc.readers.signals import is_signal_file, read_signals
from datc.readers.sources import errors_naming, open_table
from datc.readers.table import connect
from datc.readers.text import format_suffix

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


def read_series(
    path: str | os.PathLike[str],
    *,
    layout: str | None = None,
    id_column: ColumnNames | None = None,
    time_column: ColumnNames | None = None,
    value_columns: ColumnNames | None = None,
    label_column: ColumnName | None = None,
    window: int | str | None = None,
    min_coverage: float = 0.5,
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
    quiet: bool = False,
) -> SeriesData:
    """Read time series from a file or a folder, and say on stderr how it was read.

    Whatever an option leaves open is detected. Where a file is ambiguous, the error names the
    option that settles it. Columns are given by name, in any letter case, or by position from 1;
    several as a list or as ``"a,b"``.

    Parameters
    ----------
    path : str or path-like
        Delimited text, ``.ts`` or ``.arff`` (each plain or ``.gz``), an Excel workbook, Parquet,
        ``.npy``, ``.npz``, or a folder with a file per series.
    layout : {"rows", "columns", "long"}, optional
        A row per series, a column per series, or a row per reading.
    id_column : str, int or list, optional
        The column of ids. Several are joined with ``/``.
    time_column : str, int or list, optional
        The column of times, or a column of dates and one of times of day.
    value_columns : str, int or list, optional
        The columns of values. In a long table each is a channel.
    label_column : str or int, optional
        The column of labels, which become ``y``.
    window : int or str, optional
        Cut each series into windows of so many steps, or by the calendar: ``"6h"``, ``"1D"``,
        ``"1W"``, ``"1M"``, ``"1Y"``.
    min_coverage : float, default=0.5
        A window is not ``usable`` with less than this share of the values in the fullest window
        of its series. That sets aside the stubs at a recording's ends and around an outage.
    step : float or str, optional
        The spacing of the time grid, such as ``"15min"``. Readings within a step are averaged.
    align : {"time", "start", "order"}, optional
        Put all series on one axis, start each at its own first time, or only sort the readings
        and ignore their spacing. By default, series that overlap in time share an axis.
    repeats : {"mean"}, optional
        Average the readings of a series that have the same time, instead of refusing them.
    day_first : bool, optional
        Whether 01/02/2024 is the first of February.
    timezone : str, optional
        The zone whose days and clock changes apply, such as ``"Europe/Paris"``.
    sheet : str or int, optional
        A workbook's sheet, by name or by position from 1.
    header : bool, optional
        Whether the table's first row names its columns.
    skip_rows : int, optional
        The number of rows above the table.
    separator : str, optional
        The character between cells, ``"tab"`` or ``"space"``.
    decimal : {".", ","}, optional
        The decimal mark.
    encoding : str, optional
        The encoding of a text file.
    quiet : bool, default=False
        Leave it to the caller to show ``description``.

    Returns
    -------
    SeriesData
        ``X``, ``y``, ``ids``, ``channels``, ``times``, ``usable`` and ``description``.
        Its ``only_usable()`` leaves out the series that a model cannot judge.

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
    options = Options(
        layout=layout,
        id_column=id_column,
        time_column=time_column,
        value_columns=value_columns,
        label_column=label_column,
        header=header,
        skip_rows=skip_rows,
        separator=_SEPARATOR_NAMES.get(separator or "", separator),
        decimal=decimal,
        encoding=encoding,
        sheet=sheet,
        day_first=day_first,
        timezone=timezone,
        step=parse_span("step", step),
        align=align,
        repeats=repeats,
        window=parse_span("window", window),
        min_coverage=min_coverage,
    )
    path = Path(path).expanduser()
    path.stat()  # so that a missing file is an OSError in every format
    notes: list[str] = []
    with errors_naming(path.name or str(path)):
        if not (path.is_file() or path.is_dir()):
            raise ValueError("It is a pipe or a device. Save its contents to a file first.")
        data = _read(path, options, notes)
        if options.window is not None:
            data = cut_windows(data, window, min_coverage=min_coverage)
            notes.append(data.description)
        _check_lengths(data)
    data.description = f"{path.name or path}: {'; '.join(_summary(data) + notes)}."
    if not quiet:
        print(data.description, file=sys.stderr)
    return data


def _read(path: Path, options: Options, notes: list[str]) -> SeriesData:
    if is_signal_file(path):
        return read_signals(path, options.value_columns, notes)
    is_array = path.is_file() and path.suffix.lower() in (".npy", ".npz")
    is_archive = path.is_file() and format_suffix(path) in (".ts", ".arff")
    # These formats have one place for labels, so whatever name is given means that.
    ignored = [name for name in options.column_options if name != "label_column"]
    if (is_array or is_archive) and ignored:
        notes.append(f"ignored {listed(ignored)}, as it is not a table")
    if is_array:
        return (read_npy if path.suffix.lower() == ".npy" else read_npz)(path, options, notes)
    with TemporaryDirectory(prefix="datc-") as name, connect() as connection:
        scratch = Path(name)
        if path.is_dir():
            return read_folder(path, scratch, options, connection, notes)
        if is_archive:
            return read_archive(path, scratch, options, notes)
        table = open_table(path, scratch, options, connection, notes)
        return assemble(table, options, connection, notes)


def _check_lengths(data: SeriesData) -> None:
    """A list is cheap to hold, but a model pads every series to the longest."""
    if isinstance(data.X, list):
        sizes = np.array([series.size for series in data.X])
        check_padding(
            len(sizes) * int(sizes.max()),
            sizes.sum(),
            f"Series {quoted(str(data.ids[sizes.argmax()]))} is far longer than the rest: "
            f"remove it, or pass {spell('window', 'STEPS')}.",
        )


def _summary(data: SeriesData) -> list[str]:
    shapes = [series.shape for series in data.X] if isinstance(data.X, list) else [data.X.shape]
    shortest, longest = (extreme(shape[-1] for shape in shapes) for extreme in (min, max))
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
    if not isinstance(data.X, np.memmap):
        blocks = data.X if isinstance(data.X, list) else [data.X]
        if n_gaps := sum(np.count_nonzero(np.isnan(block)) for block in blocks):
            summary.append(counted(n_gaps, "missing value"))
        if n_gaps and not data.has_values.all():
            summary.append(f"{np.count_nonzero(~data.has_values):,} series with no values")
    if data.windows and (n_sparse := np.count_nonzero(data.windows.sparse)):
        summary.append(f"{counted(n_sparse, 'window')} with too few values")
    return summary
