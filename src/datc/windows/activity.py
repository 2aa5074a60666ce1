"""When a machine is at work: the steps at which its channels leave the level where they rest.

The plain difference between high and low gives the cores of the runs. Between the cores lies the
resting level, which may drift. Whatever rises clearly above it is work, so that a washing machine's
motor counts beside a heater that takes ten times as much.
"""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

_BINS = 256
_LEAST_STEPS = 16
_SWING_STEPS = (16, 128)  # over which the size of a vibration is measured
_NEARLY = 0.93  # of the best split into high and low
_NOISE = 5  # standard deviations of the resting level, within which nothing is work
_FAINT, _STANDBY = 0.015, 0.15  # of the cores' height: never work, and no work if it is steady
_AGREED = 0.75  # the share of the channels, by their clarity, that must tell of the same work
_LEAST_CLARITY, _FULL_CONTRAST = 5, 50  # noise has a contrast of about 3


class Activity(NamedTuple):
    """Of one channel, or of all."""

    is_on: np.ndarray
    height: np.ndarray  # above the resting level, as a share of the cores' height
    contrast: float  # the mean height of work, in standard deviations of the rest
    clarity: float  # less than the contrast where work is brief, or other channels disagree


def find_activity(recording: np.ndarray) -> Activity | None:
    """From the clearest channel, and those that work beside it. None if no channel is clear."""
    found = [one for one in map(_of_channel, recording) if one and one.clarity >= _LEAST_CLARITY]
    if not found:
        return None
    lead = max(found, key=lambda one: one.clarity)
    distance = ndimage.distance_transform_cdt(~lead.is_on)
    beside = [
        other
        for other in found
        if distance[other.is_on].mean() < distance[~lead.is_on].mean() / 2
        and np.mean(other.is_on[~lead.is_on]) < 0.5
    ]
    # A vague one, such as a temperature that follows the work, would blur the ends of the runs.
    joined = [one for one in beside if one.contrast >= lead.contrast / 2]
    agreement = sum(one.clarity**2 for one in beside) / sum(one.clarity**2 for one in found)
    return Activity(
        np.any([one.is_on for one in joined], axis=0),
        np.max([one.height for one in joined], axis=0),
        lead.contrast,
        lead.clarity if agreement > _AGREED else _LEAST_CLARITY,
    )


def runs_in(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first step of each run of True, and that after its last."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return edges[::2], edges[1::2]


def usual(values: np.ndarray, sizes: np.ndarray | None = None) -> float:
    """The median, weighted by size, so that neither many small ones nor one huge one decide it."""
    sizes = values if sizes is None else sizes
    weights = sizes.clip(1e-9, max(sizes.sum() / 5, 1e-9))
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))


def _usual_run(mask: np.ndarray) -> float:
    first, stop = runs_in(mask)
    return usual(stop - first)


def _of_channel(channel: np.ndarray) -> Activity | None:
    known = np.flatnonzero(np.isfinite(channel))
    if len(known) < _LEAST_STEPS or not np.ptp(values := channel[known].astype(float)):
        return None
    if (found := _above_rest(_effort(values))) is None:
        return None
    is_on, height = np.zeros(len(channel), bool), np.zeros(len(channel))
    is_on[known], height[known] = found.is_on, found.height
    # A short gap with work on both sides is work too.
    longest = _usual_run(found.is_on) / 2
    apart = np.diff(known)
    is_bridged = found.is_on[:-1] & found.is_on[1:] & (apart <= longest)
    is_on[known[0] : known[-1]] |= np.repeat(is_bridged, apart)
    return found._replace(is_on=is_on, height=height)


def _effort(values: np.ndarray) -> np.ndarray:
    """What is high during work: the level, the level upside down, or the size of a vibration."""
    for width in _SWING_STEPS:
        if (swing := _vibration(values, width)) is not None:
            return swing
    level = ndimage.median_filter(values, 3)
    is_high = level > _split(level)[0]
    if not 0 < is_high.sum() < len(level):
        return level
    low, high = np.median(level[~is_high]), np.median(level[is_high])
    # A pressure dips while a valve is open. But a busy machine is high for most of the time too.
    is_steadier = 2 * level[is_high].std() < level[~is_high].std()
    dips = low > high / 2 and is_high.mean() > (0.6 if is_steadier else 0.9)
    return -level if dips or abs(high) < abs(low) / 2 else level


def _vibration(values: np.ndarray, width: int) -> np.ndarray | None:
    """The deviation within `width` steps, if the values swing around their rest for a while."""
    centred = values - np.median(values)
    mean, square = (ndimage.uniform_filter1d(each, width) for each in (centred, centred**2))
    swing = np.sqrt((square - mean**2).clip(min=0))
    shakes = swing > _split(swing)[0]
    if not 0 < shakes.sum() < len(shakes) or _usual_run(shakes) < 3 * width:
        return None
    away = values[shakes] - values[~shakes].mean()
    down, up = np.quantile(away, [0.02, 0.98]) * [-1, 1]
    is_around = abs(away.mean()) < swing[shakes].mean() / 2 and min(down, up) > max(down, up) / 4
    return swing if is_around else None


def _split(values: np.ndarray) -> tuple[float, float]:
    """Otsu's threshold between low and high, and the share of the variance that it explains."""
    # One wild reading must not be taken for all that is high.
    low, high = np.quantile(values, [0, 1 - min(5 / len(values), 0.05)])
    if high - low <= 1e-9 * abs(high):
        return high, 0
    counts, edges = np.histogram(values.clip(max=high), _BINS, (low, high))
    shares = counts / len(values)
    centred = np.arange(_BINS) - shares @ np.arange(_BINS)
    below = shares.cumsum()[:-1]
    between = (shares * centred).cumsum()[:-1] ** 2 / (below * (1 - below))
    best = np.flatnonzero(between >= between.max() * (1 - 1e-9))
    return edges[best[len(best) // 2] + 1], between.max() / (shares @ centred**2)


def _cores(effort: np.ndarray) -> np.ndarray:
    """High against the slowest floor that splits the steps about as well as any."""
    n_widths = max(1, int(np.log(len(effort) / _LEAST_STEPS) / np.log(3)))
    widths = [2 * len(effort) // 3**power for power in range(n_widths + 1)]
    splits = [_split(effort - ndimage.grey_opening(effort, width)) for width in widths]
    best = max(share for _, share in splits)
    at = next(at for at, (_, share) in enumerate(splits) if share >= _NEARLY * best)
    return effort - ndimage.grey_opening(effort, widths[at]) > splits[at][0]


def _above_rest(effort: np.ndarray) -> Activity | None:
    is_core = _cores(effort)
    if not 0 < is_core.sum() < len(effort):
        return None
    between, apart = np.flatnonzero(~is_core), _usual_run(~is_core)
    width = max(int(2 * apart), 4 * _LEAST_STEPS)
    # Padded, or a floor that rises towards an end would be cut off there.
    floor = ndimage.grey_opening(np.pad(effort[between], width, "edge"), width)[width:-width]
    height = effort - np.interp(np.arange(len(effort)), between, floor)
    # From the lowest values, as a run's quiet parts lie between the cores too.
    lowest, low = np.quantile(height[between], [0.05, 0.25])
    noise = low - lowest  # of a normal distribution, these are one deviation apart
    height -= low + 0.67 * noise
    if (top := np.median(height[is_core])) <= 0:
        return None
    height /= top
    reach = _NOISE * noise / top
    is_on = (height > np.clip(reach, _FAINT, 0.5)) & ~_on_standby(height, reach, int(apart / 3))
    if not 0 < is_on.sum() < len(effort):
        return None
    rest = height[~is_on]
    contrast = min((height[is_on].mean() - rest.mean()) / max(rest.std(), 1e-9), _FULL_CONTRAST)
    # A coarse sensor that flickers between two values has no noise, but no runs either.
    lasting = min(max(_usual_run(is_on), _usual_run(is_core)) / _LEAST_STEPS, 1)
    return Activity(is_on, height, contrast, contrast * lasting)


def _on_standby(height: np.ndarray, noise: float, width: int) -> np.ndarray:
    """Where the height stays low and steady for `width` steps."""
    width = max(width, _LEAST_STEPS) | 1
    high, low = ndimage.maximum_filter1d(height, width), ndimage.minimum_filter1d(height, width)
    is_steady = high - low < max(2 * noise, _FAINT)
    return ndimage.maximum_filter1d(is_steady & (high < _STANDBY), width)
