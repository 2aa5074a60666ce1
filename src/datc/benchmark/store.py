"""A benchmark on disk, so that a killed one goes on where it stopped and a later one adds to it."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from datc._support.output import replacing

Row = dict[str, Any]

# What sets apart the cells of a table. The runs of one cell differ only in their seed.
_CELL = ("dataset", "method", "budget", "protocol", "wrong", "unsure")


class Store:
    """`runs` has each outcome under its key, and `cells` the runs last planned for each cell."""

    def __init__(self, folder: Path) -> None:
        if folder.is_file():
            raise ValueError(f"{folder} is a file, and a benchmark needs a folder. Name another.")
        self._runs, self._cells = folder / "runs", folder / "cells"

    def plan(self, rows: Iterable[Row]) -> None:
        cells = defaultdict(list)
        for row in rows:
            kind = ["group"] if row["question"] == "group" else []  # pairs keep their stored cells
            cells[json.dumps([row[name] for name in _CELL] + kind)].append(row)
        for cell, planned in cells.items():
            _write(self._cells / f"{hashlib.sha256(cell.encode()).hexdigest()[:24]}.json", planned)

    def get(self, key: str) -> Row:
        """The outcome of a run. One that is missing or damaged is unfinished."""
        return {"status": "unfinished"} | _read(self._runs / f"{key}.json", dict)

    def put(self, key: str, outcome: Row) -> None:
        _write(self._runs / f"{key}.json", outcome)

    def drop(self, keys: Iterable[str]) -> None:
        for key in keys:
            (self._runs / f"{key}.json").unlink(missing_ok=True)

    def rows(self) -> list[Row]:
        """Every planned run with its outcome."""
        planned = (row for file in self._cells.glob("*.json") for row in _read(file, list))
        ordered = sorted(planned, key=lambda row: (row["dataset"], row["method"], row["allowed"]))
        return [row | self.get(row["key"]) for row in ordered]


def _read(path: Path, kind: type) -> Any:
    try:
        content = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return kind()
    return content if isinstance(content, kind) else kind()


def _write(path: Path, content: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(content), encoding="utf-8")
