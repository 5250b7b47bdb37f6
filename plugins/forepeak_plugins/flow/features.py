"""What the SVR is shown: the recent past in units of the series' own scatter, so that one model serves any series."""

from typing import NamedTuple

import numpy as np

from forepeak_plugins.flow.counts import DAY_S, Counts, Floats, Indices
from forepeak_plugins.flow.pattern import Pattern, delayed, trailing_sum

LEAST_SEASONS = 3
"""The history that a forecast needs."""
STALE_SEASONS = 7
"""How old the last known count may be."""
_GRANULE_WINDOWS = (3, 7, 21)
_LAG_GROUPS = ((1,), (2,), (3, 4, 5, 6, 7))
_EARLIER_YEARS_DAYS = (365, 730, 1096)
_EVIDENCE_WINDOW = 728
_DOUBT = 100.0  # Shrinks a correlation as so many steps without any would.
_LIMIT = 4.0

FEATURES = [
    *(f"{part}_of_last_{window}" for window in _GRANULE_WINDOWS for part in ("low", "middle", "high")),
    "echo_1_step", "echo_2_steps", "echo_3_to_7_steps", "echo_same_date", "echo_same_fortnight",
    "long_level", "nearness",
]  # fmt: skip


class Cases(NamedTuple):
    """One row for each step that can be forecast. A count is `expected + unit * the SVR's answer`."""

    steps: Indices
    expected: Floats
    unit: Floats
    features: Floats


class Past:
    def __init__(self, series: Counts) -> None:
        self._season = series.season
        self._pattern = pattern = Pattern(series)
        self._surprise = np.clip(pattern.errors / pattern.noise / pattern.scatter, -3, 3)
        lags = [lag for group in _LAG_GROUPS for lag in group]
        self._lag_weights = {lag: self._weight(delayed(self._surprise, lag)) for lag in lags}
        self._yearly = [(hint, self._weight(hint[pattern.known])) for hint in self._yearly_hints(series)]

    def cases(self, steps: Indices, horizon: int | Indices = 1) -> Cases:
        """Each step as seen from the last known count at least `horizon` steps before it, at most a season."""
        pattern = self._pattern
        last = np.searchsorted(pattern.known, steps - horizon, side="right") - 1
        enough = last >= LEAST_SEASONS * self._season - 1
        steps, last = steps[enough], last[enough]
        recent = steps - pattern.known[last] <= (STALE_SEASONS + 1) * self._season
        steps, last = steps[recent], last[recent]

        horizons, shape = steps - pattern.known[last], pattern.shape[steps]
        expected = pattern.level[last] * shape
        unit = self._unit(expected, last) * (1 + pattern.drift[last] * np.sqrt((horizons - 1) / (self._season - 1)))
        columns = [
            *self._granules(last),
            *(5 * sum(self._echo(lag, last, horizons) for lag in group) for group in _LAG_GROUPS),
            *(5 * hint[steps] * weight[last] for hint, weight in self._yearly),
            2 * (pattern.long_level[last] * shape - expected) / unit,
            1 / horizons,
        ]
        return Cases(steps, expected, unit, np.clip(np.column_stack(columns), -_LIMIT, _LIMIT))

    def _unit(self, expected: Floats, last: Indices) -> Floats:
        return self._pattern.scatter[last] * Pattern.noise_shape(expected, self._pattern.long_level[last])

    def _granules(self, last: Indices) -> list[Floats]:
        """Each window as Pedrycz's triangular fuzzy granule: its median, and a foot on either side."""
        pattern = self._pattern
        recent = last[:, None] + np.arange(1 - max(_GRANULE_WINDOWS), 1)
        expected = pattern.level[last, None] * pattern.shape[pattern.known[recent]]
        normalised = np.clip((pattern.counts[recent] - expected) / self._unit(expected, last[:, None]), -6, 6)
        parts = []
        for window in _GRANULE_WINDOWS:
            ranked, half = np.sort(normalised[:, -window:]), window // 2
            middle = ranked[:, half]
            low, high = 2 * ranked[:, :half].mean(axis=1) - middle, 2 * ranked[:, -half:].mean(axis=1) - middle
            parts += [low / 6, middle / 2, high / 6]  # The feet scatter three times as much as the middle.
        return parts

    def _weight(self, hint: Floats) -> Floats:
        """How much of a hint has come true in this series. A busy day foretells more in a strait, less in a port."""
        came_true = trailing_sum(self._surprise * hint, _EVIDENCE_WINDOW)
        return came_true / (trailing_sum(hint * hint, _EVIDENCE_WINDOW) + _DOUBT)

    def _echo(self, lag: int, last: Indices, horizons: Indices) -> Floats:
        """What the surprise of `lag` steps earlier foretells, if it is known yet."""
        source = np.minimum(last + horizons - lag, last)
        return np.where(horizons <= lag, self._lag_weights[lag][last] * self._surprise[source], 0)

    def _yearly_hints(self, series: Counts) -> list[Floats]:
        """How unusual this date and this fortnight were in earlier years, as with holidays and fog."""
        pattern = self._pattern
        if series.step_s != DAY_S:
            return [np.zeros(len(series.values))] * 2
        usual = pattern.long_level * pattern.shape[pattern.known]
        excess = (pattern.counts - usual) / self._unit(usual, np.arange(len(usual)))
        excess = pattern.on_steps(np.clip(excess, -_LIMIT, _LIMIT))
        date = (excess + 2 * delayed(excess, 1) + delayed(excess, 2)) / 8
        fortnight = trailing_sum(excess, 15) / 15
        return [
            np.sum([delayed(hint, days - centre) for days in _EARLIER_YEARS_DAYS], axis=0)
            for hint, centre in ((date, 1), (fortnight, 7))
        ]
