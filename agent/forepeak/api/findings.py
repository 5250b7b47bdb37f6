"""What analysers say, and the alerts and records that the host makes of it."""

from datetime import UTC, datetime
from typing import Any, Literal

import msgspec

Priority = Literal["caution", "warning", "alarm", "emergency"]
PRIORITIES: tuple[Priority, ...] = ("caution", "warning", "alarm", "emergency")
"""From the least to the most pressing, after IMO MSC.302(87). A caution makes no sound."""

AlertKey = tuple[str, int | None, str]
"""Kind, MMSI and subject: one situation, and so one alert."""

Record = dict[str, Any]
"""One JSON line: an alert event, a fact or a summary."""


def iso_time(utc: float) -> str:
    """Seconds since 1970 as records spell them."""
    return datetime.fromtimestamp(int(utc), UTC).isoformat()[:-6] + "Z"


class Fact(msgspec.Struct, frozen=True):
    """A value about a vessel, or about the whole situation. It stands until replaced; None withdraws it."""

    name: str
    value: Any
    mmsi: int | None = None


class Finding(msgspec.Struct, frozen=True):
    """Something that is true now. Restate it on every run for as long as it stays true."""

    kind: str
    priority: Priority
    text: str
    mmsi: int | None = None
    evidence: dict[str, Any] = {}
    subject: str = ""
    """Tells apart findings of one kind about one vessel, such as two zones."""
    onset_s: float = 0.0
    """How long it must have been true, without a break, before it raises an alert."""
    hold_s: float = 0.0
    """How long the alert stands after the finding was last stated. A one-off notice is stated once, with a hold."""
    remind_s: float | None = None
    """How long after an acknowledgement the alert asks for another."""
    rank: float = 0.0
    """Orders alerts of one priority, highest first."""

    @property
    def key(self) -> AlertKey:
        return self.kind, self.mmsi, self.subject


class Alert(msgspec.Struct, frozen=True):
    """A standing alert. Its priority is the highest that its finding has had."""

    number: int
    source: str
    finding: Finding
    priority: Priority
    since: str
    stated_at: float
    acknowledged_at: float | None = None
    unconfirmed: bool = False
    """Its analyser has failed or lacks own position, so nobody knows whether it still holds."""

    @property
    def acknowledged(self) -> bool:
        return self.acknowledged_at is not None
