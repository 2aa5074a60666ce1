"""One sheet of an Excel or OpenDocument workbook as a table."""

import re
import zipfile
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, CellError

from datc.data.wording import listed, quoted, spell
from datc.readers import limits
from datc.readers.options import Options
from datc.readers.table import Table, extent


class SheetTable(Table):
    def __init__(self, path: Path, options: Options, notes: list[str]) -> None:
        if zipfile.is_zipfile(path):
            limits.check_zip(path)
            _check_extents(path)
        try:
            with CalamineWorkbook.from_path(path) as workbook:
                name = _choose_sheet(workbook, options)
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
                rows = sheet.to_python(preserve_errors=True)
        except CalamineError as error:
            raise ValueError(f"It is not a readable workbook ({error}). Save it again.") from None
        notes.append(f"sheet {quoted(name)}")
        self.cells = pd.DataFrame(rows, dtype=object).map(_as_text).astype(object)
        self.cells.index += sheet.start[0] + 1 if sheet.start else 1
        self.n_rows = len(rows)
        below = self.cells.loc[(options.skip_rows or 0) + 1 :]
        self.find_data(zip(below.index, map(list, below.to_numpy()), strict=True), options, notes)

    def widest(self) -> int:
        return max(map(extent, self.cells.loc[self.first_row :].to_numpy()))

    def frames(self, texts: list[int], numbers: list[int], decimal: str) -> Iterator[pd.DataFrame]:
        yield self.cells.loc[self.first_row :]


def _check_extents(path: Path) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell can take gigabytes."""
    with zipfile.ZipFile(path) as archive:
        for member in archive.namelist():
            if not member.startswith("xl/worksheets/"):
                continue
            with archive.open(member) as file:
                corner = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', file.read(4096))
            if not corner:
                continue
            width = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1]))
            if width * int(corner[2]) > limits.MAX_SHEET_CELLS:
                raise ValueError(
                    f"A sheet reaches cell {(corner[1] + corner[2]).decode()}, past the limit of "
                    f"{limits.MAX_SHEET_CELLS:,} cells. Delete stray cells, or save it as CSV."
                )


def _choose_sheet(workbook: CalamineWorkbook, options: Options) -> str:
    names, remembered = workbook.sheet_names, options.like.get("sheet")
    by_position = {str(position): name for position, name in enumerate(names, 1)}
    wanted = remembered if options.sheet is None else options.sheet
    known = by_position | {name.casefold(): name for name in names if isinstance(wanted, str)}
    if wanted is not None and (name := known.get(str(wanted).casefold())):
        return name
    if options.sheet is not None:
        raise ValueError(
            f"It has no sheet {wanted!r}. Choose from {listed([quoted(n) for n in names], 20)}."
        )
    # Cover and notes sheets hold no numbers, so they are no rivals.
    found = [name for name in names if len(names) == 1 or _has_numbers(workbook, name)]
    if len(found) > 1:
        raise ValueError(
            f"Several sheets hold numbers: {listed([quoted(name) for name in found])}. "
            f"Choose one with {spell('sheet')}."
        )
    return (found or names)[0]


def _has_numbers(workbook: CalamineWorkbook, name: str) -> bool:
    rows = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(nrows=100)
    return sum(isinstance(cell, int | float) for row in rows for cell in row) >= 4


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else repr(cell)
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds(), 3), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    return cell.value if isinstance(cell, CellError) else str(cell)
