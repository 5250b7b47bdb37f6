"""The socket in the state folder through which commands reach the running daemon. One MessagePack goes each way."""

import contextlib
import logging
import os
import socket
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from forepeak.api.bridge import Bridge, View
from forepeak.api.errors import InputError
from forepeak.config import SYSTEM_STATE_DIR

SOCKET_NAME = "control.sock"
SERVICE_RUNTIME_DIR = Path("/run/forepeak")
"""The service has its socket here, in memory, so that the crew can reach it when the card is full or read-only."""
STATUS_FACTS = ("cpa", "profile", "tonnage", "risk", "flow")
_TIMEOUT_S = 5.0
_MAX_REQUEST_BYTES = 4096


class NotRunningError(InputError):
    """No daemon answers in this state folder."""


class Status(msgspec.Struct):
    view: View
    """With only own ship's facts and those of the ranked targets, and only those targets."""
    target_count: int


class RemoteBridge:
    """The daemon's `Bridge`, from another process."""

    def __init__(self, state_dir: Path) -> None:
        self._state_dir = state_dir

    def status(self) -> Status:
        return msgspec.convert(self._ask("status"), Status)

    def acknowledge(self, number: int | None = None) -> list[int]:
        return list(self._ask("acknowledge", number))

    def enter(self, name: str, value: str | None) -> None:
        self._ask("enter", name, value)

    def drill(self) -> None:
        self._ask("drill")

    def _ask(self, *request: object) -> Any:
        try:
            with socket.socket(socket.AF_UNIX) as link, _short_path(self._state_dir) as path:
                link.settimeout(_TIMEOUT_S)
                link.connect(path)
                link.sendall(msgspec.msgpack.encode(request))
                link.shutdown(socket.SHUT_WR)
                answer = msgspec.msgpack.decode(link.makefile("rb").read())
        except PermissionError as error:
            raise InputError(f"no permission for {self._state_dir}: join the group forepeak") from error
        except (OSError, msgspec.DecodeError) as error:
            raise NotRunningError(f"no watch is being kept: no daemon answers in {self._state_dir}") from error
        if "error" in answer:
            raise InputError(answer["error"])
        return answer["result"]


def serve_control(state_dir: Path, bridge: Bridge) -> None:
    listener = socket.socket(socket.AF_UNIX)
    try:
        with _short_path(state_dir) as path:
            Path(path).unlink(missing_ok=True)
            listener.bind(path)
            Path(path).chmod(0o660)
        listener.listen()
    except OSError as error:
        logging.getLogger("forepeak").warning("`forepeak status` and `ack` cannot reach this daemon: %s", error)
        return
    threading.Thread(target=_serve, args=(listener, bridge), name="control", daemon=True).start()


def _serve(listener: socket.socket, bridge: Bridge) -> None:
    verbs: dict[str, Any] = {"acknowledge": bridge.acknowledge, "enter": bridge.enter, "drill": bridge.drill}
    verbs["status"] = lambda: _status(bridge.view())
    while True:
        with contextlib.suppress(OSError), listener.accept()[0] as link:
            link.settimeout(1)
            request = link.makefile("rb").read(_MAX_REQUEST_BYTES)
            try:
                verb, *arguments = msgspec.msgpack.decode(request)
                answer = msgspec.msgpack.encode({"result": verbs[verb](*arguments)})
            except Exception as error:
                answer = msgspec.msgpack.encode({"error": str(error) or "the daemon's engine does not answer"})
            link.sendall(answer)


def _status(view: View) -> Status:
    ranked = view.facts.get("cpa", {}).get(None) or {}
    wanted = {None, *ranked, view.own_ship and view.own_ship.mmsi}
    facts = {name: {k: v for k, v in view.facts.get(name, {}).items() if k in wanted} for name in STATUS_FACTS}
    targets = [target for target in view.targets if target.mmsi in ranked]
    return Status(msgspec.structs.replace(view, targets=targets, facts=facts), len(view.targets))


@contextlib.contextmanager
def _short_path(state_dir: Path) -> Iterator[str]:
    """A socket's path may have only 107 bytes, so it is reached through a descriptor of its folder."""
    of_the_service = state_dir == SYSTEM_STATE_DIR and SERVICE_RUNTIME_DIR.is_dir()
    folder = os.open(SERVICE_RUNTIME_DIR if of_the_service else state_dir, os.O_PATH)
    try:
        yield f"/proc/self/fd/{folder}/{SOCKET_NAME}"
    finally:
        os.close(folder)
