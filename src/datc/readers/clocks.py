"""Mend the stamps of a recorder: a clock that wraps around, and rows that share a stamp."""

from dataclasses import replace

import numpy as np
import pandas as pd

from datc.readers.stamps import Stamps

_FEWEST_CROWDED, _MOST_TURNS = 5, 8


def unwrapped(stamps: Stamps, series: np.ndarray) -> Stamps:
    """Time runs on past midnight, past a full minute or hour, and past the end of a counter."""
    if stamps.are_dates or (wall := stamps.wall).max() <= 0:
        return stamps
    is_plain = not stamps.is_clock and wall.max() <= 2**15
    periods: tuple[int, ...] = (1, 24) if stamps.is_clock else (60, 3600, 86_400)
    periods += (2 ** np.ceil(np.log2(wall.max() + 1)),) * (not stamps.is_clock and not is_plain)
    period = min((each for each in periods if each > wall.max()), default=24)
    least_fall = period / 2 if period == 24 else 0.98 * period
    if np.ptp(wall) < least_fall:
        return stamps
    times = pd.Series(wall).groupby(series)
    wraps = (gaps := times.diff()) < -least_fall
    # Trials that follow each other all start at the same time, unlike the turns of a clock.
    are_trials = (is_plain or period == 1) and (wraps & (wall >= times.transform("first"))).any()
    if not wraps.any() or are_trials or (gaps + period * wraps < 0).any():
        return stamps
    return replace(stamps, wall=wall + period * wraps.groupby(series).cumsum().to_numpy())


def spread(stamps: Stamps, series: np.ndarray, values: np.ndarray, rate: float | None) -> Stamps:
    """Even times for rows whose stamps are coarser than their rate, or come in bursts.

    Stamps over a second apart are spread only at a known `rate`, as their rows may as well be
    of several series. Longer pauses stay gaps.
    """
    times = stamps.wall if stamps.utc is None else stamps.utc
    second = 1e6 if stamps.are_dates else 1 / stamps.seconds
    times = times.view(np.int64) if stamps.are_dates else times
    if not _is_crowded(series[:20_000], times[:20_000], values[:20_000]):
        return stamps
    order = np.argsort(series, kind="stable")
    seconds = (times[order] - times[0]) / second
    gaps, is_within = np.diff(seconds), np.diff(series[order]) == 0
    if not len(rises := gaps[is_within & (gaps > 0)]) or gaps[is_within].min() < -1:
        return stamps
    tick = np.median(rises)
    if tick > 1.001 and not rate:
        return stamps
    is_pause = ~is_within | (gaps > 1.5 * max(tick, 1))
    stretch, rows = np.cumsum(np.append(0, is_pause)), np.arange(len(seconds))
    # From the first row of one stamp to that of another, rows and time are both known exactly.
    marks = 1 + np.flatnonzero(~is_pause & (gaps > gaps[~is_pause].mean() / 4))
    if not (is_pair := np.diff(stretch[marks]) == 0).any():
        return stamps
    pace = np.diff(seconds[marks])[is_pair].sum() / np.diff(marks)[is_pair].sum()
    if not rate and _take_turns(values[order[:20_000]], round(tick / pace)):
        return stamps

    def delays(step: float) -> np.ndarray:
        """How far each row moves, if the first change of stamp in its stretch stays."""
        lags, anchors = seconds - rows * step, np.flatnonzero(np.append(True, is_pause))
        anchors[stretch[marks[::-1]]] = marks[::-1]
        return lags[anchors][stretch] - lags

    steps = [1 / each for each in (rate, round(1 / pace), 1 / pace) if each]
    errors = [np.abs(delays(step)[marks]).max() for step in steps]
    step = next(s for s, e in zip(steps, errors, strict=True) if e <= 1.5 * errors[-1] + pace)
    if errors[-1] > 2 * max(tick, 1) + 1e-3 * pace * np.bincount(stretch).max():
        return stamps
    even = seconds + delays(step)
    first = np.maximum.accumulate(rows * np.append(True, ~is_within))
    even = even[first] + np.rint((even - even[first]) / step) * step
    moves = ((even - seconds) * second)[np.argsort(order)]
    moves = np.rint(moves).astype("m8[us]") if stamps.are_dates else moves
    utc = None if stamps.utc is None else stamps.utc + moves
    return replace(stamps, wall=stamps.wall + moves, utc=utc)


def _is_crowded(series: np.ndarray, times: np.ndarray, values: np.ndarray) -> bool:
    """Whether different readings follow each other far sooner than usual, too often for slips."""
    order = np.argsort(series, kind="stable")
    gaps, is_within = np.diff(times[order]), np.diff(series[order]) == 0
    if not (is_within & (gaps > 0)).any():
        return False
    usual = np.minimum(gaps, np.quantile(gaps[is_within & (gaps > 0)], 0.99))[is_within].mean()
    close = np.flatnonzero(is_within & (gaps <= usual / 4))
    n_close = (np.abs(values[order[close]] - values[order[close + 1]]) > 0).any(axis=1).sum()
    return bool(n_close >= max(_FEWEST_CROWDED, len(gaps) / 200))


def _take_turns(values: np.ndarray, count: int) -> bool:
    """Whether rows are far more like the `count`-th before them than like their neighbours."""
    if not 2 <= count <= _MOST_TURNS:
        return False
    near, far = (np.nansum(np.abs(values[lag:] - values[:-lag]), axis=0) for lag in (1, count))
    return bool((near > 2 * far).any())
