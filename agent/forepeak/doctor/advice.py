"""What was heard, as sentences that say what to do."""

import errno
import json
import shlex
import sysconfig
from collections.abc import Iterator, Sequence
from pathlib import Path

from forepeak.doctor.devices import holders, identity
from forepeak.doctor.listening import Heard
from forepeak.service import udev

POOR_LINE_SHARE = 0.05


def about_port(heard: Heard) -> Iterator[str]:
    if heard.error:
        yield _about_error(heard.port, heard.error)
    if heard.sentences:
        yield from _about_sentences(heard)
    elif heard.byte_count and "?baud=" in heard.port:
        yield "Bytes arrive, but no good sentence. The baud rate is likely wrong: leave out ?baud= to have it found."
    elif heard.byte_count:
        yield (
            "Bytes arrive, but no good sentence. The device may not speak NMEA 0183. On a serial line, "
            "the A and B wires may be swapped, or the baud rate is unusual or wrongly fixed by ports.baud."
        )
    elif not heard.error:
        yield "Silent. If the transponder is here, check its power, the cable, and that its NMEA output is on."


def _about_sentences(heard: Heard) -> Iterator[str]:
    speed = f" at {heard.baud} baud" if heard.baud else ""
    yield f"Good sentences{speed}: {heard.sentences}. Other AIS stations: {len(heard.stations)}."
    if heard.own_mmsi:
        yield f"Own ship is MMSI {heard.own_mmsi:09d}."
    if heard.own_position:
        yield "It gives own ship's position."
    elif heard.own_mmsi or heard.dropped["no GNSS fix"]:
        yield "It has no position fix. Check the GNSS antenna and its view of the sky."
    if (bad := heard.dropped["bad checksum"]) > max(1, POOR_LINE_SHARE * heard.sentences):
        yield f"{bad} sentences were damaged. Check the cable's screen and ground, and that one talker drives the line."


def _about_error(port: str, error: Exception) -> str:
    cause = getattr(error, "errno", None)
    if cause == errno.ENOENT and port == f"/dev/{udev.LINK}":
        return "No port has this name. Plug the transponder in, or name it with `forepeak service install --port`."
    if cause == errno.ENOENT:
        return "There is no such port. Is it plugged in?"
    if cause == errno.EACCES and (device := Path(identity(port))).is_char_device():
        return f"Permission denied. Use sudo, or run `sudo usermod -aG {device.group()} $USER` and log in again."
    if cause in (errno.EBUSY, errno.EADDRINUSE):
        return in_use(holders(port) or ["another program, such as a running Forepeak"])
    return f"It cannot be read: {getattr(error, 'strerror', None) or error}."


def in_use(programs: Sequence[str]) -> str:
    return f"In use by {', '.join(programs)}. A port can have only one reader."


def verdict(ais: bool, own_position: bool) -> str:
    if not ais:
        return "No AIS was heard. A plain receiver is silent while no vessel is in range: try a longer --seconds."
    if not own_position:
        return (
            "Own ship has no position, so there can be no collision alerts. "
            "Switch on VDO or RMC in the transponder's output, or add the port of a GNSS receiver."
        )
    return "AIS and own position are both heard."


def config_lines(ports: Sequence[str]) -> str:
    lines = f"Put this in the config:\n\n    [input]\n    ports = {json.dumps(list(ports), ensure_ascii=False)}\n"
    if len(ports) == 1 and ports[0].startswith("/dev/") and "?" not in ports[0]:
        install = (
            f"sudo {Path(sysconfig.get_path('scripts'), 'forepeak')} service install --port {shlex.quote(ports[0])}"
        )
        lines += f"\nOr keep the default config, and give the port the name that it expects:\n\n    {install}\n"
    return lines
