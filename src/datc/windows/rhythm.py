"""A recording's rhythm: its main period, its peaks, and the window that suits them.

The peaks are sharp ones such as heartbeats, or else the crests of its waves. SciPy finds them.
Its thresholds come from the recording itself, so no rate is needed: the width of the peaks, or else
the period, sets every other length.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import fft, ndimage, signal

from datc._support.wording import seconds
from datc.data.series import SeriesData
from datc.data.times import DAY
from datc.windows.cycles import has_cycles
from datc.windows.intervals import CYCLES

_PIECES, _PIECE_STEPS = 8, 2**15
_LEAST_STEPS, _SHORTEST_PART = 16, 256
_NEARLY = 0.4
_WIDTHS = 0.7 * 2 ** np.arange(0, 8, 0.5)  # in steps; a heartbeat's is about 6 ms
_TOP = 0.995  # the quantile of a signal that its sharp peaks reach
_SHARP = 7  # that quantile of the swings, over their median; noise has 4.2 and a sine 1.4
_REFRACTORY, _APART = 16, 80  # in widths: within one peak, and beyond the reach of its after-wave
_WIDEST = 2  # a ventricular beat is about that much wider than the usual one
_FAINT, _LOW, _CLEAR = 0.15, 0.3, 0.55  # of the height of the peaks nearby
_CALENDAR = {"1D": DAY, "1W": 7 * DAY, "1Y": 365.25 * DAY}
_PERIODS_IN_WINDOW = 2.5
_LEAST_WINDOWS = 4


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


class Spikes(NamedTuple):
    """The first channel with clear, sharp peaks, and their width in steps."""

    channel: int
    width: float


def find_peaks(recording: np.ndarray) -> np.ndarray:
    """The steps of the peaks of a recording of shape (channels, steps)."""
    if (spikes := _find_spikes(sample := sample_of(recording))) is not None:
        peaks = _sharp_peaks(bridged(recording[spikes.channel]), spikes.width)
    else:
        channel = int(np.argmax(np.ptp(sample, axis=2).max(axis=0) > 0))
        peaks = _crests(bridged(recording[channel]))
    return peaks[~np.isnan(recording[:, peaks]).all(axis=0)]


def has_beats(recording: np.ndarray) -> bool:
    """Whether sharp peaks come all along the recording, at a fairly steady pace."""
    if (spikes := _find_spikes(sample := sample_of(recording))) is None:
        return False
    peaks = (_sharp_peaks(piece[spikes.channel], spikes.width) for piece in sample)
    apart = np.concatenate([np.diff(each, prepend=0, append=sample.shape[2]) for each in peaks])
    is_steady = np.abs(apart / np.median(apart) - 1) < 0.5
    return is_steady.sum() > 10 and apart[is_steady].sum() > 0.75 * apart.sum()


def _swings(values: np.ndarray, width: float, widest: float = 1) -> np.ndarray:
    """The part of a signal that has about this width, or up to `widest` times it, with no delay."""
    band = np.array([0.072 / widest, 0.234]) / width  # cycles a step
    sections = signal.butter(2, band, "bandpass", output="sos", fs=1)
    return signal.sosfiltfilt(sections, values, padlen=min(values.shape[-1] - 1, int(20 * width)))


def _find_spikes(sample: np.ndarray) -> Spikes | None:
    """In each channel, find the width at which a few swings stand furthest out from the rest."""
    spread = np.median(sample.std(axis=2), axis=0)
    widths = _WIDTHS[: max(1, np.searchsorted(_WIDTHS, sample.shape[2] / 200))]
    sizes = [np.quantile(np.abs(_swings(sample, each)), [0.5, _TOP], axis=2) for each in widths]
    usual, top = np.median(sizes, axis=2).transpose(1, 0, 2)  # (widths, channels)
    excess = (top - _SHARP * usual) / np.where(spread > 0, spread, np.inf)
    # Narrow widths are favoured, as a heartbeat's slow waves may be as high as its peak.
    best = (excess / np.sqrt(widths)[:, None]).argmax(axis=0), np.arange(len(spread))
    if not len(sharp := np.flatnonzero(excess[best] > 0.3)):
        return None
    clarity = 1 / (usual[best][sharp] / top[best][sharp] + 0.02)
    channel = int(sharp[np.argmax(clarity >= clarity.max() / 2)])
    return Spikes(channel, widths[best[0][channel]])


def _sharp_peaks(values: np.ndarray, width: float) -> np.ndarray:
    """Upward or downward."""
    envelope = np.sqrt(ndimage.gaussian_filter1d(_swings(values, width, _WIDEST) ** 2, 2.5 * width))
    floor, top = np.quantile(envelope, [0.5, _TOP])
    least = np.clip(3 * floor, top / 20, top / 4)
    peaks = signal.find_peaks(envelope, least, distance=_REFRACTORY * width)[0]
    nearby = ndimage.percentile_filter(envelope[peaks], 80, size=31, mode="reflect")
    heights = envelope[peaks] / np.maximum(nearby, 0.3 * top)
    if len(clear := peaks[heights > _CLEAR]) < 3:
        return clear
    apart = np.diff(clear)
    slot = (np.searchsorted(clear, peaks) - 1).clip(0, len(apart) - 1)
    room = np.minimum(np.abs(peaks - clear[slot]), np.abs(clear[slot + 1] - peaks))

    def fills_a_pause(usual: np.ndarray) -> np.ndarray:
        return (apart[slot] > 1.5 * usual) & (room > 0.45 * usual)

    # Where every other peak is low, only the overall pace shows the pauses.
    is_due = fills_a_pause(ndimage.median_filter(apart, 15, mode="reflect")[slot])
    stands_alone = fills_a_pause(np.median(apart)) | (room > _APART * width)
    needed = np.select([is_due, stands_alone], [_FAINT, _LOW], _CLEAR)
    kept = peaks[heights > needed]
    only_kept = np.zeros(len(envelope))
    only_kept[kept] = envelope[kept]
    return signal.find_peaks(only_kept, distance=max(np.median(np.diff(kept)) / 3, 1))[0]


def _crests(values: np.ndarray) -> np.ndarray:
    """One to a period. With no period, those that rise far out of the noise."""
    if (period := main_period(values[None])) is None:
        noise = np.median(np.abs(np.diff(values))) if len(values) > 1 else 0
        return signal.find_peaks(values, prominence=max(12 * noise, np.ptp(values) / 3))[0]
    smooth = ndimage.gaussian_filter1d(values, period / 16)
    swing = np.ptp(np.quantile(smooth - ndimage.uniform_filter1d(smooth, period), [0.05, 0.95]))
    return signal.find_peaks(smooth, distance=period / 2, prominence=swing / 4, wlen=2 * period)[0]


def propose_window(data: SeriesData) -> dict[str, Any] | None:
    """Keywords for `cut_windows` that suit the longest series, or None if it has no period."""
    recording, times = data.X[int(data.lengths.argmax())], data.times
    period, n_steps = main_period(recording), recording.shape[1]
    if times is not None and times.unit == "M":
        is_long = times.step <= 3 and n_steps * times.step >= 12 * _LEAST_WINDOWS
        return {"window": "1Y"} if is_long else None
    has_dates = times is not None and times.unit == "us"
    is_daily = times and has_dates and period and abs(period * times.step / DAY - 1) < 0.02
    if not is_daily and has_cycles(recording):
        return {"at": CYCLES}
    if times is not None and has_dates and times.step >= 10**6:
        # People live by the calendar, so its periods serve unless the data has a far quicker one.
        for name, span in _CALENDAR.items():
            steps = span / times.step
            if 6 <= steps <= n_steps / _LEAST_WINDOWS and (period or steps) > steps / 5:
                return {"window": name}
    if has_beats(recording):
        return {"at": "peaks"}
    if period is None:
        return None
    window = max(_PERIODS_IN_WINDOW * period, _LEAST_STEPS)
    stride = max(1, round(min(window, max(n_steps / _LEAST_WINDOWS, period)) / 4))
    if times is None or times.rate is None or times.rate <= 1:
        return {"window": 4 * stride, "stride": stride}
    return {"window": seconds(4 * stride / times.rate), "stride": seconds(stride / times.rate)}
