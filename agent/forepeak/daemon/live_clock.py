"""Steady time from the kernel, and UTC from GNSS, for a computer with no clock battery and no internet."""

import math
import time
from datetime import UTC, datetime
from pathlib import Path

from forepeak.api.findings import Finding, iso_time
from forepeak.engine.clock import Clock
from forepeak.engine.saved_state import Watch

ROLLOVER_S = 1024 * 7 * 86_400
"""GPS counts weeks in ten bits, so an old receiver's date falls back by this much."""
EARLIEST_UTC = datetime(2026, 1, 1, tzinfo=UTC).timestamp()
"""No live date can be older than this program."""
CONFIRMATIONS = 3
TRUST_WITHIN_S = 120.0
"""How long after the start UTC may take to come."""

_YEAR_S = 365 * 86_400
_LONGEST_OUTAGE_S = 86_400  # As far as the system clock alone is believed. GNSS may add the rest.
_TOLERANCE_S = 3.0
_NOTABLE_S = 60.0
_GNSS_LASTS_S = 600.0
_NTP_SYNCHRONISED = Path("/run/systemd/timesync/synchronized")


class LiveClock:
    def __init__(self, saved: Watch | None, speed: float = 1.0) -> None:
        """With a `speed` above 1 the steady clock runs fast, for simulated traffic."""
        self.speed, self._saved = speed, saved
        self._booted_s = time.clock_gettime(time.CLOCK_BOOTTIME)
        self._base = system = time.time()
        if saved is not None:
            self._base = saved.now + min(max(system - saved.system_utc, 1), _LONGEST_OUTAGE_S)
        utc = max(system, saved.utc) if saved else system
        self.clock = Clock(round(utc - self._base), trusted=False, system_offset_s=system - self._base)
        self._started_at = self._base
        self._gnss_at = -math.inf
        self._doubted_offset_s, self._doubts = math.inf, 0
        self._notices: dict[str, str] = {}
        self._rolled_over = False

    def now(self) -> float:
        return self._base + (time.clock_gettime(time.CLOCK_BOOTTIME) - self._booted_s) * self.speed

    def observe(self, utc: float, now: float, *, gnss: bool) -> None:
        """Take a time from own GNSS, or from a base station, which counts only while there is no GNSS."""
        if not gnss and (now - self._gnss_at < _GNSS_LASTS_S or utc < EARLIEST_UTC):
            return
        rolled_over = utc < EARLIEST_UTC <= utc + ROLLOVER_S < max(time.time(), EARLIEST_UTC) + 5 * _YEAR_S
        utc += ROLLOVER_S * rolled_over
        offset_s = utc - now
        if abs(offset_s - self.clock.offset_s) > _TOLERANCE_S * self.speed:
            agrees = abs(offset_s - self._doubted_offset_s) <= _TOLERANCE_S * self.speed
            self._doubted_offset_s, self._doubts = offset_s, self._doubts + 1 if agrees else 1
            if self._doubts < CONFIRMATIONS and (self.clock.trusted or not gnss):
                return
            self._step(utc, now)
        self._doubts, self._saved = 0, None
        self.clock.trusted = utc >= EARLIEST_UTC
        if gnss:
            self._gnss_at = now
        if rolled_over and not self._rolled_over:
            self._rolled_over = True
            self._notices["rollover"] = f"The GPS date is 1,024 weeks old, and is corrected to {iso_time(utc)[:10]}"

    def findings(self, now: float) -> list[Finding]:
        """Call once a tick. It also notices when the system clock is stepped."""
        clock, system_offset_s = self.clock, time.time() - self.now()
        step_s, clock.system_offset_s = system_offset_s - clock.system_offset_s, system_offset_s
        if self.speed == 1 and abs(step_s) > _TOLERANCE_S:
            if not clock.trusted:
                clock.offset_s = round(system_offset_s)
            if abs(step_s) > _NOTABLE_S:
                self._notices["step"] = f"The system clock was stepped by {step_s:+,.0f} s. The watch is not affected"
        if not clock.trusted and self._gnss_at == -math.inf and _NTP_SYNCHRONISED.exists():
            clock.offset_s, clock.trusted = round(system_offset_s), True
        findings = [Finding("agent.clock", "caution", text, subject=k, hold_s=600) for k, text in self._notices.items()]
        self._notices.clear()
        if not clock.trusted and now - self._started_at > TRUST_WITHIN_S:
            text = "No believable date has come from GNSS or a base station: the times in the log may be wrong"
            findings.append(Finding("agent.clock", "caution", text))
        return findings

    def _step(self, utc: float, now: float) -> None:
        step_s = utc - self.clock.utc(now)
        if self._saved is not None and self._saved.utc_trusted:
            # The power was off for longer than the system clock knew, so all that was restored is that much older.
            unseen_s = max(0, math.floor((utc - self._saved.utc) - (now - self._saved.now)))
            self._base, self._started_at, now = self._base + unseen_s, self._started_at + unseen_s, now + unseen_s
            self.clock.system_offset_s -= unseen_s
        self.clock.offset_s = round(utc - now)
        if abs(step_s) > _NOTABLE_S:
            self._notices["corrected"] = f"The time is corrected by {step_s:+,.0f} s, to {iso_time(utc)}"
