"""The factors that a severity model was trained on, and how they become its inputs, in training and aboard."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

Conditions = Mapping[str, Sequence[Any]]
"""Columns of equal length, by factor: words, numbers, or None for unknown. A missing column is unknown throughout."""


class _Factor(msgspec.Struct, frozen=True, kw_only=True):
    main_type: str | None = None
    """A ship type with records enough to show its own effect of this factor, for which the inputs are given again."""


class Choice(_Factor, frozen=True, tag="choice"):
    name: str
    words: list[str]

    def encode(self, values: Sequence[Any]) -> NDArray[np.float64]:
        places = {word: place for place, word in enumerate(self.words)}
        return np.eye(len(places) + 1)[[places.get(value, -1) for value in values]]


class Cycle(_Factor, frozen=True, tag="cycle"):
    """A point on a circle, so that December is next to January."""

    name: str
    period: float

    def encode(self, values: Sequence[Any]) -> NDArray[np.float64]:
        angles = _numbers(values) * (2 * np.pi / self.period)
        return _with_unknown(np.column_stack([np.sin(angles), np.cos(angles)]) / 2)


class Amount(_Factor, frozen=True, tag="amount"):
    """How far it has climbed each step between two knots, on a scale that is logarithmic for large amounts."""

    name: str
    knots: list[float]
    largest: float

    def encode(self, values: Sequence[Any]) -> NDArray[np.float64]:
        knots = np.arcsinh(self.knots)
        return _with_unknown(((np.arcsinh(_numbers(values))[:, None] - knots[:-1]) / np.diff(knots)).clip(0, 1))

    def is_far_beyond(self, values: Sequence[Any]) -> NDArray[np.bool_]:
        return _numbers(values) > 2 * abs(self.largest)


Factor = Choice | Cycle | Amount


def encode(factors: Sequence[Factor], conditions: Conditions) -> NDArray[np.float32]:
    """Each factor's inputs, the last of which says that it is unknown."""
    unknown = [None] * len(next(iter(conditions.values())))
    ship_types = np.array(conditions.get("ship_type", unknown), dtype=object)[:, None]
    is_main = {one: ship_types == one for one in {factor.main_type for factor in factors}}
    blocks: list[NDArray[np.float64]] = []
    for factor in factors:
        inputs = factor.encode(conditions.get(factor.name, unknown))
        blocks += [inputs, inputs * is_main[factor.main_type]] if factor.main_type else [inputs]
    return np.hstack(blocks, dtype=np.float32)


def _numbers(values: Sequence[Any]) -> NDArray[np.float64]:
    """A word is unknown, as when the crew enters "gale" and a fleet's model has learned wind as a number."""
    try:
        return np.array(values, dtype=np.float64)
    except ValueError:
        return np.array([None if isinstance(value, str) else value for value in values], dtype=np.float64)


def _with_unknown(inputs: NDArray[np.float64]) -> NDArray[np.float64]:
    unknown = np.isnan(inputs[:, :1])
    return np.hstack([np.where(unknown, 0, inputs), unknown])
