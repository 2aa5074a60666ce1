"""New series brought in line with those that a model was fitted on, or refused."""

import re
import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from datc._support.wording import counted, listed, quoted, spell
from datc.data.panel import Panel
from datc.data.series import AS_IN_0_3, SeriesData, stack
from datc.data.times import TimeAxes
from datc.data.window_array import padded
from datc.training.preparation import Preparation
from datc.windows.intervals import are_cycles

_SAME = 0.02  # steps and durations this close are taken as equal
_COARSEST = 1.1  # times the fitted step; beyond it, detail that the model uses is gone
_STRETCH = 3  # lengths further apart than this factor suggest a recording that was not cut
_MONTH = 30.436875 * 86_400
_PREFIXES = {"n": -9, "u": -6, "µ": -6, "μ": -6, "m": -3, "": 0, "k": 3, "M": 6, "G": 9}
_PREFIXED = re.compile(f"([{''.join(_PREFIXES)}]?)(V|A|W|Wh|VA|var|varh|J|Pa|Hz|g|m|N)")


def reading_of(data: SeriesData | None) -> dict[str, Any] | None:
    """What a model keeps of how its series were read and cut, as plain values."""
    if data is None:
        return None
    return {
        "options": dict(data.reading),
        "step": _seconds(data.times),
        "channels": list(data.channels),
        "units": data.units and list(data.units),
    }


def match(
    panel: Panel, preparation: Preparation, reading: dict[str, Any] | None
) -> tuple[Panel, Preparation]:
    """The series with their channels in order, and what brings them to the model's measures."""
    if panel.data is not None and reading is not None:
        _warn_if_read_otherwise(panel.data, reading["options"])
    panel = _with_columns_back(panel, preparation.channels or [])
    order = _channel_order(panel, preparation)
    if order != sorted(order):
        panel = panel.with_channels(order)
    if panel.data is None:
        return panel, preparation
    if reading is None:
        _warn_of_stretching(panel, preparation)
        return panel, preparation
    _warn_of_further_ids(panel.data, reading["options"])
    if reading["units"] and panel.data.units:
        found = [panel.data.units[index] for index in order]
        factors = np.array([list(map(_factor, found, reading["units"]))]).T
        centre, spread = preparation.centre / factors, preparation.spread / factors
        preparation = replace(preparation, centre=centre, spread=spread)
    step = _seconds(panel.data.times)
    if reading["step"] and step and abs(step / reading["step"] - 1) > _SAME:
        _check_step(panel, preparation, step, reading["step"])
        preparation = replace(preparation, step=step / reading["step"])
    if any(map(reading["options"].get, ("window", "at"))) and panel.data.windows is None:
        _check_uncut(panel, preparation, reading["options"])
    return panel, preparation


def _seconds(times: TimeAxes | None) -> float | None:
    if times is None:
        return None
    return float(1 / times.rate if times.rate else times.step * _MONTH)


def _with_columns_back(panel: Panel, wanted: list[str]) -> Panel:
    """A column that was a channel in the fit may have been read as metadata or labels here."""
    if (data := panel.data) is None or not set(data.channels) < set(wanted):
        return panel
    lacking = [name for name in wanted if name not in data.channels]
    columns = [_as_channel(data, name) for name in lacking]
    if not all(columns):
        return panel
    X = []
    for series, *rows in zip(data.X, *columns, strict=True):
        added = np.where(np.isnan(series).all(axis=0), np.nan, np.vstack(rows))
        X.append(np.vstack([series, added]))
    units = data.units and [*data.units, *[None] * len(lacking)]
    data = replace(data, X=stack(X), channels=data.channels + lacking, units=units)
    return replace(panel, series=data.X, channels=data.channels, data=data)


def _as_channel(data: SeriesData, name: str) -> list[np.ndarray]:
    """For each series, the column's number at each step; nothing if it has no numbers."""
    windows, whole = data.windows, data.windows.source if data.windows else data
    if name == whole.label_name and whole.step_labels:
        numbers = np.append(_numbers(whole.step_labels[1]), np.nan)
        rows = [numbers[codes][None] for codes in whole.step_labels[0]]
    else:
        facts = {} if whole.metadata is None else whole.metadata
        if (each := whole.y if name == whole.label_name else facts.get(name)) is None:
            return []
        numbers = _numbers(each)
        rows = [np.broadcast_to(x, (1, n)) for x, n in zip(numbers, whole.lengths, strict=True)]
    if np.isnan(numbers).all():
        return []
    if windows is None:
        return rows
    places = zip(windows.owner, windows.first, windows.stop, strict=True)
    return [padded(rows[owner], first, stop) for owner, first, stop in places]


def _numbers(cells: Any) -> np.ndarray:
    return np.asarray(pd.to_numeric(cells, errors="coerce"), float)


def _channel_order(panel: Panel, preparation: Preparation) -> list[int]:
    found, wanted, count = panel.channels, preparation.channels, preparation.n_channels
    mismatch = (
        f"X has {_describe(found, panel.n_channels)}, but the model was fitted on "
        f"{_describe(wanted, count)}."
    )
    if panel.n_channels != count:
        if panel.data is None:
            raise ValueError(f"{mismatch} Pass (n_series, {count}, length), or fit again.")
        columns = spell("value_columns", ",".join(wanted or ["NAMES"]))
        raise ValueError(f"{mismatch} Choose the columns, as in {columns}, or fit again.")
    if not found or not wanted or found == wanted:
        return list(range(count))
    for fold in str, str.casefold:
        keys, wanted_keys = ([fold(name) for name in names] for names in (found, wanted))
        if sorted(keys) == sorted(set(wanted_keys)):
            return [keys.index(key) for key in wanted_keys]
    if count > 1:
        raise ValueError(f"{mismatch} Rename the columns, or fit again.")
    if panel.data is not None:
        warnings.warn(mismatch, stacklevel=2)
    return [0]


def _describe(names: list[str] | None, count: int) -> str:
    return counted(count, "channel") + (f" ({listed(list(map(quoted, names)))})" if names else "")


def _factor(found: str | None, wanted: str | None) -> float:
    """What turns values in the one unit into the other."""
    if not found or not wanted or found == wanted:
        return 1.0
    mismatch = f"X is in {quoted(found)}, and the model was fitted on {quoted(wanted)}"
    first, second = _PREFIXED.fullmatch(found), _PREFIXED.fullmatch(wanted)
    if not (first and second and first[2] == second[2]):
        warnings.warn(f"{mismatch}. The values are taken as they are.", stacklevel=2)
        return 1.0
    warnings.warn(f"{mismatch}, so the values are converted.", stacklevel=2)
    return 10.0 ** (_PREFIXES[first[1]] - _PREFIXES[second[1]])


def _check_step(panel: Panel, preparation: Preparation, step: float, wanted: float) -> None:
    """A finer step is averaged down, if the series then cover the time that the model's did."""
    mismatch = f"X has a step of {_span(step)}, and the model was fitted on {_span(wanted)}"
    if step > _COARSEST * wanted:
        raise ValueError(
            f"{mismatch}, so detail that it relies on is missing. Use finer data, or fit again "
            f"with {spell('step', _span(step))}."
        )
    duration, fitted = np.median(panel.lengths) * step, preparation.length * wanted
    is_cut = panel.data and panel.data.windows is not None and not are_cycles(panel.data)
    if is_cut and abs(duration / fitted - 1) > 2 * _SAME + 1 / preparation.length:
        raise ValueError(
            f"{mismatch}, so these windows last {_span(duration)} and not {_span(fitted)}. Cut "
            f"them by duration, as in {spell('window', _span(fitted))}."
        )
    warnings.warn(f"{mismatch}, so the series are resampled to that.", stacklevel=2)


def _check_uncut(panel: Panel, preparation: Preparation, options: dict[str, Any]) -> None:
    length = int(np.median(panel.lengths) * preparation.step)
    if length >= 2 * preparation.length:
        given = [name for name in ("window", "stride", "at") if options.get(name)]
        cutting = ", ".join(f"{name}={options[name]!r}" for name in given)
        raise ValueError(
            f"X has series of {length:,} steps, and the model was fitted on windows of "
            f"{preparation.length:,}. Pass datc.cut_windows(X, {cutting}), or use predict_segments."
        )


def _warn_if_read_otherwise(data: SeriesData, options: dict[str, Any]) -> None:
    if options.get("like") != AS_IN_0_3 or data.reading.get("like") == AS_IN_0_3:
        return
    origin, cutting = data.origin, None
    if origin is None and data.windows:
        origin, cutting = data.windows.source.origin, data.reading
    if change := origin and origin.change_since_0_3(cutting):
        warnings.warn(
            f"The model is from datc 0.3 or earlier, which read this file {change}. Fit it again, "
            "or read the file the earlier way, with like=model.reading_.",
            stacklevel=2,
        )


def _warn_of_further_ids(data: SeriesData, options: dict[str, Any]) -> None:
    found, wanted = (set(np.ravel(one.get("id_column", []))) for one in (data.reading, options))
    if wanted and found > wanted:
        warnings.warn(
            f"X's series are also split by {listed([quoted(str(n)) for n in found - wanted])}, and "
            "the model's were not. To keep them whole, read the file with like=model.reading_.",
            stacklevel=2,
        )


def _warn_of_stretching(panel: Panel, preparation: Preparation) -> None:
    length = int(np.median(panel.lengths))
    if not 1 / _STRETCH <= length / preparation.length <= _STRETCH:
        warnings.warn(
            f"These series have {counted(length, 'step')} and the model's had "
            f"{preparation.length:,}, so they are stretched or shrunk to fit. If those were "
            f"windows, cut these alike, with {spell('window', 'LENGTH')}.",
            stacklevel=2,
        )


def _span(seconds: float) -> str:
    return TimeAxes(np.zeros(1), np.zeros(1), round(seconds * 1e6), "us").describe_step()
