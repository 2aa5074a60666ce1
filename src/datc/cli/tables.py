"""The tables of labels, stretches and steps, safe to open in a spreadsheet."""

import csv
import pickle
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np

from datc._support.output import scratch_beside, spreadsheet_text
from datc.cli.files import Writer
from datc.cli.options import VIEWER_SUFFIXES, Outputs
from datc.cli.viewers import ViewerFiles, step_cells, time_cells
from datc.data.series import SeriesData
from datc.plots.grouping import Grouping
from datc.windows.segments import Segments, windows_of

Columns = dict[str, np.ndarray]

_ROWS_AT_ONCE = 2**16
_EMPTY = np.array(None)
_LABEL_COLUMNS = ("id", "cluster", "confidence")
_SEGMENT_COLUMNS = ("recording", "start", "end", "cluster", "name", "confidence")
_STEP_COLUMNS = ("recording", "time", "cluster")


def label_columns(grouping: Grouping) -> Columns:
    """A row for every series. None is an empty cell."""
    data, labels, apart = grouping.data, grouping.labels, grouping.set_apart
    assert data is not None
    names = np.array([*grouping.names, None], object)  # so that -1 has none
    windows, nothing = data.windows, np.broadcast_to(_EMPTY, len(data))
    times: Any = partial(time_cells, times=data.times)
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


def segment_columns(segments: Segments, names: list) -> Columns:
    """A row for every stretch of a recording that is in one cluster."""
    table = segments.table(dict(enumerate(names)))
    columns = {name: table[name].to_numpy() for name in table}
    for name in columns.keys() & {"start", "end", "event"}:
        columns[name] = time_cells(columns[name], segments.times)
    return columns | {"confidence": columns["confidence"].round(4)}


def step_columns(segments: Segments, names: list, recordings: SeriesData) -> Iterator[Columns]:
    """A row for every step that has a reading, a part at a time."""
    titles = np.array([*names, None], object)
    for index, labels in enumerate(segments.by_step(recordings.lengths)):
        for first in range(0, len(labels), _ROWS_AT_ONCE):
            values = recordings.X[index][:, first : first + _ROWS_AT_ONCE]
            steps = first + np.flatnonzero(~np.isnan(values).all(axis=0))
            yield {
                "recording": recordings.ids[index : index + 1].repeat(len(steps)),
                "time": step_cells(recordings.times, index, steps),
                "cluster": np.where(labels[steps] >= 0, labels[steps], _EMPTY),
                "name": titles[labels[steps]],
            }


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


class Tables:
    """What a command writes of the labels: by series, by stretch and by step."""

    def __init__(self, outputs: Outputs, scratches: list[IO[bytes]]) -> None:
        columns = _LABEL_COLUMNS, _SEGMENT_COLUMNS, _STEP_COLUMNS
        self._labels, self._segments, self._steps = map(CsvTable, scratches, columns)
        self._outputs, path = outputs, outputs.segments
        self._viewer = (
            ViewerFiles(path) if path and path.suffix.lower() in VIEWER_SUFFIXES else None
        )

    def add(self, grouping: Grouping, file: Path, is_among_others: bool = False) -> None:
        outputs, named, names = self._outputs, file if is_among_others else None, grouping.names
        self._labels.add(label_columns(grouping), named)
        if not (outputs.segments or outputs.steps):
            return
        segments, recordings = grouping.segments, windows_of(grouping.data).source
        if self._viewer:
            self._viewer.add(segments, names, recordings.lengths, file)
        elif outputs.segments:
            self._segments.add(segment_columns(segments, names), named)
        for part in step_columns(segments, names, recordings) if outputs.steps else ():
            self._steps.add(part, named)

    def files(self, without: Collection[Path] = ()) -> list[tuple[Path | None, Writer]]:
        """For `write_files`, with the labels first."""
        outputs = self._outputs
        tables = [(outputs.out, self._labels), (outputs.steps, self._steps)]
        tables += [] if self._viewer else [(outputs.segments, self._segments)]
        files = [(path, partial(table.write, without=without)) for path, table in tables]
        return [*files, *(self._viewer.files(without) if self._viewer else ())]


@contextmanager
def open_tables(outputs: Outputs) -> Iterator[Tables]:
    with ExitStack() as stack:
        yield Tables(outputs, [stack.enter_context(scratch_beside(outputs.out)) for _ in range(3)])
