"""What steady time means in UTC. The driver sets it; ages never depend on it."""

from dataclasses import dataclass

from forepeak.api.findings import iso_time


@dataclass(slots=True)
class Clock:
    offset_s: float = 0.0
    trusted: bool = True

    def utc(self, now: float) -> float:
        return now + self.offset_s

    def iso(self, now: float) -> str:
        return iso_time(now + self.offset_s)
