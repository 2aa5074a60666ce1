"""The peaks of a recording."""

import numpy as np
from scipy import signal


def find_peaks(recording: np.ndarray) -> np.ndarray:
    """The steps of the peaks."""
    values = np.nan_to_num(recording[0])
    return signal.find_peaks(values, prominence=3 * values.std())[0]
