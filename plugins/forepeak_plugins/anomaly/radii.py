"""Keep the radii true in waters unlike those of training, by holding predictions against what then happened."""

import math
from typing import NamedTuple

from forepeak import KNOT
from forepeak_plugins.anomaly.features import HORIZONS_S
from forepeak_plugins.anomaly.paths import Path
from forepeak_plugins.anomaly.track import Track

COVERAGE = 0.9
UNDER_WAY_MS = 3 * KNOT
"""The radii are set on vessels faster than this."""

_GAIN, _TRAINING_WORTH, _MEMORY = 5.0, 40, 300  # The last two are counts of outcomes.
_FURTHEST = 2.0  # From the trained factors, either way.


class Trial(NamedTuple):
    """A prediction that waits for its outcome at the horizon with this index."""

    path: Path
    origin: complex
    factors: tuple[float, ...]
    horizon: int = 0


class Radii:
    """Each factor follows the COVERAGE quantile of the errors: a long step up at a miss, a short one down at a hit."""

    def __init__(self, trained: list[float]) -> None:
        self.factors = self._trained = tuple(trained)
        self._outcomes = [_TRAINING_WORTH] * len(trained)

    def trial(self, path: Path, track: Track) -> Trial | None:
        return Trial(path, track.fixes[-1].point, self.factors) if track.speed_ms > UNDER_WAY_MS else None

    def settle(self, trial: Trial, track: Track, now: float) -> Trial | None:
        """Learn from the horizons that have passed. Returns what is left of the trial."""
        path, origin, factors, horizon = trial
        if track.begun_at > path.start.fix_time:
            return None
        if now < (then := path.start.fix_time + HORIZONS_S[horizon]):
            return trial
        error_m = abs((track.at(then).point - origin) * track.scale_m - path.offsets_m[horizon])
        self._learn(horizon, error_m / path.radii_m[horizon] * factors[horizon])
        if horizon + 1 == len(HORIZONS_S):
            return None
        return self.settle(Trial(path, origin, factors, horizon + 1), track, now)

    def _learn(self, horizon: int, needed: float) -> None:
        factors, trained = list(self.factors), self._trained[horizon]
        outcomes = self._outcomes[horizon] = min(self._outcomes[horizon] + 1, _MEMORY)
        step = _GAIN / outcomes * (COVERAGE - (needed <= factors[horizon]))
        factors[horizon] = min(max(factors[horizon] * math.exp(step), trained / _FURTHEST), trained * _FURTHEST)
        self.factors = tuple(factors)
