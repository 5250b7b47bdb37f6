"""Choose the KNN's settings and size its ranges by cross-validation, with sister ships kept in one fold."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold

from forepeak import InputError
from forepeak_export.tonnage import graph
from forepeak_export.tonnage.graph import Choices
from forepeak_export.tonnage.prototypes import make_prototypes
from forepeak_export.tonnage.ships import hulls_of, sisters
from forepeak_plugins.tonnage.estimator import ClassTable, Estimator

FOLDS = 5
COVERAGE = 0.9
MIN_HULLS = 10
"""Different sizes in a category, below which neither its tonnage nor its ranges can be learned."""
TONNAGES = ["gt", "dwt"]

_CANDIDATES = {
    "k": (3, 6, 12, 24, 48),
    "beam_weight": (0.3, 0.6, 1.0, 2.0),
    "reach": (0.003, 0.01, 0.03),
    "count_power": (0.0, 0.5, 0.75, 1.0),
    "middle": (0.1, 0.4, 0.7, 1.0),
    "tail": (0.05, 0.1, 0.2),
    "depth_power": (0.0, 0.25, 0.5, 0.75, 1.0),
}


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


def split(ships: pd.DataFrame, seed: int = 0) -> list[tuple[pd.DataFrame, pd.DataFrame]]:
    """Pairs of ships to learn from and ships to test on. No ship has a sister on the other side."""
    folds = GroupKFold(FOLDS, shuffle=True, random_state=seed).split(ships, groups=sisters(ships))
    return [(ships.iloc[learn].reset_index(drop=True), ships.iloc[test]) for learn, test in folds]


def learnable_categories(ships: pd.DataFrame) -> list[str]:
    hulls = sisters(ships).groupby(ships["category"]).nunique()
    return list(hulls.index[hulls >= MIN_HULLS])


def fit(ships: pd.DataFrame, designs: pd.DataFrame | None) -> Trained:
    ships = ships[ships["category"].isin(learnable_categories(ships))].reset_index(drop=True)
    if ships.empty:
        raise InputError(f"too few ships: at least one ship type needs {MIN_HULLS} of different sizes")
    validation = _Validation(ships, designs)
    best = Choices()
    for name, values in _CANDIDATES.items():  # One at a time, as they hardly interact.
        dimensions = ["depth"] if name == "depth_power" else []
        candidates = [best._replace(**{name: value}) for value in values]  # type: ignore[arg-type]
        best = min(candidates, key=lambda choices: validation.loss(choices, dimensions))
    margins = validation.margins(validation.errors(best, []))
    with_deadweight = learnable_categories(ships.dropna(subset="dwt"))
    return Trained(make_prototypes(ships, designs), best, margins, with_deadweight)


class _Validation:
    def __init__(self, ships: pd.DataFrame, designs: pd.DataFrame | None) -> None:
        self._ships = ships
        self._folds = [(make_prototypes(learn, designs), test) for learn, test in split(ships)]

    def errors(self, choices: Choices, dimensions: list[str]) -> np.ndarray:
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
        misses = pd.DataFrame(np.maximum(errors[..., 1], -errors[..., 2])).groupby(self._ships["category"])
        needed = misses.quantile(COVERAGE).fillna(0).clip(lower=0)
        return {category: row.tolist() for category, row in needed.iterrows()}

    def loss(self, choices: Choices, dimensions: list[str]) -> float:
        """The estimate's absolute error plus the pinball loss of the range's ends, which rewards honest ranges."""
        errors = self.errors(choices, dimensions)
        margins = np.array(self._ships["category"].map(self.margins(errors)).tolist())
        errors = errors + margins[:, :, None] * [0, -1, 1]
        quantiles = np.array([0.5, (1 - COVERAGE) / 2, (1 + COVERAGE) / 2])
        return float(np.nanmean(np.maximum(-errors * quantiles, errors * (1 - quantiles))))
