"""One moving vessel's last ten minutes, and its habits over the last hours."""

import cmath
import copy
import math
from bisect import bisect_right
from operator import attrgetter
from typing import Annotated, NamedTuple

import msgspec

from forepeak import KNOT, Vessel
from forepeak_plugins.anomaly.chart import WIDTH, plot
from forepeak_plugins.anomaly.lanes import Lanes, Trail

HISTORY_S = 600.0
LONGEST_GAP_S = 370.0
"""One lost report at the slowest rate, three minutes. After a longer silence the history starts again."""
MOVING_MS = 1.0 * KNOT
PASSAGE_MS = 4.0 * KNOT
FASTEST_MS = 60 * KNOT
"""Anything faster is a fault of the sensor, such as 102.2 kn."""
JUMP_M = 200.0
"""A position this much further off than FASTEST_MS allows is a jump."""
SOFTENING_MS = 0.5
"""Added to speeds before they are compared, so that ratios stay finite and calm near a stop."""

_HABIT_S = (600.0, 3600.0)
_SAVED = ("begun_at", "moving_at", "next_point_at", "scale_m", "slow_at", "speed_ms", "watched_s")


class Fix(NamedTuple):
    time: float
    point: complex
    pace: float
    """The logarithm of the softened speed."""
    course_rad: float
    """It runs on past a full turn, so that a circle is not taken for a steady course."""

    @property
    def speed_ms(self) -> float:
        return max(math.exp(self.pace) - SOFTENING_MS, 0.0)


class SavedTrack(msgspec.Struct, array_like=True):
    fixes: Annotated[list[tuple[float, float, float, float, float]], msgspec.Meta(min_length=1)]
    habits: list[float]
    numbers: list[float]
    trail_number: int
    state: bytes


class Track:
    __slots__ = (
        "begun_at", "derived", "fixes", "habits", "moving_at", "next_point_at", "scale_m", "slow_at", "speed_ms",
        "state", "times", "trail", "watched_s",
    )  # fmt: skip

    def __init__(self, vessel: Vessel) -> None:
        point, self.scale_m = plot(vessel.lat, vessel.lon)
        self.habits = [0.0] * 8
        """Mean changes of pace and course over each of _HABIT_S, the largest of late, then mean and top pace."""
        self.watched_s = 0.0
        self.state = b""
        """The GRU's, once it has been stepped."""
        self._begin(vessel, point)

    def fork(self) -> "Track":
        """A copy that can be given other reports from here on."""
        twin = copy.copy(self)
        twin.fixes, twin.times = self.fixes.copy(), self.times.copy()
        return twin

    def saved(self) -> SavedTrack:
        fixes = [(time, point.real, point.imag, pace, course) for time, point, pace, course in self.fixes]
        trail_number = self.trail.number if self.trail else 0
        return SavedTrack(fixes, self.habits, list(attrgetter(*_SAVED)(self)), trail_number, self.state)

    @classmethod
    def restored(cls, saved: SavedTrack, lanes: Lanes) -> "Track":
        track = cls.__new__(cls)
        track.fixes = [Fix(time, complex(north, east), *motion) for time, north, east, *motion in saved.fixes]
        track.times = [fix.time for fix in track.fixes]
        track.habits, track.state, track.trail = saved.habits, saved.state, lanes.trails.get(saved.trail_number)
        for name, value in zip(_SAVED, saved.numbers, strict=True):
            setattr(track, name, value)
        return track

    @property
    def age_s(self) -> float:
        """How long it has been heard without a break."""
        return self.times[-1] - self.begun_at

    def add(self, vessel: Vessel) -> None:
        last, time = self.fixes[-1], vessel.fix_time
        point, self.scale_m = plot(vessel.lat, vessel.lon)
        if abs(point.imag - last.point.imag) > WIDTH / 2:
            last = self._cross_date_line(math.copysign(WIDTH, point.imag))
        gap_s, run_m = time - last.time, (point - last.point) * self.scale_m
        if gap_s > LONGEST_GAP_S or abs(run_m) > FASTEST_MS * gap_s + JUMP_M:
            self._begin(vessel, point)
            return
        velocity = _reported_velocity(vessel)
        self.derived = velocity is None or vessel.motion_derived
        self._append(time, point, run_m / gap_s if velocity is None or self.derived else velocity, last.course_rad)
        if self.times[1] < time - HISTORY_S:
            del self.fixes[0], self.times[0]

    def at(self, time: float) -> Fix:
        """The motion at an earlier time, or the earliest that is known."""
        after = bisect_right(self.times, time)
        if after in (0, len(self.times)):
            return self.fixes[after and -1]
        time0, point0, pace0, course0 = self.fixes[after - 1]
        time1, point1, pace1, course1 = self.fixes[after]
        share = (time - time0) / (time1 - time0)
        between = point0 + (point1 - point0) * share, pace0 + (pace1 - pace0) * share
        return tuple.__new__(Fix, (time, *between, course0 + (course1 - course0) * share))  # Twice as fast as Fix().

    def learn_habits(self, earlier: Fix, later: Fix, gap_s: float) -> None:
        """Take in a change that is some minutes old: one that is still being judged must not excuse itself."""
        surge, turn = min(abs(later.pace - earlier.pace), 1.0), min(abs(later.course_rad - earlier.course_rad), 2.0)
        self.watched_s += gap_s
        quick, slow = (min(gap_s / min(span_s, self.watched_s), 1.0) for span_s in _HABIT_S)
        fading = min(gap_s / _HABIT_S[1], 1.0)
        quick_surge, quick_turn, slow_surge, slow_turn, top_surge, top_turn, mean_pace, top_pace = self.habits
        self.habits = [
            quick_surge + (surge - quick_surge) * quick,
            quick_turn + (turn - quick_turn) * quick,
            slow_surge + (surge - slow_surge) * slow,
            slow_turn + (turn - slow_turn) * slow,
            max(surge, top_surge * (1 - fading)),
            max(turn, top_turn * (1 - fading)),
            mean_pace + (later.pace - mean_pace) * slow,
            max(later.pace, top_pace - fading / 4),
        ]

    def _begin(self, vessel: Vessel, point: complex) -> None:
        self.fixes: list[Fix] = []
        self.times: list[float] = []
        self.trail: Trail | None = None
        self.begun_at = self.moving_at = self.slow_at = self.next_point_at = vessel.fix_time
        self.derived = vessel.motion_derived
        self._append(vessel.fix_time, point, _reported_velocity(vessel) or 0j, 0.0)

    def _append(self, time: float, point: complex, velocity: complex, course_rad: float) -> None:
        self.speed_ms = abs(velocity)
        if self.speed_ms >= MOVING_MS:  # Below that a course is noise, and the last one stands.
            self.moving_at = time
            course_rad += math.remainder(cmath.phase(velocity) - course_rad, math.tau)
        if self.speed_ms < PASSAGE_MS:
            self.slow_at = time
        self.fixes.append(Fix(time, point, math.log(self.speed_ms + SOFTENING_MS), course_rad))
        self.times.append(time)

    def _cross_date_line(self, east: float) -> Fix:
        self.fixes = [fix._replace(point=fix.point + east * 1j) for fix in self.fixes]
        self.trail = None
        return self.fixes[-1]


def _reported_velocity(vessel: Vessel) -> complex | None:
    if vessel.sog_kn is None or vessel.cog_deg is None or vessel.sog_kn * KNOT > FASTEST_MS:
        return None
    return cmath.rect(vessel.sog_kn * KNOT, math.radians(vessel.cog_deg))
