"""All that was said about one data set, held in one place and kept in step with a log."""

import os
import secrets
import warnings
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from datc._support.wording import counted
from datc.answers import events
from datc.answers.events import LABELS, MODEL, PERSON, Event, Transaction
from datc.answers.heritage import Heritage
from datc.answers.log import AnswerLog, Bookmark, given_by, without_simulated
from datc.answers.marks import Mark
from datc.answers.migration import KNOWN_GROUPS
from datc.answers.places import Places
from datc.answers.standing import Standing, in_force
from datc.data.panel import Panel

_WITNESSES = 1000


class Record:
    """The events about one data set. A change reaches the log before it shows here.

    `standing` is by rows, and a new object after each change.
    """

    def __init__(self, panel: Panel, ids: pd.Index, who: str, annotator: str = "") -> None:
        self.places, self.standing = Places(panel, ids), Standing()
        self.author, self.annotator = secrets.token_hex(6), annotator
        self.log: AnswerLog | None = None
        self.version = self.own_version = self.n_unplaced = 0
        self._panel, self.ids, self._who = panel, ids, who
        self._bookmark = Bookmark()
        self._transactions: dict[str, Transaction] = {}  # by keys, the undone ones too
        self._inherited: set[str] = set()  # tokens from before this record was opened
        self._logged_keys: dict[frozenset, dict[int, str]] = {}  # of the answers, by their rows
        self._known: list[Event] = []
        self._known_groups: dict[str, str] = {}  # the identity for each name of a known label
        self.heritage: Heritage | None = None
        self._earlier = Standing()  # what it says, by rows
        self.carried_rows: list[int] = []  # of its series, in order
        self.unfamiliar_rows: list[int] = []  # to the model that it is from
        self._limit: int | None = None
        self._n_simulated = self._n_over_limit = 0  # that are left aside
        self._notes: dict[str, Any] = {}

    @property
    def who(self) -> str:
        return self._who

    @who.setter
    def who(self, who: str) -> None:
        if who != self._who:
            self._who = who
            self._refold()

    def attach(
        self, path: str | os.PathLike, may_be_a_fold: bool = False, limit: int | None = None
    ) -> None:
        """Keep the events in this log, and go on from those in it, up to `limit` answers."""
        log = AnswerLog(path)
        logged = log.transactions() if log.exists() else []
        if self._who == LABELS and without_simulated(logged):
            warnings.warn(
                f'oracle="labels" only simulates answers, so those in {log.path} are neither used '
                "nor added to. Set oracle=None to use them.",
                stacklevel=2,
            )
            return
        self._limit, self._inherited = limit, {one.token for one in logged}
        self.places.ids_may_shift = may_be_a_fold
        heritage = log.heritage()
        self._open(log, logged, may_be_a_fold)
        if heritage and all(len(one) == self._panel.n_channels for one in heritage.series):
            self._place(heritage)
            self._refold()
        if notice := self.notice():
            warnings.warn(notice, stacklevel=2)

    def keep_in(self, path: str | os.PathLike) -> None:
        """Start a new log with the events so far."""
        version = self.version
        self._open(AnswerLog(path), [], False)
        self.version = version  # nothing that stands has changed

    def know(self, known: list[Event]) -> None:
        """Take in what was declared beforehand, by rows. It is not logged."""
        self._known = known
        self._refold()

    def known_groups(self, names: list[str]) -> list[str]:
        """The group of each known label. The log notes it, so that no later name can change it."""
        if new := {name: self.standing.declared(name) for name in {*names} - {*self._known_groups}}:
            self._known_groups |= new
            if self.log:
                self.log.put_note(KNOWN_GROUPS, self._known_groups)
        return [self._known_groups[name] for name in names]

    @property
    def is_blank(self) -> bool:
        return not self._transactions

    def inherit(self, heritage: Heritage) -> None:
        """Go on from an earlier model's groups and answers, and keep them in the log."""
        if self.log:
            self.log.put_heritage(heritage)
        self._place(heritage)
        self._refold()

    @property
    def n_known(self) -> int:
        return len(self._earlier.knowing(self._known).answers)

    def notice(self) -> str | None:
        """What must be said about answers that are in the log but do not count."""
        said = []
        if self.n_unplaced:
            said.append(
                f"{counted(self.n_unplaced, 'answer')} in the log cannot be placed in these data: "
                "the series are missing, or have changed too much. The log keeps them."
            )
        if self._n_over_limit:
            said.append(
                f"Left aside: {counted(self._n_over_limit, 'answer')} in the log beyond the "
                "budget, to which a clone keeps so that a search compares like with like."
            )
        if self._n_simulated:
            said.append(f"Left aside: {counted(self._n_simulated, 'simulated answer')} in the log.")
        return " ".join(said) or None

    def catch_up(self) -> None:
        """Read what this or another process has added to the log."""
        if self.log is None:
            return
        if (news := self.log.since(self._bookmark)) is None:
            self._open(self.log, self.log.transactions() if self.log.exists() else [], False)
            warnings.warn(
                f"The answer log {self.log.path} was replaced or removed. The answers that it "
                "lacked were written to it again.",
                stacklevel=2,
            )
            return
        if unknown := [key for key in _keys(news[0]) if key not in self.places.marks]:
            self.places.look_for(self.log.marks(unknown).values())
        self._bookmark = news[1]
        self._take(news[0])

    def put(self, *said: Event, are_signed: bool = False) -> None:
        """Record events, all or none. Their series are rows, or keys that are placed already.

        They are this record's annotator's, unless they `are_signed` already.
        """
        if not said:
            return
        self.catch_up()
        if not are_signed:
            said = tuple(replace(event, annotator=self.annotator) for event in said)
        keyed = tuple(self._keyed(event) for event in said)
        self.add([Transaction(f"{self.author}.{len(self._transactions)}", keyed)])

    def add(self, transactions: list[Transaction]) -> None:
        """Record those that are new, all or none. Their keys have been looked for."""
        if self.log is None:
            self._take([one for one in transactions if one.token not in self._transactions])
        else:
            self.log.append(transactions, [self.places.marks[key] for key in _keys(transactions)])
            self.catch_up()

    def transaction(self, token: str) -> Transaction | None:
        return self._transactions.get(token)

    def unprompted(self) -> Standing:
        """What stands, without what was declared beforehand."""
        return Standing().after(map(self._placed, self._counted()))

    def last(self) -> Transaction | None:
        """What undo takes back, by rows: this record's own, or its annotator's earlier ones."""
        busy = {one.author for t, one in self._transactions.items() if t not in self._inherited}
        for one in map(self._placed, reversed(self._counted())):
            is_mine = all(event.annotator == self.annotator for event in one.events)
            is_open = one.author == self.author or (is_mine and one.author not in busy)
            if is_open and any(event.who != MODEL for event in one.events):
                return one
        return None

    def notes(self) -> dict[str, Any]:
        return dict(self._notes)

    def put_note(self, name: str, value: Any) -> None:
        """Keep something that can be done without, so a failure to write it is no error."""
        if self._notes.get(name) != value:
            self._notes[name] = value
            if self.log:
                with suppress(OSError):
                    self.log.put_note(name, value)

    def _open(self, log: AnswerLog, logged: list[Transaction], may_be_a_fold: bool) -> None:
        marks = log.marks() if logged else {}
        named, places = [marks[key] for key in _keys(logged) if key in marks], self.places
        places.look_for(named, list(marks.values()))
        if named and not places.recognises(named):
            places.look_for(marks.values())
            if not places.recognises(marks.values()) and not may_be_a_fold:
                raise ValueError(
                    f"The answer log {log.path} is about other data: none of its series is in "
                    "X. It was left as it is. Name another log. To go on from its answers with "
                    "new data, start from the model that they gave (start_from= / --from)."
                )
        # With these, a part of the data that holds no series of an answer is still recognised.
        usable = np.flatnonzero(self._panel.usable)
        for row in usable[:: len(usable) // _WITNESSES + 1].tolist():
            places.key(row)
        log.open(places.marks.values())
        if self._transactions:
            log.append(self._transactions.values(), places.marks.values())
        self.log, self._bookmark, self._transactions = log, Bookmark(), {}
        self._notes = log.notes()
        if self.heritage and log.heritage() is None:
            log.put_heritage(self.heritage)
        if not self._known_groups.keys() <= (noted := self._notes.get(KNOWN_GROUPS, {})).keys():
            log.put_note(KNOWN_GROUPS, noted | self._known_groups)
        self._known_groups = noted | self._known_groups
        if self._panel.data is not None:
            self.put_note("reading", self._panel.data.reading)
        self._refold()
        self.catch_up()

    def _place(self, heritage: Heritage) -> None:
        def rows_of(marks: list[Mark]) -> tuple[int, ...]:
            self.places.look_for(marks)
            return tuple(row for mark in marks for row in self._rows(mark.key))

        rows = self.carried_rows = self.places.carry(heritage.series, heritage.ids)
        said = [replace(one, series=tuple(rows[at] for at in one.series)) for one in heritage.said]
        self._earlier = Standing().inheriting(
            [*said, events.Exclude(series=rows_of(heritage.junk))]
        )
        self.heritage, self.unfamiliar_rows = heritage, sorted({*rows_of(heritage.unfamiliar)})

    def _take(self, transactions: list[Transaction]) -> None:
        if not transactions:
            return
        self._transactions |= {one.token: one for one in transactions}
        self.own_version += any(
            one.author == self.author or isinstance(one.events[-1], events.Undo | events.Merge)
            for one in transactions
        )
        mine = all(one.author == self.author for one in transactions)
        undoes = any(isinstance(one.events[0], events.Undo) for one in transactions)
        if mine and not undoes and given_by(transactions, LABELS) == (self._who == LABELS):
            self.standing = self.standing.after(map(self._placed, transactions))
            self.version += 1
        else:
            self._refold()

    def _counted(self) -> list[Transaction]:
        """Simulated answers count only among themselves, or where no person has answered."""
        transactions = in_force(self._transactions.values())
        if self._who == LABELS:
            return [one for one in transactions if one.author == self.author]
        if self._who == PERSON or given_by(transactions, PERSON):
            return without_simulated(transactions)
        return transactions

    def _refold(self) -> None:
        transactions = self._counted()
        standing = self._earlier.knowing(self._known).after(map(self._placed, transactions))
        by_keys = Standing().after(transactions)
        lost = [key for key in [*by_keys.assigned, *by_keys.excluded] if not self._rows(key)]
        self.n_unplaced = max(len(by_keys.asked) - len(standing.asked), 0) + len(lost)
        if self._who != LABELS:
            n_logged = len(Standing().after(in_force(self._transactions.values())).asked)
            self._n_simulated = n_logged - len(by_keys.asked)
        self.standing = standing if self._limit is None else standing.limited_to(self._limit)
        self._n_over_limit = len(standing.asked) - len(self.standing.asked)
        self.version += 1

    def _rows(self, key: str) -> tuple[int, ...]:
        return place.rows if (place := self.places.found.get(key)) else ()

    def _placed(self, transaction: Transaction) -> Transaction:
        """By rows, and without the answers that have no place."""
        placed = []
        for event in transaction.events:
            rows: list[Any]
            if isinstance(event, events.Pair | events.Group | events.Retract):
                places = map(self.places.found.get, event.series)
                rows = [place and place.row for place in places]
                if None in rows or len(set(rows)) < len(rows):
                    continue
                self._logged_keys[frozenset(rows)] = dict(zip(rows, event.series, strict=True))
            else:
                rows = list(dict.fromkeys(row for key in event.series for row in self._rows(key)))
            placed.append(replace(event, series=tuple(rows)))
        return Transaction(transaction.token, tuple(placed))

    def _keyed(self, event: Event) -> Event:
        # A changed answer must name the series as the first did, though windows were cut anew.
        is_change = isinstance(event, events.Pair | events.Group | events.Retract)
        is_change = is_change and bool(self.standing.answers_about(event.series))
        logged = self._logged_keys[frozenset(event.series)] if is_change else {}
        keys = (
            one if isinstance(one, str) else logged.get(one) or self.places.key(one)
            for one in event.series
        )
        return replace(event, series=tuple(keys), who=event.who or self._who)


def _keys(transactions: Iterable[Transaction]) -> list[str]:
    named = (key for one in transactions for event in one.events for key in event.series)
    return list(dict.fromkeys(named))
