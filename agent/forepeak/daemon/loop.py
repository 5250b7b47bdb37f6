"""The daemon: lines in as they come, a tick each second."""

import gc
import logging
import math
import signal
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from forepeak.api.bridge import InputHealth, View
from forepeak.api.errors import InputError
from forepeak.api.findings import Finding, Record
from forepeak.api.messages import Fix, Position
from forepeak.api.plugin import Output
from forepeak.config import Config
from forepeak.daemon.config_check import check_config
from forepeak.daemon.control import serve_control
from forepeak.daemon.crashes import Crashes
from forepeak.daemon.feeds import Feed, feed_findings, feed_health
from forepeak.daemon.journal import Journal, Supervisor
from forepeak.daemon.limits import Limits
from forepeak.daemon.live_clock import LiveClock
from forepeak.daemon.watch import Watch
from forepeak.engine.engine import DRIVER, Engine
from forepeak.engine.saved_state import SavedState
from forepeak.plugins.registry import Registry
from forepeak.store.keeper import Keeper
from forepeak.store.raw import FLUSH_EVERY_S, RawRecord

if TYPE_CHECKING:
    from forepeak.uplink.sender import Uplink

_log = logging.getLogger("forepeak")


class Daemon:
    def __init__(self, config: Config, state_dir: Path, journal: Journal, clock_speed: float = 1.0) -> None:
        self._config, self._supervisor = config, Supervisor()
        self._keeper = keeper = Keeper(state_dir)
        saved = SavedState(keeper.state)
        self._crashes = Crashes(keeper, config.sources().values())
        self._clock = LiveClock(saved.watch, clock_speed)
        guard = Limits(self._crashes, journal)
        try:
            registry = Registry.load(config, guard)
            self._engine = engine = Engine(config, registry, self._clock.clock, self._clock.now(), guard=guard)
            self._feeds = [Feed(port, registry, engine.dropped) for port in config.input.ports]
            self._uplink = _uplink(config, state_dir)
        except InputError:
            self._crashes.stopped_cleanly(forgive=False)
            raise
        saved.restore(engine)
        if saved.watch is None:
            engine.alerts.last_number = keeper.last_alert_number()
        for name, state in saved.damaged.items():
            keeper.set_aside(name, state)
        self._raw = RawRecord(state_dir, config.store.raw_mb * 1e6)
        self._watch = watch = Watch(engine, registry.enabled(Output), keeper, saved)
        watch.complete_view = self._complete_view
        watch.listeners += [journal.tell, self._keep_lead_up, *([self._uplink.notify] if self._uplink else [])]
        self._relays = [output for output in watch.outputs if output.wants_sentences]
        self._notices = [self._crashes.notice] if self._crashes.notice else []
        self._bad_reload: Finding | None = None
        self._running, self._reloading = True, False
        self._housekept_at = -math.inf

    def run(self) -> bool:
        """Keep the watch until a signal. Returns whether that asked for a reload, with a config that is good."""
        inbox = self._watch.inbox
        signal.signal(signal.SIGHUP, lambda *_: inbox.post(self._reload))
        for ending in (signal.SIGTERM, signal.SIGINT):
            signal.signal(ending, lambda *_: inbox.post(self._stop))
        self._start()
        while self._running:
            inbox.serve((self._engine.now + 1 - self._clock.now()) / self._clock.speed)
            self._tick()
        self._supervisor.notify("RELOADING=1" if self._reloading else "STOPPING=1")
        self._shut_down()
        return self._reloading

    def _start(self) -> None:
        for feed in self._feeds:
            feed.start(self._watch.inbox, self._take)
        for runner in self._engine.runners:
            runner.start(self._engine.now)
        self._watch.start()
        serve_control(self._keeper.state_dir, self._watch)
        if self._uplink is not None:
            self._uplink.start()
        gc.freeze()  # What start-up made lives for ever, so collections need not walk it.
        _log.info(
            "Keeping watch on %s, with the log in %s", ", ".join(self._config.input.ports), self._keeper.state_dir
        )
        self._supervisor.notify("READY=1")

    def _take(self, feed: Feed, lines: list[bytes]) -> None:
        decode, take, now = feed.decoder.decode, self._engine.take, self._clock.now()
        for line in lines:
            report = decode(line, now)
            if type(report) is Fix or type(report) is Position:
                from_gnss = type(report) is Fix
                if report.utc is not None:
                    self._clock.observe(report.utc, now, gnss=from_gnss)
                    now = self._clock.now()
                if not feed.gives_own_ship:
                    feed.gives_own_ship = from_gnss or getattr(report, "own", False)
            if report is not None:
                take(report, now)
        self._raw.add(lines, self._clock.clock.utc(now))
        for relay in self._relays:
            relay.send_sentences(lines)

    def _tick(self) -> None:
        now = float(math.floor(self._clock.now()))
        if now <= self._engine.now:
            return
        self._engine.alerts.state(DRIVER, self._findings(now), now)
        self._watch.publish(self._engine.tick(now))
        self._supervisor.notify("WATCHDOG=1")
        if now - self._housekept_at >= FLUSH_EVERY_S:
            self._housekept_at = now
            self._raw.flush()
            self._keeper.trim(self._config.store.log_mb * 1e6, self._clock.clock.utc(now))

    def _findings(self, now: float) -> list[Finding]:
        findings, self._notices = self._notices, []
        findings += feed_findings(self._input_health(), self._standing_finding)
        findings += self._clock.findings(now) + self._keeper.findings()
        findings += filter(None, [self._bad_reload, *(output.finding() for output in self._watch.outputs)])
        if self._uplink is not None and (fault := self._uplink.status()["fault"]):
            findings.append(Finding("agent.link", "caution", fault, hold_s=60))
        return findings

    def _standing_finding(self, kind: str, subject: str) -> Finding | None:
        alert = self._engine.alerts.standing.get((kind, None, subject))
        return alert.finding if alert else None

    def _input_health(self) -> list[InputHealth]:
        return feed_health(self._feeds, self._config.input.silent_after_s)

    def _complete_view(self, view: View) -> View:
        return msgspec.structs.replace(view, inputs=self._input_health(), link=self._uplink and self._uplink.status())

    def _keep_lead_up(self, records: list[Record]) -> None:
        if any(record["event"] in ("raised", "escalated") for record in records):
            self._raw.flush()

    def _reload(self) -> None:
        try:
            check_config(self._config.reloaded())
        except InputError as error:
            self._bad_reload = Finding(
                "agent.config", "warning", f"The new config is refused, and the old stays: {error}"
            )
        else:
            self._running, self._reloading = False, True

    def _stop(self) -> None:
        self._running = self._reloading = False

    def _shut_down(self) -> None:
        self._watch.stop()
        self._raw.flush()
        if self._uplink is not None:
            self._uplink.stop()
        self._crashes.stopped_cleanly(forgive=self._reloading)
        self._keeper.close()


def _uplink(config: Config, state_dir: Path) -> "Uplink | None":
    if not config.shore.url:
        return None
    from forepeak.uplink.sender import Uplink  # TLS costs memory that a ship with no shore need not spend.

    return Uplink(config.shore, state_dir)
