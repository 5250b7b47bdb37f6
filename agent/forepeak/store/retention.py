"""Keeps the log under its cap. Age is told by the order of writing, since the clock can be wrong by years."""

import sqlite3
from typing import NamedTuple

import msgspec

from forepeak.api.findings import iso_time
from forepeak.store.log import Log

ROWS_PER_STEP = 100
TRIM_TO = 0.95
"""Going a little below the cap makes gaps few and large."""

_ROUTINE = "(priority IS NULL OR priority NOT IN ('alarm', 'emergency') OR event = 'shadow')"
_FIRST_TO_GO = (f"sent_at IS NOT NULL AND {_ROUTINE}", "sent_at IS NOT NULL", _ROUTINE, "true")


class _Row(NamedTuple):
    seq: int
    time: str
    sent_at: float | None


def trim(connection: sqlite3.Connection, cap_bytes: float, now_utc: float) -> None:
    """Over the cap, delete the oldest of what is safe ashore, then of what is routine, and alarms last.

    Nothing is deleted below the cap. What the shore will now never get is told in a record with the event "gap".
    """
    if _log_bytes(connection) <= cap_bytes:
        return
    for condition in _FIRST_TO_GO:
        after_seq: int | None = 0
        while after_seq is not None and _log_bytes(connection) > cap_bytes * TRIM_TO:
            after_seq = _delete_oldest(connection, condition, after_seq, now_utc)


def _log_bytes(connection: sqlite3.Connection) -> int:
    """Without the analysers' states: they have bounds of their own, and must not push the records out."""
    pages, free_pages, page_bytes, state_bytes = connection.execute(
        "SELECT *, (SELECT total(length(value)) FROM state)"
        " FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
    ).fetchone()
    return int((pages - free_pages) * page_bytes - state_bytes)


def _delete_oldest(connection: sqlite3.Connection, condition: str, after_seq: int, now_utc: float) -> int | None:
    """One step, in one transaction with its record of the gap. Returns how far it got, or None at the end."""
    columns = ", ".join(_Row._fields)
    query = f"SELECT {columns} FROM records WHERE seq > ? AND {condition} AND (event != 'gap' OR sent_at IS NOT NULL)"
    rows = [_Row(*row) for row in connection.execute(f"{query} ORDER BY seq LIMIT ?", (after_seq, ROWS_PER_STEP))]
    lost = [row for row in rows if row.sent_at is None]
    with connection:
        connection.executemany("DELETE FROM records WHERE seq = ?", [(row.seq,) for row in rows])
        if lost:
            _record_gap(connection, lost, now_utc)
    return rows[-1].seq if rows else None


def _record_gap(connection: sqlite3.Connection, lost: list[_Row], now_utc: float) -> None:
    """Takes in a gap that is still waiting, so that a ship with no link keeps only one."""
    records, times = len(lost), [row.time for row in lost]
    earlier = "DELETE FROM records WHERE sent_at IS NULL AND turn = 1 AND event = 'gap' RETURNING body"
    for (body,) in connection.execute(earlier).fetchall():
        gap = msgspec.json.decode(body)
        records, times = records + gap["records"], [*times, gap["since"], gap["until"]]
    since, until = min(times), max(times)
    text = f"The log was full: {records:,} unsent records from {since[:10]} to {until[:10]} were dropped"
    gap = {"event": "gap", "time": iso_time(now_utc), "records": records, "since": since, "until": until, "text": text}
    Log(connection).append([gap])
