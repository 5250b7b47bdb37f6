"""The model's backtest beside its baselines."""

from importlib.util import find_spec
from typing import NamedTuple

import numpy as np

from forepeak_plugins.flow.counts import Counts, Floats
from forepeak_plugins.flow.features import Past
from forepeak_plugins.flow.forecaster import Forecast, Forecaster
from forepeak_plugins.flow.pattern import delayed

MODEL, RIVAL, SEASONAL = "SVR", "AutoETS", "same step last season"
_COLLAPSE_SHARE = 0.25
_FOLLOWED_SHARE = 0.1


class Score(NamedTuple):
    error: float
    """Mean and absolute."""
    share: float
    """Of the error of `SEASONAL`."""
    equality: float
    """Theil's equality coefficient: 1 is perfect."""


class Collapse(NamedTuple):
    step: int
    before: float
    after: float
    steps_to_follow: dict[str, int | None]


class Backtest:
    def __init__(self, name: str, series: Counts, first: int, forecaster: Forecaster) -> None:
        self.name, self.series, self.first = name, series, first
        self.counts = series.values[first:]
        self.near, self.far = (forecaster.backtest(series, first, horizon) for horizon in (1, series.season))
        self.forecasts = {MODEL: self.near.likely} | _baselines(series, first)
        """One step ahead, by method."""
        self.judged = ~np.isnan([self.counts, *self.forecasts.values()]).any(axis=0)

    def score(self, forecast: Floats) -> Score:
        judged = self.judged & ~np.isnan(forecast)
        counts, forecast, seasonal = self.counts[judged], forecast[judged], self.forecasts[SEASONAL][judged]
        error, norm = np.abs(forecast - counts).mean(), np.linalg.norm
        equality = 1 - norm(forecast - counts) / (norm(forecast) + norm(counts))
        return Score(error, error / np.abs(seasonal - counts).mean(), float(equality))

    def excess_error(self, rival: Floats) -> tuple[float, float]:
        """By how much the model's error is above a rival's, and the standard error of that."""
        excess = (np.abs(self.near.likely - self.counts) - np.abs(rival - self.counts))[self.judged]
        return excess.mean(), excess.std() / np.sqrt(len(excess))

    def held(self, forecast: Forecast) -> float:
        """The share of counts within the range."""
        judged = self.judged & ~np.isnan(forecast.likely)
        return float(((forecast.low <= self.counts) & (self.counts <= forecast.high))[judged].mean())

    def collapse(self) -> Collapse | None:
        """The first step from which two seasons bring under a quarter of the two before.

        A method has followed once its forecast has come nine tenths of the way down.
        """
        values, span = self.series.values, 2 * self.series.season
        for step in range(max(self.first, span), len(values) - span):
            before, after = values[step - span : step].mean(), values[step : step + span].mean()
            if max(after, values[step]) < _COLLAPSE_SHARE * before:
                level = after + _FOLLOWED_SHARE * (before - after)
                below = {
                    name: np.flatnonzero(one[step - self.first :] <= level) for name, one in self.forecasts.items()
                }
                return Collapse(
                    step, before, after, {name: int(at[0]) if len(at) else None for name, at in below.items()}
                )
        return None


def has_statsforecast() -> bool:
    return find_spec("statsforecast") is not None


def _baselines(series: Counts, first: int) -> dict[str, Floats]:
    cases = Past(series).cases(np.arange(first, len(series.values)))
    pattern = np.full(len(series.values), np.nan)
    pattern[cases.steps] = cases.expected
    baselines = {"level and season alone": pattern[first:]}
    if has_statsforecast():
        baselines[RIVAL] = _auto_ets(series, first)
    return baselines | {SEASONAL: delayed(series.values, series.season, np.nan)[first:]}


def _auto_ets(series: Counts, first: int) -> Floats:
    """Chosen and fitted on the counts before `first`, then run on through the rest, one step ahead."""
    from statsforecast.models import AutoETS

    steps, known = np.arange(len(series.values)), ~np.isnan(series.values)
    filled = series.values[np.maximum.accumulate(np.where(known, steps, known.argmax()))]
    model = AutoETS(season_length=series.season).fit(filled[:first])
    forecasts: Floats = np.array([model.forward(filled[:step], h=1)["mean"][0] for step in steps[first:]])
    return forecasts
