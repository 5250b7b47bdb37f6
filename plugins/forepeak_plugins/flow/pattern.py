"""The level, the seasonal shape and the scatter of a series, which normalise its counts.

Every value here at a step is worked out from that step and earlier ones alone, so a backtest cannot see ahead.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from forepeak_plugins.flow.counts import DAY_S, HOUR_S, Counts, Floats

TINY = 1e-9
_SHAPE_WINDOWS = {HOUR_S: 8 * 168, DAY_S: 104 * 7}
_SHAPE_SPANS = (0.5, 1, 2)
_WEEK_HOURS = 168
_LEAST_SHAPE = 0.02
_SHAPING_SEASONS = 2
_LEVEL_WINDOWS = (2, 7, 21, 56, 182)
_JUDGES = ((364, 0.08), (3, 0.7))
"""Over how many steps each level's errors are judged, and the weight of each step as evidence."""
_SCATTER_WINDOWS = (14, 91)
_SPIKE_SEASONS, _SPIKE_FACTOR = 8, 1.5


def trailing_sum(values: Floats, window: int) -> Floats:
    """The sum of each value and those before it, `window` in all, along the first axis."""
    sums = np.cumsum(values, axis=0)
    sums[window:] -= sums[:-window].copy()
    return sums


def delayed(values: Floats, steps: int, fill: float = 0.0) -> Floats:
    return np.concatenate([np.full(min(steps, len(values)), fill), values])[: len(values)]


def _ratio(above: Floats, below: Floats, window: int) -> Floats:
    return np.maximum(trailing_sum(above, window), 0) / np.maximum(trailing_sum(below, window), TINY)


class Pattern:
    """`shape` has a value for every step. The others have one for each known count, whose steps are in `known`."""

    def __init__(self, series: Counts) -> None:
        self._steps = len(series.values)
        self.known = np.flatnonzero(~np.isnan(series.values))
        self.counts = _without_spikes(series.values[self.known], _SPIKE_SEASONS * series.season)
        self.shape = self._seasonal_shape(series)
        """The usual share of the level at each step. It is known a season ahead."""
        shape = self.shape[self.known]
        levels = [_ratio(self.counts, shape, window) for window in _LEVEL_WINDOWS]
        self.level, self.long_level = self._blend(levels, shape, series.season), levels[-1]

        expected = _before(self.level) * shape
        self.errors = self.counts - expected
        self.noise = self.noise_shape(expected, self.long_level)
        sizes = self.noise * (np.arange(len(shape)) > 0)  # Nothing was expected of the first count.
        scatters = [_ratio(np.abs(self.errors), sizes, window) + TINY for window in _SCATTER_WINDOWS]
        self.scatter = (scatters[0] + scatters[1]) / 2
        """Times `noise_shape`, the mean error of a count expected one step ahead."""
        far_errors = np.abs(self.counts - _before(self.level, series.season) * shape)
        self.drift = np.maximum(_ratio(far_errors, sizes, _SCATTER_WINDOWS[1]) / scatters[1] - 1, 0)
        """By what share that error grows a season ahead."""

    @staticmethod
    def noise_shape(expected: Floats, long_level: Floats) -> Floats:
        """Counting noise grows with the square root of the count, but even the quietest hour has some."""
        return np.sqrt(expected + 0.1 * long_level + TINY)

    def on_steps(self, values: Floats) -> Floats:
        """From a value for each known count to one for each step, with zero between."""
        spread = np.zeros(self._steps)
        spread[self.known] = values
        return spread

    def _seasonal_shape(self, series: Counts) -> Floats:
        """Each hour of the day or day of the week against the mean, then each hour of the week against its hour."""
        counts, seen = self.on_steps(self.counts), self.on_steps(np.ones(len(self.known)))
        season, window = series.season, _SHAPE_WINDOWS[series.step_s]

        def trusted(swing: Floats, foretold: Floats, shape: Floats, cycle: int) -> Floats:
            """A swing counts as far as swings have come true in this series."""
            flat = _ratio(counts, shape * seen, cycle) * shape * seen
            trust = np.minimum(_ratio(foretold * (counts - flat), foretold**2 * flat, window), 1)
            return np.maximum(shape * (1 + swing * delayed(trust, season)), _LEAST_SHAPE)

        mean, by_season = _ratio(counts, seen, window), _mean_in_earlier_cycles(counts, seen, season, window)
        swings = _swing(by_season, delayed(mean, season)), _swing(by_season, delayed(mean, 1))
        shape = trusted(*swings, np.ones(len(counts)), season)
        if series.step_s == HOUR_S:
            weekly = _swing(_mean_in_earlier_cycles(counts, seen, _WEEK_HOURS, window), by_season)
            shape = trusted(weekly, weekly, shape, _WEEK_HOURS)
        return shape

    def _blend(self, levels: list[Floats], shape: Floats, season: int) -> Floats:
        """Long windows average out noise and short ones follow a change, so each counts by its recent errors."""
        misses = np.column_stack([(self.counts - _before(level) * shape) ** 2 for level in levels])
        unshaped = _SHAPING_SEASONS * season
        misses[:unshaped] = 0  # Until the shape is learned, the shortest window wins by following the cycle.
        steps = np.maximum(np.arange(1, len(shape) + 1) - unshaped, 0)[:, None]
        merit = np.log(_LEVEL_WINDOWS) / 2  # Without evidence, the longer the better.
        # One usual miss is added to each sum, or a few empty hours would prove that nothing ever comes.
        usual = _ratio(misses[:, -1], np.ones(len(shape)), _JUDGES[0][0])[:, None] + TINY
        for window, weight in _JUDGES:
            missed = np.maximum(trailing_sum(misses, window), 0) + usual
            merit = merit - weight * np.minimum(steps, window) * np.log(missed)
        blended: Floats = np.average(np.column_stack(levels), 1, np.exp(merit - merit.max(axis=1, keepdims=True)))
        return blended


def _mean_in_earlier_cycles(counts: Floats, seen: Floats, cycle: int, window: int) -> Floats:
    """The mean count at the same point of earlier cycles, the latest counting most, or NaN where there was none."""

    def weighted(values: Floats) -> Floats:
        by_cycle = np.pad(values, (0, -len(values) % cycle)).reshape(-1, cycle)
        sums = [trailing_sum(by_cycle, int(span * window) // cycle) / span for span in _SHAPE_SPANS]
        total: Floats = np.sum(sums, axis=0)
        return total.ravel()[: len(values)]

    total, number = weighted(counts), weighted(seen)
    return delayed(total / np.where(number > 0, number, np.nan), cycle, np.nan)


def _swing(part: Floats, whole: Floats) -> Floats:
    return np.nan_to_num(part / np.where(whole > TINY, whole, np.nan) - 1)


def _before(level: Floats, steps: int = 1) -> Floats:
    return level[np.maximum(np.arange(len(level)) - steps, 0)]


def _without_spikes(counts: Floats, window: int) -> Floats:
    """One wild count must not bend the pattern for years. A second like it is believed."""
    if len(counts) <= window:
        return counts
    highest = np.concatenate([np.zeros(window), sliding_window_view(counts[:-1], window).max(axis=1)])
    return np.where(highest > 0, np.minimum(counts, _SPIKE_FACTOR * highest), counts)
