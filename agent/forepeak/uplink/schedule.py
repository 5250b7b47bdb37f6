"""When to try next. It does no I/O and has no clock: all times are steady seconds that it is given."""

import math
import random

from forepeak.api.findings import Record
from forepeak.uplink.client import LinkError
from forepeak.uplink.outbox import Backlog

START_DELAY_S = 10.0
ALARM_SPACING_S = 30.0
"""The first alarm goes at once. Those on its heels share a connection."""
FIRST_RETRY_S, LONGEST_ALARM_RETRY_S, LONGEST_RETRY_S = 15.0, 900.0, 3600.0
SPREAD = 0.1
"""The part of the interval over which ships spread their calls, so that a fleet does not call on the hour."""


class Schedule:
    def __init__(self, every_s: float, now: float, chance: random.Random) -> None:
        self._every_s = every_s
        self._chance = chance
        self._routine_at = now + min(START_DELAY_S, every_s)
        self._alarm_at = self._not_before = now
        self._tried_at = self._summary_at = -math.inf
        self._failures = 0

    def due(self, backlog: Backlog) -> float:
        if not backlog.records:
            return math.inf
        return max(min(self._routine_at, self._alarm_at) if backlog.alarms else self._routine_at, self._not_before)

    def stored(self, now: float, record: Record) -> None:
        if record["event"] == "summary":
            self.summary_stored(now)
        elif record["event"] in ("raised", "escalated") and record["priority"] in ("alarm", "emergency"):
            self.alarm_stored(now)

    def alarm_stored(self, now: float) -> None:
        """A new alarm gets one early try, however long the link has been down."""
        self._alarm_at = min(self._alarm_at, max(now, self._tried_at + min(ALARM_SPACING_S, self._every_s)))

    def summary_stored(self, now: float) -> None:
        """Bring the routine call into step with the summaries, so that what the shore sees is fresh."""
        if now - self._summary_at >= self._every_s * (1 - SPREAD):
            self._summary_at = now
            self._routine_at = now + self._every_s * self._chance.uniform(0, SPREAD)

    def succeeded(self, now: float) -> None:
        self._failures, self._tried_at = 0, now
        self._routine_at = now + self._every_s * (1 + SPREAD)
        self._alarm_at = self._routine_at

    def failed(self, now: float, error: LinkError) -> None:
        self._failures, self._tried_at = min(self._failures + 1, 20), now
        longest_s = min(LONGEST_RETRY_S, max(self._every_s, FIRST_RETRY_S))
        # A refusal costs a whole handshake and will come again, so it is not worth trying often.
        wait_s = longest_s if error.mendable else min(FIRST_RETRY_S, self._every_s) * 2 ** (self._failures - 1)
        jitter = self._chance.uniform(0.5, 1)
        self._routine_at = now + min(wait_s, longest_s) * jitter
        self._alarm_at = now + min(wait_s, longest_s if error.mendable else LONGEST_ALARM_RETRY_S) * jitter
        self._not_before = now + error.retry_after_s * (2 - jitter)
