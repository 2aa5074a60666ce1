"""Tables that were read as several series, but are probably one recording."""

import warnings

import numpy as np

from datc.data.series import SeriesData
from datc.readers.columns import are_channels, role_of
from datc.readers.layout import MEANINGS

SHORT_RECORDING = 64  # steps
_TOO_FEW_SERIES, _MOST_CHANNELS = 4, 32


def columns_look_like_channels(data: SeriesData) -> bool:
    """Whether columns that were taken for series are named or sampled as one device's are."""
    columns = data.windows.source if data.windows else data
    is_by_column = MEANINGS["columns"] in data.description + columns.description
    if "layout" in data.reading or "like" in data.reading or not is_by_column:
        return False
    names, times = list(columns.ids), columns.times
    if len(names) < 2 or columns.lengths.max() < SHORT_RECORDING:
        return False
    is_quick = times and (times.rate or 0) >= (1 if times.unit == "us" else 1.01)
    most = _MOST_CHANNELS if is_quick else 0 if data.windows else _TOO_FEW_SERIES
    are_alike = all(role_of(name.rstrip("0123456789")) == "id" for name in names)  # trial1, trial2
    return are_channels(names) or (len(names) <= most and not are_alike)


def has_steps_for_rows(data: SeriesData) -> bool:
    from datc.data.panel import rows_look_like_steps  # slow to import

    is_table = isinstance(data.X, np.ndarray) and len(data.channels) == 1 and not data.windows
    is_guessed = data.times is None and not {"layout", "like"} & data.reading.keys()
    return is_table and is_guessed and rows_look_like_steps(data.X[:, 0])


def warn_of_doubts(data: SeriesData) -> None:
    """Before a fit in Python. The commands refuse such a file."""
    if columns_look_like_channels(data):
        doubt, layout = "columns of a table that look like the channels", "columns"
    elif has_steps_for_rows(data):
        doubt, layout = "rows of a table that look like the steps", "rows"
    else:
        return
    warnings.warn(
        f"X holds {doubt} of one recording. To cluster its parts, read it with "
        f'layout="long" and window=STEPS. If each is a series, read it with layout="{layout}".',
        stacklevel=4,
    )
