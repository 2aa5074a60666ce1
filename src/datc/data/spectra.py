"""Spectrograms, for series that oscillate too fast to be read as lines.

`Spectra.of` decides that from a sample, and sets the axes and the scale that all series share.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from datc.data.times import TimeAxes

_SAMPLE, _SAMPLE_VALUES = 48, 2**20
_SLOWEST_RATE = 20  # Hz; meters and weather have cycles too, but people read those as lines
_FEWEST_CROSSINGS = 64  # of the mean
_PARTS, _MOST_IN_PARTS = 16, 0.3  # the share of variance in the means of so many parts
_MOST_SKEW = 1.5
_LEAST_CONTRAST = 1.5  # dB
_OTHER_UNIT, _DEEPEST = 15, 60  # dB
_MOST_CHANNELS = 32  # in a small picture


@dataclass(frozen=True)
class Spectra:
    """A picture has the shape (channels, bands, frames), and levels from 0 to 1 or NaN in gaps."""

    channels: np.ndarray  # those that oscillate
    rate: float | None  # Hz
    window: int  # steps
    centre: float  # the usual frequency, as a share of the highest
    floors: np.ndarray  # the dB at level 0, for every channel
    depth: float  # the dB from there to level 1

    @classmethod
    def of(cls, series: Any, rate: float | None) -> Self | None:
        """None if lines serve better. `series[row]` has the shape (channels, steps)."""
        if rate is not None and rate < _SLOWEST_RATE:
            return None
        sample = _sample(series)
        is_fast = np.mean([_oscillates(one) for one in sample], axis=0) >= 0.5
        if is_fast.mean() < 1 / 3:
            return None
        length = np.median([one.shape[1] for one in sample])
        window = min(2 ** round(math.log2(3 * math.sqrt(length))), 2048)
        powers = np.array([_power(one, window, 16) for one in sample])
        spectra = np.nan_to_num(powers[:, is_fast]).mean(3)
        # Noise of one strength and colour throughout would give the same blank for every series.
        quarters = _decibels(_in_bands(spectra[..., 1:, None], np.linspace(0, 1, 5)))
        if quarters.std(axis=(0, 2, 3)).max() < _LEAST_CONTRAST:
            return None
        shares = spectra / spectra.sum(2, keepdims=True).clip(np.finfo(float).tiny)
        centre = float(np.median(shares @ np.linspace(0, 1, shares.shape[2])))
        unscaled = cls(np.flatnonzero(is_fast), rate, window, centre, np.zeros(len(is_fast)), 1)
        return unscaled._scaled_to(powers[:, is_fast])

    def picture(
        self, values: np.ndarray, channels: np.ndarray, n_bands: int, n_frames: int
    ) -> np.ndarray:
        """Of some channels of a series. It has fewer bands than asked for if there are no more."""
        edges = self._edges(min(n_bands, self.window // 2))
        power = _in_bands(_power(values[channels], self.window, n_frames), edges)
        return ((_decibels(power) - self.floors[channels, None, None]) / self.depth).clip(0, 1)

    def overview(
        self, values: np.ndarray, n_rows: int, n_frames: int, channels: np.ndarray | None = None
    ) -> np.ndarray:
        """A small picture whose channels share about `n_rows`, at most `n_frames` wide.

        Many channels of broad noise, as from muscles, differ in strength, so each gets one band.
        """
        channels = self.channels[:_MOST_CHANNELS] if channels is None else channels
        n_bands = 1 if self.by_strength else max(n_rows // len(channels), 1)
        return self.picture(values, channels, n_bands, min(n_frames, self.window // 2))

    @property
    def by_strength(self) -> bool:
        return len(self.channels) > 3 and self.centre > 0.3

    @property
    def unit(self) -> str:
        return "Hz" if self.rate else "/step"

    @property
    def highest(self) -> float:
        return (self.rate or 1) / 2

    def marks(self, most: int) -> list[tuple[float, str]]:
        """Round frequencies, each with its height from 0 to 1, at most so many."""
        decade = 10.0 ** math.floor(math.log10(self.highest))
        if self._warp == 1:
            steps = np.outer([decade / 10, decade], [1, 2, 5]).ravel()
            step = next((one for one in steps if self.highest / one <= most + 1), decade)
            values = step * np.arange(1, most + 1)
        else:
            values = np.outer([decade / 100, decade / 10, decade], [1, 2, 5]).ravel()
        found, last = [], 0.0
        for value in values:
            height = float(value / self.highest) ** (1 / self._warp)
            if last + 0.7 / (most + 1) <= height < 0.93:
                found.append((last := height, f"{value:,g}"))
        return found[-most:]

    @property
    def _warp(self) -> int:
        """Where low frequencies matter most, as in EEG, the axis goes by the square root."""
        return 2 if self.centre < 0.15 else 1

    def _edges(self, n_bands: int) -> np.ndarray:
        return np.linspace(0, 1, n_bands + 1) ** self._warp

    def _scaled_to(self, powers: np.ndarray) -> Self:
        """Channels share the scale, unless they are so far apart that their units must differ."""
        n_bands = 2 if self.by_strength else min(32, self.window // 2)
        levels = _decibels(_in_bands(powers, self._edges(n_bands)))
        levels[~(levels > -3000)] = np.nan  # perfect silence
        usual = np.nanquantile(levels, 0.75, axis=(0, 2, 3))
        own = usual if np.ptp(usual) > _OTHER_UNIT else np.zeros(len(usual))
        low, high = np.nanquantile(levels - own[:, None, None], [0.05, 0.998])
        depth, floors = float(np.clip(high - low, 10, _DEEPEST)), self.floors.copy()
        floors[self.channels] = own + high - depth
        return replace(self, floors=floors, depth=depth)


def average(pictures: Iterable[np.ndarray]) -> np.ndarray:
    """What some pictures of one shape have in common, with gaps left out."""
    return np.ma.masked_invalid(list(pictures)).mean(0).filled(np.nan)


def rate_in_hertz(times: TimeAxes | None) -> float | None:
    return times.rate if times is not None and times.counted == "seconds" else None


def centred(values: np.ndarray) -> np.ndarray:
    """Each row about its mean, with 0 in gaps."""
    is_known = ~np.isnan(values := np.asarray(values, float))
    total = np.sum(values, -1, where=is_known, keepdims=True)
    return np.where(is_known, values - total / is_known.sum(-1, keepdims=True).clip(1), 0)


def _sample(series: Any) -> list[np.ndarray]:
    """Spread over all rows, out of step with any period in their order."""
    sample, n_values = [], 0
    for row in dict.fromkeys((np.arange(_SAMPLE) * 0.6180339887 % 1 * len(series)).astype(int)):
        sample.append(np.asarray(series[int(row)]))
        if (n_values := n_values + sample[-1].size) > _SAMPLE_VALUES and len(sample) >= 4:
            break
    return sample


def _oscillates(values: np.ndarray) -> np.ndarray:
    """For each channel. Noise on a slow shape does not count, nor do pulses such as beats."""
    if (n_steps := values.shape[1]) <= _FEWEST_CROSSINGS:
        return np.zeros(len(values), bool)
    z = centred(values)
    z /= z.std(1, keepdims=True).clip(np.finfo(float).tiny)
    parts = z[:, : n_steps - n_steps % _PARTS].reshape(len(z), _PARTS, -1).mean(2)
    crosses_often = np.diff(z > 0).sum(1) >= _FEWEST_CROSSINGS
    return crosses_often & (parts.var(1) < _MOST_IN_PARTS) & (abs((z * z * z).mean(1)) < _MOST_SKEW)


def _power(values: np.ndarray, window: int, n_frames: int) -> np.ndarray:
    """The density, of shape (channels, frequencies, frames). Every step counts in some frame."""
    n_steps = values.shape[1]
    per_frame = max(math.ceil(2 * n_steps / window / n_frames), 1)
    middles = (np.arange(n_frames * per_frame) + 0.5) * n_steps / (n_frames * per_frame)
    width = max(min(window, n_steps), 1)
    starts = (middles - width / 2).clip(0, max(n_steps - width, 0)).astype(int)
    taper = np.hanning(width + 2)[1:-1]
    found = np.full((len(values), window // 2 + 1, n_frames), np.nan)
    for channel, one in enumerate(values if n_steps else ()):
        pieces = sliding_window_view(one, width)[starts]
        is_present, pieces = ~np.isnan(pieces), centred(pieces)
        pieces -= (pieces @ taper / taper.sum())[:, None] * is_present  # or the level would leak
        power, weights = abs(np.fft.rfft(pieces * taper, window)) ** 2, is_present @ taper**2
        power[:, 0] = power[:, 1]
        power, weights = (
            part.reshape(n_frames, per_frame, -1).sum(1).T for part in (power, weights)
        )
        is_known = weights > per_frame * (taper**2).sum() / 2
        np.divide(power, weights, out=found[channel], where=is_known)
    return found


def _in_bands(power: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The mean between edges, which are shares of the frequencies on the last axis but one."""
    bounds = np.linspace(0, 1, power.shape[-2] + 1)
    overlap = np.minimum(edges[1:, None], bounds[1:]) - np.maximum(edges[:-1, None], bounds[:-1])
    return overlap.clip(0) / np.diff(edges)[:, None] @ power


def _decibels(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(power.clip(np.finfo(float).tiny))
