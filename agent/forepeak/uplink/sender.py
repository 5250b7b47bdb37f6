"""The thread that sends the outbox, so that no state of the link can delay the watch."""

import contextlib
import logging
import math
import random
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from forepeak.api.findings import Record, iso_time
from forepeak.store.database import SCHEMA, connect
from forepeak.store.log import Log
from forepeak.store.retention import trim
from forepeak.uplink.client import LinkError
from forepeak.uplink.courier import DAY_S, Courier, sole_sender
from forepeak.uplink.outbox import Backlog, Ledger, Outbox
from forepeak.uplink.schedule import Schedule
from forepeak.uplink.settings import ShoreSettings

LONG_OUTAGE_S = 3 * DAY_S
LOOK_EVERY_S = 60.0
"""Others change the outbox too, such as `forepeak sync`."""
SPARE_BYTES = 1 << 20

logger = logging.getLogger(__name__)


class Uplink:
    def __init__(self, settings: ShoreSettings, state_dir: Path) -> None:
        self._settings = settings
        self._state_dir = state_dir
        self._courier = Courier(settings)
        self._schedule = Schedule(settings.every_s, time.monotonic(), random.Random())
        self._news: deque[Record] = deque(maxlen=1000)
        self._wake = threading.Event()
        self._stopping = False
        self._thread = threading.Thread(target=self._run, name="uplink", daemon=True)
        self._spare: sqlite3.Connection | None = None
        """A log in memory for what the disk would not take, so that the shore hears of a full disk too."""
        self._backlog = Backlog(0, 0)
        self._ledger = Ledger()
        self._error: LinkError | None = None
        self._failing_since = math.inf
        self._over_budget = False

    def start(self) -> None:
        self._thread.start()

    def notify(self, records: Iterable[Record]) -> None:
        """Tell it of records that were given to the log, whether or not they could be stored. Returns at once."""
        for record in records:
            self._news.append(record)
            self._wake.set()

    def stop(self) -> None:
        """Does not wait for a slow link: a batch that is cut off is simply sent again."""
        self._stopping = True
        self._wake.set()
        if self._thread.is_alive():
            self._thread.join(1)

    def status(self) -> dict[str, Any]:
        ledger, backlog, error, today = self._ledger, self._backlog, self._error, int(time.time() // DAY_S)
        limit = self._settings.daily_bytes
        status = {
            "waiting": backlog.records,
            "waiting_alarms": backlog.alarms,
            "last_contact": ledger.contact_utc and iso_time(ledger.contact_utc),
            "bytes_today": ledger.spent.get(today, 0),
            "bytes_30_days": ledger.spent_in_30_days(today),
            "daily_bytes": limit if math.isfinite(limit) else None,
            "error": error and str(error),
            "fault": self._fault(),
        }
        return {**status, "text": _in_words(status, self._over_budget)}

    def _fault(self) -> str | None:
        """Links at sea come and go, so the crew hears only of what they can mend, or of a very long outage."""
        error = self._error
        if error and error.mendable:
            return str(error)
        if error and time.monotonic() - self._failing_since > LONG_OUTAGE_S:
            return f"No contact with the shore for over {LONG_OUTAGE_S // DAY_S} days. {error}"
        return None

    def _run(self) -> None:
        while not self._stopping:
            self._wake.clear()
            try:
                self._look()
                if time.monotonic() >= self._schedule.due(self._backlog):
                    self._call()
                    self._look()
            except Exception as error:  # Whatever went wrong, the thread must live to try again.
                self._failed(LinkError(f"Sending failed: {error!r}", mendable=True))
            self._wake.wait(min(max(self._schedule.due(self._backlog) - time.monotonic(), 0.05), LOOK_EVERY_S))

    def _look(self) -> None:
        """Count what is waiting. The log is opened anew each time, since a damaged one gets replaced."""
        unstored = news = [self._news.popleft() for _ in range(len(self._news))]
        backlog = Backlog(0, 0)
        with contextlib.suppress(sqlite3.Error, OSError), contextlib.closing(connect(self._state_dir)) as connection:
            outbox = Outbox(connection)
            backlog, unstored = outbox.backlog(), [record for record in news if not outbox.holds(record)]
            self._note(outbox.ledger())
        if unstored:
            self._keep_in_memory(unstored)
        spare = Outbox(self._spare).backlog() if self._spare else Backlog(0, 0)
        self._backlog = Backlog(backlog.records + spare.records, backlog.alarms + spare.alarms)
        for record in news:
            self._schedule.stored(time.monotonic(), record)

    def _note(self, ledger: Ledger) -> None:
        """Take in a stored ledger. Ours is ahead of it after sending from memory."""
        for day, spent in self._ledger.spent.items():
            if spent > ledger.spent.get(day, 0):
                ledger.charge(day, spent - ledger.spent.get(day, 0))
        if (ledger.contact_utc or 0) > (self._ledger.contact_utc or 0):
            self._error, self._failing_since = None, math.inf
        ledger.contact_utc = max(ledger.contact_utc or 0, self._ledger.contact_utc or 0) or None
        self._ledger = ledger

    def _keep_in_memory(self, records: list[Record]) -> None:
        if self._spare is None:
            self._spare = sqlite3.connect(":memory:")
            self._spare.executescript(";".join(SCHEMA))
        Log(self._spare).append(records)
        trim(self._spare, SPARE_BYTES, time.time())

    def _call(self) -> None:
        sent_before = self._courier.sent
        try:
            if self._spare:
                self._deliver_from(Outbox(self._spare))
            with sole_sender(self._state_dir), contextlib.closing(connect(self._state_dir)) as connection:
                self._deliver_from(Outbox(connection))
        except LinkError as error:
            self._failed(error)
        except (sqlite3.Error, OSError) as error:
            self._failed(LinkError(f"The outbox cannot be used: {error}"))
        else:
            self._schedule.succeeded(time.monotonic())
            if self._courier.sent > sent_before:
                self._error, self._failing_since = None, math.inf

    def _deliver_from(self, outbox: Outbox) -> None:
        if not outbox.backlog().records:
            return
        self._note(outbox.ledger())
        outbox.save(self._ledger)
        try:
            self._over_budget = not self._courier.deliver(outbox)
        finally:
            self._note(outbox.ledger())

    def _failed(self, error: LinkError) -> None:
        if str(error) != str(self._error):
            logger.warning("%s", error)
        self._error, self._failing_since = error, min(self._failing_since, time.monotonic())
        self._schedule.failed(time.monotonic(), error)


def _in_words(status: dict[str, Any], over_budget: bool) -> str:
    waiting = f"{status['waiting']:,} waiting" if status["waiting"] else "Nothing waiting"
    if status["waiting_alarms"]:
        waiting += f", {status['waiting_alarms']:,} of them alarms"
    if status["waiting"] and over_budget and not status["error"]:
        waiting += ", held back by the daily limit"
    contact = f"Last contact {status['last_contact']}" if status["last_contact"] else "No contact yet"
    limit = f" of {status['daily_bytes'] / 1000:,.0f}" if status["daily_bytes"] else ""
    usage = (
        f"{status['bytes_today'] / 1000:,.0f}{limit} kB used today, {status['bytes_30_days'] / 1e6:.1f} MB in 30 days"
    )
    return ". ".join(filter(None, [status["error"], contact, waiting, usage])) + "."
