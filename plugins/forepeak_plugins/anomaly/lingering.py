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
"""Of being heard: a gap in reception does not end a passage."""
TURNED_BACK_DEG = 135.0
SLOW_KN, BROKEN_OFF_S = 3.0, 2400.0
"""A passage is broken off by going this slowly for longer than it takes to board a pilot, anchor or berth."""
FULL_SPEED_KN, COASTING_S, BROKEN_DOWN_S = 10.0, 1500.0, 600.0
"""Or sooner, by a ship that came down from this speed this quickly, as after an engine failure."""
DECLARED_S = 120.0
"""Or sooner still, by a ship that reports being not under command."""
IDLE_S, IDLE_KN, SWINGING_M = 3600.0, 2.0, 700.0
"""With no passage heard, it takes this long below this speed, and more movement than an anchor cable allows."""
WANDERING_S, CLEAR_M = 7200.0, 3 * NM
"""At any speed, she loiters if she makes good less than SLOW_KN for this long, and never gains this much on it."""
REMEMBERED_S = 6 * 3600.0
"""How long a vessel is watched for loitering after she was last heard moving."""

_AFLOAT_KN, _AFLOAT_M = 0.2, 100.0  # Less may be a berth that no other vessel has shown us.
_NOT_UNDER_COMMAND = 2
_UNDER_WAY = (0, _NOT_UNDER_COMMAND, 8, 15)  # Merchant ships also say "sailing", or leave it undefined.
_EXPLAINED_BY_STATUS = (1, 3, 5, 7, 11, 12)  # At anchor, restricted, moored, fishing, towing.
_WORKING_DECADES = (3, 5)  # Of ship types: fishing, towing, dredging, yachts; pilots, tugs, tenders, patrols.
_FERRIES = ("passenger", "high_speed")
_LAPSE_S, _HOLD_S, _LONGEST_HOLD_S = 200.0, 1200.0, 3 * 3600.0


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
        if vessel.heading_deg is None or vessel.cog_deg is None or at_work(vessel):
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

    __slots__ = (
        "_fast_at", "_heard_at", "_leg_start", "_mark", "_passage", "_passage_kn", "_since_s", "_slow_start", "hold_s",
    )  # fmt: skip

    def __init__(self) -> None:
        self._leg_start: Vessel | None = None
        self._passage: Vessel | None = None
        """Her last report on a passage."""
        self._passage_kn = self._since_s = 0.0
        """Her top speed on it, and for how long she has been heard since."""
        self._slow_start: Vessel | None = None
        self._mark: Vessel | None = None
        """The last place that she has not yet got clear of."""
        self._heard_at, self._fast_at = math.inf, -math.inf
        self.hold_s = _HOLD_S
        """How long her alert stands unstated: she may steam back up for a while, or be heard only now and then."""

    def on_passage(self, vessel: Vessel) -> bool:
        return self._passage is vessel

    def check(self, vessel: Vessel, berths: Berths, standing: bool) -> Explanation | None:
        sog_kn = vessel.sog_kn
        if vessel.nav_status not in _UNDER_WAY or at_work(vessel):
            self._leg_start = self._passage = self._slow_start = self._mark = None
            return None
        if sog_kn is None:
            return None
        self._follow_passage(vessel, sog_kn)
        wandering = self._wandering(vessel, sog_kn, berths)
        if self._passage is vessel:
            self._mark = vessel if standing else self._mark
            return Explanation(f"is on passage again at {sog_kn:.0f} kn", {}) if standing else None
        if sog_kn < SLOW_KN or (self._slow_start and sog_kn < 1.5 * SLOW_KN):
            return self._idling(vessel, sog_kn, berths, standing) or wandering
        self._slow_start = None
        return self._turned_back(vessel, berths) or wandering

    def _follow_passage(self, vessel: Vessel, sog_kn: float) -> None:
        gap_s, self._heard_at = max(vessel.fix_time - self._heard_at, 0.0), vessel.fix_time
        self.hold_s = max(self.hold_s, min(2.5 * gap_s, _LONGEST_HOLD_S))
        self._since_s += min(gap_s, _HOLD_S)
        if self._since_s > PASSAGE_LAPSES_S:
            self._passage = None
        if sog_kn >= FULL_SPEED_KN:
            self._fast_at = vessel.fix_time
        if sog_kn < SEA_SPEED_KN or vessel.cog_deg is None:
            self._leg_start = None
        elif self._leg_start is None or _turn_deg(self._leg_start, vessel) > STEADY_DEG:
            self._leg_start = vessel
        elif vessel.fix_time - self._leg_start.fix_time >= PASSAGE_S:
            self._passage_kn = max(self._passage_kn if self._passage else 0.0, sog_kn)
            self._passage, self._since_s, self._slow_start, self.hold_s = vessel, 0.0, None, _HOLD_S

    def _idling(self, vessel: Vessel, sog_kn: float, berths: Berths, standing: bool) -> Explanation | None:
        others_lie_near, has_lain_near = berths.near(vessel.lat, vessel.lon, vessel.mmsi)
        # Once she is slow, the place where she has lain may be this very one.
        if not standing and (others_lie_near or (has_lain_near and self._slow_start is None)):
            self._passage = self._slow_start = None
            return None
        start = self._slow_start = self._slow_start or vessel
        over_s, made_good_m = vessel.fix_time - start.fix_time, _apart_m(start, vessel)
        afloat = sog_kn >= _AFLOAT_KN and made_good_m > _AFLOAT_M
        declared = vessel.nav_status == _NOT_UNDER_COMMAND and over_s >= DECLARED_S
        wait_s = BROKEN_DOWN_S if start.fix_time - self._fast_at <= COASTING_S else BROKEN_OFF_S
        if self._passage and (declared or (afloat and over_s >= wait_s)):
            return _loitering(start, vessel, f", after a passage at {self._passage_kn:.0f} kn")
        idle = over_s >= IDLE_S and SWINGING_M < made_good_m < IDLE_KN * KNOT * over_s
        return _loitering(start, vessel) if standing or idle or (declared and afloat) else None

    def _wandering(self, vessel: Vessel, sog_kn: float, berths: Berths) -> Explanation | None:
        mark = self._mark = self._mark or vessel
        over_s = vessel.fix_time - mark.fix_time
        beyond_m = _apart_m(mark, vessel) - SLOW_KN * KNOT * over_s
        if beyond_m > CLEAR_M or sog_kn < _AFLOAT_KN:
            self._mark = vessel
        elif over_s >= WANDERING_S and beyond_m < 0 and sog_kn >= DRIFT_KN[0]:
            if not _may_be_calling(vessel, berths):
                return _loitering(mark, vessel)
            self._mark = vessel
        return None

    def _turned_back(self, vessel: Vessel, berths: Berths) -> Explanation | None:
        passage = self._passage
        if passage is None or _turn_deg(passage, vessel) < TURNED_BACK_DEG:
            return None
        self._passage = None
        if _may_be_calling(vessel, berths):
            return None
        text = f"has turned back to {vessel.cog_deg:03.0f}° from a passage on {passage.cog_deg:03.0f}°"
        return Explanation(text + _declared(vessel), {"from_deg": passage.cog_deg, "to_deg": vessel.cog_deg})


def _loitering(start: Vessel, vessel: Vessel, more: str = "") -> Explanation:
    over_s, made_good_nm = vessel.fix_time - start.fix_time, _apart_m(start, vessel) / NM
    text = f"loitering: made good {made_good_nm:.1f} NM in {over_s / 60:.0f} min{more}{_declared(vessel)}"
    return Explanation(text, {"made_good_nm": round(made_good_nm, 2), "over_s": round(over_s)})


def _may_be_calling(vessel: Vessel, berths: Berths) -> bool:
    """Ferries go to and fro, and any ship turns where ships lie."""
    ferry = ship_category(vessel.particulars.ship_type) in _FERRIES
    return ferry or any(berths.near(vessel.lat, vessel.lon, vessel.mmsi))


def _turn_deg(first: Vessel, second: Vessel) -> float:
    return 0.0 if first.cog_deg is None or second.cog_deg is None else abs(signed_deg(second.cog_deg - first.cog_deg))


def at_work(vessel: Vessel) -> bool:
    """Whether her trade or her status explains slow going and sharp turns."""
    return vessel.nav_status in _EXPLAINED_BY_STATUS or (vessel.particulars.ship_type or 0) // 10 in _WORKING_DECADES


def _declared(vessel: Vessel) -> str:
    return "; reports not under command" if vessel.nav_status == _NOT_UNDER_COMMAND else ""


def _apart_m(first: Vessel, second: Vessel) -> float:
    return math.hypot(*offset_m(first.lat, first.lon, second.lat, second.lon))
