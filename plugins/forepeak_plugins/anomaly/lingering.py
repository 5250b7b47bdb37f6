"""Drifting and loitering. They take tens of minutes to show and have plain definitions, so these are rules."""

import math

from forepeak import KNOT, NM, Vessel, offset_m, ship_category, signed_deg
from forepeak_plugins.anomaly.berths import Berths
from forepeak_plugins.anomaly.explanation import Explanation

# Speed, angle and time are near those of the Danish Maritime Authority's AisAbnormal.
DRIFT_KN = (1.0, 5.0)
DRIFT_OFF_HEADING_DEG = (45.0, 150.0)  # Beyond that she is going astern, or is a double-ended ferry.
DRIFT_S, DRIFT_M = 600.0, 300.0

SEA_SPEED_KN, STEADY_DEG, PASSAGE_S = 7.0, 25.0, 1200.0
"""A passage is this speed and a course this steady, for this long."""
PASSAGE_LAPSES_S = 5400.0
TURNED_BACK_DEG = 135.0
SLOW_KN, BROKEN_OFF_S = 3.0, 600.0
"""A passage is broken off by going this slowly for this long."""
DECLARED_S = 120.0
"""Or for this long, by a ship that reports being not under command."""
IDLE_S, IDLE_KN, SWINGING_M = 3600.0, 2.0, 700.0
"""With no passage heard, it takes this long below this speed, and more movement than an anchor cable allows."""
REMEMBERED_S = 3 * 3600.0
"""How long a vessel is watched for loitering after she was last heard moving."""

_AFLOAT_KN = 0.2  # Less may be a berth that no other vessel has shown us.
_UNDER_WAY, _NOT_UNDER_COMMAND = 0, 2
_EXPLAINED_BY_STATUS = (1, 3, 5, 7, 11, 12)  # At anchor, restricted, moored, fishing, towing.
_WORKS_SLOWLY = ("fishing", "tug", "pilot", "sailing", "pleasure")
_LAPSE_S, _HOLD_S = 200.0, 1200.0


class Drift:
    """Moving slowly and sideways."""

    __slots__ = ("_first", "_last_time")

    def __init__(self) -> None:
        self._first: Vessel | None = None
        self._last_time = -math.inf

    def check(self, vessel: Vessel, standing: bool) -> Explanation | None:
        """An alert that is `standing` has wider limits, and need not wait again after a restart."""
        sog_kn, ease = vessel.sog_kn, 0.6 if standing else 1.0
        if sog_kn is None or not DRIFT_KN[0] * ease <= sog_kn <= DRIFT_KN[1]:
            return None
        if vessel.heading_deg is None or vessel.cog_deg is None or _works_slowly(vessel):
            return None
        off_deg = abs(signed_deg(vessel.cog_deg - vessel.heading_deg))
        if not DRIFT_OFF_HEADING_DEG[0] * ease <= off_deg <= DRIFT_OFF_HEADING_DEG[1]:
            return None
        if self._first is None or vessel.fix_time - self._last_time > _LAPSE_S:
            self._first = vessel
        self._last_time = vessel.fix_time
        lasted_s = vessel.fix_time - self._first.fix_time
        if not standing and (lasted_s < DRIFT_S or _apart_m(self._first, vessel) < DRIFT_M):
            return None
        text = f"drifting at {sog_kn:.1f} kn towards {vessel.cog_deg:03.0f}°, {off_deg:.0f}° off her heading"
        evidence = {"sog_kn": round(sog_kn, 1), "off_heading_deg": round(off_deg), "over_s": round(lasted_s)}
        return Explanation(text + _declared(vessel), evidence)


class Loiter:
    """A ship that claims to be under way in open water, and is getting nowhere or has turned back."""

    __slots__ = ("_heard_at", "_leg_start", "_passage", "_slow_start", "hold_s")

    def __init__(self) -> None:
        self._leg_start: Vessel | None = None
        self._passage: Vessel | None = None
        """Her last report on a passage."""
        self._slow_start: Vessel | None = None
        self._heard_at = math.inf
        self.hold_s = _HOLD_S
        """How long her alert stands unstated: she may steam back up for a while, or be heard only now and then."""

    def on_passage(self, vessel: Vessel) -> bool:
        return self._passage is vessel

    def check(self, vessel: Vessel, berths: Berths, standing: bool) -> Explanation | None:
        sog_kn, cog_deg = vessel.sog_kn, vessel.cog_deg
        if vessel.nav_status not in (_UNDER_WAY, _NOT_UNDER_COMMAND) or _works_slowly(vessel):
            self._leg_start = self._passage = self._slow_start = None
            return None
        if sog_kn is None:
            return None
        self.hold_s = max(self.hold_s, min(2.5 * (vessel.fix_time - self._heard_at), REMEMBERED_S))
        self._heard_at = vessel.fix_time
        if self._passage and vessel.fix_time - self._passage.fix_time > PASSAGE_LAPSES_S:
            self._passage = None
        if sog_kn < SEA_SPEED_KN or cog_deg is None:
            self._leg_start = None
        elif self._leg_start is None or _turn_deg(self._leg_start, vessel) > STEADY_DEG:
            self._leg_start = vessel
        elif vessel.fix_time - self._leg_start.fix_time >= PASSAGE_S:
            self._passage, self._slow_start, self.hold_s = vessel, None, _HOLD_S
            return Explanation(f"is on passage again at {sog_kn:.0f} kn", {}) if standing else None

        if sog_kn < SLOW_KN or (self._slow_start and sog_kn < 1.5 * SLOW_KN):
            return self._getting_nowhere(vessel, berths, standing)
        self._slow_start = None
        if self._passage and _turn_deg(self._passage, vessel) >= TURNED_BACK_DEG:
            passage, self._passage = self._passage, None
            if not any(berths.near(vessel.lat, vessel.lon, vessel.mmsi)):
                text = f"has turned back to {cog_deg:03.0f}° from a passage on {passage.cog_deg:03.0f}°"
                return Explanation(text + _declared(vessel), {"from_deg": passage.cog_deg, "to_deg": cog_deg})
        return None

    def _getting_nowhere(self, vessel: Vessel, berths: Berths, standing: bool) -> Explanation | None:
        others_lie_near, has_lain_near = berths.near(vessel.lat, vessel.lon, vessel.mmsi)
        # Once she is slow, the place where she has lain may be this very one.
        if not standing and (others_lie_near or (has_lain_near and self._slow_start is None)):
            self._passage = self._slow_start = None
            return None
        start = self._slow_start = self._slow_start or vessel
        over_s, made_good_m = vessel.fix_time - start.fix_time, _apart_m(start, vessel)
        evidence = {"made_good_nm": round(made_good_m / NM, 2), "over_s": round(over_s)}
        text = f"loitering: made good {made_good_m / NM:.1f} NM in {over_s / 60:.0f} min"
        stopped = over_s >= BROKEN_OFF_S and (vessel.sog_kn or 0.0) >= _AFLOAT_KN
        if self._passage and (stopped or (vessel.nav_status == _NOT_UNDER_COMMAND and over_s >= DECLARED_S)):
            text += f", after a passage at {self._passage.sog_kn:.0f} kn"
        elif not standing and (over_s < IDLE_S or not SWINGING_M < made_good_m < IDLE_KN * KNOT * over_s):
            return None
        return Explanation(text + _declared(vessel), evidence)


def _turn_deg(first: Vessel, second: Vessel) -> float:
    return 0.0 if first.cog_deg is None or second.cog_deg is None else abs(signed_deg(second.cog_deg - first.cog_deg))


def _works_slowly(vessel: Vessel) -> bool:
    return vessel.nav_status in _EXPLAINED_BY_STATUS or ship_category(vessel.particulars.ship_type) in _WORKS_SLOWLY


def _declared(vessel: Vessel) -> str:
    return "; reports not under command" if vessel.nav_status == _NOT_UNDER_COMMAND else ""


def _apart_m(first: Vessel, second: Vessel) -> float:
    return math.hypot(*offset_m(first.lat, first.lon, second.lat, second.lon))
