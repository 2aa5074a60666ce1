"""The annotations of EDF+ files and of WFDB records."""

import datetime
import math
import warnings
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from datc.data.marks import Mark
from datc.readers.libraries import library, reading_as

EDF = (".edf", ".bdf")
ANNOTATORS = (".atr", ".ann", ".qrs", ".qrsc", ".ecg", ".apn", ".st", ".ari", ".man")
_NO_DATE = datetime.date(1985, 1, 1)  # what EDF writers put where there is none


def is_annotated(path: Path) -> bool:
    """Whether it is an EDF file, a WFDB header or a file of WFDB annotations."""
    suffix = path.suffix.lower()
    if suffix in (*EDF, ".hea", *ANNOTATORS):
        return True
    is_table = suffix in (".csv", ".tsv", ".txt", ".json", ".xlsx", ".parquet", ".npy", ".npz")
    return bool(suffix) and not is_table and path.with_suffix(".hea").is_file()


def read_annotations(path: Path) -> tuple[list[Mark], datetime.datetime | None]:
    """The marks, and the time from which they count if the file has it."""
    if path.suffix.lower() not in EDF:
        return wfdb_marks(path, []), None
    edf = open_edf(path)
    with reading_as("EDF"):
        return edf_marks(edf), edf_start(edf)


def open_edf(path: Path) -> Any:
    edfio = library("edfio", "EDF")
    read = edfio.read_bdf if path.suffix.lower() == ".bdf" else edfio.read_edf
    with reading_as("EDF"):
        return read(path, header_encoding="latin-1")  # for the µ of µV


def edf_marks(edf: Any) -> list[Mark]:
    return [Mark(each.onset, each.duration or 0.0, each.text) for each in edf.annotations]


def edf_start(edf: Any) -> datetime.datetime | None:
    """None where the date is blank, withheld or no date."""
    try:
        with warnings.catch_warnings(action="ignore"):  # of an old date field that disagrees
            return None if edf.startdate == _NO_DATE else edf.startdatetime
    except ValueError:
        return None


def wfdb_marks(path: Path, notes: list[str]) -> list[Mark]:
    """Those of the annotation file, or of the record's usual one, and the rhythms of its .atr."""
    if path.suffix in (".hea", ".dat", ".mat"):
        usual = [each for each in map(path.with_suffix, ANNOTATORS) if each.is_file()]
        if not usual:
            return []
        path = usual[0]
    events, rhythms = _annotator(path, notes)
    if path.suffix != ".atr":
        notes.append(f"annotations from {path.suffix}")
        if not rhythms and (reference := path.with_suffix(".atr")).is_file():
            rhythms = _annotator(reference, [])[1]
    return events + rhythms


def _annotator(path: Path, notes: list[str]) -> tuple[list[Mark], list[Mark]]:
    wfdb = library("wfdb", "WFDB")
    with reading_as("WFDB annotations"):
        found = wfdb.read_annotations(path, label_fields=["symbol", "label_store"])
        onsets = found.sample / (found.fs or wfdb.read_header(path.with_suffix(".hea")).fs)
    texts = [(note or "").strip("\0 ") for note in found.aux_note]
    is_beat = np.isin(found.label_store, np.flatnonzero(wfdb.io.annotation.is_qrs))
    # "(AFIB" opens a rhythm, which lasts until the next one or until "AFIB)".
    is_change = np.array([t.startswith("(") or t.endswith(")") for t in texts], bool) & ~is_beat
    changes = np.flatnonzero(is_change)
    lengths = np.diff(onsets[changes], append=math.inf)
    rhythms = [
        Mark(onsets[row], length, unquote(texts[row][1:]), is_event=False)
        for row, length in zip(changes, lengths, strict=True)
        if texts[row].startswith("(")
    ]
    # Remarks on the noise would each get a window, as if they were beats.
    is_event = is_beat if is_beat.any() else ~is_change
    if not (is_event | is_change).all():
        notes.append("annotations other than beats and rhythms left out")
    is_named = ~is_beat | (np.array(found.symbol, object) == "Q")
    names = [
        unquote(t) if t and own else s
        for t, own, s in zip(texts, is_named, found.symbol, strict=True)
    ]
    return [Mark(onsets[row], 0.0, str(names[row])) for row in np.flatnonzero(is_event)], rhythms
