"""The table of labels: a row for every series of the file, safe to open in a spreadsheet."""

import csv
from pathlib import Path
from typing import Any

import numpy as np

from datc.data.output import replacing, spreadsheet_text
from datc.plots.grouping import Grouping
from datc.readers import SeriesData

_ROWS_AT_ONCE = 2**16


def write_labels(path: Path, data: SeriesData, grouping: Grouping) -> None:
    """`grouping` holds the usable series of `data`."""
    usable = data.usable
    # A series that is not usable points at a neighbour's row, and its cells are blanked below.
    rows = (np.cumsum(usable) - 1).clip(min=0)
    names = np.array([name or "" for name in grouping.names], dtype=object)

    def columns(part: slice) -> dict[str, np.ndarray]:
        kept, labels = usable[part], grouping.labels[rows[part]]
        found = {
            "cluster": labels,
            "confidence": grouping.confidence[rows[part]].astype(float).round(4),
        }
        if any(names):
            found["name"] = _as_text(names)[labels]
        table = {"id": _as_text(data.ids[part])}
        table |= {name: np.where(kept, cells, np.array(None)) for name, cells in found.items()}
        if data.windows:
            table["recording"] = _as_text(data.windows.recordings[part])
            table["start"] = data.windows.starts[part]
        if len(grouping.labels) < len(usable):
            reasons = np.where(data.has_values[part], "too few values", "no values")
            table["reason"] = np.where(kept, np.array(None), reasons)
        return table

    parts = [slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(rows), _ROWS_AT_ONCE)]
    text = "".join([*names, *("".join(data.ids[part].tolist()) for part in parts)])
    # Excel needs the mark to see UTF-8, and in many countries it ends a bare cell at a semicolon.
    encoding = "utf-8" if text.isascii() else "utf-8-sig"
    quoting: Any = csv.QUOTE_NONNUMERIC if ";" in text or "\t" in text else csv.QUOTE_MINIMAL
    with replacing(path) as scratch, scratch.open("w", encoding=encoding, newline="") as file:
        csv.writer(file).writerow(columns(slice(0)))
        for part in parts:
            cells = (column.tolist() for column in columns(part).values())
            csv.writer(file, quoting=quoting).writerows(zip(*cells, strict=True))


def _as_text(cells: np.ndarray) -> np.ndarray:
    return np.array([spreadsheet_text(cell) for cell in cells.tolist()], dtype=object)
