"""Transitivity for answers that may be wrong: belief propagation along them."""

from functools import cached_property

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components
from scipy.special import softmax

from datc.answers.answer import PairAnswer

_SWEEPS = 4
_CERTAIN = 1e-6  # the error rate of an answer that was declared or confirmed
_UNSEEN_ALIKE = 0.7  # the chance that two series of unseen kinds are of the same one


def as_table(answers: list[PairAnswer]) -> np.ndarray:
    """Rows of (a, b, verdict, certain); the verdict is 1 for same, -1 for different, 0 unsure."""
    rows = [(a, b, 0 if same is None else 2 * same - 1, sure) for a, b, same, sure in answers]
    return np.array(rows, dtype=int).reshape(-1, 4)


class AnswerGraph:
    """The answers that take a side, between places in `rows`."""

    def __init__(self, table: np.ndarray, n_series: int) -> None:
        self.n_answers = len(table)
        table = table[table[:, 2] != 0]
        ends = table[:, :2].ravel()
        self.rows = ends[np.sort(np.unique(ends, return_index=True)[1])]
        self.place = np.full(n_series, -1)
        self.place[self.rows] = np.arange(len(self.rows))
        self.a, self.b = self.place[table[:, 0]], self.place[table[:, 1]]
        self.same, self.certain = table[:, 2] > 0, table[:, 3] > 0

    def __len__(self) -> int:
        return len(self.a)

    @cached_property
    def node(self) -> np.ndarray:
        """Series that certainly go together share a node, so no chain of them is too long."""
        joined, size = self.same & self.certain, len(self.rows)
        if not joined.any():
            return np.arange(size)
        links = coo_array((joined[joined], (self.a[joined], self.b[joined])), shape=(size, size))
        return connected_components(links, directed=False)[1]

    def weights(self, error_rate: float) -> np.ndarray:
        """Each answer's log odds for "same"."""
        error = self._errors(error_rate)
        return np.where(self.same, 1, -1) * np.log((1 - error) / error)

    def propagate(self, prior: np.ndarray, error_rate: float) -> tuple[np.ndarray, ...]:
        """Each row's membership, the answers' part in it, and each answer's chance of error."""
        m, error = len(self), self._errors(error_rate)
        target = self.node[np.concatenate([self.a, self.b])]
        source, back = np.roll(target, m), np.roll(np.arange(2 * m), m)
        if_apart = np.tile(np.where(self.same, error, 1 - error), 2)[:, None]
        swing = (1 - 2 * if_apart) * (source != target)[:, None]
        alike = np.append(np.ones(prior.shape[1] - 1), _UNSEEN_ALIKE)
        own, collect = self._by_node(np.log(prior)), _summing(target, len(self.rows))
        messages = np.zeros((2 * m, prior.shape[1]))
        heard = np.zeros_like(own)
        for _ in range(_SWEEPS):
            told = softmax((own + heard)[source] - messages[back], axis=1)
            messages = np.log(if_apart + swing * alike * told)
            heard = collect @ messages
        together = np.where(source[:m] == target[:m], 1, (told[:m] * told[m:]) @ alike)
        agrees = np.where(self.same, together, 1 - together).clip(0, 1)
        wrong = error * (1 - agrees) / (error * (1 - agrees) + (1 - error) * agrees)
        return softmax(own + heard, axis=1)[self.node], softmax(heard, axis=1)[self.node], wrong

    def decide(self, prior: np.ndarray, membership: np.ndarray, error_rate: float) -> np.ndarray:
        """One group a row. Each row's likeliest could break an answer that both rows believe."""
        own = self._by_node(np.log(prior))
        labels = np.zeros(len(own), dtype=int)
        labels[self.node] = membership.argmax(1)
        a, b, weights = self.node[self.a], self.node[self.b], self.weights(error_rate)
        for _ in range(_SWEEPS):
            broken = (labels[a] == labels[b]) != self.same
            for node in np.unique([a[broken], b[broken]]):
                touching = (a == node) != (b == node)
                others = labels[(a + b - node)[touching]]
                votes = np.bincount(others, weights[touching], own.shape[1])
                labels[node] = (own[node] + votes).argmax()
        return labels[self.node]

    def _errors(self, error_rate: float) -> np.ndarray:
        return np.where(self.certain, _CERTAIN, error_rate)

    def _by_node(self, log_prior: np.ndarray) -> np.ndarray:
        if self.node.max(initial=-1) + 1 == len(self.node):
            return log_prior
        return _summing(self.node, len(self.node)) @ log_prior


def _summing(target: np.ndarray, size: int) -> csr_array:
    """The matrix that adds up rows by their target."""
    starts = np.concatenate([[0], np.bincount(target, minlength=size).cumsum()])
    return csr_array(
        (np.ones(len(target)), target.argsort(stable=True), starts), (size, len(target))
    )
