"""Choose the KNN's settings and size its ranges by cross-validation, with sister ships kept in one fold."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold

from forepeak import InputError
from forepeak_export.tonnage import graph
from forepeak_export.tonnage.graph import RAREST_FAMILY_SHIPS, Choices
from forepeak_export.tonnage.prototypes import make_prototypes
from forepeak_export.tonnage.ships import hulls_of, sisters
from forepeak_plugins.tonnage.estimator import MAX_DISTANCE, ClassTable, Estimator

FOLDS = 5
COVERAGE = 0.9
MIN_HULLS = 10
"""Different sizes in a category, below which neither its tonnage nor its ranges can be learned."""
TONNAGES = ["gt", "dwt"]

_CANDIDATES = {
    "k": (3, 6, 12, 24, 48),
    "beam_weight": (0.3, 0.6, 1.0, 2.0),
    "reach": (0.003, 0.006, 0.012, 0.025),
    "count_power": (0.0, 0.5, 0.75, 0.9, 1.0),
    "beam_power": (1.0, 1.25, 1.5, 1.75, 2.0),
    "middle": (0.15, 0.4, 1.0),
    "agreement": (0.05, 0.1, 0.2, 0.4),
    "range_reach": (0.003, 0.01, 0.03),
    "rarity_power": (0.0, 0.5, 1.0, 1.5),
    "tail": (0.05, 0.1, 0.2),
    "depth_power": (0.0, 0.25, 0.5, 0.75, 1.0),
}
_SMALL_ERROR = 0.05
_RANGE_SHARE = 0.2
_ONE_FLEET_SHARE = 0.95


class Trained(NamedTuple):
    prototypes: pd.DataFrame
    choices: Choices
    margins: dict[str, list[float]]
    with_deadweight: list[str]

    def save(self, path: Path, class_tables: dict[str, ClassTable]) -> None:
        graph.save(path, self.prototypes, self.choices, self.margins, class_tables, self.with_deadweight)

    def estimator(self) -> Estimator:
        with TemporaryDirectory() as folder:
            self.save(Path(folder, "model.onnx"), {})
            return Estimator(Path(folder, "model.onnx"))


def split(ships: pd.DataFrame, count: int = FOLDS) -> list[tuple[pd.DataFrame, pd.DataFrame]]:
    """Pairs of ships to learn from and ships to test on. No ship has a sister on the other side."""
    folds = GroupKFold(count, shuffle=True, random_state=0).split(ships, groups=sisters(ships))
    return [(ships.iloc[learn].reset_index(drop=True), ships.iloc[test]) for learn, test in folds]


def learnable_categories(ships: pd.DataFrame) -> list[str]:
    hulls = sisters(ships).groupby(ships["category"]).nunique()
    return list(hulls.index[hulls >= MIN_HULLS])


def learnable(ships: pd.DataFrame) -> pd.DataFrame:
    ships = ships[ships["category"].isin(learnable_categories(ships))].reset_index(drop=True)
    if ships.empty:
        raise InputError(f"too few ships: at least one ship type needs {MIN_HULLS} of different sizes")
    return ships


def fit(ships: pd.DataFrame, designs: pd.DataFrame | None) -> Trained:
    ships = learnable(ships)
    validation = _Validation(ships, designs)
    best = Choices()
    loss = cache(validation.loss)
    for name, values in _CANDIDATES.items():  # One at a time, as they hardly interact.
        dimensions = ("depth",) if name == "depth_power" else ()
        candidates = [best._replace(**{name: value}) for value in values]  # type: ignore[arg-type]
        best = min(candidates, key=lambda choices: loss(choices, dimensions))
    margins = validation.margins(validation.errors(best, []))
    trained = Trained(make_prototypes(ships, designs), best, margins, learnable_categories(ships.dropna(subset="dwt")))
    for category, added in _margins_for_other_fleets(ships, trained.estimator()).items():
        margins[category] = [margin + added for margin in margins[category]]
    return trained


def _margins_for_other_fleets(ships: pd.DataFrame, estimator: Estimator) -> dict[str, float]:
    """A category that nearly all comes from one source is one nation's fleet, which cannot show how others differ.

    Its ranges are widened until they would hold the gross tonnage of other such categories' ships of like size.
    """
    main_share = ships.groupby("category")["source"].transform(lambda names: names.value_counts(normalize=True).max())
    lone = ships[main_share >= _ONE_FLEET_SHARE]
    added = {}
    for category in lone["category"].unique() if ships["source"].nunique() > 1 else ():
        if len(strangers := lone[lone["category"] != category]):
            found = estimator.neighbours(category, hulls_of(strangers))
            errors = np.log(found.tonnages[:, 0] / strangers[["gt"]].to_numpy())[found.distance <= MAX_DISTANCE]
            added[category] = max(float(np.quantile(_misses(errors), COVERAGE)), 0) if len(errors) else 0
    return added


def _misses(errors: np.ndarray) -> np.ndarray:
    """How far the truth lies outside each range. Negative if it is inside."""
    misses: np.ndarray = np.maximum(errors[..., 1], -errors[..., 2])
    return misses


class _Validation:
    def __init__(self, ships: pd.DataFrame, designs: pd.DataFrame | None) -> None:
        """Each ship is tested twice: with her dimensions as registered, and as AIS would give them."""
        self._folds = []
        for learn, test in split(ships):
            both = pd.concat([test, _as_heard(test).set_index(test.index + len(ships))])
            self._folds.append((make_prototypes(learn, designs), both))
        self._ships = ships = pd.concat([ships, ships], ignore_index=True)
        # A source that gives few deadweights still stands for all its ships.
        known = ships[TONNAGES].notna()
        self._weights = (
            (known / known.groupby([ships["source"], ships["category"]]).transform("mean")).fillna(0).to_numpy()
        )

    def errors(self, choices: Choices, dimensions: Sequence[str]) -> np.ndarray:
        """In logarithms: for each ship and tonnage, its estimate, low and high less the truth."""
        estimates = np.full((len(self._ships), 2, 3), np.nan)
        for prototypes, test in self._folds:
            estimator = Trained(prototypes, choices, {}, []).estimator()
            for category, rows in test.groupby("category"):
                if category in estimator.details.categories:
                    estimates[rows.index] = estimator.neighbours(category, hulls_of(rows, *dimensions)).tonnages
        errors: np.ndarray = np.log(estimates / self._ships[TONNAGES].to_numpy()[:, :, None])
        return errors

    def margins(self, errors: np.ndarray) -> dict[str, list[float]]:
        """How much wider than the neighbours' spread each category's ranges must be to hold `COVERAGE`."""
        misses = pd.DataFrame(_misses(errors)).groupby(self._ships["category"])
        needed = misses.quantile(COVERAGE).fillna(0).clip(lower=0)
        return {category: row.tolist() for category, row in needed.iterrows()}

    def loss(self, choices: Choices, dimensions: Sequence[str]) -> float:
        """The estimates' error, damped because registers hold mistakes, plus the pinball loss of the ranges' ends.

        Each family counts alike in the second, or the best range would be one that gives up on the rare ones.
        """
        errors = self.errors(choices, dimensions)
        margins = np.array(self._ships["category"].map(self.margins(errors)).tolist())
        ends = errors[..., 1:] + margins[:, :, None] * [-1, 1]
        quantiles = np.array([1 - COVERAGE, 1 + COVERAGE]) / 2
        pinball = pd.DataFrame(np.maximum(-ends * quantiles, ends * (1 - quantiles)).sum(axis=2))
        damped = _SMALL_ERROR * np.log1p(np.abs(errors[..., 0]) / _SMALL_ERROR)
        by_family = pinball.groupby(self._ships["family"])
        weights = by_family.count().clip(upper=RAREST_FAMILY_SHIPS)
        return float(
            np.nansum(damped * self._weights) / self._weights.sum()
            + _RANGE_SHARE * (by_family.mean() * weights).sum().sum() / weights.sum().sum()
        )


def _as_heard(ships: pd.DataFrame) -> pd.DataFrame:
    """AIS gives length and beam each as two whole-metre distances from the antenna, so a sum can be a metre out."""
    random = np.random.default_rng(0).random
    sizes_m = ships[["length", "beam"]].to_numpy()
    sizes_m = sizes_m + (sizes_m % 1 == 0) * (random(sizes_m.shape) - 0.5)  # A whole number has been rounded before.
    to_antenna_m = sizes_m * random(sizes_m.shape)
    length_m, beam_m = (np.rint(to_antenna_m) + np.rint(sizes_m - to_antenna_m)).clip(min=1).T
    return ships.assign(length=length_m, beam=beam_m)
