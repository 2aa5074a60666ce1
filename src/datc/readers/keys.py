"""The choices that take a table's rows: which columns are ids, and which are no readings."""

from dataclasses import replace

import numpy as np
import pandas as pd

from datc.readers.cells import Kind
from datc.readers.layout import Plan
from datc.readers.loading import Loaded, Loader
from datc.readers.profile import Column
from datc.readers.stamps import likeliest

_ENOUGH_ROWS = 5_000


def settle(loader: Loader, loaded: Loaded) -> Plan:
    plan, options = loader.plan, loader.options
    times = likeliest(loaded.times) if plan.time else None
    ids = sorted(_ids(plan, loaded, times), key=plan.columns.index)
    ids = plan.ids + [column for column in ids if column not in plan.ids]
    values = [column for column in plan.values if column not in ids]
    if options.value_columns is None and len(values) > 1:
        idle = _remarks(loader, loaded, is_long=plan.layout == "long" and bool(ids))
        if times is not None:
            idle |= _bookkeeping(plan, loaded, _groups(loaded, ids), times)
        values = [column for column in values if column not in idle] or values
    layout = plan.layout
    if options.layout is None and plan.time and not ids and len(values) > 1:
        layout = "columns"
    if plan.label and options.layout is options.label_column is None and plan.time and not ids:
        plan = replace(plan, label=plan.label[: len(loaded.texts[plan.label[0]].distinct) - 1])
    field = [c for c in ids if c.role == "field" and c not in plan.ids][:1]
    if layout != "long" or len(values) > 1 or len(ids) < 2:
        field = []
    ids = [column for column in ids if column not in field]
    return replace(plan, layout=layout, ids=ids, values=values, candidates=[], field=field)


def _groups(loaded: Loaded, columns: list[Column]) -> np.ndarray:
    """A number for each combination of the columns' texts."""
    codes = np.zeros(len(loaded.rows), np.int64)
    for texts in map(loaded.texts.__getitem__, columns):
        codes = pd.factorize(codes * len(texts.distinct) + texts.codes)[0]
    return codes


def _ids(plan: Plan, loaded: Loaded, times: np.ndarray | None) -> list[Column]:
    """The fewest candidates that tell apart the rows of one time, and those of separate runs."""
    n_rows, candidates = len(loaded.rows), plan.candidates
    if times is not None and n_rows > 8:  # a key of each row names no series
        candidates = [c for c in candidates if 2 * len(loaded.texts[c].distinct) <= n_rows]
    if not plan.ids and len(candidates) == 1 and (times is None or candidates[0].role == "id"):
        return candidates
    moments = pd.factorize(times)[0] if times is not None and candidates else 0

    def n_clashes(columns: list[Column]) -> int:
        return n_rows - len(pd.unique(_groups(loaded, plan.ids + columns) * n_rows + moments))

    ids = candidates[:1] if times is None else []
    left = n_clashes(ids) if candidates else 0
    for column in candidates[len(ids) :]:
        # The hour that a clock change repeats may well differ in its status.
        least = 0 if times is None or column.role else n_rows // 20
        if left and left - (fewer := n_clashes([*ids, column])) > least:
            ids, left = [*ids, column], fewer
    for column in ids[-2::-1] if times is not None or all(c.is_text for c in ids) else []:
        if n_clashes(others := [other for other in ids if other is not column]) <= left:
            ids = others
    for column in candidates if times is not None else []:
        if column not in ids and _names_runs(
            column, plan, loaded, plan.ids + ids, np.asarray(times)
        ):
            ids.append(column)
    return ids


def _names_runs(
    column: Column, plan: Plan, loaded: Loaded, ids: list[Column], times: np.ndarray
) -> bool:
    """Whether a column that no time needs is an id still: its series do not fill one grid."""
    texts, groups = loaded.texts[column], _groups(loaded, ids)
    leads = column.position <= plan.values[0].position
    is_likely = column.is_named_id or (not ids and (leads or len(plan.values) < 3))
    if not is_likely or "" in texts.distinct:
        return False
    if _groups(loaded, [*ids, column]).max() == groups.max():
        return not ids and (leads or column.is_named_id)
    order = np.lexsort((times, groups))
    is_within = np.diff(groups[order]) == 0
    gaps, codes = np.diff(times[order])[is_within], texts.codes[order]
    changes = (np.diff(codes) != 0)[is_within]
    step = np.median(gaps)
    is_seamless = np.mean(np.abs(gaps[changes] - step) <= step / 2) >= 0.5 and step > 0
    # Sensors that are polled in turn fill one grid as well.
    turn = len(texts.distinct)
    take_turns = changes.all() and np.array_equal(codes[turn:], codes[:-turn])
    return column.role == "id" or take_turns or not is_seamless


def _remarks(loader: Loader, loaded: Loaded, is_long: bool) -> set[Column]:
    """Columns that start empty and then hold words, and channels that hold nothing."""
    found = set()
    for column, values in zip(loader.plan.values, loaded.values.T, strict=True):
        is_doubted = column.kind is Kind.MISSING and (is_long or loader.n_words[column])
        if is_doubted and np.count_nonzero(~np.isnan(values)) <= loader.n_words[column]:
            found.add(column)
    return found


def _bookkeeping(plan: Plan, loaded: Loaded, series: np.ndarray, times: np.ndarray) -> set[Column]:
    """Record counters, second clocks, and numbers that describe a series, such as its latitude."""
    order = np.lexsort((times[:_ENOUGH_ROWS], series[:_ENOUGH_ROWS]))
    is_within = np.diff(series[order]) == 0
    gaps = np.diff(times[order])[is_within]
    found = set()
    for column, values in zip(plan.values, loaded.values.T, strict=True):
        rises = np.diff(values[order])[is_within]
        if len(values) < 8 or not column.numbers.size:
            continue
        if not rises.any():
            example = np.zeros(series.max() + 1)
            example[series] = values
            if (
                len(values) >= 4 * len(example)
                and np.ptp(example)
                and (example[series] == values).all()
            ):
                found.add(column)
        elif column.is_whole and (_counts(rises) or _counts(np.diff(values[:_ENOUGH_ROWS]))):
            found.add(column)
        elif gaps.any() and rises.sum() > 0 and np.mean(rises >= 0) > 0.99:
            # Another clock runs at a power of ten times a second, a minute, an hour or a day.
            pace = rises.sum() / gaps.sum()
            powers = np.log10(pace * np.array([1, 60, 3600, 86400, 1 / 60, 1 / 3600, 1 / 86400]))
            drift = np.abs(np.cumsum(rises / pace - gaps)).max()
            if np.abs(powers - powers.round()).min() < 0.003 and drift < 2 * np.median(gaps):
                found.add(column)
    return found


def _counts(rises: np.ndarray) -> bool:
    return bool(max(np.mean(rises == 1), np.mean(rises == -1)) >= 0.9)
