"""The default strategy: ask what the answers so far leave most in doubt."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch

from datc.active.encoders.multiscale import ViewLearner
from datc.active.learner import Inquiry
from datc.answers.answer import Rows
from datc.data.parameters import Options
from datc.default.groups import Problem, first_copies
from datc.default.model import Model, fit
from datc.default.pending import expecting
from datc.default.questions import GroupQuestions, PairQuestions
from datc.default.views.fitting import Codes, Role
from datc.default.views.view import draw_graph_start, fit_bottlenecks, fit_graph
from datc.training.losses import PublishedLoss
from datc.training.run import Run


@dataclass(repr=False, eq=False)
class Informative(Options):
    """Ask about the series whose answer teaches most, and check surprises (`"informative"`).

    Parameters
    ----------
    transitivity : bool, default=True
        Whether training also sees the pairs that the answers imply.
    """

    transitivity: bool = True

    asks_groups: ClassVar[bool] = True
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {"transitivity": ["boolean"]}

    def questions(self, inquiry: Inquiry) -> Iterator[Rows]:
        asks_pairs = inquiry.question == "pair"
        kind = PairQuestions if asks_pairs else GroupQuestions
        for model in _models(inquiry, guess=asks_pairs):
            # Whoever asks needs the series that stand for the groups, or that have no name yet.
            anchors = model.groups.anchors[
                0 if asks_pairs else len(model.groups.evidence.identities) :
            ]
            askable = inquiry.askable
            askable[anchors] |= inquiry.withheld[anchors]
            expected = expecting(model, inquiry.pending)
            options = kind(expected, askable, inquiry.first, inquiry.overlapping, inquiry.hidden)
            if (
                rows := next((one for one in options if not inquiry.is_pending(*one)), None)
            ) is None:
                return
            yield rows


def _models(inquiry: Inquiry, guess: bool) -> Iterator[Model]:
    """The default model for the answers so far: the learner's own, or one on its embedding."""
    while isinstance(inquiry.learner, ViewLearner):
        yield inquiry.learner.glance(inquiry.answers, guess)
    while True:
        embedding, model = inquiry.look().embedding, None
        problem = _problem_on(torch.from_numpy(embedding), inquiry)
        while np.array_equal(inquiry.look().embedding, embedding):
            yield (model := fit(problem, inquiry.answers, model, guess))


def _problem_on(z: torch.Tensor, inquiry: Inquiry) -> Problem:
    run = Run(z.device, z.dtype, inquiry.rng)
    code = fit_bottlenecks(z, run, standardise=False, whitening=0.4)[0](z)
    placed = fit_graph(code, draw_graph_start(len(z), run))[1]
    codes = Codes([code, placed], [Role("z", 1), Role("z", 1, is_graph=True)])
    given = np.ones(len(z), bool), first_copies(z.numpy()), PublishedLoss(0, 1), True, 0
    return Problem(codes, inquiry.n_clusters, run.seed(), *given)
