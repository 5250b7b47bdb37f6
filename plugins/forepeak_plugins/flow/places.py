"""Where vessels are counted. Positions on a place's own flat chart are complex: metres east, and north times j."""

import cmath
import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from forepeak import KNOT, NM, Picture, Vessel, moved, offset_m
from forepeak_plugins.flow.settings import Point

Passage = tuple[Vessel, str | None]
"""A vessel near a place, and her direction if she is to be counted now."""

_DIRECTIONS = ("northbound", "eastbound", "southbound", "westbound")
_LEAST_WAY_KN = 0.5
_APPROACH_M = 5 * NM
_NEAR_M = 2 * NM
_HEARD_NEAR_S = 86_400
_LINE_WIDTH_M = 25  # Either side. A moored vessel's position wanders by less, and so never crosses.
_LONGEST_GAP_S = 1800
_FASTEST_MS = 100 * KNOT


def _direction(course_deg: float) -> str:
    return _DIRECTIONS[round(course_deg / 90) % 4]


def _way(vessel: Vessel) -> str:
    if vessel.sog_kn is not None and vessel.sog_kn < _LEAST_WAY_KN:
        return "stopped"
    return "unknown" if vessel.cog_deg is None else _direction(vessel.cog_deg)


def _within(lat: float, lon: float, reach_m: float, vessels: Iterable[Vessel]) -> Iterator[tuple[Vessel, complex]]:
    reach_deg = 1.01 * reach_m / NM / 60
    for vessel in vessels:
        if abs(vessel.lat - lat) <= reach_deg:
            at = complex(*offset_m(lat, lon, vessel.lat, vessel.lon))
            if abs(at) <= reach_m:
                yield vessel, at


def _x_crossing(start: complex, end: complex) -> float | None:
    """Where a segment crosses the real axis."""
    if (start.imag > 0) == (end.imag > 0):
        return None
    return start.real + (end.real - start.real) * start.imag / (start.imag - end.imag)


class Around:
    def __init__(self, radius_nm: float) -> None:
        self._radius_m = radius_nm * NM

    def in_range(self, picture: Picture) -> bool:
        return picture.own_ship is not None

    def passages(self, picture: Picture, vessels: Iterable[Vessel]) -> Iterator[Passage]:
        if own_ship := picture.own_ship:
            for vessel, _ in _within(own_ship.lat, own_ship.lon, self._radius_m, vessels):
                yield vessel, _way(vessel)


class _Charted:
    """A place that stays where it is."""

    def __init__(self, points: Sequence[Point], range_nm: float) -> None:
        centre = sum(complex(*offset_m(*points[0], *point)) for point in points) / len(points)
        self._centre = moved(*points[0], centre.real, centre.imag)
        self._points = [complex(*offset_m(*self._centre, *point)) for point in points]
        self._radius_m = max(map(abs, self._points))
        self._range_m = range_nm * NM
        self._aboard = False
        self._heard_near_at = -math.inf

    def in_range(self, picture: Picture) -> bool:
        """A station ashore may not know its own position. It shows its range by hearing vessels at the place."""
        if own_ship := picture.own_ship:
            self._aboard = True
            antenna = complex(*offset_m(*self._centre, own_ship.lat, own_ship.lon))
            return all(abs(point - antenna) <= self._range_m for point in self._points)
        return not self._aboard and picture.now - self._heard_near_at <= _HEARD_NEAR_S

    def _approaching(self, vessels: Iterable[Vessel]) -> Iterator[tuple[Vessel, complex]]:
        for vessel, at in _within(*self._centre, self._radius_m + _APPROACH_M, vessels):
            if abs(at) <= self._radius_m + _NEAR_M:
                self._heard_near_at = max(self._heard_near_at, vessel.fix_time)
            yield vessel, at


class Zone(_Charted):
    def passages(self, picture: Picture, vessels: Iterable[Vessel]) -> Iterator[Passage]:
        for vessel, at in self._approaching(vessels):
            yield vessel, _way(vessel) if abs(at) <= self._radius_m and self._holds(at) else None

    def _holds(self, at: complex) -> bool:
        corners = [corner - at for corner in (*self._points, self._points[0])]
        return sum((_x_crossing(*edge) or 0) > 0 for edge in pairwise(corners)) % 2 == 1


class Gate(_Charted):
    def __init__(self, points: Sequence[Point], range_nm: float) -> None:
        super().__init__(points, range_nm)
        self._along = self._points[1] / abs(self._points[1])
        self._last: dict[int, tuple[float, bool, complex, float | None]] = {}
        """Each vessel's time, side when last clear of the line, position, and where she last crossed the line."""
        self._tidied_at = -math.inf

    def passages(self, picture: Picture, vessels: Iterable[Vessel]) -> Iterator[Passage]:
        if picture.now - self._tidied_at > _LONGEST_GAP_S:
            self._tidied_at = picture.now
            self._last = {mmsi: last for mmsi, last in self._last.items() if picture.now - last[0] <= _LONGEST_GAP_S}
        for vessel, at in self._approaching(vessels):
            yield vessel, self._crossing(vessel, at / self._along)

    def _crossing(self, vessel: Vessel, at: complex) -> str | None:
        """The gate lies along the real axis here. A crossing counts once she is clear of it on the other side."""
        time, side, before, crossed_m = self._last.get(vessel.mmsi, (-math.inf, False, at, None))
        elapsed_s, is_left = vessel.fix_time - time, at.imag > 0
        if elapsed_s > _LONGEST_GAP_S or abs(at - before) > _FASTEST_MS * (elapsed_s + 5):
            if abs(at.imag) > _LINE_WIDTH_M:
                self._last[vessel.mmsi] = vessel.fix_time, is_left, at, None
            else:
                self._last.pop(vessel.mmsi, None)
            return None
        if (crossing_m := _x_crossing(before, at)) is not None:
            crossed_m = crossing_m
        changed_side = is_left != side and abs(at.imag) > _LINE_WIDTH_M
        self._last[vessel.mmsi] = vessel.fix_time, is_left if changed_side else side, at, crossed_m
        if not changed_side or crossed_m is None or abs(crossed_m) > self._radius_m:
            return None
        return _direction(90 - math.degrees(cmath.phase(self._along * (1j if is_left else -1j))))


Place = Around | Gate | Zone
