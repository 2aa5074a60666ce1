"""Read a table whole, or in pieces of whole series with memory that does not grow with its rows."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from datc.readers.grid import overlap
from datc.readers.keys import settle
from datc.readers.layout import Plan, plan_table
from datc.readers.loading import Loaded, Loader, Texts
from datc.readers.options import Options
from datc.readers.readings import ids_of
from datc.readers.stamps import is_unread, likeliest
from datc.readers.table import Table

_ARRAYS = ("series", "keys", "times", "values")


def load_pieces(
    table: Table, options: Options, size: float
) -> Iterator[tuple[Loader, Plan, Loaded]]:
    """Pieces of about `size` values. The first batch of rows settles the plan."""
    loader = Loader(table, plan_table(table, options))
    batches = loader.batches(size)
    first, is_last = next(batches)
    plan = settle(loader, first) if len(first.rows) else loader.plan
    is_kept = np.isin([c.position for c in loader.plan.values], [c.position for c in plan.values])

    def trimmed(batch: Loaded) -> Loaded:
        batch.values = batch.values if is_kept.all() else batch.values.T[is_kept].T
        batch.texts = {column: batch.texts[column] for column in plan.keys}
        return batch

    every = map(trimmed, chain([first], (batch for batch, _ in batches if len(batch.rows))))
    del first
    if is_last or plan.layout == "rows":
        yield from ((loader, plan, batch) for batch in every)
        return
    with TemporaryDirectory(prefix="datc-") as folder:
        spill = _Spill(Path(folder), plan, every)
        yield from ((loader, *piece) for piece in spill.pieces(size))


class _Spill:
    """Batches on disk, each sorted by series, as a series' rows may lie anywhere in the file."""

    def __init__(self, folder: Path, plan: Plan, batches: Iterator[Loaded]) -> None:
        self.folder, self.plan = folder, plan
        self.distinct: list[list[np.ndarray]] = []  # of each batch's texts
        self.firsts = self.lasts = None  # the times of each series
        self.counts, self.failures, known = pd.Series(dtype=int), np.array(0), dict[str, int]()
        for number, batch in enumerate(batches):
            series = np.zeros(len(batch.rows), int)
            if plan.ids:
                ids = ids_of(plan, batch)
                series = np.array([known.setdefault(i, len(known)) for i in ids.distinct])[
                    ids.codes
                ]
            keys = np.column_stack([batch.rows, *(each.codes for each in batch.texts.values())])
            order = np.argsort(series, kind="stable")
            for name, array in zip(_ARRAYS, (series, keys, batch.times, batch.values), strict=True):
                np.save(folder / f"{name}{number}", np.asfortranarray(array[order]))
            self.distinct.append([each.distinct for each in batch.texts.values()])
            self.failures = self.failures + np.count_nonzero(is_unread(batch.times), axis=0)
            times = pd.DataFrame(batch.times).groupby(series)
            self.counts = self.counts.add(times.size(), fill_value=0)
            self.firsts = pd.concat([self.firsts, times.min()]).groupby(level=0).min()
            self.lasts = pd.concat([self.lasts, times.max()]).groupby(level=0).max()

    def pieces(self, size: float) -> Iterator[tuple[Plan, Loaded]]:
        plan, counts, bounds = self.plan, self.counts.to_numpy(), None
        if plan.layout == "columns":
            width = max(1, int(size // counts[0]))
            for part in (slice(i, i + width) for i in range(0, len(plan.values), width)):
                yield replace(plan, values=plan.values[part], columns=[]), self._load(0, 1, part)
            return
        if plan.time:  # the series of all pieces share one axis, if they would when read together
            firsts, lasts = np.asarray(self.firsts), np.asarray(self.lasts)
            align = "time" if overlap(likeliest(firsts), likeliest(lasts)) else "start"
            plan = replace(plan, options=replace(plan.options, align=plan.options.align or align))
            if plan.options.align == "time" and self.failures.min() == 0:
                bounds = np.array([firsts.min(axis=0), lasts.max(axis=0)])
        places = (np.cumsum(counts) - counts) * len(plan.values) // size
        for low, high in pairwise([*np.unique(places, return_index=True)[1], len(counts)]):
            yield plan, self._load(low, high, slice(None), bounds)

    def _load(
        self, low: int, high: int, columns: slice, bounds: np.ndarray | None = None
    ) -> Loaded:
        parts = []
        for number, distinct in enumerate(self.distinct):
            paths = (self.folder / f"{name}{number}.npy" for name in _ARRAYS)
            series, keys, times, values = (np.load(path, mmap_mode="r") for path in paths)
            if len(rows := np.arange(*np.searchsorted(series, [low, high]))):
                texts = dict(zip(self.plan.keys, map(Texts, keys.T[1:], distinct), strict=True))
                parts.append(Loaded(keys[:, 0], values[:, columns], times, texts)[rows])
        if bounds is not None:  # two empty readings stretch the piece's axis to the file's
            ends = parts[0][np.zeros(2, int)]
            parts.append(replace(ends, times=bounds, values=ends.values * np.nan))
        loaded = Loaded.concatenate(parts, "F")
        if len(set(self.failures)) > 1:  # the whole file shows whether the day comes first
            loaded.times[:] = loaded.times[:, [self.failures.argmin()]]
        return loaded
