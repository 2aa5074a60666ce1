"""The default network's head: a linear map of the posterior's scores, on the paper's loss."""

import math

import numpy as np
from torch.nn import functional as F

from datc.active.learner import Task
from datc.answers.constraints import Constraints
from datc.networks.clustering import student_log_assign
from datc.posterior.conclusion import Conclusion
from datc.training.loop import Adam, Terms, train
from datc.training.losses import clustering_loss, pair_loss, target_distribution
from datc.training.run import Run

_SAMPLE = 512  # series that the clustering term sees
_MAX_LINKED = 256  # and those that the pair term sees


def train_head(
    conclusion: Conclusion, task: Task, steps: int, learning_rate: float, run: Run
) -> tuple[np.ndarray, np.ndarray]:
    """The (groups, groups) map from scores to z, and the centres.

    The groups start δ apart, at the corners of a simplex, as the pair term has local minima.
    """
    solution, posterior, delta = conclusion.solution, conclusion.posterior, task.loss.delta
    count, included = solution.n_groups, np.flatnonzero(solution.model.included)
    support = np.union1d(solution.evidence.rows, solution.anchors)
    members = posterior.probabilities[support]
    members[np.searchsorted(support, solution.anchors)] = np.eye(count)
    means = F.normalize(run.tensor(members).T, p=1, dim=1) @ run.tensor(solution.scores[support])
    head = (run.tensor(np.eye(count)) * (delta / math.sqrt(2))).requires_grad_()
    chosen = run.sample(len(support), _MAX_LINKED)
    links = run.tensor(_links(conclusion, support[chosen], members[chosen], task.transitivity))
    linked = run.tensor(solution.scores[support[chosen]])
    sample = run.tensor(solution.scores[included[run.sample(len(included), _SAMPLE)]])
    stride = learning_rate * delta / count  # Adam moves every coordinate

    def objective(step: int) -> Terms:
        optimiser.param_groups[0]["lr"] = stride * (1 - step / steps)
        log_q = student_log_assign(sample @ head, means @ head)
        clustering = clustering_loss(log_q, target_distribution(log_q.exp()))
        return task.loss.terms(clustering, pair_loss(linked @ head, links[0], links[1], delta))

    if steps:
        optimiser = Adam([head], learning_rate)
        train(objective, optimiser, range(steps), run, "clustering")
    trained = head.double().numpy(force=True)
    return trained, means.numpy(force=True) @ trained


def _links(
    conclusion: Conclusion, rows: np.ndarray, members: np.ndarray, transitivity: bool
) -> np.ndarray:
    """The weights of must-link and of cannot-link pairs, of shape (2, rows, rows)."""
    if transitivity:
        together = members @ members.T
        weights = np.stack([together, 1 - together])
    else:
        answered = Constraints(conclusion.posterior.believed.answers, transitivity=False)
        linked = np.flatnonzero(np.isin(rows, answered.rows))
        relation = np.zeros((len(rows), len(rows)), dtype=int)
        relation[np.ix_(linked, linked)] = answered.relations(rows[linked].tolist())
        weights = np.stack([relation > 0, relation < 0]).astype(float)
    weights *= 1 - np.eye(len(rows))
    return 4 * weights / max(weights.sum(), 1e-9)
