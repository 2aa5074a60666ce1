"""Where the search comes down: a group for every series, and just as many as were asked for."""

import numpy as np

from datc.answers.standing import MAX_GROUPS
from datc.posterior.search import merge_gains
from datc.posterior.solution import Solution, infer, merged, opened

_SWEEPS = 4


def close(solution: Solution) -> Solution:
    """Groups with an identity are never merged, as only the person may do that."""
    given, evidence = solution.model.problem.n_clusters, solution.evidence
    if not len(evidence):
        return solution
    while solution.n_groups < (given or MAX_GROUPS) and solution.membership[:, -1].max() > 0.5:
        solution = opened(solution, evidence.rows[solution.membership[:, -1].argmax()])
    while solution.n_groups > max(given or MAX_GROUPS, len(evidence.identities)):
        gains = merge_gains(solution)
        solution = merged(solution, *divmod(int(gains.argmax()), len(gains)))
    while solution.n_groups < min(given or 0, solution.model.included.sum()):
        misfit = np.where(solution.model.included, -solution.scores.max(1), -np.inf)
        misfit[solution.anchors] = -np.inf
        solution = opened(solution, int(misfit.argmax()))
    model, regression, anchors = solution.model, solution.regression, solution.anchors
    return infer(model, evidence, regression, anchors, solution.membership, 2, closed=True)


def decide(solution: Solution) -> np.ndarray:
    """One group for each row of the evidence. The likeliest for each could break a sure answer."""
    evidence, log_membership = solution.evidence, np.log(solution.membership[:, :-1] + 1e-300)
    labels, node = log_membership.argmax(1), evidence.node
    weights = evidence.signs * solution.model.answer_weight
    for _ in range(_SWEEPS):
        broken = (labels[evidence.a] == labels[evidence.b]) != evidence.same
        broken &= solution.marginals.wrong_pair < 0.5
        for one in np.unique(node[[evidence.a[broken], evidence.b[broken]]]):
            at_a, at_b = node[evidence.a] == one, node[evidence.b] == one
            others = labels[np.where(at_a, evidence.b, evidence.a)[at_a != at_b]]
            votes = np.bincount(others, weights[at_a != at_b], solution.n_groups)
            labels[node == one] = (log_membership[(node == one).argmax()] + votes).argmax()
    return labels
