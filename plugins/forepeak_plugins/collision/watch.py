"""The collision analyser: choose the limits, screen the targets, and follow each encounter."""

import math
import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal

import msgspec

from forepeak import KNOT, NM, PRIORITIES, Analyser, EntryField, Fact, Finding, Picture, Settings, Vessel
from forepeak_plugins.collision.approach import AT_ANCHOR, MOORED, Approach, Body, approach, reckon
from forepeak_plugins.collision.encounter import EXIT_WIDER, Cpa, Encounter, finding
from forepeak_plugins.collision.gate import Gate
from forepeak_plugins.collision.lost import lost_targets
from forepeak_plugins.collision.passes import Passes
from forepeak_plugins.collision.profiles import PROFILES, STOPPED, TRAFFIC_RANGE_M, Limits, ProfileName, Waters, has_way
from forepeak_plugins.collision.screen import Screen

SURVEY_EVERY_S = 10.0
"""How often the waters are judged and harmless targets are ranked. Threats are worked out on every tick."""
RANKED, RANKED_HORIZON_S = 50, 1800.0
MOST_EXAMINED, MOST_ENCOUNTERS = 200, 50
SMALL_CRAFT_M = 24.0
BERTHING_MS = 3 * KNOT
SAME_QUAY_M = 150.0
BEACON_STATUSES = (14, 15)


class CollisionSettings(Settings, frozen=True):
    profile: Literal["auto"] | ProfileName = "auto"
    cpa_nm: Annotated[float, msgspec.Meta(gt=0, le=12)] | None = None
    tcpa_min: Annotated[float, msgspec.Meta(gt=0, le=120)] | None = None
    escorts: tuple[Annotated[int, msgspec.Meta(gt=0, le=999_999_999)], ...] = ()


class Memory(msgspec.Struct):
    version: Literal[1] = 1
    waters: Waters = msgspec.field(default_factory=Waters)
    passes: Passes = msgspec.field(default_factory=Passes)
    encounters: dict[int, Encounter] = {}


class CollisionWatch(Analyser):
    name = "collision"
    settings: CollisionSettings
    wakes_on = ("position", "own_ship", "lost", "clock")
    needs_own_ship = True
    gives = ("cpa", "profile")
    entries = (
        EntryField("profile", "Collision profile", choices=("auto", *PROFILES), lasts_s=12 * 3600),
        EntryField("escorts", "Escorts (MMSIs)", lasts_s=6 * 3600, pattern=r"\d{7,9}([ ,]+\d{7,9}){0,19}"),
    )

    def __init__(self, settings: CollisionSettings) -> None:
        super().__init__(settings)
        self._memory = Memory()
        self._survey_at = float("-inf")
        self._entries: dict[str, str] = {}
        self._escorts: set[int] = set()
        self._profile: ProfileName = "open_sea"
        self._limits = PROFILES[self._profile]
        self._ranked: dict[int, Cpa] = {}

    def analyse(self, picture: Picture) -> Iterator[Fact | Finding]:
        if picture.own_ship is None:
            return
        own = reckon(picture.own_ship, picture.own_ship, picture.now)
        departing = self._profile in STOPPED and has_way(own.vessel)
        survey = picture.now >= self._survey_at or departing or picture.entries != self._entries
        if self._profile == "berth" and not survey:
            return
        screen = Screen(picture.columns(), own, picture.now)
        if survey:
            yield from self._choose_limits(picture, own, screen)
        yield from lost_targets(picture, self._memory.encounters)
        threats: dict[int, Cpa] = {}
        examined = self._examine(picture, own, screen)
        findings = self._follow(picture, examined, threats)
        yield from _one_for_each_quay(picture, findings, examined) if self._profile == "harbour" else findings
        if survey:
            self._rank(picture, own, screen)
        if survey or threats:
            first = dict(sorted(threats.items(), key=lambda threat: -threat[1].urgency))
            yield Fact("cpa", dict(list((first | self._ranked | first).items())[:RANKED]))

    def _choose_limits(self, picture: Picture, own: Body, screen: Screen) -> Iterator[Fact]:
        self._survey_at, self._entries = picture.now + SURVEY_EVERY_S, dict(picture.entries)
        self._escorts = {*self.settings.escorts, *map(int, re.findall(r"\d+", picture.entries.get("escorts", "")))}
        waters = self._memory.waters
        traffic = [(v, range_m) for v, range_m in screen.around(TRAFFIC_RANGE_M) if self._is_hazard(v, own.vessel)]
        waters.update(own.vessel, traffic, picture.fact("anchor") is not None, picture.now)
        wanted = picture.entries.get("profile", self.settings.profile)
        fixed = next((name for name in PROFILES if name == wanted), None)
        self._profile, reason = (fixed, "fixed by the master") if fixed else (waters.name, waters.reason)
        if fixed in STOPPED and has_way(own.vessel):
            fixed, self._profile, reason = None, waters.name, f"under way, though the profile is fixed at {fixed}"
        self._limits = self._with_masters_limits(PROFILES[self._profile])
        automatic = fixed is None and self._limits == PROFILES[self._profile]
        if self._limits != PROFILES[self._profile]:
            reason += "; limits set by the master"
        shown: dict[str, Any] = {"name": self._profile, "automatic": automatic, "reason": reason}
        shown |= {"cpa_nm": self._limits.cpa_nm, "tcpa_min": self._limits.tcpa_min}
        if shown != picture.fact("profile"):
            yield Fact("profile", shown)

    def _with_masters_limits(self, limits: Limits) -> Limits:
        if self._profile == "berth":
            return limits
        cpa_nm, tcpa_min = self.settings.cpa_nm or limits.cpa_nm, self.settings.tcpa_min or limits.tcpa_min
        return msgspec.structs.replace(limits, cpa_nm=cpa_nm, tcpa_min=tcpa_min)

    def _is_hazard(self, vessel: Vessel, own: Vessel) -> bool:
        """What own ship could hit and does not mean to come close to, as she does an escort or a survivor."""
        if vessel.mmsi in self._escorts or (own.mmsi and vessel.particulars.mothership_mmsi == own.mmsi):
            return False
        if vessel.mmsi // 10**7 == 97 and vessel.nav_status in BEACON_STATUSES:
            return False
        return vessel.is_ship or (vessel.station == "aid" and not vessel.particulars.virtual)

    def _gate(self, passing: Approach) -> Gate:
        limits, own, target = self._limits, passing.own, passing.target
        if not target.velocity:
            minutes = min(limits.tcpa_min, limits.stationary_min or limits.tcpa_min)
            berthed = target.vessel.nav_status == MOORED or (
                self._profile == "harbour" and target.vessel.nav_status != AT_ANCHOR
            )
            return Gate(max(limits.stationary_m, own.beam_m), minutes * 60, berthed and abs(own.velocity) < BERTHING_MS)
        small = self.settings.cpa_nm is None and max(own.length_m, target.length_m) < SMALL_CRAFT_M
        return Gate(limits.cpa_nm * NM * (0.5 if small else 1), limits.tcpa_min * 60)

    def _approach(self, own: Body, vessel: Vessel, now: float) -> Approach:
        target = reckon(vessel, own.vessel, now)
        if target.bow is None and target.stationary and self._profile == "harbour":
            target.bow = own.bow  # Berths lie along the fairway; a swinging circle would cover half of it.
        return approach(own, target)

    def _examine(self, picture: Picture, own: Body, screen: Screen) -> dict[int, Approach]:
        """Exact approaches of the targets that the screen lets through and of those already in an encounter."""
        if self._profile == "berth":
            return {}
        limits = self._limits
        stationary_m = max(limits.stationary_m, own.beam_m)
        vessels = screen.within(limits.cpa_nm * NM * EXIT_WIDER, stationary_m, limits.tcpa_min * 60, MOST_EXAMINED)
        standing = {mmsi for kind, mmsi, _ in picture.alerts if kind == "collision" and mmsi}
        for mmsi in standing.difference(vessel.mmsi for vessel in vessels):
            vessels += [places[mmsi] for places in (picture.targets, picture.twins) if mmsi in places]
        examined: dict[int, Approach] = {}
        for vessel in vessels:
            if self._is_hazard(vessel, own.vessel):
                passing, twin = self._approach(own, vessel, picture.now), examined.get(vessel.mmsi)
                if twin is None or self._gate(passing).urgency(passing) > self._gate(twin).urgency(twin):
                    examined[vessel.mmsi] = passing
        return examined

    def _follow(self, picture: Picture, examined: dict[int, Approach], threats: dict[int, Cpa]) -> list[Finding]:
        now, earlier, passes = picture.now, self._memory.encounters, self._memory.passes
        self._memory.encounters, findings = {}, []
        for mmsi, passing in examined.items():
            gate, alerted = self._gate(passing), picture.alert("collision", mmsi) is not None
            encounter = earlier.get(mmsi)
            hulls_abreast = alerted and passing.time_left_s == 0 and passing.clearance_m < gate.clearance_m
            if passing.range_m < gate.clearance_m or hulls_abreast:
                passes.note(passing, encounter.geometry if encounter else None, alerted, picture.utc)
            if encounter is None and not alerted and not gate.is_broken(passing):
                continue
            encounter = encounter or Encounter(passing.geometry, now)
            if encounter.is_over(passing, gate, now) if alerted else not encounter.is_pending(passing, gate, now):
                continue
            encounter.note(passing, now)
            self._memory.encounters[mmsi] = encounter
            cpa = threats[mmsi] = Cpa.of(passing, encounter.geometry, gate.urgency(passing))
            risk = picture.fact("risk", mmsi)
            rank = cpa.urgency * (1 + 0.05 * risk["level"] if risk else 1)
            onset_s = 0.0 if alerted or encounter.is_proven(passing, gate) else math.inf
            findings.append(finding(passing, cpa, gate, self._profile, now, rank, onset_s))
        passes.finish_all_but(set(examined))
        findings.sort(key=lambda found: -found.rank)
        return findings[:MOST_ENCOUNTERS]

    def _rank(self, picture: Picture, own: Body, screen: Screen) -> None:
        self._ranked = {}
        for vessel in screen.nearest(RANKED_HORIZON_S, RANKED):
            if vessel.is_ship or self._is_hazard(vessel, own.vessel):
                passing = self._approach(own, vessel, picture.now)
                self._ranked.setdefault(vessel.mmsi, Cpa.of(passing, passing.geometry, 0.0))

    def summarise(self) -> dict[str, Any]:
        count, closest = self._memory.passes.take()
        return {"profile": self._profile, "close_pass_count": count, "close_passes": msgspec.to_builtins(closest)}

    def save(self) -> bytes:
        return msgspec.msgpack.encode(self._memory)

    def restore(self, state: bytes) -> None:
        self._memory = msgspec.msgpack.decode(state, type=Memory)


def _one_for_each_quay(picture: Picture, findings: list[Finding], examined: dict[int, Approach]) -> Iterator[Finding]:
    """Ships that lie together are one obstruction: an alert for one of them does for the rest, if it is as loud."""
    told: list[tuple[complex, int]] = []
    for found in sorted(findings, key=lambda found: found.key not in picture.alerts):
        target, alert = examined[found.mmsi or 0].target, picture.alerts.get(found.key)
        if target.stationary:
            level = PRIORITIES.index(alert.priority if alert else found.priority)
            if not alert and any(abs(target.place - place) < SAME_QUAY_M and level <= loud for place, loud in told):
                continue
            if not found.onset_s:
                told.append((target.place, level))
        yield found
