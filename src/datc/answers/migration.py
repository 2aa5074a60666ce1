"""The tables of the answer log, and the way from each older format to them."""

import json
import sqlite3

from datc.answers.standing import first_identity, identity_for
from datc.data.series import AS_IN_0_3

FORMAT_VERSION = 3
APPLICATION_ID = int.from_bytes(b"DATC")
_SCHEMA = (
    """CREATE TABLE events (
        number INTEGER PRIMARY KEY,
        token TEXT NOT NULL,
        kind TEXT NOT NULL,
        who TEXT NOT NULL,
        series TEXT NOT NULL,
        details TEXT NOT NULL,
        time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ'))
    )""",
    "CREATE INDEX events_by_token ON events (token)",
    """CREATE TABLE series (
        key TEXT PRIMARY KEY,
        id TEXT NOT NULL,
        signature TEXT NOT NULL DEFAULT '',
        stretch TEXT NOT NULL DEFAULT ''
    )""",
    "CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    f"PRAGMA application_id = {APPLICATION_ID}",
)
_CARRIED = """CREATE TABLE carried (
    position INTEGER PRIMARY KEY,
    type TEXT NOT NULL,
    channels INTEGER NOT NULL,
    data BLOB NOT NULL
)"""
KNOWN_GROUPS, HERITAGE = "known groups", "heritage"  # notes that a log cannot do without
EARLIER_MODEL = "start_from"  # in format 2, a path in place of the heritage
_SAME = {"same": True, "different": False, "unsure": None}


def upgrade(db: sqlite3.Connection, version: int) -> None:
    """Bring a log of this format to the present one. An empty file has format 0.

    Some files are read otherwise since format 3, and the answers are about the series as they were.
    """
    if version in (0, 1):
        for statement in _SCHEMA:
            db.execute(statement)
    if version == 1:
        _migrate_from_1(db)
    if version in (1, 2):
        db.execute("INSERT OR IGNORE INTO notes VALUES ('reading', '{}')")
        db.execute(
            "UPDATE notes SET value = json_set(value, '$.like', json(?)) WHERE name = 'reading'",
            [json.dumps(AS_IN_0_3)],
        )
    if version == 2:
        _note_known_groups(db)
    if version < FORMAT_VERSION:
        db.execute(_CARRIED)
        db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _note_known_groups(db: sqlite3.Connection) -> None:
    """In format 2, known labels were in the group that their name opens, whoever has it now."""
    said = [json.loads(details) for (details,) in db.execute("SELECT details FROM events")]
    groups = {one.get(field) for one in said for field in ("group", "other")}
    ties = {one["name"]: first_identity(one["name"]) for one in said if one.get("name")}
    ties = {name: group for name, group in ties.items() if group in groups}
    db.execute("INSERT INTO notes VALUES (?, ?)", (KNOWN_GROUPS, json.dumps(ties)))


def _migrate_from_1(db: sqlite3.Connection) -> None:
    """Format 1 had pair answers only, did not say who gave them, and tied a name to one series."""
    entries = db.execute(
        "SELECT number, a_key, b_key, verdict, certain, time FROM entries ORDER BY number"
    ).fetchall()
    names = db.execute("SELECT key, name FROM names ORDER BY rowid").fetchall()
    # Names first, as they have no time, so that undo still takes back the last answer.
    for key, name in names:
        group = identity_for(key)
        details = json.dumps({"group": group, "name": name})
        db.execute(
            "INSERT INTO events (token, kind, who, series, details) VALUES (?, ?, ?, ?, ?)",
            (f"1.{group}{identity_for(name)}", "name", "unknown", json.dumps([key]), details),
        )
    for number, a, b, verdict, certain, time in entries:
        kind, said = "retract", {}
        if verdict in _SAME:
            kind, said = "pair", {"same": _SAME[verdict], "certain": bool(certain)}
        db.execute(
            "INSERT INTO events VALUES (NULL, ?, ?, 'unknown', ?, ?, ?)",
            (f"1.{number}", kind, json.dumps([a, b]), json.dumps(said), time),
        )
    for source in (
        "a_key, a_id FROM entries",
        "b_key, b_id FROM entries",
        "key, '' FROM names",
        "key, '' FROM witnesses",
    ):
        db.execute(f"INSERT OR IGNORE INTO series (key, id) SELECT {source}")
    for table in "entries", "names", "witnesses":
        db.execute(f"DROP TABLE {table}")
