"""What the system knows about serial ports."""

import contextlib
import os
import re
import termios
from pathlib import Path

from serial.tools.list_ports import comports

BY_ID = Path("/dev/serial/by-id")

_BAUD_BY_CODE = {code: int(name[1:]) for name, code in vars(termios).items() if re.fullmatch(r"B\d+", name)}


def serial_ports() -> list[str]:
    """Each by a name that outlasts a reboot, where it has one."""
    stable = {str(link.resolve()): str(link) for link in BY_ID.glob("*")}
    return sorted(stable.get(port.device, port.device) for port in comports())


def identity(port: str) -> str:
    """The same for every name of one port."""
    return port if "://" in port else os.path.realpath(port.partition("?")[0])


def holders(port: str) -> list[str]:
    """The other programs that have a port open. Only root sees those of other users."""
    device, found = identity(port), []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if int(process.name) != os.getpid() and any(str(fd.readlink()) == device for fd in process.glob("fd/*")):
                found.append(f"{(process / 'comm').read_text().strip()} (process {process.name})")
    return found


def baud_of(port: str) -> int | None:
    """The rate that an open serial port is set to."""
    with contextlib.suppress(OSError, termios.error):
        descriptor = os.open(identity(port), os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
        try:
            return _BAUD_BY_CODE.get(termios.tcgetattr(descriptor)[4])
        finally:
            os.close(descriptor)
    return None
