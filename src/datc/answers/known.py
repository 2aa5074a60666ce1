"""What users know beforehand, as answers that are certain and cost nothing."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from typing import Any, TypeAlias

import pandas as pd

from datc.answers.constraints import Answer, Constraints
from datc.data.ids import NO_IDS, id_at

Pairs = Iterable[tuple[Any, Any]] | None
Labels: TypeAlias = Mapping[Any, Any] | pd.Series | None

_MAX_KINDS = 500


def known_answers(
    ids: pd.Index | None, must_link: Pairs, cannot_link: Pairs, known_labels: Labels
) -> list[Answer]:
    """Turn pairs and partial labels, given by id, into consistent answers on rows."""
    same, different = _pairs(must_link, "must_link"), _pairs(cannot_link, "cannot_link")
    labels = _labels(known_labels)
    named = list(dict.fromkeys([*labels, *(name for pair in same + different for name in pair)]))
    if not named:
        return []
    if ids is None:
        raise ValueError(f"Known pairs and labels are given by id. {NO_IDS}")
    row = _rows(named, ids)
    answers = list(_link_labels({row[name]: labels[name] for name in labels if name in row}))
    for pairs, verdict in ((same, True), (different, False)):
        answers += [Answer(row[a], row[b], verdict, True) for a, b in pairs if {a, b} <= row.keys()]
    constraints = Constraints()
    for answer in answers:
        if not constraints.add(answer):
            cycle = [answer, *constraints.chain(answer.a, answer.b)]
            raise ValueError(
                f"The known pairs and labels contradict each other: {describe(cycle, ids)}. "
                "Remove one of these."
            )
    return [answer for answer in answers if answer.a != answer.b]


def describe(answers: list[Answer], ids: pd.Index) -> str:
    """Answers in words, such as "'a' = 'b', 'b' ≠ 'c'"."""
    return ", ".join(
        f"{id_at(ids, a)!r} {'=' if same else '≠'} {id_at(ids, b)!r}" for a, b, same, _ in answers
    )


def _pairs(pairs: Pairs, keyword: str) -> list[tuple]:
    found = [] if pairs is None else list(pairs)
    for pair in found:
        if isinstance(pair, str) or not hasattr(pair, "__len__") or len(pair) != 2:
            raise ValueError(f"{keyword} holds {pair!r}. Give a list of pairs: [(id, id), ...].")
    return [tuple(pair) for pair in found]


def _labels(labels: Labels) -> dict:
    if labels is None:
        return {}
    if not isinstance(labels, Mapping | pd.Series):
        raise ValueError("known_labels must map ids to labels: a dict or a pandas Series.")
    return {name: label for name, label in labels.items() if pd.isna(label) is not True}


def _rows(named: list, ids: pd.Index) -> dict[Any, int]:
    found = ids.get_indexer(pd.Index(named, tupleize_cols=False)).tolist()
    absent = [name for name, row in zip(named, found, strict=True) if row < 0]
    if absent:
        message = (
            f"Known pairs or labels name {len(absent)} ids that are not in X, such as "
            f"{absent[0]!r}; the ids of X look like {id_at(ids, 0)!r}."
        )
        if len(absent) == len(named):
            raise ValueError(message)
        # Ordinary in one fold of a cross-validation, so not an error.
        warnings.warn(f"{message} They are left out.", stacklevel=2)
    return {name: row for name, row in zip(named, found, strict=True) if row >= 0}


def _link_labels(labels: dict[int, Any]) -> Iterator[Answer]:
    """Each series is linked to the first of its kind, and the firsts are held apart."""
    first: dict[Any, int] = {}
    for row, label in labels.items():
        yield Answer(first.setdefault(label, row), row, True, True)
    if len(first) > _MAX_KINDS:
        raise ValueError(f"known_labels names {len(first)} kinds; datc takes up to {_MAX_KINDS}.")
    for a, b in combinations(first.values(), 2):
        yield Answer(a, b, False, True)
