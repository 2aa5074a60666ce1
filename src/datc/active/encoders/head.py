"""The final training of the default network's head, on the published loss."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from datc.active.groups.regression import Regression
from datc.active.groups.verdict import Verdict
from datc.active.learner import Task
from datc.answers.constraints import Constraints
from datc.networks.clustering import squared_distances, student_log_assign
from datc.training.loop import Terms, adam, train
from datc.training.losses import clustering_loss, pair_loss, target_distribution
from datc.training.run import Run

_SAMPLE = 1024  # series that the clustering term sees
_MAX_LINKED = 512  # constrained series in one step; of more, each step takes a sample


class Head(NamedTuple):
    coefficients: Tensor  # (support, d)
    centres: Tensor  # (clusters, d)
    sharpness: float


def train_head(
    regression: Regression, verdict: Verdict, task: Task, steps: int, learning_rate: float, run: Run
) -> Head:
    """Learn where each series of the support should lie; z is the regression on those places.

    As parameters, places are far better conditioned than the coefficients that they stand for.
    They start at their groups' corners of a simplex, since the pair term has local minima.
    """
    belief, delta = verdict.belief, task.loss.delta
    support, inverse = regression.support, regression.inverse
    members = run.tensor(belief.membership[regression.chosen, :-1])
    places = ((members - 1 / belief.n_groups) * (delta / math.sqrt(2))).requires_grad_()
    to_support = regression.gram @ inverse
    to_centres = F.normalize(members.T * run.tensor(regression.trust), p=1, dim=1) @ to_support
    to_sample = regression.table.block(support, run.sample(len(task.inputs), _SAMPLE)).T @ inverse
    links = _links(regression, verdict, task.transitivity, run)
    stride = learning_rate * delta * math.sqrt(2 / belief.n_groups)  # Adam moves every coordinate

    def objective(step: int) -> Terms:
        optimiser.param_groups[0]["lr"] = stride * (1 - step / steps)
        z, centres = to_support @ places, to_centres @ places
        log_q = student_log_assign(to_sample @ places, centres)
        clustering = clustering_loss(log_q, target_distribution(log_q.exp()))
        terms = task.loss.terms(clustering, _sampled_pair_loss(z, links, delta, run))
        # A series like none of the support lies at 0, which must favour no cluster.
        lean = centres.mean(0).square().sum()
        decay = 2 * belief.noise / regression.trust.sum() * (places * (inverse @ z)).sum()
        return terms | {"loss": terms["loss"] + lean + decay}

    optimiser = adam([places], learning_rate)
    train(objective, optimiser, range(steps), run, "clustering")
    with torch.no_grad():
        centres = to_centres @ places
        confidence = (verdict.sharpness * to_sample @ regression.targets[:, :-1]).softmax(1)
        distances = squared_distances(to_sample @ places, centres)
        return Head(inverse @ places, centres, _sharpness(distances, confidence, delta))


def _links(regression: Regression, verdict: Verdict, transitivity: bool, run: Run) -> Tensor:
    """The weights of must-link and of cannot-link pairs, of shape (2, support, support)."""
    support, belief = regression.support, verdict.belief
    if transitivity:
        membership = belief.membership[regression.chosen]
        together = membership @ membership.T
        weights = np.stack([together, 1 - together])
    else:
        answered = Constraints(verdict.believed.answers, transitivity=False)
        linked = np.flatnonzero(np.isin(support, answered.rows))
        relation = np.zeros((len(support), len(support)), dtype=int)
        relation[np.ix_(linked, linked)] = answered.relations(support[linked].tolist())
        weights = np.stack([relation > 0, relation < 0]).astype(float)
    weights *= np.outer(regression.trust, regression.trust) * (1 - np.eye(len(support)))
    return run.tensor(4 * weights / max(weights.sum(), 1e-9))


def _sampled_pair_loss(z: Tensor, links: Tensor, delta: float, run: Run) -> Tensor:
    if len(z) > _MAX_LINKED:
        some = run.tensor(run.sample(len(z), _MAX_LINKED))
        z, links = z[some], links[:, some[:, None], some] * (len(z) / _MAX_LINKED) ** 2
    return pair_loss(z, links[0], links[1], delta)


def _sharpness(distances: Tensor, confidence: Tensor, delta: float) -> float:
    """What makes the head as confident as the regression, which was calibrated on the answers."""
    low, high = distances.new_tensor([-5.0, 12.0]) - 2 * math.log(delta)
    for _ in range(12):
        middle = (low + high) / 2
        too_sure = (-middle.exp() * distances).softmax(1).amax(1).sum() > confidence.amax(1).sum()
        low, high = torch.where(too_sure, low, middle), torch.where(too_sure, middle, high)
    return float(high.exp())
