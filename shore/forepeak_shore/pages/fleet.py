"""What the fleet page shows."""

import math
from collections import Counter
from collections.abc import Callable
from typing import Any, Literal

from forepeak_shore.batch import DAY_S
from forepeak_shore.pages.charts import Axis, Chart, Mark
from forepeak_shore.pages.wording import CONDITIONS, moment, plural
from forepeak_shore.store import reading
from forepeak_shore.store.database import Database
from forepeak_shore.store.reading import RECENT_DAYS, Passage, Ship

Order = Literal["attention", "name", "contact", "safety", "passes", "data"]

ROWS = 50
HIGHEST_RATES = 4
_NO_PASSAGE = Passage()
_RANKS = {condition: rank for rank, condition in enumerate(CONDITIONS)}


def overview(database: Database, now: float, show: str, search: str, order: Order, page: int) -> dict[str, Any]:
    ships, passages = reading.fleet(database, now), reading.passages(database, "ship_id", now)
    chosen = [ship for ship in ships if show in ("", ship.condition) and _matches(ship, search)]
    chosen.sort(key=lambda ship: ship.name.casefold())
    chosen.sort(key=_sort_key(order, passages))
    pages = max(math.ceil(len(chosen) / ROWS), 1)
    page = min(page, pages)
    by_rate = sorted(ships, key=_sort_key("passes", passages))[:HIGHEST_RATES]
    by_day = reading.passages(database, "day", now)
    return {
        "counts": Counter(ship.condition for ship in ships),
        "rows": [(ship, passages.get(ship.id, _NO_PASSAGE)) for ship in chosen[(page - 1) * ROWS : page * ROWS]],
        "chosen": len(chosen),
        "page": page,
        "pages": pages,
        "map": {"ships": [map_mark(ship) for ship in reversed(chosen) if ship.glance.fix]},
        "total": Passage(sum(day.watched_nm for day in by_day.values()), sum(d.close_passes for d in by_day.values())),
        "trend": _trend(by_day, int(now // DAY_S)),
        "highest": [(ship, passages[ship.id]) for ship in by_rate if passages.get(ship.id, _NO_PASSAGE).per_1000_nm],
        "used_bytes": sum(ship.glance.used_bytes or 0 for ship in ships),
    }


def map_mark(ship: Ship) -> dict[str, Any]:
    fix = ship.glance.fix
    assert fix
    return {
        "lat": fix.lat,
        "lon": fix.lon,
        "course": fix.cog_deg if (fix.sog_kn or 0) >= 0.5 else None,
        "look": "alarm" if _has_alarm(ship) else ship.condition,
        "label": ship.name,
        "note": "Alarm open" if _has_alarm(ship) else CONDITIONS[ship.condition],
        "link": f"/ships/{ship.id}",
    }


def _has_alarm(ship: Ship) -> bool:
    """A dead AIS is an alarm aboard too, but ashore it has a condition of its own."""
    pressing = (alert for alert in ship.glance.open_alerts if alert.priority in ("alarm", "emergency"))
    return ship.condition != "revoked" and any(not alert.is_blinding for alert in pressing)


def _matches(ship: Ship, search: str) -> bool:
    return (
        not search
        or search.casefold() in f"{ship.name} {ship.glance.vessel_name or ''} {ship.glance.mmsi or ''}".casefold()
    )


def _sort_key(order: Order, passages: dict[int, Passage]) -> Callable[[Ship], float]:
    """The worst first."""
    keys: dict[Order, Callable[[Ship], float]] = {
        "attention": lambda ship: _RANKS[ship.condition] - len(_RANKS) * _has_alarm(ship),
        "name": lambda ship: 0,
        "contact": lambda ship: ship.glance.contact_at or 0,
        "safety": lambda ship: -(ship.glance.safety_level or 0),
        "passes": lambda ship: -(passages.get(ship.id, _NO_PASSAGE).per_1000_nm or 0),
        "data": lambda ship: -(ship.glance.used_bytes or 0),
    }
    return keys[order]


def _trend(by_day: dict[int, Passage], today: int) -> Chart:
    bars = [
        Mark(
            (day + 0.1) * DAY_S,
            (day + 0.9) * DAY_S,
            f"{moment(day * DAY_S, '%d %b')}: {plural(passes, 'close pass', 'close passes')} in {miles:,.0f} NM",
            value=rate,
        )
        for day, (miles, passes) in by_day.items()
        if (rate := by_day[day].per_1000_nm) is not None
    ]
    return Chart(Axis((today + 1 - RECENT_DAYS) * DAY_S, (today + 1) * DAY_S), bars)
