"""Transitivity for answers that may be wrong: belief propagation along them (equation 3)."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from datc.posterior import priors
from datc.posterior.evidence import Evidence

_CERTAIN = 1e-12  # the error rate of an answer that was declared or confirmed


class Marginals(NamedTuple):
    """Tables have a row for each row of the evidence. Their last column is "a new kind"."""

    membership: np.ndarray
    log_likelihood: np.ndarray  # of the answers, for each group that the row may be in
    log_evidence: float  # of all answers: Bethe's estimate, which is exact without cycles
    wrong_pair: np.ndarray  # for each pair answer, the probability that it is wrong
    wrong_group: np.ndarray  # the same for each row's group answer; 0 without one


def softmax(logits: np.ndarray) -> np.ndarray:
    """Along the last axis. SciPy's takes longer to dispatch than a small table takes to compute."""
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)


class Propagation:
    """Keeps its messages, so that a run with a slightly different prior needs few sweeps."""

    def __init__(self, evidence: Evidence, n_groups: int, error_rate: float) -> None:
        self._evidence, node = evidence, evidence.node
        self._named = np.flatnonzero(evidence.group >= 0)
        error = np.where(evidence.certain_group[self._named], _CERTAIN, error_rate)
        self._told = np.zeros((len(evidence), n_groups + 1))
        self._told[self._named] = np.log(error / max(len(evidence.identities) - 1, 1))[:, None]
        self._told[self._named, evidence.group[self._named]] = np.log1p(-error)

        # Each pair sends a message either way: the first half to a, and the second to b.
        self._target = node[np.append(evidence.a, evidence.b)]
        self._source = node[np.append(evidence.b, evidence.a)]
        self._error = np.where(evidence.certain_pair, _CERTAIN, error_rate)
        self._if_apart = np.where(evidence.same, self._error, 1 - self._error)
        self._alike = np.append(np.ones(n_groups), priors.NEW_KINDS_ALIKE)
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
                self._messages = np.log((if_apart + swing * cavity).clip(_CERTAIN))
            field = field + self._collect @ self._messages
            together = np.where(is_loop[:m], 1, (cavity[:m] * cavity[m:]) @ self._alike)
            pair_chance = (self._if_apart + (1 - 2 * self._if_apart) * together).clip(_CERTAIN)
            wrong_pair = self._error * np.where(evidence.same, 1 - together, together) / pair_chance
            # A loop's two messages are constants, which the nodes have counted.
            loop_chance = self._if_apart**2 / pair_chance
            pair_chance = np.where(is_loop[:m], loop_chance, pair_chance)
        peak = field.max(1, keepdims=True)
        odds = np.exp(field - peak)
        totals = odds.sum(1, keepdims=True)
        membership = (odds / totals)[node]
        log_evidence = (np.log(totals) + peak)[:n_nodes].sum() - np.log(pair_chance).sum()
        wrong_group = np.zeros(len(node))
        wrong_group[self._named] = 1 - membership[self._named, evidence.group[self._named]]
        return Marginals(membership, field[node] - log_prior, log_evidence, wrong_pair, wrong_group)


def _summing(target: np.ndarray, size: int) -> csr_array:
    """The matrix that adds up rows by their target."""
    starts = np.append(0, np.bincount(target, minlength=size).cumsum())
    parts = np.ones(len(target)), target.argsort(stable=True), starts
    return csr_array(parts, shape=(size, len(target)))
