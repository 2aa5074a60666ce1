"""The choices that take a table's rows: which columns are ids, and which hold no readings."""

import re
from typing import Any

import numpy as np
import pandas as pd

from datc._support.wording import spell
from datc.data.series import channel_names
from datc.data.times import DAY, in_time_order
from datc.readers.cells import Kind
from datc.readers.columns import FACTS, PLACES, Column, are_axes, are_codes, has_xyz, words
from datc.readers.layout import MOST_CHANNELS, TablePlan
from datc.readers.loading import Loaded, texts_of
from datc.readers.stamps import likeliest
from datc.windows.intervals import is_duration

_ENOUGH_ROWS = 5_000
_CLOCK_UNITS = np.array([1, 60, 3600, 86400, 1 / 60, 1 / 3600, 1 / 86400])


def settle(plan: TablePlan, loaded: Loaded, is_all: bool) -> None:
    options, times = plan.options, likeliest(loaded.times) if plan.time else None
    if times is not None:
        plan.candidates = [c for c in plan.candidates if not _is_signal(c, loaded.texts[c], times)]
    found = sorted(_ids(plan, loaded, times), key=plan.columns.index)
    if set(found) & set(plan.dates) or not (is_all or plan.ids):  # later rows may need the date
        found = [column for column in found if column not in plan.dates] + plan.dates
    ids = plan.ids + found
    idle = set(ids or plan.leading)
    series = loaded.series(ids, plan.layout)
    if len(plan.values) > 1 and options.value_columns is None:
        for column, values in zip(plan.values, loaded.values.T, strict=True):
            if column.kind is Kind.MISSING:  # it starts empty, so it may be for remarks
                is_doubted = column.faults or (plan.layout == "long" and (ids or plan.is_recording))
                if is_doubted and np.count_nonzero(~np.isnan(values)) <= len(column.faults):
                    idle.add(column)
            elif plan.layout == "rows" or len(values) < 8:
                continue
            elif (column.may_be_label and are_codes(values)) or _is_fact(
                column, values, series, plan
            ):
                idle.add(column)
                plan.facts.append(column)
                loaded.texts.setdefault(column, texts_of(values))
            elif times is not None and _is_bookkeeping(values, series, times):
                idle.add(column)
    values_left = [column for column in plan.values if column not in idle]
    plan.values = values_left or [column for column in plan.values if column not in ids]
    named = [c for c in loaded.texts if c.may_be_label and c not in plan.values]
    named = [column for column in named if any(loaded.texts[column].categories)]
    plan.label = plan.label or sorted(named, key=lambda c: (c.label_rank, c.position))[:1]
    if plan.time and not ids and options.layout is None and not plan.is_recording:
        plan.layout = "long" if len(plan.values) < 2 or _are_channels(plan) else "columns"
        if options.label_column is None:  # one label for everything tells nothing
            plan.label = [c for c in plan.label if len(loaded.texts[c].categories) > 1]
    if plan.layout == "long" and len(plan.values) == 1 and len(ids) > 1:
        plan.field = [column for column in found if column.role == "field"][:1]
    plan.ids, plan.candidates = [column for column in ids if column not in plan.field], []
    facts = {*plan.facts, *plan.ids} - {*plan.values, *plan.label, *plan.field, *plan.dates}
    plan.facts = [c for c in plan.columns if c in facts and (c.name or c in plan.source)]
    plan.facts = [c for c in plan.facts if _is_constant(loaded.texts[c], series)]
    for column in set(plan.source) - set(plan.facts):
        fix = f"Add it to the ids, as in {spell('id_column', 'A,B')}, or choose another."
        raise ValueError(f"The source, column {column.title}, must have one value a series. {fix}")


def _is_signal(column: Column, texts: pd.Categorical, times: np.ndarray) -> bool:
    """Whether whole numbers under no telling name come and go as readings do, and not as ids."""
    if column.role or column.is_text or np.mean(np.diff(texts.codes) != 0) < 0.25:
        return False
    counts = np.bincount(texts.codes)
    moments, distinct = pd.factorize(times)
    is_sparse = len(counts) * len(distinct) > 4 * len(times)
    clashes = len(pd.unique(moments * len(counts) + texts.codes)) < 0.95 * len(times)
    return bool((is_sparse or clashes) and 2 * counts.min() < counts.max())


def _is_constant(texts: pd.Categorical, series: np.ndarray) -> bool:
    """Whether it has one text within each series, apart from empty cells."""
    is_filled = texts != ""
    return is_filled.any() and _is_one_each(texts.codes[is_filled], series[is_filled])


def _is_one_each(values: np.ndarray, series: np.ndarray) -> bool:
    last = np.zeros(int(series.max()) + 1, values.dtype)
    last[series] = values
    return np.array_equal(last[series], values, equal_nan=True)


def _is_fact(column: Column, values: np.ndarray, series: np.ndarray, plan: TablePlan) -> bool:
    """Whether numbers describe their series. A signal may be flat, but at one level in all."""
    first = slice(_ENOUGH_ROWS)
    if not (_is_one_each(values[first], series[first]) and _is_one_each(values, series)):
        return False
    if np.fmin.reduce(values) < np.fmax.reduce(values):
        return len(values) >= 4 * (int(series.max()) + 1)
    if plan.options.is_as_in_0_3:
        return column in plan.leading or bool(re.fullmatch(PLACES, words(column.name)))
    return (
        column in plan.leading or column.is_source or bool(re.fullmatch(FACTS, words(column.name)))
    )


def _are_channels(plan: TablePlan) -> bool:
    """Whether windows are to span the columns: a sensor's axes, or a few cut as a signal is."""
    options, names = plan.options, [column.name for column in plan.values]
    is_named = are_axes(names) and options.like.get("channels") != channel_names(1)
    is_named &= not options.is_as_in_0_3 or has_xyz(names)
    is_signal = any(each is not None for each in (options.at, options.rate, options.stride))
    is_signal = (is_signal or is_duration(options.window)) and not options.has_calendar_window
    is_whole = options.cuts or len(set(names)) < len(names)  # such names could be no ids
    return (is_named and is_whole) or (is_signal and len(names) <= MOST_CHANNELS)


def _ids(plan: TablePlan, loaded: Loaded, times: np.ndarray | None) -> list[Column]:
    """The fewest candidates that tell apart the rows of one time, and those of separate runs."""
    n_rows, candidates = len(loaded.rows), plan.candidates
    if times is not None and n_rows > 2:  # a key of each row names no series
        most = max(n_rows / 2, min(4, n_rows - 1))
        candidates = [c for c in candidates if len(loaded.texts[c].categories) <= most]
    if len(candidates) < 2 and all(times is None or c.role == "id" for c in candidates):
        return candidates
    moments = 0 if times is None else pd.factorize(times)[0]

    def n_clashes(columns: list[Column]) -> int:
        series = loaded.ids(plan.ids + columns).codes.astype(np.int64)
        return n_rows - len(pd.unique(series * n_rows + moments))

    left = n_clashes(ids := candidates[:1] if times is None else [])
    for column in candidates[len(ids) :]:
        # The hour that a clock change repeats may well differ in its status.
        least = 0 if times is None or column.role else n_rows // 20
        if left and left - (fewer := n_clashes([*ids, column])) > least:
            ids, left = [*ids, column], fewer
    if plan.layout == "rows":
        return ids
    if times is not None and left > n_rows / 2 and (times[1:] >= times[:-1]).all():
        ids = [column for column in ids if column.role or column.is_text]  # the stamps are coarse
    for column in ids[-2::-1]:
        if n_clashes(others := [other for other in ids if other is not column]) <= left:
            ids = others
    for column in candidates if times is not None else []:
        ids += [column] * (column not in ids and _names_runs(column, plan, loaded, ids, times))
    return ids


def _names_runs(column: Column, plan: TablePlan, loaded: Loaded, ids: list, times: Any) -> bool:
    """Whether a column that no time needs is an id still, as its series do not fill one grid."""
    texts, ids = loaded.texts[column], plan.ids + ids
    leads = column.is_named_id or (not ids and column.position <= plan.values[0].position)
    if not (leads or (not ids and len(plan.values) < 3)) or "" in texts.categories:
        return False
    if loaded.ids([*ids, column]).codes.max() == (series := loaded.ids(ids).codes).max():
        return leads and not ids
    order, is_within = in_time_order(series, times)
    gaps, codes = np.diff(times[order])[is_within], texts.codes[order]
    changes, step = (np.diff(codes) != 0)[is_within], np.median(gaps)
    is_full = gaps[changes].all() and gaps.sum() < 1.1 * step * len(gaps)
    is_seamless = is_full or (step > 0 and np.mean(np.abs(gaps[changes] - step) <= step / 2) >= 0.5)
    turn = len(texts.categories)  # sensors that are polled in turn fill one grid, as weekdays do
    take_turns = changes.all() and turn * step < DAY and np.array_equal(codes[turn:], codes[:-turn])
    return bool(column.role == "id" or take_turns or not is_seamless)


def _is_bookkeeping(values: np.ndarray, series: np.ndarray, times: np.ndarray) -> bool:
    """Whether it is a record counter or a second clock."""
    rows = np.flatnonzero(~np.isnan(values[:_ENOUGH_ROWS]))
    if 2 * len(rows) > min(len(values), _ENOUGH_ROWS):
        values, series, times = values[rows], series[rows], times[rows]
    order, is_within = in_time_order(series[:_ENOUGH_ROWS], times[:_ENOUGH_ROWS])
    rises, gaps = np.diff(values[order])[is_within], np.diff(times[order])[is_within]
    if not rises.any():
        return False
    in_file = np.diff(values[:_ENOUGH_ROWS])
    if not values[0] % 1 and max(np.mean(each == 1) for each in (rises, in_file, -in_file)) >= 0.9:
        return True
    if not (gaps.any() and rises.sum() > 0 and np.mean(rises >= 0) > 0.99):
        return False
    # Another clock runs at a power of ten times a second, a minute, an hour or a day.
    powers = np.log10((pace := rises.sum() / gaps.sum()) * _CLOCK_UNITS)
    drift = np.abs(np.cumsum(rises / pace - gaps)).max()
    return bool(np.abs(powers - powers.round()).min() < 0.003 and drift < 2 * np.median(gaps))
