"""The SQLite file: its schema, and what happens to a damaged one."""

import itertools
import os
import sqlite3
from pathlib import Path

from forepeak.api.errors import InputError

FILE_NAME = "forepeak.db"

# Format N is what the first N of these make. A released one never changes: add another.
SCHEMA = [
    """
    CREATE TABLE records (
        seq INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL,
        time TEXT NOT NULL,
        event TEXT NOT NULL,
        kind TEXT,
        priority TEXT,
        mmsi INTEGER,
        body BLOB NOT NULL,
        sent_at REAL,
        receipt INTEGER,
        -- The order of sending: alarms, routine records, then what a restored shore has asked for again.
        turn INTEGER AS (
            CASE WHEN receipt IS NOT NULL THEN 2
            WHEN priority IN ('alarm', 'emergency') AND event != 'shadow' THEN 0 ELSE 1 END
        )
    );
    CREATE INDEX outbox ON records (turn, seq) WHERE sent_at IS NULL;
    CREATE INDEX records_by_time ON records (time);
    CREATE TABLE state (name TEXT PRIMARY KEY, value BLOB NOT NULL);
    """,
]


def connect(state_dir: Path) -> sqlite3.Connection:
    """Open the database, creating or migrating it. `with connection:` is a transaction that survives a power cut."""
    state_dir.mkdir(parents=True, exist_ok=True, mode=0o750)
    connection = sqlite3.connect(state_dir / FILE_NAME, timeout=2)
    try:
        version = _format_of(connection, state_dir)
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -500")
        connection.execute("PRAGMA journal_size_limit = 4194304")
        for number, script in enumerate(SCHEMA[version:], version + 1):
            connection.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number}; COMMIT")
    except BaseException:
        connection.close()
        raise
    return connection


def connect_to_read(state_dir: Path) -> sqlite3.Connection:
    path = state_dir.resolve() / FILE_NAME
    try:
        connection = sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)
        _format_of(connection, state_dir)
    except sqlite3.Error as error:
        if state_dir.is_dir() and not os.access(state_dir, os.X_OK):
            raise InputError(f"no permission for {state_dir}: join the group forepeak") from error
        raise InputError(f"no readable log at {path} ({error}); name the daemon's folder with --state-dir") from error
    return connection


def _format_of(connection: sqlite3.Connection, state_dir: Path) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > len(SCHEMA):
        raise InputError(f"{state_dir / FILE_NAME} has format {version}, from a newer Forepeak than this one")
    return version


def is_damage(error: Exception) -> bool:
    """Whether the file is at fault, as opposed to a disk that is full or read-only."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def aside(state_dir: Path, name: str) -> Path:
    """An unused path to keep something damaged at."""
    folder = state_dir / "damaged"
    folder.mkdir(exist_ok=True)
    return next(path for number in itertools.count(1) if not (path := folder / f"{number}-{name}").exists())


def set_aside(state_dir: Path) -> Path:
    """Move the database and its journal out of the way."""
    kept = aside(state_dir, FILE_NAME)
    for suffix in ("-wal", "-shm", ""):
        if (path := state_dir / f"{FILE_NAME}{suffix}").exists():
            path.rename(f"{kept}{suffix}")
    return kept
