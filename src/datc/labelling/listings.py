"""Lists of series to look through. Each is made once, and then drawn a screen at a time."""

import itertools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from datc.answers.answer import Answers
from datc.data.series import Windows
from datc.labelling.desk import Job, Json
from datc.labelling.drawing.catalogue import Catalogue
from datc.labelling.roster import Roster
from datc.windows.segments import windows_of

if TYPE_CHECKING:
    from datc.active.interview import BaseInterview
    from datc.active.snapshot import Snapshot

SCREEN = 60  # series
_KEPT = 8  # lists; each open tab needs one
_LONGEST_ID = 16


class Listing(NamedTuple):
    """Series in order, with what the model made of each when they were listed."""

    rows: np.ndarray
    clusters: np.ndarray
    confidence: np.ndarray
    groups: dict[int, Json]
    said: Answers


class Listings:
    def __init__(self, interview: "BaseInterview", roster: Roster, catalogue: Catalogue) -> None:
        self._interview, self._roster, self._catalogue = interview, roster, catalogue
        self._kept: dict[int, Listing] = {}
        self._tokens = itertools.count(1)

    def rows_left(self, token: int) -> np.ndarray:
        """The rows of which nothing was said since they were listed: what "all" selects."""
        listing, now = self._listing(token), self._interview.said()
        changed = [answer.row for answer in set(now.groups) - set(listing.said.groups)]
        return listing.rows[
            ~np.isin(listing.rows, [*changed, *(now.excluded ^ listing.said.excluded)])
        ]

    def _listing(self, token: int) -> Listing:
        if token not in self._kept:
            raise ValueError("This list is out of date. Open it again.")
        return self._kept[token]

    def make(self, **of: Any) -> Job:
        snapshot, said = self._interview.snapshot(), self._interview.said()
        find_rows = self._finder(snapshot, **of)

        def job() -> Json:
            clusters, confidence, groups, extent = self._roster.at_hand(snapshot)
            rows = np.asarray(find_rows(), int)
            token = next(self._tokens)
            self._kept[token] = Listing(rows, clusters[rows], confidence[rows], groups, said)
            self._kept.pop(token - _KEPT, None)
            made = {"token": token, "total": len(rows), "size": SCREEN, "extent": extent}
            return {"listing": made}

        return job

    def screen(self, listing: int, start: int = 0, one_scale: bool = False) -> Json:
        found, part = self._listing(listing), slice(start, start + SCREEN)
        rows = found.rows[part].tolist()
        members = self._catalogue.members(rows, _LONGEST_ID, one_scale)
        placed, excluded = self._roster.placed_rows(), self._interview.said().excluded
        left, usable = self.rows_left(listing), self._interview.panel.usable
        shown_left = set(np.intersect1d(rows, left).tolist())
        for member, row, cluster, confidence in zip(
            members, rows, found.clusters[part], found.confidence[part], strict=True
        ):
            said, group = None, found.groups.get(cluster)
            identity, is_certain = placed.get(row, (None, False))
            if row in excluded:
                said, group = "junk", None
            elif identity and (is_certain or (group and group["ref"] == identity)):  # not doubted
                said, group = "placed", self._label(identity)
            member |= {
                "row": row,
                "group": group,
                "said": said,
                "confidence": float(confidence),
                "is_left": row in shown_left,
                "is_usable": bool(usable[row]),
            }
        return {"members": members, "n_left": len(left)}

    def _label(self, identity: str) -> Json:
        if identity not in self._roster:  # just opened, and no summary has had it yet
            self._roster.enrol(self._interview.groups())
        return self._roster.label(identity)

    def _finder(
        self,
        snapshot: "Snapshot",
        group: str | None = None,
        kind: str | None = None,
        find: str | None = None,
        entry: int | None = None,
        recording: int | None = None,
        step: int = 0,
    ) -> Callable[[], Any]:
        rows_of = self._interview.ids.get_indexer_for
        if group is not None:
            shown = self._roster[group]
            return lambda: rows_of(snapshot.members(shown, refresh=False))
        if find is not None:
            return lambda: self._catalogue.find(find)
        if entry is not None:
            rows = [
                row for one in self._interview.history() if one.number == entry for row in one.rows
            ]
            return lambda: rows
        if recording is not None:
            return lambda: _window_at(windows_of(self._interview.data), recording, step)
        if kind not in ("junk", "unfamiliar"):
            raise ValueError(f"There is no list {kind!r}.")
        return lambda: rows_of(snapshot.excluded() if kind == "junk" else snapshot.unfamiliar())


def _window_at(windows: Windows, recording: int, step: int) -> np.ndarray:
    """The row of the window that holds the step nearest to its middle, or no row."""
    holds = (windows.owner == recording) & (windows.first <= step) & (step < windows.stop)
    rows = np.flatnonzero(holds)
    return rows[np.argsort(abs(windows.first[rows] + windows.stop[rows] - 2 * step))[:1]]
