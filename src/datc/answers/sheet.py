"""Answers as CSV, for spreadsheets and for other programs."""

import csv
import io
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import chardet

from datc.data.output import replacing, spreadsheet_text

WORDS = {True: "same", False: "different", None: "unsure"}
_MEANING: dict[str, bool | None] = {
    **dict.fromkeys(("same", "yes", "true", "1"), True),
    **dict.fromkeys(("different", "no", "false", "0"), False),
    "unsure": None,
}
_COLUMNS = ("a", "b", "answer", "certain", "a_key", "b_key")
_MAX_BYTES = 50_000_000


class Line(NamedTuple):
    """One answer as a sheet gives it. The keys are empty in a sheet that a person typed."""

    number: int
    ids: tuple[str, str]
    keys: tuple[str, str]
    same: bool | None
    certain: bool


def write_sheet(path: str | os.PathLike, entries: Iterable[tuple]) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(_COLUMNS)
        for a_key, b_key, a_id, b_id, verdict, certain in entries:
            ids = map(spreadsheet_text, (a_id, b_id))
            writer.writerow([*ids, verdict, "yes" if certain else "no", a_key, b_key])


def read_sheet(path: str | os.PathLike) -> Iterator[Line]:
    for number, cells in _records(Path(path)):
        a, b, answer, certain, a_key, b_key = (cells.get(name, "") for name in _COLUMNS)
        if answer.lower() not in _MEANING:
            raise ValueError(
                f"{path}, line {number}: the answer is {answer!r}. Write same, different or unsure."
            )
        is_certain = bool(_MEANING.get(certain.lower()))
        yield Line(number, (a, b), (a_key, b_key), _MEANING[answer.lower()], is_certain)


def _records(path: Path) -> list[tuple[int, dict[str, str]]]:
    """The rows under the header, which is the first row that names a, b and answer."""
    if path.stat().st_size > _MAX_BYTES:
        raise ValueError(f"{path} is larger than the {_MAX_BYTES:,} bytes allowed for answers.")
    data = path.read_bytes()
    text = data.decode(chardet.detect(data)["encoding"] or "utf-8")
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        rows = ([cell.strip() for cell in row] for row in reader)
        for row in rows:
            header = [cell.lower() for cell in row]
            if set(_COLUMNS[:3]) <= set(header):
                return [
                    (reader.line_num, dict(zip(header, r, strict=False))) for r in rows if any(r)
                ]
    raise ValueError(f"{path} has no header with the columns a, b and answer. Add one.")
