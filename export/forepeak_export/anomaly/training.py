"""Fit the network to windows of consecutive steps."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax.nn import softplus

from forepeak import InputError
from forepeak_export.anomaly.network import RUNS, STATE, Outputs, Weights, forward
from forepeak_export.anomaly.samples import Samples
from forepeak_export.anomaly.voyages import Array
from forepeak_plugins.anomaly.features import FEATURES, HORIZONS_S, MOTION
from forepeak_plugins.anomaly.radii import COVERAGE

FRESH_RATE, FINE_TUNING_RATE = 4e-3, 2e-4
DEADLINE_S = 230.0
"""A manoeuvre must be flagged this soon after its onset."""

_WINDOW, _WARM_UP = 20, 3
_REAL_WINDOWS, _MANOEUVRES = 72, 24
_MISS_COST = 0.12  # Of a missed manoeuvre, against a false alert in a window drawn at random.
PLAIN_AFTER_S = 100.0  # From here on every step of a manoeuvre should be flagged, so that clear ones are flagged early.
_WITHOUT_LANES = 0.06
_WEIGHT_DECAY = 0.06
_MIRROR = np.array([-1 if "starboard" in name else 1 for name in FEATURES], np.float32)
_TYPICAL_ERROR = np.array([0.6, 0.8, 1.0, 1.3], np.float32)  # Evens out the horizons.


class _Batch(NamedTuple):
    features: Array
    state: Array
    heard: Array
    outcome: Array
    speed_ms: Array
    since_s: Array
    """Since the onset of a manoeuvre, or -1."""
    kind: Array
    weight: Array
    mirrored: Array
    with_lanes: Array


def fitted(weights: Weights, samples: Samples, updates: int, rate: float, say: Callable[[str], None]) -> Weights:
    optimiser = _optimiser(weights, updates, rate)

    @jax.jit
    def update(weights: Weights, moments: Any, batch: _Batch) -> tuple[Weights, Any, jax.Array, jax.Array]:
        gradient, (losses, states) = jax.grad(_loss, has_aux=True)(weights, batch)
        change, moments = optimiser.update(gradient, moments, weights)
        return optax.apply_updates(weights, change), moments, losses, states

    windows, moments, recent = _Windows(samples), optimiser.init(weights), []
    for done in range(1, updates + 1):
        rows, batch = windows.draw()
        weights, moments, losses, states = update(weights, moments, batch)
        windows.remember(rows, batch.mirrored, np.asarray(states))
        recent.append(np.asarray(losses))
        if done % max(updates // 10, 1) == 0:
            say(f"update {done:,} of {updates:,}: losses {np.mean(recent, axis=0).round(4)}")
            recent = []
    return weights


def _optimiser(weights: Weights, updates: int, rate: float) -> Any:
    """Muon for the hidden layers, where it needs far fewer updates than Adam, and Adam for the rest."""
    schedule = optax.warmup_cosine_decay_schedule(0, rate, updates // 30, updates, rate / 100)
    rules = {
        "hidden": optax.contrib.muon(schedule, weight_decay=_WEIGHT_DECAY, consistent_rms=0.2),
        "other": optax.adamw(schedule, b2=0.99, weight_decay=_WEIGHT_DECAY),
    }
    parts = {name: "hidden" if w.ndim == 2 and w.shape[1] > RUNS else "other" for name, w in weights.items()}
    return optax.chain(optax.clip_by_global_norm(1.0), optax.multi_transform(rules, parts))


class _Windows:
    """Each window starts from the state last computed there, so short windows train a network that runs for days."""

    def __init__(self, samples: Samples) -> None:
        self._samples, self._rng = samples, np.random.default_rng(0)
        self._manoeuvres = samples.manoeuvre_ends()
        if not len(self._manoeuvres):
            raise InputError("the recordings hold too little: training needs vessels under way for 15 minutes or more")
        self._states = np.zeros((2, len(samples.time) + 1, STATE), np.float16)  # The last is for row -1, and stays 0.
        # Most steps are of ships holding their course. The rest are drawn more often, and weigh less to match.
        self._odds = samples.eventfulness()
        self._cumulative = np.cumsum(self._odds)
        self._mean_odds = self._odds[samples.real].mean()

    def draw(self) -> tuple[Array, _Batch]:
        samples, rng = self._samples, self._rng
        real = np.searchsorted(self._cumulative, rng.uniform(0, self._cumulative[-1], _REAL_WINDOWS))
        ends = np.r_[real, rng.choice(self._manoeuvres, _MANOEUVRES)]
        rows = samples.windows(ends, _WINDOW + 1)
        before, rows, mirrored = rows[0], rows[1:], rng.integers(2, size=len(ends))
        return rows, _Batch(
            features=samples.features[rows],
            state=self._states[mirrored, before],
            heard=rows >= 0,
            outcome=samples.outcome[rows].view(np.float32),
            speed_ms=samples.speed_ms[rows],
            since_s=np.where(samples.kind[rows] < 0, -1, samples.time[rows] - samples.onset[rows]).astype(np.float32),
            kind=samples.kind[ends[_REAL_WINDOWS:]].astype(np.int32),
            weight=(self._mean_odds / self._odds[real]).astype(np.float32),
            mirrored=mirrored,
            with_lanes=rng.random(len(ends)) > _WITHOUT_LANES,
        )

    def remember(self, rows: Array, mirrored: Array, states: Array) -> None:
        self._states[mirrored, rows[_WARM_UP:]] = states
        self._states[:, -1] = 0


def _loss(weights: Weights, batch: _Batch) -> tuple[jax.Array, tuple[jax.Array, jax.Array]]:
    mirrored = batch.mirrored[:, None] > 0
    shown = batch.with_lanes[:, None] | (np.arange(len(FEATURES)) < len(MOTION))
    features = batch.features.astype(jnp.float32) * jnp.where(mirrored, _MIRROR, 1) * shown
    outputs = forward(weights, features, jnp.asarray(batch.state, jnp.float32), jnp.asarray(batch.heard))
    judged = jnp.asarray(batch.heard) & (jnp.arange(_WINDOW) >= _WARM_UP)[:, None]
    outcome = jnp.asarray(batch.outcome) * jnp.where(mirrored, np.tile([1, -1], len(HORIZONS_S)), 1)
    losses = jnp.stack([*_prediction_losses(outputs, outcome, judged, batch), *_anomaly_losses(outputs, judged, batch)])
    return losses.sum(), (losses, outputs.states[_WARM_UP:].astype(jnp.float16))


def _prediction_losses(outputs: Outputs, outcome: jax.Array, judged: jax.Array, batch: _Batch) -> list[jax.Array]:
    """The distance missed by, and the pinball loss whose best answer is the radius that holds COVERAGE."""
    real = np.s_[:, :_REAL_WINDOWS]
    known = ~jnp.isnan(outcome[real][..., ::2]) & judged[real][..., None]
    # A run is no measure of a vessel that barely moves.
    under_way = jnp.minimum((batch.speed_ms[real] + 0.5) / 4, 1) ** 2
    weight = known * (under_way * batch.weight)[..., None] / known.size
    miss = outputs.runs[real] - jnp.nan_to_num(outcome[real])
    error = jnp.sqrt(miss[..., ::2] ** 2 + miss[..., 1::2] ** 2 + 1e-6)
    beyond = jnp.log(jax.lax.stop_gradient(error)) - outputs.log_radii[real]
    pinball = jnp.maximum(COVERAGE * beyond, (COVERAGE - 1) * beyond)
    # The logarithm keeps the open sea, where errors are small, from being drowned by the harbours.
    distance = error / _TYPICAL_ERROR + 0.05 * jnp.log1p(error / 0.03)
    return [3 * (weight * distance).sum(), 0.4 * (weight * pinball).sum()]


def _anomaly_losses(outputs: Outputs, judged: jax.Array, batch: _Batch) -> list[jax.Array]:
    """One step over the threshold makes an alert, so a window is judged by its highest."""

    def highest(log_odds: jax.Array, among: jax.Array | Array) -> jax.Array:
        return jax.nn.logsumexp(jnp.where(among, 2 * log_odds, -60.0), axis=0) / 2

    real, bent = jnp.split(outputs.log_odds, [_REAL_WINDOWS], axis=1)
    since_s = batch.since_s[:, _REAL_WINDOWS:]
    false = (batch.weight * softplus(highest(real, judged[:, :_REAL_WINDOWS]))).mean()
    in_time, plain = (since_s > 0) & (since_s <= DEADLINE_S), since_s >= PLAIN_AFTER_S
    missed = (softplus(-highest(bent, in_time)) * in_time.any(axis=0)).mean()
    late = (softplus(-bent) * plain).sum() / plain.sum()
    kind_logits = outputs.kind_logits[:, _REAL_WINDOWS:]
    wrong_kind = optax.softmax_cross_entropy(kind_logits, jax.nn.one_hot(batch.kind, kind_logits.shape[-1]))
    named = since_s >= PLAIN_AFTER_S / 2
    return [3 * false, 3 * _MISS_COST * (missed + 0.15 * late), 0.05 * (wrong_kind * named).sum() / named.sum()]
