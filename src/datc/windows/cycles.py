"""Where windows lie that are the runs of a machine, each at its own length.

`find_activity` tells work from rest. Two lengths then make runs of the bursts of work: the longest
pause within a run, and the shortest run. Both are measured from the recording unless given.
"""

from typing import Any, NamedTuple

import numpy as np

from datc._support.wording import spell
from datc.data.series import SeriesData
from datc.windows.activity import find_activity, runs_in, usual
from datc.windows.intervals import Places, as_spans, lengths_in_steps

_BLIP, _SHORT = 0.1, 0.15  # of the usual length, and of that of the shorter runs
_LOW = 0.2  # of the usual height; a run that is lower, and short too, is a blip
_LEAST_RUN, _TELLING_RUN = 3, 16  # steps
_VALLEY = 0.4  # so much rarer than pauses and than rests are the breaks of a length between them
_LONGER = 4  # the usual rest is at least so many usual pauses
_BUSY = 0.4  # the least share of a run that is work
_BATCH = 8  # so many like bursts in a row are runs of their own
_ALIKE_MACHINES = 4  # the factor within which the shortest runs of several recordings agree
_PLAIN, _LEAST_RUNS = 12, 6  # the clarity and the count from which the cut is proposed
_ENOUGH_STEPS = 2**20
_BUSIEST, _BUSIEST_STEADY = 0.55, 0.9  # the most time in runs, and in runs of a steady length


class Limits(NamedTuple):
    """In steps."""

    shortest_run: float
    longest_pause: float


class Bursts(NamedTuple):
    """The stretches of work in one recording."""

    first: np.ndarray
    stop: np.ndarray
    n_steps: np.ndarray  # at work
    work: np.ndarray  # the sum of the heights

    @property
    def lengths(self) -> np.ndarray:
        return self.stop - self.first

    @property
    def breaks(self) -> np.ndarray:
        return self.first[1:] - self.stop[:-1]

    def take(self, kept: np.ndarray) -> "Bursts":
        return Bursts(*(part[kept] for part in self))

    def joined(self, longest_pause: float) -> "Bursts":
        if not len(self.first):
            return self
        heads = np.flatnonzero(np.append(True, self.breaks > longest_pause))
        stop = np.maximum.reduceat(self.stop, heads)
        return Bursts(self.first[heads], stop, *(np.add.reduceat(sums, heads) for sums in self[2:]))


def at_cycles(data: SeriesData, window: Any) -> tuple[list[Places], Any]:
    """Each recording's runs, and the `window` that finds those of another file alike.

    That is the two limits, or None where the recordings are of machines too unlike to share them.
    """
    found = [_find_bursts(recording)[0] for recording in data.X]
    if window is None:
        limits = [_limits(*each) for each in zip(found, data.lengths, strict=True)]
        known = np.array([one for one, own in zip(limits, found, strict=True) if len(own.first)])
        if len(known) and known[:, 0].max() <= _ALIKE_MACHINES * known[:, 0].min():
            window = as_spans(np.median(known, axis=0), data.times)
    if window is not None:
        limits = [_given_limits(window, data)] * len(found)
    runs = list(map(_runs, found, limits))
    if not any(len(each.first) for each in runs):
        raise ValueError(
            "There are no cycles: no channel rests at one level and leaves it for long enough. "
            f"For windows at regular intervals, pass only {spell('window', 'STEPS')}."
        )
    return [Places(each.first, each.stop, each.first) for each in runs], window


def has_cycles(recording: np.ndarray) -> bool:
    """Whether it is plainly that of a machine which starts and stops, with runs to compare."""
    recording = recording[:, :_ENOUGH_STEPS]
    bursts, clarity = _find_bursts(recording)
    if clarity < _PLAIN:
        return False
    n_steps = recording.shape[1]
    lengths = _runs(bursts, _limits(bursts, n_steps)).lengths
    if len(lengths) < _LEAST_RUNS or np.median(lengths) < _TELLING_RUN:
        return False
    # A person is on the move for most of a recording too, but for no set time.
    short, long = np.quantile(lengths, [0.25, 0.9])
    return bool(lengths.sum() / n_steps <= (_BUSIEST_STEADY if long < 3 * short else _BUSIEST))


def _given_limits(window: Any, data: SeriesData) -> Limits:
    if len(steps := lengths_in_steps(window, data.times)) != 2:
        raise ValueError(
            f"Each cycle has its own length, so leave out the window of {window}. Or give two "
            f"lengths, the shortest run and the longest pause in one: {spell('window', '30,10')}."
        )
    return Limits(*steps)


def _find_bursts(recording: np.ndarray) -> tuple[Bursts, float]:
    """Also how clearly they stand out."""
    if (activity := find_activity(recording)) is None:
        return Bursts(*np.empty((4, 0), int)), 0
    first, stop = runs_in(activity.is_on)
    total = np.append(0, activity.height.cumsum())
    return Bursts(first, stop, stop - first, total[stop] - total[first]), activity.clarity


def _without_blips(bursts: Bursts) -> Bursts:
    """Without those that stand alone, which would cut the rests up."""
    around = np.concatenate([[np.inf], bursts.breaks, [np.inf]])
    stands_alone = np.minimum(around[:-1], around[1:]) > 2 * bursts.lengths
    is_slight = bursts.work < _BLIP * usual(bursts.work)
    is_blip = _is_faint(bursts) | (is_slight & (bursts.lengths < _BLIP * usual(bursts.lengths)))
    return bursts.take(~(is_blip & stands_alone))


def _is_faint(bursts: Bursts) -> np.ndarray:
    """Both low and short, as the lamp of a refrigerator is. A cold wash is only low."""
    lengths = bursts.lengths
    height = usual(bursts.work / lengths, bursts.work)
    return (bursts.work < _LOW * height * lengths) & (lengths < usual(lengths) / 2)


def _runs(bursts: Bursts, limits: Limits) -> Bursts:
    """A blip just before or after a run is part of it only if most runs have one."""
    if not len(bursts.first):
        return bursts
    whole, bare = (_long_runs(each, limits) for each in (bursts, _without_blips(bursts)))
    is_alike = np.isin(whole.first, bare.first) & np.isin(whole.stop, bare.stop)
    return bare if 2 * is_alike.sum() > len(is_alike) else whole


def _long_runs(bursts: Bursts, limits: Limits) -> Bursts:
    runs, least = bursts.joined(limits.longest_pause), max(limits.shortest_run, 2)
    runs = runs.take((runs.lengths >= least) & (runs.n_steps >= 0.6 * least))
    return runs.take(~_is_faint(runs)) if len(runs.first) else runs


def _limits(bursts: Bursts, n_steps: int) -> Limits:
    if not len(bursts.first):
        return Limits(_LEAST_RUN, 0)
    bursts = _without_blips(bursts)
    pause = _longest_pause(bursts, n_steps)
    lengths = bursts.joined(pause).lengths
    shorter = np.quantile(lengths[lengths >= _BLIP * usual(lengths)], 0.25)
    return Limits(max(_SHORT * shorter, _LEAST_RUN), pause)


def _longest_pause(bursts: Bursts, n_steps: int) -> float:
    """Breaks come in two sizes if runs have pauses, with few of the lengths between."""
    breaks = bursts.breaks
    # What lies before the first burst and after the last is part of a rest, and can show no pause.
    ends = np.array([bursts.first[0], n_steps - bursts.stop[-1]])
    breaks = np.sort(np.append(breaks, ends[ends > np.median(breaks) if len(breaks) else ends > 0]))
    if not len(breaks):
        return 0
    for pause in _rare_lengths(breaks)[::-1]:
        pauses, rests = breaks[breaks <= pause], breaks[breaks > pause]
        is_plain = len(pauses) >= 3 and rests.min() >= _LONGER * pauses.max()
        if usual(rests) >= _LONGER * usual(pauses) and _makes_runs(bursts, pause, is_plain):
            return pause
    return min(_BLIP * usual(bursts.lengths), np.median(breaks) / 4)  # a reading or two dropped


def _rare_lengths(breaks: np.ndarray) -> list[float]:
    """One at each bottom of a valley in the sorted breaks' counts by octave, the shortest first."""
    lows = 2 ** np.arange(-1, np.log2(breaks[-1]), 0.25)
    counts = np.searchsorted(breaks, 2 * lows, "right") - np.searchsorted(breaks, lows, "right")
    peaks = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
    is_bottom = np.zeros(len(lows), bool)
    for valley in map(slice, *runs_in(counts < _VALLEY * peaks)):
        is_bottom[valley] = counts[valley] == counts[valley].min()
    first, stop = runs_in(is_bottom)
    return (np.sqrt(2) * lows[first + (stop - first) // 3]).tolist()


def _makes_runs(bursts: Bursts, pause: float, is_plain: bool) -> bool:
    """Whether to join at such pauses gives runs, and not the shifts or days that hold many.

    Unless the pauses are plainly no rests, most runs must have them.
    """
    runs, lengths = bursts.joined(pause), bursts.lengths
    small, large = np.quantile(bursts.work, [0.25, 0.95])
    are_alike = large < 10 * small and np.median(lengths) >= _TELLING_RUN
    is_batch = are_alike and len(lengths) >= _BATCH * len(runs.first)
    n_with_pauses = np.count_nonzero(
        np.diff(np.searchsorted(bursts.first, [*runs.first, np.inf])) > 1
    )
    longest = bursts.breaks[bursts.breaks <= pause].max(initial=0)
    is_busy = lengths.sum() >= _BUSY * runs.lengths.sum() and longest <= usual(runs.lengths) / 2
    return bool(is_busy and (is_plain or n_with_pauses >= len(runs.first) / 2) and not is_batch)
