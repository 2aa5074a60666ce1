"""The columns that are constant within each series, and the source among them."""

import re

import numpy as np
import pandas as pd

from datc._support.wording import quoted
from datc.data.series import SeriesData
from datc.readers.columns import SOURCES, source_rank
from datc.readers.layout import TablePlan
from datc.readers.loading import Loaded
from datc.readers.options import ReadOptions

_PLAIN_NUMBER = re.compile(r"(-?(0|[1-9]\d{0,14})(\.\d+)?)?")  # 007 is a code


def metadata_of(plan: TablePlan, loaded: Loaded) -> pd.DataFrame | None:
    """The facts as text: with a row for each series."""
    if not plan.facts:
        return None
    series, columns = loaded.series(plan.ids, plan.layout), {}
    for column in plan.source:
        plan.options.found["source_column"] = column.name or column.title
    for column in plan.facts:
        texts, codes = loaded.texts[column], np.full(int(series.max()) + 1, -1)
        codes[series[texts != ""]] = texts.codes[texts != ""]
        columns[column.name or column.title] = np.array([*texts.categories, ""], object)[codes]
    return pd.DataFrame(columns, dtype=object)


def joined_metadata(files: list[pd.DataFrame | None]) -> pd.DataFrame | None:
    """A row for each file of a folder."""
    rows = [dict[str, str]() if f is None or len(f) > 1 else f.iloc[0].to_dict() for f in files]
    return pd.DataFrame(rows, dtype=object).fillna("") if any(rows) else None


def add_sources(data: SeriesData, ids: list[str], options: ReadOptions, notes: list[str]) -> None:
    """Take the sources from the metadata, drop the `ids` from it, and make its numbers numbers."""
    if data.metadata is None:
        return
    facts = data.metadata.drop(columns=ids, errors="ignore")
    named = [name for name in facts if source_rank(name) < len(SOURCES)]
    named.sort(key=lambda name: (facts[name].nunique() in (1, len(facts)), source_rank(name)))
    chosen = [name for name in data.metadata if name == options.found.get("source_column")]
    for name in (chosen + named)[:1]:
        data.sources, options.found["source_column"] = data.metadata[name].to_numpy(object), name
        notes.append(f"sources from column {quoted(name)}")
    data.metadata = facts.apply(_typed) if len(facts.columns) else None


def _typed(texts: pd.Series) -> pd.Series:
    filled = texts.where(texts != "", None)
    return pd.to_numeric(filled) if all(map(_PLAIN_NUMBER.fullmatch, texts.unique())) else filled
