"""The geometry of the charts. Places are percentages, so the templates can draw them at any width."""

import math
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

from forepeak_shore.batch import DAY_S
from forepeak_shore.pages.wording import moment
from forepeak_shore.summary import ClosePass

_TICK_STEPS_S = (60, 300, 900, 3600, 3 * 3600, 6 * 3600, 12 * 3600, DAY_S, 2 * DAY_S, 7 * DAY_S, 14 * DAY_S)
_MOST_TICKS = 8
_RING = 26
_VECTOR = 16


class Mark(NamedTuple):
    """Something that lasts from one time to another."""

    since: float
    until: float
    title: str
    look: str = ""
    value: float = 0.0


class Axis(NamedTuple):
    since: float
    until: float

    def x(self, time: float) -> float:
        return round(min(max(100 * (time - self.since) / (self.until - self.since), 0), 100), 3)

    def width(self, mark: Mark) -> float:
        return round(self.x(mark.until) - self.x(mark.since), 3)

    def ticks(self) -> list[tuple[float, str]]:
        span_s = self.until - self.since
        step_s = next((step for step in _TICK_STEPS_S if span_s / step <= _MOST_TICKS), math.ceil(span_s / _MOST_TICKS))
        return [
            (self.x(time), f"{datetime.fromtimestamp(time, UTC):%H:%M}" if time % DAY_S else moment(time, "%d %b"))
            for time in range(math.ceil(self.since / step_s) * step_s, int(self.until), step_s)
            if 3 < self.x(time) < 97
        ]


class Chart(NamedTuple):
    """Bars for what happened, and for a forecast its time, value, low and high."""

    axis: Axis
    bars: list[Mark]
    forecast: tuple[tuple[float, float, float, float], ...] = ()

    @property
    def top(self) -> float:
        """A round number, whose half is round too, at or above all values."""
        highest = max([2.0, *(bar.value for bar in self.bars), *(max(step[1:]) for step in self.forecast)])
        decade = 10.0 ** math.floor(math.log10(highest))
        tops = (round(factor * decade) for factor in (1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10))
        return next(top for top in tops if top >= highest and top % 2 == 0)

    def line(self) -> str:
        return self._points((time, value) for time, value, _, _ in self.forecast)

    def band(self) -> str:
        lows = [(time, low) for time, _, low, _ in self.forecast]
        return self._points([*((time, high) for time, _, _, high in self.forecast), *reversed(lows)])

    def _points(self, points: Iterable[tuple[float, float]]) -> str:
        top = self.top
        return " ".join(f"{self.axis.x(time)},{100 - 100 * value / top:.1f}" for time, value in points)


def joined(marks: Iterable[Mark], slack_s: float) -> list[Mark]:
    """Neighbours that say the same become one."""
    runs: list[Mark] = []
    for mark in marks:
        if runs and runs[-1][2:] == mark[2:] and mark.since - runs[-1].until <= slack_s:
            runs[-1] = runs[-1]._replace(until=mark.until)
        else:
            runs.append(mark)
    return runs


class Encounter(NamedTuple):
    """A close pass, own course up, in a square of 100 with own ship in the middle and the target on the ring."""

    x: float
    y: float
    target_turn_deg: float | None
    own_vector: float
    target_vector: float

    @classmethod
    def of(cls, close: ClosePass) -> "Encounter | None":
        if close.bearing_deg is None:
            return None
        up_deg = close.own_cog_deg or 0
        bearing = math.radians(close.bearing_deg - up_deg)
        own_kn = 0 if close.own_cog_deg is None else close.own_sog_kn or 0
        target_kn = close.target_sog_kn or 0
        per_knot = _VECTOR / max(own_kn, target_kn, 1)
        turn_deg = None if close.target_cog_deg is None else close.target_cog_deg - up_deg
        x, y = round(_RING * math.sin(bearing), 1), round(-_RING * math.cos(bearing), 1)
        return cls(x, y, turn_deg, round(own_kn * per_knot, 1), round(target_kn * per_knot, 1))
