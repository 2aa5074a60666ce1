"""The default learner: many frozen views, weighed by the answers, under a trained head."""

from dataclasses import replace

import numpy as np
import torch
from scipy.special import softmax

from datc.active.encoders.head import Head, train_head
from datc.active.groups.kernels import Kernels
from datc.active.groups.model import GroupModel
from datc.active.groups.regression import Regression
from datc.active.groups.verdict import Verdict, reach_verdict
from datc.active.learner import Task, locate_groups
from datc.answers.answer import Answers
from datc.networks.clustering import ClusterNetwork
from datc.posterior.result import Accuracy, Posterior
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
        self._seen: tuple[Answers, Verdict] | None = None

    def look(self, answers: Answers) -> Posterior:
        verdict = self._verdict(answers)
        regression = self.groups.inference.regression(verdict.belief)
        scores = regression.scores[:, :-1]
        centres = np.eye(scores.shape[1]) - 1 / self.groups.inference.n_kinds(verdict.belief)
        chances = softmax(verdict.sharpness * scores, axis=1)
        return _with_groups(verdict.outlook(scores, centres, chances), answers)

    def advance(self, answers: Answers) -> bool:
        return False

    def draft(self, answers: Answers) -> ClusterNetwork:
        verdict = self._verdict(answers)
        regression = self.groups.inference.regression(verdict.belief)
        coefficients = regression.inverse @ regression.targets[:, :-1]
        centres = torch.eye(coefficients.shape[1]).to(coefficients)
        head = Head(coefficients, centres, verdict.sharpness / 2)
        return self._network(regression, head, answers)

    def finish(self, answers: Answers) -> tuple[ClusterNetwork, Posterior]:
        verdict = self._verdict(answers)
        regression = self.groups.inference.regression(verdict.belief, _FINAL_SUPPORT)
        run = self.groups.run_at(len(answers))
        head = train_head(regression, verdict, self._task, self._steps, self._learning_rate, run)
        network = self._network(regression, head, answers)
        with torch.no_grad():
            z = regression.table.combine(regression.support, head.coefficients)
            parts = z, head.centres, network.log_confidence(z).exp()
        posterior = verdict.outlook(*(part.numpy(force=True) for part in parts))
        return network, _with_groups(posterior, answers)

    def _verdict(self, answers: Answers) -> Verdict:
        if self._seen is None or self._seen[0] != answers:
            self.groups.follow(pairs := answers.as_pairs())
            self._seen = answers, reach_verdict(self.groups, pairs)
        self.groups.follow(answers.as_pairs())
        return self._seen[1]

    def _network(self, regression: Regression, head: Head, answers: Answers) -> KernelNetwork:
        support = [
            code[self.groups.kernels.index(regression.support)] for code in self._views.codes
        ]
        familiar_rows = np.setdiff1d(np.arange(len(self._task.inputs)), list(answers.excluded))
        return self._views.network(regression.belief.weights, support, *head, familiar_rows)


def _with_groups(posterior: Posterior, answers: Answers) -> Posterior:
    labels = posterior.labels
    clusters = locate_groups(labels, answers)
    overruled = {
        row for row, group, _ in answers.groups if group and labels[row] != clusters[group]
    }
    mean = float(posterior.confidence.mean())
    accuracy = Accuracy(mean, 0.0, 1.0) if len(answers) else None
    return replace(posterior, clusters=clusters, overruled=frozenset(overruled), accuracy=accuracy)
