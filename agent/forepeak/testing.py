"""For tests of plugins: sail a scenario or replay a recording through the real engine, and get what it said."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from forepeak.api.bridge import View
from forepeak.api.findings import Record
from forepeak.api.messages import Report
from forepeak.api.plugin import Plugin
from forepeak.config import Config
from forepeak.engine.engine import Engine
from forepeak.plugins.registry import Registry
from forepeak.recordings.raw_logs import read_raw_log
from forepeak.recordings.reader import read_reports
from forepeak.replay import Replay, with_own_ship
from forepeak.simulator.encoding import ais_sentences
from forepeak.simulator.ship import Ship
from forepeak.simulator.simulation import Simulation

__all__ = ["Outcome", "Scenario", "Ship", "ais_sentences", "replay"]

_Action = tuple[float, Callable[[Engine], object]]


@dataclass(frozen=True)
class Outcome:
    records: list[Record]
    """As `forepeak replay --json` prints them, with every fact, and with `after_s`, the seconds since the start."""
    view: View
    """The watch at the end."""

    def events(self, kind: str = "") -> list[Record]:
        """Every change of the alerts of a kind and of its dotted sub-kinds."""
        changes = (record for record in self.records if "kind" in record)
        return [record for record in changes if not kind or f"{record['kind']}.".startswith(f"{kind}.")]

    def alerts(self, kind: str = "") -> list[Record]:
        """The `raised` events alone: one for each alert."""
        return [record for record in self.events(kind) if record["event"] == "raised"]

    def facts(self, name: str, mmsi: int | None = None) -> list[Record]:
        facts = (record for record in self.records if record["event"] == "fact" and record["name"] == name)
        return [record for record in facts if mmsi in (None, record["mmsi"])]

    def summaries(self) -> list[Record]:
        return [record for record in self.records if record["event"] == "summary"]


class Scenario(Simulation):
    """Add own ship and targets, script them, then `run`. Everything goes through real NMEA."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._actions: list[_Action] = []

    def enter(self, at_s: int, name: str, value: str | None) -> None:
        self._actions.append((at_s, lambda engine: engine.enter(name, value)))

    def acknowledge(self, at_s: int) -> None:
        """Acknowledge every alert that then stands."""
        self._actions.append((at_s, lambda engine: engine.alerts.acknowledge(None, engine.now)))

    def run(
        self,
        minutes: float,
        *,
        settings: Mapping[str, Any] | None = None,
        plugins: Sequence[type[Plugin]] = (),
        only: Collection[str] | None = None,
    ) -> Outcome:
        """`plugins` are run beside the built-ins, which `only` cuts down to those named."""
        dropped = Counter[str]()
        reports = read_raw_log("the scenario", self.log(round(minutes * 60)), dropped)
        return _run(reports, dropped, _config(settings, plugins), plugins, only, self._actions)


def replay(
    *paths: Path | str,
    own_mmsi: int | None = None,
    settings: Mapping[str, Any] | None = None,
    plugins: Sequence[type[Plugin]] = (),
    only: Collection[str] | None = None,
) -> Outcome:
    dropped = Counter[str]()
    reports = read_reports([Path(path) for path in paths], dropped)
    return _run(reports, dropped, with_own_ship(_config(settings, plugins), own_mmsi), plugins, only, [])


class _Everything(frozenset[str]):
    def __contains__(self, name: object) -> bool:
        return True

    def __bool__(self) -> bool:
        return True


def _config(settings: Mapping[str, Any] | None, plugins: Sequence[type[Plugin]]) -> Config:
    return Config.of(settings or {}, extra_names=[plugin.name for plugin in plugins])


def _run(
    reports: Iterable[tuple[float, Report]],
    dropped: Counter[str],
    config: Config,
    plugins: Sequence[type[Plugin]],
    only: Collection[str] | None,
    actions: list[_Action],
) -> Outcome:
    replayed = Replay(
        reports, config, Registry.load(config, extra=plugins, only=only), dropped=dropped, facts=_Everything()
    )
    engine, records = replayed.engine, []
    start, actions = engine.now, sorted(actions, key=lambda action: action[0])
    for batch in replayed.ticks():
        while actions and actions[0][0] <= engine.now - start:
            actions.pop(0)[1](engine)
        printed = msgspec.json.decode(msgspec.json.encode(batch + engine.drain()))
        records += [record | {"after_s": round(engine.now - start)} for record in printed]
    return Outcome(records, engine.view())
