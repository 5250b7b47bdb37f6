"""One meeting with one target: when it is a threat, how pressing it is, and when it is over."""

import math
from typing import Any

import msgspec

from forepeak import KNOT, NM, Finding, Priority, Vessel
from forepeak_plugins.collision.approach import Approach, Geometry

EXIT_WIDER = 1.25
"""A standing alert is judged at limits this much wider than those that raised it."""
PASSED_HOLD_S, AVOIDED_HOLD_S, IN_COMPANY_HOLD_S = 30.0, 120.0, 240.0
"""How long the threat must be gone: after passing, after a change of course, and while she keeps pace close by."""
IN_COMPANY_MS = 4 * KNOT
CLEAR_ONSET_S, MARGINAL_ONSET_S, DISTANT_ONSET_S = 15.0, 30.0, 90.0
NEAR_S, QUICKENING_MS = 180.0, 10 * KNOT
"""A target is near if the two could be close in this time, allowing that slow ships may gather way."""
WARNING_SHARE, ALARM_SHARE = 0.5, 0.25
"""The shares of both limits inside which a caution becomes a warning, and then an alarm."""
ALARM_S, STATIONARY_ALARM_S, TURNING_LENGTHS = 300.0, 120.0, 5.0
"""However wide the limits, an alarm waits for this. A ship needs some five lengths to turn away."""


class Gate(msgspec.Struct, frozen=True, gc=False):
    """The limits for one target."""

    clearance_m: float
    time_s: float

    def is_broken(self, passing: Approach, wider: float = 1.0) -> bool:
        closing = passing.tcpa_s > 0
        return closing and passing.clearance_m < self.clearance_m * wider and passing.time_left_s < self.time_s * wider

    def urgency(self, passing: Approach) -> float:
        """0 for no threat, and 1 for hulls about to touch."""
        if not self.is_broken(passing):
            return 0.0
        closeness, soonness = 1 - passing.clearance_m / self.clearance_m, 1 - passing.time_left_s / self.time_s
        return max(0.01, (0.2 + 0.8 * closeness) * (0.2 + 0.8 * soonness))

    def priority(self, passing: Approach) -> Priority:
        """By the share of both limits that is left. One who sails towards an anchorage needs only room to turn."""
        if not self.is_broken(passing):
            return "caution"
        share = max(passing.clearance_m / self.clearance_m, passing.time_left_s / self.time_s)
        hull_s = passing.own.length_m / (abs(passing.own.velocity) or math.inf)
        alarm_s = ALARM_S if passing.target.velocity else max(STATIONARY_ALARM_S, TURNING_LENGTHS * hull_s)
        if share < ALARM_SHARE and passing.time_left_s < alarm_s:
            return "alarm"
        if share < WARNING_SHARE and (passing.target.velocity or passing.time_left_s < 2 * alarm_s):
            return "warning"
        return "caution"

    def onset_s(self, passing: Approach) -> float:
        """Wait for a doubtful threat to prove itself only while there is time in hand."""
        if self.priority(passing) == "alarm":
            return 0.0
        if passing.clearance_m < self.clearance_m * ALARM_SHARE and passing.target.velocity:
            return CLEAR_ONSET_S
        speed_ms = max(abs(passing.own.velocity) + abs(passing.target.velocity), QUICKENING_MS)
        near = passing.range_m - self.clearance_m / 2 < speed_ms * NEAR_S
        # Positions alone come a minute apart and show a change of speed late, so less time is in hand than it seems.
        inferred = passing.own.vessel.motion_derived or passing.target.vessel.motion_derived
        return MARGINAL_ONSET_S if near or inferred else DISTANT_ONSET_S


class Encounter(msgspec.Struct):
    geometry: Geometry
    threat_at: float
    closest_due_at: float = 0.0

    def is_over(self, passing: Approach, gate: Gate, now: float) -> bool:
        if gate.is_broken(passing, EXIT_WIDER):
            self.threat_at = now
        hold_s = AVOIDED_HOLD_S if passing.tcpa_s > 0 else PASSED_HOLD_S
        keeps_pace = abs(passing.target.velocity - passing.own.velocity) < IN_COMPANY_MS
        if keeps_pace and passing.range_m < gate.clearance_m * EXIT_WIDER:
            hold_s = IN_COMPANY_HOLD_S
        return now - self.threat_at > hold_s

    def note(self, passing: Approach, now: float) -> None:
        """The geometry is held, as rule 13(d) has it, unless the target has stopped or got under way."""
        self.closest_due_at = now + passing.tcpa_s
        if not passing.target.velocity or self.geometry in ("stationary", "motion unknown"):
            self.geometry = passing.geometry


class Cpa(msgspec.Struct, frozen=True, gc=False):
    """One target's entry in the fact "cpa"."""

    range_nm: float
    bearing_deg: float
    cpa_nm: float
    tcpa_min: float
    clearance_m: float
    bow_crossing_nm: float | None
    geometry: Geometry
    urgency: float

    @classmethod
    def of(cls, passing: Approach, geometry: Geometry, urgency: float) -> "Cpa":
        crossing_m = passing.bow_crossing_m
        return cls(
            range_nm=round(passing.range_m / NM, 3),
            bearing_deg=round(passing.bearing_deg) % 360,
            cpa_nm=round(passing.cpa_m / NM, 3),
            tcpa_min=round(passing.tcpa_s / 60, 1),
            clearance_m=round(passing.clearance_m),
            bow_crossing_nm=None if crossing_m is None else round(crossing_m / NM, 2),
            geometry=geometry,
            urgency=round(urgency, 3),
        )


def finding(passing: Approach, cpa: Cpa, gate: Gate, profile: str, now: float, rank: float) -> Finding:
    vessel = passing.target.vessel
    age_s = round(now - vessel.fix_time)
    evidence: dict[str, Any] = msgspec.structs.asdict(cpa)
    evidence |= {
        "name": vessel.particulars.name,
        "age_s": age_s,
        "profile": profile,
        "limit_m": round(gate.clearance_m),
    }
    text = f"{vessel.label}: {_outlook(cpa, vessel)}, {cpa.geometry}; {_whereabouts(cpa)}; report {age_s} s old"
    return Finding(
        "collision", gate.priority(passing), text, vessel.mmsi, evidence, onset_s=gate.onset_s(passing), rank=rank
    )


def _outlook(cpa: Cpa, vessel: Vessel) -> str:
    if cpa.tcpa_min < 0:
        return "opening"
    when = f"{cpa.tcpa_min:.0f} min" if cpa.tcpa_min >= 1.5 else f"{cpa.tcpa_min * 60:.0f} s"
    hulls = (
        f" (hulls {cpa.clearance_m:.0f} m apart)" if cpa.clearance_m < 0.1 * NM and vessel.particulars.length_m else ""
    )
    return f"CPA {cpa.cpa_nm:.2f} NM in {when}{hulls}"


def _whereabouts(cpa: Cpa) -> str:
    text = f"bearing {cpa.bearing_deg:03.0f}, range {cpa.range_nm:.2f} NM"
    if cpa.bow_crossing_nm is None or cpa.tcpa_min < 0:
        return text
    return f"{text}, crosses {abs(cpa.bow_crossing_nm):.2f} NM {'ahead' if cpa.bow_crossing_nm >= 0 else 'astern'}"
