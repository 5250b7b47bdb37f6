"""Predicted paths, and how close two of them come."""

import cmath
import math
from itertools import pairwise
from typing import NamedTuple

import msgspec

from forepeak import KNOT, Vessel, moved, offset_m
from forepeak_plugins.anomaly.features import HORIZONS_S, unit_velocity
from forepeak_plugins.anomaly.network import LOG_RADII, RUNS
from forepeak_plugins.anomaly.track import Track

_SMALLEST_RADIUS_M = 5.0


class Predicted(msgspec.Struct, frozen=True, gc=False):
    """One point of the fact `prediction`. The vessel should be within the radius nine times in ten."""

    after_s: int
    lat: float
    lon: float
    radius_m: int


class Path(NamedTuple):
    """Where a vessel is expected at HORIZONS_S after a report, in metres north + east * j from that report."""

    start: Vessel
    offsets_m: list[complex]
    radii_m: list[float]

    @classmethod
    def predicted(cls, vessel: Vessel, track: Track, answers: list[float], factors: tuple[float, ...]) -> "Path":
        unit, runs = unit_velocity(track), answers[RUNS]
        unit_ms = abs(unit)
        reckoned = track.speed_ms / unit_ms
        offsets_m, radii_m = [], []
        for index, (after_s, log_radius) in enumerate(zip(HORIZONS_S, answers[LOG_RADII], strict=True)):
            offsets_m.append(complex(reckoned + runs[2 * index], runs[2 * index + 1]) * unit * after_s)
            radii_m.append(max(math.exp(log_radius) * factors[index] * unit_ms * after_s, _SMALLEST_RADIUS_M))
        return cls(vessel, offsets_m, radii_m)

    @classmethod
    def straight(cls, vessel: Vessel) -> "Path":
        velocity = cmath.rect((vessel.sog_kn or 0.0) * KNOT, math.radians(vessel.cog_deg or 0.0))
        return cls(vessel, [velocity * after_s for after_s in HORIZONS_S], [0.0] * len(HORIZONS_S))

    def at(self, time: float) -> complex:
        after_s, leg_s, leg_start = time - self.start.fix_time, 0, 0j
        for end_s, leg_end in zip(HORIZONS_S, self.offsets_m, strict=True):
            if after_s <= end_s or end_s == HORIZONS_S[-1]:
                break
            leg_s, leg_start = end_s, leg_end
        return leg_start + (leg_end - leg_start) * (after_s - leg_s) / (end_s - leg_s)

    def points(self, now: float) -> list[Predicted]:
        points = []
        for after_s, radius_m in zip(HORIZONS_S, self.radii_m, strict=True):
            offset = self.at(now + after_s)
            lat, lon = moved(self.start.lat, self.start.lon, offset.imag, offset.real)
            points.append(Predicted(after_s, round(lat * 1e6) / 1e6, round(lon * 1e6) / 1e6, round(radius_m)))
        return points


class Approach(NamedTuple):
    distance_m: float
    after_s: float
    radius_m: float
    """How unsure the two paths are by then."""


def apart_m(own_ship: Vessel, target: Vessel) -> complex:
    east, north = offset_m(own_ship.lat, own_ship.lon, target.lat, target.lon)
    return complex(north, east)


def closest_approach(own: Path, target: Path, now: float) -> Approach:
    """Within the longest horizon."""
    apart = apart_m(own.start, target.start)
    corners = [(after_s, apart + target.at(now + after_s) - own.at(now + after_s)) for after_s in (0, *HORIZONS_S)]
    approaches = []
    for leg, ((start_s, start), (end_s, end)) in enumerate(pairwise(corners)):
        share = min(max((start / (start - end)).real, 0.0), 1.0) if start != end else 0.0
        radius_m = math.hypot(own.radii_m[leg], target.radii_m[leg])
        approaches.append(Approach(abs(start + (end - start) * share), start_s + (end_s - start_s) * share, radius_m))
    return min(approaches)
