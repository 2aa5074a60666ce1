"""`read_stretches`: the stretches of a table, an annotation file or Label Studio's JSON."""

import csv
import io
import json
import os
import re
import unicodedata
from collections.abc import Iterator
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from datc._support.output import spreadsheet_text
from datc._support.text import decode
from datc._support.wording import quoted
from datc.readers import refusals
from datc.readers.annotations import is_annotated, read_annotations
from datc.windows.stretch_table import column_words, is_header, recording_key

_MAX_BYTES = 500 * 10**6
_SHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
_TABLES = (".csv", ".tsv", ".txt", ".json", *_SHEETS)
_TIME = re.compile(r"-?\d[\d:.,/T -]*([eE][+-]\d+)?")
_FORMS = "It needs the columns start, end and name, or the form of BORIS, ELAN or Audacity."


def read_stretches(path: str | os.PathLike[str]) -> pd.DataFrame:
    """Read labelled stretches, to pass as ``known_stretches``.

    Parameters
    ----------
    path : str or path-like
        A table of recording, start, end and name; an export of BORIS, ELAN, Audacity or Label
        Studio; EDF+ or WFDB annotations; or a folder of such files, each named after its recording.

    Returns
    -------
    pandas.DataFrame
        A row for each stretch or event. A table keeps its columns, as text. Times that count from
        the start of an annotation file are timedeltas, and `origin` is that start if it is known.
    """
    path = Path(path).expanduser()
    path.stat()
    with refusals.errors_naming(path.name):
        if not path.is_dir():
            return _read(path)
        files = sorted(each for each in path.glob("[!.~]*") if each.is_file())
        headers = [each for each in files if each.suffix.lower() in (".hea", ".edf", ".bdf")]
        marked = [each for each in files if is_annotated(each)]
        chosen = headers or marked or [each for each in files if each.suffix.lower() in _TABLES]
        if not chosen:
            raise ValueError("It has no tables or annotation files.")
        tables = []
        for file in chosen:
            with refusals.errors_naming(file.name):
                tables.append(_read(file))
        return pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)


def _read(path: Path) -> pd.DataFrame:
    if is_annotated(path):
        marks, origin = read_annotations(path)
        onsets, durations, names, _ = np.array(marks, object).reshape(-1, 4).T
        start, end = (_elapsed(each) for each in (onsets, onsets + durations))
        table = pd.DataFrame({"start": start, "end": end, "name": names, "origin": origin})
    elif path.suffix.lower() in _SHEETS:
        cells = pd.read_excel(path, header=None, dtype=str, na_filter=False, engine="calamine")
        table = _table([cells.to_numpy().tolist()])
    else:
        refusals.check_limit(path.stat().st_size, _MAX_BYTES, "It is", "bytes", "Split it.")
        text = decode(path.read_bytes())
        if path.suffix.lower() == ".json":
            table = pd.DataFrame([*_from_label_studio(json.loads(text))])
        else:
            readers = (csv.reader(io.StringIO(text, newline=None), delimiter=d) for d in "\t;,|")
            table = _table([list(rows) for rows in readers])
    has_file = "file" in map(column_words, table)
    return table if has_file or table.empty else table.assign(file=path.name)


def about_file(table: pd.DataFrame, file: Path, is_one_recording: bool) -> pd.DataFrame:
    """Of a table that names this file among others, the rows about it."""
    names = r"(media )?file( ?name)?" + "|recording|observation id" * is_one_recording
    for column in table if file.is_file() else ():
        if re.fullmatch(names, column_words(column)):
            keys = {one: recording_key(one) for one in table[column].unique()}
            if (is_about := table[column].map(keys) == recording_key(file.name)).any():
                table = table[is_about]
    return table


def _elapsed(seconds: Any) -> pd.TimedeltaIndex:
    """A stretch that is never closed lasts for a century."""
    return pd.to_timedelta(np.minimum(np.asarray(seconds, float), 3e9), unit="s")


def _table(splits: list[list[list[str]]]) -> pd.DataFrame:
    """From the rows as each separator splits them."""
    splits = [[[*map(_plain, row)] for row in rows if "".join(row).strip()] for rows in splits]
    for rows in splits:
        # Titles may name a time too, but are narrower.
        if tops := [at for at, row in enumerate(rows[:100]) if is_header(row)]:
            top = max(tops, key=lambda at: sum(map(bool, rows[at])))
            header, body = rows[top], (row for row in rows[top + 1 :] if row != rows[top])
            cells = [(row + [""] * len(header))[: len(header)] for row in body]
            table = pd.DataFrame(cells, columns=header, dtype=object)
            return table.loc[:, ~table.columns.duplicated() & (table.columns != "")]
    for rows in splits:
        # Under a label with a range of frequencies, Audacity gives those after a backslash.
        rows = [row for row in rows if row[0] != "\\"]
        is_timed = [sum(map(bool, map(_TIME.fullmatch, row))) > 1 for row in rows]
        if 2 * sum(is_timed) >= len(rows) > 0:
            for row, fits in zip(rows, is_timed, strict=True):
                if not fits and any(map(_TIME.fullmatch, row)):  # else a title or a note
                    raise ValueError(f"{quoted(' '.join(row))} lacks a start or an end. Add it.")
            timed = list(compress(rows, is_timed))
            return _without_header(pd.DataFrame(timed, dtype=object).fillna(""))
    raise ValueError(f"It is no table of stretches. {_FORMS}")


def _plain(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from taking it for a formula."""
    cell = unicodedata.normalize("NFC", cell.strip())
    return cell[1:] if cell and spreadsheet_text(cell[1:]) == cell else cell


def _without_header(cells: pd.DataFrame) -> pd.DataFrame:
    """Audacity writes start, end and name. ELAN adds a tier, and has times in several forms."""
    cells = cells.loc[:, (cells != "").any()]
    is_time = np.array([column.str.fullmatch(_TIME).all() for _, column in cells.items()])
    is_time[-1] = False  # a name may be a number
    first = int(is_time.argmax())
    stop = first + int(is_time[first:].argmin())
    if stop - first < 2:
        raise ValueError(f"Its stretches have no names. {_FORMS}")
    times = cells.iloc[:, first:stop]
    forms = [re.sub(r"\d+", "0", cell) for cell in times.iloc[0]]
    n_forms = len(set(forms)) if first and stop - first > 3 else 1
    start, end = times.iloc[:, 0], times.iloc[:, n_forms]
    is_whole = start.str.isdecimal().all() and end.str.isdecimal().all()
    unit = "" if re.search(r"\d[-/]|\..*\.", start.iloc[0]) else " (s)"
    if is_whole and first:  # ELAN's milliseconds come with a duration
        unit = " (ms)" if stop - first > 2 else ""
    table = pd.DataFrame({f"start{unit}": start, f"end{unit}": end, "name": cells.iloc[:, stop]})
    return table.assign(tier=cells.iloc[:, 0]) if first else table


def _from_label_studio(tasks: Any) -> Iterator[dict[str, Any]]:
    """A task's last annotation or else its last prediction, in the full or the short form."""
    try:
        for task in tasks if isinstance(tasks, list) else [tasks]:
            data = task.get("data", task)
            files = (v for v in data.values() if isinstance(v, str) and re.search(r"\.\w+$", v))
            about = {"recording": data["recording"]} if "recording" in data else {}
            about["file"] = next(files, "")
            done = [each for each in task.get("annotations", []) if not each.get("was_cancelled")]
            if drawn := done or task.get("predictions"):
                regions = [result["value"] for result in drawn[-1]["result"]]
            else:
                regions = [one for v in task.values() if isinstance(v, list) for one in v]
            for region in regions:
                if not isinstance(region, dict) or "start" not in region:
                    continue
                if names := region.get("timeserieslabels") or region.get("labels"):
                    yield about | {"start": region["start"], "end": region["end"], "name": names[0]}
    except (AttributeError, LookupError, TypeError):
        raise ValueError("It is not Label Studio's JSON. Export the tasks as JSON.") from None
