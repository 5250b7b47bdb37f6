"""Listens for browsers.

The server is the standard library's, which sleeps until a client calls. An asyncio server would cost the idle daemon a
sixth of its processor budget.
"""

import contextlib
import logging
import socket
import socketserver
import threading
from typing import Any

from forepeak import Bridge, InputError
from forepeak_plugins.display.feed import Feed

log = logging.getLogger(__name__)

MOST_CONNECTIONS = 96
MOST_CONNECTIONS_PER_CLIENT = 24
"""So that one faulty tablet cannot lock out the bridge monitor."""


def _answer(request: Any, client_address: Any, server: "Server") -> socketserver.BaseRequestHandler:
    from forepeak_plugins.display.handler import Handler  # http.server brings 3 MiB of TLS, so it waits for a client.

    return Handler(request, client_address, server)


class Server(socketserver.ThreadingTCPServer):
    """Each connection has a thread of its own, so a stuck client holds up nobody else."""

    allow_reuse_address = daemon_threads = True
    request_queue_size = MOST_CONNECTIONS

    def __init__(self, address: str, port: int, token: str | None, bridge: Bridge) -> None:
        self.address_family = socket.AF_INET6 if ":" in address else socket.AF_INET
        try:
            super().__init__((address, port), _answer)
        except OSError as error:
            raise InputError(f"cannot listen on {address}, display.port {port}: {error.strerror}") from error
        self.url = f"http://{f'[{address}]' if ':' in address else address}:{self.server_address[1]}/"
        self.token, self.bridge, self.feed = token, bridge, Feed(bridge)
        self._clients: dict[socket.socket, str] = {}
        self._closing = False
        self._thread = threading.Thread(target=self._accept, name="display", daemon=True)

    def open(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._closing = True
        self.socket.shutdown(socket.SHUT_RDWR)  # This wakes `_accept`.
        self._thread.join()
        self.server_close()
        for connection in self._clients.copy():
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def _accept(self) -> None:
        """Unlike `serve_forever`, this does not wake twice a second to see whether it should end."""
        while not self._closing:
            self.handle_request()

    def verify_request(self, request: Any, client_address: Any) -> bool:
        clients = list(self._clients.values())
        self._clients[request] = client_address[0]
        return len(clients) < MOST_CONNECTIONS and clients.count(client_address[0]) < MOST_CONNECTIONS_PER_CLIENT

    def close_request(self, request: Any) -> None:
        self._clients.pop(request, None)
        super().close_request(request)

    def handle_error(self, request: Any, client_address: Any) -> None:
        log.exception("The display could not answer %s", client_address[0])
