"""A set of answers as arrays, and what follows from them by transitivity (equation 3).

Answers may be wrong, so transitivity is belief propagation along them. Nothing here depends on the
order in which they were given.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from datc.answers.answer import Answers, GroupAnswer, PairAnswer
from datc.default import constants as c


class Evidence:
    """The answers that take a side. Except in `rows`, a series is given by its place in `rows`.

    `worth` has the rows that count for less than one answer.
    """

    def __init__(self, answers: Answers, worth: Mapping[int, float] | None = None) -> None:
        self.answers, self.worth = answers, worth or {}
        sided = [one for one in answers.pairs if one.same is not None]
        said = [one for one in (*answers.groups, *answers.repeats) if one.group is not None]
        self.annotators, by = _signatures(answers, [*sided, *said])
        pairs = np.fromiter(chain.from_iterable(sided), int).reshape(-1, 4)
        pairs = np.column_stack([np.sort(pairs[:, :2]), pairs[:, 2:], by[: len(sided)]])
        pairs = pairs[np.lexsort(pairs.T[::-1])]
        times, usage = (
            Counter((one.row, str(one.group)) for one in said),
            Counter(str(one.group) for one in said),
        )
        # Where answers about one series differ, the most frequent, or else the most used name.
        chosen = dict(sorted(times, key=lambda one: (one[0], times[one], usage[one[1]], one[1])))
        self.rows = np.union1d(pairs[:, :2], np.fromiter(chosen, int))
        self.n_answers = sum(row not in self.worth for row in [*pairs[:, 0].tolist(), *chosen])

        self.a, self.b = np.searchsorted(self.rows, pairs[:, :2].T)
        self.same, self.certain_pair = pairs[:, 2] > 0, pairs[:, 3] > 0
        self.pair_by = pairs[:, 4]

        # The groups with an identity are the first groups of every grouping.
        self.identities: list[str] = list(dict.fromkeys(chosen.values()))
        column = {identity: at for at, identity in enumerate(self.identities)}
        self.group = np.full(len(self.rows), -1)
        self.group[self.places(list(chosen))] = [column[one] for one in chosen.values()]
        self.certain_group = np.zeros(len(self.rows), bool)
        self.certain_group[self.places([one.row for one in said if one.certain])] = True
        # How often each annotator gave each row each identity, and last, one that no row has kept.
        self.named_by = np.zeros((len(self.annotators), len(self.rows), len(column) + 1))
        columns = np.array([column.get(str(one.group), -1) for one in said], int)
        cells = by[len(sided) :], self.places([one.row for one in said]), columns
        np.add.at(self.named_by, cells, 1)
        self.named = self.named_by.sum(0)

    def __len__(self) -> int:
        return len(self.rows)

    def places(self, rows: list[int] | np.ndarray) -> np.ndarray:
        return np.searchsorted(self.rows, rows)

    def worth_of(self, rows: np.ndarray) -> np.ndarray:
        return np.array([self.worth.get(row, 1.0) for row in rows.tolist()])

    @cached_property
    def is_asked(self) -> np.ndarray:
        """The rows by which a model can be judged: no model's guess, and no person's pick."""
        return ~np.isin(self.rows, [*self.answers.guessed, *self.answers.corrected])

    @cached_property
    def degree(self) -> np.ndarray:
        """In how many pair answers each row is."""
        return np.bincount(np.append(self.a, self.b), minlength=len(self))

    @cached_property
    def signs(self) -> np.ndarray:
        """Of each pair: 1 for "same", -1 for "different", and many times that if it is certain."""
        return np.where(self.same, 1.0, -1.0) * np.where(self.certain_pair, 100, 1)

    @cached_property
    def votes(self) -> csr_array:
        """Those signs as a symmetric matrix between rows."""
        ends = np.append(self.a, self.b), np.append(self.b, self.a)
        return csr_array((np.tile(self.signs, 2), ends), shape=(len(self), len(self)))

    @cached_property
    def node(self) -> np.ndarray:
        """Rows that certainly go together share a node, so no chain of them is too long."""
        return self.linked_sets(self.same & self.certain_pair)

    def linked_sets(self, links: np.ndarray) -> np.ndarray:
        """A number for each row, shared by those that a chain of the chosen pairs joins."""
        if not links.any():
            return np.arange(len(self))
        graph = csr_array((links[links], (self.a[links], self.b[links])), shape=(len(self),) * 2)
        return connected_components(graph, directed=False)[1]

    def sample(self, size: int) -> np.ndarray:
        """At most so many of the rows, taken from the named groups in turn."""
        if len(self) <= size:
            return self.rows
        scatter = self.rows * 0.6180339887 % 1
        order = np.lexsort((scatter, self.group))
        turn = np.arange(len(self)) - np.searchsorted(self.group[order], self.group[order])
        return self.rows[np.sort(order[turn.argsort(stable=True)[:size]])]


def _signatures(
    answers: Answers, said: list[PairAnswer | GroupAnswer]
) -> tuple[list[str], np.ndarray]:
    """The annotators, and which of them gave each answer. Those with no name count as one.

    A certain answer is never in doubt, so it does not matter whose it is.
    """
    signers = defaultdict(list)
    for annotator, answer in answers.signed:
        signers[answer].append(annotator)
    names = [signers[one].pop() if signers.get(one) else "" for one in said]
    fallible = (
        name
        for name, one in zip(names, said, strict=True)
        if not one.certain and (isinstance(one, PairAnswer) or one.row not in answers.guessed)
    )
    annotators = sorted({*fallible, *(name for name, _ in answers.marked)}) or [""]
    number = {name: at for at, name in enumerate(annotators)}
    return annotators, np.array([number.get(name, 0) for name in names], int)


class Marginals(NamedTuple):
    """Tables have a row for each row of the evidence. Their last column is "a new kind"."""

    membership: np.ndarray
    log_likelihood: np.ndarray  # of the answers, for each group that the row may be in
    log_evidence: float  # of all answers: Bethe's estimate, which is exact without cycles
    wrong_pair: np.ndarray  # for each pair answer, the probability that it is wrong
    wrong_group: np.ndarray  # for each row, the expected number of wrong group answers


def softmax(logits: np.ndarray) -> np.ndarray:
    """Along the last axis. SciPy's takes longer to dispatch than a small table takes to compute."""
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)


class Propagation:
    """Keeps its messages, so that a run with a slightly different prior needs few sweeps."""

    def __init__(self, evidence: Evidence, n_groups: int, error_rate: float | np.ndarray) -> None:
        self._evidence, node = evidence, evidence.node
        rates = np.broadcast_to(error_rate, len(evidence.annotators))
        error = np.where(evidence.certain_group, c.CERTAIN, rates[:, None])[:, :, None]
        right = np.zeros((len(rates), len(evidence), n_groups + 1))
        right[:, :, : len(evidence.identities)] = evidence.named_by[:, :, :-1]
        wrong = evidence.named_by.sum(2, keepdims=True) - right
        slip = error / max(len(evidence.identities) - 1, 1)
        self._wrong = wrong.sum(0)
        self._told = (right * np.log1p(-error) + wrong * np.log(slip)).sum(0)

        # Each pair sends a message either way: the first half to a, and the second to b.
        self._target = node[np.append(evidence.a, evidence.b)]
        self._source = node[np.append(evidence.b, evidence.a)]
        self._error = np.where(evidence.certain_pair, c.CERTAIN, rates[evidence.pair_by])
        self._if_apart = np.where(evidence.same, self._error, 1 - self._error)
        self._alike = np.append(np.ones(n_groups), c.NEW_KINDS_ALIKE)
        self._messages = np.zeros((len(self._target), n_groups + 1))
        self._collect = _summing(self._target, len(node)) if len(self._target) else None

    def run(self, log_prior: np.ndarray, sweeps: int) -> Marginals:
        evidence, m = self._evidence, len(self._error)
        own, node = log_prior + self._told, evidence.node
        n_nodes = node.max(initial=-1) + 1
        field = _summing(node, len(node)) @ own if n_nodes < len(node) else own
        pair_chance = wrong_pair = np.zeros(0)
        if self._collect is not None:
            is_loop = self._source == self._target
            if_apart = np.tile(self._if_apart, 2)[:, None]
            swing = (1 - 2 * if_apart) * ~is_loop[:, None] * self._alike
            for _ in range(sweeps):
                heard = (field + self._collect @ self._messages)[self._source]
                heard[:m] -= self._messages[m:]
                heard[m:] -= self._messages[:m]
                cavity = softmax(heard)
                self._messages = np.log((if_apart + swing * cavity).clip(c.CERTAIN))
            field = field + self._collect @ self._messages
            together = np.where(is_loop[:m], 1, (cavity[:m] * cavity[m:]) @ self._alike)
            pair_chance = (self._if_apart + (1 - 2 * self._if_apart) * together).clip(c.CERTAIN)
            wrong_pair = self._error * np.where(evidence.same, 1 - together, together) / pair_chance
            # A loop's two messages are constants, which the nodes have counted.
            loop_chance = self._if_apart**2 / pair_chance
            pair_chance = np.where(is_loop[:m], loop_chance, pair_chance)
        peak = field.max(1, keepdims=True)
        odds = np.exp(field - peak)
        totals = odds.sum(1, keepdims=True)
        membership = (odds / totals)[node]
        log_evidence = (np.log(totals) + peak)[:n_nodes].sum() - np.log(pair_chance).sum()
        wrong_group = (membership * self._wrong).sum(1)
        return Marginals(membership, field[node] - log_prior, log_evidence, wrong_pair, wrong_group)


def _summing(target: np.ndarray, size: int) -> csr_array:
    """The matrix that adds up rows by their target."""
    starts = np.append(0, np.bincount(target, minlength=size).cumsum())
    parts = np.ones(len(target)), target.argsort(stable=True), starts
    return csr_array(parts, shape=(size, len(target)))
