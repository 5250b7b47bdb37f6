"""Lane memory: the trails of earlier vessels, and a way to find those that went where a vessel is going now.

Whole trails are kept, not averages per cell, since an average loses which branch leads where and who stops.
"""

import cmath
import math
from array import array
from typing import NamedTuple

import msgspec

POINT_S = 30.0
"""The time between the points of a trail."""
GUIDES = 5
MAX_POINTS = 480_000
"""4,000 vessel-hours."""
MAX_TRAILS = 3_200
MAX_AGE_S = 90 * 86_400
CELL = 800.0
"""In chart units: 800 m at the equator and 400 m at 60 degrees."""

_INDEX_BITS = 12
_TRAIL_POINTS, _TRAIL_NUMBERS = 1 << _INDEX_BITS, 1 << (32 - _INDEX_BITS)
_BUCKETS, _WAYS = 100_003, 6
_NORTH_STRIDE, _EAST_STRIDE = 1_268, 4  # No two cells within 300 of each other share a bucket.
_QUARTER_TURN = math.pi / 2
_SLOWEST_STEP = 15.0  # Chart units between points; below it a course is noise.
_OWN_WAKE_POINTS = 30  # A vessel's latest quarter of an hour is no precedent for itself.
_FURTHEST_POINTS = 12.0
_ABEAM_M, _OFF_COURSE_RAD, _OFF_SPEED = 200.0, 0.3, 0.45  # Each of these costs a match as much as the others.
_WORST_MISMATCH = 20.0


class Trail:
    """One vessel's positions at even times, as offsets on the chart from its first."""

    __slots__ = ("bucket", "east", "heard_s", "mmsi", "north", "number", "origin")

    def __init__(self, number: int, mmsi: int, origin: complex, heard_s: float) -> None:
        self.number, self.mmsi, self.origin, self.heard_s = number, mmsi, origin, heard_s
        self.north, self.east = array("f"), array("f")
        self.bucket = -1

    def at(self, index: float) -> complex:
        """The offset at a fractional index. Beyond either end the vessel is taken to have held its course and speed."""
        north, east = self.north, self.east
        low = int(index)
        if low < 0:
            low = 0
        elif low > len(north) - 2:
            low = len(north) - 2
        first = complex(north[low], east[low])
        return first + (complex(north[low + 1], east[low + 1]) - first) * (index - low)


class Guide(NamedTuple):
    """An earlier passage through the place where a vessel is now."""

    trail: Trail
    index_abeam: float
    point: complex
    """Where it was then, as an offset on its trail."""
    step: complex
    """Its run in POINT_S there, on the chart."""


class SavedLanes(msgspec.Struct):
    clock_s: float
    last_number: int
    index: bytes
    trails: list[tuple[int, int, float, float, float, bytes, bytes]]


class Lanes:
    """The oldest trails give way when it is full."""

    def __init__(self) -> None:
        self.trails: dict[int, Trail] = {}
        self.points = 0
        self._clock_s = 0.0  # Time on watch, so that neither a wrong date nor an old recording ages the lanes.
        self._last_number = 0
        # A hash table of fixed size from cell and quadrant of course to the latest trails there. Entries that
        # collide or outlive their trail do no harm, as each is measured against the vessel before it is used.
        self._index = array("I", [0]) * (_BUCKETS * _WAYS)

    def extend(self, trail: Trail | None, mmsi: int, point: complex) -> Trail:
        """Add the next point to a vessel's trail, and return the trail to add the one after to."""
        if trail is None or len(trail.north) == _TRAIL_POINTS or trail.number not in self.trails:
            self._last_number = self._last_number % (_TRAIL_NUMBERS - 1) + 1
            trail = self.trails[self._last_number] = Trail(self._last_number, mmsi, point, self._clock_s)
        offset = point - trail.origin
        if trail.north:
            step = offset - complex(trail.north[-1], trail.east[-1])
            if abs(step) > _SLOWEST_STEP:
                self._enter(trail, point - step / 2, step)
        trail.north.append(offset.real)
        trail.east.append(offset.imag)
        trail.heard_s = self._clock_s
        self.points += 1
        while self.points > MAX_POINTS or len(self.trails) > MAX_TRAILS:
            self._forget(next(iter(self.trails)))
        return trail

    def age(self, seconds: float) -> None:
        self._clock_s += seconds
        while self.trails and (oldest := next(iter(self.trails.values()))).heard_s < self._clock_s - MAX_AGE_S:
            self._forget(oldest.number)

    def guides(self, point: complex, step: complex, scale_m: float, mmsi: int, wake: Trail | None) -> list[Guide]:
        """The earlier passages most like that of a vessel which runs `step` in POINT_S, the likest first."""
        ranked = []
        for number, index in self._near(point, step).items():
            trail = self.trails.get(number)
            if trail is None or index >= len(trail.north) - (_OWN_WAKE_POINTS if trail is wake else 1):
                continue
            north, east = trail.north, trail.east
            start = complex(north[index], east[index])
            its_step = complex(north[index + 1], east[index + 1]) - start
            if not its_step:
                continue
            away = (point - trail.origin - start) / its_step
            ahead = len(north) - index - away.real
            if ahead < 0 or abs(away.real) > 2 * _FURTHEST_POINTS:
                continue
            unlike = cmath.log(its_step / step)
            mismatch = (
                (away.imag * abs(its_step) * scale_m / _ABEAM_M) ** 2
                + (unlike.imag / _OFF_COURSE_RAD) ** 2
                + (unlike.real / _OFF_SPEED) ** 2
                + 10 / (ahead + 2)  # A trail that ends here says little about what comes next.
                - (trail.mmsi == mmsi)
            )
            if mismatch < _WORST_MISMATCH:
                ranked.append((mismatch, number, index + _limited(away.real)))
        ranked.sort()
        return [_abeam(self.trails[number], index, point) for _, number, index in ranked[:GUIDES]]

    def saved(self) -> SavedLanes:
        trails = [
            (t.number, t.mmsi, t.origin.real, t.origin.imag, t.heard_s, t.north.tobytes(), t.east.tobytes())
            for t in self.trails.values()
        ]
        return SavedLanes(self._clock_s, self._last_number, self._index.tobytes(), trails)

    @classmethod
    def restored(cls, saved: SavedLanes) -> "Lanes":
        lanes = cls()
        lanes._clock_s, lanes._last_number, lanes._index = saved.clock_s, saved.last_number, array("I", saved.index)
        for number, mmsi, origin_north, origin_east, heard_s, north, east in saved.trails:
            trail = lanes.trails[number] = Trail(number, mmsi, complex(origin_north, origin_east), heard_s)
            trail.north, trail.east = array("f", north), array("f", east)
            lanes.points += len(trail.north)
        if len(lanes._index) != _BUCKETS * _WAYS or any(len(t.north) != len(t.east) for t in lanes.trails.values()):
            raise ValueError("the saved lanes are damaged")
        return lanes

    def _forget(self, number: int) -> None:
        self.points -= len(self.trails.pop(number).north)

    def _enter(self, trail: Trail, point: complex, step: complex) -> None:
        cell = math.floor(point.real / CELL) * _NORTH_STRIDE + math.floor(point.imag / CELL) * _EAST_STRIDE
        bucket = (cell + math.floor(cmath.phase(step) / _QUARTER_TURN) % 4) % _BUCKETS * _WAYS
        if bucket != trail.bucket:
            trail.bucket = bucket
            self._index[bucket + 1 : bucket + _WAYS] = self._index[bucket : bucket + _WAYS - 1]
            self._index[bucket] = trail.number << _INDEX_BITS | len(trail.north) - 1

    def _near(self, point: complex, step: complex) -> dict[int, int]:
        """Trail numbers and indices from the four nearest cells and two nearest quadrants. The nearest cell wins."""
        north, next_north = _two_nearest(point.real / CELL)
        east, next_east = _two_nearest(point.imag / CELL)
        quadrant, next_quadrant = _two_nearest(cmath.phase(step) / _QUARTER_TURN)
        found, index = {}, self._index
        for row, column in (next_north, next_east), (next_north, east), (north, next_east), (north, east):
            cell = row * _NORTH_STRIDE + column * _EAST_STRIDE
            for course in next_quadrant % 4, quadrant % 4:
                bucket = (cell + course) % _BUCKETS * _WAYS
                if index[bucket]:
                    for entry in reversed(index[bucket : bucket + _WAYS]):
                        found[entry >> _INDEX_BITS] = entry & _TRAIL_POINTS - 1
        return found


def _two_nearest(coordinate: float) -> tuple[int, int]:
    cell = math.floor(coordinate)
    return cell, cell + 1 if coordinate - cell > 0.5 else cell - 1


def _limited(points: float) -> float:
    return (
        _FURTHEST_POINTS if points > _FURTHEST_POINTS else -_FURTHEST_POINTS if points < -_FURTHEST_POINTS else points
    )


def _abeam(trail: Trail, index: float, point: complex) -> Guide:
    """Slide along a trail, from a first guess, to where it passes a point."""
    behind, ahead = trail.at(index - 1), trail.at(index + 1)
    step = (ahead - behind) / 2
    if abs(step) > _SLOWEST_STEP:
        index += _limited(((point - trail.origin - behind - step) / step).real)
    return Guide(trail, index, trail.at(index), (trail.at(index + 1) - trail.at(index - 1)) / 2)
