"""The log of records. Rows that are not yet sent are the outbox, so a record and its entry there are one write."""

import itertools
import secrets
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

import msgspec

from forepeak.api.findings import PRIORITIES, Priority, Record

ALERT_EVENTS = ("raised", "escalated", "reminded", "acknowledged", "cleared")

# New for each process, so that ids stay unique after the database is restored from an old copy.
_run = secrets.token_hex(8)
_counter = itertools.count(1)


class Log:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection

    @staticmethod
    def identify(records: Iterable[Record]) -> None:
        for record in records:
            if "id" not in record:
                record["id"] = f"{_run}-{next(_counter)}"

    def append(self, records: Collection[Record], states: Mapping[str, bytes] | None = None) -> None:
        """Store records, giving each an `id`, in one transaction with the states that they led to."""
        self.identify(records)
        rows = []
        for record in records:
            columns = map(record.get, ("id", "time", "event", "kind", "priority", "mmsi"))
            rows.append((*columns, msgspec.json.encode(record)))
        with self.connection:
            self.connection.executemany(
                "INSERT INTO records (id, time, event, kind, priority, mmsi, body) VALUES (?, ?, ?, ?, ?, ?, ?)", rows
            )
            self.connection.executemany(
                "INSERT INTO state VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value",
                (states or {}).items(),
            )

    def state(self, name: str) -> bytes | None:
        row = self.connection.execute("SELECT value FROM state WHERE name = ?", (name,)).fetchone()
        return row[0] if row else None

    def forget(self, name: str) -> None:
        with self.connection:
            self.connection.execute("DELETE FROM state WHERE name = ?", (name,))

    def last_alert_number(self) -> int:
        newest = "SELECT body FROM records WHERE event = 'raised' ORDER BY seq DESC LIMIT 1"
        row = self.connection.execute(f"SELECT json_extract(CAST(({newest}) AS TEXT), '$.alert')").fetchone()
        return row[0] or 0

    def search(
        self,
        events: Sequence[str] = ALERT_EVENTS,
        *,
        since: str | None = None,
        until: str | None = None,
        kind: str | None = None,
        priority: Priority | None = None,
        mmsi: int | None = None,
        number: int | None = None,
        last: int | None = None,
    ) -> Iterator[bytes]:
        """JSON lines in time order. A kind takes in its dotted sub-kinds, and a priority those above it."""
        as_pressing = PRIORITIES[PRIORITIES.index(priority) :] if priority else None
        filters = {
            "event IN (SELECT value FROM json_each(?))": msgspec.json.encode(events).decode(),
            "time >= ?": since,
            "time < ?": until,
            "instr(kind || '.', ? || '.') = 1": kind,
            "priority IN (SELECT value FROM json_each(?))": as_pressing and msgspec.json.encode(as_pressing).decode(),
            "mmsi = ?": mmsi,
            "json_extract(CAST(body AS TEXT), '$.alert') = ?": number,
        }
        given = {condition: value for condition, value in filters.items() if value is not None}
        rows = f"SELECT time, seq, body FROM records WHERE {' AND '.join(given)}"
        if last is not None:
            rows = f"SELECT * FROM ({rows} ORDER BY time DESC, seq DESC LIMIT {last:d})"
        return (body for _, _, body in self.connection.execute(f"{rows} ORDER BY time, seq", list(given.values())))
