"""The answer log: an append-only SQLite file that several processes may share."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from datc.answers.events import KINDS, LABELS, PERSON, Event, Transaction
from datc.answers.heritage import Heritage
from datc.answers.marks import Mark
from datc.answers.migration import APPLICATION_ID, EARLIER_MODEL, FORMAT_VERSION, HERITAGE, upgrade
from datc.answers.sheet import Entry, entries_of, standing_entries, write_sheet
from datc.answers.standing import Standing, in_force

_PATIENCE = 60  # seconds to wait for another process


class Bookmark(NamedTuple):
    """The last event read. Its token shows whether the file is still the same log."""

    number: int = 0
    token: str = ""


class AnswerLog:
    """A file of answers, in which a series is known by its id and a signature of its values.

    It holds a path and no connection, so it can be cloned and sent to worker processes.

    Parameters
    ----------
    path : str or path-like
    """

    def __init__(self, path: str | os.PathLike) -> None:
        self.path = Path(path).absolute()

    def __fspath__(self) -> str:
        return str(self.path)

    def answers(self) -> list[Entry]:
        """The answers to questions that stand, in the order given."""
        kinds = "pair", "group", "again", "check"
        return [entry for entry in self._standing() if entry.kind in kinds]

    def entries(self, start: int = 0) -> list[Entry]:
        """Every entry from the given position on, corrections and retractions included."""
        transactions, marks = self.transactions(), self.marks()
        events = (event for one in transactions for event in one.events)
        return [entry for event in events for entry in entries_of(event, marks.__getitem__)][start:]

    def to_csv(self, path: str | os.PathLike) -> None:
        """Export all that stands; `Interview.import_answers` reads it back."""
        write_sheet(path, self._standing())

    def reading(self) -> dict[str, Any]:
        """The keywords with which `read_series` last read the data; empty if not known."""
        return self.notes().get("reading", {}) if self.exists() else {}

    def exists(self) -> bool:
        return os.path.exists(self.path)  # unlike Path.exists, False in a closed folder too

    def began(self) -> float:
        """The time of the first event, in seconds since 1970; infinite if there is none."""
        with self._reading() as db:
            (time,) = db.execute("SELECT strftime('%s', min(time)) FROM events").fetchone()
        return float(time or "inf")

    def transactions(self) -> list[Transaction]:
        with self._reading() as db:
            return _read(db, Bookmark())[0]

    def since(self, bookmark: Bookmark) -> tuple[list[Transaction], Bookmark] | None:
        """What was added after the bookmark; None if the file is gone or was replaced."""
        if not self.exists():
            return None
        with self._reading() as db:
            query = "SELECT 1 FROM events WHERE number = ? AND token = ?"
            if bookmark.number and not db.execute(query, bookmark).fetchone():
                return None
            return _read(db, bookmark)

    def marks(self, keys: Iterable[str] | None = None) -> dict[str, Mark]:
        """Those of the given series, or of all: the witnesses too, which no event names."""
        with self._reading() as db:
            if keys is None:
                rows = db.execute("SELECT * FROM series").fetchall()
            else:
                query = "SELECT * FROM series WHERE key IN (SELECT value FROM json_each(?))"
                rows = db.execute(query, [json.dumps(list(keys))]).fetchall()
        return {row[0]: Mark(*row) for row in rows}

    def notes(self) -> dict[str, Any]:
        with self._reading() as db:
            rows = db.execute("SELECT * FROM notes WHERE name != ?", [HERITAGE])
            return {name: json.loads(value) for name, value in rows}

    def heritage(self) -> Heritage | None:
        """What the log took in from the model that it goes on from."""
        if not self.exists():
            return None
        with self._reading() as db:
            note = db.execute("SELECT value FROM notes WHERE name = ?", [HERITAGE]).fetchone()
            rows = db.execute("SELECT type, channels, data FROM carried ORDER BY position")
            try:
                series = [np.frombuffer(data, kind).reshape(n, -1).copy() for kind, n, data in rows]
                return note and Heritage.from_json(series, json.loads(note[0]))
            except (KeyError, TypeError, ValueError) as error:
                raise sqlite3.DatabaseError("its carried answers cannot be read") from error

    def put_heritage(self, heritage: Heritage) -> None:
        rows = (
            (at, one.dtype.str, len(one), one.tobytes()) for at, one in enumerate(heritage.series)
        )
        with self._writing() as db:
            db.execute("PRAGMA secure_delete = ON")
            db.execute("DELETE FROM carried")
            db.executemany("INSERT INTO carried VALUES (?, ?, ?, ?)", rows)
            note = HERITAGE, json.dumps(heritage.as_json())
            db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", note)

    def put_note(self, name: str, value: Any) -> None:
        with self._writing() as db:
            db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (name, json.dumps(value)))

    def open(self, marks: Iterable[Mark]) -> None:
        """Create the log or bring it to this format, and note these series. It always writes."""
        with self._writing() as db:
            if not db.execute("SELECT 1 FROM events").fetchone():  # it was about nothing yet
                db.execute("DELETE FROM series")
                # All but the person's choices, and the questions that others have open.
                kept = "question", HERITAGE, EARLIER_MODEL, "open"
                db.execute("DELETE FROM notes WHERE name NOT IN (?, ?, ?, ?)", kept)
            db.executemany("INSERT OR REPLACE INTO series VALUES (?, ?, ?, ?)", marks)
            db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def claims(self) -> dict[str, Any]:
        """What each interview last noted about the questions that it has open."""
        with self._reading() as db:
            return _claims(db)

    def claim(self, revise: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
        """Replace the claims by what a function makes of them, while no other process can."""
        with self._writing() as db:
            claims = json.dumps(revise(_claims(db)))
            db.execute("INSERT OR REPLACE INTO notes VALUES ('open', ?)", [claims])

    def append(self, transactions: Iterable[Transaction], marks: Iterable[Mark]) -> None:
        """Commit those that the log lacks, all or none."""
        with self._writing() as db:
            db.executemany("INSERT OR IGNORE INTO series VALUES (?, ?, ?, ?)", marks)
            for token, events in transactions:
                if not db.execute("SELECT 1 FROM events WHERE token = ?", [token]).fetchone():
                    db.executemany(
                        "INSERT INTO events (token, kind, who, series, details) "
                        "VALUES (?, ?, ?, ?, ?)",
                        [(token, *_pack(event)) for event in events],
                    )

    def _standing(self) -> list[Entry]:
        transactions = in_force(self.transactions())
        if given_by(transactions, PERSON):
            transactions = without_simulated(transactions)
        return standing_entries(Standing().after(transactions), self.marks().__getitem__)

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        if not self.exists():
            raise FileNotFoundError(f"There is no answer log {self.path}.")
        with self._connected() as db, ExitStack() as stack:
            db.execute("BEGIN")
            if (version := self._format(db)) < FORMAT_VERSION:  # reading must not change the file
                copy = stack.enter_context(closing(sqlite3.connect(":memory:")))
                db.backup(copy)
                upgrade(db := copy, version)
            yield db

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._connected() as db:
            db.execute("PRAGMA synchronous = EXTRA")
            db.execute("BEGIN IMMEDIATE")
            upgrade(db, self._format(db))
            yield db
            db.execute("COMMIT")

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        try:
            # By path, not by URI: SQLite refuses the URI of a Windows network share.
            with closing(sqlite3.connect(self.path, _PATIENCE, isolation_level=None)) as db:
                yield db
        except sqlite3.OperationalError as error:
            raise OSError(
                f"Cannot use the answer log {self.path}: {error}. Check that its folder exists, "
                "is writable and has free space. The answers saved so far are unharmed."
            ) from error
        except sqlite3.DatabaseError as error:
            raise ValueError(
                f"{self.path} is not a datc answer log, or is damaged ({error}). Name another file."
            ) from error

    def _format(self, db: sqlite3.Connection) -> int:
        """0 for a file that is still empty."""
        (application,) = db.execute("PRAGMA application_id").fetchone()
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if not application and not db.execute("SELECT 1 FROM sqlite_master").fetchone():
            return 0
        if application != APPLICATION_ID:
            raise ValueError(f"{self.path} is not a datc answer log. Name another file.")
        if version > FORMAT_VERSION:
            raise ValueError(
                f"The answer log {self.path} has format {version}, and this datc reads up to "
                f"{FORMAT_VERSION}. Upgrade datc."
            )
        return version


def given_by(transactions: Iterable[Transaction], who: str) -> bool:
    return any(event.who == who for one in transactions for event in one.events)


def without_simulated(transactions: Iterable[Transaction]) -> list[Transaction]:
    kept = ((token, tuple(e for e in events if e.who != LABELS)) for token, events in transactions)
    return [Transaction(token, events) for token, events in kept if events]


def _claims(db: sqlite3.Connection) -> dict[str, Any]:
    found = db.execute("SELECT value FROM notes WHERE name = 'open'").fetchone()
    return json.loads(found[0]) if found else {}


def _pack(event: Event) -> tuple[str, str, str, str]:
    details = {name: value for name, value in vars(event).items() if name not in ("who", "series")}
    return event.kind, event.who, json.dumps(event.series), json.dumps(details)


def _read(db: sqlite3.Connection, bookmark: Bookmark) -> tuple[list[Transaction], Bookmark]:
    query = "SELECT * FROM events WHERE number > ? ORDER BY number"
    rows = db.execute(query, [bookmark.number]).fetchall()
    transactions = [
        Transaction(token, tuple(_unpack(*row[2:6]) for row in own))
        for token, own in groupby(rows, key=lambda row: row[1])
    ]
    return transactions, Bookmark(*rows[-1][:2]) if rows else bookmark


def _unpack(kind: str, who: str, series: str, details: str) -> Event:
    try:
        return KINDS[kind](who=who, series=tuple(json.loads(series)), **json.loads(details))
    except (KeyError, TypeError, ValueError) as error:
        raise sqlite3.DatabaseError(f"a {kind!r} event cannot be read") from error
