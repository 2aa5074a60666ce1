"""Lists of series to look through, a screen at a time.

A list keeps only the places of its series. All that is shown of them is read from the present.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from datc.answers.answer import Answers
from datc.labelling.desk import Job, Json
from datc.labelling.drawing.catalogue import Catalogue
from datc.labelling.facts import Where
from datc.labelling.roster import Labels, Roster, placed_rows

if TYPE_CHECKING:
    from datc.active.interview import BaseInterview
    from datc.active.reports import Candidate, Group

SCREEN = 60  # series
_KEPT = 8  # lists; each open tab needs one
_LONGEST_ID = 16


@dataclass
class Listing:
    """`find_all` gives the rows that belong in it at some moment, in order, before any filter."""

    find_all: Callable[[Labels], np.ndarray]
    narrow: Callable[[np.ndarray], np.ndarray]
    group: "Group | Candidate | None"
    rows: np.ndarray  # in their places, with those that have left
    said: Answers  # when it was last sorted

    def find(self, state: Labels) -> np.ndarray:
        return self.narrow(self.find_all(state))

    def follow(self, state: Labels, sort: bool) -> np.ndarray:
        """Give newcomers the last places, and return the mask of the series that belong."""
        found = self.find(state)
        if sort:
            self.rows, self.said = found, state.snapshot.standing.answers
        self.rows = np.append(self.rows, found[~_mask(self.rows, state)[found]])
        return _mask(found, state)

    def left(self, belongs: np.ndarray, state: Labels) -> np.ndarray:
        """The mask of those of which nothing was said since the sorting: what "all" selects."""
        now = state.snapshot.standing.answers
        placed = [one.row for one in set(now.groups) - set(self.said.groups)]
        said = {*placed, *(now.excluded ^ self.said.excluded)} - now.guessed
        return belongs & ~_mask(list(said), state)


class Listings:
    """`moved` gives the work of finding the series that the last action moved."""

    def __init__(
        self,
        interview: "BaseInterview",
        roster: Roster,
        catalogue: Catalogue,
        moved: Callable[[], Callable[[], np.ndarray | None]],
    ) -> None:
        self._interview, self._roster, self._catalogue = interview, roster, catalogue
        self._moved = moved
        self._kept: dict[int, Listing] = {}
        self._tokens = itertools.count(1)

    def rows_left(self, token: int) -> np.ndarray:
        listing, state = self._listing(token), self._roster.at_hand(self._interview.snapshot())
        return np.flatnonzero(listing.left(_mask(listing.find(state), state), state))

    def make(self, group: str | None = None, where: Where | None = None, **of: Any) -> Job:
        snapshot = self._interview.snapshot()
        shown = None if group is None else self._roster[group]
        find = self._finder(**of) if shown is None else lambda state: _members(shown, state)

        def narrow(rows: np.ndarray) -> np.ndarray:
            return self._catalogue.facts.matching(rows, where or {})

        def job() -> Json:
            rows = find(self._roster.at_hand(snapshot))
            token = next(self._tokens)
            # What has no rule to belong by is found once.
            is_live = shown is not None or of.get("kind") == "junk"
            again = find if is_live else lambda state: rows
            self._kept[token] = Listing(
                again, narrow, shown, narrow(rows), snapshot.standing.answers
            )
            self._kept.pop(token - _KEPT, None)
            return {"listing": token}

        return job

    def choices(self, listing: int, name: str, where: Where, text: str = "") -> Job:
        """What a list can be filtered by in one column, under the conditions on the others."""
        found, snapshot = self._listing(listing), self._interview.snapshot()

        def job() -> Json:
            facts, rows = self._catalogue.facts, found.find_all(self._roster.at_hand(snapshot))
            return {"choices": facts.choices(facts.matching(rows, where), name, text)}

        return job

    def screen(
        self, listing: int, start: int = 0, one_scale: bool = False, sort: bool = False
    ) -> Job:
        found, snapshot = self._listing(listing), self._interview.snapshot()

        def job() -> Json:
            state = self._roster.at_hand(snapshot)
            belongs = found.follow(state, sort)
            left, rows = found.left(belongs, state), found.rows[start : start + SCREEN].tolist()
            members = self._catalogue.members(rows, _LONGEST_ID, one_scale)
            for member, row, standing in zip(members, rows, self._where(rows, state), strict=True):
                member |= standing | {"belongs": bool(belongs[row]), "is_left": bool(left[row])}
            cluster = None if found.group is None else state.cluster_of(found.group)
            screen = {
                "members": members,
                "group": None if cluster is None else state.labels[cluster]["ref"],
                "start": start,
                "size": SCREEN,
                "n_places": len(found.rows),
                "n_members": int(belongs.sum()),
                "n_left": int(left.sum()),
                "is_sorted": np.array_equal(found.rows, found.find(state)),
                "is_exact": state.is_exact,
            }
            return {"screen": screen}

        return job

    def _where(self, rows: list[int], state: Labels) -> list[Json]:
        """Each series' group, and whether it is there on the person's word."""
        snapshot, usable = state.snapshot, self._interview.panel.usable
        placed, clusters = placed_rows(snapshot), snapshot.labelling.posterior.clusters

        def said(row: int) -> str | None:
            if row in snapshot.standing.excluded:
                return "junk"
            is_obeyed = row in placed and clusters.get(placed[row]) == state.clusters[row]
            return "placed" if is_obeyed else None

        return [
            {
                "row": row,
                "group": state.labels.get(state.clusters[row]),
                "said": said(row),
                "confidence": float(state.confidence[row]),
                "is_usable": bool(usable[row]),
            }
            for row in rows
        ]

    def _listing(self, token: int) -> Listing:
        if token not in self._kept:
            raise ValueError("This list is out of date. Open it again.")
        return self._kept[token]

    def _finder(
        self,
        kind: str | None = None,
        find: str | None = None,
        entry: int | None = None,
        recording: int | None = None,
        step: int = 0,
    ) -> Callable[[Labels], np.ndarray]:
        if find is not None:
            return lambda state: self._catalogue.find(find)
        if entry is not None:
            actions = self._interview.history()
            rows = [row for one in actions if one.number == entry for row in one.rows]
            return lambda state: np.array(rows, int)
        if recording is not None:
            return lambda state: self._catalogue.windows_at(recording, step)[:1]
        if kind == "moved":
            moved = self._moved()
            return lambda state: np.empty(0, int) if (found := moved()) is None else found
        if kind == "junk":
            return lambda state: np.array(sorted(state.snapshot.standing.excluded), int)
        if kind == "unfamiliar":
            return lambda state: np.flatnonzero(state.snapshot.is_unfamiliar())
        raise ValueError(f"There is no list {kind!r}.")


def _members(group: "Group | Candidate", state: Labels) -> np.ndarray:
    """The most doubtful first."""
    if (cluster := state.cluster_of(group)) is None:
        return np.empty(0, int)
    rows = np.flatnonzero(state.clusters == cluster)
    return rows[state.confidence[rows].argsort(stable=True)]


def _mask(rows: Any, state: Labels) -> np.ndarray:
    """Without the rows after those of X, which an earlier model's series have."""
    rows, mask = np.asarray(rows, int), np.zeros(len(state.clusters), bool)
    mask[rows[rows < len(mask)]] = True
    return mask
