"""What steady time means in UTC. The driver sets it; ages never depend on it."""

from dataclasses import dataclass

from forepeak.api.findings import iso_time


@dataclass(slots=True)
class Clock:
    offset_s: float = 0.0
    trusted: bool = True
    system_offset_s: float = 0.0
    """The same for the computer's own clock, which tells after a restart how long the watch was down."""

    def utc(self, now: float) -> float:
        return now + self.offset_s

    def iso(self, now: float) -> str:
        return iso_time(now + self.offset_s)
