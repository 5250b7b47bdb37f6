"""The unit as systemd judges it, and the installer on a system image in a temporary folder."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from forepeak import InputError
from forepeak.config import Config, sample_config
from forepeak.service.installation import service_bin_folder

CHECKOUT = Path(__file__).parents[2]
UNIT = CHECKOUT / "systemd" / "forepeak.service"
USB = "SUBSYSTEM=tty\nDEVNAME=/dev/ttyUSB3\nID_BUS=usb\nID_PATH=platform-usb-0:1.2:1.0\nID_USB_INTERFACE_NUM=01\n"


def test_systemd_accepts_every_line_of_the_unit(program):
    done = subprocess.run([program("systemd-analyze"), "verify", "--recursive-errors=no", UNIT], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_the_unit_is_exposed_no_more_than_2_in_10(program):
    command = [program("systemd-analyze"), "security", "--offline=true", "--threshold=20", UNIT]
    assert subprocess.run(command, capture_output=True).returncode == 0


def test_the_unit_neither_hides_a_serial_port_nor_waits_for_the_network():
    keys = {line.partition("=")[0] for line in UNIT.read_text().splitlines()}
    assert not keys & {"PrivateDevices", "DevicePolicy", "DeviceAllow", "ProtectClock", "PrivateUsers"}
    assert not keys & {"After", "Wants", "Requires"}


def test_the_wheel_holds_the_unit_and_the_plugin_template(tmp_path):
    (wheel,) = WheelBuilder(str(CHECKOUT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as content:
        assert content.read("forepeak/service/forepeak.service") == UNIT.read_bytes()
        assert "forepeak/cli/plugin_template/plugin.py.in" in content.namelist()


@pytest.fixture
def root(tmp_path, program):
    program("systemd-sysusers")
    (tmp_path / "root").mkdir()
    return tmp_path / "root"


def service(root, *arguments, device=""):
    """Runs the command under a strict umask, with a udevadm that knows one device."""
    udevadm = root.parent / "udevadm"
    udevadm.write_text(f"#!/bin/sh\nprintf '%s' '{device}'\n")
    udevadm.chmod(0o755)
    as_root = [] if os.geteuid() == 0 else ["unshare", "--map-root-user"]
    command = [*as_root, sys.executable, "-m", "forepeak", "service", *arguments, "--root", root]
    path = {"PATH": f"{root.parent}:{os.environ['PATH']}"}
    return subprocess.run(command, env=os.environ | path, umask=0o077, capture_output=True, text=True)


def files_in(root):
    return {str(path.relative_to(root)) for path in root.rglob("*") if "forepeak" in path.name and not path.is_dir()}


def test_install_leaves_an_enabled_service_that_can_read_its_config(root):
    assert "--port" in service(root, "install").stdout
    assert (root / "etc/systemd/system/forepeak.service").read_text() == UNIT.read_text()
    assert (root / "etc/systemd/system/multi-user.target.wants/forepeak.service").is_symlink()
    assert "forepeak:x:" in (root / "etc/passwd").read_text()
    assert "dialout:x:" in (root / "etc/group").read_text()
    config = root / "etc/forepeak/config.toml"
    assert config.read_text() == sample_config()
    assert (config.stat().st_mode & 0o777, config.parent.stat().st_mode & 0o777) == (0o644, 0o755)


def test_a_setting_given_to_install_is_written_into_a_new_config_and_never_over_an_old_one(root):
    service(root, "install", "--set", "own_ship.name=Sea Breeze", "--set", "collision.cpa_nm=0.5").check_returncode()
    config = Config.load(path := root / "etc/forepeak/config.toml")
    assert (config.own_ship.name, config.plugin_tables["collision"]) == ("Sea Breeze", {"cpa_nm": 0.5})
    before = path.read_text()
    assert "it is kept" in service(root, "install", "--set", "collision.cpa_nm=1").stderr
    assert path.read_text() == before


def test_the_config_outlives_a_second_install_and_an_uninstall(root):
    service(root, "install", "--port", "/dev/ttyUSB3", device=USB).check_returncode()
    config = root / "etc/forepeak/config.toml"
    config.write_text("[own_ship]\nlength_m = 90\n")
    service(root, "install").check_returncode()
    assert "etc/udev/rules.d/99-forepeak.rules" in files_in(root)
    for _ in range(2):
        service(root, "uninstall").check_returncode()
    assert files_in(root) == set()
    assert config.read_text() == "[own_ship]\nlength_m = 90\n"


@pytest.mark.parametrize(
    ("device", "match"),
    [
        (USB + "ID_SERIAL=FTDI_A5\nID_SERIAL_SHORT=A5", 'ENV{ID_SERIAL}=="FTDI_A5", ENV{ID_USB_INTERFACE_NUM}=="01"'),
        (USB + "ID_SERIAL=1a86_USB_Serial", 'ENV{ID_PATH}=="platform-usb-0:1.2:1.0"'),
        ("SUBSYSTEM=tty\nDEVNAME=/dev/ttyAMA0", 'KERNEL=="ttyAMA0"'),
    ],
)
def test_the_rule_knows_the_port_by_what_tells_it_from_its_twin(root, device, match):
    service(root, "install", "--port", "/dev/ttyUSB3", device=device).check_returncode()
    rule = (root / "etc/udev/rules.d/99-forepeak.rules").read_text().splitlines()[1]
    assert rule.startswith(f'SUBSYSTEM=="tty", {match}, SYMLINK+="forepeak-ais"')


def test_a_port_that_is_not_there_is_refused_before_anything_is_written(root):
    done = service(root, "install", "--port", "/dev/ttyUSB3")
    assert done.returncode == 1 and "/dev/ttyUSB3 is not a serial port" in done.stderr
    assert list(root.iterdir()) == []


def test_an_installation_that_the_service_could_not_see_is_refused(monkeypatch):
    monkeypatch.setattr("sysconfig.get_path", lambda name: "/home/mate/venv/bin")
    with pytest.raises(InputError, match="/home/mate/venv/bin"):
        service_bin_folder()
