"""The main period of a recording."""

import numpy as np
from scipy import fft, signal

_PIECES, _PIECE_STEPS = 8, 2**15
_LEAST_STEPS, _SHORTEST_PART = 16, 256
_NEARLY = 0.4


def main_period(recording: np.ndarray) -> int | None:
    """In steps: the shortest of the periods that are clearest, or None if there is none.

    Slow changes, such as those from one activity to the next, would hide a quick rhythm. So the
    recording is looked at in ever longer parts.
    """
    whole = np.concatenate(sample_of(recording))
    lengths = {min(_SHORTEST_PART * 4**power, whole.shape[1]) for power in range(6)}
    found = [each for length in sorted(lengths) for each in _periods(whole, length)]
    clearest = max((rise for _, rise in found), default=0)
    return next((lag for lag, rise in found if rise >= _NEARLY * clearest), None)


def _periods(whole: np.ndarray, length: int) -> list[tuple[int, float]]:
    """The lag at which the autocorrelation within parts of this length rises most, and its rise."""
    parts = whole[:, : whole.shape[1] // max(length, 1) * length].reshape(-1, max(length, 1))
    parts = parts[np.ptp(parts, axis=1) > 0]
    if not len(parts) or length < _LEAST_STEPS:
        return []
    parts = signal.detrend(parts / parts.std(axis=1, keepdims=True))
    spread = parts.std(axis=1, keepdims=True).clip(min=1e-6)  # a ramp leaves only rounding
    power = (np.abs(fft.rfft(parts / spread, 2 * length)) ** 2).mean(axis=0)
    correlation = fft.irfft(power)[: length * 2 // 3] / length
    lags, found = signal.find_peaks(correlation, prominence=0.02)
    rises = found["prominences"]
    # A drift makes bumps too, the higher the fewer cycles there are, but only a period makes
    # another at twice the lag.
    is_clear = rises > np.maximum(8, 1.3 * np.sqrt(lags)) / np.sqrt(parts.size)
    repeats = np.searchsorted(lags, 2.1 * lags + 1, "right") > np.searchsorted(lags, 1.9 * lags - 1)
    lags, rises = lags[is_clear & repeats], rises[is_clear & repeats]
    return [
        (int(lags[i]), rises[i]) for i in np.flatnonzero(rises >= 0.7 * rises.max(initial=0))[:1]
    ]


def sample_of(recording: np.ndarray) -> np.ndarray:
    """Pieces from all along a long recording, of shape (pieces, channels, steps), with no gaps."""
    n_steps, pieces = recording.shape[1], [recording]
    if n_steps > _PIECES * _PIECE_STEPS:
        starts = np.linspace(0, n_steps - _PIECE_STEPS, _PIECES).astype(int)
        pieces = [recording[:, start : start + _PIECE_STEPS] for start in starts]
    return np.array([[bridged(channel) for channel in piece] for piece in pieces])


def bridged(channel: np.ndarray) -> np.ndarray:
    """With straight lines across the gaps."""
    values, is_known = channel.astype(float), np.isfinite(channel)
    if not is_known.any():
        return np.zeros(len(values))
    if not is_known.all():
        known = np.flatnonzero(is_known)
        values[~is_known] = np.interp(np.flatnonzero(~is_known), known, values[known])
    return values
