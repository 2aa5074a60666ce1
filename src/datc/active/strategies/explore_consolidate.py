"""The published strategy: find one example of every kind, then probe the clusters' borders."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from datc.active.learner import Inquiry
from datc.answers.answer import Pair
from datc.data.parameters import Options
from datc.posterior.result import Posterior


@dataclass(repr=False, eq=False)
class ExploreConsolidate(Options):
    """The two stages of Huo et al. (2025) (`strategy="explore_consolidate"`).

    Parameters
    ----------
    transitivity : bool, default=True
        Whether training also sees the pairs that the answers imply.
    """

    transitivity: bool = True

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {"transitivity": ["boolean"]}

    def questions(self, inquiry: Inquiry) -> Iterator[Pair]:
        n_sets = inquiry.n_clusters or len(inquiry.look().centres)
        yield from _explore(inquiry, n_sets)
        while len(inquiry.constraints.distinct_sets(n_sets)) == n_sets:
            if (pair := _consolidate(inquiry, n_sets)) is None:
                return
            yield pair


def _explore(inquiry: Inquiry, n_sets: int) -> Iterator[Pair]:
    picked = ~inquiry.askable
    picked[[row for members in inquiry.constraints.sets for row in members]] = True
    founder: list[list[int]] = []  # the first set opens for free, so no answer records it

    def sets() -> list[list[int]]:
        return inquiry.constraints.distinct_sets(n_sets) or founder

    # Resumed, perhaps in the middle of a placement.
    if inquiry.answers.pairs and len(sets()) < n_sets:
        yield from _place(inquiry, inquiry.answers.pairs[-1].a, sets())
    while len(sets()) < n_sets and not picked.all():
        posterior = inquiry.look()
        for cluster in range(len(posterior.centres)):
            x = _nearest(posterior, cluster, (posterior.labels == cluster) & ~picked)
            if x is None:
                continue
            picked[x] = True
            if sets():
                yield from _place(inquiry, x, sets())
            else:
                founder.append([x])


def _place(inquiry: Inquiry, x: int, sets: list[list[int]]) -> Iterator[Pair]:
    """Compare x with each set until it joins one; differing from all, it is a set itself."""
    for members in sets:
        settled = inquiry.constraints.implied(x, members[0]) is not None
        if not settled and not any(inquiry.was_asked(x, member) for member in members):
            yield x, int(inquiry.rng.choice(members))
        if inquiry.constraints.implied(x, members[0]):
            return


def _consolidate(inquiry: Inquiry, n_sets: int) -> Pair | None:
    posterior = inquiry.look()
    labels, sets = posterior.labels, inquiry.constraints.distinct_sets(n_sets)
    placed = [row for members in sets for row in members]
    for members in sorted(sets, key=len):
        a, inside = int(inquiry.rng.choice(members)), set(members)
        # Whoever was compared with this set is placed, refused or was "unsure".
        pairs = (answer.pair for answer in inquiry.answers.pairs)
        compared = [x for pair in pairs if inside & {*pair} for x in pair]
        free = (labels != labels[a]) & inquiry.askable
        free[placed + [row for x in compared for row in inquiry.constraints.members(x)]] = False
        if (x := _nearest(posterior, labels[a], free)) is not None:
            return x, a
    return None


def _nearest(posterior: Posterior, cluster: int, allowed: np.ndarray) -> int | None:
    if not allowed.any():
        return None
    return int(np.where(allowed, posterior.distances_to(cluster), np.inf).argmin())
