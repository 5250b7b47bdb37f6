"""How two hulls will pass if both hold their course and speed.

Places and velocities are complex numbers, north + east * j, on a plane about own ship's last fix.
The phase of such a number is its true bearing.
"""

import cmath
import math
from typing import Literal

import msgspec

from forepeak import KNOT, Vessel, offset_m, signed_deg

Geometry = Literal[
    "head-on",
    "crossing from port",
    "crossing from starboard",
    "overtaking",
    "overtaken",
    "stationary",
    "motion unknown",
]

STEERAGE_KN = 0.5
"""Below this, speed and course over the ground are mostly the noise of the fix."""
CREEPING_KN = 0.2
"""A speed made good between two reports is steadier, and is believed down to this."""
SWINGING_KN = 1.5
"""A ship that says she is anchored or moored is believed up to this speed."""
AT_ANCHOR, MOORED = 1, 5
ABAFT_THE_BEAM_DEG = 112.5  # COLREG rule 13
HEAD_ON_DEG = 6.0  # Rule 14 names no angle; this is the custom.
ASSUMED_LENGTH_M = {"class_a": 50.0, "class_b": 12.0}
ASSUMED_MARK_M = 4.0
LENGTH_TO_BEAM = 5.0
LEAST_HISTORY_S, HISTORY_S = 30.0, 240.0


class Body(msgspec.Struct, gc=False):
    """A vessel brought forward to the present instant."""

    vessel: Vessel
    place: complex
    velocity: complex
    bow: complex | None
    """The way she points, as a unit vector."""
    stationary: bool
    length_m: float
    beam_m: float
    centre: complex
    """From the antenna to the middle of the hull: ahead + to starboard * j."""

    def extent_m(self, direction: complex) -> float:
        """How far the hull reaches from the antenna in a direction; with no heading, the most that it could."""
        if self.bow is None:
            return math.hypot(self.length_m / 2 + abs(self.centre.real), self.beam_m / 2 + abs(self.centre.imag))
        aboard = direction / self.bow
        half_hull = abs(aboard.real) * self.length_m / 2 + abs(aboard.imag) * self.beam_m / 2
        return (self.centre / aboard).real + half_hull

    @property
    def wander_ms(self) -> float:
        """How far her velocity is from what she has made good of late: near 0 on a steady course and speed."""
        vessel = self.vessel
        past = [point for point in vessel.trail() if LEAST_HISTORY_S <= vessel.fix_time - point[0] <= HISTORY_S]
        if not past:
            return 0.0
        time, lat, lon = past[0]
        east_m, north_m = offset_m(lat, lon, vessel.lat, vessel.lon)
        return abs(complex(north_m, east_m) / (vessel.fix_time - time) - self.velocity)


class Approach(msgspec.Struct, gc=False):
    own: Body
    target: Body
    range_m: float
    cpa_m: float
    """Between the antennas, as on a radar. Once the range is opening it is the present range."""
    tcpa_s: float
    """Negative once the range is opening."""
    clearance_m: float
    """The least water between the hulls from now on."""
    time_left_s: float
    """Until the hulls draw level, which for long ships is well before the antennas do."""

    @property
    def bearing_deg(self) -> float:
        return bearing_deg(self.target.place - self.own.place)

    @property
    def bow_crossing_m(self) -> float | None:
        """How far ahead the target will cross own heading line: negative astern, None unless nearer than now."""
        if self.own.bow is None:
            return None
        offset = (self.target.place - self.own.place) / self.own.bow
        motion = (self.target.velocity - self.own.velocity) / self.own.bow
        if offset.imag * motion.imag >= 0 or abs(motion.imag) < 0.1 * KNOT:
            return None
        ahead_m = offset.real - motion.real * offset.imag / motion.imag
        return ahead_m if abs(ahead_m) <= self.range_m else None

    @property
    def geometry(self) -> Geometry:
        """The situation in the words of COLREG rules 13 to 15. It does not say who must give way."""
        own, target = self.own, self.target
        if target.stationary:
            return "stationary"
        if target.bow is None or not target.velocity:
            return "motion unknown"
        off_our_bow = signed_deg(self.bearing_deg - bearing_deg(own.bow or -target.bow))
        off_her_bow = signed_deg(self.bearing_deg + 180 - bearing_deg(target.bow))
        if abs(off_our_bow) > ABAFT_THE_BEAM_DEG:
            return "overtaken"
        if abs(off_her_bow) > ABAFT_THE_BEAM_DEG:
            return "overtaking"
        # Leeway and a poor compass put a heading out, so courses over the ground count as well.
        pairs = (own.bow, target.bow), (own.velocity, target.velocity)
        off_reciprocal = [abs(math.degrees(cmath.phase(-hers / ours))) for ours, hers in pairs if ours]
        if min(off_reciprocal, default=180) <= HEAD_ON_DEG or max(abs(off_our_bow), abs(off_her_bow)) <= HEAD_ON_DEG:
            return "head-on"
        return "crossing from starboard" if off_our_bow > 0 else "crossing from port"


def bearing_deg(vector: complex) -> float:
    return math.degrees(cmath.phase(vector)) % 360


def is_stationary(vessel: Vessel) -> bool:
    """Speed decides, since crews forget to change their status. A ship of unknown speed is not stationary."""
    if vessel.sog_kn is None:
        return not vessel.is_ship
    if vessel.nav_status in (AT_ANCHOR, MOORED):
        return vessel.sog_kn < SWINGING_KN
    return vessel.sog_kn < (CREEPING_KN if vessel.motion_derived else STEERAGE_KN)


def reckon(vessel: Vessel, origin: Vessel, now: float) -> Body:
    """Put a vessel on the plane about `origin`, where her last report says she is by now."""
    east_m, north_m = offset_m(origin.lat, origin.lon, vessel.lat, vessel.lon)
    # Meridians converge, so her north is not ours: by a degree for every ten miles east at 80 N.
    north_deg = signed_deg(origin.lon - vessel.lon) * math.sin(math.radians(origin.lat + vessel.lat) / 2)
    stationary, velocity, bow = is_stationary(vessel), 0j, None
    if vessel.sog_kn and vessel.cog_deg is not None and not stationary:
        bow = cmath.rect(1, math.radians(vessel.cog_deg + north_deg))
        velocity = bow * vessel.sog_kn * KNOT
    if vessel.heading_deg is not None:
        bow = cmath.rect(1, math.radians(vessel.heading_deg + north_deg))
    place = complex(north_m, east_m) + velocity * (now - vessel.fix_time)
    return Body(vessel, place, velocity, bow, stationary, *_hull(vessel))


def _hull(vessel: Vessel) -> tuple[float, float, complex]:
    given = vessel.particulars
    length_m = given.length_m or ASSUMED_LENGTH_M.get(vessel.station, ASSUMED_MARK_M)
    ahead_m = ((given.to_bow_m or 0) - (given.to_stern_m or 0)) / 2
    to_starboard_m = ((given.to_starboard_m or 0) - (given.to_port_m or 0)) / 2
    return length_m, given.beam_m or length_m / LENGTH_TO_BEAM, complex(ahead_m, to_starboard_m)


def approach(own: Body, target: Body) -> Approach:
    offset, motion = target.place - own.place, target.velocity - own.velocity
    range_m, speed = abs(offset), abs(motion)
    tcpa_s = -(offset / motion).real if speed > 1e-3 else 0.0
    if tcpa_s <= 0:
        gap_m = _gap_m(own, target, offset / range_m) if range_m else 0.0
        return Approach(own, target, range_m, range_m, tcpa_s, max(gap_m, 0.0), 0.0)
    towards = -motion / speed
    clearance_m = max(_gap_m(own, target, towards * 1j), _gap_m(own, target, towards * -1j), 0.0)
    time_left_s = max(_gap_m(own, target, towards), 0.0) / speed
    return Approach(own, target, range_m, abs(offset + motion * tcpa_s), tcpa_s, clearance_m, time_left_s)


def _gap_m(own: Body, target: Body, direction: complex) -> float:
    """The water between the hulls, measured in one direction from own ship. Negative where they overlap."""
    return ((target.place - own.place) / direction).real - own.extent_m(direction) - target.extent_m(-direction)
