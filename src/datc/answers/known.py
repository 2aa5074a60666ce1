"""What users know beforehand, as answers that are certain and cost nothing."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeAlias

import pandas as pd

from datc.answers import events
from datc.answers.answer import PairAnswer
from datc.answers.constraints import Constraints
from datc.answers.events import Event
from datc.answers.oracles import label_name
from datc.answers.standing import MAX_GROUPS, Standing
from datc.data.panel import NO_IDS, id_at

Pairs = Iterable[tuple[Any, Any]] | None
Labels: TypeAlias = Mapping[Any, Any] | pd.Series | None


def known_events(
    ids: pd.Index | None,
    groups_of: Callable[[list[str]], list[str]],
    must_link: Pairs,
    cannot_link: Pairs,
    known_labels: Labels,
) -> list[Event]:
    """Turn pairs and partial labels, given by id, into consistent events on rows.

    `groups_of` gives the identities of the groups that some names stand for.
    """
    same, different = _pairs(must_link, "must_link"), _pairs(cannot_link, "cannot_link")
    labels = _labels(known_labels)
    named = list(dict.fromkeys([*labels, *(name for pair in same + different for name in pair)]))
    if not named:
        return []
    if ids is None:
        raise ValueError(f"Known pairs and labels are given by id. {NO_IDS}")
    row = _rows(named, ids)
    known = list(_assignments({row[one]: labels[one] for one in labels if one in row}, groups_of))
    for pairs, verdict in ((same, True), (different, False)):
        placed = ((row[a], row[b]) for a, b in pairs if {a, b} <= row.keys())
        known += [events.Pair(series=rows, same=verdict, certain=True) for rows in placed]
    constraints = Constraints()
    for answer in Standing().knowing(known).answers.as_pairs():
        if not constraints.add(answer):
            cycle = [answer, *constraints.chain(answer.a, answer.b)]
            raise ValueError(
                f"The known pairs and labels contradict each other: {describe(cycle, ids)}. "
                "Remove one of these."
            )
    return [one for one in known if len(set(one.series)) == len(one.series)]


def describe(answers: list[PairAnswer], ids: pd.Index) -> str:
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
    return {one: name for one, label in labels.items() if (name := label_name(label))}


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


def _assignments(names: dict[int, str], groups_of: Callable[..., list[str]]) -> Iterator[Event]:
    rows_by_name = defaultdict(list)
    for row, name in names.items():
        rows_by_name[name].append(row)
    if len(rows_by_name) > MAX_GROUPS:
        raise ValueError(
            f"known_labels names {len(rows_by_name)} kinds; datc takes up to {MAX_GROUPS}."
        )
    for (name, rows), group in zip(rows_by_name.items(), groups_of([*rows_by_name]), strict=True):
        yield events.Assign(series=tuple(rows), group=group, name=name, who=events.KNOWN)
