"""Passes on the raw NMEA, so that a chart plotter can share the transponder's one serial port."""

from forepeak import Bridge, Outlet, Output, Plugin, Settings, hookimpl


class RelaySettings(Settings, frozen=True):
    to: tuple[str, ...] = ("tcp://127.0.0.1:10110",)

    def __post_init__(self) -> None:
        for to in self.to:
            Outlet.check(to)


class NmeaRelay(Output):
    name = "nmea_relay"
    on_by_default = False
    wants_sentences = True
    settings: RelaySettings

    def __init__(self, settings: RelaySettings) -> None:
        super().__init__(settings)
        self._outlets: list[Outlet] = []

    def start(self, bridge: Bridge) -> None:
        for to in self.settings.to:
            self._outlets.append(Outlet(to, bridge))

    def send_sentences(self, sentences: list[bytes]) -> None:
        lines = [sentence + b"\r\n" for sentence in sentences]
        for outlet in self._outlets:
            outlet.send(lines)

    def stop(self) -> None:
        for outlet in self._outlets:
            outlet.close()


@hookimpl
def forepeak_plugins() -> list[type[Plugin]]:
    return [NmeaRelay]
