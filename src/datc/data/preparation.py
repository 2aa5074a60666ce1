"""Series brought to one length and one scale, the same way in fit and in predict."""

from dataclasses import dataclass

import numpy as np

from datc.data.panel import Panel, row_chunks

_FAR = 1e9  # in units of the data's spread; squares and their sums stay finite in float32
_FEW_VALUES = 12  # rows of a table so short keep their precision, which costs little


@dataclass(frozen=True)
class Preparation:
    """What a fit learns about its data before any network sees them."""

    length: int
    normalize: bool
    float_type: str
    centre: np.ndarray  # (channels, 1), typical of the whole data set
    spread: np.ndarray
    channels: list[str] | None
    step: float = 1.0  # of the series to prepare, in steps of the fitted ones

    @classmethod
    def fit(cls, panel: Panel, normalize: bool) -> "Preparation":
        usable = np.flatnonzero(panel.usable)
        lengths = panel.lengths[usable]
        # One very long series must not stretch all the others.
        length = int(min(lengths.max(), 2 * np.median(lengths)))
        sample = usable[np.unique(np.linspace(0, len(usable) - 1, 2000).astype(int))]
        moments = [
            _standardise(_on_grid(panel.take(sample[rows]), length))[1:]
            for rows in row_chunks(len(sample), panel.n_channels * length)
        ]
        mean, deviation = (np.concatenate(part) for part in zip(*moments, strict=True))
        centre = np.median(mean, axis=0)
        distance = np.hypot(deviation, mean - centre)
        spread = np.median(distance, axis=0)
        spread = np.where(spread > 0, spread, distance.max(axis=0))
        spread[spread == 0] = 1
        # Normalising in float64 takes away the large level that would swamp a shape in float32.
        is_narrowed = normalize and panel.n_channels * length > _FEW_VALUES
        float_type = "float32" if is_narrowed else panel.float_type
        return cls(length, normalize, float_type, centre, spread, panel.channels)

    @property
    def n_channels(self) -> int:
        return len(self.centre)

    def values_per_series(self, panel: Panel) -> int:
        """What one series takes up, before or after resampling, for cutting work into chunks."""
        return self.n_channels * max(self.length, int(panel.lengths.mean()))

    def __call__(self, panel: Panel) -> list[np.ndarray]:
        """Values (n, channels, length), level and scale (n, channels, 1), and lengths (n,).

        `values * scale + level` is the series in units of the whole data set.
        """
        values = _on_grid(panel, self.length)
        if self.normalize:
            values, mean, deviation = _standardise(values)
            level = ((mean - self.centre) / self.spread).clip(-_FAR, _FAR)
            scale = (deviation / self.spread).clip(max=_FAR)
        else:
            values = ((values - self.centre) / self.spread).clip(-_FAR, _FAR)
            level = np.zeros((*values.shape[:2], 1))
            scale = level + 1
        parts = (values, level, scale, panel.lengths * self.step)
        return [part.astype(self.float_type, copy=False) for part in parts]


def _standardise(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Z-normalise each channel in place; also returns its mean and deviation."""
    peak = np.abs(values).max(axis=2, keepdims=True)
    peak[peak == 0] = 1
    values /= peak  # squares of 1e200 or 1e-200 would leave float64
    mean = values.mean(axis=2, keepdims=True)
    values -= mean
    deviation = np.sqrt(np.einsum("ncl,ncl->nc", values, values) / values.shape[2])[..., None]
    deviation[deviation < 1e-14] = 0  # rounding noise of a constant is not a shape
    values /= np.where(deviation > 0, deviation, np.inf)
    return values, mean * peak, deviation * peak


def _on_grid(panel: Panel, length: int) -> np.ndarray:
    """A float64 copy with gaps bridged and every series stretched or shrunk to `length`."""
    values = np.empty((len(panel), panel.n_channels, length))
    ready = (panel.lengths == length) & ~panel.has_gaps
    if ready.any():
        whole = panel if ready.all() else panel.take(np.flatnonzero(ready))
        values[ready] = np.asarray(whole.series)[:, :, :length]
    for row in np.flatnonzero(~ready).tolist():
        values[row] = [_resample(channel.astype(float), length) for channel in panel[row]]
    return values


def _resample(channel: np.ndarray, length: int) -> np.ndarray:
    known = np.flatnonzero(~np.isnan(channel))
    if not len(known):
        return np.zeros(length)
    steps = len(channel)
    if steps < 2 * length:
        return np.interp(np.linspace(0, steps - 1, length), known, channel[known])
    # Picking points from a much longer series would alias, so average over each cell.
    edges = np.linspace(0, steps, length + 1).astype(int)
    bridged = np.interp(np.arange(steps), known, channel[known])
    return np.add.reduceat(bridged, edges[:-1]) / np.diff(edges)
