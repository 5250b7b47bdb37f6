"""What a target's movement means for own ship."""

import msgspec

from forepeak import KNOT, NM, Finding, Picture, Vessel
from forepeak_plugins.anomaly.paths import Path, apart_m, closest_approach
from forepeak_plugins.anomaly.track import MOVING_MS

_MOORED = 5
_CONVERGING_HOLD_S = 120.0
_CLEAR_MARGIN = 2.0  # Straight lines "do not meet" when they pass at this many times the limit.
_SURE_M = 500.0  # Paths that are less sure than this meet only by chance.


def at_berth(own_ship: Vessel, picture: Picture) -> bool:
    profile = picture.fact("profile")
    return not _moving(own_ship) and (own_ship.nav_status == _MOORED or (profile or {}).get("name") == "berth")


def seen_from_own_ship(caution: Finding, own: Path, target: Path, warn_within_nm: float, picture: Picture) -> Finding:
    """A target's anomaly with its range, and as a warning if the target will come near."""
    range_nm = abs(apart_m(own.start, target.start)) / NM
    closest_nm = closest_approach(own, target, picture.now).distance_m / NM
    return msgspec.structs.replace(
        caution,
        priority="warning" if closest_nm < warn_within_nm and not at_berth(own.start, picture) else "caution",
        text=f"{caution.text}; {range_nm:.1f} NM off",
        evidence=caution.evidence | {"range_nm": round(range_nm, 2), "closest_nm": round(closest_nm, 2)},
        rank=-range_nm,
    )


def converging(own: Path, target: Path, limit_nm: float, picture: Picture) -> Finding | None:
    """Predicted paths meet although straight lines do not, so the collision watch has nothing to say yet."""
    own_ship, vessel, limit_m = own.start, target.start, limit_nm * NM
    reach_m = abs(own.offsets_m[-1]) + abs(target.offsets_m[-1]) + limit_m
    if not _moving(own_ship) or abs(apart_m(own_ship, vessel)) > reach_m:
        return None
    distance_m, after_s, radius_m = closest_approach(own, target, picture.now)
    if distance_m >= limit_m or radius_m > _SURE_M or picture.alert("collision", vessel.mmsi):
        return None
    straight_m = closest_approach(Path.straight(own_ship), Path.straight(vessel), picture.now).distance_m
    if straight_m <= _CLEAR_MARGIN * limit_m:
        return None
    text = (
        f"{vessel.label}: predicted to pass at {distance_m / NM:.2f} NM in {after_s / 60:.0f} min, "
        f"although present courses pass at {straight_m / NM:.1f} NM"
    )
    evidence = {
        "distance_nm": round(distance_m / NM, 2),
        "after_min": round(after_s / 60, 1),
        "straight_cpa_nm": round(straight_m / NM, 2),
        "radius_m": round(radius_m),
    }
    return Finding("converging", "caution", text, vessel.mmsi, evidence, hold_s=_CONVERGING_HOLD_S)


def _moving(vessel: Vessel) -> bool:
    return (vessel.sog_kn or 0.0) * KNOT >= MOVING_MS
