"""Forecasts with their ranges, from the ONNX model."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from forepeak import Model
from forepeak_plugins.flow.counts import STEP_WORDS, Counts, Floats
from forepeak_plugins.flow.features import FEATURES, LEAST_SEASONS, STALE_SEASONS, Past

SHIPPED_MODEL = Path(__file__).with_name("model.onnx")
QUANTILES = (0.05, 0.95, 0.999)
"""Of the model's errors: the two ends of the range, and where congestion begins."""
_STRETCH_STEPS, _BATCH_STEPS = 50_000, 4096
_MEMORY_STEPS = 10_000  # Older counts have no effect at all.


class Forecast(NamedTuple):
    """NaN where there was too little history."""

    likely: Floats
    low: Floats
    high: Floats
    congested: Floats


def lack_of_history(series: Counts) -> str | None:
    """Why the steps after a series cannot be forecast, if they cannot."""
    known, word = np.flatnonzero(~np.isnan(series.values)), STEP_WORDS[series.step_s]
    if len(known) < (needed := LEAST_SEASONS * series.season):
        return f"too little history: {len(known)} of the {needed} {word}s that a forecast needs"
    if (age := len(series.values) - 1 - known[-1]) > STALE_SEASONS * series.season:
        return f"too little recent history: the last count is {age} {word}s old"
    return None


class Forecaster:
    def __init__(self, path: Path | str | None = None) -> None:
        self._model = Model(path or SHIPPED_MODEL, "flow", FEATURES)
        self.details = self._model.details
        self._margins = np.array([0, *self.details["error_quantiles"]])

    def ahead(self, series: Counts) -> Forecast:
        """The season that follows the series."""
        return self.backtest(series.extended(series.season), len(series.values))

    def backtest(self, series: Counts, first: int, horizon: int = 1) -> Forecast:
        """Each step from `first` on, from the counts that are at least `horizon` steps older."""
        known, end = np.flatnonzero(~np.isnan(series.values)), len(series.values)
        table = np.full((end - first, len(Forecast._fields)), np.nan)
        for start in range(first, end, _STRETCH_STEPS):
            earlier = known[: np.searchsorted(known, start)]
            since = int(earlier[-_MEMORY_STEPS]) if len(earlier) > _MEMORY_STEPS else 0
            stop = min(start + _STRETCH_STEPS, end)
            past = Past(Counts(series.start_utc + since * series.step_s, series.step_s, series.values[since:stop]))
            for steps in np.array_split(np.arange(start, stop) - since, (stop - start) // _BATCH_STEPS + 1):
                cases = past.cases(steps, horizon)
                if len(cases.steps):
                    (answers,) = self._model.run(features=cases.features.astype(np.float32))
                    spreads = cases.unit[:, None] * (answers + self._margins)
                    table[cases.steps + since - first] = cases.expected[:, None] + spreads
        return Forecast(*np.maximum(table, 0, out=table).T)
