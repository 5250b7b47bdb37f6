"""Reads zones from GeoJSON (RFC 7946), and says which of them hold a position."""

import json
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from forepeak import InputError, Priority, moved

MOST_BYTES, MOST_ZONES = 10_000_000, 1000
CIRCLE_SIDES = 72

Point = Annotated[list[float], msgspec.Meta(min_length=2)]
Rings = Annotated[list[Annotated[list[Point], msgspec.Meta(min_length=3)]], msgspec.Meta(min_length=1)]
Positive = Annotated[float, msgspec.Meta(gt=0, le=1e6)]


class Rules(msgspec.Struct, frozen=True, omit_defaults=True):
    """A feature's properties. Drawing tools add their own, so others are let through."""

    name: str | int | None = None
    alert_on: Literal["entry", "exit", "both", "none"] | None = None
    speed_limit_kn: Positive | None = None
    applies_to: Literal["own_ship", "targets", "all"] = "own_ship"
    priority: Priority = "warning"
    radius_m: Positive | None = None


class Zone:
    def __init__(self, name: str, rules: Rules, polygons: list[Rings]) -> None:
        self.name, self.rules, self.polygons = name, rules, polygons
        alert_on = rules.alert_on or ("none" if rules.speed_limit_kn else "entry")
        self.on_entry, self.on_exit = alert_on in ("entry", "both"), alert_on in ("exit", "both")
        self.outlines = [[_unwrapped(ring) for ring in rings] for rings in polygons]


class Chart:
    """Every zone, behind bounding boxes so that a position far from all of them costs little."""

    def __init__(self, zones: list[Zone]) -> None:
        self._parts = [(zone, rings) for zone in zones for rings in zone.outlines]
        boxes = np.array([(*rings[0].min(axis=1), *rings[0].max(axis=1)) for _, rings in self._parts]).reshape(-1, 4)
        self._west, self._south, self._east, self._north = boxes.T

    def zones_at(self, lat: float, lon: float) -> set[Zone]:
        lons = self._west + (lon - self._west) % 360
        found = set()
        for row in ((self._south <= lat) & (lat <= self._north) & (lons <= self._east)).nonzero()[0].tolist():
            zone, (outline, *holes) = self._parts[row]
            if _encloses(outline, lat, lon) and not any(_encloses(hole, lat, lon) for hole in holes):
                found.add(zone)
        return found


def _encloses(ring: NDArray[np.float64], lat: float, lon: float) -> bool:
    """Whether a line due east crosses the ring an odd number of times."""
    x, y = ring
    lon = x.min() + (lon - x.min()) % 360
    edges = np.diff(y > lat).nonzero()[0]
    crossings = x[edges] + (lat - y[edges]) * (x[edges + 1] - x[edges]) / (y[edges + 1] - y[edges])
    return bool(np.count_nonzero(crossings > lon) % 2)


def _unwrapped(ring: list[Point]) -> NDArray[np.float64]:
    """Rows of longitudes and latitudes, closed, and running on past 180 degrees where the ring crosses it."""
    points = np.array([point[:2] for point in (*ring, ring[0])]).T
    _check_degrees(*np.abs(points).max(axis=1))
    steps = np.diff(points[0])
    crosses = (np.abs(steps) > 180) & (np.abs(steps) < 360)  # An edge from -180 to 180 goes right round.
    points[0, 1:] -= 360 * np.cumsum(np.sign(steps) * crosses)
    return points


def _check_degrees(lon: float, lat: float) -> None:
    if not (abs(lon) <= 360 and abs(lat) <= 90):
        raise ValueError("coordinates must be degrees of WGS 84, longitude first")


def _polygons(geometry: dict[str, Any], radius_m: float | None) -> list[Rings]:
    shape, coordinates = geometry.get("type"), geometry.get("coordinates")
    if shape in ("Polygon", "MultiPolygon"):
        return msgspec.convert([coordinates] if shape == "Polygon" else coordinates, list[Rings])
    if shape != "Point" or radius_m is None:
        raise ValueError(f"a zone is a Polygon, a MultiPolygon or a Point with the property radius_m, not a {shape}")
    lon, lat = msgspec.convert(coordinates, Point)[:2]
    _check_degrees(lon, lat)
    rim = radius_m * np.exp(2j * np.pi * np.linspace(0, 1, CIRCLE_SIDES + 1))
    return [[[[round(angle, 6) for angle in moved(lat, lon, at.real, at.imag)[::-1]] for at in rim.tolist()]]]


def _zone(feature: dict[str, Any], number: int) -> Zone:
    properties = msgspec.convert(feature.get("properties") or {}, dict[str, Any])
    given = {key.lower(): value for key, value in properties.items() if value not in (None, "")}
    for key in given.keys() - Rules.__struct_fields__:
        if meant := get_close_matches(key, Rules.__struct_fields__[1:], n=1, cutoff=0.8):
            raise ValueError(f"unknown property {key!r}: did you mean {meant[0]!r}?")
    rules = msgspec.convert(given, Rules, strict=False)
    geometry = msgspec.convert(feature.get("geometry", feature), dict[str, Any])
    return Zone(str(rules.name or f"Zone {number}"), rules, _polygons(geometry, rules.radius_m))


def read_zones(path: Path) -> list[Zone]:
    where = str(path)
    try:
        if path.stat().st_size > MOST_BYTES:
            raise ValueError(f"larger than {MOST_BYTES // 10**6} MB")
        document = msgspec.convert(json.loads(path.read_bytes()), dict[str, Any])
        features = msgspec.convert(document.get("features", [document]), list[dict[str, Any]])
        if len(features) > MOST_ZONES:
            raise ValueError(f"more than {MOST_ZONES} zones")
        zones = []
        for number, feature in enumerate(features, 1):
            where = f"{path}, feature {number}"
            zones.append(_zone(feature, number))
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"zones.file: {where}: {getattr(error, 'strerror', error)}") from error
    return zones


def as_geojson(zones: list[Zone]) -> dict[str, Any]:
    features = [
        {
            "type": "Feature",
            "properties": msgspec.to_builtins(zone.rules) | {"name": zone.name},
            "geometry": {"type": "MultiPolygon", "coordinates": zone.polygons},
        }
        for zone in zones
    ]
    return {"type": "FeatureCollection", "features": features}
