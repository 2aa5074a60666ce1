"""Rand, the plainest rival in Huo et al. (2025)."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import comb
from typing import Any, ClassVar

import numpy as np

from datc.active.learner import Inquiry
from datc.answers.answer import Pair
from datc.data.parameters import Options


@dataclass(repr=False, eq=False)
class RandomPairs(Options):
    """Ask about pairs drawn at random (`strategy="random"`).

    Parameters
    ----------
    transitivity : bool, default=False
        Whether training also sees the pairs that the answers imply.
    """

    transitivity: bool = False

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {"transitivity": ["boolean"]}

    def questions(self, inquiry: Inquiry) -> Iterator[Pair]:
        rows = np.flatnonzero(inquiry.askable)
        while len(inquiry.answers.pairs) < comb(len(rows), 2):
            a, b = inquiry.rng.choice(rows, 2, replace=False).tolist()
            if not inquiry.was_asked(a, b):
                inquiry.look()  # unused here, but a learner trains in rounds as it is asked
                yield a, b
