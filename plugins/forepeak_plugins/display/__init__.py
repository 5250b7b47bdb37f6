"""The bridge display: a radar-style page that the daemon serves to browsers aboard."""

from __future__ import annotations

import ipaddress
import logging
from typing import TYPE_CHECKING, Annotated

import msgspec

from forepeak import Bridge, Output, Plugin, Record, Settings, hookimpl

if TYPE_CHECKING:
    from forepeak_plugins.display.server import Server

log = logging.getLogger(__name__)


class DisplaySettings(Settings, frozen=True):
    port: Annotated[int, msgspec.Meta(ge=0, le=65535)] = 8642
    address: str = "127.0.0.1"
    token_file: str | None = None

    def __post_init__(self) -> None:
        if not ipaddress.ip_address(self.address).is_loopback and not self.token_file:
            raise ValueError(f"address {self.address} opens the display to the network, so it needs a token_file")


class Display(Output):
    name = "display"
    settings: DisplaySettings

    def __init__(self, settings: DisplaySettings) -> None:
        from forepeak_plugins.display.access import read_token

        super().__init__(settings)
        self._token = read_token(settings.token_file) if settings.token_file else None
        self._server: Server | None = None

    def start(self, bridge: Bridge) -> None:
        from forepeak_plugins.display.server import Server

        self._server = Server(self.settings.address, self.settings.port, self._token, bridge)
        self._server.open()
        log.info("The bridge display is at %s", self._server.url)

    def send(self, record: Record) -> None:
        if self._server and "alert" in record:
            self._server.feed.announce(record)

    def stop(self) -> None:
        if self._server:
            self._server.close()
            self._server = None


@hookimpl
def forepeak_plugins() -> list[type[Plugin]]:
    return [Display]
