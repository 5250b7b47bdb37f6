"""NMEA from a multiplexer or a transponder on the ship's network."""

import contextlib
import socket
from collections.abc import Iterator

from forepeak_plugins.ports.pacing import BLOCK_BYTES, paced

CONNECT_TIMEOUT_S = 5
# A multiplexer that loses power never closes the connection. These notice within half a minute.
KEEPALIVE = {socket.TCP_KEEPIDLE: 10, socket.TCP_KEEPINTVL: 5, socket.TCP_KEEPCNT: 3}
UDP_BUFFER_BYTES = 1 << 20


def read_tcp(host: str, port: int) -> Iterator[bytes]:
    with socket.create_connection((host, port), CONNECT_TIMEOUT_S) as connection:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for option, value in KEEPALIVE.items():
            connection.setsockopt(socket.IPPROTO_TCP, option, value)

        def receive() -> bytes:
            if block := connection.recv(BLOCK_BYTES):
                return block
            raise ConnectionError("the other end closed the connection")

        yield from paced(connection.fileno(), receive)


def read_udp(host: str, port: int) -> Iterator[bytes]:
    family, kind, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)[0]
    with socket.socket(family, kind) as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, UDP_BUFFER_BYTES)
        listener.setblocking(False)
        listener.bind(address)
        yield from paced(listener.fileno(), lambda: _waiting_datagrams(listener))


def _waiting_datagrams(listener: socket.socket) -> bytes:
    """A datagram ends a line, whether or not its sender says so."""
    block = bytearray()
    with contextlib.suppress(BlockingIOError):
        while len(block) < BLOCK_BYTES:
            datagram = listener.recv(BLOCK_BYTES)
            block += datagram if datagram.endswith(b"\n") else datagram + b"\n"
    return bytes(block)
