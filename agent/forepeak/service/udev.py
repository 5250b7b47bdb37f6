"""A udev rule that gives the transponder's port one name, whatever order USB devices are found in."""

import subprocess
from pathlib import Path

from forepeak.api.errors import InputError

LINK = "forepeak-ais"


def rule_for(port: Path) -> str:
    asked = subprocess.run(["udevadm", "info", "--query=property", f"--name={port}"], capture_output=True, text=True)
    device = dict(line.split("=", 1) for line in asked.stdout.splitlines() if "=" in line)
    if device.get("SUBSYSTEM") != "tty":
        raise InputError(f"{port} is not a serial port that is plugged in now. `forepeak doctor` lists those that are")

    def having(*keys: str) -> str:
        return ", ".join(f'ENV{{{key}}}=="{device[key]}"' for key in keys if key in device)

    if "ID_SERIAL_SHORT" in device:
        known_by, match = "its serial number", having("ID_SERIAL", "ID_USB_INTERFACE_NUM")
    elif device.get("ID_BUS") == "usb":
        known_by, match = "the USB socket that it is in, as it has no serial number", having("ID_PATH")
    else:
        known_by, match = "its place on the board", f'KERNEL=="{Path(device["DEVNAME"]).name}"'
    return (
        f"# The transponder, known by {known_by}. ModemManager would write to it, so it is kept away.\n"
        f'SUBSYSTEM=="tty", {match}, SYMLINK+="{LINK}", GROUP="dialout", MODE="0660", ENV{{ID_MM_DEVICE_IGNORE}}="1"\n'
    )
