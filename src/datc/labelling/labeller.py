"""Labels to show at once. Of a large X, labelling every series takes seconds or minutes."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from datc.labelling.desk import Job, Json
from datc.labelling.roster import Roster

if TYPE_CHECKING:
    from datc.active.interview import BaseInterview
    from datc.active.snapshot import Snapshot


class Labels(NamedTuple):
    """Of every series, with the label of each cluster's group.

    `extent` is "all" if they follow from the answers as they stand, "earlier" if those outside the
    pool follow from earlier answers, and "sample" if those have none yet.
    """

    clusters: np.ndarray
    confidence: np.ndarray
    groups: dict[int, Json]
    extent: str


class Labeller:
    def __init__(self, interview: "BaseInterview", roster: Roster) -> None:
        self._interview, self._roster = interview, roster
        self.n_runs = 0

    def label_all(self) -> Job:
        snapshot = self._interview.snapshot()

        def job() -> Json:
            snapshot.labels()
            self.n_runs += 1
            return {}

        return job

    def at_hand(self, snapshot: "Snapshot") -> Labels:
        groups = snapshot.groups()
        clusters, confidence = snapshot.labels(refresh=False), snapshot.confidence(refresh=False)
        extent = "all"
        if any(group.size_is_estimate for group in groups):
            extent = "earlier" if self.n_runs else "sample"
        labels = zip((group.cluster for group in groups), self._roster.enrol(groups), strict=True)
        return Labels(clusters, confidence, dict(labels), extent)


def placed_rows(interview: "BaseInterview") -> dict[int, tuple[str, bool]]:
    """The series that someone put into a group, with its id and whether that is certain."""
    said = interview.said()
    return {
        row: (group, certain)
        for row, group, certain in said.groups
        if group is not None and row not in said.guessed
    }
