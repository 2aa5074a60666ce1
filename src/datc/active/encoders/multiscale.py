"""The default encoder: its options, and the learner that hands the answers to its model."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np

from datc.active.encoders.conv_lstm import ConvLSTM
from datc.active.learner import Task
from datc.answers.answer import Answers
from datc.data.parameters import COUNT, POSITIVE_COUNT, Options
from datc.default.groups import Problem, first_copies
from datc.default.model import Model, fit
from datc.default.views.fitting import Plan, Views, draw_sample, fit_views, plan_views
from datc.default.views.own import name_views, plan_encoder, plan_own
from datc.networks.clustering import ClusterNetwork
from datc.training.inputs import Inputs
from datc.training.run import Run


@dataclass(repr=False, eq=False)
class Multiscale(Options):
    """Views of the series at many scales, of which the answers choose (`encoder="multiscale"`).

    Parameters
    ----------
    steps : int, default=3
        Rounds of minimising σ·L1 + (1 − σ)·L2, each of which renews the target of L1.
    pool_size : int, default=5000
        Of more series than this, a sample is trained on and asked about.
    views : callable, "conv_lstm" or ConvLSTM, or a list or dict of them, optional
        Your own views, which the answers weigh like the built-in ones. Each gets series of shape
        (n_series, channels, length) in the data's units, a function as a NumPy array and a torch
        module as a tensor, and returns a row of features for each. A module is not trained.
        "conv_lstm" is the published autoencoder, pretrained on the series. A dict's keys are the
        names in `view_weights_`.
    built_in : bool, default=True
        False uses `views` alone.
    """

    steps: int = 3
    pool_size: int = 5000
    views: Any = None
    built_in: bool = True

    is_stateless: ClassVar[bool] = True
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "steps": [COUNT],
        "pool_size": [POSITIVE_COUNT],
        "built_in": ["boolean"],
    }

    def check_parameters(self) -> None:
        super().check_parameters()
        views = self._named_views()
        if not (views or self.built_in):
            raise ValueError("built_in=False leaves no view. Pass your own as views=.")
        for view in views.values():
            if isinstance(view, ConvLSTM):
                view.check_parameters()
            elif not callable(view) or isinstance(view, type):
                raise ValueError(
                    f'A view must be a function, a torch module or "conv_lstm", not {view!r}. Of a '
                    "fitted transformer pass its method `transform`, and of a class an instance."
                )

    def pretrain(self, task: Task) -> "ViewLearner":
        inputs, run, plans = task.inputs, task.run, self._plan_own(task.inputs, task.run)
        drawn = rows = np.zeros(0, int)
        if self.built_in:
            drawn, rows = draw_sample(inputs, run, task.junk)
            plans = [*plan_views(inputs, rows, run.rng), *plans]
        views = fit_views(inputs, run, plans)
        given = task.uniform, _first_copies(inputs), task.loss, task.transitivity, self.steps
        return ViewLearner(views, Problem(views, task.n_clusters, run.seed(), *given), run, drawn)

    def _plan_own(self, inputs: Inputs, run: Run) -> list[Plan]:
        plans = (
            plan_encoder(name, view.pretrain_encoder(inputs, run), inputs.n_channels)
            if isinstance(view, ConvLSTM)
            else plan_own(name, view, inputs, run)
            for name, view in self._named_views().items()
        )
        return [plan._replace(is_own=True) for plan in plans]

    def _named_views(self) -> dict[str, Any]:
        return {
            name: ConvLSTM() if isinstance(view, str) and view == "conv_lstm" else view
            for name, view in name_views(self.views).items()
        }


class ViewLearner:
    """Fits the default model to each set of answers. The views stay as they are."""

    def __init__(self, views: Views, problem: Problem, run: Run, kept_rows: np.ndarray) -> None:
        self.kept_rows = kept_rows
        self._views, self._problem, self._run = views, problem, run
        self._fit = lru_cache(2)(lambda answers: fit(problem, answers))
        self._warm: Model | None = None
        self._guess = False

    def including(self, extra: Inputs) -> "ViewLearner":
        views, base = self._views.including(extra), self._problem
        uniform = np.pad(base.uniform, (0, len(extra)))
        original = np.append(base.original, len(base.original) + _first_copies(extra))
        problem = replace(base, views=views, uniform=uniform, original=original, n_added=len(extra))
        return ViewLearner(views, problem, self._run, self.kept_rows)

    def look(self, answers: Answers) -> Model:
        return self._fit(answers)

    def glance(self, answers: Answers, guess: bool | None = None) -> Model:
        """A model that goes on from the last glance, for the thread that asks the questions."""
        warm = self._warm if guess in (None, self._guess) else None
        self._guess = self._guess if guess is None else guess
        if warm and warm.leads_to(answers) is not None:
            self._warm = fit(self._problem, answers, warm, self._guess)
        elif self._guess or len(answers):
            self._warm = self.look(answers)
        else:
            self._warm = fit(self._problem, answers, guess=False)
        return self._warm

    def advance(self, answers: Answers) -> bool:
        return False

    def draft(self, answers: Answers) -> ClusterNetwork:
        return self.look(answers).network(self._views)

    def finish(self, answers: Answers) -> tuple[ClusterNetwork, Model]:
        steps = enumerate(self.look(answers).trained.history)
        self._run.history += [{"phase": "clustering", "step": at, **terms} for at, terms in steps]
        return self.draft(answers), self.look(answers)


def _first_copies(inputs: Inputs) -> np.ndarray:
    return first_copies(inputs.panel[row] for row in range(len(inputs)))
