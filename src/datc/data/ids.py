"""The names by which users know their series."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from datc.data.panel import Panel

NO_IDS = (
    "These series have no ids, and row numbers change between the folds of a cross-validation. "
    "Either name them, fit(X, sample_ids=ids), and use a.id; or let datc answer from labels, "
    'oracle="labels" with fit(X, y).'
)


def check_ids(sample_ids: Any, panel: Panel) -> pd.Index | None:
    """One distinct id per series, from `sample_ids` or else a frame's index."""
    if sample_ids is None:
        return panel.index if panel.index is not None and panel.index.is_unique else None
    if isinstance(sample_ids, str) or getattr(sample_ids, "ndim", 1) != 1:
        raise ValueError("sample_ids must be a flat sequence with one id per series.")
    ids = pd.Index(sample_ids, tupleize_cols=False)
    if len(ids) != len(panel):
        raise ValueError(f"sample_ids has {len(ids)} ids for {len(panel)} series. Give one each.")
    if not ids.is_unique:
        raise ValueError(f"sample_ids repeats {ids[ids.duplicated()][0]!r}. Ids must be distinct.")
    return ids


def or_row_numbers(ids: pd.Index | None, panel: Panel) -> pd.Index:
    return pd.RangeIndex(len(panel)) if ids is None else ids


def rows_of(ids: pd.Index, wanted: Any) -> list[int]:
    """The rows of one id or of several, each once."""
    is_one = isinstance(wanted, str) or not isinstance(wanted, Iterable)
    is_one = is_one or (isinstance(wanted, tuple) and wanted in ids)
    names = [wanted] if is_one else list(wanted)
    rows = ids.get_indexer(pd.Index(names, tupleize_cols=False))
    if (rows < 0).any():
        raise ValueError(f"No series has the id {names[rows.argmin()]!r}.")
    return list(dict.fromkeys(rows.tolist()))


def row_of(ids: pd.Index, name: Any) -> int:
    return rows_of(ids, [name])[0]


def id_at(ids: pd.Index, row: int) -> Any:
    """The id as a plain Python value."""
    return ids[row : row + 1].tolist()[0]
