"""Lengths of time in words, in seconds and hours only where the data's times are known to be."""

from itertools import pairwise

from datc.data.series import SeriesData
from datc.windows.intervals import is_duration

_SECONDS = {"days": 86_400, "hours": 3_600, "minutes": 60, "seconds": 1}
_SYMBOLS = {"days": "d", "hours": "h", "minutes": "min", "seconds": "s"}


def step_length(data: SeriesData | None) -> tuple[float, str]:
    """The length of a step, in "seconds", "steps" or whatever else its times count."""
    times = data.times if data else None
    if data is None or times is None:
        return 1, "steps"
    if times.rate is None:
        return times.step, "months"
    is_taken_as_seconds = times.noun is None and is_duration(data.reading.get("window"))
    return 1 / times.rate, "seconds" if is_taken_as_seconds else times.counted


def fitting_unit(amount: float, unit: str) -> tuple[float, str]:
    """The size and name of the largest unit of which the amount has three."""
    if unit != "seconds":
        return 1, unit
    name = next((name for name, size in _SECONDS.items() if amount >= 3 * size), unit)
    return _SECONDS[name], name


def duration(steps: float, data: SeriesData | None) -> str:
    """Such as "2 h 5 min", "1.28 s" or "96 steps"."""
    length, unit = step_length(data)
    amount = steps * length
    if unit != "seconds" or amount < 59.5:
        number = f"{amount:,.0f}" if amount >= 100 else f"{amount:.3g}"
        return f"{number} {_SYMBOLS.get(unit, unit.removesuffix('s') if number == '1' else unit)}"
    for large, small in pairwise(_SECONDS):
        counts = divmod(round(amount / _SECONDS[small]), _SECONDS[large] // _SECONDS[small])
        if counts[0]:
            break
    parts = zip(counts, (large, small), strict=True)
    return " ".join(f"{count:,} {_SYMBOLS[name]}" for count, name in parts if count)
