"""The network in JAX. graph.py writes the same step for ONNX.

Each guide (an earlier passage from the lanes) is encoded alike, and pooled. That and the vessel's motion feed the GRU,
from whose state come the anomaly's log-odds and kind, the radii, and how far to trust each guide's path.
"""

from typing import Literal, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.nn import relu

from forepeak_plugins.anomaly.features import GUIDE, HORIZONS_S, KINDS, MOTION
from forepeak_plugins.anomaly.lanes import GUIDES

Weights = dict[str, jax.Array]
Cell = Literal["gru", "rnn", "none"]

STATE = 64
GUIDE_WIDTH, SCENE_WIDTH, HEAD_WIDTH = 32, 160, 160
RUNS = 2 * len(HORIZONS_S)
"""Ahead and starboard at each horizon. A guide's features begin with its own."""
PRESENT = list(GUIDE).index("present")
SIZES = np.array([*MOTION.values(), *list(GUIDE.values()) * GUIDES], np.float32)
RUN_SIZE = 0.05
MAX_LOG_TRUST = 30.0


class Outputs(NamedTuple):
    runs: jax.Array
    log_radii: jax.Array
    log_odds: jax.Array
    kind_logits: jax.Array
    states: jax.Array


def initial_weights(seed: int, cell: Cell = "gru") -> Weights:
    gates = 3 * STATE if cell == "gru" else STATE
    shapes = {
        "guide": (len(GUIDE), GUIDE_WIDTH),
        "pool": (GUIDE_WIDTH, GUIDE_WIDTH),
        "scene": (len(MOTION) + 2 * GUIDE_WIDTH, SCENE_WIDTH),
        "input": (SCENE_WIDTH, gates),
        **({} if cell == "none" else {"recurrent": (STATE, gates)}),
        "head": (SCENE_WIDTH + STATE, HEAD_WIDTH),
        "query": (HEAD_WIDTH, GUIDE_WIDTH),
        "trust": (GUIDE_WIDTH, RUNS),
        "run": (HEAD_WIDTH, RUNS),
        "radius": (HEAD_WIDTH, len(HORIZONS_S)),
        "odds": (HEAD_WIDTH, 1),
        "kind": (HEAD_WIDTH, len(KINDS)),
    }
    rng, weights = np.random.default_rng(seed), {}
    for name, (inputs, outputs) in shapes.items():
        spread = (0.1 if outputs <= RUNS else 1.0) / np.sqrt(inputs)
        bias = {"trust": -3.0, "radius": -2.0, "odds": -3.0}.get(name, 0.0)
        weights[name] = jnp.asarray(rng.normal(0, spread, (inputs, outputs)), jnp.float32)
        weights[f"{name}_bias"] = jnp.full(outputs, bias, jnp.float32)
    return weights


def forward(weights: Weights, features: jax.Array, state: jax.Array, heard: jax.Array) -> Outputs:
    """`features` is steps by vessels by FEATURES. Steps that are not `heard` leave the state as it was."""

    def layer(name: str, inputs: jax.Array) -> jax.Array:
        return inputs @ weights[name] + weights[f"{name}_bias"]

    def advance(state: jax.Array, step: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, jax.Array]:
        given, is_heard = step
        kept = layer("recurrent", state)
        if kept.shape[-1] == STATE:
            new = jnp.tanh(given + kept)
        else:  # Gates in ONNX's order, with its linear_before_reset.
            update, reset = jnp.split(jax.nn.sigmoid(given[:, : 2 * STATE] + kept[:, : 2 * STATE]), 2, axis=1)
            new = update * state + (1 - update) * jnp.tanh(given[:, 2 * STATE :] + reset * kept[:, 2 * STATE :])
        state = jnp.where(is_heard[:, None], new, state)
        return state, state

    steps, vessels, _ = features.shape
    features = features.reshape(steps * vessels, -1)  # XLA is quickest on plain matrices.
    scaled = squashed(features / SIZES)
    guides = features[:, len(MOTION) :].reshape(-1, GUIDES, len(GUIDE))
    present = guides[..., PRESENT, None]
    coded = relu(layer("guide", scaled[:, len(MOTION) :].reshape(-1, len(GUIDE))))
    coded = layer("pool", coded).reshape(-1, GUIDES, GUIDE_WIDTH) * present
    scene = relu(layer("scene", jnp.concatenate([scaled[:, : len(MOTION)], coded.mean(1), coded.max(1)], axis=1)))
    given = layer("input", scene).reshape(steps, vessels, -1)
    states = jax.lax.scan(advance, state, (given, heard))[1] if "recurrent" in weights else jnp.tanh(given)
    head = relu(layer("head", jnp.concatenate([scene, states.reshape(-1, STATE)], axis=1)))

    asked = relu(coded + layer("query", head)[:, None]).reshape(-1, GUIDE_WIDTH)
    trust = jnp.exp(jnp.minimum(layer("trust", asked), MAX_LOG_TRUST)).reshape(-1, GUIDES, RUNS) * present
    followed = (trust * guides[..., :RUNS]).sum(1) / (1 + trust.sum(1))  # Dead reckoning has a trust of 1.
    runs = followed + RUN_SIZE * layer("run", head)
    outputs = runs, layer("radius", head), layer("odds", head), layer("kind", head)
    runs, log_radii, log_odds, kind_logits = (output.reshape(steps, vessels, -1) for output in outputs)
    return Outputs(runs, log_radii, log_odds[..., 0], kind_logits, states)


def squashed(values: jax.Array) -> jax.Array:
    """Even near zero and a square root far from it, so that neither a ripple nor a U-turn is lost."""
    return values * jax.lax.rsqrt(1 + jnp.abs(values))
