"""How a log knows a series again: by a hash, an id and a signature that survives small changes."""

import hashlib
import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

_PROJECTIONS = 6
_COMPARISONS = 128
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FLOAT32_NOISE = 1e-4  # of the level, in which rounding drowns a smaller spread


class Mark(NamedTuple):
    """One series in a log or a sheet. Only the id is sure to be there."""

    key: str
    id: str
    signature: str = ""
    stretch: str = ""  # of a window: "first:stop:recording"

    @property
    def digest(self) -> str:
        return self.key[1:].partition(".")[0]


def mark_of(series: np.ndarray, name: str, stretch: str = "") -> Mark:
    # The letter keeps a key text in a spreadsheet, and the number tells exact copies apart.
    key = f"h{digest(series)}.{zlib.crc32(name.encode(errors='replace'))}"
    return Mark(key, name, signature(series), stretch)


def digest(series: np.ndarray) -> str:
    """The same for equal values, whatever their dtype, padding, sign of zero or kind of NaN."""
    values = _plain(series)
    values[np.isnan(values)] = np.inf
    return hashlib.sha256(len(values).to_bytes(4, "little") + values.tobytes()).hexdigest()[:24]


def signature(series: np.ndarray) -> str:
    """Which of two steps is higher, for fixed pairs; then the mean, spread and a few projections.

    The projections of two series differ by about their root mean square difference. The
    comparisons survive a new calibration or a mended spike.
    """
    values = _plain(series)
    channel, first, second = (_positions() * np.array(values.shape)[[0, 1, 1], None]).astype(int)
    rises = np.packbits(values[channel, first] > values[channel, second]).tobytes().hex()
    present = ~np.isnan(flat := values.ravel())
    with np.errstate(over="ignore", invalid="ignore"):
        mean = flat.sum(where=present) / max(present.sum(), 1)
        centred = np.where(present, flat - mean, 0) / np.sqrt(flat.size)
        numbers = [np.sqrt(centred @ centred), *(_signs(flat.size) @ centred)]
    return " ".join([f"s{rises}", f"{mean:.9g}", *(f"{number:.5g}" for number in numbers)])


def is_flat(series: np.ndarray) -> bool:
    """Such a series is found in any data set, so it says nothing about which one this is."""
    return not (np.fmax.reduce(series, axis=1) > np.fmin.reduce(series, axis=1)).any()


class Signatures:
    """Several signatures as arrays. Each comparison gives a table of (these, others)."""

    def __init__(self, texts: Sequence[str]) -> None:
        parts = [text.split() for text in texts]
        try:
            rises = np.frombuffer(b"".join(bytes.fromhex(p[0][1:]) for p in parts), np.uint8)
            self.rises = np.unpackbits(rises).reshape(len(parts), _COMPARISONS).astype(np.float32)
            numbers = np.array([p[1:] for p in parts], float)
            self.numbers = numbers.reshape(len(parts), _PROJECTIONS + 2)
        except ValueError as error:
            raise ValueError("A series' signature was altered. Empty that cell.") from error

    def distance(self, others: "Signatures", n_numbers: int | None = None) -> np.ndarray:
        """About the root mean square difference of the series, as a share of their spread."""
        with np.errstate(all="ignore"):
            mean, spread = self.numbers[:, :2].T
            unit = spread + _FLOAT32_NOISE * np.abs(mean) + np.finfo(float).tiny
            gaps = self.numbers[:, None, :n_numbers] - others.numbers[:, :n_numbers]
            return np.sqrt(np.square(gaps / unit[:, None, None]).mean(2))

    def level_distance(self, others: "Signatures") -> np.ndarray:
        return self.distance(others, 2)

    def shape_distance(self, others: "Signatures") -> np.ndarray:
        """Like `distance`, after each series is brought to a mean of 0 and a spread of 1."""
        with np.errstate(all="ignore"):
            own, theirs = (one.numbers[:, 2:] / one.numbers[:, 1:2] for one in (self, others))
            return np.nan_to_num(np.sqrt(np.square(own[:, None] - theirs).mean(2)), nan=np.inf)

    def are_filled_in(self, later: "Signatures") -> np.ndarray:
        """For each and its counterpart: whether gaps were filled, which only ever adds rises."""
        change = later.rises - self.rises
        return (change.min(1) == 0) & (change.max(1) > 0)

    def disorder(self, others: "Signatures") -> np.ndarray:
        """The share of rises that only one of the two has: about 2/3 for unrelated series."""
        both = self.rises @ others.rises.T
        either = self.rises.sum(1)[:, None] + others.rises.sum(1) - both
        return (either - both) / np.maximum(either, 1)


def _plain(series: np.ndarray) -> np.ndarray:
    """A float64 copy without the steps that are missing at the end."""
    values = np.add(series, 0.0, dtype="<f8", order="C")
    if np.isnan(values[:, -1]).all():
        values = values[:, : np.flatnonzero(~np.isnan(values).all(0)).max(initial=0) + 1]
    return values


def _scrambled(count: int) -> np.ndarray:
    """Numbers that look random, and that no release of NumPy can change."""
    mixed = np.arange(1, count + 1, dtype=np.uint64) * _GOLDEN
    return (mixed ^ (mixed >> np.uint64(32))) * _GOLDEN


@lru_cache(1)
def _positions() -> np.ndarray:
    return (_scrambled(3 * _COMPARISONS) >> np.uint64(40)).reshape(3, -1) / 2**24


@lru_cache(1)
def _signs(size: int) -> np.ndarray:
    top = (_scrambled(size) >> np.uint64(56)).astype(np.uint8)
    return np.unpackbits(top[None], axis=0)[:_PROJECTIONS].astype(np.int8) * 2 - 1
