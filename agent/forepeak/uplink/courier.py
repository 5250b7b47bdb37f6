"""One round of sending: batch after batch, until the outbox is empty, the budget is spent or the link fails."""

import contextlib
import fcntl
import gzip
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec

from forepeak.uplink.client import Client, LinkError
from forepeak.uplink.outbox import ALARMS, ROWS_PER_WRITE, Ledger, Outbox, Waiting
from forepeak.uplink.protocol import LINK_HEADER, MAX_RECORD_BYTES, RECORDS_PATH, Link, Receipt, digest
from forepeak.uplink.settings import ShoreSettings

DAY_S = 86_400
HANDSHAKE_BYTES, REQUEST_BYTES = 6000, 1000
"""Set aside before an attempt, so that one cut short by a power failure is counted too."""
PACKET_OVERHEAD = 1.08
LEAST_BATCH_BYTES, FIRST_BATCH_BYTES, MOST_BATCH_BYTES = 4 << 10, 64 << 10, 512 << 10
SHARE_AT_MIDNIGHT = 0.2
"""The rest of the routine budget is released through the day, so that a backlog does not silence the ship."""


@contextlib.contextmanager
def sole_sender(state_dir: Path) -> Iterator[None]:
    """Make the daemon and `forepeak sync` take turns, since they share one budget."""
    folder = os.open(state_dir, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)


class Courier:
    def __init__(self, settings: ShoreSettings, clock: Callable[[], float] = time.time) -> None:
        self._settings = settings
        self._clock = clock
        self._client = Client(settings.url or "", settings.token_file, settings.ca_file)
        self._routine_bytes = settings.daily_bytes * (1 - settings.alarm_share)
        self._last_was_lost = False
        self._batch_bytes = FIRST_BATCH_BYTES
        self.sent = 0

    def deliver(self, outbox: Outbox, paced: bool = True) -> bool:
        """Send what the budget allows, and say whether that was all. Raises LinkError when the link fails."""
        with contextlib.closing(self._client):
            while True:
                ledger = outbox.ledger()
                day, second = divmod(int(self._clock()), DAY_S)
                released = SHARE_AT_MIDNIGHT + (1 - SHARE_AT_MIDNIGHT) * second / DAY_S if paced else 1.0
                waiting = outbox.next_records(self._batch_bytes, ROWS_PER_WRITE)
                records, lines, body = self._pack(waiting, ledger.spent.get(day, 0), released)
                if not records:
                    return not waiting
                self._send(outbox, ledger, day, records, lines, body)

    def _cost(self, body: bytes) -> int:
        return int(len(body) * PACKET_OVERHEAD) + REQUEST_BYTES + (0 if self._client.connected else HANDSHAKE_BYTES)

    def _pack(self, records: list[Waiting], spent: int, released: float) -> tuple[list[Waiting], bytes, bytes]:
        """The longest affordable start of the queue, with its lines and those packed."""
        bodies = [self._sendable(record.body) for record in records]
        batch: tuple[list[Waiting], bytes, bytes] = [], b"", b""
        count, too_many, routine_bytes = len(records), len(records) + 1, self._routine_bytes * released
        while count > len(batch[0]):  # All of it, or else by bisection: only packing tells what a batch costs.
            lines = b"\n".join(bodies[:count]) + b"\n"
            body = gzip.compress(lines, mtime=0)
            ceiling = self._settings.daily_bytes if records[count - 1].turn == ALARMS else routine_bytes
            if spent + self._cost(body) <= ceiling:
                batch = records[:count], lines, body
            else:
                too_many = count
            count = (len(batch[0]) + too_many) // 2
        return batch

    def _sendable(self, body: bytes) -> bytes:
        """A record that no day could pay for would block all others, so only its headline goes. The log keeps it."""
        affordable = (self._routine_bytes - HANDSHAKE_BYTES - REQUEST_BYTES) / 2
        if len(body) <= MAX_RECORD_BYTES and (len(body) <= affordable or len(gzip.compress(body)) <= affordable):
            return body.strip()
        record = msgspec.json.decode(body)
        headline = {key: record.get(key) for key in ("id", "time", "event", "kind", "priority", "mmsi", "alert")}
        return msgspec.json.encode({**headline, "text": str(record.get("text", ""))[:200], "cut_from": len(body)})

    def _send(
        self, outbox: Outbox, ledger: Ledger, day: int, records: list[Waiting], lines: bytes, body: bytes
    ) -> None:
        reserved, bytes_before, requests_before = self._cost(body), self._client.wire_bytes(), self._client.requests
        ledger.charge(day, reserved)
        outbox.save(ledger)
        confirmed: list[Waiting] = []
        try:
            receipt = self._post(lines, body, self._link(outbox, ledger, day, len(records)))
            if receipt.refill:
                outbox.requeue(receipt.receipt)
            else:
                confirmed = records
            ledger.receipt, ledger.contact_utc = receipt.receipt, self._clock()
            self._batch_bytes, self._last_was_lost = min(self._batch_bytes * 2, MOST_BATCH_BYTES), False
        except LinkError:
            if self._client.requests > requests_before:  # Size is not to blame when there was no connection at all.
                self._lost(len(lines))
            raise
        finally:
            ledger.charge(day, self._client.wire_bytes() - bytes_before - reserved)
            outbox.save(ledger, confirmed)
        self.sent += len(confirmed)

    def _lost(self, batch_bytes: int) -> None:
        """One loss may be chance, and small batches pay dearly in handshakes. From the second in a row, halve."""
        if self._last_was_lost:
            self._batch_bytes = max(min(self._batch_bytes, batch_bytes) // 2, LEAST_BATCH_BYTES)
        self._last_was_lost = True

    def _link(self, outbox: Outbox, ledger: Ledger, day: int, in_batch: int) -> Link:
        _, newest = outbox.newest_summary() or (0, None)
        waiting = max(outbox.backlog().records - in_batch, 0)
        return Link(ledger.receipt, waiting, ledger.spent_in_30_days(day), self._settings.every_s, newest)

    def _post(self, lines: bytes, body: bytes, link: Link) -> Receipt:
        headers = {"Content-Encoding": "gzip", LINK_HEADER: msgspec.json.encode(link).decode()}
        answer = self._client.request(RECORDS_PATH, headers, body, most_bytes=1000)
        with contextlib.suppress(msgspec.DecodeError, UnicodeDecodeError):
            receipt = msgspec.json.decode(answer, type=Receipt)
            if receipt.digest == digest(lines):
                return receipt
        raise LinkError("The answer is not the shore's: the network may want a login")
