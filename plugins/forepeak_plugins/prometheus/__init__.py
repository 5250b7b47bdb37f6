"""Serves the watch's health and counts as Prometheus metrics. They hold no position, name or MMSI."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING, Annotated

import msgspec

from forepeak import Bridge, Output, Plugin, Settings, hookimpl

if TYPE_CHECKING:
    from forepeak_plugins.prometheus.server import MetricsServer


class PrometheusSettings(Settings, frozen=True):
    host: str = "127.0.0.1"
    port: Annotated[int, msgspec.Meta(ge=1, le=65_535)] = 9464


class Prometheus(Output):
    name = "prometheus"
    on_by_default = False
    settings: PrometheusSettings
    _server: MetricsServer | None = None

    def start(self, bridge: Bridge) -> None:
        from forepeak_plugins.prometheus.server import MetricsServer

        self._server = MetricsServer((self.settings.host, self.settings.port), bridge)
        threading.Thread(target=self._server.serve_forever, name="prometheus", daemon=True).start()

    def stop(self) -> None:
        if self._server:
            self._server.shutdown()
            self._server.server_close()


@hookimpl
def forepeak_plugins() -> list[type[Plugin]]:
    return [Prometheus]
