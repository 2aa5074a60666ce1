"""What is learnt from the series that a person picks and puts into a group.

They are no fair sample: a stretch is one moment seen many times, and the confirmed members of a
group say nothing of the others. So the groups are first found from the questions alone. Corrections
then teach only what those groups have wrong, and alike ones share one voice.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from datc.answers.answer import Answers, GroupAnswer, PairAnswer
from datc.default import constants as c
from datc.default.embedding import Embedding
from datc.default.evidence import Evidence
from datc.default.groups import Groups, Problem
from datc.default.search import Starts, closed, search
from datc.default.splits import (
    as_reread,
    asked_parts,
    parents_of,
    reread,
    split_off,
    splitting_kernel,
)


def find_groups(problem: Problem, answers: Answers, guess: bool) -> tuple[Groups, dict[int, str]]:
    """The groups, and the series that went with a part which was split off after their answer."""
    parts = asked_parts(answers)
    taken = replace(answers, lumped=frozenset(one for one in answers.lumped if one[0] not in parts))
    groups = search(problem, before_corrections(taken), guess)
    if found := reread(groups, answers, parts) if parts else {}:
        taken = as_reread(taken, found)
        groups = search(problem, before_corrections(taken), guess)
    groups, moved = corrected(groups, taken)
    return groups, {row: group for row, group in found.items() if group} | moved


def before_corrections(answers: Answers) -> Evidence:
    """The answers to questions, without those that name a group which was split off another."""
    parts = split_off(answers)

    def asked(said: tuple[GroupAnswer, ...]) -> tuple[GroupAnswer, ...]:
        kept = (one for one in said if one.row not in answers.corrected)
        return tuple(one for one in kept if one.group not in parts)

    return Evidence(replace(answers, groups=asked(answers.groups), repeats=asked(answers.repeats)))


def corrected(before: Groups, answers: Answers) -> tuple[Groups, dict[int, str]]:
    """The groups that were found from `before_corrections`, taught the rest of the answers."""
    rest = sorted(one for one in {*answers.groups} - {*before.evidence.answers.groups} if one.group)
    if not rest:
        return before, {}
    lessons, groups = Lessons(closed(before), answers, rest), before
    for turn in range(c.CORRECTION_ROUNDS):
        if not lessons.add_mistakes(groups if turn else None):
            break
        groups = lessons.taught()
    return groups, lessons.moved


class Lessons:
    """Where each series should be after the corrections, and those that had to be taught so.

    A group goes by its column: those of the earlier groups, then one for each new identity. A new
    group takes the series of its parent that are of its kind, and all others are held where they
    were. A series that is taught so, and not by the person, is a stand-in.
    """

    def __init__(self, before: Groups, answers: Answers, rest: list[GroupAnswer]) -> None:
        self._before, self._answers = before, answers
        self._sample, known = before.hyper.problem.sample, before.evidence.identities
        new = sorted({str(one.group) for one in rest} - {*known})
        self._identities = [*known, *[None] * (len(before) - len(known)), *new]
        self._was = _labels(before)
        self._wanted = self._was.copy()
        self.moved: dict[int, str] = {}  # the answered series that go with a new group
        # A member that was only confirmed before a split goes with either part, like any other.
        older = {row for group, row in answers.lumped if group in new}
        rest = [
            one
            for one in rest
            if one.row not in older or one.group != self._identities[self._was[one.row]]
        ]
        self._rest = {one.row: one for one in rest}
        self._is_said = np.isin(np.arange(len(self._was)), list(self._rest))
        self._is_free = before.hyper.included & ~self._is_said
        self._is_free[before.evidence.rows] = False
        self._is_held = self._is_free & bool(new)
        # Answers to questions are always learnt from, and so is a series that pairs lean on.
        in_pairs = {row for one in answers.pairs for row in one.pair}
        self._due = {row for row in self._rest if row not in answers.corrected or row in in_pairs}
        self._taught: set[int] = set()
        for group in new:
            self._split_off(group, np.array([one.row for one in rest if one.group == group]))
        self._wanted[self._is_said] = [self._identities.index(one.group) for one in rest]

    def add_mistakes(self, groups: Groups | None) -> bool:
        """Take on some series that the groups, or the earlier ones, have wrong. False if none."""
        labels, n_taught = self._was, len(self._taught)
        if groups is not None:
            labels = self._wanted[groups.anchors][_labels(groups)]
        is_wrong = labels != self._wanted
        is_wrong[list(self._taught)] = False
        self._taught |= self._due
        for column in np.unique(self._wanted[is_wrong]).tolist():
            own = is_wrong & (self._wanted == column)
            self._taught.update(_thinned(np.flatnonzero(own & self._is_said)).tolist())
            self._taught.update(self._sample(own & self._is_held)[: c.STAND_INS].tolist())
        return len(self._taught) > n_taught

    def taught(self) -> Groups:
        before, wanted, evidence = self._before, self._wanted, self._evidence()
        # The groups with an identity come first, and the others keep their order.
        order = [self._identities.index(one) for one in evidence.identities]
        order += [column for column in range(len(self._identities)) if column not in order]
        # A cluster without answers stays for as long as it has a member to be its anchor.
        anchors = []
        for column in np.setdiff1d(before.unasked, wanted[evidence.rows]).tolist():
            if len(rows := np.flatnonzero((wanted == column) & before.hyper.included)):
                anchors.append(rows[before.scores[rows, column].argmax()])
        starts = Starts(before.hyper, evidence, np.random.default_rng(0), guess=True)
        return starts.settle(np.argsort(order)[wanted[evidence.rows]], np.array(anchors, int))

    def _split_off(self, group: str, picks: np.ndarray) -> None:
        before, was = self._before, self._was
        lumped = [row for own, row in self._answers.lumped if own == group]
        is_open = self._is_free.copy()
        is_open[lumped] = ~self._is_said[lumped]
        is_open &= self._wanted < len(before)
        inside = is_open & np.isin(was, parents := parents_of(was[picks]))
        if not len(others := self._sample(inside)[: c.SPLIT_SAMPLE]):
            return
        goes, is_fair = self._of_their_kind(_thinned(picks), others)
        if is_fair:  # picks from all over a cluster without answers name it, and do not split it
            goes |= inside & np.isin(was, before.unasked)
        self._is_held[goes & is_open] = inside[goes & is_open]  # those of other groups may go too
        self._wanted[goes & inside] = self._identities.index(group)
        self.moved |= {row: group for row in lumped if goes[row] and inside[row]}
        self._due.update(self.moved.keys() - self._answers.corrected)
        for parent in parents.tolist():
            stays = others[(was[others] == parent) & ~goes[others] & self._is_free[others]]
            self._due.update(stays[: c.STAND_INS].tolist())

    def _of_their_kind(self, picks: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, bool]:
        """The mask of the series that go with the picks, and whether those are like any others."""
        kernel, n = splitting_kernel(self._before), len(picks)
        # How much nearer a series is to the picks than to the others, itself left out.
        n_picks = (n - np.isin(np.arange(len(self._was)), picks)).clip(1)
        lean = kernel.distances(others).mean(0) - kernel.distances(picks).sum(0) / n_picks
        typical = np.median(lean[picks]) if n > 1 else lean[others].max()
        unlike = np.quantile(lean[others], c.UNLIKE)
        cut = unlike + (c.SPLIT_CUT + c.SPLIT_CAUTION / n) * (typical - unlike)
        return lean > cut, n > 1 and lean[picks].mean() < c.FAIR_PICKS

    def _evidence(self) -> Evidence:
        answers, before, wanted = self._answers, self._before, self._wanted
        said = {one.row: one for one in before.evidence.answers.groups}
        stand_ins, unnamed = self._taught - self._rest.keys(), defaultdict(list)
        for row in sorted(self._taught):
            if identity := self._identities[wanted[row]]:
                said[row] = self._rest.get(row) or GroupAnswer(row, identity)
            else:
                unnamed[wanted[row]].append(row)
        # A "same" from before a split does not hold its parts together.
        older = {row for _, row in answers.lumped} | self._rest.keys()
        part = np.where(wanted < len(before), -1, wanted)
        pairs = [
            one
            for one in answers.pairs
            if not (one.same and older.issuperset(one.pair) and part[one.a] != part[one.b])
        ]
        for first, *others in unnamed.values():
            pairs += [PairAnswer(first, row, True, True) for row in others]
        worth, picked = (
            dict.fromkeys(stand_ins, c.STAND_IN_WORTH),
            self._taught & answers.corrected - stand_ins,
        )
        for column in {wanted[row] for row in picked}:
            rows = np.array(sorted(row for row in picked if wanted[row] == column))
            n_alike = (1 - before.hyper.kernel.distances(rows, rows)).clip(0).sum(1).clip(1)
            voice = c.CORRECTION_WORTH if column < len(before) else 1
            worth |= zip(rows.tolist(), (voice / n_alike).tolist(), strict=True)
        taught = replace(
            answers,
            pairs=tuple(pairs),
            groups=tuple(said.values()),
            repeats=tuple(one for one in answers.repeats if one.row in said.keys() - stand_ins),
            guessed=answers.guessed | stand_ins,
        )
        return Evidence(taught, worth)


def _labels(groups: Groups) -> np.ndarray:
    labels = Embedding(groups).scores.argmax(1)
    labels[groups.evidence.rows] = groups.membership[:, :-1].argmax(1)
    labels[groups.anchors] = np.arange(len(groups))
    return labels


def _thinned(rows: np.ndarray) -> np.ndarray:
    return rows[:: (len(rows) - 1) // c.MOST_LESSONS + 1 or 1]
