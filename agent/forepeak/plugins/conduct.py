"""A plugin's record: how long it takes, how it has failed, and when it may try again."""

import logging
import math
from typing import Any, Literal

from forepeak.api.bridge import PluginHealth
from forepeak.api.findings import Finding
from forepeak.plugins.guard import Misconduct, describe
from forepeak.plugins.registry import Registered

STRIKES = 5
"""Failures after which an outsider's analyser is quarantined. Built-ins and outputs are tried for ever."""
LONGEST_BACKOFF_S = 60.0
FORGIVEN_AFTER_S = 600.0

_log = logging.getLogger("forepeak")


class Conduct:
    def __init__(self, entry: Registered[Any], role: Literal["input", "analyser", "output"]) -> None:
        self.entry, self.role = entry, role
        self.retry_at = -math.inf
        self.failing = False
        self.last_error: str | None = None
        self._strikes, self._failed_at = 0, -math.inf
        self._runs, self._total_s, self._worst_s = 0, 0.0, 0.0

    @property
    def quarantined(self) -> bool:
        return self.retry_at == math.inf

    def ran(self, seconds: float) -> None:
        self.failing = False
        self._runs += 1
        self._total_s += seconds
        if seconds > self._worst_s:
            self._worst_s = seconds

    def failed(self, fault: BaseException, now: float) -> None:
        self._strikes = 1 + (self._strikes if now - self._failed_at < FORGIVEN_AFTER_S else 0)
        self.failing, self.last_error, self._failed_at = True, describe(fault), now
        if self._strikes == 1:
            _log.error("%s %s failed: %s", self.role, self.entry.name, self.last_error, exc_info=fault)
        struck_out = self._strikes >= STRIKES and self.role == "analyser" and not self.entry.source.built_in
        incurable = isinstance(fault, Misconduct) and fault.incurable
        backoff_s = min(2.0 ** min(self._strikes - 1, 10), LONGEST_BACKOFF_S)
        self.retry_at = math.inf if struck_out or incurable else now + backoff_s

    def health(self) -> PluginHealth:
        state: Any = "failing" if self.failing else "shadow" if self.entry.shadow else "running"
        return PluginHealth(
            self.entry.name,
            self.role,
            self.entry.source.version,
            "quarantined" if self.quarantined else state,
            self._runs,
            round(1000 * self._total_s / max(self._runs, 1), 3),
            round(1000 * self._worst_s, 3),
            self.last_error,
        )

    def finding(self) -> Finding:
        """The alert for a plugin that is failing."""
        outlook = "is quarantined until the next reload" if self.quarantined else "has failed, and will be tried again"
        return plugin_fault(self.entry.name, f"{outlook}: {self.last_error}", quiet=self.entry.shadow)


def plugin_fault(name: str, trouble: str, *, quiet: bool = False) -> Finding:
    priority: Any = "alarm" if name == "collision" else "caution" if quiet else "warning"
    return Finding("agent.plugin", priority, f"Plugin {name} {trouble}", None, {"plugin": name}, name, hold_s=30)
