"""Run a network over samples as the watch would, and count what it got right."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import jax
import numpy as np

from forepeak_export.anomaly.network import STATE, Weights, forward
from forepeak_export.anomaly.samples import Samples
from forepeak_export.anomaly.voyages import Array
from forepeak_plugins.anomaly.features import KINDS
from forepeak_plugins.anomaly.network import EPISODE_S, JUDGES_AFTER_S, Calibration
from forepeak_plugins.anomaly.radii import COVERAGE, UNDER_WAY_MS

CAUGHT_WITHIN_S = 240.0
_RATES_PER_100H = (0.25, 0.5, 1.0, 2.0, 3.0, 4.0, 6.0, 10.0, 20.0, 50.0)
_BATCH = 64
_PREDICTED_FROM_S = 120.0


class Answers(NamedTuple):
    runs: Array
    radii: Array
    score: Array


def answers_of(weights: Weights, samples: Samples) -> Answers:
    """Every row, each from the state that its whole history left."""
    depth = np.zeros(len(samples.time), int)
    for row, previous in enumerate(samples.previous.tolist()):
        depth[row] = depth[previous] + 1 if previous >= 0 else 0
    order = np.argsort(depth, kind="stable")
    states, found = np.zeros((len(depth) + 1, STATE), np.float32), np.zeros((len(depth), 13), np.float32)
    for level in np.split(order, np.flatnonzero(np.diff(depth[order])) + 1):
        for start in range(0, len(level), _BATCH):
            rows = np.resize(level[start : start + _BATCH], _BATCH)  # One shape, so JAX compiles once.
            found[rows], states[rows] = _step(weights, samples.features[rows], states[samples.previous[rows]])
    return Answers(found[:, 0:8:2] + 1j * found[:, 1:8:2], np.exp(found[:, 8:12]), found[:, 12])


@jax.jit
def _step(weights: Weights, features: jax.Array, state: jax.Array) -> tuple[jax.Array, jax.Array]:
    outputs = forward(weights, features[None].astype(np.float32), state, jax.numpy.ones((1, _BATCH), bool))
    return jax.numpy.c_[outputs.runs[0], outputs.log_radii[0], outputs.log_odds[0]], outputs.states[0]


class Detection:
    """How a score for each row does as a detector, at any threshold. Every alert on a real track counts as false."""

    def __init__(self, samples: Samples, score: Array) -> None:
        score = np.where(samples.age_s >= JUDGES_AFTER_S, score, -np.inf)
        self.hours = samples.under_way_s.sum() / 3600
        real = np.flatnonzero(samples.real)
        real = real[np.lexsort((samples.time[real], samples.mmsi[real]))]
        self._mmsi, self._time, self._score = samples.mmsi[real], samples.time[real], score[real]
        rows = samples.windows(samples.manoeuvre_ends(), 20)
        in_time = ~samples.real[rows] & (rows >= 0) & (samples.time[rows] - samples.onset[rows] <= CAUGHT_WITHIN_S)
        self.peaks, self.kinds = np.where(in_time, score[rows], -np.inf).max(axis=0), samples.kind[rows[-1]]

    def false_alerts(self, threshold: float) -> int:
        over = self._score > threshold
        mmsi, time = self._mmsi[over], self._time[over]
        return int(over.sum() - ((np.diff(mmsi) == 0) & (np.diff(time) < EPISODE_S)).sum())


def false_per_100h(detections: Sequence[Detection], threshold: float) -> float:
    return 100 * sum(d.false_alerts(threshold) for d in detections) / max(sum(d.hours for d in detections), 1e-9)


def recall(detections: Sequence[Detection], threshold: float, kind: str | None = None) -> float:
    caught = (
        np.concatenate([d.peaks[d.kinds == KINDS.index(kind)] if kind else d.peaks for d in detections]) > threshold
    )
    return float(caught.mean()) if len(caught) else np.nan


def threshold_for_recall(detections: Sequence[Detection], wanted: float) -> float:
    peaks = np.concatenate([detection.peaks for detection in detections])
    return float(np.quantile(peaks, 1 - wanted, method="lower")) - 1e-6


def threshold_for_rate(rate_at: Callable[[float], float], wanted: float) -> float:
    """Search downwards, as at a very low threshold episodes merge and the rate falls again."""
    return float(next((level for level in np.arange(12, -6, -0.05) if rate_at(level - 0.05) > wanted), -6.0))


def misses_m(samples: Samples, runs: Array | float) -> Array:
    """The error at each horizon of the rows that are judged. Dead reckoning's runs are 0."""
    return np.asarray((np.abs(samples.outcome - runs) * samples.metres_per_run)[predictable(samples)])


def predictable(samples: Samples) -> Array:
    known = np.isfinite(samples.outcome).all(axis=1)
    return np.asarray(known & (samples.speed_ms > UNDER_WAY_MS) & (samples.age_s >= _PREDICTED_FROM_S))


def radii_needed(samples: Samples, answers: Answers) -> Array:
    """Each judged error as a multiple of its radius."""
    return np.asarray((np.abs(samples.outcome - answers.runs) / answers.radii)[predictable(samples)])


def calibrated(weights: Weights, validation: Sequence[Samples]) -> Calibration:
    answers = [answers_of(weights, samples) for samples in validation]
    needed = np.concatenate(list(map(radii_needed, validation, answers)))
    detections = [Detection(samples, found.score) for samples, found in zip(validation, answers, strict=True)]
    rate_at = functools.cache(lambda level: false_per_100h(detections, level))
    thresholds = [round(threshold_for_rate(rate_at, rate), 2) for rate in _RATES_PER_100H]
    factors = np.quantile(needed, COVERAGE, axis=0).astype(float).round(3).tolist()
    return Calibration(STATE, factors, list(_RATES_PER_100H), thresholds)
