"""One sheet of an Excel or OpenDocument workbook as a table."""

import fnmatch
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import pandas as pd
from python_calamine import CalamineWorkbook, CellError

from datc._support.wording import listed, quoted, spell
from datc.readers import refusals
from datc.readers.options import ReadOptions, positions_of
from datc.readers.table import RawTable


class SheetTable(RawTable):
    def __init__(self, path: Path, options: ReadOptions, notes: list[str]) -> None:
        if zipfile.is_zipfile(path):
            refusals.check_zip(path)
            _check_extents(path)
        with CalamineWorkbook.from_path(path) as workbook:
            name = _choose_sheet(workbook, options)
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            rows = sheet.to_python(preserve_errors=True)
        notes.append(f"sheet {quoted(name)}")
        self.cells = pd.DataFrame(rows, dtype=object).map(_as_text).astype(object)
        self.cells.index += sheet.start[0] + 1 if sheet.start else 1
        self.n_rows = len(rows)
        below = self.cells.loc[(options.skip_rows or 0) + 1 :]
        self.find_data(zip(below.index, map(list, below.to_numpy()), strict=True), options, notes)

    def frames(self, texts: list[int], numbers: list[int], decimal: str) -> Iterator[pd.DataFrame]:
        yield self.cells.loc[self.first_row :]


def _check_extents(path: Path) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell can take gigabytes."""
    with zipfile.ZipFile(path) as archive:
        for member in fnmatch.filter(archive.namelist(), "xl/worksheets/*"):
            with archive.open(member) as file:
                corners = re.findall(rb'dimension ref="\w+:([A-Z]+)(\d+)"', file.read(4096))
            for letters, height in corners:
                width = sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))
                subject = f"A sheet reaches cell {(letters + height).decode()},"
                fix = "Delete stray cells, or save it as CSV."
                refusals.check_limit(
                    width * int(height), refusals.MAX_SHEET_CELLS, subject, "cells", fix
                )


def _choose_sheet(workbook: CalamineWorkbook, options: ReadOptions) -> str:
    names = workbook.sheet_names
    if options.sheet is not None:
        return names[positions_of([options.sheet], names, "sheet")[0]]
    with suppress(KeyError, ValueError):
        return names[positions_of([options.like["sheet"]], names, "sheet")[0]]
    # Cover and notes sheets hold no numbers, so they are no rivals.
    found = []
    for name in names if len(names) > 1 else []:
        rows = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(nrows=100)
        found += [name] * (sum(isinstance(cell, int | float) for row in rows for cell in row) >= 4)
    if len(found) > 1:
        titles = listed([*map(quoted, found)])
        raise ValueError(f"Several sheets hold numbers: {titles}. Choose with {spell('sheet')}.")
    return (found or names)[0]


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else repr(cell)
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds(), 3), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    return cell.value if isinstance(cell, CellError) else str(cell)
