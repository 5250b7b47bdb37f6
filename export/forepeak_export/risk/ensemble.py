"""The improved ELM: chosen factors, the swarm's best machines, and their Kalman filters."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from forepeak_export.risk.accidents import check_learnable, conditions_of, offered_factors, with_main_type
from forepeak_export.risk.elm import Array, Kalman, hidden, one_hot, probabilities
from forepeak_export.risk.search import search_input_weights, select_factors
from forepeak_plugins.risk.factors import Factor, encode
from forepeak_plugins.risk.severity import ANY_ACCIDENT, LEVELS

MEMBERS = 8
MIN_COLLISIONS = 100
MAX_SEARCH_ROWS = 30_000

KEPT_EACH_YEAR = 0.85
"""How much an accident counts against one a year later. It forecast each year from those before it best."""
BLANKED_TRUST = 0.25
"""Each accident is also learned with some factors blanked, so that an unknown one gives the average over its values."""


class Ensemble(NamedTuple):
    factors: list[Factor]
    input_weights: list[Array]
    filters: list[list[Kalman]]
    """For accidents of any kind and for collisions, one for each member."""
    level_counts: Array
    """Likewise a row for each kind."""
    latest_year: int | None = None

    @classmethod
    def untrained(cls, factors: list[Factor], input_weights: list[Array]) -> Self:
        return cls(factors, input_weights, [[Kalman.prior()] * len(input_weights)] * 2, np.zeros((2, LEVELS)))

    def updated(self, accidents: pd.DataFrame, seed: int = 0) -> "Ensemble":
        """Fold in records. The earlier ones are not needed, since the filters hold all that they taught."""
        random = np.random.default_rng(seed).random
        blank = random(accidents.shape) < random((len(accidents), 1))  # From a few of a row's factors to all of them.
        inputs = np.vstack([encode(self.factors, conditions_of(rows)) for rows in (accidents, accidents.mask(blank))])
        outcomes = np.tile(one_hot(accidents["level"].to_numpy()), (2, 1))
        years = accidents.get("year", pd.Series(np.nan, accidents.index))
        latest_year = int(max(years.fillna(0).max(), self.latest_year or 0)) or None
        ages = ((latest_year or 0) - years).fillna(0).to_numpy()
        trust = np.outer([1 - BLANKED_TRUST, BLANKED_TRUST], KEPT_EACH_YEAR**ages).ravel()
        kept = KEPT_EACH_YEAR ** (latest_year - self.latest_year) if latest_year and self.latest_year else 1
        kinds: list[slice | np.ndarray] = [slice(None), np.tile(accidents["collision"].to_numpy(bool), 2)]
        filters = [[state.faded(kept) for state in states] for states in self.filters]
        for member, weights in enumerate(self.input_weights):
            nodes = hidden(inputs, weights)
            for states, rows in zip(filters, kinds, strict=True):
                states[member] = states[member].updated(nodes[rows], outcomes[rows], trust[rows])
        counts = np.array([outcomes[rows].sum(axis=0) / 2 for rows in kinds])
        return self._replace(filters=filters, level_counts=self.level_counts + counts, latest_year=latest_year)

    def source_of(self, kind: int) -> int:
        """With too few collisions on record, a collision is judged like any accident."""
        return kind if self.level_counts[kind].sum() >= MIN_COLLISIONS else ANY_ACCIDENT

    def level_shares(self, kind: int = ANY_ACCIDENT) -> Array:
        shares: Array = self.level_counts[kind] / self.level_counts[kind].sum()
        return shares

    def predict(self, accidents: pd.DataFrame, kind: int = ANY_ACCIDENT) -> Array:
        inputs, kind = encode(self.factors, conditions_of(accidents)), self.source_of(kind)
        members = zip(self.input_weights, self.filters[kind], strict=True)
        outputs = np.mean([hidden(inputs, weights) @ state.weights for weights, state in members], axis=0)
        return probabilities(outputs, self.level_shares(kind))


def fit(accidents: pd.DataFrame, seed: int = 0) -> Ensemble:
    check_learnable(accidents)
    factors = choose_factors(accidents, offered_factors(accidents), seed)
    return Ensemble.untrained(factors, fly_swarm(accidents, factors, seed)[:MEMBERS]).updated(accidents, seed)


def choose_factors(accidents: pd.DataFrame, factors: Sequence[Factor], seed: int) -> list[Factor]:
    factors = with_main_type(factors, accidents)
    genome = select_factors(*_search_set(accidents, factors, seed), seed)
    by_type = any(factor.main_type for factor in factors)
    return [one for one, kept in zip(factors, genome, strict=True) if kept or (by_type and one.name == "ship_type")]


def fly_swarm(accidents: pd.DataFrame, factors: Sequence[Factor], seed: int) -> list[Array]:
    blocks, outcomes = _search_set(accidents, factors, seed)
    return search_input_weights(np.hstack(blocks), outcomes, seed)


def _search_set(accidents: pd.DataFrame, factors: Sequence[Factor], seed: int) -> tuple[list[Array], Array]:
    sample = accidents.sample(min(len(accidents), MAX_SEARCH_ROWS), random_state=seed)
    conditions = conditions_of(sample)
    return [encode([factor], conditions) for factor in factors], one_hot(sample["level"].to_numpy())
