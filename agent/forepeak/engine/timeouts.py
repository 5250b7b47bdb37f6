"""How long a station may be silent before it leaves the picture."""

from forepeak.api.vessel import Vessel

SHORTEST_S = 60.0
_FAST_S = 360.0  # Class A above 14 kn sends every few seconds, and is miles from her last report by then.
_UNDER_WAY_S = 480.0
_SLOW_S = 600.0  # Three missed reports of a class B, or of a ship that still says "moored".
_STATIONARY_S = 1080.0  # Six missed reports. She stays a hazard where she lies.


def lost_after_s(vessel: Vessel) -> float:
    sog_kn = vessel.sog_kn or 0.0
    if vessel.station == "aircraft":
        return SHORTEST_S
    if vessel.coarse or sog_kn < 1:
        return _STATIONARY_S
    if sog_kn <= 3:
        return _SLOW_S
    return _FAST_S if vessel.station == "class_a" and sog_kn > 14 else _UNDER_WAY_S
