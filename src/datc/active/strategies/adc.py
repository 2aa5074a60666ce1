"""ADC as Huo et al. (2025) render it: each cluster's core against its fringe."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from datc.active.learner import Inquiry
from datc.answers.answer import Pair
from datc.data.parameters import Options


@dataclass(repr=False, eq=False)
class ADC(Options):
    """In each cluster, compare the members nearest to and farthest from the centre (`"adc"`).

    Parameters
    ----------
    transitivity : bool, default=False
        Whether training also sees the pairs that the answers imply.
    """

    transitivity: bool = False

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {"transitivity": ["boolean"]}

    def questions(self, inquiry: Inquiry) -> Iterator[Pair]:
        cluster, idle = inquiry.n_asked, 0
        while idle < len((posterior := inquiry.look()).centres):
            cluster %= len(posterior.centres)
            members = np.flatnonzero((posterior.labels == cluster) & inquiry.askable)
            outward = members[
                posterior.distances_to(cluster)[members].argsort(stable=True)
            ].tolist()
            fresh = (far for far in outward[:0:-1] if not inquiry.was_asked(far, outward[0]))
            if (far := next(fresh, None)) is None:
                idle += 1
            else:
                idle = 0
                yield far, outward[0]
            cluster += 1
