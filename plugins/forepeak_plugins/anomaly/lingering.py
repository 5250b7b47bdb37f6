"""Drifting and loitering. They take tens of minutes to show and have plain definitions, so these are rules."""

import math
from collections import deque

from forepeak import KNOT, NM, Vessel, offset_m, ship_category, signed_deg
from forepeak_plugins.anomaly.berths import Berths
from forepeak_plugins.anomaly.explanation import Explanation

# Speed, angle and time are near those of the Danish Maritime Authority's AisAbnormal.
DRIFT_KN = (1.0, 5.0)
DRIFT_OFF_HEADING_DEG = (45.0, 150.0)  # Beyond that she is going astern, or is a double-ended ferry.
DRIFT_S, DRIFT_M = 600.0, 300.0

SEA_SPEED_KN = 7.0
PASSAGE_S = 1200.0
"""Only a vessel that has held sea speed for this long can be said to have broken off a passage."""
LOITER_S = 1200.0
LOITER_KN = 2.5
"""Made good over LOITER_S."""
AT_REST_M = 120.0
"""Less movement than this in half of LOITER_S is a vessel at a berth or at anchor."""

_UNDER_WAY, _NOT_UNDER_COMMAND = 0, 2
_EXPLAINED_BY_STATUS = (1, 3, 5, 7, 11, 12)  # At anchor, restricted, moored, fishing, towing.
_WORKS_SLOWLY = ("fishing", "tug", "pilot", "sailing", "pleasure")
_LAPSE_S = 200.0
_SAMPLE_S = 60.0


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
    """A ship that broke off a passage in open water and is getting nowhere, while she claims to be under way."""

    __slots__ = ("_fast_since", "_passage_kn", "_slow")

    def __init__(self) -> None:
        self._fast_since: float | None = None
        self._passage_kn: float | None = None
        self._slow: deque[tuple[float, float, float]] | None = None

    def check(self, vessel: Vessel, berths: Berths, standing: bool) -> Explanation | None:
        time, sog_kn = vessel.fix_time, vessel.sog_kn or 0.0
        if sog_kn >= SEA_SPEED_KN:
            self._fast_since = time if self._fast_since is None else self._fast_since
            if time - self._fast_since >= PASSAGE_S:
                self._passage_kn, self._slow = max(sog_kn, self._passage_kn or 0.0), None
                return None
        else:
            self._fast_since = None
        if vessel.nav_status not in (_UNDER_WAY, _NOT_UNDER_COMMAND) or _works_slowly(vessel):
            self._passage_kn = self._slow = None
        elif self._passage_kn is not None or standing:
            return self._getting_nowhere(vessel, berths, standing)
        return None

    def _getting_nowhere(self, vessel: Vessel, berths: Berths, standing: bool) -> Explanation | None:
        time, lat, lon = vessel.fix_time, vessel.lat, vessel.lon
        slow = self._slow = self._slow or deque([(time, lat, lon)])
        if time - slow[-1][0] >= _SAMPLE_S:
            slow.append((time, lat, lon))
        while len(slow) > 1 and time - slow[1][0] >= LOITER_S:
            slow.popleft()
        over_s, made_good_m = time - slow[0][0], math.hypot(*offset_m(*slow[0][1:], lat, lon))
        if made_good_m > LOITER_KN * KNOT * over_s * (2 if standing else 1):
            return None
        if not standing:
            if over_s < LOITER_S or berths.near(lat, lon, vessel.mmsi)[0]:
                return None
            if math.hypot(*offset_m(*slow[len(slow) // 2][1:], lat, lon)) < AT_REST_M:
                return None
        text = f"loitering: made good {made_good_m / NM:.1f} NM in {over_s / 60:.0f} min"
        evidence = {"made_good_nm": round(made_good_m / NM, 2), "over_s": round(over_s)}
        if self._passage_kn is not None:
            text += f", after a passage at up to {self._passage_kn:.0f} kn"
            evidence["passage_kn"] = self._passage_kn
        return Explanation(text + _declared(vessel), evidence)


def _works_slowly(vessel: Vessel) -> bool:
    return vessel.nav_status in _EXPLAINED_BY_STATUS or ship_category(vessel.particulars.ship_type) in _WORKS_SLOWLY


def _declared(vessel: Vessel) -> str:
    return "; reports not under command" if vessel.nav_status == _NOT_UNDER_COMMAND else ""


def _apart_m(first: Vessel, second: Vessel) -> float:
    return math.hypot(*offset_m(first.lat, first.lon, second.lat, second.lon))
