"""Answers a browser: the page's files, the frames, and three orders."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from importlib.resources import files
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import msgspec

from forepeak import InputError
from forepeak_plugins.display.access import RefusedError, admit

if TYPE_CHECKING:
    from forepeak_plugins.display.server import Server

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
_FILES = {path + file.name: file for path, folder in _FOLDERS.items() for file in folder.iterdir()}
_FILES["/"] = _FILES["/index.html"]

_Order = TypeVar("_Order")


class _Acknowledgement(msgspec.Struct):
    alerts: Annotated[list[int], msgspec.Meta(max_length=2000)]
    """By number, so that an alert which nobody has seen yet is never acknowledged along with the rest."""


class _Entry(msgspec.Struct):
    name: str
    value: str | None


class Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    timeout = 10
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # A tab was closed.
            super().handle()

    def do_GET(self) -> None:
        if file := _FILES.get(self.path.partition("?")[0]):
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
