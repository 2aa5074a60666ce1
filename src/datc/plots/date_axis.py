"""Ticks and captions for an axis of dates."""

from typing import Any

import numpy as np
from matplotlib import dates

_CROWDED = 0.75  # of the usual distance between ticks


class SpacedDates(dates.AutoDateLocator):
    """Every second or seventh day is counted anew in each month. Its last tick gives way."""

    def __init__(self, most: int) -> None:
        super().__init__(minticks=2, maxticks=most)

    def __call__(self) -> Any:
        return self.tick_values(*self.viewlim_to_dt())

    def tick_values(self, vmin: Any, vmax: Any) -> Any:
        marks = np.asarray(super().tick_values(vmin, vmax))
        apart = np.diff(marks, append=np.inf)
        return marks[apart >= _CROWDED * apart[:-1].max(initial=0)]


def describe_span(first: np.datetime64, stop: np.datetime64) -> str:
    """In days if it is whole ones, and else with the time of day."""
    ends = np.array([first, stop], "datetime64[us]")
    if (ends == ends.astype("datetime64[D]")).all():
        return " to ".join(np.unique(ends.astype("datetime64[D]") - [0, 1]).astype(str))
    unit = "m" if stop - first >= np.timedelta64(10, "m") else "s"
    (day, time), (last_day, last_time) = (
        end.split("T") for end in ends.astype(f"M8[{unit}]").astype(str)
    )
    return f"{day} {time} to {f'{last_day} ' * (last_day != day)}{last_time}"
