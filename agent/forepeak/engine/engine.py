"""The engine: `take` each report, and `tick` whenever the time has passed `due`."""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from importlib.metadata import version
from types import MappingProxyType

from forepeak.api.bridge import View
from forepeak.api.findings import Fact, Finding, Record
from forepeak.api.messages import Lost, Report
from forepeak.api.picture import Picture
from forepeak.api.vessel import Vessel
from forepeak.config import Config
from forepeak.engine.alerts import AlertBook
from forepeak.engine.blindness import blind_spots
from forepeak.engine.clock import Clock
from forepeak.engine.entries import Entries
from forepeak.engine.facts import FactStore
from forepeak.engine.runner import Runner
from forepeak.engine.situation import Situation
from forepeak.engine.summary import Period
from forepeak.plugins.conduct import plugin_fault
from forepeak.plugins.guard import Guard
from forepeak.plugins.registry import Registry

SWEEP_S = 10.0
"""How often targets are timed out."""
ENGINE, DRIVER = "engine", "agent"
"""The sources of alerts that are no plugin's."""


class Engine:
    def __init__(
        self,
        config: Config,
        registry: Registry,
        clock: Clock,
        now: float,
        *,
        guard: Guard | None = None,
        dropped: Counter[str] | None = None,
        facts: Collection[str] = (),
    ) -> None:
        """`facts` names the facts that are to come out as records."""
        self.clock, self.registry = clock, registry
        self.now = self.due = float(math.ceil(now))
        self.reports = 0
        self.dropped = Counter() if dropped is None else dropped
        self.runners = [Runner(entry, guard or Guard(), registry.reserved_names()) for entry in registry.analysers()]
        self.situation = Situation(config, {topic for runner in self.runners for topic in runner.topics}, self.dropped)
        self.alerts = AlertBook(clock, self._emit)
        self.entries = Entries(field for runner in self.runners for field in runner.plugin.entries)
        self.period = Period(now, config.summary.every_min * 60)
        self._shadow_alerts = AlertBook(clock, self._emit, shadow=True)
        self._facts, self._recorded_facts = FactStore(), facts
        self._records: list[Record] = []
        self._silent_after_s = config.input.silent_after_s
        self._heard_at = self._swept_at = -math.inf
        self._listening_since = now
        self._last_own: Vessel | None = None
        self._summarised = (0, Counter[str]())
        tracks = self.situation.tracks
        self._targets, self._twins = MappingProxyType(tracks.targets), MappingProxyType(tracks.twins)
        self._entries = MappingProxyType(self.entries.values)
        self._standing = MappingProxyType(self.alerts.standing)
        self._shadow_standing = MappingProxyType(self._shadow_alerts.standing)

    def take(self, report: Report, now: float) -> None:
        if now - self._heard_at > self._silent_after_s:
            self._listening_since = now
        self._heard_at = now
        self.reports += 1
        if now < self.due - 1:
            self.due = max(math.ceil(now), self.now + 1)
        self.situation.take(report, now)

    def tick(self, now: float, *, end_period: bool = False) -> list[Record]:
        """Run the analysers that are due, and return every record since the last call."""
        situation, news = self.situation, self.situation.news
        listening = now - self._heard_at <= self._silent_after_s
        self._expire(now)
        self._add_to_period(listening, now)
        self.now = now
        vessels_known = bool(situation.tracks.targets) or situation.own.vessel is not None
        lost = {message.vessel.mmsi for _, message in news.messages if type(message) is Lost}
        due = self._swept_at + SWEEP_S if vessels_known else math.inf
        period_end = now if end_period else self._period_end()
        for runner in self.runners:
            runner.hear(news, vessels_known)
            if now >= period_end:
                runner.wake_for_summary()
            if lost:
                runner.fresh -= lost - situation.tracks.targets.keys()
            if runner.awake and now >= runner.due:
                self._run(runner, listening)
            if runner.awake and runner.due < due:
                due = runner.due
        news.clear()
        self.alerts.state(ENGINE, self._own_findings(listening), now)
        for book in (self.alerts, self._shadow_alerts):
            if book.standing:
                book.lose(lost, now)
                due = min(due, book.tick(now))
        self._facts.forget(lost)
        if now >= period_end:
            self._summarise()
            period_end = self._period_end()
        self.due = max(now + 1, math.ceil(min(due, period_end, situation.own.lost_at)))
        return self.drain()

    def drain(self) -> list[Record]:
        records, self._records = self._records, []
        return records

    def enter(self, name: str, value: str | None) -> None:
        self.entries.enter(name, value, self.now)
        self.situation.news.entries, self.due = True, self.now + 1
        entry = self.entries.values.get(name)
        self._records.append({"event": "entry", "time": self.clock.iso(self.now), "name": name, "value": entry})

    def _summarise(self) -> None:
        """End the period with a summary record."""
        now, own, alerts = self.now, self.situation.own, self.alerts.ranked()
        self.count_into_period()
        health = {
            "faults": sorted({alert.finding.kind for alert in alerts if alert.source in (ENGINE, DRIVER)}),
            "reports": self.period.reports,
            "dropped": self.period.dropped,
            "off": self._analysers_off(),
            "time_trusted": self.clock.trusted,
            "version": version("forepeak"),
        }
        parts = {runner.name: runner.summarise(now) for runner in self.runners}
        self._records.append(
            {"event": "summary", "time": self.clock.iso(now), "mmsi": own.mmsi or None, "name": own.particulars.name}
            | self.period.summary(own.vessel, alerts, now)
            | {"health": health, "plugins": {name: part for name, part in parts.items() if part}}
        )
        self.period = Period(now, self.period.length_s)

    def count_into_period(self) -> None:
        reports, dropped = self._summarised
        self.period.reports += self.reports - reports
        self.period.dropped = dict(Counter(self.period.dropped) + (self.dropped - dropped))
        self._summarised = self.reports, self.dropped.copy()

    def view(self) -> View:
        return View(
            now=self.now,
            utc=self.clock.utc(self.now),
            utc_trusted=self.clock.trusted,
            own_ship=self.situation.own.vessel,
            targets=list(self.situation.tracks.targets.values()),
            alerts=self.alerts.ranked(),
            facts=self._facts.copy(),
            entry_fields=list(self.entries.fields.values()),
            entries=self.entries.current,
            plugins=[runner.conduct.health() for runner in self.runners],
            reports=self.reports,
            dropped=dict(+self.dropped),
        )

    def _expire(self, now: float) -> None:
        situation = self.situation
        situation.own.expire(now)
        if now - self._swept_at >= SWEEP_S:
            self._swept_at = now
            situation.tracks.expire(now)
            situation.news.entries |= self.entries.expire(now)

    def _add_to_period(self, listening: bool, now: float) -> None:
        news, own_ship = self.situation.news, self.situation.own.vessel
        if listening:
            self.period.coverage_s += max(now - max(self.now, self._listening_since), 0)
        if news.positions:
            self.period.meet(news.positions.values())
        if news.own_ship:
            if own_ship is not None:
                self.period.sail(self._last_own, own_ship)
            if self._last_own and (own_ship is None or own_ship.mmsi != self._last_own.mmsi):
                self._facts.forget([self._last_own.mmsi])
            self._last_own = own_ship

    def _period_end(self) -> float:
        """Periods end on the UTC hour, or on the like boundary for another length."""
        start, length_s = self.period.start, self.period.length_s
        return start + length_s - self.clock.utc(start) % length_s

    def _run(self, runner: Runner, listening: bool) -> None:
        shadow, own = runner.entry.shadow, self.situation.own
        book = self._shadow_alerts if shadow else self.alerts
        if runner.plugin.needs_own_ship and own.vessel is None:
            runner.rest()
            results = None
        else:
            results = runner.analyse(self._picture(runner, listening))
        if results is None:
            book.doubt(runner.name)
            self._facts.withdraw(runner.name)
            return
        facts, findings = results
        if facts:
            self._record_facts(facts)
            if not shadow:
                self._facts.put(runner.name, facts, self.situation.tracks.targets, own.mmsi or 0)
        numbered = book.last_number
        book.state(runner.name, findings, self.now)
        if book.last_number > numbered:
            runner.count_raised(book.last_number - numbered, self.now)

    def _picture(self, runner: Runner, listening: bool) -> Picture:
        own, tracks = self.situation.own, self.situation.tracks
        return Picture(
            self.now,
            self.clock.utc(self.now),
            self.clock.trusted,
            listening,
            own.vessel,
            own.report_time,
            self._targets,
            self._twins,
            {mmsi: tracks.targets[mmsi] for mmsi in runner.fresh},
            list(runner.messages),
            self._facts.read_only,
            self._entries,
            self._shadow_standing if runner.entry.shadow else self._standing,
            tracks.store.columns,
        )

    def _record_facts(self, facts: Iterable[Fact]) -> None:
        if self._recorded_facts:
            time = self.clock.iso(self.now)
            self._records += [
                {"event": "fact", "time": time, "name": fact.name, "mmsi": fact.mmsi or None, "value": fact.value}
                for fact in facts
                if fact.name in self._recorded_facts and fact.value is not None
            ]

    def _own_findings(self, listening: bool) -> list[Finding]:
        findings = [runner.conduct.finding() for runner in self.runners if runner.conduct.failing]
        findings += [plugin_fault(name, f"is not loaded: {why}") for name, why in self.registry.failed.items()]
        standing = ("agent.no_position", None, "") in self.alerts.standing
        listening_for_s = math.inf if standing else self.now - self._listening_since if listening else 0
        return [*findings, *blind_spots(self.situation, listening_for_s, self.now)]

    def _analysers_off(self) -> list[str]:
        working = {runner.name for runner in self.runners if not (runner.conduct.failing or runner.entry.shadow)}
        return [name for name in self.registry.built_in_analysers() if name not in working]

    def _emit(self, record: Record) -> None:
        self._records.append(record)
        if record["event"] == "raised":
            self.period.raised[record["kind"]] = self.period.raised.get(record["kind"], 0) + 1
