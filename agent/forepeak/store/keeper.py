"""Keeps the log and the saved state through a disk that is full, read-only or damaged. The watch never waits on it."""

import contextlib
import fcntl
import math
import os
import sqlite3
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from forepeak.api.errors import InputError
from forepeak.api.findings import Finding, Record
from forepeak.store import database
from forepeak.store.log import Log
from forepeak.store.retention import trim

RETRY_S = 5.0
MAX_UNSTORED = 10_000
"""So many records wait in memory for the disk to come back."""
NOTICE_HOLD_S = 3600.0

T = TypeVar("T")


class Keeper:
    def __init__(self, state_dir: Path) -> None:
        self.state_dir = state_dir
        self.fault: str | None = None
        self._notices: list[Finding] = []
        self._log: Log | None = None
        self._retry_at = -math.inf
        self._unstored: deque[Record] = deque(maxlen=MAX_UNSTORED)
        self._unsaved: dict[str, bytes] = {}
        self._lock: int | None = None

    def store(self, records: list[Record], states: dict[str, bytes]) -> None:
        Log.identify(records)
        self._unstored += records
        self._unsaved |= states
        if self._unstored or self._unsaved:
            self._attempt(self._append)

    def state(self, name: str) -> bytes | None:
        return self._attempt(lambda log: log.state(name))

    def last_alert_number(self) -> int:
        return self._attempt(Log.last_alert_number) or 0

    def trim(self, cap_bytes: float, now_utc: float) -> None:
        self._attempt(lambda log: trim(log.connection, cap_bytes, now_utc))

    def set_aside(self, name: str, state: bytes) -> None:
        """Keep a saved state that could not be read, before a new one takes its place."""
        with contextlib.suppress(OSError):
            kept = database.aside(self.state_dir, name)
            kept.write_bytes(state)
            self._attempt(lambda log: log.forget(name))
            self._note(f"The saved state {name} was damaged, and starts afresh. It is kept as {kept}", name)

    def findings(self) -> list[Finding]:
        findings, self._notices = self._notices, []
        if self.fault is not None:
            text = f"The log in {self.state_dir} cannot be written ({self.fault}). Alerts are held in memory"
            findings.append(Finding("agent.storage", "warning", text, hold_s=30))
        return findings

    def close(self) -> None:
        self._retry_at = -math.inf
        self.store([], {})
        self._disconnect()
        if self._lock is not None:
            os.close(self._lock)

    def _append(self, log: Log) -> None:
        log.append(self._unstored, self._unsaved)
        self._unstored.clear()
        self._unsaved.clear()
        self.fault = None

    def _attempt(self, work: Callable[[Log], T], *, again: bool = False) -> T | None:
        if time.monotonic() < self._retry_at:
            return None
        try:
            self._log = self._log or self._open()
            return work(self._log)
        except (sqlite3.Error, OSError) as error:
            if database.is_damage(error) and not again and self._set_database_aside(str(error)):
                return self._attempt(work, again=True)
            self._disconnect()
            self.fault, self._retry_at = getattr(error, "strerror", None) or str(error), time.monotonic() + RETRY_S
            return None

    def _open(self) -> Log:
        self.state_dir.mkdir(parents=True, exist_ok=True, mode=0o750)
        if self._lock is None:
            self._lock = os.open(self.state_dir / "watch.lock", os.O_RDONLY | os.O_CREAT, 0o640)
            try:
                fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(f"another Forepeak is using {self.state_dir}; give this one a --state-dir") from None
        path = self.state_dir / database.FILE_NAME
        if path.exists() and not path.stat().st_size:
            self._set_database_aside("it is empty")
        return Log(database.connect(self.state_dir))

    def _set_database_aside(self, why: str) -> bool:
        try:
            kept = database.set_aside(self.state_dir)  # Before closing, which would delete its journal.
        except OSError:
            return False
        self._disconnect()
        self._note(f"The log was damaged ({why}), and a new one is begun. It is kept as {kept}", "log")
        return True

    def _disconnect(self) -> None:
        if self._log is not None:
            self._log.connection.close()
            self._log = None

    def _note(self, text: str, subject: str) -> None:
        self._notices.append(Finding("agent.storage", "warning", text, subject=subject, hold_s=NOTICE_HOLD_S))
