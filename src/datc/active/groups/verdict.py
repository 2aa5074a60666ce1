"""Where a belief comes down: a group for each series asked about, and the answers that stand."""

from dataclasses import dataclass

import numpy as np

from datc.active.groups.belief import Belief
from datc.active.groups.model import GroupModel
from datc.answers.answer import PairAnswer
from datc.answers.constraints import Constraints
from datc.posterior.result import Posterior

_TEMPER = 0.8  # the sharpness was fitted on series that the model has since learnt from


@dataclass(frozen=True)
class Verdict:
    belief: Belief
    labels: np.ndarray  # of the belief's rows
    believed: Constraints
    n_kinds: int | None  # that the answers show, if they disagree with the given number
    view_weights: dict[str, float]

    @property
    def sharpness(self) -> float:
        return _TEMPER * self.belief.sharpness

    def outlook(self, embedding: np.ndarray, centres: np.ndarray, chances: np.ndarray) -> Posterior:
        """The series in believed answers take their place from the verdict."""
        rows = self.belief.rows
        held = np.isin(rows, self.believed.rows)
        placed = dict(zip(rows[held].tolist(), self.labels[held].tolist(), strict=True))
        chances[rows[held]] = self.belief.membership[held, :-1]
        return Posterior(
            embedding, centres, chances, self.believed, placed, self.n_kinds, self.view_weights
        )


def reach_verdict(model: GroupModel, answers: list[PairAnswer]) -> Verdict:
    belief, graph = model.settled(), model.graph
    labels = belief.membership[:, :-1].argmax(1)
    if len(graph):
        prior = model.inference.prior(belief, graph, closed=True)[:, :-1]
        asked = belief.membership[: len(prior), :-1]
        labels[: len(prior)] = graph.decide(prior, asked, belief.error_rate)
    label = dict(zip(belief.rows.tolist(), labels.tolist(), strict=True))
    believed = [
        one for one in answers if one.same is None or (label[one.a] == label[one.b]) == one.same
    ]
    weights: dict[str, float] = {}
    for name, weight in zip(model.kernels.names, belief.weights.tolist(), strict=True):
        if weight:
            weights[name] = weights.get(name, 0) + weight
    ranked = dict(sorted(weights.items(), key=lambda item: -item[1]))
    return Verdict(belief, labels, Constraints(believed), _kinds_shown(model), ranked)


def _kinds_shown(model: GroupModel) -> int | None:
    found, given = model.belief.n_groups, model.n_clusters
    # Finding fewer proves nothing until there has been time to look.
    if given and (found > given or (found < given and len(model.graph) >= 5 * given)):
        return found
    return None
