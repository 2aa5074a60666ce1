"""A set of answers as arrays, in an order that does not depend on the order of answering."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from datc.answers.answer import Answers

MAX_SUPPORT = 1500  # further series keep their answers, but the regression leaves them out


class Evidence:
    """The answers that take a side. Except in `rows`, a series is given by its place in `rows`."""

    def __init__(self, answers: Answers) -> None:
        self.answers = answers
        sided = [one for one in answers.pairs if one.same is not None]
        pairs = np.array(sided, dtype=int).reshape(-1, 4)
        pairs[:, :2].sort(axis=1)
        pairs = pairs[np.lexsort(pairs.T[::-1])]
        named = sorted(one for one in answers.groups if one.group is not None)
        named_rows = np.array([one.row for one in named], dtype=int)
        self.rows = np.union1d(pairs[:, :2], named_rows)
        self.n_answers = len(pairs) + len(named)

        self.a, self.b = np.searchsorted(self.rows, pairs[:, :2].T)
        self.same, self.certain_pair = pairs[:, 2] > 0, pairs[:, 3] > 0

        # The groups with an identity are the first groups of every solution.
        self.identities = list(dict.fromkeys(str(one.group) for one in named))
        column = {identity: at for at, identity in enumerate(self.identities)}
        places = np.searchsorted(self.rows, named_rows)
        self.group = np.full(len(self.rows), -1)
        self.group[places] = [column[str(one.group)] for one in named]
        self.certain_group = np.zeros(len(self.rows), bool)
        self.certain_group[places] = [one.certain for one in named]

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def guessed(self) -> np.ndarray:
        """The rows whose group is a model's guess: fit to learn from, but not to judge by."""
        return np.isin(self.rows, list(self.answers.guessed))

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

    def sample(self, size: int = MAX_SUPPORT) -> np.ndarray:
        """The places of at most so many rows, taken from the named groups in turn."""
        if len(self) <= size:
            return np.arange(len(self))
        scatter = self.rows * 0.6180339887 % 1
        order = np.lexsort((scatter, self.group))
        turn = np.arange(len(self)) - np.searchsorted(self.group[order], self.group[order])
        return np.sort(order[turn.argsort(stable=True)[:size]])
