"""What a transponder would put on the wire."""

from datetime import UTC, datetime
from typing import Any

from pyais import encode_dict

from forepeak.intake.sentences import frame_sentence
from forepeak.simulator.ship import Ship


def ais_sentences(*, own: bool = False, **fields: Any) -> bytes:
    """Any AIS message, from pyais's field names, such as `type=14, mmsi=970010001, text="SART TEST"`."""
    sentences = encode_dict(fields, talker_id="AI", sentence_type="VDO" if own else "VDM")
    return "".join(f"{sentence}\r\n" for sentence in sentences).encode("ascii")


def position_report(ship: Ship, lat: float, lon: float, utc: float, own: bool) -> bytes:
    heading_deg = ship.cog_deg if ship.heading_deg is None else ship.heading_deg
    # pyais cuts off the fraction of a tenth, so half of one is added to round it.
    motion = round(ship.sog_kn, 1) + 0.05, round(ship.cog_deg, 1) % 360 + 0.05, round(heading_deg) % 360
    speed, course, heading = motion if ship.reports_motion else (102.35, 360.05, 511)
    kind: dict[str, Any] = (
        {"type": 1, "status": ship.nav_status, "turn": -128} if ship.station == "class_a" else {"type": 18}
    )
    place: dict[str, Any] = {"lat": lat, "lon": lon, "second": int(utc % 60)}
    return ais_sentences(own=own, mmsi=ship.mmsi, speed=speed, course=course, heading=heading, **kind, **place)


def static_report(ship: Ship, own: bool) -> bytes:
    if ship.name is None and ship.length_m is None:
        return b""
    length = round(ship.length_m or 0)
    beam = round(ship.beam_m or length / 6.5)
    bow = length // 2 if ship.to_bow_m is None else round(ship.to_bow_m)
    hull: dict[str, Any] = {
        "to_bow": bow,
        "to_stern": length - bow,
        "to_port": beam // 2,
        "to_starboard": beam - beam // 2,
    }
    common: dict[str, Any] = {"own": own, "mmsi": ship.mmsi, "shipname": ship.name or "", "ship_type": ship.ship_type}
    if ship.station == "class_a":
        return ais_sentences(type=5, draught=ship.draught_m, **common, **hull)
    return ais_sentences(type=24, partno=0, **common) + ais_sentences(type=24, partno=1, **common, **hull)


def rmc_sentence(lat: float, lon: float, sog_kn: float, cog_deg: float, utc: float) -> bytes:
    time = datetime.fromtimestamp(utc, UTC)
    place = f"{_degrees_minutes(lat, 2)},{'NS'[lat < 0]},{_degrees_minutes(lon, 3)},{'EW'[lon < 0]}"
    return frame_sentence(f"GPRMC,{time:%H%M%S},A,{place},{sog_kn:.1f},{cog_deg:.1f},{time:%d%m%y},,,A")


def _degrees_minutes(angle_deg: float, digits: int) -> str:
    degrees, minutes = divmod(round(abs(angle_deg) * 60, 5), 60)
    return f"{int(degrees):0{digits}d}{minutes:08.5f}"
