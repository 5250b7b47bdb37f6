"""What the engine keeps across a restart, as named blobs for the store."""

import functools
import zlib
from collections.abc import Callable, Iterator
from typing import TypeVar

import msgspec

from forepeak.api.bridge import Entry
from forepeak.api.findings import Record
from forepeak.api.geometry import range_bearing
from forepeak.api.vessel import Particulars, Vessel
from forepeak.engine.alerts import SavedAlerts
from forepeak.engine.engine import DRIVER, ENGINE, Engine
from forepeak.engine.summary import Period

FORMAT = 1
SAVE_EVERY_S = 60.0
MAX_SAVED_TARGETS = 300
"""The nearest are saved. The rest are back within minutes, and are not worth the wear on the card."""

T = TypeVar("T")


class Watch(msgspec.Struct):
    """Saved in the transaction of every record, so that what was shown and what is restored agree."""

    now: float
    utc: float
    utc_trusted: bool
    system_utc: float
    alerts: SavedAlerts
    entries: dict[str, Entry]


class Traffic(msgspec.Struct):
    own_mmsi: int | None
    own_particulars: Particulars
    targets: list[Vessel]
    period: Period


def pack(value: object) -> bytes:
    return bytes([FORMAT]) + zlib.compress(msgspec.msgpack.encode(value), 1)


def unpack(blob: bytes, kind: type[T]) -> T:
    """Raises ValueError for a damaged blob."""
    try:
        if blob[:1] != bytes([FORMAT]):
            raise ValueError("unknown format")
        return msgspec.msgpack.decode(zlib.decompress(blob[1:]), type=kind)
    except (zlib.error, msgspec.DecodeError) as error:
        raise ValueError(str(error)) from error


class SavedState:
    def __init__(self, read: Callable[[str], bytes | None]) -> None:
        self.damaged: dict[str, bytes] = {}
        """Blobs that could not be taken back, for the driver to set aside."""
        self._read = read
        self._saved_at: dict[str, float] = {}
        self._digests: dict[str, int] = {}
        self.watch = self._load("watch", Watch)

    def restore(self, engine: Engine) -> None:
        now = engine.now
        if self.watch is not None:
            analysers = [runner.name for runner in engine.runners if not runner.entry.shadow]
            engine.alerts.restore(self.watch.alerts, analysers, (ENGINE, DRIVER), now)
            engine.entries.replace(self.watch.entries)
        if (traffic := self._load("traffic", Traffic)) is not None:
            own = engine.situation.own
            if own.mmsi in (None, traffic.own_mmsi):
                own.mmsi = traffic.own_mmsi
                own.describe(traffic.own_particulars)
            for vessel in traffic.targets:
                engine.situation.tracks.put(vessel)
                engine.situation.news.particulars.add(vessel.mmsi)
            engine.period = msgspec.structs.replace(traffic.period, length_s=engine.period.length_s)
        for runner in engine.runners:
            name = f"plugin.{runner.name}"
            if (state := self._read(name)) is not None and runner.restore(state, now) is not None:
                self.damaged[name] = state

    def due(self, engine: Engine, records: list[Record], *, everything: bool = False) -> dict[str, bytes]:
        """The blobs to store with these records: those whose time has come, and that have changed."""
        blobs = {}
        summarised = any(record["event"] == "summary" for record in records)
        for name, every_s, make in self._parts(engine):
            # What a summary has reported must not be restored, and reported again.
            overdue = engine.now - self._saved_at.setdefault(name, engine.now) >= every_s
            if everything or overdue or (summarised and every_s <= 600):
                self._saved_at[name] = engine.now
                blob = make()
                if blob is not None and self._digests.get(name) != hash(blob):
                    blobs[name], self._digests[name] = blob, hash(blob)
        if blobs or records:
            blobs["watch"] = pack(_watch(engine))
        return blobs

    def _parts(self, engine: Engine) -> Iterator[tuple[str, float, Callable[[], bytes | None]]]:
        now = engine.now
        yield "traffic", SAVE_EVERY_S, lambda: pack(_traffic(engine))
        for runner in engine.runners:
            yield f"plugin.{runner.name}", runner.plugin.save_every_s, functools.partial(runner.save, now)

    def _load(self, name: str, kind: type[T]) -> T | None:
        blob = self._read(name)
        try:
            return None if blob is None else unpack(blob, kind)
        except ValueError:
            self.damaged[name] = blob or b""
            return None


def _watch(engine: Engine) -> Watch:
    now, clock = engine.now, engine.clock
    return Watch(
        now, clock.utc(now), clock.trusted, now + clock.system_offset_s, engine.alerts.save(), engine.entries.current
    )


def _traffic(engine: Engine) -> Traffic:
    own, targets = engine.situation.own, list(engine.situation.tracks.targets.values())
    if len(targets) > MAX_SAVED_TARGETS and (here := own.vessel) is not None:
        targets.sort(key=lambda target: range_bearing(here.lat, here.lon, target.lat, target.lon)[0])
    engine.count_into_period()
    bare = [msgspec.structs.replace(target, packed_trail=b"") for target in targets[:MAX_SAVED_TARGETS]]
    return Traffic(own.mmsi, own.particulars, bare, engine.period)
