"""The folder of tables and figures that a comparison leaves."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from datc._support.output import replacing, spreadsheet_text
from datc.benchmark.markup import Table

_FIGURE_FORMATS = ("png", "pdf")
_DPI = 150


def write_report(
    folder: Path,
    runs: pd.DataFrame,
    tables: Mapping[str, Table],
    figures: Mapping[str, Figure | None],
) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    written = []
    for name, text in _texts(runs, tables).items():
        with replacing(folder / name) as scratch:
            scratch.write_text(text, encoding="utf-8", newline="")
        written.append(folder / name)
    for name, figure in figures.items():
        for path in (folder / f"{name}.{suffix}" for suffix in _FIGURE_FORMATS):
            if figure is None:  # one from an earlier comparison would pass for this one's
                path.unlink(missing_ok=True)
                continue
            with replacing(path) as scratch:
                figure.savefig(scratch, format=path.suffix[1:], dpi=_DPI)
            written.append(path)
    return written


def _texts(runs: pd.DataFrame, tables: Mapping[str, Table]) -> dict[str, str]:
    safe = runs.map(lambda cell: spreadsheet_text(cell) if isinstance(cell, str) else cell)
    return {
        "runs.csv": safe.to_csv(index=False),
        "tables.md": "\n".join(f"## {name}\n\n{table}\n" for name, table in tables.items()),
        "tables.tex": "\n".join(f"{table.to_latex()}\n" for table in tables.values()),
    }
