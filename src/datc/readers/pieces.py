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
from datc.readers.layout import TablePlan
from datc.readers.loading import ROW_COST, Loaded, Loader
from datc.readers.stamps import is_unread, likeliest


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


def _regrouped(batches: Iterator, plan: TablePlan, size: float, folder: Path) -> Iterator[Loaded]:
    """A series' rows may lie anywhere, so each batch waits on disk, sorted by series."""
    known: dict[str, int] = {}
    saved, failures, counts, firsts, lasts = [], np.array(0), pd.Series(dtype=int), None, None
    for number, batch in enumerate(batches):
        ids = batch.ids(plan.ids)
        series = np.array([known.setdefault(n, len(known)) for n in ids.categories])[ids.codes]
        keys = np.column_stack([batch.rows, *(each.codes for each in batch.texts.values())])
        order = np.argsort(series, kind="stable")
        paths = [folder / f"{number}-{name}.npy" for name in ("series", "keys", "times", "values")]
        for path, array in zip(paths, (series, keys, batch.times, batch.values), strict=True):
            np.save(path, np.asfortranarray(array[order]))
        texts = {column: each.categories for column, each in batch.texts.items()}
        saved.append((series.min(), series.max(), paths, texts))
        failures = failures + np.count_nonzero(is_unread(batch.times), axis=0)
        times = pd.DataFrame(batch.times).groupby(series)
        counts = counts.add(times.size(), fill_value=0)
        firsts = pd.concat([firsts, times.min()]).groupby(level=0).min()
        lasts = pd.concat([lasts, times.max()]).groupby(level=0).max()

    # The series of all pieces share one axis, if they would when read together.
    firsts, lasts, columns = np.asarray(firsts), np.asarray(lasts), plan.values
    if plan.time and plan.options.align is None:
        align = "time" if overlap(likeliest(firsts), likeliest(lasts)) else "start"
        plan.options = plan.options.but(align=align)
    width = max(1, int(size // counts.max())) if plan.layout == "columns" else len(columns)
    places = (counts.cumsum() - counts) * (width + ROW_COST) // size
    for low, high in pairwise([*np.unique(places, return_index=True)[1], len(counts)]):
        for part in (slice(start, start + width) for start in range(0, len(columns), width)):
            plan.values = columns[part]
            near = (each[2:] for each in saved if each[0] < high and each[1] >= low)
            parts = [_rows_of(paths, texts, [low, high], part) for paths, texts in near]
            parts = [each for each in parts if len(each.rows)]
            if plan.ids and plan.time and plan.options.align == "time" and not failures.min():
                ends = parts[0][np.zeros(2, int)]  # two empty readings stretch the axis
                bounds = np.array([firsts.min(axis=0), lasts.max(axis=0)])
                ends = replace(ends, times=bounds, values=ends.values * np.nan)
                parts = [ends[np.array([0])], *parts, ends[np.array([1])]]
            piece = Loaded.concatenate(parts)
            if len(set(failures)) > 1:  # the whole file shows whether the day comes first
                piece.times[:, failures.argmax()] = piece.times[:, failures.argmin()]
            yield piece


def _rows_of(paths: list[Path], distinct: dict, span: list, part: slice) -> Loaded:
    """The rows that a batch on disk has of a span of series, with a part of their values."""
    series, keys, times, values = (np.load(path, mmap_mode="r") for path in paths)
    rows = np.arange(*series.searchsorted(span))
    columns = map(pd.Categorical.from_codes, keys[rows].T[1:], distinct.values())
    texts = {c: each.remove_unused_categories() for c, each in zip(distinct, columns, strict=True)}
    return Loaded(keys[rows, 0], values[rows, part], times[rows], texts)
