"""What is known of each series beside its values: its source and its metadata."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd

from datc._support.wording import cut_middle, quoted
from datc.data.panel import Panel
from datc.labelling.desk import Json

# By column: the text of a category, or the lowest and highest number, of which None is no limit.
Where = Mapping[str, Any]

_MOST_SHOWN, _LONGEST = 24, 80
_MOST_OFFERED = 50  # categories at a time
_FEW_NUMBERS = 12  # so few are categories
_COMPARED = 2000  # rows


class Facts:
    """`source` names the column that holds the sources, which are categories even if numbers."""

    def __init__(self, columns: Mapping[str, pd.Series], source: str | None = None) -> None:
        self._columns, self._source = columns, source
        self._coded: dict[str, tuple[np.ndarray, pd.Index]] = {}

    @classmethod
    def of(cls, panel: Panel) -> Self:
        """The source comes first, under the name of its column if the metadata has it too."""
        metadata = panel.data.metadata if panel.data else None
        columns = {} if metadata is None else {str(name): one for name, one in metadata.items()}
        if (found := panel.sources) is None:
            return cls(columns)
        sources = pd.Series(pd.Categorical.from_codes(found.numbers, pd.Index(found.names)))
        some = slice(None, None, len(sources) // _COMPARED + 1)
        texts = [*map(_text, sources.iloc[some])]
        same = (name for name, one in columns.items() if [*map(_text, one.iloc[some])] == texts)
        name = next(same, "source (given)" if "source" in columns else "source")
        return cls({name: sources} | columns, name)

    @property
    def names(self) -> list[str]:
        return list(self._columns)

    def at(self, row: int) -> list[tuple[str, str]]:
        """Names and values, without those that are missing."""
        texts = ((name, _text(self._columns[name].iloc[row])) for name in self.names[:_MOST_SHOWN])
        return [(name, cut_middle(text, _LONGEST)) for name, text in texts if text]

    def matching(self, rows: np.ndarray, where: Where) -> np.ndarray:
        """Those of the rows that meet every condition, in their order."""
        for name, wanted in where.items():
            if isinstance(wanted, str):
                codes, texts = self._categories(name)
                rows = rows[(texts == wanted)[codes[rows]]]
            else:
                (low, high), numbers = wanted, self._numbers(name)[rows]
                low, high = -np.inf if low is None else low, np.inf if high is None else high
                rows = rows[(low <= numbers) & (numbers <= high)]
        return rows

    def choices(self, rows: np.ndarray, name: str, text: str = "") -> Json:
        """The range of these rows in a column, or their commonest values that hold the text."""
        if self._is_measure(name):
            numbers = self._numbers(name)[rows]
            known = numbers[np.isfinite(numbers)]
            return {"range": [_text(known.min()), _text(known.max())] if len(known) else ["", ""]}
        codes, texts = self._categories(name)
        counts = np.bincount(codes[rows], minlength=len(texts))
        found = np.flatnonzero(texts.str.contains(text, case=False, regex=False) & (counts > 0))
        is_other = (texts[found] != text) | (not text)
        first = found[np.lexsort((-counts[found], is_other))[:_MOST_OFFERED]]
        values = list(zip(texts[first], counts[first].tolist(), strict=True))
        return {"values": values, "n_more": len(found) - len(first)}

    def _column(self, name: str) -> pd.Series:
        if name not in self._columns:
            raise ValueError(f"There is no column {quoted(name)}.")
        return self._columns[name]

    def _is_measure(self, name: str) -> bool:
        column = self._column(name)
        return (
            name != self._source and column.dtype.kind in "iuf" and column.nunique() > _FEW_NUMBERS
        )

    def _numbers(self, name: str) -> np.ndarray:
        """Floats keep their precision, so that a limit typed as a value is shown includes it."""
        column = self._column(name)
        return column.to_numpy(np.float32 if column.dtype == np.float32 else float, na_value=np.nan)

    def _categories(self, name: str) -> tuple[np.ndarray, pd.Index]:
        """Each row's position among the texts."""
        if name not in self._coded:
            codes, values = pd.factorize(self._column(name), use_na_sentinel=False)
            merged, texts = pd.factorize(np.array([*map(_text, values.array)], object))
            self._coded[name] = merged[codes], pd.Index(texts, dtype=object)
        return self._coded[name]


def _text(value: Any) -> str:
    """Empty for a missing one."""
    return (
        ""
        if pd.isna(value)
        else str(value).removesuffix(".0" * isinstance(value, float | np.floating))
    )
