"""A rough look at every target at once, to find the few that are worth exact work."""

import numpy as np
from numpy.typing import NDArray

from forepeak import KNOT, Columns, Vessel, offsets_m
from forepeak_plugins.collision.approach import ASSUMED_LENGTH_M, CREEPING_KN, Body

_RADIAN = np.pi / 180


class Screen:
    """The targets on the plane of `approach`, each taken as a disc that holds her hull whichever way she lies."""

    def __init__(self, columns: Columns, own: Body, now: float) -> None:
        self._columns, self._own = columns, own
        lat, lon = own.vessel.lat, own.vessel.lon
        east_m, north_m = offsets_m(lat, lon, columns.lat, columns.lon)
        course = columns.cog_deg * _RADIAN - east_m * (np.tan(lat * _RADIAN) / 6.39e6)
        velocity = np.exp(course * 1j) * (columns.sog_kn * KNOT)
        self._moving = (columns.sog_kn >= CREEPING_KN) & (course == course)
        velocity = np.where(self._moving, velocity, 0)
        self._offset = east_m * 1j + north_m + velocity * (now - columns.fix_time) - own.place
        self._motion = velocity - (own.velocity + 1e-9)

    def _closest(self, horizon_s: float) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """When each is nearest within the horizon, and the least water that there could then be."""
        when_s = np.minimum(np.maximum(-(self._offset / self._motion).real, 0), horizon_s)
        hulls_m = np.fmax(self._columns.length_m, ASSUMED_LENGTH_M["class_a"]) + self._own.length_m
        return when_s, np.abs(self._offset + self._motion * when_s) - hulls_m

    def within(self, moving_m: float, stationary_m: float, horizon_s: float, most: int) -> list[Vessel]:
        """Those that may come inside a distance before the horizon; of too many, the soonest and closest."""
        when_s, water_m = self._closest(horizon_s)
        limit_m = np.where(self._moving, moving_m, stationary_m)
        rows = (water_m < limit_m).nonzero()[0]
        if len(rows) > most:
            rows = rows[np.argpartition((water_m / limit_m + when_s / horizon_s)[rows], most)[:most]]
        return [self._columns.vessels[row] for row in rows.tolist()]

    def nearest(self, horizon_s: float, most: int) -> list[Vessel]:
        """Those that will be nearest at some time before the horizon, nearest first."""
        rows = np.argsort(self._closest(horizon_s)[1])[:most]
        return [self._columns.vessels[row] for row in rows.tolist()]

    def around(self, range_m: float) -> list[tuple[Vessel, float]]:
        """Those within a range now, each with its range."""
        ranges_m = np.abs(self._offset)
        return [(self._columns.vessels[row], ranges_m.item(row)) for row in (ranges_m < range_m).nonzero()[0].tolist()]
