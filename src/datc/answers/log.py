"""The answer log: an append-only SQLite file that several processes may share."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from datc.answers.sheet import WORDS, write_sheet

FORMAT_VERSION = 1
RETRACTED = "retracted"
VERDICTS = {word: same for same, word in WORDS.items()}
_APPLICATION_ID = int.from_bytes(b"DATC")
_SCHEMA = (
    """CREATE TABLE entries (
        number INTEGER PRIMARY KEY,
        a_key TEXT NOT NULL, b_key TEXT NOT NULL,
        a_id TEXT NOT NULL, b_id TEXT NOT NULL,
        verdict TEXT NOT NULL CHECK (verdict IN ('same', 'different', 'unsure', 'retracted')),
        certain INTEGER NOT NULL,
        time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ'))
    )""",
    "CREATE TABLE witnesses (key TEXT PRIMARY KEY) WITHOUT ROWID",
    "CREATE TABLE names (key TEXT PRIMARY KEY, name TEXT NOT NULL)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
)


class Entry(NamedTuple):
    """One line of the log. A later entry for the same pair takes its place."""

    a_key: str
    b_key: str
    a_id: str
    b_id: str
    verdict: str
    certain: bool = False


class AnswerLog:
    """A file of answers, in which a series is known by a hash of its values.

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
        """The answers that stand, in the order given."""
        standing: dict[frozenset[str], Entry] = {}
        for entry in self.entries():
            standing[frozenset(entry[:2])] = entry
            if entry.verdict == RETRACTED:
                del standing[frozenset(entry[:2])]
        return list(standing.values())

    def to_csv(self, path: str | os.PathLike) -> None:
        """Export the answers that stand; `Interview.import_answers` reads them back."""
        self.refuse_as_output(path)
        write_sheet(path, self.answers())

    def refuse_as_output(self, path: str | os.PathLike) -> None:
        if Path(path).resolve() == self.path.resolve():
            raise ValueError(f"{path} is the answer log itself. Export to another file.")

    def entries(self, start: int = 0) -> list[Entry]:
        """Every entry from the given position on, corrections and retractions included."""
        with self._transaction() as db:
            rows = db.execute("SELECT * FROM entries WHERE number > ? ORDER BY number", (start,))
            return [Entry._make([*row[1:6], bool(row[6])]) for row in rows]

    def append(self, entries: Iterable[Entry]) -> None:
        """Commit the entries, all or none."""
        with self._transaction(write=True) as db:
            db.executemany(
                "INSERT INTO entries (a_key, b_key, a_id, b_id, verdict, certain) "
                "VALUES (?, ?, ?, ?, ?, ?)",
                entries,
            )

    def names(self) -> list[tuple[str, str]]:
        """Group names, each tied to the key of one member, oldest first."""
        with self._transaction() as db:
            return db.execute("SELECT key, name FROM names ORDER BY rowid").fetchall()

    def put_name(self, key: str, name: str) -> None:
        with self._transaction(write=True) as db:
            db.execute("INSERT OR REPLACE INTO names VALUES (?, ?)", (key, name))

    def attach(self, keys: dict[str, int]) -> None:
        """Create the log, or check that it is about these series. Either way, try a write."""
        with self._transaction(write=True, create=True) as db:
            query = "SELECT a_key FROM entries UNION SELECT b_key FROM entries"
            asked = [key for (key,) in db.execute(query)]
            seen = asked + [key for (key,) in db.execute("SELECT key FROM witnesses")]
            if asked and not any(key in keys for key in seen):
                raise ValueError(
                    f"The answer log {self.path} is about other data: none of its series is in "
                    "X. It was left as it is. Name another log."
                )
            if not asked:
                db.execute("DELETE FROM witnesses")
            # With these, a fold that holds none of the series asked about is still recognised.
            witnesses = list(keys)[:: len(keys) // 1000 + 1]
            db.executemany("INSERT OR IGNORE INTO witnesses VALUES (?)", zip(witnesses))
            db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    @contextmanager
    def _transaction(
        self, write: bool = False, create: bool = False
    ) -> Iterator[sqlite3.Connection]:
        address = f"{self.path.as_uri()}?mode={'rwc' if create else 'rw'}"
        try:
            with closing(sqlite3.connect(address, 60, isolation_level=None, uri=True)) as db:
                db.execute("PRAGMA synchronous = EXTRA")
                db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                self._check_format(db, create)
                yield db
                db.execute("COMMIT")
        except sqlite3.OperationalError as error:
            raise OSError(
                f"Cannot use the answer log {self.path}: {error}. Check that its folder exists, "
                "is writable and has free space. The answers saved so far are unharmed."
            ) from error
        except sqlite3.DatabaseError as error:
            raise ValueError(
                f"{self.path} is not a datc answer log, or is damaged ({error}). Name another file."
            ) from error

    def _check_format(self, db: sqlite3.Connection, create: bool) -> None:
        (application,) = db.execute("PRAGMA application_id").fetchone()
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if create and not application and not db.execute("SELECT 1 FROM sqlite_master").fetchone():
            for statement in _SCHEMA:
                db.execute(statement)
        elif application != _APPLICATION_ID:
            raise ValueError(f"{self.path} is not a datc answer log. Name another file.")
        elif version > FORMAT_VERSION:
            raise ValueError(
                f"The answer log {self.path} has format {version}, and this datc reads up to "
                f"{FORMAT_VERSION}. Upgrade datc."
            )
