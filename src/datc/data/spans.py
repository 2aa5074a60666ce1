"""Lengths of time as users give them: a plain number, or a duration such as ``15min``."""

import re
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from datc.data.axes import TimeAxes, unit_of
from datc.data.series import SeriesData
from datc.data.wording import spell

Span = float | np.timedelta64

_MICROSECONDS = {"ms": 1e3, "s": 1e6, "min": 6e7, "h": 36e8, "d": 864e8, "w": 6048e8}

_MONTHS = {"M": 1, "Y": 12, "y": 12}


def parse_span(name: str, given: str | float | None) -> Span | None:
    """A plain number as a float, or a duration in microseconds or in months."""
    if given is None:
        return None
    match = re.fullmatch(r"(\d{1,9}(?:\.\d+)?)?\s*([A-Za-z]*)", str(given).strip())
    if match and match[0] and (count := float(match[1] or 1)) > 0:
        unit = match[2]
        if not unit:
            return count
        if unit in _MONTHS and count.is_integer() and count < 1e4:
            return np.timedelta64(int(count) * _MONTHS[unit], "M")
        if 1 <= (length := count * _MICROSECONDS.get(unit.lower(), 0)) < 1e17:
            return np.timedelta64(round(length), "us")
    raise ValueError(
        f"{name} must be a positive number or a duration such as 30s, 15min, 6h, 1D, 1W, 1M "
        f"(a month) or 1Y, not {given!r}."
    )


def is_duration(given: Any) -> bool:
    """Whether a window is one length of time, and not a number of steps or a pair."""
    is_one = isinstance(given, str) and "," not in given
    return is_one and isinstance(parse_span("window", given), np.timedelta64)


def in_steps(name: str, span: Span, times: TimeAxes | None) -> float:
    """The length of a span in steps. That of a duration need not be whole."""
    if not isinstance(span, np.timedelta64):
        if span % 1:
            raise ValueError(
                f"{name} must be whole steps or a duration such as {span:g}s, not {span:g}."
            )
        return span
    if times is None:
        raise ValueError(
            f"A {name} given as a duration needs times, and none were found. Pass the steps a "
            f"second as {spell('rate', 50)}, a column as {spell('time_column')}, or a number of "
            f"steps such as {spell(name, 96)}."
        )
    count = int(span.astype(np.int64))
    if unit_of(span) == times.unit:
        return count / times.step
    if unit_of(span) == "M" or times.rate is None:
        raise ValueError(
            f"This {name} does not go with steps of {times.describe_step()}. Months and years "
            "need dates; for monthly data, give it in months or years."
        )
    return count / 1e6 * times.rate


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
        times = replace(times, seconds=times.unit / (times.step * rate))
    elif not np.isclose(times.rate or 0, rate, rtol=0.01, atol=0):
        raise ValueError(
            f"The dates are {times.describe_step()} apart, which is not {rate:g} steps a second. "
            f"Leave out {spell('rate', rate)}."
        )
    return replace(data, times=times, reading=data.reading | {"rate": float(rate)})
