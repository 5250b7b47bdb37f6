"""Gives the fact `risk`, for own ship in present conditions and for each encounter."""

import math
import time
from collections.abc import Iterator
from functools import lru_cache
from typing import Annotated, Any, Literal, NamedTuple

import msgspec

from forepeak import Analyser, Fact, Picture, Sentence, Settings, Vessel, ship_category
from forepeak_plugins.risk.hazards import ENTRIES, declared
from forepeak_plugins.risk.level import Reason, encounter_reason, safety_level, severity_reason
from forepeak_plugins.risk.severity import COLLISION, LEVELS, NOTE, SERIOUS, Severity
from forepeak_plugins.risk.wind import FORMATTERS, Wind

EASING_S = 240.0
"""How long the greatest urgency takes to fade."""
WITHHELD_NOTE = "No estimate of how bad an accident would be: type and tonnage are unknown, or unlike any on record."

Estimate = tuple[float, ...]
"""A row of `Severity.estimate`."""
Words = tuple[tuple[str, str], ...]


class RiskSettings(Settings, frozen=True):
    gross_tonnage: Annotated[float, msgspec.Meta(gt=0, le=1_000_000)] | None = None
    area: Literal["harbour", "narrow_channel", "coastal", "offshore"] | None = None
    model: str | None = None


class Case(NamedTuple):
    """One ship at one time and place, named as in the accident records."""

    ship_type: str | None
    gt: float | None
    length: float | None
    month: int | None
    hour: int | None
    area: str | None


class RiskAnalyser(Analyser):
    name = "risk"
    settings: RiskSettings
    every_s = 5.0
    wakes_on = ("own_ship", "clock", *FORMATTERS)
    needs = ("tonnage", "cpa")
    gives = ("risk",)
    entries = ENTRIES

    def __init__(self, settings: RiskSettings) -> None:
        super().__init__(settings)
        self._severity = Severity(settings.model)
        self._wind = Wind()
        self._urgencies: dict[int, float] = {}
        self._eased_at = 0.0
        self._stated: dict[int | None, dict[str, Any]] = {}
        self._worst: dict[str, Any] | None = None
        # The model's inputs change a few times an hour, and an encounter's urgency all the time.
        self._own_risk = lru_cache(maxsize=4)(self._assess_own_ship)
        self._collision = lru_cache(maxsize=256)(self._assess_collision)

    def analyse(self, picture: Picture) -> Iterator[Fact]:
        risks = self._assess(picture, picture.own_ship) if picture.own_ship else {}
        before, self._stated = self._stated, risks
        if None in risks and (not self._worst or risks[None]["level"] >= self._worst["level"]):
            self._worst = risks[None]
        for mmsi in before | risks:
            if risks.get(mmsi) != before.get(mmsi):
                yield Fact("risk", risks.get(mmsi), mmsi)

    def summarise(self) -> dict[str, Any] | None:
        """The level and severity now, and the period's worst level with its reasons."""
        present = self._stated.get(None, {})
        worst, self._worst = self._worst, present or None
        return worst and {
            "level": present.get("level"),
            "worst_level": worst["level"],
            "reasons": worst["reasons"],
            "severity": present.get("severity"),
        }

    def _assess(self, picture: Picture, own_ship: Vessel) -> dict[int | None, dict[str, Any]]:
        sentences = [message for message in picture.messages if isinstance(message, Sentence)]
        self._wind.hear(sentences, picture.now, own_ship.sog_kn)
        wind = self._wind.word(picture.now)
        words = (*([("wind", wind)] if wind else []), *picture.entries.items())
        circumstances = (*_month_and_hour(picture, own_ship), picture.entries.get("area", self.settings.area))
        own_case = Case(*self._ship(picture, own_ship, self.settings.gross_tonnage), *circumstances)
        estimate, reasons = self._own_risk(own_case, words)

        risks: dict[int | None, dict[str, Any]] = {}
        encounters = []
        for mmsi, urgency in self._eased_urgencies(picture).items():
            target = picture.targets[mmsi]
            collision = self._collision(own_case, Case(*self._ship(picture, target), *circumstances))
            reason = encounter_reason(target.label, urgency, collision[SERIOUS], self._severity.usual_serious)
            risks[mmsi] = _risk(collision, [*reasons, reason])
            encounters.append(reason)
        risks[None] = _risk(estimate, [*reasons, *sorted(encounters)[-1:]])
        return risks

    def _eased_urgencies(self, picture: Picture) -> dict[int, float]:
        """An urgency rises at once and falls slowly, or a yawing ship would make the level flicker."""
        easing, self._eased_at = (picture.now - self._eased_at) / EASING_S, picture.now
        urgencies = {mmsi: urgency - easing for mmsi, urgency in self._urgencies.items()}
        for mmsi, approach in (picture.fact("cpa") or {}).items():
            urgencies[mmsi] = max(approach.urgency, urgencies.get(mmsi, 0))
        self._urgencies = {mmsi: one for mmsi, one in urgencies.items() if one > 0 and mmsi in picture.targets}
        return self._urgencies

    def _ship(self, picture: Picture, ship: Vessel, gt: float | None = None) -> tuple[str | None, Any, float | None]:
        tonnage = picture.fact("tonnage", ship.mmsi)
        ship_type = self._severity.ship_type(ship_category(ship.particulars.ship_type))
        return ship_type, gt or (tonnage and tonnage.gt), ship.particulars.length_m

    def _assess_own_ship(self, case: Case, words: Words) -> tuple[Estimate, list[Reason]]:
        known = declared(words)
        conditions = {name: [value] for name, value in case._asdict().items()}
        guarded = tuple(self._severity.guarded(conditions, [known.weathers])[0].tolist())
        reasons = [severity_reason(guarded[SERIOUS], self._severity.usual_serious), *known.reasons]
        # A fleet's own model may have learned from entries such as the lookout. That shows only where it is worse.
        if learned := {name: [word] for name, word in words if name in self._severity.factors.keys() - Case._fields}:
            entered = tuple(self._severity.estimate(conditions | learned)[0].tolist())
            return max(guarded, entered, key=lambda estimate: estimate[SERIOUS]), reasons
        return guarded, reasons

    def _assess_collision(self, own_case: Case, target_case: Case) -> Estimate:
        """A collision is as bad as it is for the ship that comes off worse."""
        conditions = dict(zip(Case._fields, zip(own_case, target_case, strict=True), strict=True))
        estimates = self._severity.estimate(conditions, COLLISION).tolist()
        return tuple(max(estimates, key=lambda estimate: (not math.isnan(estimate[SERIOUS]), estimate[SERIOUS])))


def _month_and_hour(picture: Picture, own_ship: Vessel) -> tuple[int | None, int | None]:
    """The hour by the sun, and the month of the same season in the north, where the records were kept."""
    if not picture.utc_trusted:
        return None, None
    local = time.gmtime(picture.utc + own_ship.lon / 15 * 3600)
    return (local.tm_mon + 5) % 12 + 1 if own_ship.lat < 0 else local.tm_mon, local.tm_hour


def _risk(estimate: Estimate, reasons: list[Reason]) -> dict[str, Any]:
    level, label, texts = safety_level(reasons)
    shown = None if math.isnan(estimate[SERIOUS]) else [round(share, 3) for share in estimate]
    return {
        "level": level,
        "label": label,
        "reasons": texts,
        "severity": shown and shown[:LEVELS],
        "serious_range": shown and shown[SERIOUS + 1 :],
        "note": NOTE if shown else WITHHELD_NOTE,
    }
