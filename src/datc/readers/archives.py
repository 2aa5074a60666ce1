"""The formats of the UCR, UEA and Monash archives: .ts, .arff and .tsf."""

import csv
import re
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from datc._support.wording import quoted
from datc.data.series import SeriesData, channel_names, row_numbers, stack, trimmed
from datc.data.times import TimeAxes
from datc.readers.columns import numbered, role_of
from datc.readers.loading import texts_of
from datc.readers.options import ReadOptions
from datc.readers.placing import Readings, as_labels, place
from datc.readers.stamps import Stamps
from datc.readers.text import TextFile, format_suffix
from datc.windows.intervals import parse_span

_ATTRIBUTE = re.compile(r"""@attribute\s+('.*?'|".*?"|\S+)\s*(.*)""", re.I)
_FREQUENCIES = {"yearly": "1Y", "quarterly": "3M", "monthly": "1M", "weekly": "1W", "daily": "1D"}
_FREQUENCIES |= {"hourly": "1h", "half_hourly": "30min", "minutely": "1min", "secondly": "1s"}
_PERIODS = {"second": "s", "minute": "min", "hour": "h", "day": "D", "week": "W", "month": "M"}


def read_archive(path: Path, options: ReadOptions, notes: list[str]) -> SeriesData:
    suffix = format_suffix(path)
    with TextFile(path, options, notes).open() as file:
        lines = [text for line in file if (text := line.strip()) and text[0] not in "%#"]
    start = next((i + 1 for i, line in enumerate(lines) if line.lower() == "@data"), len(lines))
    if start == len(lines):
        raise ValueError(f"It has no series after an @data line, as a {suffix} file must.")
    reader = {".ts": _read_ts, ".arff": _read_arff, ".tsf": _read_tsf}[suffix]
    try:
        return reader(lines[:start], lines[start:], options, notes)
    except (OSError, ValueError, TypeError, IndexError) as error:
        raise ValueError(f"It is not a valid {suffix} file ({error}). Correct it.") from None


def _read_ts(
    head: list[str], rows: list[str], options: ReadOptions, notes: list[str]
) -> SeriesData:
    from sktime.datasets import load_from_tsfile_to_dataframe

    # sktime reads only plain UTF-8, and no comments among the data.
    with TemporaryDirectory(prefix="datc-") as folder:
        (copy := Path(folder, "series.ts")).write_text("\n".join(head + rows), encoding="utf-8")
        loaded = load_from_tsfile_to_dataframe(str(copy))
    cases = (loaded[0] if isinstance(loaded, tuple) else loaded).to_numpy().tolist()
    header = "\n".join(head).lower()
    if re.search(r"^@timestamps\s+true", header, re.M):
        data = place(_stamped(cases), options, notes)
    else:
        data = _from_cases(cases)
    if re.search(r"^@(class|target)label\s+true", header, re.M):
        # Taken from the lines, because sktime puts labels in lower case.
        data.y = as_labels([row.rpartition(":")[2].strip(" '\"") for row in rows])
        notes.append("labels from the end of each row")
    return data


def _read_arff(
    head: list[str], rows: list[str], options: ReadOptions, notes: list[str]
) -> SeriesData:
    """The attributes' types and names say which are the class and the id, wherever they stand."""
    outer = re.sub(r"(?is)(\srelational\n).*?@end.*?\n", r"\1", "\n".join(head))
    attributes = _ATTRIBUTE.findall(outer)
    names, types = [n.strip("'\"") for n, _ in attributes], [t.lower() for _, t in attributes]
    quote = "'" if "'" in rows[0] or '"' not in rows[0] else '"'
    cells = [*csv.reader(rows, quotechar=quote, skipinitialspace=True)]
    if any(len(row) < len(names) or any(row[len(names) :]) for row in cells):
        raise ValueError(f"each row must have a cell for each of the {len(names)} attributes")
    texts = [i for i, kind in enumerate(types) if kind.startswith(("{", "string", "date"))]
    ids = [i for i, name in enumerate(names) if role_of(name) in ("id", "code")]
    labels = [i for i, name in enumerate(names) if name == options.label_column]
    labels += [i for i, name in enumerate(names) if role_of(name) == "label" or name == "y"]
    labels += sorted((i for i in texts[::-1] if i not in ids), key=lambda i: types[i][0] != "{")
    steps = numbered(names)[0]  # beside att1, att2 and so on, a last name of another kind
    labels += [len(steps)] * (2 < len(steps) == len(names) - 1 and len(steps) not in [*steps, *ids])
    values = sorted(set(range(len(names))) - {*texts, *ids, *labels[:1]})
    if "relational" in types:  # one cell holds the channels, a line each
        lines = (row[types.index("relational")].split("\\n") for row in cells)
        data = _from_cases([[_numbers(line.split(",")) for line in case] for case in lines])
    else:
        data = _from_cases([[_numbers([row[i] for i in values])] for row in cells])
    if labels:
        data.y = as_labels([row[labels[0]].strip(" '\"") for row in cells])
        notes.append(f"labels from attribute {quoted(names[labels[0]])}")
    if ids and len({row[ids[0]] for row in cells}) == len(cells):
        data.ids = np.array([row[ids[0]].strip() for row in cells], object)
    return data


def _read_tsf(
    head: list[str], rows: list[str], options: ReadOptions, notes: list[str]
) -> SeriesData:
    """Each row gives the attributes and then the values, with colons between."""
    header = "\n".join(head)
    types = [kind.lower() for _, kind in _ATTRIBUTE.findall(header)]
    cells = [row.split(":", len(types)) for row in rows]
    data = _from_cases([[_numbers(row[-1].split(","))] for row in cells], trims=False)
    for n_parts in range(len(types), 0, -1):  # the fewest attributes that tell the series apart
        if len(set(ids := ["/".join(row[:n_parts]) for row in cells])) == len(rows):
            data.ids = np.array(ids, object)
    step = parse_span("step", _frequency(header.lower()))
    if "date" in types and step:
        dates = [re.sub(r"( ..)-(..)-", r"\1:\2:", row[types.index("date")]) for row in cells]
        starts = np.array(dates, "datetime64[us]").astype(f"datetime64[{step.unit}]")
        data.times = TimeAxes(starts.view(np.int64), data.lengths, step.size, step.unit)
    elif step and step.unit == "us":
        data.times = TimeAxes.from_rate(data.lengths, 1e6 / step.size)
    return data


def _frequency(header: str) -> str | None:
    """Such as hourly or 15_minutes, as a duration."""
    if counted := re.search(rf"@frequency\s+([1-9]\d*)_({'|'.join(_PERIODS)})", header):
        return counted[1] + _PERIODS[counted[2]]
    named = re.search(r"@frequency\s+(\w+)", header)
    return _FREQUENCIES.get(named[1] if named else "")


def _numbers(cells: list[str]) -> list[float]:
    return [np.nan if cell.strip() in ("?", "") else float(cell) for cell in cells]


def _from_cases(cases: list[list[list[float]]], trims: bool = True) -> SeriesData:
    """Each case's channels as one array, without the NaN that pads them all."""
    joined = (np.array([*zip_longest(*case, fillvalue=np.nan)], float).T for case in cases)
    series = [trimmed(each) if trims else each for each in joined]
    return SeriesData(stack(series), row_numbers(len(cases)), channel_names(len(cases[0])))


def _stamped(cases: list[list[pd.Series]]) -> Readings:
    long = pd.concat({str(i): pd.concat(case, axis=1, sort=True) for i, case in enumerate(cases)})
    ids, times = map(long.index.get_level_values, (0, 1))
    stamps = Stamps(times.to_numpy("datetime64[us]" if times.dtype.kind == "M" else float))
    readings = Readings(long.to_numpy(float), channel_names(long.shape[1]), stamps, texts_of(ids))
    readings.locate = lambda row: (f"Series {ids[row]}", str(times[row]))
    return readings
