"""A series as sound that a browser can play."""

import base64
import math
from typing import TypedDict

import numpy as np

from datc.data.spectra import centred

LEAST_AUDIBLE_RATE = 1000  # Hz
LONGEST_SECONDS = 20
_LEAST_RATE, _MOST_RATE = 8000, 48_000  # every browser takes these
_PEAK = 2**14  # half of the range, whatever the series' own size
_FADE_SECONDS = 0.003  # or it would start and end with a click


class Sound(TypedDict):
    """`samples` are little-endian 16-bit integers, in base 64."""

    rate: float
    samples: str


def sound(values: np.ndarray, rate: float) -> Sound:
    """Of the strongest channel, as a mix of them might cancel. Gaps are silent."""
    from scipy.signal import resample_poly  # slow to import, and seldom needed

    channels = centred(values)
    up, down = math.ceil(_LEAST_RATE / rate), math.ceil(rate / _MOST_RATE)
    wave = resample_poly(channels[np.square(channels).sum(1).argmax()], up, down)
    rate, steps = rate * up / down, np.arange(len(wave))
    wave = wave * (np.minimum(steps, steps[::-1]) / (_FADE_SECONDS * rate)).clip(max=1)
    samples = np.rint(wave * _PEAK / (abs(wave).max(initial=0) or 1)).astype("<i2")
    return Sound(rate=rate, samples=base64.b64encode(samples.tobytes()).decode())
