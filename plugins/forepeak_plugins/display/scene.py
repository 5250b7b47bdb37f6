"""A view as the named JSON parts that the page draws. A part is encoded only when it has changed."""

from collections.abc import Callable, Iterable
from operator import is_
from typing import Any, NamedTuple

import msgspec
import numpy as np

from forepeak import Alert, Record, Vessel, View, offsets_m, ship_category

MOST_TARGETS = 2000
"""The nearest are shown, and beyond them any with an alert or a CPA."""
SITUATION_FACTS = ("anchor", "cpa", "flow", "lanes", "profile", "risk", "zones")
VESSEL_FACTS = ("prediction", "risk", "tonnage")
_EVENT_KEYS = ("time", "alert", "event", "priority", "text", "reason")


def _plain(value: Any) -> Any:
    """Plugins put what they like into facts and evidence, and none of it may blank the display."""
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)


encode = msgspec.json.Encoder(enc_hook=_plain).encode


class _Part(NamedTuple):
    source: Any
    frame: int
    json: msgspec.Raw


class Scene:
    """Each part remembers the frame in which it last changed, so a client gets only what it lacks."""

    def __init__(self, first_frame: int) -> None:
        self.frame = self._first_frame = first_frame
        self._parts: dict[str, _Part] = {}

    def update(self, view: View, events: Iterable[Record]) -> None:
        frame, parts = self.frame + 1, {}

        def put(name: str, source: tuple[Any, ...], describe: Callable[..., Any] = lambda value: value) -> None:
            old = self._parts.get(name)
            unchanged = old and all(map(is_, old.source, source))
            parts[name] = old if old and unchanged else _Part(source, frame, msgspec.Raw(encode(describe(*source))))

        shown = _shown(view)
        predictions, risks, tonnages = (view.facts.get(name, {}) for name in VESSEL_FACTS)
        for target in shown:
            mmsi = target.mmsi
            put(str(mmsi), (target, predictions.get(mmsi), risks.get(mmsi), tonnages.get(mmsi)), _vessel)
        for name in SITUATION_FACTS:
            put(name, (view.facts.get(name, {}).get(None),))
        put("watch", (_watch(view, shown, events),))
        self.frame, self._parts = frame, parts

    def since(self, frame: int) -> bytes:
        """What changed after a frame. For a frame that this scene never gave, that is everything."""
        if not self._first_frame <= frame <= self.frame:
            frame = self._first_frame
        parts = {name: part.json for name, part in self._parts.items() if part.frame > frame}
        return encode({"frame": self.frame, "parts": parts})


def _shown(view: View) -> list[Vessel]:
    targets = view.targets
    if len(targets) <= MOST_TARGETS:
        return targets
    lat, lon = np.array([target.lat for target in targets]), np.array([target.lon for target in targets])
    own = view.own_ship
    centre = (own.lat, own.lon) if own else (float(np.median(lat)), float(np.median(lon)))
    range_m = np.hypot(*offsets_m(*centre, lat, lon))
    flagged = {alert.finding.mmsi for alert in view.alerts} | set(view.facts.get("cpa", {}).get(None) or ())
    range_m[[target.mmsi in flagged for target in targets]] = -1
    return [targets[row] for row in np.argpartition(range_m, MOST_TARGETS)[:MOST_TARGETS].tolist()]


def _vessel(vessel: Vessel, prediction: Any = None, risk: Any = None, tonnage: Any = None) -> dict[str, Any]:
    described = msgspec.structs.asdict(vessel)
    del described["packed_trail"]
    return described | {
        "label": vessel.label,
        "category": ship_category(vessel.particulars.ship_type),
        "trail": [(round(lat, 5), round(lon, 5)) for _, lat, lon in vessel.trail()],
        "prediction": prediction,
        "risk": risk,
        "tonnage": tonnage,
    }


def _alert(alert: Alert) -> dict[str, Any]:
    finding = alert.finding
    return {
        "number": alert.number,
        "kind": finding.kind,
        "priority": alert.priority,
        "mmsi": finding.mmsi,
        "text": finding.text,
        "evidence": finding.evidence,
        "since": alert.since,
        "acknowledged": alert.acknowledged,
        "unconfirmed": alert.unconfirmed,
    }


def _watch(view: View, shown: list[Vessel], events: Iterable[Record]) -> dict[str, Any]:
    """All that is small or changes in every frame."""
    described = msgspec.structs.asdict(view)
    del described["facts"]
    return described | {
        "own_ship": view.own_ship and _vessel(view.own_ship),
        "targets": [target.mmsi for target in shown],
        "target_count": len(view.targets),
        "alerts": [_alert(alert) for alert in view.alerts],
        "events": [{key: event.get(key) for key in _EVENT_KEYS} for event in events],
    }
