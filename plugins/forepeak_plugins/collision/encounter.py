"""One meeting with one target: when it begins, when it is over, and how it is told."""

from typing import Any

import msgspec

from forepeak import KNOT, NM, Finding, Vessel
from forepeak_plugins.collision.approach import Approach, Geometry
from forepeak_plugins.collision.gate import Gate

EXIT_WIDER = 1.25
"""An encounter that has begun is judged at limits this much wider than those that began it."""
PASSED_HOLD_S, AVOIDED_HOLD_S, CLOSE_BY_HOLD_S = 30.0, 120.0, 300.0
"""How long the threat must be gone: after passing, after a change of course, and while it may well come back."""
IN_COMPANY_MS, MANOEUVRING_MS = 4 * KNOT, 2 * KNOT


class Encounter(msgspec.Struct):
    geometry: Geometry
    threat_at: float
    closest_due_at: float = 0.0
    inside_s: float = 0.0
    """How long she has broken the limits. A yaw just outside them pauses the onset, and does not restart it."""

    def is_pending(self, passing: Approach, gate: Gate, now: float) -> bool:
        """Whether an encounter that has no alert yet goes on."""
        if gate.is_broken(passing):
            self.inside_s += now - self.threat_at
        self.threat_at = now
        return gate.is_broken(passing, EXIT_WIDER)

    def is_proven(self, passing: Approach, gate: Gate) -> bool:
        return gate.is_broken(passing) and self.inside_s >= gate.onset_s(passing)

    def is_over(self, passing: Approach, gate: Gate, now: float) -> bool:
        if gate.is_broken(passing, EXIT_WIDER):
            self.threat_at = now
        safe_s = now - self.threat_at
        if safe_s <= (AVOIDED_HOLD_S if passing.tcpa_s > 0 else PASSED_HOLD_S):
            return False
        # "Finally past and clear", as rule 8(d) has it: not while she keeps pace or either manoeuvres close by.
        own, target = passing.own, passing.target
        unsettled = (
            abs(target.velocity - own.velocity) < IN_COMPANY_MS or own.wander_ms + target.wander_ms > MANOEUVRING_MS
        )
        return safe_s > CLOSE_BY_HOLD_S or not unsettled or passing.range_m > gate.clearance_m * EXIT_WIDER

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


def finding(passing: Approach, cpa: Cpa, gate: Gate, profile: str, now: float, rank: float, onset_s: float) -> Finding:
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
    return Finding("collision", gate.priority(passing), text, vessel.mmsi, evidence, onset_s=onset_s, rank=rank)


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
