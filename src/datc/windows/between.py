"""Whether the time between known stretches is a kind of its own, or just not labelled yet.

A scoring that was begun is in one piece. Events lie apart, but so do examples of each kind. Those
two differ only in the signal: what lies between examples looks like them.
"""

import warnings

import numpy as np
import pandas as pd

from datc.data.series import SeriesData, Windows

_LEAST_BETWEEN = 0.25  # of the windows; fewer are the pauses within a scoring
_SAMPLE, _N_FOLDS, _N_BANDS = 3000, 3, 6
# Examples of people's activities reach 0.5, and activities that are marked throughout 0.9.
_RECOGNISED = 0.7
_AS_EXAMPLES = (
    "The known stretches {}, so they are taken as examples, and all time may get their names. If "
    'they mark every event, add one stretch around them all with a name such as "normal".'
)
_AS_EVENTS = (
    "The known stretches are taken to mark every event, though the time between them looks much "
    "like them. If they are only examples, add some of the other classes."
)


def between_events(data: SeriesData, names: np.ndarray, placed: pd.DataFrame) -> np.ndarray:
    """The rows of the windows between the `placed` stretches, if those mark every event."""
    assert data.windows is not None
    is_named = pd.notna(names) & data.usable
    is_between = _clear_of(data.windows, placed[placed["name"].isin(names[is_named])])
    is_between &= ~is_named & data.usable
    order = np.lexsort((data.windows.first, data.windows.owner))
    rows = order[(is_named | is_between)[order]]
    # Each event goes with the gap that follows it.
    gaps_before = np.cumsum(np.diff(is_between[rows].astype(int), prepend=0) < 0)
    has_one_gap, is_one_kind = gaps_before[-1] < 2, len(set(names[is_named])) == 1
    is_mostly_named = is_between[rows].mean() < _LEAST_BETWEEN
    if not is_between.any() or ((has_one_gap or is_mostly_named) and _is_scoring(names[order])):
        return rows[:0]
    if has_one_gap and not is_one_kind:  # any other class may lie between two examples
        warnings.warn(_AS_EXAMPLES.format("lie in only two places"), stacklevel=4)
        return rows[:0]
    folds = gaps_before % _N_FOLDS
    if has_one_gap:  # each event goes with the nearer half of it
        folds = (np.cumsum(is_between[rows]) > is_between.sum() / 2).astype(int)
    sample = np.random.default_rng(0).permutation(len(rows))[:_SAMPLE]
    features = np.array([_features(data.X[row]) for row in rows[sample]])
    if _can_be_told_apart(features, is_named[rows[sample]], folds[sample]):
        return np.flatnonzero(is_between)
    if is_one_kind and not has_one_gap:  # examples of one kind alone would teach nothing
        warnings.warn(_AS_EVENTS, stacklevel=4)
        return np.flatnonzero(is_between)
    warnings.warn(_AS_EXAMPLES.format("look much like the time between them"), stacklevel=4)
    return rows[:0]


def _is_scoring(names: np.ndarray) -> bool:
    """Whether a name, among those of the windows in order, mostly gives way to another directly."""
    codes = pd.factorize(names)[0]
    following = codes[1:][(np.diff(codes) != 0) & (codes[:-1] >= 0)]
    return bool(np.sum(following >= 0) > np.sum(following < 0))


def _clear_of(windows: Windows, placed: pd.DataFrame) -> np.ndarray:
    """The windows that touch no stretch, from each recording's first stretch to its last."""
    is_clear = np.zeros(len(windows.owner), bool)
    for index, stretches in placed.groupby("owner"):
        first, stop = (np.sort(stretches[column]) for column in ("first", "stop"))
        rows = np.flatnonzero(windows.owner == index)
        low, high = windows.first[rows], windows.stop[rows]
        if windows.events is not None:
            low, high = windows.events[rows], windows.events[rows] + 1
        n_begun, n_ended = np.searchsorted(first, high), np.searchsorted(stop, low, side="right")
        is_clear[rows] = (n_begun == n_ended) & (n_ended > 0) & (n_ended < len(stop))
    return is_clear


def _features(window: np.ndarray) -> np.ndarray:
    """Of each channel: its quartiles and extremes, and its energy in each octave."""
    window = np.nan_to_num(window, nan=np.nanmean(window))
    power = np.abs(np.fft.rfft(window - window.mean(axis=1, keepdims=True))) ** 2
    edges = np.r_[0, power.shape[1] // 2 ** np.arange(_N_BANDS - 1, 0, -1)]
    levels = np.sort(window)[:, np.linspace(0, window.shape[1] - 1, 5).astype(int)]
    energies = np.add.reduceat(power, edges, axis=1)
    return np.arcsinh(np.c_[levels, np.ptp(levels, axis=1), energies]).ravel()


def _can_be_told_apart(features: np.ndarray, is_named: np.ndarray, folds: np.ndarray) -> bool:
    """Whether most windows of both sorts are recognised by a forest that saw other stretches."""
    from sklearn.ensemble import RandomForestClassifier  # slow to import
    from sklearn.model_selection import PredefinedSplit, cross_val_predict

    if len(set(folds)) < 2 or len(set(is_named)) < 2:
        return False
    features = (features - features.mean(axis=0)) / (features.std(axis=0) + np.finfo(float).tiny)
    forest = RandomForestClassifier(30, random_state=0)
    is_right = cross_val_predict(forest, features, is_named, cv=PredefinedSplit(folds)) == is_named
    return bool(min(is_right[is_named].mean(), is_right[~is_named].mean()) > _RECOGNISED)
