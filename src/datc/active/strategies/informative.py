"""The default strategy: ask what the answers so far leave most in doubt."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import repeat
from typing import Any, ClassVar

import numpy as np
import torch

from datc.active.inquiry import Inquiry, Rows
from datc.active.strategies.group_questions import group_questions
from datc.active.strategies.pair_questions import pair_questions
from datc.active.strategies.selection import Selection
from datc.data.parameters import Options
from datc.default.views.view import fit_bottleneck, fit_graph
from datc.posterior.kernels import Kernels
from datc.posterior.model import Problem, first_copies
from datc.posterior.search import solve
from datc.posterior.warm_start import WarmStart
from datc.training.run import Run


@dataclass(repr=False, eq=False)
class Informative(Options):
    """Ask about the series whose answer teaches most, and check surprises (`"informative"`).

    Parameters
    ----------
    transitivity : bool, default=True
        Whether training also sees the pairs that the answers imply. With the default encoder that
        bears on `transform` alone.
    """

    transitivity: bool = True

    asks_groups: ClassVar[bool] = True
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {"transitivity": ["boolean"]}

    def questions(self, inquiry: Inquiry) -> Iterator[Rows]:
        asks_pairs = inquiry.question == "pair"
        for warm_start in _warm_starts(inquiry):
            selection = Selection(warm_start.follow(inquiry.answers, guess=asks_pairs), inquiry)
            options = pair_questions(selection) if asks_pairs else group_questions(selection)
            if (rows := next(options, None)) is None:
                return
            yield rows


def _warm_starts(inquiry: Inquiry) -> Iterator[WarmStart]:
    """The learner's own, or else one on its embedding, renewed when that moves."""
    if own := getattr(inquiry.learner, "warm_start", None):
        yield from repeat(own)
    while True:
        embedding = inquiry.look().embedding
        problem = _problem_on(torch.from_numpy(embedding), inquiry)
        warm_start = WarmStart(problem, partial(solve, problem))
        while np.array_equal(inquiry.look().embedding, embedding):
            yield warm_start


def _problem_on(z: torch.Tensor, inquiry: Inquiry) -> Problem:
    run = Run(z.device, z.dtype, inquiry.rng)
    code = fit_bottleneck(z, run, standardise=False, whitening=0.4)(z)
    codes, both = [code.numpy(), fit_graph(code, run)[1].numpy()], np.ones(2, bool)
    kernels = Kernels(codes, np.ones(2), both, np.array([False, True]), ["z", "z"])
    original = first_copies(z.numpy())
    return Problem(kernels, inquiry.n_clusters, run.seed(), np.ones(len(z), bool), original)
