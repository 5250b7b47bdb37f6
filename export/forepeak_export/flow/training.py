"""Fit one RBF SVR to the normalised counts of many series, tuned by a grid and then by whales."""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from sklearn.svm import SVR

from forepeak import InputError
from forepeak_export.flow.whales import whale_search
from forepeak_plugins.flow.counts import Counts, Floats
from forepeak_plugins.flow.features import Past
from forepeak_plugins.flow.forecaster import QUANTILES

LEAST_CASES, MOST_CASES, MOST_TUNING_CASES = 200, 16_000, 4000
_LOG_C_GRID, _LOG_GAMMA_GRID = (-2.0, -1.0, 0.0, 1.0), (-3.0, -2.25, -1.5, -0.75)
_WHALES, _ROUNDS = 5, 6
_EPSILON = 0.7  # Errors within 0.7 of the usual one are counting noise.
_HELD_OUT_SHARE = 0.3
_WILDEST = 8.0


class Examples(NamedTuple):
    features: Floats
    answers: Floats
    lateness: Floats
    """From 0 at the start of its series to 1 at the end."""

    def where(self, chosen: Any) -> "Examples":
        return Examples._make(column[chosen] for column in self)

    def at_most(self, count: int, rng: np.random.Generator) -> "Examples":
        return self.where(rng.permutation(len(self.answers))[:count])


class Trained(NamedTuple):
    svr: SVR
    features: Floats
    details: dict[str, Any]


def train_svr(all_series: Sequence[Counts], seed: int = 0) -> Trained:
    """Tuning and ranges are judged on the last part of each series, with an SVR fitted to the part before."""
    rng = np.random.default_rng(seed)
    parts = [_examples(series, rng) for series in all_series]
    examples = Examples._make(map(np.concatenate, zip(*parts, strict=True)))
    if (steps := len(examples.answers) // 2) < LEAST_CASES:
        raise InputError(f"too few counts to train on: {steps} can be forecast, and {LEAST_CASES} are needed")
    examples = examples.at_most(MOST_CASES, rng)
    is_late = examples.lateness > 1 - _HELD_OUT_SHARE
    early, late = examples.where(~is_late), examples.where(is_late)
    sample = early.at_most(MOST_TUNING_CASES, rng)
    point, tuning = _tuned(sample, late.at_most(MOST_TUNING_CASES, rng), rng)

    def refitted(more: Examples) -> SVR:
        """C weighs each example's error, so more examples need less of it for the smoothness that was tuned."""
        return _fitted(more, point - [np.log10(len(more.answers) / len(sample.answers)), 0])

    errors = late.answers - refitted(early).predict(late.features)
    svr = refitted(examples)
    details = {
        "cases": len(examples.answers),
        "C": round(svr.C, 4),
        "gamma": round(svr.gamma, 5),
        "support_vectors": len(svr.support_),
        "held_out_error": tuning,
        "error_quantiles": np.quantile(errors, QUANTILES).round(3).tolist(),
    }
    return Trained(svr, examples.features, details)


def _examples(series: Counts, rng: np.random.Generator) -> Examples:
    """Every known count twice: one step ahead, and from further back."""
    past, known = Past(series), np.flatnonzero(~np.isnan(series.values))
    steps = np.tile(np.sort(rng.permutation(known)[:MOST_CASES]), 2)
    horizons = np.where(np.arange(len(steps)) < len(steps) / 2, 1, rng.integers(2, series.season + 1, len(steps)))
    cases = past.cases(steps, horizons)
    answers = np.clip((series.values[cases.steps] - cases.expected) / cases.unit, -_WILDEST, _WILDEST)
    ranks = np.searchsorted(np.sort(cases.steps), cases.steps)
    return Examples(cases.features, answers, ranks / max(len(ranks), 1))


def _fitted(examples: Examples, log_c_and_gamma: Floats) -> SVR:
    c, gamma = (10**log_c_and_gamma).tolist()
    return SVR(C=c, gamma=gamma, epsilon=_EPSILON).fit(examples.features, examples.answers)


def _tuned(early: Examples, late: Examples, rng: np.random.Generator) -> tuple[Floats, dict[str, float]]:
    def cost(point: Floats) -> float:
        return float(np.abs(_fitted(early, point).predict(late.features) - late.answers).mean())

    grid = np.array(list(product(_LOG_C_GRID, _LOG_GAMMA_GRID)))
    costs = [cost(point) for point in grid]
    reach = np.array([np.diff(_LOG_C_GRID)[0], np.diff(_LOG_GAMMA_GRID)[0]])
    point, least = whale_search(cost, grid[np.argmin(costs)], reach, rng, _WHALES, _ROUNDS)
    stages = {"no SVR": float(np.abs(late.answers).mean()), "grid": min(costs), "whales": least}
    return point, {stage: round(error, 4) for stage, error in stages.items()}
