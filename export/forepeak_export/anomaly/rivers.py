"""Synthetic traffic in winding channels, since few recordings follow many vessels round the same bends."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from forepeak import KNOT
from forepeak_export.anomaly.reception import heard
from forepeak_export.anomaly.voyages import Array, Voyage
from forepeak_plugins.anomaly.chart import plot

_STEP_M = 10.0


def river_traffic(rng: np.random.Generator) -> list[Voyage]:
    """One channel, with its own bends, current, slow reaches and perhaps a lock, and vessels going both ways."""
    steps = int(rng.uniform(9_000, 18_000) / _STEP_M)
    curvature = _wander(steps, rng.uniform(150, 900), rng) / np.exp(rng.uniform(np.log(900), np.log(5000)))
    along = np.exp(1j * (np.cumsum(curvature) * _STEP_M + rng.uniform(0, 2 * np.pi)))
    centre_m = np.cumsum(along) * _STEP_M
    reaches = np.exp(_wander(steps, rng.uniform(200, 800), rng) * rng.uniform(0.02, 0.12))
    half_width_m, current = rng.uniform(15, 90), rng.uniform(0, 0.25)
    lock = rng.integers(steps) if rng.random() < 0.4 else None
    origin, scale_m = plot(rng.uniform(20, 60), 0.0)

    voyages, start_s = [], 0.0
    for mmsi in range(1, rng.integers(12, 30)):
        way = rng.choice([-1, 1])
        abeam_m = half_width_m * (way * rng.uniform(0, 0.7) + 0.35 * _wander(steps, rng.uniform(200, 600), rng))
        speed_ms = rng.uniform(5.5, 11) * KNOT * (1 + way * current) * reaches
        speed_ms *= np.exp(_wander(steps, rng.uniform(200, 1500), rng) * rng.uniform(0.01, 0.08))
        if lock is not None:
            speed_ms *= _stopping(steps, int(lock + rng.integers(-15, 15)), rng)
        if rng.random() < 0.25:  # Easing down for a meeting or for moored boats.
            speed_ms *= 1 - rng.uniform(0.1, 0.45) * np.exp(-(((np.arange(steps) - rng.integers(steps)) / 50) ** 2))
        path_m = (centre_m + 1j * along * abeam_m)[::way]
        passing_s = np.cumsum(np.abs(np.gradient(path_m)) / speed_ms[::way])
        time = np.arange(passing_s[0], passing_s[-1], 10.0)
        time = time[rng.random(len(time)) < rng.uniform(0.6, 1.2)]
        velocity = np.interp(time, passing_s, np.gradient(path_m, passing_s))
        point = origin + np.interp(time, passing_s, path_m) / scale_m
        start_s += rng.exponential(1800)
        voyages.append(heard(mmsi, start_s + time, point, velocity, np.full_like(time, scale_m), rng))
    return voyages


def _wander(steps: int, reach_m: float, rng: np.random.Generator) -> Array:
    """Smooth noise of unit size along the channel."""
    sigma = reach_m / _STEP_M
    return np.asarray(
        gaussian_filter1d(rng.normal(size=steps), sigma, mode="wrap") * np.sqrt(2 * np.sqrt(np.pi) * sigma)
    )


def _stopping(steps: int, at_step: int, rng: np.random.Generator) -> Array:
    """The share of full speed on the way into and out of a stop."""
    distance_m = np.abs(np.arange(steps) - at_step) * _STEP_M
    return np.asarray(np.clip((distance_m / rng.uniform(400, 1200)) ** rng.uniform(0.5, 0.9), 0.006, 1))
