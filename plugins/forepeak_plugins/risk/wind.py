"""The true wind, from the sentences MWV and MWD."""

import math
from collections.abc import Sequence

from forepeak import KNOT, Sentence

FORMATTERS = ("MWV", "MWD")
MEAN_S, LASTS_S = 120.0, 300.0
MAX_WIND_KN = 150.0

_FROM_KN = {"light": 0, "strong": 22, "gale": 34, "storm": 48}  # Beaufort 6, 8 and 10.
_EASING_KN = 2  # A wind that hovers about a limit keeps the stronger word.
_KNOTS_PER_UNIT = {"N": 1.0, "M": 1 / KNOT, "K": 1 / 1.852, "S": 0.869}


class Wind:
    """Follows the mean wind, since Beaufort's scale ignores gusts."""

    def __init__(self) -> None:
        self._mean_kn = 0.0
        self._heard_at = -math.inf
        self._word = "light"

    def hear(self, sentences: Sequence[Sentence], now: float, sog_kn: float | None) -> None:
        speeds_kn = (true_wind_kn(sentence, sog_kn) for sentence in reversed(sentences))
        speed_kn = next((speed for speed in speeds_kn if speed is not None), None)
        if speed_kn is None:
            return
        share = 1.0 if self.word(now) is None else -math.expm1((self._heard_at - now) / MEAN_S)
        self._mean_kn += share * (speed_kn - self._mean_kn)
        self._heard_at = now
        if not _FROM_KN[self._word] - _EASING_KN <= self._mean_kn < _FROM_KN[self._word]:
            self._word = [word for word, least_kn in _FROM_KN.items() if self._mean_kn >= least_kn][-1]

    def word(self, now: float) -> str | None:
        """None once the instrument has been silent for a while."""
        return self._word if now - self._heard_at <= LASTS_S else None


def true_wind_kn(sentence: Sentence, sog_kn: float | None) -> float | None:
    """None for an invalid reading, and for an apparent wind while own speed is unknown."""
    try:
        match sentence.formatter, sentence.fields:
            case "MWD", (_, _, _, _, knots, "N", *_) if knots:
                speed_kn = _speed_kn(knots, "N")
            case "MWD", (_, _, _, _, _, _, metres_a_second, "M", *_):
                speed_kn = _speed_kn(metres_a_second, "M")
            case "MWV", (_, "T", speed, unit, "A", *_):
                speed_kn = _speed_kn(speed, unit)
            case "MWV", (angle_deg, "R", speed, unit, "A", *_) if sog_kn is not None:
                apparent_kn, angle = _speed_kn(speed, unit), math.radians(float(angle_deg))
                speed_kn = math.hypot(apparent_kn * math.cos(angle) - sog_kn, apparent_kn * math.sin(angle))
            case _:
                return None
    except (KeyError, ValueError):
        return None
    return speed_kn if speed_kn <= MAX_WIND_KN else None


def _speed_kn(speed: str, unit: str) -> float:
    if float(speed) < 0:
        raise ValueError(speed)
    return float(speed) * _KNOTS_PER_UNIT[unit]
