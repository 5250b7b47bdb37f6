"""Own ship, from whichever of GNSS, the transponder's VDO and its echo is the best one alive."""

import math
from collections import Counter

import msgspec

from forepeak.api.geometry import range_bearing
from forepeak.api.messages import Fix, Jump, Position
from forepeak.api.vessel import Particulars, Vessel
from forepeak.config import OwnShipSettings
from forepeak.engine.motion import CONFIRMING_REPORTS, NO_PARTICULARS, advanced, merged, objection
from forepeak.engine.news import News
from forepeak.engine.timeouts import lost_after_s

STREAM_LOST_AFTER_S = 30.0
"""For a source that gives a position every second or two. One that reports as AIS does times out as a target does."""

_GNSS, _VDO, _ECHO = range(3)  # Best first.
_HANDOVER_S = 5.0
_SENSOR_FRESH_S = 10.0
_SAME_SHIP_NM = 1.0
_RIVAL_REPORTS = 10


class OwnShip:
    def __init__(self, settings: OwnShipSettings, news: News, dropped: Counter[str]) -> None:
        self.vessel: Vessel | None = None
        self.mmsi = settings.mmsi
        self.report_time: float | None = None
        self.ever_known = False
        self._news, self._dropped = news, dropped
        self._mmsi_is_set = settings.mmsi is not None
        self._set = Particulars(
            name=settings.name, ship_type=settings.ship_type, length_m=settings.length_m, beam_m=settings.beam_m
        )
        self.particulars = self._set
        self._source: tuple[int, str] = (_ECHO, "")
        self._source_time = self._motion_time = self._heading_time = self._ais_time = -math.inf
        self._longest_interval_s = 12.0
        self._motion: tuple[float | None, float | None] = (None, None)
        self._heading_deg: float | None = None
        self._ais = Position(0, "class_a", None, None)
        self._jumped: Vessel | None = None
        self._own_reports = 0
        self._rival: tuple[int, int] = (0, 0)

    def take_fix(self, fix: Fix, now: float) -> None:
        if fix.heading_deg is not None:
            self._heading_deg, self._heading_time = fix.heading_deg, now
        source = (_GNSS, fix.talker)
        if fix.sog_kn is not None and (source == self._source or now - self._motion_time > _HANDOVER_S / 2):
            self._motion, self._motion_time = (fix.sog_kn, fix.cog_deg), now
        if fix.lat is not None and fix.lon is not None:
            self._move(source, fix.lat, fix.lon, now)

    def take_position(self, report: Position, now: float) -> bool:
        """Whether the report is own ship's. If not it is a target's, even if it came as a VDO."""
        if report.mmsi != self.mmsi and not self._adopt(report):
            return False
        if report.own:
            self.report_time, self._own_reports, self._rival = now, self._own_reports + 1, (0, 0)
        if report.particulars is not None:
            self.describe(report.particulars)
        self._ais, self._ais_time = report, now
        if report.lat is not None and report.lon is not None:
            self._move((_VDO if report.own else _ECHO, ""), report.lat, report.lon, now)
        return True

    def describe(self, news: Particulars) -> None:
        self.particulars = merged(merged(self.particulars, news), self._set)
        if self.vessel is not None:
            self.vessel = msgspec.structs.replace(self.vessel, particulars=self.particulars)
            self._news.own_ship = True

    @property
    def streaming(self) -> bool:
        return self._longest_interval_s < (10 if self._source[0] == _GNSS else 3)

    @property
    def lost_at(self) -> float:
        if self.vessel is None:
            return math.inf
        return self.vessel.fix_time + (STREAM_LOST_AFTER_S if self.streaming else lost_after_s(self.vessel))

    def expire(self, now: float) -> None:
        if now >= self.lost_at:
            self.vessel, self._jumped, self._news.own_ship = None, None, True

    def _adopt(self, report: Position) -> bool:
        """Learn own MMSI from a VDO, unless that is plainly another ship's, passed on by a multiplexer."""
        if not report.own or self._mmsi_is_set:
            return False
        if self.vessel is not None:
            if self.mmsi:
                self._rival = report.mmsi, self._rival[1] + 1 if self._rival[0] == report.mmsi else 1
                if self._rival[1] < _RIVAL_REPORTS or self._own_reports >= CONFIRMING_REPORTS:
                    return False
            if self._source[0] == _GNSS and not self._is_near(report, self.vessel):
                return False
        if self.mmsi:
            self.particulars = self._set
        if self._source[0] != _GNSS:
            self.vessel = None
        self.mmsi, self._own_reports = report.mmsi, 0
        return True

    @staticmethod
    def _is_near(report: Position, vessel: Vessel) -> bool:
        if report.lat is None or report.lon is None:
            return False
        return range_bearing(vessel.lat, vessel.lon, report.lat, report.lon)[0] < _SAME_SHIP_NM

    def _move(self, source: tuple[int, str], lat: float, lon: float, now: float) -> None:
        """One source is followed while it lasts, since two antennas in turn would make the ship shake."""
        silence_s = now - self._source_time
        if source != self._source and source[0] >= self._source[0] and silence_s <= _HANDOVER_S:
            return
        if 0 < silence_s < math.inf:
            self._longest_interval_s = max(min(silence_s, 600), self._longest_interval_s * 0.7)
        self._source, self._source_time = source, now
        report, last = self._report(source, lat, lon, now), self.vessel
        reason = objection(last, report, lat, lon, now) if last else None
        if last is not None and reason == "jump":
            self._hold_jump(last, report, lat, lon, now)
        elif reason is not None and source[0] != _GNSS:
            self._dropped[reason] += 1
        else:
            self._place(advanced(last, report, lat, lon, now, self.particulars))

    def _report(self, source: tuple[int, str], lat: float, lon: float, now: float) -> Position:
        """The position with the freshest of everything else."""
        ais = self._ais
        ais_is_fresh = now - self._ais_time <= _SENSOR_FRESH_S
        sog_kn, cog_deg, heading_deg = (ais.sog_kn, ais.cog_deg, ais.heading_deg) if ais_is_fresh else (None,) * 3
        if now - self._motion_time <= _SENSOR_FRESH_S and (source[0] == _GNSS or sog_kn is None):
            sog_kn, cog_deg = self._motion
        if now - self._heading_time <= _SENSOR_FRESH_S:
            heading_deg = self._heading_deg
        turn = ais.turn_deg_min if ais_is_fresh else None
        return Position(self.mmsi or 0, ais.station, lat, lon, sog_kn, cog_deg, heading_deg, turn, ais.nav_status)

    def _hold_jump(self, last: Vessel, report: Position, lat: float, lon: float, now: float) -> None:
        held = self._jumped
        if held is not None and objection(held, report, lat, lon, now) == "jump":
            held = None
        self._jumped = jumped = advanced(held, report, lat, lon, now, NO_PARTICULARS)
        confirmed = jumped.reports >= CONFIRMING_REPORTS and now - jumped.first_time >= 2
        if confirmed or held is None:
            self._news.messages.append(("jump", Jump(last, jumped, confirmed, own=True)))
        if confirmed:
            self._place(msgspec.structs.replace(jumped, particulars=self.particulars))

    def _place(self, vessel: Vessel) -> None:
        self.vessel, self._jumped = vessel, None
        self.ever_known = self._news.own_ship = True
