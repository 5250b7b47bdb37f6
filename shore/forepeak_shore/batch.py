"""From the bytes that a ship sent to records that are safe to store."""

import contextlib
import zlib
from datetime import UTC, datetime
from typing import Annotated, Any

import msgspec

from forepeak import PRIORITIES, Record, iso_time
from forepeak.uplink.protocol import MAX_BATCH_BYTES, MAX_BATCH_RECORDS, MAX_RECORD_BYTES, digest

DAY_S = 86_400
CLOCK_SLACK_S = DAY_S
"""A record that claims to be from later than this after its arrival is filed under its arrival."""
LAST_TIME = 10**10
DEEPEST_NESTING = 30
ALERT_EVENTS = ("raised", "escalated", "reminded", "acknowledged", "cleared")

Word = Annotated[str, msgspec.Meta(pattern=r"\A[^\x00-\x1f]{1,128}\Z")]


class TooLargeError(ValueError):
    pass


class Arrival(msgspec.Struct, frozen=True):
    id: str
    time: int
    event: str
    kind: str
    """The event, for what is not about an alert."""
    priority: int | None
    record: Record


class _Envelope(msgspec.Struct):
    id: Word
    event: Word
    kind: Word | None = None


def unpack(body: bytes) -> bytes:
    """Gunzip, giving up as soon as the result is too large. Raises ValueError."""
    unpacker = zlib.decompressobj(wbits=31)
    try:
        content = unpacker.decompress(body, MAX_BATCH_BYTES + 1)
    except zlib.error as error:
        raise ValueError(f"The body is not gzip: {error}") from error
    if len(content) > MAX_BATCH_BYTES:
        raise TooLargeError(f"A batch unpacks to at most {MAX_BATCH_BYTES:,} bytes")
    if not unpacker.eof or unpacker.unused_data:
        raise ValueError("The body is not one whole gzip stream")
    return content


def read_batch(content: bytes, now: float) -> list[Arrival]:
    if content.count(b"\n") > MAX_BATCH_RECORDS:
        raise TooLargeError(f"A batch holds at most {MAX_BATCH_RECORDS:,} records")
    return [read_line(line, now) for line in content.split(b"\n") if line.strip()]


def read_line(line: bytes, now: float) -> Arrival:
    """Never fails: a line that is no record is kept as the event "unreadable", so that it holds up no other."""
    try:
        if len(line) > MAX_RECORD_BYTES:
            raise ValueError(f"it is longer than {MAX_RECORD_BYTES:,} bytes")
        record = msgspec.json.decode(line, type=dict[str, Any])
        envelope = msgspec.convert(record, _Envelope)
        if line.count(b"[") + line.count(b"{") > DEEPEST_NESTING and _is_too_deep(record):
            raise ValueError(f"it is nested more than {DEEPEST_NESTING} deep")
    except (ValueError, RecursionError) as error:
        envelope = _Envelope(digest(line.strip())[:32], "unreadable")
        record = {"event": envelope.event, "id": envelope.id, "time": iso_time(now), "text": f"Not a record: {error}"}
        record["line"] = line[:MAX_RECORD_BYTES].decode(errors="replace")
    kind = envelope.kind if envelope.kind and envelope.event != "shadow" else envelope.event
    priority = PRIORITIES.index(record["priority"]) if record.get("priority") in PRIORITIES else None
    time = time_of(record)
    filed_at = now if time is None or time > now + CLOCK_SLACK_S else time
    return Arrival(envelope.id, int(filed_at), envelope.event, kind, priority, record)


def _is_too_deep(record: Record) -> bool:
    """What only just decodes here would overflow the stack of whoever reads it later."""
    level: list[Any] = [record]
    for _ in range(DEEPEST_NESTING):
        children = (child for parent in level for child in (parent.values() if type(parent) is dict else parent))
        if not (level := [child for child in children if type(child) in (dict, list)]):
            return False
    return True


def time_of(record: Record) -> float | None:
    with contextlib.suppress(TypeError, ValueError):
        moment = datetime.fromisoformat(record.get("time", ""))
        if 0 <= (seconds := moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()) < LAST_TIME:
            return seconds
    return None
