"""One belief from the last: weigh the answers against how the series look."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, softmax

from datc.active.groups.belief import Belief
from datc.active.groups.kernels import Kernels
from datc.active.groups.propagation import AnswerGraph
from datc.active.groups.regression import KernelRows, Regression

USUAL_SHARPNESS = 6.0
USUAL_ERROR_RATE = 0.03
_ERROR_CONVICTION = 30  # how many answers the usual rate counts as
_LOOKS_DECEIVE = 0.06  # the chance that a series is of any kind, however it looks
_SUPPORT = 768
_PAIR_ODDS = -0.5  # log odds that two fairly alike groups are one kind
_AUTO_UNSEEN = 0.3  # scales the share of series thought to be of kinds not yet seen
_LEAST_MISSING = 0.01  # kinds, since even a given number may be too low


class Inference:
    """The probabilities that follow from a belief. It keeps the last regression for reuse."""

    def __init__(self, kernels: Kernels, n_clusters: int | None) -> None:
        self.kernels, self.n_clusters = kernels, n_clusters
        self._last: Regression | None = None

    def regression(self, belief: Belief, limit: int = _SUPPORT) -> Regression:
        last = self._last
        if last and last.belief is belief and len(last.support) == min(limit, len(belief.rows)):
            return last
        reusable = last and last.table.weights is belief.weights
        table = last.table if last and reusable else KernelRows(self.kernels, belief.weights)
        self._last = Regression(table, belief, self.n_kinds(belief), limit)
        return self._last

    def n_kinds(self, belief: Belief) -> int:
        return max(self.n_clusters or 0, belief.n_groups, 2)

    def update(self, belief: Belief, graph: AnswerGraph, closed: bool = False) -> Belief:
        """Take in the graph's answers. If `closed`, there are no kinds but the groups."""
        prior = self.prior(belief, graph, closed)
        membership, testimony, wrong = graph.propagate(prior, belief.error_rate)
        unasked = np.flatnonzero(graph.place[belief.anchors] < 0)
        own_group = np.eye(belief.n_groups + 1)[unasked]
        mistakes = wrong[~graph.certain].sum() + USUAL_ERROR_RATE * _ERROR_CONVICTION
        return replace(
            belief,
            rows=np.concatenate([graph.rows, belief.anchors[unasked]]),
            membership=np.vstack([membership, own_group]),
            testimony=testimony,
            wrong=wrong,
            error_rate=min(mistakes / ((~graph.certain).sum() + _ERROR_CONVICTION), 0.3),
        )

    def prior(self, belief: Belief, graph: AnswerGraph, closed: bool = False) -> np.ndarray:
        """The membership of the graph's rows by their looks alone; an anchor's is its own group."""
        scores, variance = self.regression(belief).from_others(graph.rows)
        unseen = 0 if closed else self.unseen_share(belief, graph)
        prior = _by_looks(scores, belief.sharpness, unseen * (0.1 + variance))
        asked = np.flatnonzero(graph.place[belief.anchors] >= 0)
        prior[graph.place[belief.anchors[asked]]] = np.eye(belief.n_groups + 1)[asked]
        return prior.clip(1e-300)

    def fit_sharpness(self, belief: Belief, graph: AnswerGraph) -> float:
        """The sharpness with which the looks best foretell the answers."""
        free = ~np.isin(graph.rows, belief.anchors)
        scores, _ = self.regression(belief).from_others(graph.rows[free])
        steps = np.linspace(-1.2, 1.2, 13)
        candidates = USUAL_SHARPNESS * np.exp(steps)
        chances = _by_looks(scores * candidates[:, None, None], 1, np.zeros(1))
        foretold = (chances * belief.testimony[free]).sum(2)
        return float(candidates[(np.log(foretold + 1e-12).sum(1) - 2 * steps**2).argmax()])

    def unseen_share(self, belief: Belief, graph: AnswerGraph) -> float:
        """About what share of the series is of kinds that have no group yet."""
        if self.n_clusters is None:
            return min(_AUTO_UNSEEN * (belief.n_groups + 1) / (len(graph) + 2), 0.5)
        doubles = self.same_kind(belief, graph)[0].max(1).sum() / 2
        return max(self.n_clusters - belief.n_groups + doubles, _LEAST_MISSING) / self.n_clusters

    def same_kind(self, belief: Belief, graph: AnswerGraph) -> tuple[np.ndarray, np.ndarray]:
        """For two groups, the chance that they are one kind, and the answers' log odds for it."""
        count, membership = belief.n_groups, np.zeros((len(self.kernels), belief.n_groups))
        membership[belief.rows] = belief.membership[:, :-1]
        # Only series that are surely placed can speak for their groups.
        membership = np.where(membership[graph.rows] > 0.5, membership[graph.rows], 0) ** 2
        odds = membership[graph.a].T @ (
            graph.weights(belief.error_rate)[:, None] * membership[graph.b]
        )
        odds += odds.T
        # The more alike two groups are, the likelier it is that k-means split one kind.
        upper = np.triu_indices(count, 1)
        rank = np.ones((count, count))
        rank[upper] += (-self.regression(belief).group_likeness()[upper]).argsort().argsort()
        # Among many groups, likeness says less: a large kind may be split into unlike parts.
        slope = 0.65 + 1.5 / count
        prior = _PAIR_ODDS - slope * np.log(np.maximum(rank, rank.T) * 4 / (count + 1))
        chance = expit(np.minimum(prior, 0) + odds)
        np.fill_diagonal(chance, 0)
        return chance, odds


def _by_looks(scores: np.ndarray, sharpness: float, unseen: np.ndarray) -> np.ndarray:
    seen = softmax(sharpness * scores[..., :-1], axis=-1)
    seen = (1 - _LOOKS_DECEIVE) * seen + _LOOKS_DECEIVE / seen.shape[-1]
    unseen = np.broadcast_to(unseen.clip(max=0.6)[..., None], (*seen.shape[:-1], 1))
    return np.concatenate([seen * (1 - unseen), unseen], axis=-1)
