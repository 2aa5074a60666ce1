"""The series that answers placed or excluded, which a model knows again by their values."""

import hashlib
from typing import NamedTuple, Self

import numpy as np

from datc.data.panel import Panel, peaks_of

_WEIGHT = 0.99  # of what was said; the rest still tells which other cluster is the likeliest


class Settled(NamedTuple):
    """Each array has an entry for each of those series."""

    digests: np.ndarray
    peaks: np.ndarray  # quick to compare, so that few new series need a digest
    labels: np.ndarray  # -1 for one that is excluded

    @classmethod
    def of(cls, panel: Panel, rows: np.ndarray, labels: np.ndarray) -> Self:
        return cls(_digests(panel, rows), peaks_of(panel[row] for row in rows), labels[rows])

    def find(self, panel: Panel) -> tuple[np.ndarray, np.ndarray]:
        """The rows that are among these series, and their labels."""
        rows = np.flatnonzero(np.isin(panel.peaks(), self.peaks) & panel.usable)
        known = dict(zip(self.digests.tolist(), self.labels.tolist(), strict=True))
        pairs = zip(rows.tolist(), _digests(panel, rows).tolist(), strict=True)
        found = np.array([(row, known[one]) for row, one in pairs if one in known], int)
        return found.reshape(-1, 2)[:, 0], found.reshape(-1, 2)[:, 1]


def obey(results: list[np.ndarray], rows: np.ndarray, labels: np.ndarray) -> None:
    """Change the chances, and any strangeness after them, so that the rows get these labels."""
    chances, *strangeness = results
    chances[rows] *= 1 - _WEIGHT
    chances[rows, labels] += _WEIGHT
    for one in strangeness:
        one[rows] = one[rows].clip(max=1)


def _digests(panel: Panel, rows: np.ndarray) -> np.ndarray:
    values = (np.nan_to_num(panel[row].astype("<f4"), nan=np.inf) for row in rows)
    digests = (hashlib.blake2b(one.tobytes(), digest_size=8).digest() for one in values)
    return np.frombuffer(b"".join(digests), "<i8").copy()
