"""A Mercator chart whose points are complex numbers, north + east * j.

The projection keeps angles, so the phase of a step is its course, and dividing one step by another turns it into
that one's frame: ahead + starboard * j. The unit is a metre at the equator.
"""

import math
from types import ModuleType
from typing import Any

_RADIUS_M, _ECCENTRICITY_SQUARED = 6_378_137.0, 0.00669438  # WGS 84
_MAX_SIN_LAT = 0.999999  # The poles are infinitely far up the chart.
WIDTH = math.tau * _RADIUS_M


def plot(lat: float, lon: float) -> tuple[complex, float]:
    """A position on the chart, and the metres in one chart unit there."""
    sin = min(max(math.sin(math.radians(lat)), -_MAX_SIN_LAT), _MAX_SIN_LAT)
    point = complex(math.atanh(sin) - _ECCENTRICITY_SQUARED * sin, math.radians(lon)) * _RADIUS_M
    return point, math.sqrt((1 - sin * sin) / (1 - _ECCENTRICITY_SQUARED * sin * sin))


def lat_lon(point: Any, maths: ModuleType = math) -> tuple[Any, Any]:
    """The inverse of `plot`, in `math` for a point or in `numpy` for an array of them."""
    north = point.real / _RADIUS_M
    sin = maths.tanh(north)
    for _ in range(3):
        sin = maths.tanh(north + _ECCENTRICITY_SQUARED * sin)
    return maths.degrees(maths.asin(sin)), (maths.degrees(point.imag / _RADIUS_M) + 180) % 360 - 180
