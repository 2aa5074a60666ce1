"""Stretches as other programs take them: EDF+ and WFDB annotations, and Label Studio's JSON."""

import json
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import numpy as np
import pandas as pd

from datc._support.wording import spell
from datc.cli.files import Writer
from datc.cli.options import ANNOTATION_SUFFIXES
from datc.data.series import SeriesData
from datc.data.times import TimeAxes
from datc.readers.libraries import library
from datc.windows.segments import Segments
from datc.windows.stretch_table import file_stem


@dataclass
class _Recording:
    """The stretches of one recording: the columns first, stop, name and confidence, in steps."""

    file: Path
    id: str
    stretches: pd.DataFrame
    events: np.ndarray | None
    times: TimeAxes | None
    index: int  # in `times`
    n_steps: int

    @property
    def rate(self) -> float:
        assert self.times is not None
        return self.times.rate or 1


def time_cells(column: np.ndarray, times: TimeAxes | None) -> np.ndarray:
    """Times on these axes as files spell them: dates with a space, which spreadsheets expect."""
    if times is None or column.dtype.kind not in "fM":
        return column
    if not isinstance(times.unit, str):
        return column.round(6 if times.step > 1e-4 * times.unit else 9)
    is_whole = times.unit == "M" or not (times.step % 10**6 or (times.starts % 10**6).any())
    dates = np.datetime_as_string(column, "s" if is_whole else "us")
    return np.array([date.replace("T", " ") for date in dates.tolist()], object)


def step_cells(times: TimeAxes | None, index: int, steps: np.ndarray) -> np.ndarray:
    return steps if times is None else time_cells(times.at(index, steps), times)


def check_annotations(path: Path, recordings: SeriesData) -> None:
    """Refuse, before any work, annotations that could not be written."""
    if path.suffix.lower() not in ANNOTATION_SUFFIXES:
        return
    library(*(("edfio", "EDF") if path.suffix.lower() == ".edf" else ("wfdb", "WFDB")))
    if recordings.times is None or recordings.times.rate is None:
        raise ValueError(
            f"Annotations such as {path.name} count seconds, and these recordings do not. Pass "
            f"the steps a second as {spell('rate', 50)}, or name it {path.stem}.csv."
        )
    if len(recordings) > 1 and path.is_file():
        raise ValueError(
            f"Each recording gets its own annotations, in a folder {path}, and that is a file now. "
            "Give --segments another path."
        )


class ViewerFiles:
    """Gathers the stretches of each piece of each file. They are few beside their readings."""

    def __init__(self, path: Path) -> None:
        self._path, self._recordings = path, list[_Recording]()

    def add(self, segments: Segments, names: list, lengths: np.ndarray, file: Path) -> None:
        found = segments.stretches
        titles = np.array([name or f"cluster {at}" for at, name in enumerate(names)], object)
        columns = {"first": found.first, "stop": found.stop, "confidence": found.confidence}
        table = pd.DataFrame(columns | {"name": titles[found.cluster]})
        for at, rows in table.groupby(found.owner).indices.items():
            events = None if segments.events is None else segments.events[rows]
            own = table.iloc[rows], events, segments.times, at, lengths[at]
            self._recordings.append(_Recording(file, str(segments.ids[at]), *own))

    def files(self, without: Collection[Path] = ()) -> list[tuple[Path | None, Writer]]:
        """Annotations are about one recording, so for several the path becomes a folder."""
        path, suffix = self._path, self._path.suffix.lower()
        recordings = [each for each in self._recordings if each.file not in without]
        if suffix not in ANNOTATION_SUFFIXES:
            return [(path, partial(_write_label_studio, recordings))]
        write: Callable = _write_edf if suffix == ".edf" else _write_wfdb
        if len(recordings) == 1 and not path.is_dir():
            return [(path, partial(write, recordings[0]))]
        path.mkdir(exist_ok=True)
        return [
            (path / f"{stem}{suffix}", partial(write, recording))
            for stem, recording in zip(_stems(recordings), recordings, strict=True)
        ]


def _stems(recordings: list[_Recording]) -> list[str]:
    """File names that differ, also on a disk that ignores letter case."""
    names = [each.id for each in recordings]
    if len({each.file for each in recordings}) == len(names) > len(set(names)):
        names = [each.file.stem for each in recordings]
    stems = pd.Series([*map(file_stem, names)])
    copies = stems.groupby(stems.str.casefold()).cumcount()
    return [f"{stem}~{n + 1}" if n else stem for stem, n in zip(stems, copies, strict=True)]


def _write_edf(recording: _Recording, path: Path) -> None:
    edfio, rate, times = library("edfio", "EDF"), recording.rate, recording.times
    annotations = [
        # Control characters part the fields of an annotation.
        edfio.EdfAnnotation(first / rate, (stop - first) / rate, re.sub(r"[\0-\x1f]", " ", name))
        for first, stop, _, name in recording.stretches.itertuples(index=False)
    ]
    start = times.at(recording.index, 0).item() if times and times.unit == "us" else None
    dated = {}
    if start and 1985 <= start.year <= 2084:  # all that the format can hold
        dated = {"recording": edfio.Recording(startdate=start.date()), "starttime": start.time()}
    edfio.Edf([], annotations=annotations, **dated).write(path)


def _write_wfdb(recording: _Recording, path: Path) -> None:
    """A stretch is a rhythm, "(name", closed by "name)" if no other follows. Events are beats."""
    wfdb, rows = library("wfdb", "WFDB"), []
    first, stop, _, names = recording.stretches.to_numpy(object).T
    # A note holds 255 characters of Latin-1. Others are spelled as in a URL.
    notes = [re.sub(r"[^ -$&-~¡-ÿ]", lambda c: quote(c[0]), name)[:250] for name in names]
    if recording.events is None:
        following = [*first[1:], recording.n_steps]
        for begin, end, later, note in zip(first, stop, following, notes, strict=True):
            rows += [(begin, "+", f"({note}")] + [(end, "+", f"{note})")] * bool(end < later)
    else:
        table, is_beat = wfdb.io.annotation.ann_label_table, wfdb.io.annotation.is_qrs
        beats = set(table["symbol"][[is_beat[code] for code in table["label_store"]]])
        for step, note in zip(recording.events, notes, strict=True):
            rows.append((step, note, "") if note in beats else (step, "Q", note))
    steps, symbols, texts = map(list, zip(*rows, strict=True))
    annotation = wfdb.Annotation(
        "record", "ann", np.array(steps), symbols, aux_note=texts, fs=recording.rate
    )
    with TemporaryDirectory(prefix="datc-") as folder:  # wfdb takes only plain names
        wfdb.write_annotations(plain := Path(folder, "record.ann"), annotation)
        path.write_bytes(plain.read_bytes())


def _write_label_studio(recordings: list[_Recording], path: Path) -> None:
    """A task with a prediction for each recording, under the names of the time series template."""
    tasks = []
    for each in recordings:
        first, stop, confidence, names = (each.stretches[c].to_numpy() for c in each.stretches)
        starts, ends = (
            step_cells(each.times, each.index, steps).tolist() for steps in (first, stop)
        )
        results = [
            {
                "id": f"stretch{number}",
                "from_name": "label",
                "to_name": "ts",
                "type": "timeserieslabels",
                "value": {"start": start, "end": end, "instant": False, "timeserieslabels": [name]},
                "score": round(float(confidence[number]), 4),
            }
            for number, (start, end, name) in enumerate(zip(starts, ends, names, strict=True))
        ]
        score = round(float(np.average(confidence, weights=stop - first)), 4)
        prediction = {"model_version": "datc", "score": score, "result": results}
        data = {"csv_url": each.file.name, "recording": each.id}
        tasks.append({"data": data, "predictions": [prediction]})
    path.write_text(json.dumps(tasks, indent=1), encoding="utf-8")
