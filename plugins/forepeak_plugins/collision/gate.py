"""The limits for one target: whether she is a threat, how pressing, and how long to wait before saying so."""

import math

import msgspec

from forepeak import KNOT, Priority
from forepeak_plugins.collision.approach import Approach

WARNING_SHARE, ALARM_SHARE = 0.5, 0.25
"""The shares of both limits inside which a caution becomes a warning, and then an alarm."""
ALARM_S = 300.0
"""However wide the limits, an alarm waits for this."""
STATIONARY_ALARM_S, TURNING_LENGTHS = 60.0, 5.0
"""To miss what does not move takes only room to turn, and a ship needs some five lengths for that."""
STATIONARY_URGENT_S = 120.0
CLEAR_ONSET_S, NEAR_ONSET_S, DISTANT_ONSET_S = 15.0, 30.0, 90.0
NEAR_S, QUICKENING_MS = 180.0, 10 * KNOT
"""A target is near if the two could be close in this time, allowing that slow ships may gather way."""
INFERRED_LAG_S = 90.0
"""Positions alone come a minute or more apart and show a change of speed late."""
STILL_TO_CLOSE = 0.7
"""A target whose CPA is over this share of her range is about as near as she will come."""


class Gate(msgspec.Struct, frozen=True, gc=False):
    clearance_m: float
    time_s: float
    berthing: bool = False
    """Own ship is creeping up to a berthed one, which she most likely means to do. That makes no sound."""

    def is_broken(self, passing: Approach, wider: float = 1.0) -> bool:
        closing = passing.tcpa_s > 0
        return closing and passing.clearance_m < self.clearance_m * wider and passing.time_left_s < self.time_s * wider

    def urgency(self, passing: Approach) -> float:
        """0 for no threat, and 1 for hulls about to touch."""
        if not self.is_broken(passing):
            return 0.0
        closeness, soonness = 1 - passing.clearance_m / self.clearance_m, 1 - passing.time_left_s / self.time_s
        return max(0.01, (0.2 + 0.8 * closeness) * (0.2 + 0.8 * soonness))

    def priority(self, passing: Approach) -> Priority:
        if self.berthing or not self.is_broken(passing):
            return "caution"
        share, alarm_s, warning_s = self._share_left(passing), ALARM_S, math.inf
        if not passing.target.velocity:
            own_length_m, speed_ms = passing.own.vessel.particulars.length_m or 0, abs(passing.own.velocity)
            alarm_s = max(STATIONARY_ALARM_S, TURNING_LENGTHS * own_length_m / speed_ms)
            warning_s = alarm_s + STATIONARY_URGENT_S
        if share < ALARM_SHARE and passing.time_left_s < alarm_s:
            return "alarm"
        return "warning" if share < WARNING_SHARE and passing.time_left_s < warning_s else "caution"

    def onset_s(self, passing: Approach) -> float:
        """Wait for a doubtful threat to prove itself only while there is time in hand."""
        own, target, priority = passing.own, passing.target, self.priority(passing)
        if not target.velocity:
            dead_ahead = self._share_left(passing) < ALARM_SHARE and passing.time_left_s < STATIONARY_URGENT_S
            if priority == "alarm" or (dead_ahead and not self.berthing):
                return 0.0
            return NEAR_ONSET_S if passing.time_left_s < NEAR_S else DISTANT_ONSET_S
        if priority == "alarm" and (passing.cpa_m < passing.range_m * STILL_TO_CLOSE or not passing.clearance_m):
            return 0.0
        # A straight line foretells a pass only as well as it fits the last few minutes of both tracks.
        doubt_m = (own.wander_ms + target.wander_ms) * passing.time_left_s
        if passing.clearance_m + doubt_m < self.clearance_m * WARNING_SHARE:
            return CLEAR_ONSET_S
        within_s = NEAR_S + INFERRED_LAG_S * (own.vessel.motion_derived or target.vessel.motion_derived)
        reach_m = max(abs(own.velocity) + abs(target.velocity), QUICKENING_MS) * within_s
        near = passing.range_m - self.clearance_m * WARNING_SHARE < reach_m
        return NEAR_ONSET_S if near or priority != "caution" else DISTANT_ONSET_S

    def _share_left(self, passing: Approach) -> float:
        return max(passing.clearance_m / self.clearance_m, passing.time_left_s / self.time_s)
