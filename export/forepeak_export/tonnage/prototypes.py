"""Condense a register into a few prototypes, each the mean of several ships, so that no row of it is shipped."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from sklearn.ensemble import ExtraTreesRegressor

MAX_PROTOTYPES = 2000
MIN_SHIPS, MIN_DESIGNS = 3, 2
"""In each prototype. The mean of identical sisters would be their register row, so one must differ."""

LENGTH_POWER, BEAM_POWER = 1.25, 1.75
"""Tonnage is a volume, so these add up to 3. Beam counts for more because a hull's depth follows it."""

MEANS = ["length", "beam", "gt", "dwt", "draught", "depth"]
_MAX_SOURCES = 10
_CELL = {"length": 0.01, "beam": 0.02, "fullness": 0.15}  # In logarithms. Fullness keeps car carriers from bulkers.


def make_prototypes(ships: pd.DataFrame, designs: pd.DataFrame | None) -> pd.DataFrame:
    """Sorted by category, with `MEANS` in logarithms, the commonest family, and the number of ships."""
    logs = pd.concat([ships[["category", "family", "source"]], np.log(ships[MEANS])], axis=1)
    logs["fullness"] = logs["gt"] - LENGTH_POWER * logs["length"] - BEAM_POWER * logs["beam"]
    logs["design"] = logs.groupby(["length", "beam", "gt"]).ngroup()
    logs["dwt"] = _fill_deadweight(logs)
    logs["draught"] = _fill_draught(logs, designs)
    coarseness = 1.0
    while (groups := logs.groupby(["category", _cluster(logs, coarseness)])).ngroups > MAX_PROTOTYPES:
        coarseness *= 1.2
    prototypes = groups[MEANS].mean().assign(ships=groups.size())
    prototypes["depth"] = prototypes["depth"].where(groups["depth"].count() * 2 > groups.size())
    votes = groups["family"].value_counts().reset_index("family")["family"]
    prototypes["family"] = votes[~votes.index.duplicated()]
    # Shuffled, since onnxruntime's search for the nearest is slowest on sorted ones.
    shuffled = prototypes.reset_index("category").sample(frac=1, random_state=0)
    return shuffled.sort_values("category", kind="stable", ignore_index=True)


def _fill_deadweight(logs: pd.DataFrame) -> pd.Series:
    """Few registers give deadweight, but within a family it follows gross tonnage and size closely.

    The source is an input because fleets differ: river-sea ships carry less for their tonnage than coasters do.
    """
    sources = pd.get_dummies(
        logs["source"].where(logs["source"].isin(logs["source"].value_counts().index[:_MAX_SOURCES]))
    )
    return logs["gt"] + _fill(
        logs["dwt"] - logs["gt"], logs, logs[["gt", "fullness"]].join(sources.add_prefix("from "))
    )


def _fill_draught(logs: pd.DataFrame, designs: pd.DataFrame | None) -> pd.Series:
    """The design draught of large ships, which the registers lack, comes from the class tables' design ships."""
    if designs is not None:
        added = np.log(designs[["length", "beam", "draught"]]).assign(family=designs["family"])
        logs = pd.concat([logs, added], ignore_index=True)
    return logs["beam"] + _fill(logs["draught"] - logs["beam"], logs, logs[[]])


def _fill(ratios: pd.Series, logs: pd.DataFrame, further_inputs: pd.DataFrame) -> pd.Series:
    """Fill the gaps in a ratio from ships of like kind and shape, by a forest that is not shipped."""
    known = ratios.notna()
    if known.all() or not known.any():
        return ratios
    kinds = pd.get_dummies(logs["family"].where(logs["family"] != "", logs["category"]))
    inputs = np.column_stack([logs[["length", "beam"]], logs["length"] - logs["beam"], kinds, further_inputs])
    forest = ExtraTreesRegressor(60, min_samples_leaf=2, max_features=0.6, random_state=0)
    distinct = known & ~logs.assign(known=known).duplicated(["length", "beam", "gt", "known"])  # A series counts once.
    return ratios.where(known, forest.fit(inputs[distinct], ratios[distinct]).predict(inputs))


def _cluster(logs: pd.DataFrame, coarseness: float) -> pd.Series:
    points = logs[list(_CELL)] / pd.Series(_CELL)
    labels = pd.Series(0, logs.index)
    for _, rows in logs.groupby("category"):
        labels[rows.index] = _join_small_cells(points.loc[rows.index] / coarseness, rows["design"])
    return labels


def _join_small_cells(points: pd.DataFrame, designs: pd.Series) -> np.ndarray:
    """Start from a grid, and join each cell that would give a ship away to its nearest, until none would."""
    labels: np.ndarray = np.unique(points.round().to_numpy(), axis=0, return_inverse=True)[1]
    while labels.max() > 0:
        cells = designs.groupby(labels)
        small = np.flatnonzero((cells.size() < MIN_SHIPS) | (cells.nunique() < MIN_DESIGNS))
        if not len(small):
            break
        centres = points.groupby(labels).mean().to_numpy()
        nearest = KDTree(centres).query(centres[small], k=2)[1]
        partners = np.where(nearest[:, 0] == small, nearest[:, 1], nearest[:, 0])
        # A cell takes part in one join a round, or chains of them would smear a prototype over many sizes.
        taken: set[int] = set()
        joined = np.arange(len(centres))
        for cell, partner in zip(small.tolist(), partners.tolist(), strict=True):
            if taken.isdisjoint((cell, partner)):
                taken.update((cell, partner))
                joined[cell] = partner
        labels = np.unique(joined[labels], return_inverse=True)[1]
    return labels
