"""The distinct vessels counted at one place in one period."""

from collections import Counter
from typing import Any

import msgspec

from forepeak import Vessel, ship_category

MAX_VESSELS = 20_000
LEAST_COVERAGE = 0.85
"""Below this share of a period, its count is unknown."""


class _Counted(msgspec.Struct, array_like=True, gc=False):
    directions: list[str]
    ship_type: int | None = None
    gt: float | None = None
    dwt: float | None = None


class Tally(msgspec.Struct):
    covered_s: float = 0.0
    vessels: dict[int, _Counted] = {}

    def note(self, vessel: Vessel, direction: str | None, tonnage: Any, turns_count: bool) -> None:
        """Without a direction this only brings her particulars up to date, as they often come after her crossing."""
        counted = self.vessels.get(vessel.mmsi)
        if counted is None:
            if direction is None or len(self.vessels) >= MAX_VESSELS:
                return
            counted = self.vessels[vessel.mmsi] = _Counted([direction])
        elif direction and direction not in counted.directions:
            if turns_count:
                counted.directions.append(direction)
            elif counted.directions[0] in ("stopped", "unknown") and direction != "unknown":
                counted.directions[0] = direction
        counted.ship_type = vessel.particulars.ship_type or counted.ship_type
        if tonnage:
            counted.gt, counted.dwt = tonnage.gt, tonnage.dwt

    def count(self, period_s: float) -> int | None:
        return len(self.vessels) if self.covered_s >= LEAST_COVERAGE * period_s and self.covered_s else None

    def report(self, period_s: float) -> dict[str, Any]:
        """All but `count` describe the vessels seen, however short the coverage."""
        vessels = self.vessels.values()
        return {
            "count": self.count(period_s),
            "seen": len(vessels),
            "coverage": round(min(self.covered_s / period_s, 1), 2) if period_s > 0 else 0,
            "gt": _total([vessel.gt for vessel in vessels]),
            "dwt": _total([vessel.dwt for vessel in vessels]),
            "without_gt": sum(vessel.gt is None for vessel in vessels),
            "by_direction": dict(Counter(way for vessel in vessels for way in vessel.directions)),
            "by_type": dict(Counter(ship_category(vessel.ship_type) for vessel in vessels)),
        }


def _total(tonnages: list[float | None]) -> int | None:
    """Unknown if vessels passed and none of them had a tonnage."""
    known = [tonnage for tonnage in tonnages if tonnage is not None]
    return round(sum(known)) if known or not tonnages else None
