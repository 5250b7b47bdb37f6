"""Tells a bridge alert system of the standing alerts, in ALF and ALC sentences or in the older ALR."""

from typing import Annotated, Literal

import msgspec

from forepeak import Bridge, Outlet, Output, Plugin, Record, Settings, hookimpl
from forepeak_plugins.nmea_alerts.sentences import AlertTalker


class NmeaAlertsSettings(Settings, frozen=True):
    to: str = "tcp://127.0.0.1:10111"
    sentences: Annotated[tuple[Literal["ALF", "ALR"], ...], msgspec.Meta(min_length=1)] = ("ALF", "ALR")
    talker: Annotated[str, msgspec.Meta(pattern=r"^[A-Z][A-Z0-9]\Z")] = "U1"
    maker: Annotated[str, msgspec.Meta(pattern=r"^[A-Z0-9]{3}\Z")] = "FPK"

    def __post_init__(self) -> None:
        Outlet.check(self.to)


class NmeaAlerts(Output):
    name = "nmea_alerts"
    on_by_default = False
    every_s = 15.0  # An alert system expects the list at least every 30 s.
    settings: NmeaAlertsSettings
    _outlet: Outlet | None = None

    def start(self, bridge: Bridge) -> None:
        self._bridge = bridge
        self._talker = AlertTalker(self.settings.talker, self.settings.maker, self.settings.sentences)
        self._outlet = Outlet(self.settings.to, bridge)
        self.poll()

    def send(self, record: Record) -> None:
        self._tell(repeat=False)

    def poll(self) -> None:
        self._tell(repeat=True)

    def stop(self) -> None:
        if self._outlet:
            self._outlet.close()

    def _tell(self, repeat: bool) -> None:
        assert self._outlet
        view = self._bridge.view()
        self._outlet.send(self._talker.tell(view.alerts, view.utc if view.utc_trusted else None, repeat))


@hookimpl
def forepeak_plugins() -> list[type[Plugin]]:
    return [NmeaAlerts]
