"""The analyser: step the vessels with news through the network, and turn its answers into facts and findings."""

from collections.abc import Iterator
from pathlib import Path as FilePath
from typing import Annotated

from msgspec import Meta

from forepeak import NM, Analyser, Fact, Finding, InputError, Picture, Settings, Vessel
from forepeak_plugins.anomaly.encounter import at_berth, converging, seen_from_own_ship
from forepeak_plugins.anomaly.lingering import REMEMBERED_S
from forepeak_plugins.anomaly.network import PREDICTS_AFTER_S, SHIPPED, Network
from forepeak_plugins.anomaly.overlay import lanes_near
from forepeak_plugins.anomaly.paths import Path, apart_m
from forepeak_plugins.anomaly.radii import Radii
from forepeak_plugins.anomaly.subject import Subject, Thresholds
from forepeak_plugins.anomaly.track import Track
from forepeak_plugins.anomaly.traffic import FORGET_S, STEP_S, Traffic

MAX_FOLLOWED = 1_500
"""Moving vessels. Beyond it only those within NEAR_M of own ship are taken on, up to twice as many."""
NEAR_M = 12 * NM
MAX_STEPS_PER_RUN = 120
"""The rest wait for the next run, so that a burst of reports never holds up the collision watch."""

_SWEEP_S = 60.0
_STALE_S = 240.0
_RESTLESS_SHARE = 0.25  # Of the rate of false alerts.


class AnomalySettings(Settings, frozen=True):
    false_alerts_per_100h: Annotated[float, Meta(ge=0.25, le=50)] = 2.5
    warn_within_nm: Annotated[float, Meta(ge=0)] = 1.0
    converging_nm: Annotated[float, Meta(ge=0)] = 0.1
    model: str | None = None
    lanes: str | None = None


class Anomaly(Analyser):
    name = "anomaly"
    settings: AnomalySettings
    needs = ("profile",)
    gives = ("prediction", "lanes")
    save_every_s = 2 * 3600.0  # Full lanes are 7 MB.

    def __init__(self, settings: AnomalySettings) -> None:
        super().__init__(settings)
        self._network = Network(settings.model or SHIPPED)
        threshold, rate = self._network.calibration.threshold, settings.false_alerts_per_100h
        self._thresholds = Thresholds(threshold(rate), threshold(rate * _RESTLESS_SHARE))
        self._traffic, self._radii = Traffic(), Radii(self._network.calibration.radius_factors)
        self._subjects: dict[int, Subject] = {}
        self._waiting: dict[int, Vessel] = {}
        self._swept_at: float | None = None
        if settings.lanes:
            try:
                self.restore(FilePath(settings.lanes).read_bytes())
            except (OSError, ValueError) as error:
                raise InputError(f"anomaly.lanes: cannot use {settings.lanes}: {error}") from error

    def save(self) -> bytes:
        return self._traffic.save(self._network.checksum)

    def restore(self, state: bytes) -> None:
        self._traffic.restore(state, self._network.checksum)

    def analyse(self, picture: Picture) -> list[Fact | Finding]:
        said: list[Fact | Finding] = []
        due: list[tuple[Vessel, Track, Subject]] = []
        for vessel in self._news(picture):
            if len(due) == MAX_STEPS_PER_RUN:
                self._waiting[vessel.mmsi] = vessel
            elif track := self._traffic.follow(vessel):
                if vessel.mmsi not in self._subjects:
                    self._subjects[vessel.mmsi] = Subject()
                due.append((vessel, track, self._subjects[vessel.mmsi]))
            elif subject := self._subjects.get(vessel.mmsi):
                if subject.trial and (track := self._traffic.tracks.get(vessel.mmsi)):  # She has come to rest.
                    subject.trial = self._radii.settle(subject.trial, track, vessel.fix_time)
                said += self._anomalies(vessel, subject, picture)
        if due:
            said += self._step(due, picture)
        if self._swept_at is None or picture.now - self._swept_at >= _SWEEP_S:
            said += self._sweep(picture)
        return said

    def _news(self, picture: Picture) -> Iterator[Vessel]:
        """The ships whose latest report is worth a look: own ship, then those that were kept waiting."""
        own_ship, subjects, tracks = picture.own_ship, self._subjects, self._traffic.tracks
        targets, self._waiting = self._waiting | dict(picture.fresh), {}
        for vessel in (own_ship, *targets.values()) if own_ship else targets.values():
            subject = subjects.get(vessel.mmsi)
            if (subject and vessel.fix_time - subject.checked_at < STEP_S) or vessel.coarse or not vessel.is_ship:
                continue
            if len(tracks) < MAX_FOLLOWED or vessel.mmsi in tracks or self._has_room_for(vessel, own_ship):
                yield vessel

    def _step(self, due: list[tuple[Vessel, Track, Subject]], picture: Picture) -> Iterator[Fact | Finding]:
        network, radii, own_ship = self._network, self._radii, picture.own_ship
        states = [track.state or network.blank_state for _, track, _ in due]
        rows = [self._traffic.describe(track, vessel) for vessel, track, _ in due]
        for (vessel, track, subject), (answers, state) in zip(due, network.step(rows, states), strict=True):
            track.state = state
            subject.judge(vessel, track, answers, self._thresholds, self._traffic.lanes)
            if track.age_s >= PREDICTS_AFTER_S:
                path = subject.path = Path.predicted(vessel, track, answers, radii.factors)
                trial = subject.trial and radii.settle(subject.trial, track, vessel.fix_time)
                subject.trial = trial or radii.trial(path, track)
                yield Fact("prediction", path.points(picture.now), vessel.mmsi)
                if own_ship and vessel is not own_ship:
                    meeting = converging(self._path(own_ship, picture), path, self.settings.converging_nm, picture)
                    yield from [meeting] if meeting else []
            yield from self._anomalies(vessel, subject, picture)

    def _has_room_for(self, vessel: Vessel, own_ship: Vessel | None) -> bool:
        if own_ship is None or vessel is own_ship:
            return vessel is own_ship
        return len(self._traffic.tracks) < 2 * MAX_FOLLOWED and abs(apart_m(own_ship, vessel)) < NEAR_M

    def _anomalies(self, vessel: Vessel, subject: Subject, picture: Picture) -> Iterator[Finding]:
        own_ship = picture.own_ship
        for kind, (text, evidence), hold_s in subject.anomalies(vessel, picture, self._traffic.berths):
            if vessel is own_ship:
                if not at_berth(vessel, picture):
                    yield Finding(kind, "warning", f"Own ship: {text}", vessel.mmsi, evidence, hold_s=hold_s)
                continue
            finding = Finding(kind, "caution", f"{vessel.label}: {text}", vessel.mmsi, evidence, hold_s=hold_s)
            if own_ship:
                paths = self._path(own_ship, picture), self._path(vessel, picture)
                finding = seen_from_own_ship(finding, *paths, self.settings.warn_within_nm, picture)
            yield finding

    def _path(self, vessel: Vessel, picture: Picture) -> Path:
        subject = self._subjects.get(vessel.mmsi)
        if subject and subject.path and picture.now - subject.path.start.fix_time < _STALE_S:
            return subject.path
        return Path.straight(vessel)

    def _sweep(self, picture: Picture) -> Iterator[Fact]:
        now, own_ship = picture.now, picture.own_ship
        self._traffic.sweep(now, 0.0 if self._swept_at is None else now - self._swept_at)
        self._swept_at = now
        alerted = {mmsi or 0 for kind, mmsi, _ in picture.alerts if kind.startswith("anomaly.")}
        for mmsi in alerted - self._subjects.keys():  # After a restart, for a vessel too slow to be followed anew.
            self._subjects[mmsi] = Subject()
        remembered_s = REMEMBERED_S if len(self._subjects) < MAX_FOLLOWED else FORGET_S
        for mmsi, subject in list(self._subjects.items()):
            if subject.path and now - subject.path.start.fix_time >= _STALE_S:
                subject.path = None
                yield Fact("prediction", None, mmsi)
            if now - subject.stepped_at > remembered_s and mmsi not in alerted:
                del self._subjects[mmsi]
        if own_ship:
            yield Fact("lanes", lanes_near(self._traffic.lanes, own_ship.lat, own_ship.lon))
