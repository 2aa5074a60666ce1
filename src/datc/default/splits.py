"""Answers from before a kind was split, which mean "one of its parts".

Where questions have named the new part, each older answer is read anew from the later ones. A part
that is known by picked series is left to `corrections`.
"""

from collections import Counter
from dataclasses import replace

import numpy as np

from datc.answers.answer import Answers, GroupAnswer
from datc.default import constants as c
from datc.default.groups import Groups
from datc.default.kernel import Kernel, Regression


def parents_of(labels: np.ndarray) -> np.ndarray:
    """The groups that a new one is split off, given those that its series were in."""
    counts = np.bincount(labels, minlength=1)
    least = min(c.PARENT_SHARE * len(labels), c.PARENT_PICKS, counts.max())
    return np.flatnonzero(counts >= max(least, 1))


def splitting_kernel(groups: Groups) -> Kernel:
    """The answers have weighed down the views that tell a lumped kind from its fellow."""
    hyper = groups.hyper
    prior = hyper.problem.prior_kernel(groups.evidence.n_answers).weights
    return replace(hyper.kernel, weights=(hyper.kernel.weights + prior) / 2)


def split_off(answers: Answers) -> set[str]:
    """The groups that were split off another, and not merged back."""
    named = {one.row: one.group for one in answers.groups}
    merged_back = {group for group, row in answers.lumped if named.get(row) == group}
    return {group for group, _ in answers.lumped} - merged_back


def asked_parts(answers: Answers) -> list[str]:
    """Those of them of which questions say more than picked series do."""
    picked = Counter(one.group for one in answers.groups if one.row in answers.corrected)
    asked = Counter(one.group for one in answers.groups) - picked
    return sorted(
        one for one in split_off(answers) if asked[one] > min(picked[one], c.PARENT_PICKS)
    )


def reread(groups: Groups, answers: Answers, parts: list[str]) -> dict[int, str | None]:
    """The older answers that mean one of these new parts, and with None those that may.

    `groups` has taken all answers at their word.
    """
    evidence, kernel = groups.evidence, splitting_kernel(groups)
    column = {group: at for at, group in enumerate(evidence.identities)}
    label = np.full(len(kernel.views), -1)
    label[evidence.rows] = groups.labels
    for row, group, _ in answers.groups:
        label[row] = column.get(group or "", label[row])
    is_taught = np.isin(np.arange(len(label)), groups.regression.support)
    found: dict[int, str | None] = {}
    for part in filter(column.__contains__, parts):
        is_older = np.isin(np.arange(len(label)), [r for own, r in answers.lumped if own == part])
        rows, lead = _leads(kernel, label, is_taught & (label >= 0), is_older, column[part])
        for row, own in zip(rows.tolist(), lead.tolist(), strict=True):
            if own > c.PART_DOUBT:
                found[row], label[row] = (
                    (part, column[part]) if own > c.PART_LEAD else (None, label[row])
                )
    return found


def _leads(
    kernel: Kernel, label: np.ndarray, is_taught: np.ndarray, is_older: np.ndarray, part: int
) -> tuple[np.ndarray, np.ndarray]:
    """The older rows of the part's parents, and by how much the part leads any other at each."""

    def scores(is_used: np.ndarray, rows: np.ndarray) -> np.ndarray:
        support = np.flatnonzero(is_used)
        regression = Regression.of(kernel, support, np.ones(len(support)))
        targets = np.eye(label.max() + 1)[label[support]]
        return kernel(rows, support).numpy(force=True) @ (regression.inverse @ targets)

    def leads(is_used: np.ndarray) -> np.ndarray:
        found = scores(is_used, rows)
        return found[:, part] - np.delete(found, part, 1).max(1)

    is_own = is_taught & (label == part)
    if not is_own.any() or not (is_taught & ~is_own).any():
        return np.empty(0, int), np.empty(0)
    parents = parents_of(scores(is_taught & ~is_own, np.flatnonzero(is_own)).argmax(1))
    is_open = is_older & np.isin(label, parents)
    if not len(rows := np.flatnonzero(is_open)):
        return rows, np.empty(0)
    # The parent's rows that are least like the part stand for what stays.
    lead = leads(is_used := is_taught & ~is_open)
    share = max(c.PART_STAYS, c.PART_CAUTION / is_own.sum())
    for parent in parents.tolist():
        own = np.flatnonzero(label[rows] == parent)
        stays = own[lead[own].argsort(stable=True)[: int(np.ceil(share * len(own)))]]
        is_used[rows[stays]] = True
    is_used[rows[lead < c.PART_DOUBT]] = True
    return rows, leads(is_used)


def as_reread(answers: Answers, found: dict[int, str | None]) -> Answers:
    """A row that may be in either part is not learnt from, nor is a "same" across the parts."""

    def kept(said: tuple[GroupAnswer, ...]) -> tuple[GroupAnswer, ...]:
        return tuple(one for one in said if one.row not in found)

    moved = {row: group for row, group in found.items() if group}
    return replace(
        answers,
        pairs=tuple(
            one for one in answers.pairs if not one.same or found.keys().isdisjoint(one.pair)
        ),
        groups=kept(answers.groups) + tuple(GroupAnswer(*one) for one in moved.items()),
        repeats=kept(answers.repeats),
        guessed=answers.guessed | moved.keys(),
        lumped=frozenset(one for one in answers.lumped if one[1] not in found),
    )
