"""What a fitted model hands on to an interview about other series: its groups and their names."""

from typing import NamedTuple

import numpy as np

from datc.active.pool import Pool, shuffled
from datc.answers import events
from datc.answers.events import MODEL, Event
from datc.answers.standing import Standing, identity_for
from datc.assessment import Assessment
from datc.posterior.result import Posterior

_KEPT, _LEAST_KEPT = 32, 2  # series of each cluster
_KEPT_VALUES, _MOST_VALUES = 2**18, 2**23  # in all: what is aimed at, and the limit
_SEEDS = 5  # new series that stand for a cluster of which the model kept none


class Inheritance(NamedTuple):
    """An earlier model's clusters."""

    names: list[str | None]
    representatives: list[list[np.ndarray]]
    found: Assessment  # what it makes of the new series

    @property
    def series(self) -> list[np.ndarray]:
        """They join the pool as rows after those of X, so a kind that X lacks is not forgotten."""
        return [one for own in self.representatives for one in own]

    def as_events(self, standing: Standing) -> list[Event]:
        known, start = list[Event](), len(self.found.labels)
        for cluster, (name, own) in enumerate(zip(self.names, self.representatives, strict=True)):
            group = standing.declared(name) if name else identity_for(f"cluster\0{cluster}")
            rows = tuple(range(start, start := start + len(own))) or self._seeds(cluster)
            known.append(
                events.Assign(series=rows, group=group, name=name, certain=bool(own), who=MODEL)
            )
        return known

    def _seeds(self, cluster: int) -> tuple[int, ...]:
        """A last resort, and few: a model may be sure of a new kind, and would outvote the user."""
        rows = np.flatnonzero((self.found.labels == cluster) & ~self.found.unfamiliar)
        surest = rows[(-self.found.confidence[rows]).argsort(stable=True)]
        return tuple(surest[: min(_SEEDS, len(rows) // 4 + 1)].tolist())


def choose_representatives(
    pool: Pool, posterior: Posterior, labels: np.ndarray, confirmed: np.ndarray, size: int
) -> dict[int, list[int]]:
    """Rows for each cluster: some that answers placed, and some of its surer half.

    `labels` and `confirmed` are of the pool's rows, and `size` counts the values of one series.
    """
    clusters = np.unique(labels[labels >= 0]).tolist()
    count = int(np.clip(_KEPT_VALUES // (len(clusters) * size), _LEAST_KEPT, _KEPT))
    if count * len(clusters) * size > _MOST_VALUES:
        count = 0
    chosen, confidence = {}, posterior.confidence
    for cluster in clusters:
        own = labels == cluster
        is_sure = own & ~confirmed & (confidence >= np.median(confidence[own]))
        placed, sure = (shuffled(pool.rows[mask].tolist()) for mask in (own & confirmed, is_sure))
        chosen[cluster] = (placed[: max(count // 2, count - len(sure))] + sure)[:count]
    return chosen
