"""Where vessels lie still: berths, anchorages and locks. Stopping and turning are no news near them."""

import math

MAX_PLACES = 10_000
_CELLS_PER_DEGREE = 100  # About a kilometre.
_ROW = 360 * _CELLS_PER_DEGREE
_SEVERAL = -1


class Berths:
    """The place that has gone longest unused gives way when it is full."""

    def __init__(self, places: dict[int, int] | None = None) -> None:
        self.places = places or {}
        """For each cell, the one MMSI that has lain there, or _SEVERAL."""

    def mark(self, lat: float, lon: float, mmsi: int) -> None:
        cell = _cell(lat * _CELLS_PER_DEGREE, lon * _CELLS_PER_DEGREE)
        self.places[cell] = mmsi if self.places.pop(cell, mmsi) == mmsi else _SEVERAL
        if len(self.places) > MAX_PLACES:
            del self.places[next(iter(self.places))]

    def near(self, lat: float, lon: float, mmsi: int) -> tuple[bool, bool]:
        """Whether other vessels have lain in the four nearest cells, and whether this one alone has in any."""
        cell, get = _cell(lat * _CELLS_PER_DEGREE - 0.5, lon * _CELLS_PER_DEGREE - 0.5), self.places.get
        found = {get(cell), get(cell + 1), get(cell + _ROW), get(cell + _ROW + 1), None}
        itself = mmsi in found
        return len(found) > 1 + itself, itself


def _cell(north: float, east: float) -> int:
    return math.floor(north) * _ROW + math.floor(east)
