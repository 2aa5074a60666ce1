"""Check that a file's series are of the sort that a saved model was fitted on."""

from dataclasses import replace
from typing import Any

import numpy as np

from datc.cli.inputs import Input
from datc.cli.terminal import note
from datc.data.series import channel_names
from datc.data.wording import counted, listed, quoted

_STRETCH = 3  # lengths further apart than this factor suggest a forgotten --window


def remember_channels(model: Any, source: Input) -> None:
    """Give the model its channels' names, as fitting on a frame would have."""
    model._preparation = replace(model._preparation, channels=_given_names(source))


def match_model(source: Input, model: Any) -> Input:
    """The series with their channels in the model's order."""
    fitted, series = model._preparation, source.series
    order = _channel_order(source, fitted.channels, fitted.n_channels)
    X: Any = series.X
    length = int(np.median([one.shape[1] for one in X])) if isinstance(X, list) else X.shape[2]
    if not 1 / _STRETCH <= length / fitted.length <= _STRETCH:
        note(
            f"warning: These series have {counted(length, 'step')} and the model's had "
            f"{fitted.length:,}, so they are stretched or shrunk to fit. If it was fitted with "
            "--window, pass the same here."
        )
    if order == sorted(order):
        return source
    X = [one[order] for one in X] if isinstance(X, list) else X[:, order]
    channels = [series.channels[index] for index in order]
    return replace(source, series=replace(series, X=X, channels=channels))


def _given_names(source: Input) -> list[str] | None:
    names = source.series.channels
    return None if names == channel_names(len(names)) else names


def _channel_order(source: Input, wanted: list[str] | None, n_wanted: int) -> list[int]:
    found, n_found = _given_names(source), len(source.series.channels)
    mismatch = (
        f"{source.path} has {_describe(found, n_found)}, but the model was fitted on "
        f"{_describe(wanted, n_wanted)}."
    )
    if n_found != n_wanted:
        raise ValueError(f"{mismatch} Choose the columns with --value-columns, or fit again.")
    if found and wanted and found != wanted:
        keys, wanted_keys = ([name.casefold() for name in names] for names in (found, wanted))
        if sorted(keys) == sorted(set(wanted_keys)):
            return [keys.index(key) for key in wanted_keys]
        if n_found > 1:
            raise ValueError(f"{mismatch} Rename the columns, or fit again.")
        note(f"warning: {mismatch}")
    return list(range(n_found))


def _describe(names: list[str] | None, count: int) -> str:
    return counted(count, "channel") + (f" ({listed(list(map(quoted, names)))})" if names else "")
