"""Counts the vessels at each place, gives the fact `flow`, and cautions against unusual congestion."""

import math
from collections.abc import Iterator
from typing import Any, Literal

import msgspec

from forepeak import Analyser, Fact, Finding, Picture, Vessel
from forepeak_plugins.flow.counts import STEPS_S
from forepeak_plugins.flow.forecaster import Forecaster
from forepeak_plugins.flow.places import Around, Gate, Place, Zone
from forepeak_plugins.flow.series import Ledger, Series
from forepeak_plugins.flow.settings import AROUND, MAX_PLACES, FlowSettings

_LONGEST_SILENCE_S = 400
"""A moored vessel reports every 3 minutes. A silence of up to two of those hides nobody, and counts as covered."""
_FACT_EVERY_S = 60


class _Saved(msgspec.Struct):
    version: Literal[1]
    period_start: float | None
    ledgers: dict[str, Ledger]


class _Counter:
    """One place, counted twice over: by the clock's steps for the forecast, and by the period of the summary."""

    def __init__(self, place: Place, series: Series) -> None:
        self.place, self.series = place, series
        self._covered_at = -math.inf

    def count(self, picture: Picture, vessels: list[Vessel]) -> bool:
        """Whether there is news."""
        passages = list(self.place.passages(picture, vessels))
        renewed = self.series.advance(picture.utc, picture.utc_trusted, self._covered_s(picture))
        tally, period = self.series.ledger.tally, self.series.ledger.period
        is_gate = isinstance(self.place, Gate)
        before = len(tally.vessels)
        for vessel, direction in passages:
            tonnage = picture.fact("tonnage", vessel.mmsi)
            tally.note(vessel, direction, tonnage, is_gate)
            period.note(vessel, direction, tonnage, is_gate)
        return renewed or len(tally.vessels) != before

    def _covered_s(self, picture: Picture) -> float:
        if not self.place.in_range(picture):
            self._covered_at = -math.inf
        elif picture.listening:
            silence_s, self._covered_at = picture.now - self._covered_at, picture.now
            return silence_s if silence_s <= _LONGEST_SILENCE_S else 0
        return 0


class TrafficFlow(Analyser):
    name = "flow"
    settings: FlowSettings
    every_s = 5.0
    wakes_on = ("position", "clock")
    needs = ("tonnage",)
    gives = ("flow",)
    save_every_s = 300.0

    def __init__(self, settings: FlowSettings) -> None:
        super().__init__(settings)
        places: dict[str, Place] = {gate.name: Gate(gate.ends, settings.range_nm) for gate in settings.gates}
        places |= {zone.name: Zone(zone.corners, settings.range_nm) for zone in settings.zones}
        if settings.around_nm:
            places[AROUND] = Around(settings.around_nm)
        forecaster, step_s = Forecaster(settings.model), STEPS_S[settings.step]
        self._counters = {
            name: _Counter(place, Series(name, step_s, forecaster, settings.history.get(name)))
            for name, place in places.items()
        }
        self._unused_ledgers: dict[str, Ledger] = {}
        """Of places no longer in the config. A slip there must not cost their history."""
        self._now = self._told_at = -math.inf
        self._period_start: float | None = None
        self._period_is_new = True

    def analyse(self, picture: Picture) -> Iterator[Fact | Finding]:
        self._now = picture.now
        if self._period_start is None or self._period_start > picture.now:
            self._period_start = picture.now
        vessels = self._vessels(picture)
        news = [counter.count(picture, vessels) for counter in self._counters.values()]
        if any(news) or (news and picture.now - self._told_at >= _FACT_EVERY_S):
            self._told_at = picture.now
            yield Fact("flow", {name: counter.series.fact() for name, counter in self._counters.items()})
        yield from filter(None, (counter.series.congestion() for counter in self._counters.values()))

    def summarise(self) -> dict[str, Any] | None:
        if self._period_start is None or self._now < self._period_start or not self._counters:
            return None
        period_s, self._period_start, self._period_is_new = self._now - self._period_start, self._now, True
        return {"series": {name: counter.series.summarise(period_s) for name, counter in self._counters.items()}}

    def save(self) -> bytes:
        ledgers = {self._key(name): counter.series.ledger for name, counter in self._counters.items()}
        return msgspec.msgpack.encode(_Saved(1, self._period_start, ledgers | self._unused_ledgers))

    def restore(self, state: bytes) -> None:
        saved = msgspec.msgpack.decode(state, type=_Saved)
        self._period_start, ledgers = saved.period_start, saved.ledgers
        for name, counter in self._counters.items():
            counter.series.ledger = ledgers.pop(self._key(name), Ledger())
        self._unused_ledgers = dict(list(ledgers.items())[: 2 * MAX_PLACES + 1])

    def _key(self, name: str) -> str:
        return f"{self.settings.step} {name}"

    def _vessels(self, picture: Picture) -> list[Vessel]:
        """Those with news, and at the start of a period also those that are already there."""
        vessels = (picture.targets if self._period_is_new else picture.fresh).values()
        self._period_is_new = False
        since = picture.now - _LONGEST_SILENCE_S
        return [vessel for vessel in vessels if vessel.is_ship and not vessel.coarse and vessel.fix_time >= since]
