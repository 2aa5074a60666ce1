"""The marks on an axis: pairs of a position, from 0 to `SPAN`, and a label."""

import math

import numpy as np
from matplotlib import dates
from matplotlib.ticker import MaxNLocator

SPAN = 1000
Ticks = list[tuple[int, str]]

# For years, months, days, hours, minutes and seconds; and for where each of them starts anew.
_FORMATS = ["%Y", "%b", "%d %b", "%H:%M", "%H:%M", "%S.%f"]
_ZERO_FORMATS = ["", "%Y", "%d %b", "%d %b", "%H:%M", "%H:%M"]
_SECONDS_IN = {"d": 86_400, "h": 3_600, "min": 60, "s": 1}


def value_ticks(low: float, high: float, most: int) -> Ticks:
    values = _round_numbers(low, high, MaxNLocator(most, steps=[1, 2, 5, 10]))
    return _placed(values, _spelled(values), np.array([low, high]))


def time_ticks(times: np.ndarray) -> Ticks:
    """For an axis with one entry per step: dates, durations, step numbers or other numbers."""
    if len(times) < 2:
        return []
    if times.dtype.kind == "M":
        return _date_ticks(times)
    unit, steps = "", [1, 2, 5, 10]
    if times.dtype.kind == "m":
        seconds = times / np.timedelta64(1, "s")
        name = next((name for name, size in _SECONDS_IN.items() if seconds[-1] >= 3 * size), "s")
        times, unit = seconds / _SECONDS_IN[name], f" {name}"
        steps = [1, 2, 3, 6, 10] if name == "h" else steps
    locator = MaxNLocator(5, steps=steps, integer=times.dtype.kind in "iu")
    values = _round_numbers(times[0], times[-1], locator)
    return _placed(values, [label + unit for label in _spelled(values)], times)


def describe_period(times: np.ndarray) -> str:
    """From when to when, or "" if the axis is not one of dates."""
    if times.dtype.kind != "M" or not len(times):
        return ""
    sample = np.append(times[:2], times[-1])
    unit = next((u for u in "Dm" if (sample == sample.astype(f"M8[{u}]")).all()), "s")
    first, last = (str(time).replace("T", " ") for time in times[[0, -1]].astype(f"M8[{unit}]"))
    return f"{first} to {last.removeprefix(first[:10] + ' ')}"


def _date_ticks(times: np.ndarray) -> Ticks:
    locator = dates.AutoDateLocator(minticks=2, maxticks=7)
    days = dates.date2num(times)
    values = np.asarray(locator.tick_values(*times[[0, -1]].astype("M8[us]").tolist()))
    values = values[(values >= days[0]) & (values <= days[-1])]
    formatter = dates.ConciseDateFormatter(locator, formats=_FORMATS, zero_formats=_ZERO_FORMATS)
    return _placed(values, formatter.format_ticks(values), days) if len(values) else []


def _round_numbers(low: float, high: float, locator: MaxNLocator) -> np.ndarray:
    values = np.asarray(locator.tick_values(low, high))
    return values[(values >= low) & (values <= high)] + 0.0  # no negative zero


def _spelled(values: np.ndarray) -> list[str]:
    """With just the digits that tell neighbours apart."""
    if len(values) < 2:
        return [f"{value:g}" for value in values]
    last_digit = math.floor(math.log10(values[1] - values[0]) + 0.1)
    first_digit = math.floor(math.log10(np.abs(values).max()))
    plain = last_digit >= -4 and first_digit < 7
    form = f"z.{max(0, -last_digit)}f" if plain else f"z.{first_digit - last_digit + 1}g"
    return [format(value, form) for value in values]


def _placed(values: np.ndarray, labels: list[str], axis: np.ndarray) -> Ticks:
    positions = np.interp(values, axis, np.linspace(0, SPAN, len(axis)))
    return list(zip(np.rint(positions).astype(int).tolist(), labels, strict=True))
