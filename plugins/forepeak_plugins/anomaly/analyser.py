"""The analyser: step the vessels with news through the network, and turn its answers into facts and findings."""

from collections.abc import Iterator
from pathlib import Path as FilePath
from typing import Annotated

from msgspec import Meta

from forepeak import NM, Analyser, Fact, Finding, InputError, Picture, Priority, Settings, Vessel
from forepeak_plugins.anomaly.network import PREDICTS_AFTER_S, SHIPPED, Network
from forepeak_plugins.anomaly.overlay import lanes_near
from forepeak_plugins.anomaly.paths import Path, apart_m, closest_approach
from forepeak_plugins.anomaly.subject import Subject
from forepeak_plugins.anomaly.track import Track
from forepeak_plugins.anomaly.traffic import STEP_S, Traffic

MAX_FOLLOWED = 1_500
"""Moving vessels. Beyond it only those within NEAR_M of own ship are taken on, up to twice as many."""
NEAR_M = 12 * NM
MAX_STEPS_PER_RUN = 150
"""The rest wait for the next run, so that a burst of reports never holds up the collision watch."""

_SWEEP_S = 60.0
_STALE_S = 240.0
_HOLD_S = 400.0  # A finding is restated at each report, and a slow vessel may lose one of those, three minutes apart.
_CONVERGING_HOLD_S = 120.0
_CLEAR_MARGIN = 2.0  # Straight lines "do not meet" when they pass at this many times the limit.
_SURE_M = 500.0


class AnomalySettings(Settings, frozen=True):
    false_alerts_per_100h: Annotated[float, Meta(ge=0.25, le=50)] = 4.0
    warn_within_nm: Annotated[float, Meta(ge=0)] = 1.0
    converging_nm: Annotated[float, Meta(ge=0)] = 0.1
    model: str | None = None
    lanes: str | None = None


class Anomaly(Analyser):
    name = "anomaly"
    settings: AnomalySettings
    gives = ("prediction", "lanes")
    save_every_s = 2 * 3600.0  # Full lanes are 7 MB.

    def __init__(self, settings: AnomalySettings) -> None:
        super().__init__(settings)
        self._network = Network(settings.model or SHIPPED)
        self._threshold = self._network.calibration.threshold(settings.false_alerts_per_100h)
        self._traffic = Traffic()
        self._subjects: dict[int, Subject] = {}
        self._waiting: dict[int, Vessel] = {}
        self._swept_at: float | None = None
        if settings.lanes:
            try:
                self.restore(FilePath(settings.lanes).read_bytes())
            except (OSError, ValueError) as error:
                raise InputError(f"anomaly.lanes: cannot use {settings.lanes}: {error}") from error

    def save(self) -> bytes:
        return self._traffic.save()

    def restore(self, state: bytes) -> None:
        self._traffic.restore(state)

    def analyse(self, picture: Picture) -> list[Fact | Finding]:
        said: list[Fact | Finding] = []
        due, resting = self._due(picture)
        if due:
            rows = [self._traffic.describe(track, vessel) for vessel, track, _ in due]
            stepped = self._network.step(rows, [subject.state for _, _, subject in due])
            for (vessel, track, subject), (answers, state) in zip(due, stepped, strict=True):
                subject.state = state
                subject.judge(vessel.mmsi, track, answers, self._threshold, self._traffic)
                if track.age_s >= PREDICTS_AFTER_S:
                    subject.path = Path.predicted(vessel, track, answers, self._network.calibration.radius_factors)
                    said.append(Fact("prediction", subject.path.points(picture.now), vessel.mmsi))
                    said += self._converging(subject.path, picture)
                said += self._anomalies(vessel, subject, picture)
        for vessel, subject in resting:
            said += self._anomalies(vessel, subject, picture)
        if self._swept_at is None or picture.now - self._swept_at >= _SWEEP_S:
            said += self._sweep(picture)
        return said

    def _due(self, picture: Picture) -> tuple[list[tuple[Vessel, Track, Subject]], list[tuple[Vessel, Subject]]]:
        """The vessels to step, and those at rest whose alerts must be restated."""
        own_ship, subjects = picture.own_ship, self._subjects
        vessels = [*([own_ship] if own_ship else []), *(self._waiting | dict(picture.fresh)).values()]
        due: list[tuple[Vessel, Track, Subject]] = []
        resting, self._waiting = [], {}
        for vessel in vessels:
            subject = subjects.get(vessel.mmsi)
            if subject is None:
                if not vessel.is_ship or (len(subjects) >= MAX_FOLLOWED and not self._has_room_for(vessel, own_ship)):
                    continue
            elif vessel.fix_time - subject.checked_at < STEP_S:
                continue
            if vessel.coarse:
                continue
            if len(due) == MAX_STEPS_PER_RUN:
                self._waiting[vessel.mmsi] = vessel
            elif track := self._traffic.follow(vessel):
                due.append(
                    (vessel, track, subject or subjects.setdefault(vessel.mmsi, Subject(self._network.blank_state)))
                )
            elif subject:
                resting.append((vessel, subject))
        return due, resting

    def _has_room_for(self, vessel: Vessel, own_ship: Vessel | None) -> bool:
        if own_ship is None or vessel is own_ship:
            return vessel is own_ship
        return len(self._subjects) < 2 * MAX_FOLLOWED and abs(apart_m(own_ship, vessel)) < NEAR_M

    def _anomalies(self, vessel: Vessel, subject: Subject, picture: Picture) -> Iterator[Finding]:
        for kind, (text, evidence) in subject.anomalies(vessel, picture, self._traffic):
            own_ship, label, rank = picture.own_ship, vessel.label, 0.0
            priority: Priority = "caution"
            if vessel is own_ship:
                priority, label = "warning", "Own ship"
            elif own_ship:
                range_nm = abs(apart_m(own_ship, vessel)) / NM
                approach = closest_approach(self._path(own_ship, picture), self._path(vessel, picture), picture.now)
                evidence = evidence | {"range_nm": round(range_nm, 2), "closest_nm": round(approach.distance_m / NM, 2)}
                if approach.distance_m < self.settings.warn_within_nm * NM and _under_way(own_ship):
                    priority = "warning"
                text, rank = f"{text}; {range_nm:.1f} NM off", -range_nm
            yield Finding(kind, priority, f"{label}: {text}", vessel.mmsi, evidence, hold_s=_HOLD_S, rank=rank)

    def _path(self, vessel: Vessel, picture: Picture) -> Path:
        subject = self._subjects.get(vessel.mmsi)
        if subject and subject.path and picture.now - subject.path.start.fix_time < _STALE_S:
            return subject.path
        return Path.straight(vessel)

    def _converging(self, path: Path, picture: Picture) -> Iterator[Finding]:
        """Predicted paths meet although straight lines do not, so the collision watch has nothing to say yet."""
        own_ship, target = picture.own_ship, path.start
        if own_ship is None or target is own_ship or not _under_way(own_ship):
            return
        own_path, limit_m = self._path(own_ship, picture), self.settings.converging_nm * NM
        if abs(apart_m(own_ship, target)) > abs(own_path.offsets_m[-1]) + abs(path.offsets_m[-1]) + limit_m:
            return
        meeting = closest_approach(own_path, path, picture.now)
        if meeting.distance_m >= limit_m or meeting.radius_m > _SURE_M or picture.alert("collision", target.mmsi):
            return
        straight = closest_approach(Path.straight(own_ship), Path.straight(target), picture.now)
        if straight.distance_m > _CLEAR_MARGIN * limit_m:
            distance_nm, after_min, straight_nm = (
                meeting.distance_m / NM,
                meeting.after_s / 60,
                straight.distance_m / NM,
            )
            text = (
                f"{target.label}: predicted to pass at {distance_nm:.2f} NM in {after_min:.0f} min, "
                f"although present courses pass at {straight_nm:.1f} NM"
            )
            evidence = {
                "distance_nm": round(distance_nm, 2),
                "after_min": round(after_min, 1),
                "straight_cpa_nm": round(straight_nm, 2),
                "radius_m": round(meeting.radius_m),
            }
            yield Finding("converging", "caution", text, target.mmsi, evidence, hold_s=_CONVERGING_HOLD_S)

    def _sweep(self, picture: Picture) -> Iterator[Fact]:
        now, own_ship = picture.now, picture.own_ship
        self._traffic.sweep(now, 0.0 if self._swept_at is None else now - self._swept_at)
        self._swept_at = now
        alerted = {mmsi for kind, mmsi, _ in picture.alerts if kind.startswith("anomaly.")}
        for mmsi, subject in list(self._subjects.items()):
            if subject.path and now - subject.path.start.fix_time >= _STALE_S:
                subject.path = None
                yield Fact("prediction", None, mmsi)
            if mmsi not in self._traffic.tracks and mmsi not in alerted:
                del self._subjects[mmsi]
        if own_ship:
            yield Fact("lanes", lanes_near(self._traffic.lanes, own_ship.lat, own_ship.lon))


def _under_way(own_ship: Vessel) -> bool:
    return (own_ship.sog_kn or 0.0) >= 1.0
