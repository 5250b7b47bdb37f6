"""The built-in inputs: serial ports, TCP, UDP, files and named pipes. None of them ever writes to its port."""

import stat
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import msgspec

from forepeak import Input, InputError, Plugin, Settings, hookimpl, host_and_port
from forepeak_plugins.ports.files import read_file, read_pipe
from forepeak_plugins.ports.network import read_tcp, read_udp
from forepeak_plugins.ports.serial_line import read_serial

MAX_BAUD = 4_000_000


class PortsSettings(Settings, frozen=True):
    baud: Annotated[int, msgspec.Meta(ge=0, le=MAX_BAUD)] = 0


class Ports(Input):
    name = "ports"
    schemes = ("", "file", "tcp", "udp")
    settings: PortsSettings

    def read(self, port: str) -> Iterator[bytes]:
        if port.startswith("tcp://"):
            return read_tcp(*host_and_port(port))
        if port.startswith("udp://"):
            return read_udp(*host_and_port(port, default_host="0.0.0.0"))  # Broadcasts need every interface.
        name, fixed, baud = port.removeprefix("file://").partition("?baud=")
        if fixed and not (baud.isdecimal() and int(baud) <= MAX_BAUD):
            raise InputError(f"{port}: the baud rate must be a whole number, such as 38400")
        path = Path(name)
        mode = path.stat().st_mode  # It raises, so that a port plugged in just now is never taken for a file.
        if stat.S_ISCHR(mode):
            return read_serial(path, int(baud) if fixed else self.settings.baud)
        return read_pipe(path) if stat.S_ISFIFO(mode) else read_file(path)


@hookimpl
def forepeak_plugins() -> list[type[Plugin]]:
    return [Ports]
