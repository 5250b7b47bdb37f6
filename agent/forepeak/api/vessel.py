"""What is known about one station, as of its latest report."""

import struct
from typing import Literal

import msgspec

Station = Literal["class_a", "class_b", "aid", "base_station", "aircraft"]

TRAIL_POINT = struct.Struct("<dff")

# ITU-R M.1371, "type of ship": the codes with a meaning of their own, then the decades.
_CATEGORY_BY_CODE = {
    30: "fishing",
    31: "tug",
    32: "tug",
    36: "sailing",
    37: "pleasure",
    50: "pilot",
    52: "tug",
}
_CATEGORY_BY_DECADE = {4: "high_speed", 6: "passenger", 7: "cargo", 8: "tanker"}


def ship_category(ship_type: int | None) -> str:
    """A word for an AIS ship type code, such as "cargo" for 70 to 79."""
    if not ship_type:
        return "unknown"
    return _CATEGORY_BY_CODE.get(ship_type) or _CATEGORY_BY_DECADE.get(ship_type // 10, "other")


class Particulars(msgspec.Struct, frozen=True, gc=False, omit_defaults=True):
    """Static and voyage data. The four `to_` distances are from the position antenna."""

    name: str | None = None
    callsign: str | None = None
    imo: int | None = None
    ship_type: int | None = None
    length_m: float | None = None
    beam_m: float | None = None
    to_bow_m: float | None = None
    to_stern_m: float | None = None
    to_port_m: float | None = None
    to_starboard_m: float | None = None
    draught_m: float | None = None
    destination: str | None = None
    mothership_mmsi: int | None = None
    virtual: bool | None = None
    """True for an aid to navigation that exists only on the air."""


class Vessel(msgspec.Struct, frozen=True, gc=False):
    """Own ship or a target. Unknown is None, never zero. Times are on the steady clock of `Picture.now`."""

    mmsi: int
    """0 for an own ship whose MMSI has not been heard or set."""
    station: Station
    fix_time: float
    lat: float
    lon: float
    sog_kn: float | None = None
    cog_deg: float | None = None
    heading_deg: float | None = None
    turn_deg_min: float | None = None
    nav_status: int | None = None
    motion_derived: bool = False
    """Speed and course were worked out from positions, because the report lacked them."""
    coarse: bool = False
    """The position is from a long-range report, good to a tenth of a mile."""
    first_time: float = 0.0
    reports: int = 1
    particulars: Particulars = Particulars()
    packed_trail: bytes = b""

    @property
    def label(self) -> str:
        """What to call the vessel in an alert."""
        return self.particulars.name or (f"MMSI {self.mmsi:09d}" if self.mmsi else "Own ship")

    @property
    def is_ship(self) -> bool:
        return self.station in ("class_a", "class_b")

    def trail(self) -> list[tuple[float, float, float]]:
        """Time, latitude and longitude over about the last ten minutes, oldest first."""
        return list(TRAIL_POINT.iter_unpack(self.packed_trail))
