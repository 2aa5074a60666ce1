"""The default learner: a Gaussian process on many frozen views, under a trained head."""

from dataclasses import replace
from functools import lru_cache, partial
from typing import Self

import numpy as np

from datc.active.encoders.head import train_head
from datc.active.learner import Task
from datc.answers.answer import Answers
from datc.default.network import KernelNetwork
from datc.default.views.fitting import Views
from datc.posterior import priors
from datc.posterior.conclusion import Conclusion
from datc.posterior.kernels import Kernels
from datc.posterior.model import Problem, chances, first_copies, log_odds
from datc.posterior.result import Posterior
from datc.posterior.search import solve
from datc.posterior.warm_start import WarmStart
from datc.training.inputs import Inputs


class ViewLearner:
    """Follows the answers in closed form, on the CPU, and trains only at the end."""

    concurrent = True

    def __init__(
        self, task: Task, views: Views, steps: int, learning_rate: float, problem: Problem
    ) -> None:
        self._task, self._views, self._problem = task, views, problem
        self._steps, self._learning_rate = steps, learning_rate
        self._solve = lru_cache(1)(partial(solve, problem))
        self._conclude = lru_cache(1)(Conclusion.of)
        self.warm_start = WarmStart(problem, self._solve)

    @classmethod
    def start(cls, task: Task, views: Views, steps: int, learning_rate: float) -> Self:
        original = _first_copies(task.inputs)
        problem = Problem(_kernels(views), task.n_clusters, task.run.seed(), task.uniform, original)
        return cls(task, views, steps, learning_rate, problem)

    def including(self, extra: Inputs) -> Self:
        views, base = self._views.including(extra), self._problem
        uniform = np.pad(base.uniform, (0, len(extra)))
        original = np.append(base.original, len(base.original) + _first_copies(extra))
        problem = replace(base, kernels=_kernels(views), uniform=uniform, original=original)
        return type(self)(self._task, views, self._steps, self._learning_rate, problem)

    def look(self, answers: Answers) -> Posterior:
        return self._conclusion(answers).posterior

    def likeliest(self, answers: Answers, row: int) -> list[tuple[str | None, list[int], float]]:
        solution = self.warm_start.follow(answers, guess=False)
        identities, scores = solution.evidence.identities, solution.scores
        odds = chances(scores[row], solution.model.sharpness, solution.model.atypical)
        groups = np.setdiff1d(np.arange(solution.n_groups), solution.unasked)
        return [
            (
                identities[group] if group < len(identities) else None,
                solution.exemplars(group).tolist(),
                float(odds[group]),
            )
            for group in groups[(-odds[groups]).argsort(stable=True)].tolist()
        ]

    def advance(self, answers: Answers) -> bool:
        return False

    def draft(self, answers: Answers) -> KernelNetwork:
        return self._network(self._conclusion(answers), steps=0)

    def finish(self, answers: Answers) -> tuple[KernelNetwork, Posterior]:
        conclusion = self._conclusion(answers)
        return self._network(conclusion, self._steps), conclusion.posterior

    def _conclusion(self, answers: Answers) -> Conclusion:
        return self._conclude(self._solve(answers))

    def _network(self, conclusion: Conclusion, steps: int) -> KernelNetwork:
        solution, calibration = conclusion.solution, conclusion.calibration
        run = replace(self._task.run, rng=np.random.default_rng(self._problem.seed))
        head, centres = train_head(conclusion, self._task, steps, self._learning_rate, run)
        model, views, count = solution.model, self._views, solution.n_groups
        support, coefficients = solution.regression.support, solution.coefficients
        # The encoder's kernel has no constant, so its share of the scores is added afterwards.
        constant = priors.OFFSET_VARIANCE * coefficients.sum(0)
        readout = np.linalg.solve(head, log_odds(np.eye(count), calibration.sharpness))
        return KernelNetwork.of_views(
            views,
            model.weights,
            run.tensor(support),
            run.tensor(coefficients @ head),
            run.tensor(centres - constant @ head),
            run.tensor(readout),
            run.tensor(log_odds(constant, calibration.sharpness)),
            calibration.atypical,
            views.familiarity(model.weights, np.flatnonzero(model.included)),
        )


def _kernels(views: Views) -> Kernels:
    codes = [code.numpy(force=True) for code in views.codes]
    return Kernels(codes, views.trust, views.of_shape, views.is_graph, views.names)


def _first_copies(inputs: Inputs) -> np.ndarray:
    return first_copies(inputs.panel[row] for row in range(len(inputs)))
