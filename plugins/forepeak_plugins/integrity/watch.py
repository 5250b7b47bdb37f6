"""The integrity analyser: what vessels claim, set against what is possible."""

from collections.abc import Iterator

from forepeak import Analyser, Finding, Lost, Picture, Settings, Vessel, range_bearing
from forepeak_plugins.integrity.history import UNDER_WAY_KN, WITNESS_S, Leg, false_speeds, silences
from forepeak_plugins.integrity.jumps import Jumps, two_places

IDENTITY_RANGE_NM, IDENTITY_REPORTS, IDENTITY_HOLD_S = 5.0, 3, 900.0
SHIP_MMSIS, CRAFT_MMSIS = range(201_000_000, 776_000_000), range(982_010_000, 987_760_000)
"""Those that begin with a country's digits, and those of a ship's boats: 98 and then the same."""
BEACON_MMSIS = range(970_000_000, 975_000_000)


class IntegrityWatch(Analyser):
    name = "integrity"
    every_s = 5.0
    wakes_on = ("position", "jump", "lost")

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._jumps = Jumps()
        self._legs: dict[int, Leg] = {}
        self._heard_at = self._hearing_since = float("-inf")

    def analyse(self, picture: Picture) -> Iterator[Finding]:
        if picture.fresh:
            if picture.now - self._heard_at > WITNESS_S:  # All were silent, so the fault may have been ours.
                self._hearing_since = picture.now
            self._heard_at = picture.now
        for message in picture.messages:
            if isinstance(message, Lost):
                self._legs.pop(message.vessel.mmsi, None)
        yield from self._jumps.findings(picture)
        yield from two_places(picture)
        yield from false_speeds(picture, self._legs)
        yield from _heard_again(picture)
        if picture.own_ship:
            yield from silences(picture, picture.own_ship, self._hearing_since)
            yield from _odd_identities(picture, picture.own_ship)


def _heard_again(picture: Picture) -> Iterator[Finding]:
    """Restated without its hold, the alert ends at the next run."""
    for kind, mmsi, _ in picture.alerts:
        vessel = picture.fresh.get(mmsi) if mmsi and kind == "integrity.silent" else None
        if vessel:
            yield Finding(kind, "caution", f"{vessel.label} is heard again", mmsi)


def _odd_identities(picture: Picture, own: Vessel) -> Iterator[Finding]:
    """A near ship under way whose MMSI is no ship's. She stays a target like any other."""
    for mmsi, vessel in picture.fresh.items():
        if mmsi in SHIP_MMSIS or mmsi in CRAFT_MMSIS or not vessel.is_ship or vessel.reports < IDENTITY_REPORTS:
            continue
        beacon = mmsi in BEACON_MMSIS and vessel.nav_status in (14, 15)
        near = range_bearing(own.lat, own.lon, vessel.lat, vessel.lon)[0] < IDENTITY_RANGE_NM
        if near and not beacon and (vessel.sog_kn or 0) > UNDER_WAY_KN:
            text = f"{vessel.label} moves as a ship, but {mmsi:09d} is no ship's MMSI: a call by DSC may not reach her"
            yield Finding("integrity.identity", "caution", text, mmsi, hold_s=IDENTITY_HOLD_S)
