"""The ELM's estimate of how bad an accident would be."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from forepeak import Model
from forepeak_plugins.risk.factors import Amount, Choice, Conditions, Factor, encode
from forepeak_plugins.risk.hazards import HAZARDS

SHIPPED_MODEL = Path(__file__).with_name("model.onnx")
FEATURES = ("encoded_factors_v1", "accident_kind")
NOTE = "An estimate of how bad an accident would be, not of how likely one is."

LEVELS, SERIOUS_LEVEL = 5, 3
ANY_ACCIDENT, COLLISION = 0, 1

SERIOUS = LEVELS
"""A row of estimates holds each level's probability, then at this place that of a serious one, then its 90% range."""

_SHIP_FACTORS = ("ship_type", "gt", "length")
_STAND_INS = {"high_speed": "passenger", "pilot": "other"}
_BATCH_ROWS = 256


class Details(msgspec.Struct, frozen=True):
    """What the model file holds beside the graph."""

    factors: list[Factor]
    level_counts: list[list[int]]
    """How many accidents of each level it has learned from: of any kind, and collisions."""
    latest_year: int | None


class Severity:
    def __init__(self, path: Path | str | None = None) -> None:
        self._model = Model(path or SHIPPED_MODEL, "risk", FEATURES)
        self.details = msgspec.convert(self._model.details, Details)
        self.factors = {factor.name: factor for factor in self.details.factors}
        counts = self.details.level_counts[ANY_ACCIDENT]
        self.usual_serious = max(sum(counts[SERIOUS_LEVEL - 1 :]) / sum(counts), 0.01)
        """The share of all recorded accidents that were serious."""

    def ship_type(self, category: str) -> str | None:
        """The model's word for an AIS category."""
        factor = self.factors.get("ship_type")
        words = factor.words if isinstance(factor, Choice) else ()
        return next((word for word in (category, _STAND_INS.get(category)) if word in words), None)

    def estimate(self, conditions: Conditions, kind: int = ANY_ACCIDENT) -> NDArray[np.float32]:
        """As the records have it, a row for each case. NaN where it is withheld."""
        inputs, kinds = encode(self.details.factors, conditions), np.array(kind)
        starts = range(0, len(inputs), _BATCH_ROWS)
        rows = np.vstack([self._model.run(inputs=inputs[at : at + _BATCH_ROWS], kind=kinds)[0] for at in starts])
        rows[self._withheld(conditions, len(rows))] = np.nan
        return rows

    def guarded(self, conditions: Conditions, weathers: Sequence[frozenset[str | None]]) -> NDArray[np.float32]:
        """Each case's worst estimate over its weathers, other hazards left unknown, so that no hazard can lower it."""
        neutral = {name: column for name, column in conditions.items() if name in self.factors and name not in HAZARDS}
        cases = [(row, weather) for row, some in enumerate(weathers) for weather in sorted(some, key=str)]
        rows = np.array([row for row, _ in cases])
        repeated = {name: [column[row] for row, _ in cases] for name, column in neutral.items()}
        estimates = self.estimate(repeated | {"weather": [weather for _, weather in cases]})
        worst_first = np.lexsort((-estimates[:, SERIOUS], rows))
        return estimates[worst_first[np.searchsorted(rows, np.arange(len(weathers)))]]

    def _withheld(self, conditions: Conditions, count: int) -> NDArray[np.bool_]:
        """With nothing known of the ship, or with an amount far beyond the records, an estimate would be a guess."""
        ship_factors = [name for name in _SHIP_FACTORS if name in self.factors]
        withheld = np.full(count, bool(ship_factors))
        for name in conditions.keys() & ship_factors:
            withheld &= np.array([value is None or value != value for value in conditions[name]])
        for name, factor in self.factors.items():
            if isinstance(factor, Amount) and name in conditions:
                withheld |= factor.is_far_beyond(conditions[name])
        return withheld
