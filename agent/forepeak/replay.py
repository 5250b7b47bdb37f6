"""Drive the engine from recordings, on their own clock."""

import itertools
import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

import msgspec

from forepeak.api.errors import InputError
from forepeak.api.findings import Finding, Record
from forepeak.api.messages import Report
from forepeak.config import Config
from forepeak.engine.clock import Clock
from forepeak.engine.engine import DRIVER, Engine
from forepeak.engine.saved_state import SavedState
from forepeak.plugins.registry import Registry
from forepeak.recordings.reader import read_reports

DORMANT_AFTER_S = 1200.0
"""By now every target has timed out, so the rest of a gap in the recording is skipped."""
UNDATED_BEFORE = 365 * 86_400


class Replay:
    def __init__(
        self,
        reports: Iterable[tuple[float, Report]],
        config: Config,
        registry: Registry,
        *,
        dropped: Counter[str] | None = None,
        facts: Collection[str] = (),
        saved: SavedState | None = None,
    ) -> None:
        reports = iter(reports)
        first = next(reports, None)
        if first is None:
            raise InputError("the recording holds no usable report")
        self._reports = itertools.chain([first], reports)
        self._silent_after_s = config.input.silent_after_s
        utc = now = first[0]
        if saved is not None and saved.watch is not None:
            now = saved.watch.now + abs(int(utc - saved.watch.utc)) + utc % 1
        clock = Clock(round(utc - now), utc > UNDATED_BEFORE, system_offset_s=utc - now)
        self.engine = Engine(config, registry, clock, now, dropped=dropped, facts=facts)
        if saved is not None:
            saved.restore(self.engine)

    def ticks(self) -> Iterator[list[Record]]:
        """The records of each tick, as it happens. The last holds a summary of the unfinished period."""
        engine, clock, heard_at = self.engine, self.engine.clock, self.engine.now - 1
        for utc, report in self._reports:
            now = utc - clock.offset_s
            if now < heard_at:  # The recording's clock stepped back. Steady time goes on.
                clock.offset_s -= int(heard_at - now) + 1
                now = utc - clock.offset_s
            if engine.due < now:
                yield from self._pass_time(heard_at, now)
            engine.take(report, heard_at := now)
        yield engine.tick(engine.due, end_period=True)

    def _pass_time(self, heard_at: float, until: float) -> Iterator[list[Record]]:
        engine = self.engine
        # A shore station or a table has quiet spells. Aboard, where own ship is logged, a silence is a fault.
        silent_at = math.ceil(heard_at + self._silent_after_s) if engine.situation.own.streaming else math.inf
        while engine.due < until and engine.due < heard_at + DORMANT_AFTER_S:
            engine.alerts.state(DRIVER, [_SILENCE] if engine.due >= silent_at else [], engine.due)
            yield engine.tick(engine.due)
            if engine.now < silent_at < engine.due:
                engine.due = silent_at
        if engine.due < until:
            yield engine.tick(min(engine.due, math.ceil(heard_at + DORMANT_AFTER_S)), end_period=True)
            engine.period.start = until
            engine.due = math.ceil(until)


_SILENCE = Finding("agent.no_data", "alarm", "The recording has a gap: it has no report timed in this stretch")


def with_own_ship(config: Config, mmsi: int | None) -> Config:
    """The config with one of the recording's vessels as own ship."""
    if mmsi is None:
        return config
    return msgspec.structs.replace(config, own_ship=msgspec.structs.replace(config.own_ship, mmsi=mmsi))


def replay_records(
    paths: Sequence[Path], config: Config, own_mmsi: int | None = None, facts: Collection[str] = ()
) -> Iterator[Record]:
    """What `forepeak replay --json` prints."""
    config, dropped = with_own_ship(config, own_mmsi), Counter[str]()
    replay = Replay(read_reports(paths, dropped), config, Registry.load(config), dropped=dropped, facts=facts)
    return itertools.chain.from_iterable(replay.ticks())
