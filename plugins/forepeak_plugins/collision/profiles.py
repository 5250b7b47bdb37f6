"""Which waters own ship is in, judged from her own motion and the traffic, and the limits that suit them."""

from typing import Literal

import msgspec

from forepeak import NM, Vessel, range_bearing
from forepeak_plugins.collision.approach import AT_ANCHOR, CREEPING_KN, MOORED, is_stationary

ProfileName = Literal["berth", "anchor", "harbour", "coast", "open_sea"]


class Limits(msgspec.Struct, frozen=True):
    cpa_nm: float
    tcpa_min: float
    stationary_m: float
    """The clearance wanted from a stationary target."""
    stationary_min: float | None = None
    """A shorter look ahead for those, where the fairway bends before they are reached."""


PROFILES: dict[ProfileName, Limits] = {
    "berth": Limits(0.0, 0.0, 0.0),
    "anchor": Limits(0.03, 5.0, 10.0, 2.0),
    "harbour": Limits(0.05, 5.0, 10.0, 1.5),
    "coast": Limits(0.5, 12.0, 50.0),
    "open_sea": Limits(1.0, 20.0, 100.0),
}
STOPPED: tuple[ProfileName, ...] = ("berth", "anchor")

TRAFFIC_RANGE_M = 6 * NM
COAST_TARGETS, COAST_STATIONARY = 5, 2
LEFT_PORT_S = 3600.0
HARBOUR_RANGE_M, HARBOUR_STATIONARY, HARBOUR_SHIPS = 1 * NM, 3, 8
NEIGHBOUR_M = 250.0
NARROWS_SHIPS, NARROWS_S = 3, 3600.0
"""So many ships met as near as neighbours in so long: a river or a canal."""
BARGE_LENGTH_M, BARGE_SLENDERNESS = 200.0, 8.5
"""Inland vessels are built for locks, at nine beams or more to the length. Seagoing ships have five to eight."""
BERTH_RADIUS_M, SWING_RADIUS_M = 25.0, 150.0
DEPARTING_KN = 2.0
FIRST_FIX_S = 15.0
SUSTAINED_S = 900.0
DECLARED_S = 300.0
"""Enough when the transponder's status agrees with the position."""
CHANGE_S, OPEN_SEA_S, SETTLING_S = 120.0, 900.0, 200.0
"""How long a change must last, one to the open sea, and how long it takes to hear everyone at the start."""


class Stay(msgspec.Struct):
    """A place that own ship has kept to."""

    lat: float
    lon: float
    since: float

    def holds(self, own: Vessel, radius_m: float) -> bool:
        return range_bearing(self.lat, self.lon, own.lat, own.lon)[0] * NM < radius_m


class Waters(msgspec.Struct):
    """Chooses the profile. Way on the ship ends a stopped profile at once; other changes must last."""

    name: ProfileName = "open_sea"
    reason: str = ""
    sailing: ProfileName = "open_sea"
    sailing_reason: str = ""
    began_at: float | None = None
    agreed_at: float = 0.0
    stopped_at: float | None = None
    has_had_way: bool = False
    still: Stay | None = None
    swinging: Stay | None = None
    met_at: dict[int, float] = {}

    def update(self, own: Vessel, traffic: list[tuple[Vessel, float]], anchor_watch: bool, now: float) -> None:
        name, reason = self._by_traffic(own, traffic, now)
        self.began_at = now if self.began_at is None else self.began_at
        wait_s = 0 if now - self.began_at < SETTLING_S else OPEN_SEA_S if name == "open_sea" else CHANGE_S
        if name == self.sailing or now - self.agreed_at >= wait_s:
            self.sailing, self.sailing_reason, self.agreed_at = name, reason, now
        stopped = self._by_own_motion(own, traffic, anchor_watch, now)
        self.name, self.reason = stopped or (self.sailing, self.sailing_reason)
        self.stopped_at = now if stopped else self.stopped_at

    def _by_traffic(self, own: Vessel, traffic: list[tuple[Vessel, float]], now: float) -> tuple[ProfileName, str]:
        near = [(vessel, range_m) for vessel, range_m in traffic if range_m < HARBOUR_RANGE_M and vessel.is_ship]
        self.met_at |= {vessel.mmsi: now for vessel, range_m in near if range_m < NEIGHBOUR_M}
        latest = sorted(self.met_at.items(), key=lambda met: met[1])[-NARROWS_SHIPS:]
        self.met_at = {mmsi: time for mmsi, time in latest if now - time < NARROWS_S}
        stationary = sum(is_stationary(vessel) for vessel, _ in near)
        if stationary >= HARBOUR_STATIONARY or len(near) >= HARBOUR_SHIPS:
            return "harbour", f"{len(near)} ships within 1 NM, {stationary} of them stationary"
        if len(self.met_at) >= NARROWS_SHIPS:
            return "harbour", f"narrow water: ships keep passing within {NEIGHBOUR_M:.0f} m"
        if _is_barge(own) and any(_is_barge(vessel) for vessel, _ in traffic):
            return "harbour", "an inland vessel among others"
        if len(traffic) >= COAST_TARGETS or sum(is_stationary(vessel) for vessel, _ in traffic) >= COAST_STATIONARY:
            return "coast", f"{len(traffic)} targets within 6 NM"
        if self.stopped_at is not None and now - self.stopped_at < LEFT_PORT_S:
            return "coast", "lately at a berth or at anchor"
        return "open_sea", "little traffic within 6 NM"

    def _by_own_motion(
        self, own: Vessel, traffic: list[tuple[Vessel, float]], anchor_watch: bool, now: float
    ) -> tuple[ProfileName, str] | None:
        if own.sog_kn is None:
            return None
        here = Stay(own.lat, own.lon, now)
        if self.still is None or has_way(own) or not self.still.holds(own, BERTH_RADIUS_M):
            self.still = here
        if self.swinging is None or has_way(own) or not self.swinging.holds(own, _swing_m(own)):
            self.swinging = msgspec.structs.replace(here)
        self.has_had_way |= has_way(own)
        began_at = self.began_at or now
        still_from_the_start = not self.has_had_way and self.still.since <= began_at + FIRST_FIX_S
        if now - began_at < SETTLING_S and own.sog_kn < CREEPING_KN and still_from_the_start:
            # She has lain still since the watch began, and is taken to have lain so for long.
            self.still.since = self.swinging.since = began_at - SUSTAINED_S
        still_s, swinging_s = now - self.still.since, now - self.swinging.since
        if anchor_watch or own.nav_status == AT_ANCHOR:
            return ("anchor", "at anchor") if swinging_s >= DECLARED_S else None
        if own.nav_status == MOORED and still_s >= DECLARED_S:
            return "berth", "not moving, and the transponder says moored"
        alongside = any(
            range_m < NEIGHBOUR_M and vessel.is_ship and is_stationary(vessel) for vessel, range_m in traffic
        )
        if still_s >= SUSTAINED_S and (alongside or self.name == "berth"):
            return "berth", "not moving, beside other stationary ships"
        return ("anchor", "keeping to one place") if swinging_s >= SUSTAINED_S else None


def has_way(own: Vessel) -> bool:
    return (own.sog_kn or 0) >= DEPARTING_KN


def _is_barge(vessel: Vessel) -> bool:
    length_m, beam_m = vessel.particulars.length_m, vessel.particulars.beam_m
    return bool(length_m and beam_m and beam_m * BARGE_SLENDERNESS <= length_m <= BARGE_LENGTH_M)


def _swing_m(own: Vessel) -> float:
    return max(SWING_RADIUS_M, own.particulars.length_m or 0)
