"""The times of a table of stretches, however they are written, as steps of the recordings."""

import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd

from datc._support.wording import quoted, spell
from datc.data.series import SeriesData
from datc.data.times import DAY, HOUR, TimeAxes

_SECONDS = {"s": 1.0, "sec": 1.0, "seconds": 1.0, "ss msec": 1.0, "hh mm ss ms": 1.0}
_SECONDS |= {"ms": 1e-3, "msec": 1e-3, "min": 60.0}
_UNIT = rf"(?: ?(?:time|date|datetime|timestamp))?(?: (?P<unit>{'|'.join(_SECONDS)}))?"
TIME_COLUMNS = {
    "start": rf"(?:t ?)?(?:start|begin|onset|from){_UNIT}",
    "end": rf"(?:t ?)?(?:end|stop|offset|to){_UNIT}",
    "duration": rf"duration{_UNIT}",
    "time": rf"(?:time|timestamp){_UNIT}",
}
_SERIAL_OF_1970 = 25_569
_ZONE = r"(?<=:\d\d)(\.\d+)? ?(Z|[+-]\d\d:?\d\d)$"
_CLOCK = r"\d+:\d\d(:\d\d)?([.,]\d+)?"


def ends_in_steps(table: pd.DataFrame, owner: np.ndarray, data: SeriesData) -> np.ndarray:
    """Where times can be read in several ways, the way that puts most inside their recordings."""
    found = {role: _time_column(table, pattern) for role, pattern in TIME_COLUMNS.items()}
    lengths = data.lengths[owner]
    if (start := found["start"] or found["time"]) is None:
        if found["end"] or found["duration"] or len(data) == 1:
            raise ValueError("The known stretches have no column 'start'. Add it.")
        return np.array([0 * lengths, lengths])  # whole recordings
    (cells, unit), end = start, found["end"]
    cells = pd.concat([cells, end[0] if end else cells], ignore_index=True)
    if (is_empty := cells.isna() | cells.astype(str).str.fullmatch("(?i)|nan|n/?a")).any():
        raise ValueError(
            f"Known stretch {is_empty.argmax() % len(table) + 1} lacks a time. Add it."
        )
    origins = np.resize(np.array(table.get("origin", "NaT"), "M8[us]"), len(cells))
    ways = [way.reshape(2, -1) for way in _ways(cells, unit, np.tile(owner, 2), data, origins)]
    inside = [np.count_nonzero((w[1] >= 0) & (w[0] <= w[1]) & (w[0] < lengths)) for w in ways]
    if not any(inside):
        span = [0, lengths[0]] if data.times is None else data.times.at(owner[0], [0, lengths[0]])
        since = "" if np.isnat(origins[0]) else f" after {origins[0]}"
        raise ValueError(
            f"No known stretch lies in its recording: the first is from {cells[0]} to "
            f"{cells[len(table)]}{since}, and its recording from {span[0]} to {span[1]}."
        )
    best, *rivals = (way for way, count in zip(ways, inside, strict=True) if count == max(inside))
    if any((way != best).any() for way in rivals) and not unit and isinstance(cells[0], str):
        raise ValueError(
            f"The known stretches' times, such as {quoted(cells[0])}, can be read in two ways. "
            "Write them as 2024-01-31 22:30:00, or as seconds under 'start (s)' and 'end (s)'."
        )
    if end is None and (duration := found["duration"]):
        unit = duration[1] or unit or (1.0 if data.times else None)
        length = _numbers(duration[0].replace(["", "n/a"], "0").fillna(0), unit or 1.0)
        best[1] += length * (_rate(data.times) if unit else 1)
    return np.rint(best.clip(-(2**40), 2**40)).astype(np.int64)


def _time_column(table: pd.DataFrame, pattern: str) -> tuple[pd.Series, float | None] | None:
    """The cells, and the seconds that 1 stands for if the name says so. Such a column is best."""
    matches = [match for name in table if (match := re.fullmatch(pattern, name))]
    if not (match := max(matches, key=lambda each: bool(each["unit"]), default=None)):
        return None
    cells = table[match[0]].infer_objects()
    is_seconds = cells.dtype.kind == "m" or match[0].startswith("onset")
    return cells, _SECONDS.get(match["unit"], 1.0 if is_seconds else None)


def _numbers(cells: pd.Series, unit: float) -> np.ndarray:
    """Numbers times their unit, and durations in seconds."""
    if cells.dtype.kind == "m":
        return cells.dt.total_seconds().to_numpy()
    texts = cells.astype(str).str.replace(",", ".")
    if not texts.str.fullmatch(_CLOCK).all():
        return texts.to_numpy(float) * unit
    texts = texts.str.replace(r"^(\d+:\d\d)$", r"\1:00", regex=True)
    return _numbers(pd.to_timedelta(texts.str.replace(r"^(\d+:\d\d\.)", r"0:\1", regex=True)), 1)


def _rate(times: TimeAxes | None) -> float:
    if times is None or times.rate is None:
        fix = f"Pass the steps a second as {spell('rate', 50)}."
        raise ValueError(f"The known stretches are in seconds, but the recordings are not. {fix}")
    return times.rate


def _ways(
    cells: pd.Series, unit: float | None, owner: np.ndarray, data: SeriesData, origins: np.ndarray
) -> Iterator[np.ndarray]:
    """The steps that the cells may mean, the likeliest way first."""
    times = data.times
    try:
        numbers = _numbers(cells, unit or 1.0)
    except ValueError:
        if times is None or not isinstance(times.unit, str):
            odd = cells[pd.to_numeric(cells.astype(str), errors="coerce").isna().idxmax()]
            fix = "The recordings have no dates, so give numbers."
            raise ValueError(f"A known stretch has the time {quoted(str(odd))}. {fix}") from None
        yield from (times.steps_at(owner, dates).astype(float) for dates in _dates(cells, times))
        return
    is_clock = not unit and ":" in str(cells[0])
    if times is None and not unit and not is_clock:
        yield numbers
        return
    rate = _rate(times)
    assert times is not None
    begins = times.starts[owner]
    if isinstance(times.unit, str):
        if not unit and not is_clock:  # a spreadsheet's day numbers
            yield ((numbers - _SERIAL_OF_1970) * DAY - begins) / times.step
        lead = np.where(np.isnat(origins), 0, origins.view(np.int64) - begins)
        yield (numbers + lead / 1e6) * rate
        if is_clock:  # times of day, from an hour before the recording
            yield ((numbers * 1e6 - begins + HOUR) % DAY - HOUR) / times.step
        elif not unit:  # Unix times, in seconds or in milliseconds
            utc = begins - (times.utc_offset or 0)
            yield from ((numbers * size - utc) / times.step for size in (1e6, 1e3))
        return
    if unit or is_clock:
        yield numbers * rate
        numbers = numbers / (3600 if times.unit == HOUR else times.seconds)
    yield (numbers * times.unit - begins) / times.step


def _dates(cells: pd.Series, times: TimeAxes) -> list[np.ndarray]:
    """On the recordings' clock if both have a zone, and else as they are written."""
    given = cells.astype(str)
    texts = given.str.replace(_ZONE, r"\1", regex=True)
    with suppress(ValueError):
        if times.utc_offset is not None and (texts != given).all():
            utc = pd.to_datetime(given, format="ISO8601", utc=True).dt.tz_localize(None)
            return [utc.to_numpy() + np.timedelta64(times.utc_offset, "us")]
        return [pd.to_datetime(texts, format="ISO8601").to_numpy()]
    orders = [True] if re.match(r"\d+\.", texts[0]) else [True, False]
    ways = [pd.to_datetime(texts, format="mixed", dayfirst=o, errors="coerce") for o in orders]
    for odd in texts[ways[0].isna()][:1]:
        raise ValueError(f"A known stretch has the time {quoted(odd)}. Give a date or a number.")
    return [way.to_numpy() for way in ways]
