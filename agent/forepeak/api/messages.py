"""Checked reports from the inputs, and what the tracker has to say about them."""

import msgspec

from forepeak.api.vessel import Particulars, Station, Vessel


class Position(msgspec.Struct, frozen=True, gc=False):
    """An AIS position report or a row of a track table. Analysers get those of 97x MMSIs under the topic "beacon"."""

    mmsi: int
    station: Station
    lat: float | None
    lon: float | None
    sog_kn: float | None = None
    cog_deg: float | None = None
    heading_deg: float | None = None
    turn_deg_min: float | None = None
    nav_status: int | None = None
    second: int | None = None
    """The UTC second in which the sender took the fix."""
    message_type: int | None = None
    own: bool = False
    particulars: Particulars | None = None
    utc: float | None = None
    """The date and time that a base station broadcasts."""


class Static(msgspec.Struct, frozen=True, gc=False):
    """An AIS report of particulars, which may hold only some of them."""

    mmsi: int
    particulars: Particulars
    message_type: int | None = None
    own: bool = False


class SafetyText(msgspec.Struct, frozen=True, gc=False):
    """Topic "safety_text": AIS message 12, which has an addressee, or 14, which is for everyone."""

    mmsi: int
    text: str
    to_mmsi: int | None = None
    own: bool = False


class Fix(msgspec.Struct, frozen=True, gc=False):
    """What one sentence from own ship's GNSS or compass says. Analysers see the result, as `Picture.own_ship`."""

    talker: str
    lat: float | None = None
    lon: float | None = None
    sog_kn: float | None = None
    cog_deg: float | None = None
    heading_deg: float | None = None
    utc: float | None = None
    time_of_day_s: float | None = None


class Sentence(msgspec.Struct, frozen=True, gc=False):
    """Any other NMEA sentence with a good checksum. Its topic is its formatter, such as "ALR" or "MWV"."""

    talker: str
    formatter: str
    fields: tuple[str, ...]


class Jump(msgspec.Struct, frozen=True, gc=False):
    """Topic "jump": a position that the vessel cannot have reached.

    It is told when first seen, and again with `confirmed` once further reports have moved the track there.
    """

    before: Vessel
    after: Vessel
    confirmed: bool
    own: bool


class Lost(msgspec.Struct, frozen=True, gc=False):
    """Topic "lost": a target timed out, or gave way to nearer ones, and has left the picture."""

    vessel: Vessel


Report = Position | Static | SafetyText | Fix | Sentence
Message = Position | SafetyText | Sentence | Jump | Lost
