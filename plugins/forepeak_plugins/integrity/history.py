"""What each vessel's run of reports shows: a speed that her positions belie, or a silence that is unlike her."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Self

import msgspec

from forepeak import Finding, Picture, Vessel, range_bearing, signed_deg

LEG_S, LEG_REPORTS, ODD_LEGS = 120.0, 4, 2
SPEED_FACTOR, SPEED_MARGIN_KN = 1.5, 2.5
STRAIGHT_DEG = 45.0
SPEED_HOLD_S = 900.0
COMMON_COUNT, COMMON_SHARE = 5, 0.05
"""When so many moving vessels seem wrong together, the fault is in our clock or in the feed."""

UNDER_WAY_KN = 3.0
"""Above this every class reports at least twice a minute."""
SILENT_S = {"class_a": 300.0, "class_b": 420.0}
"""A mast or a passing hull often hides a ship for three or four minutes."""
NEAR_NM = {"class_a": 5.0, "class_b": 1.5}
"""Well inside the reach of 12.5 W from a mast, and of 2 W from a rail."""
REGULAR_REPORTS, REGULAR_SHARE = 8, 0.15
"""She was heard this often in a row, with no gap longer than this share of the silence."""
WITNESS_S = 60.0
SILENT_HOLD_S = 900.0


class Leg(msgspec.Struct, gc=False):
    """A few minutes of one vessel's reports."""

    time: float
    lat: float
    lon: float
    cog_deg: float | None
    least_kn: float
    most_kn: float
    reports: int = 1
    straight: bool = True
    odd_before: int = 0

    @classmethod
    def starting(cls, vessel: Vessel, sog_kn: float, odd_before: int = 0) -> Self:
        return cls(vessel.fix_time, vessel.lat, vessel.lon, vessel.cog_deg, sog_kn, sog_kn, odd_before=odd_before)

    def extend(self, sog_kn: float, cog_deg: float | None) -> None:
        self.reports += 1
        if not self.least_kn <= sog_kn <= self.most_kn:
            self.least_kn, self.most_kn = min(self.least_kn, sog_kn), max(self.most_kn, sog_kn)
        if cog_deg is not None and self.cog_deg is not None and abs(signed_deg(cog_deg - self.cog_deg)) > STRAIGHT_DEG:
            self.straight = False

    def belies(self, made_good_kn: float) -> bool:
        """A vessel that turns makes good less than her speed, but none makes good more."""
        too_slow = self.straight and self.least_kn > made_good_kn * SPEED_FACTOR + SPEED_MARGIN_KN
        return too_slow or made_good_kn > self.most_kn * SPEED_FACTOR + SPEED_MARGIN_KN


def false_speeds(picture: Picture, legs: dict[int, Leg]) -> list[Finding]:
    findings = list(_follow_legs(picture, legs))
    if not findings:
        return findings
    odd = sum(leg.odd_before > 0 for leg in legs.values())
    moving = sum(leg.most_kn > UNDER_WAY_KN for leg in legs.values())
    return [] if odd >= max(COMMON_COUNT, COMMON_SHARE * moving) else findings


def _follow_legs(picture: Picture, legs: dict[int, Leg]) -> Iterator[Finding]:
    for mmsi, vessel in picture.fresh.items():
        sog_kn, leg = vessel.sog_kn, legs.get(mmsi)
        if sog_kn is None or vessel.motion_derived or vessel.coarse or not vessel.is_ship or mmsi in picture.twins:
            continue
        if leg is None or leg.time < vessel.first_time:  # A jump starts a new track.
            legs[mmsi] = Leg.starting(vessel, sog_kn)
            continue
        leg.extend(sog_kn, vessel.cog_deg)
        elapsed_s = vessel.fix_time - leg.time
        if elapsed_s < LEG_S or leg.reports < LEG_REPORTS:
            continue
        made_good_kn = range_bearing(leg.lat, leg.lon, vessel.lat, vessel.lon)[0] / elapsed_s * 3600
        odd = leg.odd_before + 1 if leg.belies(made_good_kn) else 0
        legs[mmsi] = Leg.starting(vessel, sog_kn, odd)
        if odd >= ODD_LEGS:
            text = f"{vessel.label} reports {sog_kn:.1f} kn but makes good {made_good_kn:.1f} kn: her CPA is unreliable"
            evidence = {"sog_kn": sog_kn, "made_good_kn": round(made_good_kn, 1)}
            yield Finding("integrity.speed", "caution", text, mmsi, evidence, hold_s=SPEED_HOLD_S)


def silences(picture: Picture, own: Vessel, hearing_since: float) -> Iterator[Finding]:
    """A vessel has gone dark only if she is near, was heard steadily, and one further off is still heard."""
    columns = picture.columns()
    quiet = (columns.fix_time < picture.now - SILENT_S["class_a"]) & (columns.sog_kn > UNDER_WAY_KN)
    reach_nm = None
    for vessel in (columns.vessels[row] for row in quiet.nonzero()[0].tolist()):
        silent_s = picture.now - vessel.fix_time
        if not vessel.is_ship or silent_s < SILENT_S[vessel.station] or vessel.mmsi in picture.twins:
            continue
        range_nm, bearing_deg = range_bearing(own.lat, own.lon, vessel.lat, vessel.lon)
        if range_nm > NEAR_NM[vessel.station] or vessel.fix_time < hearing_since or not _was_regular(vessel):
            continue
        reach_nm = _reach_nm(picture, own) if reach_nm is None else reach_nm
        if reach_nm > range_nm and not picture.alert("collision.lost", vessel.mmsi):
            text = f"{vessel.label} has been silent for {silent_s / 60:.0f} min while others are heard"
            text += f": last at bearing {bearing_deg:03.0f}, range {range_nm:.1f} NM, making {vessel.sog_kn:.0f} kn"
            evidence = {
                "silent_s": round(silent_s),
                "range_nm": round(range_nm, 2),
                "lat": vessel.lat,
                "lon": vessel.lon,
            }
            yield Finding("integrity.silent", "caution", text, vessel.mmsi, evidence, hold_s=SILENT_HOLD_S)


def _was_regular(vessel: Vessel) -> bool:
    times = [time for time, _, _ in vessel.trail()[-REGULAR_REPORTS:]]
    longest_s = max((later - earlier for earlier, later in pairwise([*times, vessel.fix_time])), default=0)
    return vessel.reports >= REGULAR_REPORTS and longest_s <= SILENT_S[vessel.station] * REGULAR_SHARE


def _reach_nm(picture: Picture, own: Vessel) -> float:
    """The range of the furthest ship that has just been heard."""
    heard = (v for v in picture.targets.values() if picture.now - v.fix_time < WITNESS_S and v.is_ship)
    return max((range_bearing(own.lat, own.lon, vessel.lat, vessel.lon)[0] for vessel in heard), default=0.0)
