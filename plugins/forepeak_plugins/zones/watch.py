"""Follows own ship, and targets where a zone asks for it, in and out of the zones."""

from collections.abc import Iterator
from pathlib import Path

from forepeak import Analyser, Fact, Finding, Picture, Settings, Vessel
from forepeak_plugins.zones.areas import Chart, Zone, as_geojson, read_zones

BOUNDARY_S = 30.0
"""How long a vessel must stay outside to have left, so that sailing along the line is one visit."""
EXIT_HOLD_S = 600.0
SPEED_ONSET_S, SPEED_HOLD_S, SPEED_MARGIN_KN = 20.0, 60.0, 0.3
MOST_TARGET_FINDINGS = 50


class ZoneSettings(Settings, frozen=True):
    file: str | None = None


class ZoneWatch(Analyser):
    name = "zones"
    settings: ZoneSettings
    every_s = 2.0
    gives = ("zones",)

    def __init__(self, settings: ZoneSettings) -> None:
        super().__init__(settings)
        self._zones = read_zones(Path(settings.file)) if settings.file else []
        self._own_chart = Chart([zone for zone in self._zones if zone.rules.applies_to != "targets"])
        for_targets = [zone for zone in self._zones if zone.rules.applies_to != "own_ship"]
        self._target_chart = Chart(for_targets) if for_targets else None
        self._visits: dict[int | None, dict[Zone, float | None]] = {}
        """For each target, and own ship under None: the zones she is in, and since when she has been just outside."""
        self._own: Vessel | None = None
        """As last known, since losing the position is not leaving the zone."""

    def analyse(self, picture: Picture) -> Iterator[Fact | Finding]:
        if not self._zones:
            return
        if picture.fact("zones") is None:
            yield Fact("zones", as_geojson(self._zones))
        if own := picture.own_ship:
            self._own = own
            self._locate(None, self._own_chart.zones_at(own.lat, own.lon), picture.now)
        if self._target_chart:
            for vessel in (vessel for vessel in picture.fresh.values() if vessel.is_ship):
                self._locate(vessel.mmsi, self._target_chart.zones_at(vessel.lat, vessel.lon), picture.now)
        findings: list[Finding] = []
        for mmsi in list(self._visits):
            visitor = self._own if mmsi is None else picture.targets.get(mmsi)
            if visitor is None:
                del self._visits[mmsi]
            elif mmsi is None:
                yield from self._judge(None, visitor, picture.now)
            else:
                findings += self._judge(mmsi, visitor, picture.now)
        yield from findings[:MOST_TARGET_FINDINGS]

    def _locate(self, mmsi: int | None, inside: set[Zone], now: float) -> None:
        earlier = {zone: left_at or now for zone, left_at in self._visits.pop(mmsi, {}).items()}
        if visits := earlier | dict.fromkeys(inside):
            self._visits[mmsi] = visits

    def _judge(self, mmsi: int | None, vessel: Vessel, now: float) -> Iterator[Finding]:
        who, visits = "Own ship" if mmsi is None else vessel.label, self._visits[mmsi]
        for zone, left_at in list(visits.items()):
            priority, limit_kn, evidence = zone.rules.priority, zone.rules.speed_limit_kn, {"zone": zone.name}
            if left_at is not None and now - left_at >= BOUNDARY_S:
                del visits[zone]
                if zone.on_exit:
                    text = f"{who} has left {zone.name}"
                    yield Finding("zone.exit", priority, text, mmsi, evidence, zone.name, hold_s=EXIT_HOLD_S)
                continue
            if zone.on_entry:
                yield Finding("zone.entry", priority, f"{who} is in {zone.name}", mmsi, evidence, zone.name)
            if limit_kn and left_at is None and (vessel.sog_kn or 0) > limit_kn + SPEED_MARGIN_KN:
                text = f"{who} is making {vessel.sog_kn:.1f} kn in {zone.name}, where the limit is {limit_kn:g} kn"
                speeds = evidence | {"sog_kn": vessel.sog_kn, "limit_kn": limit_kn}
                yield Finding("zone.speed", priority, text, mmsi, speeds, zone.name, SPEED_ONSET_S, SPEED_HOLD_S)
