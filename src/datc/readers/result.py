"""The last steps that every format takes to build its `SeriesData`."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from datc.data.series import SeriesData
from datc.readers.cells import BLANKS


def without_padding(data: SeriesData) -> SeriesData:
    """Cut trailing NaN off each series. One that is all NaN takes the longest length."""
    X = data.X
    if isinstance(X, list) or not np.isnan(X[:, :, -1]).all(axis=1).any():
        return data
    present = np.asarray(~np.isnan(X).all(axis=1))
    lengths = X.shape[2] - present[:, ::-1].argmax(axis=1)
    alive = present.any(axis=1)
    lengths[~alive] = lengths[alive].max(initial=1)
    times = None if data.times is None else replace(data.times, lengths=lengths)
    if lengths.min() == lengths.max():
        return replace(data, X=X[:, :, : lengths[0]], times=times)
    return replace(data, X=[each[:, :n] for each, n in zip(X, lengths, strict=True)], times=times)


def as_labels(texts: Sequence[str] | np.ndarray) -> np.ndarray:
    """Integers where all are whole numbers, as in the archives' ``2.0000000e+00``; else text."""
    codes, distinct = pd.factorize(np.asarray(texts, dtype=object))
    if all(re.fullmatch(r"-?(0|[1-9]\d{0,14})(\.\d*(e[+-]\d+)?)?", text) for text in distinct):
        numbers = distinct.astype(float)
        if (np.abs(numbers) < 1e15).all() and not (numbers % 1).any():
            return numbers.astype(np.int64)[codes]
    return np.array([None if t.lower() in BLANKS else t for t in distinct], object)[codes]
