import socket

import pytest

from forepeak import InputError, frame_sentence
from forepeak_plugins.nmea_relay import NmeaRelay, RelaySettings
from outputs.watch import Watch

LINES = [frame_sentence(f"HEHDT,{heading}.0,T") for heading in range(100, 300)]
BARE = [line.rstrip() for line in LINES]


def test_tcp_and_udp_plotters_get_the_same_lines(free_port):
    port = free_port()
    with socket.socket(type=socket.SOCK_DGRAM) as udp_plotter:
        udp_plotter.bind(("127.0.0.1", 0))
        udp_plotter.settimeout(30)
        to = (f"tcp://127.0.0.1:{port}", f"udp://127.0.0.1:{udp_plotter.getsockname()[1]}")
        with (
            Watch().running(NmeaRelay(RelaySettings(to=to))) as relay,
            socket.create_connection(("127.0.0.1", port), timeout=30) as tcp_plotter,
        ):
            relay.send_sentences(BARE[:3])
            stream = tcp_plotter.makefile("rb")
            assert [stream.readline() for _ in range(3)] == [udp_plotter.recv(999) for _ in range(3)] == LINES[:3]


def test_a_stuck_plotter_is_dropped_and_the_other_misses_nothing(free_port):
    address, block, blocks = ("127.0.0.1", free_port()), b"".join(LINES), 2_000
    with (
        Watch().running(NmeaRelay(RelaySettings(to=(f"tcp://127.0.0.1:{address[1]}",)))) as relay,
        socket.create_connection(address, timeout=30) as stuck,
        socket.create_connection(address, timeout=30) as reading,
    ):
        stream = reading.makefile("rb")
        for _ in range(blocks):
            relay.send_sentences(BARE)
            assert stream.read(len(block)) == block
        assert 0 < len(stuck.makefile("rb").read()) < blocks * len(block)


def test_it_refuses_to_feed_the_watch_its_own_lines(free_port):
    port = free_port()
    relay = NmeaRelay(RelaySettings(to=(f"udp://127.0.0.1:{port}",)))
    with pytest.raises(InputError, match="straight back in"), Watch(inputs=[f"udp://:{port}"]).running(relay):
        pass
