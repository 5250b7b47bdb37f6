"""The life of an alert.

stated for its onset   -> raised
stated more pressingly -> escalated, and any acknowledgement is void
the crew answers       -> acknowledged
its reminder falls due -> reminded, and the acknowledgement is void
unstated for its hold  -> cleared, with the reason
its analyser cannot run: it stands, unconfirmed, until that recovers or the target is lost
"""

import math
from collections.abc import Callable, Container, Iterable

import msgspec

from forepeak.api.findings import PRIORITIES, Alert, AlertKey, Finding, Record
from forepeak.engine.clock import Clock

MAX_PER_SOURCE = 200
"""Past so many standing alerts from one source, only its most pressing findings are raised."""
RESTART_GRACE_S = 90.0
"""Restored alerts stand this long while their analysers take up the picture again, so that none is raised twice."""

_LEVEL = {priority: level for level, priority in enumerate(PRIORITIES)}


class SavedAlerts(msgspec.Struct):
    last_number: int
    standing: list[Alert]


class AlertBook:
    def __init__(self, clock: Clock, emit: Callable[[Record], None], *, shadow: bool = False) -> None:
        self.standing: dict[AlertKey, Alert] = {}
        self.last_number = 0
        self._clock, self._emit, self._shadow = clock, emit, shadow
        self._first_stated: dict[str, dict[AlertKey, float]] = {}
        self._clear_at: dict[AlertKey, float] = {}
        self._grace_until: dict[AlertKey, float] = {}
        self._target_lost: set[AlertKey] = set()

    def state(self, source: str, findings: Iterable[Finding], now: float) -> None:
        """Take everything that a source now finds true."""
        earlier = self._first_stated.get(source, {})
        stated = self._first_stated[source] = {}
        for finding in sorted(findings, key=_pressure, reverse=True)[:MAX_PER_SOURCE]:
            key = finding.key
            alert = self.standing.get(key)
            if key in stated or (alert is not None and alert.source != source):
                continue
            stated[key] = earlier.get(key, now)
            if alert is not None:
                self._restate(alert, finding, now)
            elif now - stated[key] >= finding.onset_s:
                self._raise(source, finding, now)
        for key in earlier.keys() - stated.keys():
            if (alert := self.standing.get(key)) is not None and alert.source == source:
                self.standing[key] = msgspec.structs.replace(alert, unconfirmed=False)
                self._clear_at[key] = max(alert.stated_at + alert.finding.hold_s, self._grace_until.pop(key, now))

    def notify(self, source: str, finding: Finding, now: float) -> None:
        """State a one-off notice, which stands for its hold."""
        self.state(source, [finding], now)
        self.state(source, [], now)

    def doubt(self, source: str) -> None:
        """The source cannot look, so what it last found true neither ends nor is confirmed."""
        stated = self._first_stated.get(source, {})
        for key in list(stated):
            alert = self.standing.get(key)
            if alert is None:
                del stated[key]
            elif not alert.unconfirmed:
                self.standing[key] = msgspec.structs.replace(alert, unconfirmed=True)

    def lose(self, mmsis: set[int], now: float) -> None:
        """Call after the analysers have had their say on these lost targets."""
        for key, alert in self.standing.items():
            if key[1] in mmsis and (alert.unconfirmed or key in self._clear_at):
                self._target_lost.add(key)
                self._clear_at.setdefault(key, now)

    def acknowledge(self, number: int | None, now: float) -> list[int]:
        chosen = [alert for alert in self.ranked() if number in (None, alert.number) and not alert.acknowledged]
        for alert in chosen:
            self._change("acknowledged", msgspec.structs.replace(alert, acknowledged_at=now), now)
        return [alert.number for alert in chosen]

    def tick(self, now: float) -> float:
        """Clear and remind. Returns when it next has something to do."""
        due = math.inf
        for key, alert in list(self.standing.items()):
            clear_at, remind_at = self._clear_at.get(key, math.inf), math.inf
            if alert.acknowledged_at is not None and alert.finding.remind_s is not None:
                remind_at = alert.acknowledged_at + alert.finding.remind_s
            if now >= clear_at:
                self._clear(alert, "target lost" if key in self._target_lost else "ended", now)
            elif now >= remind_at:
                self._change("reminded", msgspec.structs.replace(alert, acknowledged_at=None), now)
            else:
                due = min(due, clear_at, remind_at)
        return due

    def ranked(self) -> list[Alert]:
        return sorted(self.standing.values(), key=lambda a: (-_LEVEL[a.priority], -a.finding.rank, a.number))

    def save(self) -> SavedAlerts:
        return SavedAlerts(self.last_number, list(self.standing.values()))

    def restore(self, saved: SavedAlerts, analysers: Container[str], own_sources: Container[str], now: float) -> None:
        """The agent's own sources know at once whether their alerts still hold, and so get no grace."""
        self.last_number = saved.last_number
        for alert in saved.standing:
            key = alert.finding.key
            self.standing[key] = alert
            self._first_stated.setdefault(alert.source, {})[key] = alert.stated_at
            if alert.source in analysers:
                self._grace_until[key] = now + RESTART_GRACE_S
            elif alert.source not in own_sources:
                self._clear(alert, "no longer watched", now)

    def _raise(self, source: str, finding: Finding, now: float) -> None:
        if len(self.standing) >= MAX_PER_SOURCE and not self._make_room(source, finding, now):
            return
        self.last_number += 1
        self._change(
            "raised", Alert(self.last_number, source, finding, finding.priority, self._clock.iso(now), now), now
        )

    def _make_room(self, source: str, finding: Finding, now: float) -> bool:
        siblings = [alert for alert in self.standing.values() if alert.source == source]
        if len(siblings) < MAX_PER_SOURCE:
            return True
        least = min(siblings, key=lambda alert: _LEVEL[alert.priority])
        if _LEVEL[least.priority] >= _LEVEL[finding.priority]:
            return False
        self._clear(least, "too many alerts", now)
        return True

    def _restate(self, alert: Alert, finding: Finding, now: float) -> None:
        key = finding.key
        self._forget_ending(key)
        alert = self.standing[key] = msgspec.structs.replace(alert, finding=finding, stated_at=now, unconfirmed=False)
        if _LEVEL[finding.priority] > _LEVEL[alert.priority]:
            escalated = msgspec.structs.replace(alert, priority=finding.priority, acknowledged_at=None)
            self._change("escalated", escalated, now)

    def _clear(self, alert: Alert, reason: str, now: float) -> None:
        key = alert.finding.key
        self._change("cleared", alert, now, reason=reason)
        del self.standing[key]
        self._first_stated.get(alert.source, {}).pop(key, None)
        self._forget_ending(key)

    def _forget_ending(self, key: AlertKey) -> None:
        self._clear_at.pop(key, None)
        self._grace_until.pop(key, None)
        self._target_lost.discard(key)

    def _change(self, event: str, alert: Alert, now: float, **more: str) -> None:
        finding = alert.finding
        self.standing[finding.key] = alert
        record = {
            "event": event,
            "time": self._clock.iso(now),
            "kind": finding.kind,
            "priority": alert.priority,
            "mmsi": finding.mmsi or None,
            "text": finding.text,
            "evidence": finding.evidence,
            "alert": alert.number,
            "since": alert.since,
            "source": alert.source,
            **more,
        }
        self._emit(record | {"event": "shadow", "change": event} if self._shadow else record)


def _pressure(finding: Finding) -> tuple[int, float]:
    return _LEVEL[finding.priority], finding.rank
