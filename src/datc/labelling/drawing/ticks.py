"""The marks on an axis: pairs of a position, from 0 to `SPAN`, and a label."""

import math
import re
from contextlib import suppress

import numpy as np
import pandas as pd
from matplotlib import dates
from matplotlib.ticker import MaxNLocator

SPAN = 1000
Ticks = list[tuple[int, str]]
Time = np.datetime64 | np.timedelta64 | float

# For years, months, days, hours, minutes and seconds; and for where each of them starts anew.
_FORMATS = ["%Y", "%b", "%a %d", "%H:%M", "%H:%M", "%H:%M:%S.%f"]
_ZERO_FORMATS = ["", "%Y", "%d %b", "%a %d", "%H:%M", "%H:%M:%S.%f"]
_DAY = 86_400
_SECONDS_IN = {"d": _DAY, "h": 3_600, "min": 60, "s": 1}
_MOST_OF = {"d": math.inf, "h": 72, "min": 180, "s": 60}
_CLOCK_STEPS = np.array(
    [1, 2, 5, 10, 15, 30, *(60 * n for n in (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720)), _DAY]
)


def value_ticks(low: float, high: float, most: int) -> Ticks:
    values = _round_numbers(low, high, most)
    return _placed(values, _spelled(values), np.array([low, high]))


def time_ticks(times: np.ndarray, most: int = 5) -> Ticks:
    """For evenly spaced entries of an axis: dates, durations, step numbers or other numbers."""
    if len(times) < 2:
        return []
    if times.dtype.kind == "M":
        return _date_ticks(times, most + 2)
    if times.dtype.kind == "m":
        return _duration_ticks(times / np.timedelta64(1, "s"), most)
    values = _round_numbers(times[0], times[-1], most, integer=times.dtype.kind in "iu")
    return _placed(values, _spelled(values), times)


def describe_period(times: np.ndarray) -> str:
    """From when to when."""
    if not len(times):
        return ""
    if times.dtype.kind == "M":
        return _describe_dates(times)
    if times.dtype.kind in "iu":
        return f"steps {times[0]:,} to {times[-1]:,}"
    ends = times[[0, -1]] / np.timedelta64(1, "s") if times.dtype.kind == "m" else times[[0, -1]]
    n_decimals = max(0, 1 - math.floor(math.log10(ends[1] - ends[0] or 1)))
    unit = " s" if times.dtype.kind == "m" else ""
    if unit and ends[1] > _MOST_OF["s"]:
        return " to ".join(_on_a_clock(end, n_decimals) for end in ends)
    return " to ".join(f"{end:z.{n_decimals}f}" for end in ends) + unit


def read_time(text: str) -> Time | None:
    """A time as the ticks and the periods spell it; of a period, its middle.

    Examples
    --------
    >>> [str(read_time(text)) for text in ("Sat 2024-03-02 14:00", "steps 1,000 to 1,100")]
    ['2024-03-02T14:00:00.000000', '1050.0']
    >>> read_time("0:04:10.5") == read_time("250.0 to 251.0 s")
    np.True_
    """
    text = re.sub(r"^steps? |,|\b[A-Z][a-z]{2} ", "", text.strip())
    first, _, last = text.partition(" to ")
    with suppress(ValueError, OverflowError):
        if re.match(r"\d{4}-\d\d", first):
            last = last if "-" in last else last and f"{first[:10]} {last}"
            start, end = (np.datetime64(one or first, "us") for one in (first, last))
            return start + (end - start) // 2
        unit = next((name for name in _SECONDS_IN if text.endswith(name)), None)
        ends = [one.removesuffix(unit or "") for one in (first, last or first)]
        middle = sum(map(_read_clock if ":" in text else float, ends)) / 2
        if unit or ":" in text:
            return np.timedelta64(round(1e6 * middle * _SECONDS_IN[unit or "s"]), "us")
        return middle if math.isfinite(middle) else None
    return None


def _read_clock(text: str) -> float:
    """The inverse of `_on_a_clock`. After days, the seconds may be left out."""
    days, _, clock = text.rpartition(" d ")
    parts = [float(part) for part in clock.split(":")] + [0] * (bool(days) and clock.count(":") < 2)
    return float(days or 0) * _DAY + sum(part * 60**at for at, part in enumerate(parts[::-1]))


def weekday(time: np.datetime64) -> str:
    return pd.Timestamp(time).day_name()[:3]


def _describe_dates(times: np.ndarray) -> str:
    sample = np.append(times[:2], times[-1])
    unit = next((u for u in "Dm" if (sample == sample.astype(f"M8[{u}]")).all()), "s")
    first, last = (
        f"{weekday(time)} {str(time).replace('T', ' ')}"
        for time in times[[0, -1]].astype(f"M8[{unit}]")
    )
    return f"{first} to {last.removeprefix(first[:14] + ' ')}"


def _date_ticks(times: np.ndarray, most: int) -> Ticks:
    locator = dates.AutoDateLocator(minticks=2, maxticks=most)
    days = dates.date2num(times)
    values = np.asarray(locator.tick_values(*times[[0, -1]].astype("M8[us]").tolist()))
    # The days start anew with each month, so its last tick may stand right before the next.
    gaps = np.diff(values, append=np.inf)
    values = values[gaps > 0.7 * np.median(gaps[:-1])] if len(values) > 2 else values
    values = values[(values >= days[0]) & (values <= days[-1])]
    formatter = dates.ConciseDateFormatter(locator, formats=_FORMATS, zero_formats=_ZERO_FORMATS)
    return _placed(values, formatter.format_ticks(values), days) if len(values) else []


def _duration_ticks(seconds: np.ndarray, most: int) -> Ticks:
    """In one unit while that gives small whole numbers, and else as on a clock."""
    first, last = seconds[[0, -1]]
    least = (last - first) / most
    if 1 < least <= _DAY:
        step = _CLOCK_STEPS[np.searchsorted(_CLOCK_STEPS, least)]
        values = np.arange(math.ceil(first / step), last // step + 1) * step
    else:
        size = _DAY if least > _DAY else 1
        values = _round_numbers(first / size, last / size, most) * size
    name = next((name for name, size in _SECONDS_IN.items() if not (values % size).any()), "s")
    if last <= _MOST_OF[name] * _SECONDS_IN[name]:
        labels = [f"{label} {name}" for label in _spelled(values / _SECONDS_IN[name])]
    else:
        n_decimals = max(0, -_last_digit(values)) if len(values) > 1 else 0
        labels = [_on_a_clock(value, n_decimals) for value in values]
        if name != "s" and first >= _DAY:
            labels = [label.removesuffix(":00") for label in labels]
    return _placed(values, labels, seconds)


def _on_a_clock(seconds: float, n_decimals: int) -> str:
    """Such as 0:04:10.5, or 6 d 4:10:00."""
    minutes, rest = divmod(round(abs(float(seconds)), n_decimals), 60)
    days, (hours, minutes) = int(minutes // 1440), divmod(int(minutes % 1440), 60)
    width = 3 + n_decimals if n_decimals else 2
    text = f"{f'{days} d ' if days else ''}{hours}:{minutes:02}:{rest:0{width}.{n_decimals}f}"
    return f"-{text}" if seconds < 0 else text


def _last_digit(values: np.ndarray) -> int:
    """The power of ten that tells neighbours apart."""
    return math.floor(math.log10(values[1] - values[0]) + 0.1)


def _round_numbers(low: float, high: float, most: int, integer: bool = False) -> np.ndarray:
    locator = MaxNLocator(most, steps=[1, 2, 5, 10], integer=integer)
    values = np.asarray(locator.tick_values(low, high))
    return values[(values >= low) & (values <= high)] + 0.0  # no negative zero


def _spelled(values: np.ndarray) -> list[str]:
    """With just the digits that tell neighbours apart."""
    if len(values) < 2:
        return [f"{value:g}" for value in values]
    last_digit = _last_digit(values)
    first_digit = math.floor(math.log10(np.abs(values).max()))
    plain = last_digit >= -4 and first_digit < 7
    form = f"z.{max(0, -last_digit)}f" if plain else f"z.{first_digit - last_digit + 1}g"
    return [format(value, form) for value in values]


def _placed(values: np.ndarray, labels: list[str], axis: np.ndarray) -> Ticks:
    positions = np.interp(values, axis, np.linspace(0, SPAN, len(axis)))
    return list(zip(np.rint(positions).astype(int).tolist(), labels, strict=True))
