"""The display's HTTP server: the page's files, the frames, and three orders.

It is the standard library's, which sleeps until a client calls. An asyncio server would cost the idle daemon a sixth
of its processor budget.
"""

import contextlib
import logging
import socket
import socketserver
import threading
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from importlib.resources import files
from typing import Annotated, Any, TypeVar

import msgspec

from forepeak import Bridge, InputError
from forepeak_plugins.display.access import RefusedError, admit
from forepeak_plugins.display.feed import Feed

log = logging.getLogger(__name__)

MOST_CONNECTIONS = 96
MOST_CONNECTIONS_PER_CLIENT = 24
"""So that one faulty tablet cannot lock out the bridge monitor."""
MOST_BODY_BYTES = 65_536

_JSON = "application/json"
_MEDIA_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
# The radar plot is also the incident report's, and so lives with that.
_FOLDERS = {"/": files(__package__) / "page", "/radar/": files("forepeak") / "report" / "radar"}

_Order = TypeVar("_Order")


class _Acknowledgement(msgspec.Struct):
    alerts: Annotated[list[int], msgspec.Meta(max_length=2000)]
    """By number, so that an alert which nobody has seen yet is never acknowledged along with the rest."""


class _Entry(msgspec.Struct):
    name: str
    value: str | None


class Server(socketserver.ThreadingTCPServer):
    """Each connection has a thread of its own, so a stuck client holds up nobody else."""

    allow_reuse_address = daemon_threads = True
    request_queue_size = MOST_CONNECTIONS

    def __init__(self, address: str, port: int, token: str | None, bridge: Bridge) -> None:
        self.address_family = socket.AF_INET6 if ":" in address else socket.AF_INET
        try:
            super().__init__((address, port), _Handler)
        except OSError as error:
            raise InputError(f"cannot listen on {address}, display.port {port}: {error.strerror}") from error
        self.url = f"http://{f'[{address}]' if ':' in address else address}:{self.server_address[1]}/"
        self.token, self.bridge, self.feed = token, bridge, Feed(bridge)
        self.files = {path + file.name: file for path, folder in _FOLDERS.items() for file in folder.iterdir()}
        self.files["/"] = self.files["/index.html"]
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


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    timeout = 10
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # A tab was closed.
            super().handle()

    def do_GET(self) -> None:
        if file := self.server.files.get(self.path.partition("?")[0]):
            media_type = _MEDIA_TYPES.get(file.name.rpartition(".")[2], "text/plain")
            self._reply(HTTPStatus.OK, f"{media_type}; charset=utf-8", file.read_bytes())
        else:
            self._answer(self._frame)

    def do_POST(self) -> None:
        self._answer(self._obey)

    def _answer(self, respond: Callable[[], bytes]) -> None:
        try:
            admit(self.headers, self.server.token)
            body = respond()
        except RefusedError as refusal:
            self._refuse(refusal.status, str(refusal))
        except (InputError, msgspec.DecodeError, UnicodeError) as error:
            self._refuse(HTTPStatus.BAD_REQUEST, str(error))
        except TimeoutError:
            self._refuse(HTTPStatus.SERVICE_UNAVAILABLE, "The watch is not answering.")
        else:
            self._reply(HTTPStatus.OK, _JSON, body)

    def _frame(self) -> bytes:
        path, _, frame = self.path.partition("?after=")
        if path != "/api/frame":
            raise RefusedError(HTTPStatus.NOT_FOUND, "There is no such page.")
        return self.server.feed.after(msgspec.json.decode(frame or "0", type=int))

    def _obey(self) -> bytes:
        bridge = self.server.bridge
        if self.path == "/api/acknowledge":
            for number in self._read(_Acknowledgement).alerts:
                bridge.acknowledge(number)
        elif self.path == "/api/enter":
            entry = self._read(_Entry)
            bridge.enter(entry.name, entry.value)
        elif self.path == "/api/drill":
            self._read(dict)
            bridge.drill()
        else:
            raise RefusedError(HTTPStatus.NOT_FOUND, "There is no such order.")
        self.server.feed.hurry()
        return b"{}"

    def _read(self, kind: type[_Order]) -> _Order:
        # Another site's form cannot send JSON, and its scripts must first ask, which nothing here answers.
        if self.headers.get_content_type() != _JSON:
            raise RefusedError(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, f"An order must be {_JSON}.")
        length = msgspec.json.decode(self.headers.get("Content-Length", "0"), type=int)
        if not 0 <= length <= MOST_BODY_BYTES:
            raise RefusedError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"An order has at most {MOST_BODY_BYTES} bytes.")
        return msgspec.json.decode(self.rfile.read(length), type=kind)

    def _refuse(self, status: HTTPStatus, reason: str) -> None:
        self._reply(status, _JSON, msgspec.json.encode({"error": reason}))

    def _reply(self, status: HTTPStatus, media_type: str, body: bytes) -> None:
        self.send_response_only(status)
        for name, value in {**_HEADERS, "Content-Type": media_type, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        if status != HTTPStatus.OK:
            self.send_header("Connection", "close")  # An unread body must not pass for the next request.
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """A request a second from each screen would drown the journal."""
