"""Where windows lie that follow each other at regular intervals, by steps or by the calendar."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from datc._support.wording import seconds, spell
from datc.data.limits import MAX_SERIES
from datc.data.series import SeriesData
from datc.data.times import DAY, HOUR, MINUTE, TimeAxes, floor_to
from datc.data.window_array import runs_of_values

CYCLES = "cycles"
_MICROSECONDS = {"ms": 1000, "s": 10**6, "min": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY}
_MONTHS = {"M": 1, "Y": 12, "y": 12}
_PRECISIONS = {"D": DAY, "m": MINUTE, "s": 10**6, "ms": 1000, "us": 1}


class Span(NamedTuple):
    """A plain number, or a duration in whole microseconds ("us") or months ("M")."""

    size: float
    unit: str = ""


def parse_span(name: str, given: str | float | None) -> Span | None:
    if given is None:
        return None
    match = re.fullmatch(r"(\d{1,9}(?:\.\d+)?)?\s*([A-Za-z]*)", str(given).strip())
    if match and match[0] and (count := float(match[1] or 1)) > 0:
        unit = match[2]
        if not unit:
            return Span(count)
        if unit in _MONTHS and count.is_integer() and count < 1e4:
            return Span(int(count) * _MONTHS[unit], "M")
        if 1 <= (length := count * _MICROSECONDS.get(unit.lower(), 0)) < 1e17:
            return Span(round(length), "us")
    raise ValueError(
        f"{name} must be a positive number or a duration such as 30s, 15min, 6h, 1D, 1W, 1M "
        f"(a month) or 1Y, not {given!r}."
    )


def are_cycles(data: SeriesData | None) -> bool:
    return data is not None and data.windows is not None and data.reading.get("at") == CYCLES


def plain_span(value: Any) -> Any:
    """As JSON holds it."""
    if np.ndim(value):
        return [plain_span(part) for part in value]
    if isinstance(value, timedelta | np.timedelta64):
        return np.format_float_positional(pd.Timedelta(value).total_seconds(), trim="-") + "s"
    return value.item() if isinstance(value, np.generic) else value


def is_duration(given: Any) -> bool:
    """Whether a window is one length of time, and not a number of steps or a pair."""
    span = parse_span("window", given) if isinstance(given, str) and "," not in given else None
    return bool(span and span.unit)


def by_calendar(window: Any) -> bool:
    """Whether windows are hours or longer, which people read off a clock on the wall."""
    span = parse_span("window", window) if is_duration(window) else None
    return span is not None and (span.unit == "M" or span.size >= HOUR)


def in_steps(name: str, span: Span, times: TimeAxes | None) -> float:
    """The length of a span in steps. That of a duration need not be whole."""
    size, unit = span
    if not unit:
        if size % 1:
            raise ValueError(
                f"{name} must be whole steps or a duration such as {size:g}s, not {size:g}."
            )
        return size
    if times is None:
        raise ValueError(
            f"A {name} given as a duration needs times, and none were found. Pass the steps a "
            f"second as {spell('rate', 50)}, a column as {spell('time_column')}, or a number of "
            f"steps such as {spell(name, 96)}."
        )
    if unit == times.unit:
        return size / times.step
    if unit == "M" or times.rate is None:
        raise ValueError(
            f"This {name} does not go with steps of {times.describe_step()}. Months and years "
            "need dates; for monthly data, give it in months or years."
        )
    return size / 1e6 * times.rate


def lengths_in_steps(window: Any, times: TimeAxes | None) -> list[float]:
    """Of a window given as several lengths, in a list or with commas. Any of them may be 0."""
    parts = window.split(",") if isinstance(window, str) else np.ravel(np.array(window, object))
    spans = [
        None if str(one).strip() in ("0", "0s") else parse_span("window", one) for one in parts
    ]
    return [in_steps("window", span, times) if span else 0 for span in spans]


def as_spans(steps: Iterable[float], times: TimeAxes | None) -> list[int] | list[str]:
    """As durations where there are times, so that they also suit a recording at another rate."""
    if times is None or (rate := times.rate) is None:
        return [round(one) for one in steps]
    return [seconds(one / rate) for one in steps]


def with_rate(data: SeriesData, rate: float | None) -> SeriesData:
    """The same series, at `rate` steps a second. Times that they already have are kept."""
    if rate is None:
        return data
    if not isinstance(rate, Real) or not 0 < float(rate) < 1e9:
        raise ValueError(f"rate must be the number of steps a second, such as 50, not {rate!r}.")
    times = data.times
    if times is None:
        times = TimeAxes.from_rate(data.lengths, rate)
    elif not isinstance(times.unit, str):
        times = replace(times, seconds=times.unit / (times.step * rate), noun="seconds")
    elif not np.isclose(times.rate or 0, rate, rtol=0.01, atol=0):
        raise ValueError(
            f"The dates are {times.describe_step()} apart, which is not {rate:g} steps a second. "
            f"Leave out {spell('rate', rate)}."
        )
    return replace(data, times=times, reading=data.reading | {"rate": float(rate)})


class Places(NamedTuple):
    """The windows of one recording."""

    first: np.ndarray
    stop: np.ndarray
    starts: np.ndarray  # as `Windows.starts` gives them


def times_as_names(times: TimeAxes | None, owner: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """The steps in their recordings' own times, with dates as text; without times, as they are."""
    if times is None:
        return steps
    found = times.at(owner, steps)
    if not isinstance(times.unit, str):
        return found.round(6)
    precision = "M" if times.unit == "M" else _precision(times.step, *np.unique(times.starts % DAY))
    return found.astype(f"datetime64[{precision}]").astype(str).astype(object)


def _precision(*microseconds: float) -> str:
    return next(
        (name for name, size in _PRECISIONS.items() if not np.mod(microseconds, size).any()), "us"
    )


def at_intervals(data: SeriesData, given_window: Any, given_stride: Any) -> list[Places]:
    """From each recording's first value to its last. No value is left out at either end."""
    if np.ndim(given_window) or "," in str(given_window):
        raise ValueError(
            f"A window of two lengths lies before and after an event. Pass {spell('at', 'peaks')} "
            "as well, or one length."
        )
    if (window := parse_span("window", given_window)) is None:
        raise ValueError(
            f"Give the length of the windows, such as {spell('window', 128)}, or the events to "
            f"cut them around, such as {spell('at', 'peaks')}."
        )
    times, stride = data.times, parse_span("stride", given_stride) or window
    length, hop = _steps("window", window, times, 2), _steps("stride", stride, times, 1)
    if (count := data.lengths.sum() / hop) > MAX_SERIES:
        raise ValueError(
            f"That would be {count:,.0f} windows, past the limit of {MAX_SERIES:,}. "
            f"Pass a longer {spell('stride', 'STEPS')}, or cut the recordings in parts."
        )
    extents = [_extent(recording) for recording in data.X]
    if times and isinstance(times.unit, str):
        if window.unit and stride.unit:
            return [_by_calendar(times, *each, window, stride) for each in enumerate(extents)]
        if (window.unit or stride.unit) not in ("", times.unit):
            raise ValueError(
                "Months differ in length, so give both window and stride as durations."
            )
    elif window.unit and length > data.lengths.max():
        raise ValueError(
            f"The window is {length:,.0f} steps, more than any recording has. A window by the "
            "calendar needs dates; plain numbers are taken as seconds. Pass "
            f"{spell('time_column')}, the steps a second as {spell('rate', 50)}, or a number of "
            f"steps such as {spell('window', 96)}."
        )
    return [_by_steps(*extent, round(length), hop) for extent in extents]


def _steps(name: str, span: Span, times: TimeAxes | None, least: int) -> float:
    if times and times.unit == "us" and span.unit == "M":
        span = Span(span.size * 28 * DAY, "us")  # the shortest
    steps = in_steps(name, span, times)
    if steps > least - 1e-6:
        return steps
    if times is None or not span.unit:
        raise ValueError(f"{name} must be {least} or more whole steps, not {steps:g}.")
    fix = "Choose a longer one."
    if not isinstance(times.unit, str):
        fix += f" If the times are not in seconds, pass the steps a second as {spell('rate', 50)}."
    count = "two" if least == 2 else "one"
    raise ValueError(
        f"The {name} must span {count} or more steps of {times.describe_step()}. {fix}"
    )


def _extent(recording: np.ndarray) -> tuple[int, int]:
    """The first step that has a value and the last; of an empty recording, 0 and 0."""
    firsts, stops = runs_of_values(recording, np.inf)
    return (int(firsts[0]), int(stops[0]) - 1) if len(firsts) else (0, 0)


def _by_steps(first: int, last: int, length: int, hop: float) -> Places:
    starts = np.rint(np.arange(first // hop, last // hop + 2) * hop).astype(np.int64)
    starts = starts[_needed(starts, starts + length, last)]
    return Places(starts, starts + length, starts)


def _needed(first: np.ndarray, stop: np.ndarray, last: int) -> np.ndarray:
    """The windows up to the first one that reaches the `last` step."""
    return (first <= last) & np.append(True, stop[:-1] <= last)


def _by_calendar(
    times: TimeAxes, index: int, extent: tuple[int, int], window: Span, stride: Span
) -> Places:
    unit, hop = stride.unit, int(stride.size)
    if window.unit == "M" and unit != "M":
        raise ValueError("A window of months or years needs a stride of months or years.")
    periods = f"datetime64[{unit}]"
    from_start = times.has_epochs and unit == window.unit == "us" and window.size < HOUR
    lead = times.starts[index] % hop if from_start else 0
    ticks = times.at(index, extent).astype(periods).astype(np.int64)
    low, high = floor_to(ticks - lead, hop, unit) + lead
    bounds = np.arange(low, high + 1, hop).astype(periods)
    ends = bounds + np.array(window.size, f"timedelta64[{window.unit}]")
    first, stop = times.steps_at(index, bounds), times.steps_at(index, ends)
    if window.unit == "us" and (stop[:-1] != first[1:]).any():
        # One length, so that overlapping windows need not be held one by one.
        stop = first + round(in_steps("window", window, times))
    kept = _needed(first, stop, extent[1])
    precision = "M" if unit == "M" else _precision(hop, lead)
    names = bounds[kept].astype(f"datetime64[{precision}]").astype(str).astype(object)
    return Places(first[kept], stop[kept], names)
