"""The feeds of the benchmark: real recordings, as a transponder would give them."""

import re
import time
from dataclasses import dataclass
from pathlib import Path

from pyais import encode_dict

from forepeak import KNOT, frame_sentence, moved

LIVE_PER_S = 50
OWN_MMSI, OWN_SOG_KN = 235_000_001, 10

# Each with the place of an own ship, where the recording has none: the Great Belt, and off Rotterdam.
RECORDINGS = {
    "yacht": ("onboard/markermeer.nmea", None),
    "denmark": ("stations/denmark.nmea", (55.36, 11.03)),
    "worldwide": ("stations/worldwide.nmea", (52.0, 3.9)),
}
_ON_THE_WIRE = re.compile(rb"^(?!\$PGHP|!BSVDO)[!$][^\r\n]*", re.MULTILINE)
"""Not a shore network's time stamps, nor its base stations' own reports, which would pass for own ship's."""


@dataclass(frozen=True)
class Feed:
    flood: list[bytes]
    live: list[bytes]
    """What follows in the recording, so that the live part holds nothing that was heard before."""


def load(data: Path, name: str, live_s: int) -> Feed:
    file, place = RECORDINGS[name]
    lines = [line + b"\r\n" for line in _ON_THE_WIRE.findall((data / file).read_bytes())]
    live_lines = live_s * LIVE_PER_S
    flood, live = lines[:-live_lines], lines[-live_lines:]
    if place is None:
        return Feed(flood, live)
    # A flood is over in seconds, so own ship moves only in the live part.
    return Feed(_with_own_ship(flood, place, step_s=0), _with_own_ship(live, place, step_s=1)[:live_lines])


def position_report(mmsi: int, lat: float, lon: float, sog_kn: float = 0, formatter: str = "VDM") -> bytes:
    report = {"type": 1, "mmsi": mmsi, "lat": lat, "lon": lon, "speed": sog_kn, "course": 0, "second": 60}
    return encode_dict(report, talker_id="AI", sentence_type=formatter)[0].encode() + b"\r\n"


def _with_own_ship(lines: list[bytes], place: tuple[float, float], step_s: int) -> list[bytes]:
    """Own ship steams north, with an RMC and a VDO for each second's worth of lines."""
    mixed, started = [], time.time()
    for step, first in enumerate(range(0, len(lines), LIVE_PER_S - 2)):
        lat, lon = moved(*place, 0, step * step_s * OWN_SOG_KN * KNOT)
        clock, date = time.strftime("%H%M%S %d%m%y", time.gmtime(started + step * step_s)).split()
        position = f"{int(lat):02d}{lat % 1 * 60:07.4f},N,{int(lon):03d}{lon % 1 * 60:07.4f},E"
        mixed.append(frame_sentence(f"GPRMC,{clock},A,{position},{OWN_SOG_KN}.0,0.0,{date},,,A"))
        mixed.append(position_report(OWN_MMSI, lat, lon, OWN_SOG_KN, "VDO"))
        mixed += lines[first : first + LIVE_PER_S - 2]
    return mixed
