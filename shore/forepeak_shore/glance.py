"""How things stand with one ship, worked out so that the order in which its records arrive does not matter."""

from collections.abc import Iterable
from typing import Literal

import msgspec

from forepeak import PRIORITIES, Record
from forepeak_shore.batch import ALERT_EVENTS
from forepeak_shore.summary import AlertState, Fix, Summary, part

Condition = Literal["ais_dead", "alerts_off", "no_link", "fault", "alerts", "quiet", "never_heard", "revoked"]

MISSED_CALLS = 2.5
LEAST_SILENCE_S = 120
MOST_OPEN_ALERTS = 30


class Glance(msgspec.Struct, omit_defaults=True):
    """Small enough to load for a whole fleet at once."""

    contact_at: float | None = None
    every_s: float = 3600.0
    waiting: int = 0
    used_bytes: int | None = None
    summary_at: int | None = None
    period_s: float = 0.0
    vessel_name: str | None = None
    mmsi: int | None = None
    fix: Fix | None = None
    fix_at: float | None = None
    safety_level: int | None = None
    off: list[str] = []
    open_alerts: list[AlertState] = []
    """The most pressing first."""
    faults: list[str] = []

    def take_latest(self, time: int, summary: Summary) -> None:
        self.summary_at, self.period_s = time, summary.period_s
        self.vessel_name, self.mmsi = summary.name and summary.name[:100], summary.mmsi
        self.safety_level, self.off = summary.risk.level, [name[:50] for name in summary.health.watches_off[:30]]
        self.take_position(time, summary, is_latest=True)

    def take_position(self, time: int, summary: Summary, is_latest: bool = False) -> None:
        """A ship whose AIS has died keeps its last known position."""
        if summary.track and (is_latest or time > (self.fix_at or 0)):
            before_s, lat, lon = summary.track[-1]
            self.fix, self.fix_at = summary.fix or Fix(lat, lon), time - before_s

    def take_alerts(self, summary: Summary, events: Iterable[tuple[int, Record]]) -> None:
        """From the latest summary and the alert events since."""
        standing = {(alert.kind, alert.alert): alert for alert in summary.open_alerts}
        for fault in set(summary.health.faults) - {kind for kind, _ in standing}:
            standing[fault, None] = AlertState(fault, text=fault)
        for _, record in sorted(events, key=lambda event: (event[0], ALERT_EVENTS.index(event[1]["event"]))):
            if alert := part(record, "", AlertState, None):
                standing.pop((alert.kind, None), None)
                standing.pop((alert.kind, alert.alert), None)
                if record["event"] != "cleared":
                    alert = msgspec.structs.replace(alert, acknowledged=record["event"] == "acknowledged")
                    standing[alert.kind, alert.alert] = alert
        alerts = sorted(standing.values(), key=lambda alert: -PRIORITIES.index(alert.priority))
        self.faults = sorted({alert.kind[:50] for alert in alerts if alert.kind.startswith("agent.")})[:30]
        self.open_alerts = [
            msgspec.structs.replace(alert, kind=alert.kind[:128], text=alert.text[:300])
            for alert in alerts[:MOST_OPEN_ALERTS]
        ]

    def condition(self, now: float) -> Condition:
        if self.contact_at is None and self.summary_at is None:
            return "never_heard"
        patience_s = max(MISSED_CALLS * max(self.every_s, self.period_s), LEAST_SILENCE_S)
        return "no_link" if now - (self.contact_at or 0) > patience_s else self.reported_condition()

    def reported_condition(self) -> Condition:
        """What the ship last said of itself, however long ago."""
        if any(alert.is_blinding for alert in self.open_alerts):
            return "ais_dead"
        if is_muted(self.off, self.faults):
            return "alerts_off"
        return "fault" if self.faults else "alerts" if self.open_alerts else "quiet"


def is_muted(off: list[str], faults: list[str]) -> bool:
    """Whether watches that are switched off are the main news. A lesser one must not hide a fault."""
    return "collision" in off or bool(off and not faults)
