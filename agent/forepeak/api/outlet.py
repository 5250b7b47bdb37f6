"""A way for an output to send lines: to TCP clients, as UDP datagrams, or down a serial port."""

import contextlib
import re
import socket
from collections.abc import Callable, Sequence
from pathlib import Path
from urllib.parse import urlsplit

import serial

from forepeak.api.bridge import Bridge
from forepeak.api.errors import InputError

MAX_CLIENTS = 16
CLIENT_BUFFER_BYTES = 1 << 18
NMEA_BAUD = 4_800
SERIAL_TIMEOUT_S = 30


def host_and_port(url: str, default_host: str = "127.0.0.1") -> tuple[str, int]:
    """The two parts of an address such as "tcp://192.168.1.5:10110" or "udp://:10110"."""
    with contextlib.suppress(ValueError):
        parts = urlsplit(url)
        if parts.port:
            return parts.hostname or default_host, parts.port
    raise InputError(f"{url} needs a port number from 1 to 65535, as in {url.partition(':')[0]}://HOST:10110")


class Outlet:
    """Listens at "tcp://HOST:PORT", sends to "udp://HOST:PORT", or writes to "/dev/PORT?baud=N".

    It refuses a port that the watch reads, since that would write to the transponder or feed the watch its own lines.
    """

    def __init__(self, to: str, bridge: Bridge) -> None:
        self.check(to)
        inputs = [health.port for health in bridge.view().inputs]
        self._clients: list[socket.socket] = []
        self._port: socket.socket | serial.Serial
        self._send: Callable[[Sequence[bytes]], object]
        if to.startswith("tcp://"):
            self._listen(to)
        elif to.startswith("udp://"):
            self._aim(to, inputs)
        else:
            self._open_serial(to, inputs)

    @staticmethod
    def check(to: str) -> None:
        """Refuse a malformed address without opening it: for the `__post_init__` of settings."""
        if to.startswith(("tcp://", "udp://")):
            host_and_port(to)
        elif not re.fullmatch(r"/[^?]+(\?baud=[1-9]\d*)?", to):
            raise InputError(f"{to} is not like tcp://HOST:PORT, udp://HOST:PORT or /dev/PORT?baud=4800")

    def send(self, lines: Sequence[bytes]) -> None:
        """Send lines that have their line ends. A TCP client that falls behind is dropped, and may come back."""
        self._send(lines)

    def close(self) -> None:
        for client in self._clients:
            client.close()
        self._port.close()

    def _listen(self, url: str) -> None:
        host, port = host_and_port(url)
        server = self._port = socket.create_server((host, port), family=socket.getaddrinfo(host, port)[0][0])
        server.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, CLIENT_BUFFER_BYTES)
        server.setblocking(False)

        def send(lines: Sequence[bytes]) -> None:
            with contextlib.suppress(BlockingIOError):
                while len(self._clients) < MAX_CLIENTS:
                    self._clients.append(server.accept()[0])
            block = b"".join(lines)
            self._clients = [client for client in self._clients if _took(client, block)]

        self._send = send

    def _aim(self, url: str, inputs: list[str]) -> None:
        host, port = host_and_port(url)
        family, kind, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)[0]
        heard = [host_and_port(name)[1] for name in inputs if name.startswith("udp://")]
        if port in heard and _reaches_this_computer(host, family):
            raise InputError(f"{url} would come straight back in at the input on UDP port {port}: use another port")
        sender = self._port = socket.socket(family, kind)
        sender.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
        self._send = lambda lines: [sender.sendto(line, address) for line in lines]

    def _open_serial(self, to: str, inputs: list[str]) -> None:
        name, _, baud = to.partition("?baud=")
        if Path(name).resolve() in [Path(port.removeprefix("file://").partition("?")[0]).resolve() for port in inputs]:
            raise InputError(f"{name} is an input, and Forepeak never writes to one")
        line = self._port = serial.Serial(name, int(baud or NMEA_BAUD), write_timeout=SERIAL_TIMEOUT_S, exclusive=True)
        self._send = lambda lines: [line.write(each) for each in lines]


def _took(client: socket.socket, block: bytes) -> bool:
    """Whether a client took all of a block at once. One that did not is closed."""
    with contextlib.suppress(OSError):
        with contextlib.suppress(BlockingIOError):  # Some plotters talk back, and would stall if nobody read it.
            client.recv(CLIENT_BUFFER_BYTES, socket.MSG_DONTWAIT)
        if client.send(block, socket.MSG_DONTWAIT) == len(block):
            return True
    client.close()
    return False


def _reaches_this_computer(host: str, family: socket.AddressFamily) -> bool:
    """Linux lets a socket bind to just such addresses: the computer's own, and its networks' broadcast addresses."""
    with socket.socket(family, socket.SOCK_DGRAM) as probe, contextlib.suppress(OSError):
        probe.bind((host, 0))
        return True
    return False
