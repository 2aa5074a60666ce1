"""What an oracle is shown, and what it may say."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from datc.data.panel import NO_IDS, Panel, id_at


class StopAsking(Exception):
    """Raise this in an oracle to end the questions. The fit goes on with the answers so far."""


class Series:
    """A series in a question.

    Attributes
    ----------
    values : ndarray of shape (channels, length)
        As the user gave them.
    id : hashable
        From `sample_ids` or the index of a frame.
    """

    def __init__(self, panel: Panel, ids: pd.Index | None, row: int) -> None:
        self.values = np.array(panel[row])  # a copy: an oracle must not alter the data
        self._id = None if ids is None else (id_at(ids, row),)

    @property
    def id(self) -> Any:
        if self._id is None:
            raise ValueError(NO_IDS)
        return self._id[0]

    def __repr__(self) -> str:
        name = f"id={self._id[0]!r}, " if self._id else ""
        return f"Series({name}shape={self.values.shape})"

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError(
            "An oracle is given series, not row numbers; the numbers are in a.values. To look "
            "one up, name them, fit(X, sample_ids=ids), and use a.id; or let datc answer from "
            'labels, oracle="labels" with fit(X, y).'
        )

    # The ways in which lists, arrays, dicts and frames try to use an object as an index.
    __index__ = __int__ = __array__ = __hash__ = _refuse


@dataclass(frozen=True, eq=False)
class Question:
    """Are `a` and `b` of the same kind? Or, where `b` is None, which group is `a` in?

    `rows` are their positions in X. If it `is_check`, `a` was drawn at random.
    """

    a: Series
    b: Series | None
    rows: tuple[int, int | None]
    is_check: bool = False


def check_verdict(verdict: Any) -> bool | None:
    """The answer as True, False or None; anything else is more likely a slip than a verdict."""
    if verdict is None:
        return None
    if getattr(verdict, "ndim", None) == 0:
        verdict = verdict.item()
    if isinstance(verdict, bool):
        return verdict
    raise ValueError(
        f"The oracle answered {verdict!r}. An answer must be True (same kind), False "
        '(different) or None (unsure). To answer with names, set question="group".'
    )


def check_name(name: Any) -> str | None:
    """A group's name as text, or None for unsure."""
    is_one = not isinstance(name, list | set | dict | Series) and not getattr(name, "ndim", 0)
    if not is_one:
        raise ValueError(
            f"The oracle answered {name!r}. An answer must be one group's name, or None (unsure)."
        )
    return label_name(name)


def label_name(label: Any) -> str | None:
    """None if missing or blank. 1 and 1.0 are one name, as a gap turns integers into floats."""
    if getattr(label, "ndim", None) == 0:
        label = label.item()
    if pd.isna(label) is True:
        return None
    is_whole = isinstance(label, float) and label.is_integer()
    return str(int(label) if is_whole else label).strip() or None


def name_key(name: str) -> str:
    """The same for all spellings of a name. In a single letter, as in "A" and "a", case counts."""
    return name.casefold() if len(name) > 1 else name


def answer_from_labels(y: Any, n_series: int) -> Callable[[Question], bool | str | None]:
    """An oracle that gives or compares labels, and is unsure where one is missing."""
    if y is None:
        raise ValueError(
            'oracle="labels" requires y to be passed, but the target y is None. Call fit(X, y), '
            "or set oracle=None to cluster without questions."
        )
    labels = np.asarray(y, dtype=object)
    if labels.shape not in ((n_series,), (n_series, 1)):
        raise ValueError(
            f"y has shape {labels.shape}. Give one label for each of {n_series} series."
        )
    labels = labels.ravel()

    def answer(question: Question) -> bool | str | None:
        a, b = question.rows
        if b is None:
            return label_name(labels[a])
        first, second = label_name(labels[a]), label_name(labels[b])
        return name_key(first) == name_key(second) if first and second else None

    return answer
