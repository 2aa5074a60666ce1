"""The default learner: many frozen views, weighed by the answers, under a trained head."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch
from scipy.special import softmax

from datc.active.encoders.head import Head, train_head
from datc.active.encoders.view_plan import pretrain_views
from datc.active.groups.model import GroupModel
from datc.active.groups.regression import Regression
from datc.active.groups.verdict import Verdict, reach_verdict
from datc.active.learner import Outlook, Task
from datc.answers.constraints import Answer
from datc.data.parameters import COUNT, POSITIVE, POSITIVE_COUNT, Options
from datc.data.saveable import saveable
from datc.networks.clustering import ClusterNetwork
from datc.networks.kernel_head import KernelEncoder, KernelNetwork
from datc.networks.views import View

_FINAL_SUPPORT = 2048


@saveable
@dataclass(repr=False, eq=False)
class Multiscale(Options):
    """Views of the series at many scales, of which the answers choose (`encoder="multiscale"`).

    Parameters
    ----------
    steps : int, default=30
        Of training the head on σ·L1 + (1 − σ)·L2.
    learning_rate : float, default=0.03
        In units of δ.
    pool_size : int, default=5000
        Of more series than this, a sample is trained on and asked about.
    """

    steps: int = 30
    learning_rate: float = 0.03
    pool_size: int = 5000

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "steps": [COUNT],
        "learning_rate": [POSITIVE],
        "pool_size": [POSITIVE_COUNT],
    }

    def pretrain(self, task: Task) -> "ViewLearner":
        return ViewLearner(task, self)


class ViewLearner:
    """Follows the answers in closed form, and trains only at the end."""

    def __init__(self, task: Task, options: Multiscale) -> None:
        self._task, self._options = task, options
        self._views, kernels = pretrain_views(task.inputs, task.run)
        self.groups = GroupModel(kernels, task.n_clusters, task.run)
        self._seen: tuple[list[Answer], Verdict] | None = None

    def look(self, answers: list[Answer]) -> Outlook:
        verdict = self._verdict(answers)
        regression = self.groups.inference.regression(verdict.belief)
        scores = regression.scores[:, :-1]
        centres = np.eye(scores.shape[1]) - 1 / self.groups.inference.n_kinds(verdict.belief)
        return verdict.outlook(scores, centres, softmax(verdict.sharpness * scores, axis=1))

    def advance(self, answers: list[Answer]) -> bool:
        return False

    def draft(self, answers: list[Answer]) -> ClusterNetwork:
        verdict = self._verdict(answers)
        regression = self.groups.inference.regression(verdict.belief)
        coefficients = regression.inverse @ regression.targets[:, :-1]
        centres = torch.eye(coefficients.shape[1]).to(coefficients)
        return self._network(regression, Head(coefficients, centres, verdict.sharpness / 2))

    def finish(self, answers: list[Answer]) -> tuple[ClusterNetwork, Outlook]:
        verdict, options = self._verdict(answers), self._options
        regression = self.groups.inference.regression(verdict.belief, _FINAL_SUPPORT)
        run = self.groups.run_at(len(answers))
        head = train_head(
            regression, verdict, self._task, options.steps, options.learning_rate, run
        )
        network = self._network(regression, head)
        with torch.no_grad():
            z = regression.table.combine(regression.support, head.coefficients)
            parts = z, head.centres, network.log_confidence(z).exp()
        return network, verdict.outlook(*(part.numpy(force=True) for part in parts))

    def _verdict(self, answers: list[Answer]) -> Verdict:
        if self._seen is None or self._seen[0] != answers:
            self.groups.follow(answers)
            self._seen = list(answers), reach_verdict(self.groups, answers)
        return self._seen[1]

    def _network(self, regression: Regression, head: Head) -> KernelNetwork:
        """Views that the answers gave no weight are left out, which makes `predict` faster."""
        kernels, index = self.groups.kernels, self.groups.kernels.index(regression.support)
        terms = zip(regression.belief.weights.tolist(), kernels.codes, strict=True)
        views, kept = [], []
        for view in self._views:
            own = [next(terms) for _ in range(1 if view.graph is None else 2)]
            while own and not own[-1][0]:
                own.pop()
            if own:
                views.append(View(view.front, view.bottleneck, view.graph if own[1:] else None))
                kept += own
        support = torch.cat([code[index] for _, code in kept], 1)
        encoder = KernelEncoder(views, [weight for weight, _ in kept], support, head.coefficients)
        return KernelNetwork(encoder, head.centres, head.sharpness)
