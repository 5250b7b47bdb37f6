"""The targets: a bounded table that only received reports refresh."""

from collections import Counter, OrderedDict

import msgspec
import numpy as np

from forepeak.api.geometry import offsets_m
from forepeak.api.messages import Jump, Lost, Position
from forepeak.api.vessel import Particulars, Vessel
from forepeak.engine.columns import ColumnStore
from forepeak.engine.motion import CONFIRMING_REPORTS, NO_PARTICULARS, advanced, merged, objection
from forepeak.engine.news import News
from forepeak.engine.timeouts import SHORTEST_S, lost_after_s

MAX_ABSENT = 2000
"""Particulars are remembered for so many vessels that have no position."""
MAX_TWINS = 1000
_LONE_TWIN_S = 60.0  # One wild fix is soon forgotten.
_EVICTED_SHARE = 0.05


class Tracks:
    def __init__(self, capacity: int, news: News, dropped: Counter[str]) -> None:
        self.capacity = capacity
        self.targets: dict[int, Vessel] = {}
        self.twins: dict[int, Vessel] = {}
        self.store = ColumnStore()
        self._absent: OrderedDict[int, Particulars] = OrderedDict()
        self._twin_runs: dict[int, int] = {}
        self._news, self._dropped = news, dropped

    def move(self, report: Position, lat: float, lon: float, now: float) -> None:
        mmsi = report.mmsi
        if report.particulars is not None:
            self.describe(mmsi, report.particulars)
        last = self.targets.get(mmsi)
        if last is None:
            self.put(advanced(None, report, lat, lon, now, self._absent.pop(mmsi, NO_PARTICULARS)))
            self._news.particulars.add(mmsi)
            return
        reason = objection(last, report, lat, lon, now)
        twin = self.twins.get(mmsi)
        # After a silence the old place could reach the new one, but the twin that is there is the better match.
        if reason == "jump" or (twin and reason is None and _nearer(twin, last, lat, lon) and twin.reports > 1):
            self._move_twin(last, report, lat, lon, now)
        elif reason is not None:
            self._dropped[reason] += 1
        else:
            self.put(advanced(last, report, lat, lon, now, last.particulars))
            if twin is not None:
                self._twin_runs[mmsi] = 0

    def describe(self, mmsi: int, news: Particulars) -> None:
        vessel = self.targets.get(mmsi)
        if vessel is None:
            self._remember(mmsi, merged(self._absent.pop(mmsi, NO_PARTICULARS), news))
        elif (particulars := merged(vessel.particulars, news)) is not vessel.particulars:
            vessel = msgspec.structs.replace(vessel, particulars=particulars)
            self.targets[mmsi] = self.store.changed[mmsi] = vessel
            self._news.particulars.add(mmsi)

    def put(self, vessel: Vessel) -> None:
        self.targets[vessel.mmsi] = self.store.changed[vessel.mmsi] = self._news.positions[vessel.mmsi] = vessel

    def expire(self, now: float) -> None:
        for twin in list(self.twins.values()):
            if now - twin.fix_time > (lost_after_s(twin) if twin.reports > 1 else _LONE_TWIN_S):
                self._drop_twin(twin.mmsi)
        quiet = [vessel for vessel in self.targets.values() if now - vessel.fix_time > SHORTEST_S]
        for vessel in quiet:
            if now - vessel.fix_time > lost_after_s(vessel):
                if vessel.mmsi in self.twins:
                    self._promote(vessel, self.twins[vessel.mmsi])
                else:
                    self.remove(vessel.mmsi)

    def evict(self, own_ship: Vessel | None) -> None:
        """Make room by dropping the furthest targets or, with no own ship, those longest silent."""
        columns = self.store.columns()
        if own_ship is None:
            expendability = -columns.fix_time
        else:
            expendability = np.hypot(*offsets_m(own_ship.lat, own_ship.lon, columns.lat, columns.lon))
        furthest = np.argsort(expendability)[-int(self.capacity * _EVICTED_SHARE) :]
        for vessel in [columns.vessels[row] for row in furthest.tolist()]:
            mmsi = vessel.mmsi
            if self.targets.get(mmsi) is not vessel:
                self._drop_twin(mmsi)
            else:
                self.remove(mmsi)
                self._dropped["too many targets"] += 1

    def remove(self, mmsi: int) -> None:
        self._drop_twin(mmsi)
        if (vessel := self.targets.pop(mmsi, None)) is not None:
            self.store.remove(mmsi)
            self._news.positions.pop(mmsi, None)
            self._news.particulars.discard(mmsi)
            self._news.messages.append(("lost", Lost(vessel)))
            if vessel.particulars is not NO_PARTICULARS:
                self._remember(mmsi, vessel.particulars)

    def _remember(self, mmsi: int, particulars: Particulars) -> None:
        self._absent[mmsi] = particulars
        if len(self._absent) > MAX_ABSENT:
            self._absent.popitem(last=False)

    def _move_twin(self, target: Vessel, report: Position, lat: float, lon: float, now: float) -> None:
        """Hold a position that the target cannot have reached, until it is confirmed or proves a second ship."""
        mmsi, last = report.mmsi, self.twins.get(report.mmsi)
        reason = objection(last, report, lat, lon, now) if last else "jump"
        if reason not in (None, "jump") or (last is None and len(self.twins) >= MAX_TWINS):
            self._dropped[reason or "jump"] += 1
            return
        twin = advanced(None if reason else last, report, lat, lon, now, target.particulars)
        self.twins[mmsi] = self.store.changed[-mmsi] = twin
        self._twin_runs[mmsi] = 1 if reason else self._twin_runs[mmsi] + 1
        self._news.positions[mmsi] = target
        if reason:
            self._news.messages.append(("jump", Jump(target, twin, confirmed=False, own=False)))
        # If the old place was heard from since the twin appeared, there are two ships, and a run proves nothing.
        elif self._twin_runs[mmsi] >= CONFIRMING_REPORTS and self._twin_runs[mmsi] == twin.reports:
            self._promote(target, twin)

    def _promote(self, target: Vessel, twin: Vessel) -> None:
        self._drop_twin(twin.mmsi)
        self.put(msgspec.structs.replace(twin, particulars=target.particulars))
        self._news.messages.append(("jump", Jump(target, twin, confirmed=True, own=False)))

    def _drop_twin(self, mmsi: int) -> None:
        if self.twins.pop(mmsi, None) is not None:
            del self._twin_runs[mmsi]
            self.store.remove(-mmsi)


def _nearer(first: Vessel, second: Vessel, lat: float, lon: float) -> bool:
    return abs(first.lat - lat) + abs(first.lon - lon) < abs(second.lat - lat) + abs(second.lon - lon)
