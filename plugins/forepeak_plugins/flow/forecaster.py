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
_BATCH_STEPS = 4096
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
        known = np.flatnonzero(~np.isnan(series.values))
        skipped = int(known[-_MEMORY_STEPS]) if len(known) > _MEMORY_STEPS else 0
        recent = Counts(series.start_utc + skipped * series.step_s, series.step_s, series.values[skipped:])
        return self.backtest(recent.extended(series.season), len(recent.values))

    def backtest(self, series: Counts, first: int, horizon: int = 1) -> Forecast:
        """Each step from `first` on, from the counts that are at least `horizon` steps older."""
        past, end = Past(series), len(series.values)
        table = np.full((end - first, len(Forecast._fields)), np.nan)
        for start in range(first, end, _BATCH_STEPS):
            cases = past.cases(np.arange(start, min(start + _BATCH_STEPS, end)), horizon)
            if len(cases.steps):
                (answers,) = self._model.run(features=cases.features.astype(np.float32))
                table[cases.steps - first] = cases.expected[:, None] + cases.unit[:, None] * (answers + self._margins)
        return Forecast(*np.maximum(table, 0).T)
