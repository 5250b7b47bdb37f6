"""Gives every ship, own ship too, the fact `tonnage`, and adds up the tonnage met for the summary."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from forepeak import Analyser, Fact, Lost, Particulars, Picture, Settings, Vessel, ship_category
from forepeak_plugins.tonnage.estimator import Estimator, Tonnage
from forepeak_plugins.tonnage.register import Register

MAX_SHIPS_MET = 20_000
"""In one summary's period. The busiest waters bring about a tenth of that."""


class TonnageSettings(Settings, frozen=True):
    register: str | None = None
    model: str | None = None


class TonnageAnalyser(Analyser):
    name = "tonnage"
    settings: TonnageSettings
    every_s = 5.0
    wakes_on = ("position", "particulars", "own_ship", "lost")
    gives = ("tonnage",)

    def __init__(self, settings: TonnageSettings) -> None:
        super().__init__(settings)
        self._estimator = Estimator(settings.model)
        self._register = Register(settings.register)
        self._judged: dict[int, Particulars] = {}
        self._own_mmsi: int | None = None
        self._tonnages: dict[int, tuple[str, Tonnage]] = {}
        self._met: dict[int, tuple[str, Tonnage]] = {}

    def analyse(self, picture: Picture) -> Iterator[Fact]:
        own_ship = picture.own_ship
        gone = [message.vessel.mmsi for message in picture.messages if isinstance(message, Lost)]
        if own_ship and own_ship.mmsi != self._own_mmsi:
            gone += [] if self._own_mmsi is None else [self._own_mmsi]
            self._own_mmsi = own_ship.mmsi
        for mmsi in gone:
            self._judged.pop(mmsi, None)
            if self._tonnages.pop(mmsi, None):
                yield Fact("tonnage", None, mmsi)

        vessels = [*picture.fresh.values(), own_ship] if own_ship else picture.fresh.values()
        if changed := [vessel for vessel in vessels if self._judged.get(vessel.mmsi) != vessel.particulars]:
            yield from self._judge(changed)
        for mmsi in picture.fresh:
            if mmsi in self._tonnages and (len(self._met) < MAX_SHIPS_MET or mmsi in self._met):
                self._met[mmsi] = self._tonnages[mmsi]

    def summarise(self) -> dict[str, Any]:
        """Each ship heard in the period counts once, if her tonnage is known or estimated."""
        met, self._met = self._met.values(), {}
        by_type: Counter[str] = Counter()
        for category, tonnage in met:
            by_type[category] += tonnage.gt
        return {
            "vessels": len(met),
            "gt": by_type.total(),
            "dwt": sum(tonnage.dwt or 0 for _, tonnage in met),
            "by_type": dict(by_type.most_common()),
            "by_class": dict(Counter(tonnage.tonnage_class for _, tonnage in met if tonnage.tonnage_class)),
        }

    def _judge(self, vessels: list[Vessel]) -> Iterator[Fact]:
        self._judged.update((vessel.mmsi, vessel.particulars) for vessel in vessels)
        ships = [vessel for vessel in vessels if vessel.is_ship]
        particulars = [ship.particulars for ship in ships]
        categories = [ship_category(one.ship_type) if one.ship_type else None for one in particulars]
        hulls = np.array([(one.length_m or 0, one.beam_m or 0, one.draught_m or 0, 0) for one in particulars], float)
        estimates = self._estimator.estimate(categories, hulls.reshape(-1, 4))
        for ship, category, hull, result in zip(ships, categories, hulls, estimates, strict=True):
            if registered := self._register.find(ship.particulars.imo, ship.mmsi):
                result = self._estimator.registered(registered, category, hull)
            before = self._tonnages.pop(ship.mmsi, (None, None))[1]
            tonnage = result if isinstance(result, Tonnage) else None
            if tonnage:
                self._tonnages[ship.mmsi] = category or "unknown", tonnage
            if tonnage != before:
                yield Fact("tonnage", tonnage, ship.mmsi)
