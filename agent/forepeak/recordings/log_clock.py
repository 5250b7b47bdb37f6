"""The time of each report in a raw log, from the best source that the log has."""

import statistics
from collections.abc import Sequence
from enum import IntEnum

from forepeak.api.messages import Fix, Position, Report

DAY_S = 86_400
BACK_S = 60.0
"""Merged receivers and GNSS talkers disagree by less than this. Time stands still until they catch up."""
CONFIRMATIONS, MOST_CONFIRMATIONS = 3, 15
"""How many readings make a step. Each false alarm adds one, as where one of several merged receivers lags."""
STARVED_REPORTS, STARVED_S = 200, 20.0
"""After so many reports, and so long, without the best source, as when GNSS fails, the lesser ones carry the clock."""


class Source(IntEnum):
    """Best first. The last two give no date, so a log with nothing better starts in 1970."""

    STAMP = 0
    GNSS = 1
    BASE_STATION = 2
    TIME_OF_DAY = 3
    FIX_SECOND = 4


# How far forward one reading is believed. Anyone's base station may be wrong, but a logger has real gaps.
_FORWARD_S = (float("inf"), 600.0, 30.0, 600.0, 20.0)
# How far apart readings may be, and still be of one clock.
_AGREEING_S = (600.0, 600.0, 180.0, 600.0, 600.0)


class LogClock:
    def __init__(self, opening: Sequence[tuple[float | None, Report]]) -> None:
        """`opening` is the start of the log, each report with its stamp, to choose a source and a first time."""
        self.now = 0.0
        self._doubted: list[float | None] = []
        """The latest readings since a doubt, with None for each that was believed."""
        self._starved, self._confirmations = 0, CONFIRMATIONS
        stamps = [stamp for stamp, _ in opening if stamp is not None]
        self._stamped = len(stamps) * 5 > len(opening)  # A few stamped lines were pasted in from elsewhere.
        readings = [reading for entry in opening if (reading := self._reading(*entry))]
        self.source = min((source for source, _ in readings), default=Source.FIX_SECOND)
        times = [time for source, time in readings if source == self.source]
        self._starved_after: float = STARVED_REPORTS
        if times:
            middle = statistics.median_low(times[:9])
            self.now = next(time for time in times if self._stamped or abs(time - middle) < 600)
            opening_s = max(statistics.median_low(times[-9:]) - middle, STARVED_S)
            self._starved_after = max(STARVED_REPORTS, len(opening) * STARVED_S / opening_s)

    def time_of(self, stamp: float | None, report: Report) -> float:
        self._starved += 1
        reading = (Source.STAMP, stamp) if stamp is not None and self._stamped else self._reading(stamp, report)
        if reading is not None:
            source, time = reading
            if source <= self.source:
                self._starved = 0
                self._follow(source, time)
            elif self._starved > self._starved_after and 0 < time - self.now <= _FORWARD_S[Source.FIX_SECOND]:
                self.now = time
        return self.now

    def _follow(self, source: Source, time: float) -> None:
        """A large step counts only when most of the latest readings, ticking on from it, agree."""
        believed, doubted = -BACK_S <= time - self.now <= _FORWARD_S[source], self._doubted
        if doubted or not believed:
            if believed and doubted[-1] is not None:
                self._confirmations = min(self._confirmations + 1, MOST_CONFIRMATIONS)
            doubted[:] = [*doubted, None if believed else time][1 - 2 * self._confirmations :]
            votes = {other for other in doubted if other is not None and 0 <= time - other <= _AGREEING_S[source]}
            if not believed and len(votes) >= self._confirmations:
                self.now, believed = time, True
                doubted.clear()
            elif not any(doubted):
                doubted.clear()
        if believed:
            self.now, self.source = max(self.now, time), source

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
