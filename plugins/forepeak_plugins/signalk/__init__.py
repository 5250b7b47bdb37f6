"""Mirrors the standing alerts as notifications in a Signal K server, through one of its UDP data connections."""

import re
from typing import Annotated, Any

import msgspec

from forepeak import Alert, Bridge, Outlet, Output, Plugin, Record, Settings, hookimpl

STATES = {"caution": "alert", "warning": "warn", "alarm": "alarm", "emergency": "emergency"}
CLEARED_REPEATS = 3
"""If the one datagram that ends an alarm were lost, the server would sound it for ever."""


class SignalKSettings(Settings, frozen=True):
    to: Annotated[str, msgspec.Meta(pattern="^udp://")] = "udp://127.0.0.1:4123"

    def __post_init__(self) -> None:
        Outlet.check(self.to)


class SignalK(Output):
    name = "signalk"
    on_by_default = False
    every_s = 10.0
    settings: SignalKSettings
    _outlet: Outlet | None = None

    def start(self, bridge: Bridge) -> None:
        self._bridge = bridge
        self._outlet = Outlet(self.settings.to, bridge)
        self._told: dict[str, dict[str, Any]] = {}
        self._repeats_left: dict[str, int] = {}
        self.poll()

    def send(self, record: Record) -> None:
        self._tell(repeat=False)

    def poll(self) -> None:
        """A server that has restarted has forgotten everything, and UDP does not say so."""
        self._tell(repeat=True)

    def stop(self) -> None:
        if self._outlet:
            self._outlet.close()

    def _tell(self, repeat: bool) -> None:
        assert self._outlet
        standing = {_path(alert): _notification(alert) for alert in self._bridge.view().alerts}
        gone = self._told.keys() - standing.keys()
        left = {path: self._repeats_left.get(path, CLEARED_REPEATS) - repeat for path in gone}
        self._repeats_left = {path: count for path, count in left.items() if count >= 0}
        cleared = {path: self._told[path] | {"state": "normal", "method": []} for path in self._repeats_left}
        before, self._told = self._told, standing | cleared
        news = (_delta(path, value) for path, value in self._told.items() if repeat or value != before.get(path))
        self._outlet.send(list(news))


def _path(alert: Alert) -> str:
    """One for each situation. A dot in a subject would add a level, so all but letters and digits are spelled out."""
    kind, mmsi, subject = alert.finding.key
    subject = re.sub(r"[^A-Za-z0-9]", lambda found: f"_{ord(found[0]):x}", subject)
    return ".".join(filter(None, ["notifications.forepeak", kind, f"{mmsi:09d}" if mmsi else "", subject]))


def _notification(alert: Alert) -> dict[str, Any]:
    silent = alert.acknowledged or alert.priority == "caution"
    return {
        "state": STATES[alert.priority],
        "method": ["visual"] if silent else ["visual", "sound"],
        "message": alert.finding.text,
        "data": {"alert": alert.number, "since": alert.since, "mmsi": alert.finding.mmsi},
    }


def _delta(path: str, value: dict[str, Any]) -> bytes:
    """With no context, the server takes it to be about own ship."""
    update = {"$source": "forepeak", "values": [{"path": path, "value": value}]}
    return msgspec.json.encode({"updates": [update]}) + b"\n"


@hookimpl
def forepeak_plugins() -> list[type[Plugin]]:
    return [SignalK]
