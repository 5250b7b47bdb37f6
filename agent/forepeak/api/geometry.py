"""Distances and bearings that hold across 180 degrees and near the poles."""

from __future__ import annotations

import math
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

NM = 1852.0
"""Metres in a nautical mile."""
KNOT = NM / 3600
"""Metres a second in a knot."""

_RADIAN = math.pi / 180
_EQUATOR_RADIUS_M, _ECCENTRICITY_SQUARED = 6_378_137.0, 0.00669438  # WGS 84


def _radii_m(sin_lat: float) -> tuple[float, float]:
    """The earth's radius of curvature going east and going north."""
    flattening = 1 - _ECCENTRICITY_SQUARED * sin_lat * sin_lat
    east = _EQUATOR_RADIUS_M / math.sqrt(flattening)
    return east, east * (1 - _ECCENTRICITY_SQUARED) / flattening


def _project(maths: ModuleType, lat0: float, lon0: float, lat: Any, lon: Any) -> tuple[Any, Any]:
    """The azimuthal equidistant projection, in `math` for numbers or in `numpy` for arrays."""
    sin0, cos0 = math.sin(lat0 * _RADIAN), math.cos(lat0 * _RADIAN)
    lat, turn = lat * _RADIAN, (lon - lon0) * _RADIAN
    sin, cos = maths.sin(lat), maths.cos(lat)
    along = cos * maths.cos(turn)
    east, north = cos * maths.sin(turn), cos0 * sin - sin0 * along
    chord = maths.hypot(east, north) + 1e-30
    stretch = maths.atan2(chord, sin0 * sin + cos0 * along) / chord
    east_m, north_m = _radii_m(sin0)
    return east * stretch * east_m, north * stretch * north_m


def offset_m(lat0: float, lon0: float, lat: float, lon: float) -> tuple[float, float]:
    """Metres east and north from the first position to the second, true in range and bearing."""
    return _project(math, lat0, lon0, lat, lon)


def offsets_m(
    lat0: float, lon0: float, lat: NDArray[np.float64], lon: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """`offset_m` for many positions at once."""
    import numpy

    return _project(numpy, lat0, lon0, lat, lon)


def range_bearing(lat0: float, lon0: float, lat: float, lon: float) -> tuple[float, float]:
    """Nautical miles and degrees true from the first position to the second."""
    east, north = _project(math, lat0, lon0, lat, lon)
    return math.hypot(east, north) / NM, math.degrees(math.atan2(east, north)) % 360


def moved(lat: float, lon: float, east_m: float, north_m: float) -> tuple[float, float]:
    """The position at an offset: the inverse of `offset_m`."""
    sin0, cos0 = math.sin(lat * _RADIAN), math.cos(lat * _RADIAN)
    east_radius_m, north_radius_m = _radii_m(sin0)
    east, north = east_m / east_radius_m, north_m / north_radius_m
    arc = math.hypot(east, north) + 1e-30
    shrink, up = math.sin(arc) / arc, math.cos(arc)
    east, north = east * shrink, north * shrink
    along = cos0 * up - sin0 * north
    new_lat = math.atan2(sin0 * up + cos0 * north, math.hypot(east, along))
    return new_lat / _RADIAN, signed_deg(lon + math.atan2(east, along) / _RADIAN)


def velocity_ms(sog_kn: float, cog_deg: float) -> tuple[float, float]:
    """Metres a second east and north."""
    speed, course = sog_kn * KNOT, cog_deg * _RADIAN
    return speed * math.sin(course), speed * math.cos(course)


def signed_deg(angle_deg: float) -> float:
    """The same angle between -180 and 180."""
    return (angle_deg + 180) % 360 - 180
