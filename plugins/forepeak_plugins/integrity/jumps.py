"""Positions that cannot be: one vessel's jump, one MMSI in two places, and many jumps at once."""

import math
from collections.abc import Iterator

from forepeak import NM, Finding, Jump, Picture, Vessel, offsets_m, range_bearing

RECENT_S, HOLD_S = 180.0, 900.0
COMPANY_S = 20.0
"""How long a jump waits for others, since interference is one alert however many vessels it moves."""
TWIN_REPORTS = 3
DIRECT_NM, RELAY_DELAY_H, ALONG_TRACK_SINE = 12.0, 0.5, 0.7
SATELLITE_DELAY_H = 2.0
"""A satellite may keep reports for a whole orbit. They then put a ship back where she was."""
AREA_NM, AREA_JUMPS, AREA_SHARE = 12.0, 3, 0.1


class Jumps:
    def __init__(self) -> None:
        self._recent: dict[int, Jump] = {}
        self._together: set[int] = set()

    def findings(self, picture: Picture) -> Iterator[Finding]:
        """A lone wild fix is radio noise or a slow relay, so only a jump that the next reports bear out counts."""
        confirmed = [message for message in picture.messages if isinstance(message, Jump) and message.confirmed]
        for jump in confirmed:
            if jump.own:
                yield _own_jump(jump)
            elif jump.after.is_ship and not _is_relay_delay(jump.before, jump.after, picture.own_ship):
                self._recent[jump.after.mmsi] = jump
        self._recent = {m: jump for m, jump in self._recent.items() if picture.now - jump.after.fix_time < RECENT_S}
        self._together &= self._recent.keys()
        if confirmed and len(self._recent) >= AREA_JUMPS:
            yield from self._interference(picture)
        for mmsi, jump in self._recent.items():
            if mmsi not in self._together and not picture.alert("integrity.two_places", mmsi):
                distance_nm = _apart_nm(jump.before, jump.after)
                text = f"{jump.after.label} jumped {distance_nm:.1f} NM: her position cannot be trusted"
                evidence = _places(jump.before, jump.after)
                yield Finding("integrity.jump", "caution", text, mmsi, evidence, onset_s=COMPANY_S, hold_s=HOLD_S)

    def _interference(self, picture: Picture) -> Iterator[Finding]:
        """Many jumps from one area, and more than its share of faulty sets."""
        centre = max(self._recent.values(), key=lambda jump: jump.after.fix_time).before
        jumped = {mmsi for mmsi, jump in self._recent.items() if _apart_nm(centre, jump.before) < AREA_NM}
        columns = picture.columns()
        east_m, north_m = offsets_m(centre.lat, centre.lon, columns.lat, columns.lon)
        present = int((east_m**2 + north_m**2 < (AREA_NM * NM) ** 2).sum())
        if len(jumped) >= max(AREA_JUMPS, AREA_SHARE * present):
            self._together |= jumped
            text = f"{len(jumped)} vessels jumped at once: GNSS may be jammed or spoofed. Check own position"
            evidence = {"vessels": sorted(jumped)[:20], "lat": centre.lat, "lon": centre.lon}
            yield Finding("integrity.gnss", "warning", text, None, evidence, hold_s=HOLD_S)


def two_places(picture: Picture) -> Iterator[Finding]:
    for mmsi, twin in picture.twins.items():
        target = picture.targets[mmsi]
        both_heard = twin.reports >= TWIN_REPORTS and target.fix_time > twin.first_time
        if both_heard and target.is_ship and not _is_relay_delay(target, twin, picture.own_ship):
            text = f"{target.label} is heard in two places, {_apart_nm(target, twin):.1f} NM apart"
            yield Finding("integrity.two_places", "caution", text, mmsi, _places(target, twin), hold_s=HOLD_S)


def _own_jump(jump: Jump) -> Finding:
    text = f"Own position jumped {_apart_nm(jump.before, jump.after):.1f} NM: GNSS may be jammed or spoofed"
    evidence = _places(jump.before, jump.after)
    return Finding("integrity.gnss", "warning", f"{text}. Check it by other means", None, evidence, hold_s=HOLD_S)


def _is_relay_delay(first: Vessel, second: Vessel, own: Vessel | None) -> bool:
    """Whether the places are one ship at two times, as when a feed merges fast and slow receivers.

    What is near own ship is heard directly, and has no such excuse.
    """
    if own and min(_apart_nm(own, first), _apart_nm(own, second)) < DIRECT_NM:
        return False
    distance_nm, line_deg = range_bearing(first.lat, first.lon, second.lat, second.lon)
    for vessel in (first, second):
        if vessel.cog_deg is not None:
            off_course = math.radians(vessel.cog_deg - line_deg)
            delay_h = SATELLITE_DELAY_H if math.cos(off_course) < 0 else RELAY_DELAY_H
            if distance_nm < (vessel.sog_kn or 0) * delay_h and abs(math.sin(off_course)) < ALONG_TRACK_SINE:
                return True
    return False


def _apart_nm(first: Vessel, second: Vessel) -> float:
    return range_bearing(first.lat, first.lon, second.lat, second.lon)[0]


def _places(first: Vessel, second: Vessel) -> dict[str, object]:
    places = [[round(vessel.lat, 5), round(vessel.lon, 5)] for vessel in (first, second)]
    return {"distance_nm": round(_apart_nm(first, second), 2), "positions": places}
