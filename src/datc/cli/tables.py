"""The tables of labels and of stretches, safe to open in a spreadsheet."""

import csv
import pickle
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np

from datc._support.output import scratch_beside, spreadsheet_text
from datc.data.times import TimeAxes
from datc.plots.grouping import Grouping

Columns = dict[str, np.ndarray]

_ROWS_AT_ONCE = 2**16
_EMPTY = np.array(None)
_LABEL_COLUMNS = ("id", "cluster", "confidence")
_SEGMENT_COLUMNS = ("recording", "start", "end", "cluster", "name", "confidence")


def label_columns(grouping: Grouping) -> Columns:
    """A row for every series. None is an empty cell."""
    data, labels, apart = grouping.data, grouping.labels, grouping.set_apart
    assert data is not None
    names = np.array([*grouping.names, None], object)  # so that -1 has none
    windows, nothing = data.windows, np.broadcast_to(_EMPTY, len(data))
    times: Any = partial(_cells, has_fractions=_has_fractions(data.times))
    columns = {
        "id": data.ids,
        "cluster": np.where(labels >= 0, labels, _EMPTY),
        "confidence": np.where(labels >= 0, grouping.confidence.astype(float).round(4), _EMPTY),
        "name": names[labels],
        "recording": windows.recordings if windows else nothing,
        "start": times(grouping.starts) if windows else nothing,
        "event": times(grouping.events) if windows and windows.around_events else nothing,
        "reason": grouping.reasons,
        "nearest_cluster": np.where(apart, grouping.nearest, _EMPTY),
        "nearest_name": np.where(apart, names[grouping.nearest], _EMPTY),
        "unfamiliar": np.where(grouping.unfamiliar & (labels >= 0), "yes", _EMPTY),
    }
    for name, column in () if data.metadata is None else data.metadata.items():
        title = f"{name} (input)" if name in (*columns, "file") else str(name)
        columns[title] = column.to_numpy(object, na_value=None)
    return columns


def segment_columns(grouping: Grouping) -> Columns:
    """A row for every stretch of a recording that is in one cluster."""
    data, names = grouping.data, dict(enumerate(grouping.names))
    table = grouping.segments.table(names)
    table["confidence"] = table["confidence"].round(4)
    assert data is not None
    return {name: _cells(table[name].to_numpy(), _has_fractions(data.times)) for name in table}


def _has_fractions(times: TimeAxes | None) -> bool:
    return times is not None and times.step % 10**6 > 0


def _cells(column: np.ndarray, has_fractions: bool) -> np.ndarray:
    if column.dtype.kind == "M":  # with a space, which a spreadsheet takes for a time
        times = np.datetime_as_string(column, "us" if has_fractions else "s")
        return np.array([time.replace("T", " ") for time in times.tolist()], object)
    return column.round(6) if column.dtype.kind == "f" else column


class CsvTable:
    """Rows that come in parts, and wait in a scratch file until all are there.

    Only then is it known which columns hold anything, and what the text in them asks for.
    """

    def __init__(self, scratch: IO[bytes], always: Collection[str]) -> None:
        self._scratch, self._always = scratch, always
        self._n_parts, self._filled = 0, dict[str, bool]()
        self._is_ascii, self._has_separators = True, False

    def add(self, columns: Columns, file: Path | None = None) -> None:
        """`file` gets a column, and marks the rows for `write` to leave them out."""
        n_rows, source = len(columns["cluster"]), np.array(file and str(file), object)
        columns = columns | {"file": np.broadcast_to(source, n_rows)}
        for start in range(0, max(n_rows, 1), _ROWS_AT_ONCE):
            part = {
                name: self._noted(name, column[start : start + _ROWS_AT_ONCE].tolist())
                for name, column in columns.items()
            }
            pickle.dump((file, part), self._scratch)
            self._n_parts += 1

    def write(self, path: Path, without: Collection[Path] = ()) -> None:
        header = [name for name, filled in self._filled.items() if filled or name in self._always]
        # Excel needs the mark to see UTF-8, and in many countries it ends a bare cell at a ";".
        encoding = "utf-8" if self._is_ascii else "utf-8-sig"
        quoting: Any = csv.QUOTE_NONNUMERIC if self._has_separators else csv.QUOTE_MINIMAL
        with path.open("w", encoding=encoding, errors="backslashreplace", newline="") as file:
            csv.writer(file).writerow(map(spreadsheet_text, header))
            self._scratch.seek(0)
            for _ in range(self._n_parts):
                source, part = pickle.load(self._scratch)
                if source not in without:
                    empty = [None] * len(part["cluster"])  # for another file's metadata
                    rows = zip(*(part.get(name, empty) for name in header), strict=True)
                    csv.writer(file, quoting=quoting).writerows(rows)

    def _noted(self, name: str, cells: list[Any]) -> list[Any]:
        self._filled[name] = self._filled.get(name, False) or cells.count(None) < len(cells)
        texts = {cell: spreadsheet_text(cell) for cell in set(cells) if isinstance(cell, str)}
        joined = "".join(texts)
        self._is_ascii &= (name + joined).isascii()
        self._has_separators |= ";" in joined or "\t" in joined
        return list(map(texts.get, cells, cells)) if texts else cells


@contextmanager
def open_tables(out: Path) -> Iterator[tuple[CsvTable, CsvTable]]:
    """For labels and for stretches."""
    with scratch_beside(out) as labels, scratch_beside(out) as segments:
        yield CsvTable(labels, _LABEL_COLUMNS), CsvTable(segments, _SEGMENT_COLUMNS)
