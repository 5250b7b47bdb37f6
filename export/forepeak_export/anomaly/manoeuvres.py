"""Abnormal manoeuvres from a model of a ship's dynamics, laid over real tracks.

Speed follows thrust against a drag that grows with its square. Turning follows Nomoto's first-order model, and costs
speed. Hulls range from a launch to a handy coaster: a laden tanker can do nothing suddenly.
"""

import cmath
import math
from collections.abc import Callable

import numpy as np

from forepeak_export.anomaly.voyages import Array, Voyage

LASTS_S = 320
_BEND_RAD, _BEND_BY_S = math.radians(25), 170.0
_TICK_S = 2.0
_TIMES_S = np.arange(0, LASTS_S + _TICK_S, _TICK_S)

Helm = Callable[[float, float], float]
"""From the time and the heading that the swing is carrying the ship to, the rudder between -1 and 1."""


def manoeuvred(voyage: Voyage, onset: float, kind: str, in_channel: bool, rng: np.random.Generator) -> Voyage:
    """The reports that follow an onset, and the one before it. They keep their real timing and noise.

    `in_channel` says that earlier ships all kept to one narrow path here, which a ship can leave in subtler ways.
    """
    first, last = np.searchsorted(voyage.time, [onset, onset + LASTS_S], side="right")
    real = voyage.take(slice(first - 1, last))
    since_s = real.time - onset
    straightened = _straightened(real, since_s) if kind == "deviation" and in_channel else None
    if straightened is not None and rng.random() < 0.7:
        response = straightened
    else:
        response = _response("veer" if kind == "deviation" and in_channel and rng.random() < 0.4 else kind, rng)
    run_s = np.r_[0, np.cumsum(response[1:] + response[:-1]) * _TICK_S / 2]
    mean_response = np.diff(np.interp(since_s, _TIMES_S, run_s) + np.minimum(since_s, 0)) / np.diff(since_s)
    now = np.interp(since_s, _TIMES_S, response)
    turned_deg = np.angle(now, deg=True)
    return real._replace(
        point=real.point[0] + np.r_[0, np.cumsum(np.diff(real.point) * mean_response)],
        sog_kn=(real.sog_kn * np.abs(now)).round(1),
        cog_deg=(real.cog_deg + turned_deg) % 360,
        heading_deg=(real.heading_deg + turned_deg) % 360,
    )


def _straightened(real: Voyage, since_s: Array) -> Array | None:
    """The response of a ship that misses a bend, or None if no bend comes soon."""
    courses = np.unwrap(np.angle(np.diff(real.point)))
    bend = np.interp(_TIMES_S, (since_s[1:] + since_s[:-1]) / 2, courses)
    bend -= bend[0]
    return np.exp(-1j * bend) if np.abs(bend[_TIMES_S >= _BEND_BY_S]).min() > _BEND_RAD else None


def _response(kind: str, rng: np.random.Generator) -> Array:
    """Velocity at _TIMES_S, as a complex multiple of what it would have been."""
    thrust, inertia_s, order_s = _engine(kind, rng)
    full_turn_rad_s, helm = _steering(kind, rng)
    yaw_lag_s, turning_drag = rng.uniform(3, 20), max(rng.uniform(-0.4, 0.6), 0)
    speed, heading, swing, response = 1.0, 0.0, 0.0, []
    for time in _TIMES_S.tolist():
        response.append(cmath.rect(speed, heading))
        ordered = 1 + (thrust - 1) * min(time / order_s, 1)
        drag = speed * (1 + turning_drag * abs(swing) / full_turn_rad_s) * _TICK_S / inertia_s
        speed = max((speed + ordered * _TICK_S / inertia_s) / (1 + drag), 1e-3)  # Implicit, so stable for any hull.
        swing += (helm(time, heading + swing * yaw_lag_s) * full_turn_rad_s - swing) * _TICK_S / yaw_lag_s
        heading += swing * _TICK_S
    return np.array(response)


def _engine(kind: str, rng: np.random.Generator) -> tuple[float, float, float]:
    """The new thrust as a multiple of the old, the time to run one stopping length, and the time the order takes."""
    inertia_s, order_s = _log_uniform(4, 45, rng), rng.uniform(2, 130)
    if kind == "acceleration":
        return rng.uniform(1.35, 2.1) ** 2, inertia_s, order_s
    if kind != "deceleration":
        return 1.0, inertia_s, order_s
    cause = rng.random()
    if cause < 0.1:  # Aground, or in collision.
        return -2.0, rng.uniform(5, 30), 2.0
    if cause < 0.25:  # Full astern.
        return -rng.uniform(0.3, 1), rng.uniform(40, 300), order_s / 2
    if cause < 0.4:  # The engine fails.
        return 0.0, rng.uniform(15, 180), order_s / 4
    return rng.uniform(0.1, 0.52) ** 2, inertia_s * 0.7, order_s


def _steering(kind: str, rng: np.random.Generator) -> tuple[float, Helm]:
    """The rate of turn at full rudder, and what the rudder does."""
    side = float(rng.choice([-1, 1]))
    if kind in ("deviation", "veer"):
        degrees = (20, 35) if kind == "veer" else (30, 75) if rng.random() < 0.85 else (75, 180)
        alteration = math.radians(rng.uniform(*degrees))
        return alteration / rng.uniform(20, 170), lambda _, heading: _steer(side * alteration - heading)
    if kind != "erratic":
        return 1.0, lambda _time, _heading: 0.0
    cause = rng.random()
    if cause < 0.35:  # The rudder jams.
        return math.radians(_log_uniform(0.5, 2.5, rng)), lambda _time, _heading: side
    yaw, period_s = math.radians(rng.uniform(22, 70)), rng.uniform(70, 320)
    if cause < 0.6:  # The autopilot hunts.
        return yaw * math.tau / period_s, lambda time, _: side * math.cos(math.tau * time / period_s)
    legs_s = np.cumsum(rng.uniform(0.35, 0.6, 16) * period_s)  # A zigzag by hand.
    courses = side * yaw * rng.uniform(0.7, 1.3, 17) * (-1) ** np.arange(17)
    ordered = courses[np.searchsorted(legs_s, _TIMES_S)].tolist()
    return yaw * rng.uniform(5, 10) / period_s, lambda time, heading: _steer(ordered[int(time / _TICK_S)] - heading)


def _steer(error_rad: float) -> float:
    return min(max(error_rad / math.radians(8), -1.0), 1.0)


def _log_uniform(low: float, high: float, rng: np.random.Generator) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))
