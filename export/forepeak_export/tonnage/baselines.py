"""The published methods that the compact KNN is set beside."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.neighbors import KNeighborsRegressor

PUBLISHED_K = 3


def plain_knn(learn: pd.DataFrame, test: pd.DataFrame, tonnage: str, further: Sequence[str] = ()) -> pd.Series:
    """The mean of the three nearest register rows of the ship's category, in standardised metres."""
    sizes = ["length", "beam", *further]
    learn = learn.dropna(subset=[tonnage, *sizes])
    scale = learn[sizes].std()
    estimates = pd.Series(np.nan, test.index)
    for category, rows in test.dropna(subset=sizes).groupby("category"):
        if len(peers := learn[learn["category"] == category]) >= PUBLISHED_K:
            neighbours = KNeighborsRegressor(PUBLISHED_K).fit(peers[sizes] / scale, peers[tonnage])
            estimates[rows.index] = neighbours.predict(rows[sizes] / scale)
    return estimates


def length_curve(learn: pd.DataFrame, test: pd.DataFrame, tonnage: str) -> pd.Series:
    """A power of length for each category."""
    estimates = pd.Series(np.nan, test.index)
    for category, peers in learn.dropna(subset=tonnage).groupby("category"):
        if peers["length"].nunique() > 1:
            line = np.polyfit(np.log(peers["length"]), np.log(peers[tonnage]), 1)
            lengths_m = test["length"][test["category"] == category]
            estimates[lengths_m.index] = np.exp(np.polyval(line, np.log(lengths_m)))
    return estimates
