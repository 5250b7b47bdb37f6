"""The time of each report in a raw log, from the best source that the log has."""

import statistics
from collections.abc import Sequence
from enum import IntEnum

from forepeak.api.messages import Fix, Position, Report

DAY_S = 86_400
BACK_S = 60.0
"""Merged receivers and GNSS talkers disagree by less than this. Time stands still until they catch up."""
CONFIRMATIONS = 3
STARVED_REPORTS = 200
"""After so many reports without the best source, as when GNSS fails, the lesser ones carry the clock."""


class Source(IntEnum):
    """Best first. The last two give no date, so a log with nothing better starts in 1970."""

    STAMP = 0
    GNSS = 1
    BASE_STATION = 2
    TIME_OF_DAY = 3
    FIX_SECOND = 4


# How far forward one reading is believed. Anyone's base station may be wrong, but a logger has real gaps.
_FORWARD_S = (float("inf"), 600.0, 30.0, 600.0, 20.0)


class LogClock:
    def __init__(self, opening: Sequence[tuple[float | None, Report]]) -> None:
        """`opening` is the start of the log, each report with its stamp, to choose a source and a first time."""
        self.now = 0.0
        self._doubted: list[float] = []
        self._starved = 0
        stamps = [stamp for stamp, _ in opening if stamp is not None]
        self._stamped = len(stamps) * 5 > len(opening)  # A few stamped lines were pasted in from elsewhere.
        readings = [reading for entry in opening if (reading := self._reading(*entry))]
        self.source = min((source for source, _ in readings), default=Source.FIX_SECOND)
        times = [time for source, time in readings if source == self.source][:9]
        if times:
            middle = statistics.median_low(times)
            self.now = next(time for time in times if self._stamped or abs(time - middle) < 600)

    def time_of(self, stamp: float | None, report: Report) -> float:
        self._starved += 1
        reading = (Source.STAMP, stamp) if stamp is not None and self._stamped else self._reading(stamp, report)
        if reading is not None:
            source, time = reading
            if source <= self.source:
                self._starved = 0
                self._follow(source, time)
            elif self._starved > STARVED_REPORTS and 0 < time - self.now <= _FORWARD_S[Source.FIX_SECOND]:
                self.now = time
        return self.now

    def _follow(self, source: Source, time: float) -> None:
        """A large step counts only when further readings, ticking on from it, agree."""
        if -BACK_S <= time - self.now <= _FORWARD_S[source]:
            self.now, self.source, self._doubted = max(self.now, time), source, []
        elif not (self._doubted and 0 <= time - self._doubted[-1] <= 600):
            self._doubted = [time]
        elif time > self._doubted[-1]:
            self._doubted.append(time)
            if len(self._doubted) == CONFIRMATIONS:
                self.now, self.source, self._doubted = time, source, []

    def _reading(self, stamp: float | None, report: Report) -> tuple[Source, float] | None:
        if stamp is not None and self._stamped:
            return Source.STAMP, stamp
        if type(report) is Fix:
            if report.utc is not None:
                return Source.GNSS, report.utc
            if report.time_of_day_s is not None:
                return Source.TIME_OF_DAY, self._nearest(report.time_of_day_s, DAY_S)
        elif type(report) is Position:
            if report.utc is not None:
                return Source.BASE_STATION, report.utc
            if report.second is not None:
                return Source.FIX_SECOND, self._nearest(report.second, 60)
        return None

    def _nearest(self, phase_s: float, period_s: int) -> float:
        time = self.now + (phase_s - self.now + period_s / 2) % period_s - period_s / 2
        return time if time >= 0 else time + period_s
