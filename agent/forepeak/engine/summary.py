"""What goes into the periodic summary, gathered as the period passes."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import msgspec

from forepeak.api.findings import Alert
from forepeak.api.geometry import range_bearing
from forepeak.api.vessel import Vessel, ship_category

TRACK_POINTS = 6
MAX_MET = 20_000
MAX_OPEN_ALERTS = 20
_UNDER_WAY_KN = 0.5  # Below this the steps between fixes are noise, and would add up to miles at a berth.


class Period(msgspec.Struct):
    """It is saved with the engine's state, so that a restart loses none of the hour."""

    start: float
    length_s: float
    track: list[tuple[float, float, float]] = []
    distance_nm: float = 0.0
    coverage_s: float = 0.0
    met: dict[int, int | None] = {}
    raised: dict[str, int] = {}
    reports: int = 0
    dropped: dict[str, int] = {}

    def sail(self, before: Vessel | None, after: Vessel) -> None:
        if before is not None and after.first_time == before.first_time and (after.sog_kn or 0) > _UNDER_WAY_KN:
            self.distance_nm += range_bearing(before.lat, before.lon, after.lat, after.lon)[0]
        if not self.track or after.fix_time - self.track[-1][0] >= self.length_s / TRACK_POINTS:
            self.track.append((after.fix_time, round(after.lat, 4), round(after.lon, 4)))

    def meet(self, vessels: Iterable[Vessel]) -> None:
        if len(self.met) < MAX_MET:
            self.met.update({vessel.mmsi: vessel.particulars.ship_type for vessel in vessels if vessel.is_ship})

    def summary(self, own_ship: Vessel | None, alerts: list[Alert], now: float) -> dict[str, Any]:
        position = own_ship and {
            "lat": round(own_ship.lat, 5),
            "lon": round(own_ship.lon, 5),
            "sog_kn": own_ship.sog_kn and round(own_ship.sog_kn, 1),
            "cog_deg": own_ship.cog_deg and round(own_ship.cog_deg),
        }
        return {
            "period_s": round(now - self.start),
            "position": position,
            "track": [[round(now - time), lat, lon] for time, lat, lon in self.track],
            "distance_nm": round(self.distance_nm, 2),
            "coverage_h": round(self.coverage_s / 3600, 3),
            "vessels": dict(Counter(map(ship_category, self.met.values()))),
            "alerts": {"raised": self.raised, "open": [_brief(alert) for alert in alerts[:MAX_OPEN_ALERTS]]},
        }


def _brief(alert: Alert) -> dict[str, Any]:
    return {
        "alert": alert.number,
        "kind": alert.finding.kind,
        "priority": alert.priority,
        "mmsi": alert.finding.mmsi or None,
        "text": alert.finding.text,
        "since": alert.since,
        "acknowledged": alert.acknowledged,
    }
