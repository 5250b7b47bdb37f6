"""How long a station may be silent before it leaves the picture."""

from forepeak.api.vessel import Vessel

SHORTEST_S = 60.0
_CLASS_A_UNDER_WAY_S = 360.0
_CLASS_B_UNDER_WAY_S = 480.0  # It sends at 2 W, at most every 30 s, and gives way to class A.
_EVERY_THREE_MINUTES_S = 1080.0  # Six missed reports.


def lost_after_s(vessel: Vessel) -> float:
    if vessel.station == "aircraft":
        return SHORTEST_S
    if vessel.coarse or vessel.sog_kn is None or vessel.sog_kn <= 3:
        return _EVERY_THREE_MINUTES_S
    return _CLASS_A_UNDER_WAY_S if vessel.station == "class_a" else _CLASS_B_UNDER_WAY_S
