"""The demo's processes, each started by the command that a user would type."""

import importlib.util
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from forepeak.api.errors import InputError

FOREPEAK = (sys.executable, "-m", "forepeak")
START_WITHIN_S = 60.0


class Stage:
    def __init__(self, folder: Path, stack: ExitStack) -> None:
        self.folder, self._stack = folder, stack

    def start(self, name: str, *arguments: object) -> subprocess.Popen[bytes]:
        """Its output goes to NAME.out and NAME.err. Ctrl-C does not reach it, so that things end in order."""
        with (self.folder / f"{name}.out").open("wb") as out, (self.folder / f"{name}.err").open("wb") as err:
            command = [*FOREPEAK, *map(str, arguments)]
            process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=out, stderr=err, start_new_session=True
            )
        self._stack.callback(_end, process)
        return process

    def finish(self, name: str, process: subprocess.Popen[bytes]) -> Path:
        if process.wait():
            raise self.failure(name)
        return self.folder / f"{name}.out"

    def address(self, name: str, process: subprocess.Popen[bytes], announcement: str) -> str:
        """Wait until the process says where it can be reached."""
        end = time.monotonic() + START_WITHIN_S
        while process.poll() is None and time.monotonic() < end:
            if found := re.search(rf"{announcement} (\S+)\n", (self.folder / f"{name}.err").read_text()):
                return found[1]
            time.sleep(0.05)
        raise self.failure(name)

    def failure(self, name: str) -> InputError:
        return InputError(f"the demo's {name} failed: {(self.folder / f'{name}.err').read_text()[-2000:]}")

    def open_terminal(self) -> tuple[int, str]:
        """The end to write to, and the device for the daemon to read."""
        wire, device = os.openpty()
        self._stack.callback(os.close, wire)
        self._stack.callback(os.close, device)
        return wire, os.ttyname(device)


def has_shore() -> bool:
    return all(map(importlib.util.find_spec, ("fastapi", "jinja2", "sqlalchemy", "uvicorn")))


def port_or_any(port: int) -> int:
    """The port if it is free, or 0."""
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return 0
    return port


def _end(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    process.wait()
