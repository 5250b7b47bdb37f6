import contextlib
import errno
import os
import select
import socket
import termios

import pytest

from forepeak import InputError, frame_sentence
from forepeak_plugins.ports import Ports, PortsSettings
from forepeak_plugins.ports.serial_line import BAUD_RATES, BaudSearch

GOOD = frame_sentence("HEHDT,271.5,T")
NOISE = b"\x80\xf8\x00$\xfe\n"


def reading(port, **settings):
    return contextlib.closing(Ports(PortsSettings(**settings)).read(str(port)))


def take(blocks, size):
    taken = b""
    for _ in range(30):
        taken += next(blocks)
        if len(taken) >= size:
            break
    return taken


@pytest.fixture(autouse=True)
def short_quiet(monkeypatch):
    monkeypatch.setattr("forepeak_plugins.ports.pacing.QUIET_MS", 100)


@pytest.fixture
def terminal():
    far_end, device = os.openpty()
    with os.fdopen(far_end, "r+b", buffering=0) as transponder:
        yield transponder, os.ttyname(device)
    os.close(device)


def test_a_serial_port_is_read_unchanged_and_nothing_is_written_back(terminal):
    transponder, device = terminal
    with reading(device) as blocks:
        assert next(blocks) == b""
        transponder.write(GOOD + bytes(range(256)))
        assert take(blocks, len(GOOD) + 256) == GOOD + bytes(range(256))
        assert select.select([transponder], [], [], 0.1)[0] == []


@pytest.mark.parametrize(
    ("suffix", "setting", "speed"),
    [("", 0, termios.B38400), ("", 9600, termios.B9600), ("?baud=4800", 9600, termios.B4800)],
)
def test_the_ports_own_baud_rate_comes_before_the_setting(terminal, suffix, setting, speed):
    transponder, device = terminal
    with reading(device + suffix, baud=setting) as blocks:
        next(blocks)
        assert termios.tcgetattr(transponder)[4] == speed


def test_a_port_has_one_reader_at_a_time(terminal):
    _, device = terminal
    with reading(device) as first:
        next(first)
        with pytest.raises(OSError) as refusal, reading(device) as second:
            next(second)
    assert refusal.value.errno == errno.EBUSY
    with reading(device) as third:
        assert next(third) == b""


def test_unplugging_raises_an_os_error(terminal):
    transponder, device = terminal
    with reading(device) as blocks, pytest.raises(OSError):
        next(blocks)
        transponder.close()
        take(blocks, 1)


def test_the_port_changes_speed_until_the_checksums_hold(terminal, monkeypatch):
    transponder, device = terminal
    monkeypatch.setattr("forepeak_plugins.ports.serial_line.NOISY_SECONDS_TO_MOVE_ON", 0)
    with reading(device) as blocks:
        next(blocks)
        for _ in range(30):
            transponder.write(GOOD if termios.tcgetattr(transponder)[4] == termios.B9600 else NOISE)
            if (block := next(blocks)) == GOOD:
                break
    assert block == GOOD


@pytest.mark.parametrize("baud", BAUD_RATES)
@pytest.mark.parametrize("interval_s", [1, 30])
def test_every_usual_rate_is_found_and_kept_however_sparse_the_traffic(baud, interval_s):
    search, rates = BaudSearch(), []
    for second in range(0, 60 * interval_s, interval_s):
        heard = GOOD if search.baud == baud else NOISE
        for block in (heard[:5], heard[5:], b""):
            search.hear(block, second)
        rates.append(search.baud)
    assert set(rates[20:]) == {baud}


def test_a_rate_that_has_worked_outlasts_a_burst_of_noise_but_not_a_changed_transponder():
    search = BaudSearch()
    search.hear(GOOD, 0)
    for second in range(1, 9):
        search.hear(NOISE, second)
    search.hear(b"", 3600)
    assert search.baud == 38_400
    for second in range(3601, 3605):
        search.hear(GOOD.replace(b"271", b"272"), second)
    assert search.baud == 4_800


@pytest.mark.parametrize("prefix", ["", "file://"])
def test_a_file_is_read_once_and_its_last_line_ended(tmp_path, prefix):
    (tmp_path / "log #1.nmea").write_bytes(GOOD * 9_000 + GOOD.rstrip())
    with reading(f"{prefix}{tmp_path}/log #1.nmea") as blocks:
        assert b"".join(blocks) == GOOD * 9_000 + GOOD.rstrip() + b"\n"


def test_a_named_pipe_is_quiet_without_a_writer_and_outlives_each_one(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with reading(pipe) as blocks:
        for _ in range(2):
            assert next(blocks) == b""
            pipe.write_bytes(GOOD)
            assert take(blocks, len(GOOD)) == GOOD


def test_tcp_gives_the_last_bytes_before_a_disconnect():
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        reading(f"tcp://127.0.0.1:{server.getsockname()[1]}") as blocks,
    ):
        assert next(blocks) == b""
        with server.accept()[0] as connection:
            connection.sendall(GOOD)
        assert take(blocks, len(GOOD)) == GOOD
        with pytest.raises(ConnectionError):
            take(blocks, 1)


def test_a_datagram_ends_a_line(free_port):
    port = free_port()
    with reading(f"udp://127.0.0.1:{port}") as blocks, socket.socket(type=socket.SOCK_DGRAM) as sender:
        assert next(blocks) == b""
        for datagram in (GOOD.rstrip(), GOOD * 2):
            sender.sendto(datagram, ("127.0.0.1", port))
        assert take(blocks, 3 * len(GOOD) - 1).splitlines() == [GOOD.rstrip()] * 3


@pytest.mark.parametrize("port", ["tcp://127.0.0.1", "udp://127.0.0.1:70000", "tcp://127.0.0.1:x", "ais?baud=fast"])
def test_a_malformed_port_is_named(port):
    with pytest.raises(InputError, match=port[:3]), reading(port) as blocks:
        next(blocks)


def test_a_missing_port_raises_an_os_error(tmp_path):
    with pytest.raises(FileNotFoundError), reading(tmp_path / "unplugged") as blocks:
        next(blocks)
