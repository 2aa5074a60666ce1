"""Where annotators differ, and how far they agree."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import combinations
from typing import Any

import pandas as pd

from datc._support.wording import percent
from datc.active.reports import Answer

Verdicts = dict[str | None, bool | str]  # by annotator


def disagreements(
    answers: list[Answer], settlements: list[Answer], junk: Iterable[Any] = ()
) -> pd.DataFrame:
    """The open ones first. A question that was settled against its only answer is one too."""
    settled, excluded, rows = {_about(one): one.same for one in settlements}, set(junk), []
    for (a, b), said in _by_question(answers).items():
        about = _about(Answer(a, b, None))
        verdicts = {*said.values(), settled.get(about)} - {None}
        if len(verdicts) > 1 and not about & excluded:
            rows.append((a, b, said, about in settled, settled.get(about)))
    columns = ["a", "b", "answers", "is_settled", "settled_as"]
    rows.sort(key=lambda row: row[3])
    return pd.DataFrame(rows, columns=columns, dtype=object).astype({"is_settled": bool})


def agreement(answers: list[Answer]) -> pd.DataFrame:
    """Settling a question leaves it as it was: it is about what each said on their own."""
    questions, rows = _by_question(answers), []
    kinds = {"group" if b is None else "pair" for _, b in questions}
    for first, second in combinations(dict.fromkeys(one.annotator for one in answers), 2):
        for kind in sorted(kinds):
            both = [
                (said[first], said[second])
                for (_, b), said in questions.items()
                if (b is None) == (kind == "group") and said.keys() >= {first, second}
            ]
            rows.append((first, second, kind, len(both), *_kappa(both)))
    columns = ["first", "second", "question", "n_common", "agreement", "kappa"]
    numbers = {"n_common": int, "agreement": float, "kappa": float}
    return pd.DataFrame(rows, columns=columns, dtype=object).astype(numbers)


def title_of(annotator: str | None) -> str:
    return annotator or "(no name)"


def describe_kappa(table: pd.DataFrame) -> list[list[str]]:
    """The rows of `agreement` in words: who, how many in common, the share agreed, and kappa."""
    is_mixed = table["question"].nunique() > 1
    return [
        [
            f"{title_of(first)} and {title_of(second)}" + f", {question} questions" * is_mixed,
            f"{n_common:,}",
            percent(share) if n_common else "–",
            "–" if pd.isna(kappa) else f"{kappa:.2f}",
        ]
        for first, second, question, n_common, share, kappa in table.itertuples(index=False)
    ]


def _kappa(both: list[tuple[Any, Any]]) -> tuple[float, float]:
    """The share that agree, and Cohen's kappa. That is NaN if all the answers are the same."""
    if not both:
        return float("nan"), float("nan")
    first, second = (Counter(own) for own in zip(*both, strict=True))
    observed = sum(a == b for a, b in both) / len(both)
    by_chance = sum(first[one] * second[one] for one in first) / len(both) ** 2
    return observed, (observed - by_chance) / (1 - by_chance) if by_chance < 1 else float("nan")


def _by_question(answers: list[Answer]) -> dict[tuple[Any, Any], Verdicts]:
    """Each annotator's last answer that takes a side."""
    shown: dict[frozenset, tuple[Any, Any]] = {}
    questions: dict[tuple[Any, Any], Verdicts] = defaultdict(dict)
    for one in answers:
        if one.same is not None:
            questions[shown.setdefault(_about(one), (one.a, one.b))][one.annotator] = one.same
    return questions


def _about(answer: Answer) -> frozenset:
    return frozenset(answer[:2]) - {None}
