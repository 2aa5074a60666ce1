"""Small plots without axes: of one series, and of a group as a band."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from datc._support.envelopes import BAND, quantiles
from datc.data.spectra import Spectra, average
from datc.labelling.drawing.figure import Envelope, Lane, encoded, envelope, lanes, stretched

_CHANNELS = 3  # at a time
_POINTS = 100
_ROWS, _FRAMES = 32, 40  # of a spectrogram


class Band(NamedTuple):
    """Where most of a group's examples lie, and their median."""

    spread: Envelope
    middle: Envelope
    by_shape: np.ndarray  # (channels, 1): whether each example was standardised first


class Sketches:
    """They show a few channels, from `first_channel` on, and with `spectra` all that oscillate.

    The rows of the `earlier` series follow those of the others.
    """

    def __init__(
        self, series: Any, names: list[str], spectra: Spectra | None, earlier: Sequence = ()
    ) -> None:
        self._names, n_series = names, len(series)
        self._series = lambda row: series[row] if row < n_series else earlier[row - n_series]
        self.first_channel = 0
        self._stretched = lru_cache(maxsize=4096)(self._stretch)
        self._band = lru_cache(maxsize=1024)(self._find_band)
        self._overview = (
            None
            if spectra is None
            else lru_cache(maxsize=1024)(
                lambda row: spectra.overview(self._series(row), _ROWS, _FRAMES)
            )
        )

    @property
    def channels(self) -> slice:
        return slice(self.first_channel, self.first_channel + _CHANNELS)

    @property
    def channel_names(self) -> list[str]:
        return self._names[self.channels]

    def channel_choices(self) -> dict[str, Any]:
        starts = range(0, len(self._names), _CHANNELS)
        choices = [(first, ", ".join(self._names[first : first + _CHANNELS])) for first in starts]
        return {"first": self.first_channel, "choices": choices}

    def show_channels(self, first: int) -> None:
        if first not in range(len(self._names)):
            raise ValueError(f"There is no channel {first!r}.")
        self.first_channel = int(first)

    def many(self, rows: Sequence[int], one_scale: bool = False) -> list[list[Lane]]:
        """The lanes of each series, on a scale of its own unless `one_scale`."""
        shapes = [envelope(self._series(row)[self.channels], _POINTS) for row in rows]
        names, hull = self.channel_names, _hull(shapes) if one_scale and rows else None
        drawn = (lanes({"member": one}, names, most_ticks=0, scaled_to=hull) for one in shapes)
        return [self._with_pictures(one, [row]) for one, row in zip(drawn, rows, strict=True)]

    def group(
        self, examples: Sequence[int], row: int | None = None, brief: bool = False
    ) -> list[Lane]:
        """The examples as a band, with their median or else a series on top.

        With `brief`, only the first channel.
        """
        if not examples:
            return []
        first = self.first_channel
        band = self._band(tuple(sorted(examples)), first)
        shapes = {"spread": band.spread, "middle": band.middle}
        if row is not None:
            low, high = _standardised(self._stretched(row, first), band.by_shape)
            is_dense = self._series(row).shape[1] > 2 * _POINTS
            shapes["a"] = _shape(low, high) if is_dense else _shape((low + high) / 2)
        names = self._names[first : first + (1 if brief else _CHANNELS)]
        return self._with_pictures(lanes(shapes, names, most_ticks=0), examples)

    def _with_pictures(self, drawn: list[Lane], rows: Sequence[int]) -> list[Lane]:
        if self._overview:
            drawn[0]["pictures"] = list(map(encoded, average(map(self._overview, rows))))
        return drawn

    def _stretch(self, row: int, first_channel: int) -> np.ndarray:
        return stretched(self._series(row)[first_channel : first_channel + _CHANNELS], _POINTS)

    def _find_band(self, rows: tuple[int, ...], first_channel: int) -> Band:
        examples = np.array([self._stretched(row, first_channel) for row in rows])
        level, scale = _moments(examples)
        # Members that differ mostly in level or size would give a band with no shape at all.
        by_shape = (level.std(0) > np.median(scale, 0)) | (scale.std(0) > 0.5 * scale.mean(0))
        low, high = _standardised(examples, by_shape[0]).swapaxes(0, 1)
        parts = zip((low, (low + high) / 2, high), BAND, strict=True)
        bottom, median, top = (quantiles(part, [share])[0] for part, share in parts)
        return Band(_shape(bottom, top), _shape(median), by_shape[0])


def _shape(low: np.ndarray, high: np.ndarray | None = None) -> Envelope:
    return Envelope(low, high, np.zeros(low.shape, bool), low.shape[1])


def _hull(shapes: list[Envelope]) -> Envelope:
    """An envelope with the extremes of them all."""
    parts = [part for one in shapes for part in (one.low, one.high) if part is not None]
    values = np.concatenate(parts, axis=1)
    return _shape(np.stack([np.fmin.reduce(values, 1), np.fmax.reduce(values, 1)], 1))


def _moments(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the deviation of each channel of (..., 2, channels, points), gaps left out."""
    count = np.maximum((~np.isnan(values)).sum((-3, -1), keepdims=True), 1)
    level = np.nansum(values, (-3, -1), keepdims=True) / count
    return level, np.sqrt(np.nansum((values - level) ** 2, (-3, -1), keepdims=True) / count)


def _standardised(values: np.ndarray, channels: np.ndarray) -> np.ndarray:
    level, scale = _moments(values)
    return np.where(channels, (values - level) / np.where(scale > 0, scale, 1), values)
