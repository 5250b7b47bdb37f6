"""Own ship, the targets and the news, kept up from reports."""

import math
from collections import Counter
from collections.abc import Container

from forepeak.api.messages import Fix, Position, Report, SafetyText, Sentence, Static
from forepeak.config import Config
from forepeak.engine.news import News
from forepeak.engine.own_ship import OwnShip
from forepeak.engine.tracks import Tracks

BEACONS = range(970_000_000, 980_000_000)


class Situation:
    def __init__(self, config: Config, topics: Container[str], dropped: Counter[str]) -> None:
        self.news = News()
        self.own = OwnShip(config.own_ship, self.news, dropped)
        self.tracks = Tracks(config.tracks.max_targets, self.news, dropped)
        self.overflowed_at = -math.inf
        self._topics, self._dropped = topics, dropped

    def take(self, report: Report, now: float) -> None:
        if type(report) is Position:
            self._take_position(report, now)
        elif type(report) is Fix:
            self.own.take_fix(report, now)
        elif type(report) is Sentence:
            if report.formatter in self._topics:
                self.news.messages.append((report.formatter, report))
        elif type(report) is Static:
            if report.mmsi == self.own.mmsi or (report.own and self.own.mmsi is None):
                self.own.describe(report.particulars)
            else:
                self.tracks.describe(report.mmsi, report.particulars)
        elif type(report) is SafetyText:
            self.news.messages.append(("safety_text", report))

    def _take_position(self, report: Position, now: float) -> None:
        tracks, mmsi = self.tracks, report.mmsi
        if (report.own or mmsi == self.own.mmsi) and self.own.take_position(report, now):
            if mmsi in tracks.targets:  # Its echo came before its first VDO.
                self.own.describe(tracks.targets[mmsi].particulars)
                tracks.remove(mmsi)
            return
        if mmsi in BEACONS:
            self.news.messages.append(("beacon", report))
        if report.lat is None or report.lon is None or not mmsi:
            self._dropped["no position" if mmsi else "impossible MMSI"] += 1
            return
        tracks.move(report, report.lat, report.lon, now)
        if len(tracks.targets) > tracks.capacity:
            tracks.evict(self.own.vessel)
            self.overflowed_at = now
