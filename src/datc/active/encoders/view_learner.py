"""The default learner: many frozen views, weighed by the answers, under a trained head."""

import numpy as np
import torch
from scipy.special import softmax

from datc.active.encoders.head import Head, train_head
from datc.active.groups.kernels import Kernels
from datc.active.groups.model import GroupModel
from datc.active.groups.regression import Regression
from datc.active.groups.verdict import Verdict, reach_verdict
from datc.active.learner import Outlook, Task
from datc.answers.constraints import Answer
from datc.networks.clustering import ClusterNetwork
from datc.views.fitting import Views
from datc.views.kernel_head import KernelNetwork

_FINAL_SUPPORT = 2048


class ViewLearner:
    """Follows the answers in closed form, and trains only at the end."""

    def __init__(self, task: Task, views: Views, steps: int, learning_rate: float) -> None:
        self._task, self._views = task, views
        self._steps, self._learning_rate = steps, learning_rate
        kernels = Kernels(views.codes, views.trust, views.of_shape, views.is_graph, views.names)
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
        verdict = self._verdict(answers)
        regression = self.groups.inference.regression(verdict.belief, _FINAL_SUPPORT)
        run = self.groups.run_at(len(answers))
        head = train_head(regression, verdict, self._task, self._steps, self._learning_rate, run)
        network = self._network(regression, head, np.arange(len(self._task.inputs)))
        with torch.no_grad():
            z = regression.table.combine(regression.support, head.coefficients)
            parts = z, head.centres, network.log_confidence(z).exp()
        return network, verdict.outlook(*(part.numpy(force=True) for part in parts))

    def _verdict(self, answers: list[Answer]) -> Verdict:
        if self._seen is None or self._seen[0] != answers:
            self.groups.follow(answers)
            self._seen = list(answers), reach_verdict(self.groups, answers)
        return self._seen[1]

    def _network(
        self, regression: Regression, head: Head, familiar_rows: np.ndarray | None = None
    ) -> KernelNetwork:
        support = [
            code[self.groups.kernels.index(regression.support)] for code in self._views.codes
        ]
        return self._views.network(regression.belief.weights, support, *head, familiar_rows)
