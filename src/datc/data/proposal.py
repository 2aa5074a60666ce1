"""The window that suits a recording, for a user who gave none."""

from typing import Any

from datc.data.axes import DAY
from datc.data.peaks import has_beats
from datc.data.period import main_period
from datc.data.series import SeriesData
from datc.data.wording import seconds

_CALENDAR = {"1D": DAY, "1W": 7 * DAY, "1Y": 365.25 * DAY}
_PERIODS_IN_WINDOW = 2.5
_LEAST_STEPS, _LEAST_WINDOWS = 16, 4


def propose_window(data: SeriesData) -> dict[str, Any] | None:
    """Keywords for `cut_windows` that suit the longest series, or None if it has no period."""
    recording, times = data.X[int(data.lengths.argmax())], data.times
    period, n_steps = main_period(recording), recording.shape[1]
    if times is not None and times.unit == "M":
        is_long = times.step <= 3 and n_steps * times.step >= 12 * _LEAST_WINDOWS
        return {"window": "1Y"} if is_long else None
    if times is not None and times.unit == "us" and times.step >= 10**6:
        # People live by the calendar, so its periods serve unless the data has a far quicker one.
        for name, span in _CALENDAR.items():
            steps = span / times.step
            if 6 <= steps <= n_steps / _LEAST_WINDOWS and (period or steps) > steps / 5:
                return {"window": name}
    if has_beats(recording):
        return {"at": "peaks"}
    if period is None:
        return None
    window = max(_PERIODS_IN_WINDOW * period, _LEAST_STEPS)
    stride = max(1, round(min(window, max(n_steps / _LEAST_WINDOWS, period)) / 4))
    if times is None or times.rate is None or times.rate <= 1:
        return {"window": 4 * stride, "stride": stride}
    return {"window": seconds(4 * stride / times.rate), "stride": seconds(stride / times.rate)}
