"""Answers as CSV, for spreadsheets and for other programs."""

import csv
import io
import os
from collections.abc import Iterable
from pathlib import Path

from datc.answers.entries import WORDS, Entry
from datc.answers.marks import Mark
from datc.data.output import replacing, spreadsheet_text
from datc.data.text import decode

MEANING: dict[str, bool | None] = {
    **dict.fromkeys(("same", "yes", "true", "1"), True),
    **dict.fromkeys(("different", "no", "false", "0"), False),
    WORDS[None]: None,
}
_COLUMNS = (
    *("a", "b", "answer", "certain", "kind", "who", "group"),
    *(f"{side}_{part}" for part in ("key", "signature", "stretch") for side in "ab"),
)
_MAX_BYTES = 50_000_000


def write_sheet(path: str | os.PathLike, entries: Iterable[Entry]) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(_COLUMNS)
        for kind, a, b, verdict, certain, group, who in entries:
            said = a.id, b.id, verdict, "yes" if certain else "no", kind, who, group
            marks = a.key, b.key, a.signature, b.signature, a.stretch, b.stretch
            writer.writerow(map(spreadsheet_text, (*said, *marks)))


def read_sheet(path: str | os.PathLike) -> dict[int, Entry]:
    """The entries by line number. A sheet that a person typed has ids alone."""
    return {number: _entry(cells) for number, cells in _records(Path(path))}


def _entry(cells: dict[str, str]) -> Entry:
    def cell(name: str) -> str:
        text = cells.get(name, "")
        return text[1:] if text and spreadsheet_text(text[1:]) == text else text

    a, b = (
        Mark(cell(f"{side}_key"), cell(side), cell(f"{side}_signature"), cell(f"{side}_stretch"))
        for side in "ab"
    )
    kind = cell("kind").lower() or ("pair" if b.id or b.key else "group")
    # Who assigns a series by hand is sure of it, unless the sheet says otherwise.
    certain = bool(MEANING.get(cell("certain").lower(), kind == "assign"))
    return Entry(kind, a, b, cell("answer"), certain, cell("group"), cell("who"))


def _records(path: Path) -> list[tuple[int, dict[str, str]]]:
    """The rows under the header, which is the first row that names a and answer."""
    if path.stat().st_size > _MAX_BYTES:
        raise ValueError(f"{path} is larger than the {_MAX_BYTES:,} bytes allowed for answers.")
    try:
        text = decode(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"Cannot read {path}. {error}") from error
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        rows = ([cell.strip() for cell in row] for row in reader)
        for row in rows:
            header = [cell.lower() for cell in row]
            if {"a", "answer"} <= set(header):
                return [
                    (reader.line_num, dict(zip(header, r, strict=False))) for r in rows if any(r)
                ]
    raise ValueError(f"{path} has no header with the columns a, b and answer. Add one.")
