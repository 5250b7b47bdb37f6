"""How a new position follows from the last: whether it can, and the vessel that results."""

import math

import msgspec

from forepeak.api.geometry import KNOT, offset_m, signed_deg, velocity_ms
from forepeak.api.messages import Position
from forepeak.api.vessel import TRAIL_POINT, Particulars, Vessel

NO_PARTICULARS = Particulars()
TRAIL_STEP_S, TRAIL_POINTS = 20.0, 30
CONFIRMING_REPORTS = 3
"""How many reports in a row from a new place, with none from the old, confirm a jump."""

_FASTEST_SHIP_KN, _FASTEST_AIRCRAFT_KN = 50.0, 700.0
_RELAY_DELAY_S = 60.0
_FIX_ERROR_M, _COARSE_FIX_ERROR_M = 300.0, 700.0
_BASELINE_S = 10.0  # Over less, the noise in two fixes outweighs the motion between them.
_LONG_RANGE = 27


def objection(last: Vessel, report: Position, lat: float, lon: float, now: float) -> str | None:
    """Why a report must not move the track: "duplicate", "late copy" or "jump". None if it may."""
    elapsed_s, sog_kn = now - last.fix_time, last.sog_kn or 0.0
    if lat == last.lat and lon == last.lon:
        repeated = elapsed_s < 1.5 and report.sog_kn == last.sog_kn and report.nav_status == last.nav_status
        frozen = elapsed_s < 30 and sog_kn > 2 and (report.sog_kn is None or report.sog_kn > 2)
        return "duplicate" if repeated or frozen else None
    coarse = report.message_type == _LONG_RANGE
    if coarse and not last.coarse and elapsed_s < 180:
        return "duplicate"
    east, north = offset_m(last.lat, last.lon, lat, lon)
    distance_m, error_m = math.hypot(east, north), _COARSE_FIX_ERROR_M if coarse or last.coarse else _FIX_ERROR_M
    if distance_m > error_m:
        fastest_kn = _FASTEST_AIRCRAFT_KN if report.station == "aircraft" else max(_FASTEST_SHIP_KN, 1.5 * sog_kn)
        if distance_m > error_m + (fastest_kn * elapsed_s + sog_kn * _RELAY_DELAY_S) * KNOT:
            return "jump"
    if sog_kn > 2 and elapsed_s < _RELAY_DELAY_S and last.cog_deg is not None and report.cog_deg is not None:
        # It says that it goes on as before, yet from a place astern of the last.
        ahead_east, ahead_north = velocity_ms(1 / KNOT, last.cog_deg)
        astern = east * ahead_east + north * ahead_north < -0.7 * distance_m
        if astern and abs(signed_deg(report.cog_deg - last.cog_deg)) < 45:
            return "late copy"
    return None


def advanced(
    last: Vessel | None, report: Position, lat: float, lon: float, now: float, particulars: Particulars
) -> Vessel:
    """The vessel after a report. Motion that the report lacks is worked out from positions, never taken as zero."""
    sog_kn, cog_deg, derived = report.sog_kn, report.cog_deg, False
    if last is None:
        first_time, reports, trail = now, 1, TRAIL_POINT.pack(now, lat, lon)
    else:
        first_time, reports, trail = last.first_time, last.reports + 1, last.packed_trail
        lacks_motion = sog_kn is None or (cog_deg is None and sog_kn > 0.5)
        if lacks_motion and last.is_ship and (made_good := _made_good(last, lat, lon, now)):
            sog_kn = made_good[0] if sog_kn is None else sog_kn
            cog_deg, derived = made_good[1] if cog_deg is None else cog_deg, True
        if not trail or now - TRAIL_POINT.unpack_from(trail, -TRAIL_POINT.size)[0] >= TRAIL_STEP_S:
            trail = trail[-TRAIL_POINT.size * (TRAIL_POINTS - 1) :] + TRAIL_POINT.pack(now, lat, lon)
    return Vessel(
        report.mmsi,
        report.station,
        now,
        lat,
        lon,
        sog_kn,
        cog_deg,
        report.heading_deg,
        report.turn_deg_min,
        report.nav_status,
        derived,
        report.message_type == _LONG_RANGE,
        first_time,
        reports,
        particulars,
        trail,
    )


def merged(known: Particulars, news: Particulars) -> Particulars:
    """Field by field, so that the parts of a static report may come in any order. `known` itself if nothing is new."""
    if known is news or known is NO_PARTICULARS:
        return news
    pairs = zip(msgspec.structs.astuple(known), msgspec.structs.astuple(news), strict=True)
    both = Particulars(*[old if new is None else new for old, new in pairs])
    return known if both == known else both


def _made_good(last: Vessel, lat: float, lon: float, now: float) -> tuple[float, float] | None:
    then, from_lat, from_lon = last.fix_time, last.lat, last.lon
    offset = len(last.packed_trail)
    while now - then < _BASELINE_S and (offset := offset - TRAIL_POINT.size) >= 0:
        then, from_lat, from_lon = TRAIL_POINT.unpack_from(last.packed_trail, offset)
    if now - then < 2:
        return None
    east, north = offset_m(from_lat, from_lon, lat, lon)
    return round(math.hypot(east, north) / (now - then) / KNOT, 2), round(
        math.degrees(math.atan2(east, north)), 1
    ) % 360
