"""Groups, and the series in them, as a front end knows them.

The `Roster` gives each group a reference and a key, beside the name, number and colour that the
files will have. Its `Labels` are the one state from which every screen is drawn.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from datc._support.looks import cluster_title, colour
from datc.active.reports import Candidate
from datc.answers.standing import Standing
from datc.labelling.desk import Job, Json

if TYPE_CHECKING:
    from datc.active.interview import BaseInterview
    from datc.active.reports import Group
    from datc.active.snapshot import Snapshot

KEYS = "1234567890abeilmpqrtvw"  # the other letters are commands, here or in the terminal


class Labels(NamedTuple):
    """Of every series at one moment, with each cluster's group and that group's label.

    Labelling all of a large X takes seconds or minutes. Until then the labels are not `exact`:
    those outside the pool are provisional or missing.
    """

    snapshot: "Snapshot"
    clusters: np.ndarray
    confidence: np.ndarray
    groups: "dict[int, Group]"
    labels: dict[int, Json]
    is_exact: bool

    def cluster_of(self, group: "Group | Candidate") -> int | None:
        """Where a group that was shown earlier is now; None if it is gone."""
        if group.id is not None and group.id not in self.snapshot.standing.numbers:
            return None
        return cluster if (cluster := self.snapshot.cluster(group)) in self.groups else None

    def moved_since(self, before: "Labels") -> np.ndarray | None:
        """The rows that are now in another group; None if the two cannot be compared."""
        labelling = self.snapshot.labelling
        if labelling.is_smoothed and self.is_exact != before.is_exact:
            return None
        rows = np.flatnonzero((before.clusters >= 0) & (self.clusters >= 0))
        if not (self.is_exact and before.is_exact):
            rows = np.intersect1d(rows, labelling.pool.rows)
        old, new = before.clusters[rows], self.clusters[rows]
        counts = np.zeros((max(before.groups) + 1, max(self.groups) + 1), int)
        np.add.at(counts, (old, new), 1)
        # A cluster without an identity is known again only by its members.
        is_same = (counts == counts.max(0)) & (counts == counts.max(1, keepdims=True))
        for was, earlier in before.groups.items():
            for now, later in self.groups.items():
                if earlier.id and later.id:
                    is_same[was, now] = earlier.id == later.id
        return rows[~is_same[old, new]]


class Roster:
    """Remembers every group that was shown, so that a request can refer to it."""

    def __init__(self, interview: "BaseInterview") -> None:
        self._interview = interview
        self.n_runs = 0  # of work that changed the labels, such as `label_all`
        self._shown: dict[str, Group | Candidate] = {}
        self._labels = lru_cache(maxsize=3)(self._find_labels)

    def __getitem__(self, ref: str) -> "Group | Candidate":
        standing = self._interview.snapshot().standing
        if ref not in self._shown and ref in standing.numbers:  # one whose answers are overruled
            return Candidate(ref, standing.numbers[ref], standing.name_of(ref), [], 0)
        if ref not in self._shown:
            raise ValueError("That group is no longer there.")
        return self._shown[ref]

    def at_hand(self, snapshot: "Snapshot") -> Labels:
        return self._labels(snapshot, snapshot.labelling.is_labelled)

    def candidates(self, found: "Sequence[Candidate]") -> "list[tuple[Json, Candidate]]":
        """Each with its label. Only those without an identity wait for the model."""
        snapshot, listed = self._interview.snapshot(), {}
        for one in found:
            if one.id:
                self._shown[one.id] = one
                listed[one.id] = label_of(one.id, snapshot.standing), one
            elif (cluster := (state := self.at_hand(snapshot)).cluster_of(one)) is not None:
                label = state.labels[cluster]
                listed.setdefault(label["ref"], (label, one))
        return list(listed.values())

    def label_all(self) -> Job:
        snapshot = self._interview.snapshot()

        def job() -> Json:
            snapshot.labels()
            self.n_runs += 1
            return {}

        return job

    def _find_labels(self, snapshot: "Snapshot", is_exact: bool) -> Labels:
        groups, looks = {one.cluster: one for one in snapshot.groups()}, snapshot.looks()
        labels = {}
        for cluster, group in groups.items():
            ref, look = group.id or f"cluster of {group.examples[:1]}", looks[cluster]
            self._shown[ref] = group
            labels[cluster] = {
                "ref": ref,
                "key": _key(group.number),
                "colour": look.colour,
                "name": group.name or "",
                "title": look.name or cluster_title(look.number),
                "cluster": look.number,
                "is_new": group.is_new,
            }
        found = snapshot.labels(refresh=False), snapshot.confidence(refresh=False)
        return Labels(snapshot, *found, groups, labels, is_exact)


def label_of(identity: str, standing: Standing) -> Json:
    """Of a group that has an identity, from the answers alone."""
    number = standing.numbers[identity]
    return {
        "ref": identity,
        "key": _key(number),
        "colour": colour(number - 1),
        "name": standing.name_of(identity) or "",
        "title": standing.titles[identity],
    }


def placed_rows(snapshot: "Snapshot") -> dict[int, str]:
    """The series that someone put into a group, with its identity."""
    said = snapshot.standing.answers
    return {row: group for row, group, _ in said.groups if group and row not in said.guessed}


def _key(number: int | None) -> str | None:
    return KEYS[number - 1] if number and number <= len(KEYS) else None
