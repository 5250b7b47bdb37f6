"""The records of the log that the shore has not confirmed, and what the link remembers across restarts."""

import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from forepeak.api.findings import Record

ALARMS, ROUTINE, REFILL = 0, 1, 2
"""The values of the log's column `turn`: the order in which records leave."""
ROWS_PER_WRITE = 1000
"""Large changes are made in steps, so that the watch never waits long to store an alert."""

_STATE_NAME = "uplink"
_KEPT_DAYS = 62


class Waiting(NamedTuple):
    seq: int
    turn: int
    body: bytes


class Backlog(NamedTuple):
    records: int
    alarms: int


class Ledger(msgspec.Struct):
    format: int = 1
    receipt: int = 0
    contact_utc: float | None = None
    spent: dict[int, int] = {}
    """Bytes by UTC day. A clock that steps away and back finds its day as it left it."""

    def charge(self, day: int, wire_bytes: int) -> None:
        self.spent[day] = self.spent.pop(day, 0) + wire_bytes
        self.spent = dict(list(self.spent.items())[-_KEPT_DAYS:])

    def spent_in_30_days(self, today: int) -> int:
        return sum(self.spent.get(today - ago, 0) for ago in range(30))


class Outbox:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def backlog(self) -> Backlog:
        query = "SELECT count(*), total(turn = ?) FROM records WHERE sent_at IS NULL"
        records, alarms = self._db.execute(query, (ALARMS,)).fetchone()
        return Backlog(records, int(alarms))

    def holds(self, record: Record) -> bool:
        query = "SELECT 1 FROM records WHERE time = ? AND id = ?"
        return self._db.execute(query, (record["time"], record.get("id"))).fetchone() is not None

    def newest_summary(self) -> tuple[int, str] | None:
        """Its place in the log and its id."""
        query = "SELECT seq, id FROM records WHERE event = 'summary' ORDER BY seq DESC LIMIT 1"
        found: tuple[int, str] | None = self._db.execute(query).fetchone()
        return found

    def next_records(self, most_bytes: int, most_records: int) -> list[Waiting]:
        """Alarms, newest first; the latest summary, which tells the shore how things stand now; then the oldest."""
        newest_seq, _ = self.newest_summary() or (-1, "")
        turns = [
            (f"turn = {ALARMS}", "seq DESC"),
            (f"seq = {newest_seq}", "seq"),
            (f"turn > {ALARMS} AND seq != {newest_seq}", "turn, seq"),
        ]
        records: list[Waiting] = []
        for condition, order in turns:
            query = f"SELECT seq, turn, CAST(body AS BLOB) FROM records WHERE sent_at IS NULL AND {condition}"
            for row in self._db.execute(f"{query} ORDER BY {order} LIMIT ?", (most_records - len(records),)):
                most_bytes -= len(row[2])
                if most_bytes < 0 and records:
                    return records
                records.append(Waiting(*row))
        return records

    def ledger(self) -> Ledger:
        """A damaged one is started afresh, since that costs at most a day's budget and not sending costs more."""
        row = self._db.execute("SELECT value FROM state WHERE name = ?", (_STATE_NAME,)).fetchone()
        try:
            return msgspec.json.decode(row[0], type=Ledger) if row else Ledger()
        except msgspec.DecodeError:
            return Ledger()

    def save(self, ledger: Ledger, confirmed: Sequence[Waiting] = ()) -> None:
        """Store the ledger, and with it mark records as sent under its receipt."""
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            self._db.execute(
                "REPLACE INTO state (name, value) VALUES (?, ?)", (_STATE_NAME, msgspec.json.encode(ledger))
            )
            self._db.executemany(
                "UPDATE records SET sent_at = ?, receipt = ? WHERE seq = ?",
                [(ledger.contact_utc, ledger.receipt, record.seq) for record in confirmed],
            )

    def requeue(self, after_receipt: int) -> int:
        """Put back what was confirmed after a receipt. It leaves last, and the shore keeps no record twice."""
        query = "SELECT seq FROM records WHERE sent_at IS NOT NULL AND receipt > ?"
        rows = self._db.execute(query, (after_receipt,)).fetchall()
        for start in range(0, len(rows), ROWS_PER_WRITE):
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                step = rows[start : start + ROWS_PER_WRITE]
                self._db.executemany("UPDATE records SET sent_at = NULL WHERE seq = ?", step)
        return len(rows)
