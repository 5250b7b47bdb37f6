"""The one page, /metrics."""

from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import TCPServer
from typing import Any

from forepeak import Bridge
from forepeak_plugins.prometheus.metrics import exposition


class MetricsServer(TCPServer):
    """One scrape at a time: a thread for each connection could use up the tasks that the service may have."""

    allow_reuse_address = True

    def __init__(self, address: tuple[str, int], bridge: Bridge) -> None:
        super().__init__(address, Scrape)
        self.bridge = bridge

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A scraper that hangs up is no fault of the watch, and must not fill the journal."""


class Scrape(BaseHTTPRequestHandler):
    server: MetricsServer
    timeout = 5

    def do_GET(self) -> None:
        if self.path.partition("?")[0] != "/metrics":
            self.send_error(HTTPStatus.NOT_FOUND, "The metrics are at /metrics")
            return
        try:
            page = exposition(self.server.bridge.view()).encode()
        except TimeoutError:
            self.send_error(HTTPStatus.SERVICE_UNAVAILABLE, "The watch does not answer")
            return
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
        self.send_header("Content-Length", str(len(page)))
        self.end_headers()
        self.wfile.write(page)

    def log_message(self, format: str, *args: Any) -> None:
        """Scrapes are routine."""
