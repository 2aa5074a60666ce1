"""Finding the series and stretches of a log or a sheet in data that may have changed since."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from datc.answers.marks import Mark, Signatures, digest, is_flat, mark_of, signature
from datc.data.limits import MAX_STEPS
from datc.data.panel import Panel, peaks_of, row_chunks
from datc.data.series import Windows
from datc.data.window_array import padded

_RENAMED = 64  # among up to so many recordings, one is looked for under another id too
# Root mean square differences, as shares of a series' spread.
_ROUNDED = 0.002  # near enough to know a series without its id
_SAME_STRETCH = 0.02
_COARSELY_ROUNDED = 0.1
_CORRECTED = 0.25
_DISORDER = 0.35  # what a correction may do to the order of the values; see `Signatures`
_JURY, _SMALLEST_JURY = 256, 8  # marks that decide whether ids still name the same series
_CARRIED = "c"  # begins the key of an earlier model's series
_MAX_SEARCHED = 200_000  # series among which a rounded one is looked for without its id


class Place(NamedTuple):
    """Where a marked series lies in a data set. Only a stretch can cover several rows."""

    row: int | None  # the one that a question about it stands for
    rows: tuple[int, ...]


Found = Iterator[tuple[Mark, Place]]


class Recordings:
    """The usable windows of some recordings."""

    def __init__(self, windows: Windows, usable: np.ndarray) -> None:
        self._windows, self._usable = windows, usable
        self._source = windows.source

    def of_window(self, row: int) -> str:
        windows = self._windows
        return self._text(windows.owner[row], windows.first[row], windows.stop[row])

    def span(self, recording: Any, start: Any, end: Any, steps: bool) -> tuple[int, int, int]:
        """A stretch as a user gives it, as (recording's position, first step, stop)."""
        n_recordings, times = len(self._source.ids), self._source.times
        owner = recording if steps else self._owners.get(str(recording), -1)
        if owner not in range(n_recordings):
            raise ValueError(f"There is no recording {recording!r}. See data.windows.recordings.")
        if not steps and times is not None:
            start, end = times.steps_at(owner, [start, end])
        first, stop = max(int(start), 0), min(int(end), self._source.X[owner].shape[1])
        if first >= stop:
            raise ValueError("That stretch is empty, or lies outside the recording.")
        return int(owner), first, stop

    def mark(self, owner: int, first: int, stop: int) -> Mark:
        text = self._text(owner, first, stop)
        return mark_of(self.values(owner, first, stop), text, text)

    def candidates(self, mark: Mark) -> list[tuple[int, int, int]]:
        """Where the stretch may lie, as (recording, first, stop), the likeliest first."""
        try:
            start, end, name = mark.stretch.split(":", 2)
            first, stop = int(start), int(end)
        except ValueError as error:
            raise ValueError(f"The stretch of {mark.id!r} was altered. Empty it.") from error
        owners = [self._owners[name]] if name in self._owners else []
        if len(self._owners) <= _RENAMED:
            owners += [owner for owner in self._owners.values() if owner not in owners]
        lengths = {owner: self._source.X[owner].shape[1] for owner in owners}
        return [
            (owner, first, stop)
            for owner, length in lengths.items()
            if max(first, 0) < min(stop, length) and stop - first <= 2 * length + MAX_STEPS
        ]

    def values(self, owner: int, first: int, stop: int) -> np.ndarray:
        return padded(self._source.X[owner], first, stop)

    def place(self, owner: int, first: int, stop: int) -> Place | None:
        """The window most like the stretch, and those whose middle or event lies in it."""
        rows = np.flatnonzero((self._windows.owner == owner) & self._usable)
        starts, stops = self._windows.first[rows], self._windows.stop[rows]
        if (same := rows[(starts == first) & (stops == stop)]).size:
            return Place(int(same[0]), (int(same[0]),))
        overlap = np.minimum(stops, stop) - np.maximum(starts, first)
        enough = np.flatnonzero(2 * overlap >= np.minimum(stops - starts, stop - first))
        middles = starts + stops  # doubled, as is the stretch's own
        best = None
        if enough.size:
            best = int(rows[enough[np.abs(middles[enough] - first - stop).argmin()]])
        anchors = self._windows.anchors[rows]
        covered = rows[(first <= anchors) & (anchors < stop)].tolist()
        if not covered and best is not None and not self._windows.around_events:
            covered = [best]
        return Place(best, tuple(covered)) if covered else None

    def _text(self, owner: int, first: int, stop: int) -> str:
        return f"{first}:{stop}:{self._source.ids[owner]}"

    @cached_property
    def _owners(self) -> dict[str, int]:
        return {str(name): owner for owner, name in enumerate(self._source.ids)}


class Places:
    """The marks that have been looked for in one data set, and where they were found."""

    def __init__(self, panel: Panel, ids: pd.Index) -> None:
        self._panel, self._ids, self.usable = panel, ids, panel.usable
        windows = panel.data.windows if panel.data else None
        self.stretches = Recordings(windows, self.usable) if windows else None
        self.marks: dict[str, Mark] = {}
        self.found: dict[str, Place] = {}
        self._key_of_row: dict[int, str] = {}
        self.ids_may_shift = False  # as row numbers do between the folds of a cross-validation
        self._ids_hold = False
        self._witnessed: set[str] = set()
        # The series of an earlier model that X lacks, with their ids. Their rows follow those of X.
        self.carried: list[np.ndarray] = []
        self._carried_ids: list[str] = []

    def carry(self, series: list[np.ndarray], ids: list[str]) -> list[int]:
        """A row for each series of an earlier model: that of its exact copy, if X has one."""
        n_series, copies, rows = len(self._panel), defaultdict(list), []
        may_be_one = np.isin(self._panel.peaks(), peaks_of(series)) & self.usable
        for row in np.flatnonzero(may_be_one).tolist():
            copies[digest(self._panel[row])].append(row)
        self.carried, self._carried_ids = [], []
        for position, (one, name) in enumerate(zip(series, ids, strict=True)):
            own = copies[code := digest(one)]
            if own:
                own.sort(key=lambda row: str(self._ids[row]) != name)
                rows.append(own.pop(0))
            else:
                rows.append(n_series + len(self.carried))
                self.carried.append(one)
                self._carried_ids.append(name)
            self._add(mark := Mark(f"{_CARRIED}{code}.{position}", name), _at(rows[-1]))
            if rows[-1] >= n_series:
                self._key_of_row[rows[-1]] = mark.key
        return rows

    def series(self, row: int) -> np.ndarray:
        return self._panel[row] if row < len(self._panel) else self.carried[row - len(self._panel)]

    def id_of(self, row: int) -> str:
        n_series = len(self._panel)
        return str(self._ids[row]) if row < n_series else self._carried_ids[row - n_series]

    def key(self, row: int) -> str:
        """The key of a series: the one that it goes by already, if any."""
        if row not in self._key_of_row:
            self._add(mark := self._mark(row), _at(row))
            self._key_of_row[row] = mark.key
        return self._key_of_row[row]

    def mark(self, row: int) -> Mark:
        return self.marks[self.key(row)]

    def stretch(self, recording: Any, start: Any, end: Any, steps: bool) -> tuple[str, tuple]:
        """The key of a stretch of a recording, and the windows that it covers."""
        if self.stretches is None:
            raise ValueError("X has no recordings. Cut windows with datc.cut_windows first.")
        span = self.stretches.span(recording, start, end, steps)
        if (place := self.stretches.place(*span)) is None:
            raise ValueError(f"No usable window lies from {start} to {end}. Widen the stretch.")
        self._add(mark := self.stretches.mark(*span), place)
        return mark.key, place.rows

    def _add(self, mark: Mark, place: Place) -> None:
        self.marks[mark.key], self.found[mark.key] = mark, place

    def row_of_id(self, name: str) -> int | None:
        row = self._rows_by_id.get(name)
        return row if row is not None and self.usable[row] else None

    def look_for(self, marks: Iterable[Mark], witnesses: Sequence[Mark] = ()) -> None:
        """Place what can be placed. The witnesses help to judge whether the ids still hold."""
        todo = {mark.key: mark for mark in marks if mark.key not in self.marks}
        if not todo:
            return
        self.marks |= todo
        self._ids_hold = self._judge_ids([*todo.values(), *witnesses])
        self._witnessed |= {mark.digest for mark in witnesses}
        ways = self._unchanged, self._recut, self._renamed, self._rounded, self._corrected
        for way in ways:
            for mark, place in list(way(list(todo.values()))) if todo else ():
                self._settle(todo.pop(mark.key), place, recut=way == self._recut)

    def recognises(self, marks: Iterable[Mark]) -> bool:
        """Whether these marks, which were looked for, show that this is their data set."""
        places = [self.found.get(mark.key) for mark in marks if mark.key[0] != _CARRIED]
        rows = [place.rows[0] for place in places if place]
        return 2 * len(rows) > len(places) or not all(is_flat(self._panel[row]) for row in rows)

    def _settle(self, mark: Mark, place: Place, recut: bool) -> None:
        self.found[mark.key] = place
        row = place.rows[0]
        if not recut:
            self._key_of_row.setdefault(row, mark.key)
            if not mark.signature:  # format 1 had none
                self.marks[mark.key] = self._mark(row)._replace(key=mark.key, id=mark.id)

    def _mark(self, row: int) -> Mark:
        stretch = self.stretches.of_window(row) if self.stretches else ""
        return mark_of(self._panel[row], str(self._ids[row]), stretch)

    def _namesakes(self, marks: Iterable[Mark]) -> Iterator[tuple[Mark, int]]:
        return ((m, row) for m in marks if (row := self.row_of_id(m.id)) is not None)

    def _judge_ids(self, marks: list[Mark]) -> bool:
        """Ids hold if most series have their namesake's values, and are nearest to its signature.

        Row numbers and short ids are in unrelated files too, and kinds may look much alike. Next
        month, each meter is again most like itself, but its readings are others.
        """
        signed = list({mark.key: mark for mark in marks if mark.signature}.values())
        jury = list(self._namesakes(signed))
        jury = [one for one in jury[:: len(jury) // _JURY + 1] if not is_flat(self._panel[one[1]])]
        if len(jury) < min(_SMALLEST_JURY, len(self._ids) / 2):
            return False
        if self.ids_may_shift and isinstance(self._ids, pd.RangeIndex):
            return False
        logged = Signatures([mark.signature for mark, _ in jury])
        now = Signatures([signature(self._panel[row]) for _, row in jury])
        distance, disorder = logged.distance(now), logged.disorder(now)
        near = distance.diagonal() <= np.minimum(distance.min(1), _CORRECTED)
        alike = disorder.diagonal() < (disorder + np.eye(len(jury))).min(1).clip(max=_DISORDER)
        alike &= logged.level_distance(now).diagonal() <= _CORRECTED
        rounding = _rounding([self._panel[row] for _, row in jury], now.numbers[:, 1])
        is_same = (logged.shape_distance(now).diagonal() <= rounding) | logged.are_filled_in(now)
        return bool(((near | alike) & is_same).mean() > 0.5)

    def _unchanged(self, marks: list[Mark]) -> Found:
        for mark, row in self._namesakes(marks):
            series = self._panel[row]
            if digest(series) == mark.digest or (
                self._ids_hold and _is_within(_ROUNDED, mark, series)
            ):
                yield mark, _at(row)

    def _recut(self, marks: list[Mark]) -> Found:
        if (stretches := self.stretches) is None:
            return
        for mark in marks:
            spans = stretches.candidates(mark) if mark.stretch else []
            alike = (s for s in spans if _is_within(_SAME_STRETCH, mark, stretches.values(*s)))
            if (span := next(alike, None)) and (place := stretches.place(*span)):
                yield mark, place

    def _renamed(self, marks: list[Mark]) -> Found:
        taken = set(self._key_of_row)
        for mark in marks:
            if copies := self._rows_by_digest.get(mark.digest):
                taken.add(row := next((row for row in copies if row not in taken), copies[0]))
                yield mark, _at(row)

    def _rounded(self, marks: list[Mark]) -> Found:
        marks = [mark for mark in marks if mark.signature]
        if not marks or self._ids_hold or len(self._panel) > _MAX_SEARCHED:
            return
        rows, signatures = self._all_signatures
        for part in row_chunks(len(marks), signatures.numbers.size):
            distance = Signatures([marks[at].signature for at in part]).distance(signatures)
            for at, own in zip(part, np.nan_to_num(distance, nan=np.inf), strict=True):
                if own.min() <= _ROUNDED:
                    yield marks[at], _at(int(rows[own.argmin()]))

    def _corrected(self, marks: list[Mark]) -> Found:
        """The namesake must stand out, or in data of one shape any series would pass for it."""
        for mark, row in self._namesakes(marks) if self._ids_hold else ():
            is_another = row in self._key_of_row or digest(self._panel[row]) in self._witnessed
            if not mark.signature or is_another:
                continue
            (logged, now), (rows, others) = _both(mark, self._panel[row]), self._rivals
            shapes, orders = logged.shape_distance(others)[0], logged.disorder(others)[0]
            is_near = logged.shape_distance(now) <= shapes[rows != row].min(initial=_CORRECTED)
            if is_near or logged.disorder(now) < orders[rows != row].min(initial=_DISORDER):
                yield mark, _at(row)

    @cached_property
    def _rivals(self) -> tuple[np.ndarray, Signatures]:
        return self._signatures(int(self.usable.sum()) // _JURY + 1)

    @cached_property
    def _rows_by_id(self) -> dict[str, int]:
        return {str(name): row for row, name in enumerate(self._ids)}

    @cached_property
    def _rows_by_digest(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row in np.flatnonzero(self.usable).tolist():
            rows[digest(self._panel[row])].append(row)
        return rows

    @cached_property
    def _all_signatures(self) -> tuple[np.ndarray, Signatures]:
        return self._signatures(1)

    def _signatures(self, stride: int) -> tuple[np.ndarray, Signatures]:
        rows = np.flatnonzero(self.usable)[::stride]
        return rows, Signatures([signature(self._panel[row]) for row in rows.tolist()])


def _at(row: int) -> Place:
    return Place(row, (row,))


def _rounding(series: list[np.ndarray], spreads: np.ndarray) -> np.ndarray:
    """How far rounding to the finest step between their values may have moved each series."""
    gaps = np.concatenate([np.diff(np.unique(one)) for one in series])
    step = np.nanmin(gaps, initial=np.inf)
    return (step / 2 / spreads.clip(np.finfo(float).tiny)).clip(_ROUNDED, _COARSELY_ROUNDED)


def _both(mark: Mark, series: np.ndarray) -> tuple[Signatures, Signatures]:
    return Signatures([mark.signature]), Signatures([signature(series)])


def _is_within(distance: float, mark: Mark, series: np.ndarray) -> bool:
    if not mark.signature:
        return False
    logged, now = _both(mark, series)
    return bool(logged.distance(now) <= distance)
