"""The doctor is only ever given the test's own pseudo-terminals."""

import errno
import subprocess
import sys

import pytest
from click.testing import CliRunner

from daemon import daemon, head_on, until  # noqa: F401
from forepeak import frame_sentence
from forepeak.cli.doctor import doctor
from forepeak.doctor import advice, devices
from forepeak.doctor.listening import Heard
from forepeak.testing import Scenario


def examine(daemon, *arguments):
    return CliRunner().invoke(doctor, [*map(str, arguments), "--state-dir", daemon.state_dir], catch_exceptions=False)


def saying(line):
    scenario = Scenario()
    for second in range(1000):
        scenario.say(second, line)
    return scenario


def test_it_finds_the_transponder_among_the_serial_ports_and_gives_the_config(daemon, monkeypatch):
    monkeypatch.setattr("forepeak.cli.doctor.serial_ports", lambda: [str(daemon.port)])
    daemon.sail(head_on(), speed=5)
    result = examine(daemon, "--set", f'input.ports=["{daemon.folder}/gone"]')
    assert result.exit_code == 0
    for words in ("at 38400 baud", "MMSI 235000001", f'ports = ["{daemon.port}"]', "/gone\n  There is no such port"):
        assert words in result.stdout


@pytest.mark.parametrize(
    ("line", "advised"),
    [
        (b"\x80\xf8\xfe" * 9, "Bytes arrive, but no good sentence"),
        (frame_sentence("GPRMC,120000,V,,,,,,,020127,,,N"), "Check the GNSS antenna"),
        (frame_sentence("HEHDT,1.0,T") + b"$HEHDT,2.0,T*00", "sentences were damaged"),
        (None, "Silent"),
    ],
)
def test_it_tells_what_is_wrong_with_a_line(daemon, line, advised):
    if line:
        daemon.sail(saying(line), speed=20)
    result = examine(daemon, daemon.port, "--seconds", 1)
    assert result.exit_code == 1
    assert advised in result.stdout and "No AIS was heard" in result.stdout


def test_a_plain_receiver_is_not_enough(daemon):
    scenario = Scenario()
    scenario.target(244000002, range_nm=2, bearing_deg=0, every_s=1)
    daemon.sail(scenario, speed=20)
    result = examine(daemon, daemon.port, "--seconds", 1)
    assert result.exit_code == 1 and "Own ship has no position" in result.stdout


def test_it_asks_the_daemon_about_a_port_that_the_daemon_holds(daemon):
    daemon.start().sail(head_on())
    until(lambda: (view := daemon.view()) and view.own_ship)
    result = examine(daemon, daemon.port.resolve())
    assert result.exit_code == 0 and "The running daemon has this port: good sentences" in result.stdout


def test_it_leaves_alone_a_port_that_another_program_has_open(daemon, monkeypatch):
    monkeypatch.setattr("forepeak.cli.doctor.serial_ports", lambda: [str(daemon.port)])
    hold = (
        f"import os, sys; os.open({str(daemon.port)!r}, os.O_RDONLY | os.O_NOCTTY); print(flush=True); sys.stdin.read()"
    )
    with subprocess.Popen([sys.executable, "-c", hold], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        result = examine(daemon, "--set", f'input.ports=["{daemon.folder}/gone"]')
    assert f"(process {other.pid})" in result.stdout and "Silent" not in result.stdout


def test_it_names_the_group_that_may_open_a_port(daemon):
    (told,) = advice.about_port(Heard(str(daemon.port), PermissionError(errno.EACCES, "Permission denied")))
    assert f"usermod -aG {daemon.port.group()} " in told


def test_a_port_is_listed_by_its_stable_name(tmp_path, monkeypatch):
    class Found:
        def __init__(self, name):
            self.device = str(tmp_path / name)

    (by_id := tmp_path / "by-id").mkdir()
    (by_id / "usb-Maker_AIS").symlink_to("../ttyUSB1")
    monkeypatch.setattr(devices, "BY_ID", by_id)
    monkeypatch.setattr(devices, "comports", lambda: [Found("ttyUSB1"), Found("ttyAMA0")])
    assert devices.serial_ports() == [f"{by_id}/usb-Maker_AIS", f"{tmp_path}/ttyAMA0"]
