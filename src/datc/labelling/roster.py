"""Groups, and the series in them, as a front end knows them.

The `Roster` gives each group a reference, a key, a colour and a title. It also has labels to show
at once: of a large X, labelling every series takes seconds or minutes.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from datc.labelling.desk import Job, Json

if TYPE_CHECKING:
    from datc.active.interview import BaseInterview
    from datc.active.reports import Candidate, Group
    from datc.active.snapshot import Snapshot

KEYS = "1234567890abeiklmpqrtvw"  # the other letters are commands, here or in the terminal


class Labels(NamedTuple):
    """Of every series, with the label of each cluster's group.

    `extent` is "all" if they follow from the answers as they stand, "earlier" if those outside the
    pool follow from earlier answers, and "sample" if those have none yet.
    """

    clusters: np.ndarray
    confidence: np.ndarray
    groups: dict[int, Json]
    extent: str


class Roster:
    """Remembers every group that was shown, so that a request can refer to it."""

    def __init__(self, interview: "BaseInterview") -> None:
        self._interview = interview
        self.n_runs = 0  # of `label_all`
        self._shown: dict[str, Group | Candidate] = {}

    def __contains__(self, ref: str) -> bool:
        return ref in self._shown

    def __getitem__(self, ref: str) -> "Group | Candidate":
        if ref not in self._shown:
            raise ValueError("That group is no longer there.")
        return self._shown[ref]

    def enrol(self, groups: "Sequence[Group | Candidate]") -> list[Json]:
        """Their labels. Clusters without an identity take colours that no group has."""
        spare = max((group.number or 0 for group in groups), default=0)
        labels = []
        for group in groups:
            ref = group.id or f"cluster of {group.examples[:1]}"
            self._shown[ref] = group
            labels.append(self.label(ref))
            if group.id is None and hasattr(group, "cluster"):
                labels[-1]["colour"], spare = spare, spare + 1
        return labels

    def label(self, ref: str) -> Json:
        group = self[ref]
        index = None if group.number is None else group.number - 1
        return {
            "ref": ref,
            "is_lasting": group.id is not None,
            "key": KEYS[index] if index is not None and index < len(KEYS) else None,
            "colour": index,
            "name": group.name or "",
            "title": group.name or _stand_in_title(group),
        }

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
        labels = zip((group.cluster for group in groups), self.enrol(groups), strict=True)
        return Labels(clusters, confidence, dict(labels), extent)

    def placed_rows(self) -> dict[int, tuple[str, bool]]:
        """The series that someone put into a group, with its id and whether that is certain."""
        said = self._interview.said()
        return {
            row: (group, certain)
            for row, group, certain in said.groups
            if group is not None and row not in said.guessed
        }


def _stand_in_title(group: "Group | Candidate") -> str:
    if group.number is not None:
        return f"Group {group.number}"
    return f"Cluster {group.cluster}" if hasattr(group, "cluster") else "Unnamed cluster"
