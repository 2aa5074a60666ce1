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
from datc.networks.clustering import student_log_assign
from datc.training.loop import Terms, adam, train
from datc.training.losses import clustering_loss, pair_loss, target_distribution
from datc.training.run import Run

_SAMPLE = 1024  # series that the clustering term sees
_MAX_LINKED = 512  # constrained series in one step; of more, each step takes a sample
_SURE = 0.8
_DECAY = 1.0


class Head(NamedTuple):
    coefficients: Tensor  # (support, d)
    centres: Tensor  # (clusters, d)
    sharpness: float


def train_head(
    regression: Regression, verdict: Verdict, task: Task, steps: int, learning_rate: float, run: Run
) -> Head:
    """Learn where each series of the support should lie; z is the regression on those places.

    The start knows the anchors alone, so it is the pair term that brings in the answers. As
    parameters, places are far better conditioned than the coefficients that they stand for.
    """
    belief, delta = verdict.belief, task.loss.delta
    support, gram, inverse = regression.support, regression.gram, regression.inverse
    corners = torch.eye(belief.n_groups).to(gram) * (delta / math.sqrt(2))
    anchors = run.tensor((support == belief.anchors[:, None]).argmax(1))
    among = gram[anchors][:, anchors] + belief.noise * torch.eye(len(anchors)).to(gram)
    places = (gram[:, anchors] @ torch.linalg.solve(among, corners)).requires_grad_()
    to_support = gram @ inverse
    to_sample = regression.table.block(support, run.sample(len(task.inputs), _SAMPLE)).T @ inverse
    members = run.tensor(belief.membership[regression.chosen, :-1])
    must, cannot = _links(regression, verdict, task.transitivity, run)
    to_centres = F.normalize(members.T.square(), p=1, dim=1) @ to_support

    def objective(step: int) -> Terms:
        optimiser.param_groups[0]["lr"] = learning_rate * delta * (1 - step / steps)
        log_q = student_log_assign(to_sample @ places, to_centres @ places)
        clustering = clustering_loss(log_q, target_distribution(log_q.exp()))
        z, weights = to_support @ places, (must, cannot)
        if len(z) > _MAX_LINKED:
            some = run.tensor(run.sample(len(z), _MAX_LINKED))
            z, weights = (
                z[some],
                tuple(w[some][:, some] * (len(z) / len(some)) ** 2 for w in weights),
            )
        terms = task.loss.terms(clustering, pair_loss(z, *weights, delta))
        roughness = (places * (inverse @ (to_support @ places))).sum()
        terms["loss"] = (
            terms["loss"] + _DECAY * (1 - task.loss.sigma) * belief.noise / len(support) * roughness
        )
        return terms

    optimiser = adam([places], learning_rate)
    train(objective, optimiser, range(steps), run, "clustering")
    with torch.no_grad():
        centres = to_centres @ places
        # On the scale of the regression's scores, to which the sharpness was fitted.
        usual = (to_sample @ regression.targets[:, :-1]).softmax(1).log()
        own = (-torch.cdist(to_sample @ places, centres).square()).log_softmax(1)
        ratio = (usual.var(1, correction=0).sum() + 1e-9) / (own.var(1, correction=0).sum() + 1e-9)
        return Head(inverse @ places, centres, verdict.sharpness * float(ratio.sqrt()))


def _links(
    regression: Regression, verdict: Verdict, transitivity: bool, run: Run
) -> tuple[Tensor, Tensor]:
    """The weights of must-link and cannot-link pairs in the support; each kind averages to one."""
    support = regression.support
    if transitivity:
        membership = verdict.belief.membership[regression.chosen]
        together = membership @ membership.T
        sure = membership.max(1) > _SURE
        relation = (together > _SURE**2).astype(int) - ((together < 0.1) & (sure | sure[:, None]))
    else:
        answered = Constraints(verdict.believed.answers, transitivity=False)
        linked = np.flatnonzero(np.isin(support, answered.rows))
        relation = np.zeros((len(support), len(support)), dtype=int)
        relation[np.ix_(linked, linked)] = answered.relations(support[linked].tolist())
    np.fill_diagonal(relation, 0)
    must, cannot = relation > 0, relation < 0
    return run.tensor(2 * must / max(must.sum(), 1)), run.tensor(2 * cannot / max(cannot.sum(), 1))
