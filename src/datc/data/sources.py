"""The subject, machine or meter that each series came from."""

import zlib
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from datc.data.series import SeriesData


@dataclass(frozen=True)
class Sources:
    """A model knows a source again by its key."""

    numbers: np.ndarray  # (n_series,): a position in the lists, or -1 where it is not known
    names: np.ndarray
    keys: np.ndarray

    @classmethod
    def check(cls, sources: Any, n_series: int, index: pd.Index | None = None) -> Self:
        """A pandas Series that has all the ids of X is matched by them, and all else by order."""
        is_by_id = isinstance(sources, pd.Series) and index is not None and sources.index.is_unique
        if is_by_id and index.isin(sources.index).all():  # type: ignore[union-attr]
            sources = sources.loc[index]
        values = np.asarray(sources, None if hasattr(sources, "dtype") else object)
        if values.shape not in ((n_series,), (n_series, 1)):
            raise ValueError(
                f"sources has shape {values.shape}. Give one value for each of {n_series:,} series."
            )
        numbers, found = pd.factorize(values.ravel())
        spelt, names = pd.factorize(np.array([_name(one) for one in found], object))
        return cls(np.append(spelt, -1)[numbers], names, names)

    @classmethod
    def of_data(cls, data: SeriesData) -> Self | None:
        """A recording that stands in for its source is known by its values too.

        The first recording of another file is not the same machine for being the first.
        """
        if data.sources is None:
            return None
        found, windows = cls.check(data.sources, len(data)), data.windows
        if windows is None or windows.source.sources is not None:
            return found
        owners = np.zeros(len(found.names) + 1, int)
        owners[found.numbers] = windows.owner
        starts = (np.asarray(windows.source.X[owner][:, :256], "<f4") for owner in owners[:-1])
        sums = (zlib.crc32(np.sort(np.nan_to_num(start), None).tobytes()) for start in starts)
        keys = [f"{name}#{crc:08x}" for name, crc in zip(found.names, sums, strict=True)]
        return replace(found, keys=np.array(keys, object))

    def take(self, rows: np.ndarray) -> Self:
        """A row past the last, as of a series that an earlier model hands on, has no source."""
        is_there = rows < len(self.numbers)
        return replace(self, numbers=np.where(is_there, self.numbers[rows * is_there], -1))

    def mostly(self, mask: np.ndarray, least: int) -> list[str]:
        """The names of those of which more than half, and at least so many, are in the mask."""
        counts, marked = (np.bincount(self.numbers + 1, weights)[1:] for weights in (None, mask))
        return self.names[np.flatnonzero((marked > counts / 2) & (marked >= least))].tolist()

    def sample(self, allowed: np.ndarray, size: int) -> np.ndarray:
        """Up to so many of the allowed rows of each source, spread over all of its rows."""
        rows = np.flatnonzero(allowed)
        rows = rows[np.lexsort((rows * 0.6180339887 % 1, self.numbers[rows]))]
        numbers = self.numbers[rows]
        return np.sort(rows[np.arange(len(rows)) - np.searchsorted(numbers, numbers) < size])


def _name(value: Any) -> str | None:
    """1, 1.0 and "1" are one source, as a gap or a file changes the type."""
    is_whole = isinstance(value, float | np.floating) and float(value).is_integer()
    return str(int(value) if is_whole else value).strip() or None
