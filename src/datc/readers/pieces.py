"""Load a table whole, or in pieces of whole series with memory that does not grow with its rows."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from datc.readers.grid import overlap
from datc.readers.keys import settle
from datc.readers.layout import Plan
from datc.readers.loading import ROW_COST, Loaded, Loader, Texts
from datc.readers.readings import ids_of
from datc.readers.stamps import is_unread, likeliest

_ARRAYS = ("series", "keys", "times", "values")


def load_pieces(loader: Loader, size: float) -> Iterator[Loaded]:
    """Pieces of about `size` values. The first batch of rows settles the loader's plan."""
    plan, batches = loader.plan, loader.batches(size)
    first = next(batches)
    if not len(first.rows):
        raise ValueError("No row holds a number. Export it again.")
    proposed = plan.values
    settle(plan, first, loader.is_done)
    if len(plan.values) < len(proposed):
        first.values = first.values.T[np.isin(np.array(proposed), np.array(plan.values))].T
    first.texts = {column: first.texts[column] for column in plan.keys}
    every = chain(iter([first]), (batch for batch in batches if len(batch.rows)))
    del first
    if loader.is_done or plan.layout == "rows":
        yield from every
    else:
        with TemporaryDirectory(prefix="datc-") as folder:
            yield from _regrouped(every, plan, size, Path(folder))


def _regrouped(
    batches: Iterator[Loaded], plan: Plan, size: float, folder: Path
) -> Iterator[Loaded]:
    """A series' rows may lie anywhere, so each batch waits on disk, sorted by series."""
    known: dict[str, int] = {}
    saved, failures, counts, firsts, lasts = [], np.array(0), pd.Series(dtype=int), None, None
    for number, batch in enumerate(batches):
        ids = ids_of(plan, batch)
        series = np.array([known.setdefault(name, len(known)) for name in ids.distinct])[ids.codes]
        keys = np.column_stack([batch.rows, *(each.codes for each in batch.texts.values())])
        order = np.argsort(series, kind="stable")
        for name, array in zip(_ARRAYS, (series, keys, batch.times, batch.values), strict=True):
            np.save(folder / f"{name}{number}", np.asfortranarray(array[order]))
        texts = [each.distinct for each in batch.texts.values()]
        saved.append((series.min(), series.max(), number, texts))
        failures = failures + np.count_nonzero(is_unread(batch.times), axis=0)
        times = pd.DataFrame(batch.times).groupby(series)
        counts = counts.add(times.size(), fill_value=0)
        firsts = pd.concat([firsts, times.min()]).groupby(level=0).min()
        lasts = pd.concat([lasts, times.max()]).groupby(level=0).max()

    # The series of all pieces share one axis, if they would when read together.
    firsts, lasts, columns = np.asarray(firsts), np.asarray(lasts), plan.values
    if plan.time and plan.options.align is None:
        align = "time" if overlap(likeliest(firsts), likeliest(lasts)) else "start"
        plan.options = replace(plan.options, align=align)
    width = max(1, int(size // counts.max())) if plan.layout == "columns" else len(columns)
    places = (counts.cumsum() - counts) * (width + ROW_COST) // size
    for low, high in pairwise([*np.unique(places, return_index=True)[1], len(counts)]):
        for part in (slice(start, start + width) for start in range(0, len(columns), width)):
            plan.values = columns[part]
            near = (each[2:] for each in saved if each[0] < high and each[1] >= low)
            parts = [_rows_of(folder, n, names, plan, [low, high], part) for n, names in near]
            parts = [each for each in parts if len(each.rows)]
            if plan.ids and plan.time and plan.options.align == "time" and not failures.min():
                ends = parts[0][np.zeros(2, int)]  # two empty readings stretch the axis
                bounds = np.array([firsts.min(axis=0), lasts.max(axis=0)])
                parts.append(replace(ends, times=bounds, values=ends.values * np.nan))
            piece = Loaded.concatenate(parts)
            if len(set(failures)) > 1:  # the whole file shows whether the day comes first
                piece.times[:, failures.argmax()] = piece.times[:, failures.argmin()]
            yield piece


def _rows_of(
    folder: Path, number: int, distinct: list, plan: Plan, span: list, part: slice
) -> Loaded:
    """The rows that a batch on disk has of a span of series, with a part of their values."""
    paths = (folder / f"{name}{number}.npy" for name in _ARRAYS)
    series, keys, times, values = (np.load(path, mmap_mode="r") for path in paths)
    texts = dict(zip(plan.keys, map(Texts, keys.T[1:], distinct), strict=True))
    return Loaded(keys[:, 0], values[:, part], times, texts)[np.arange(*series.searchsorted(span))]
