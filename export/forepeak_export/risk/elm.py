"""An extreme learning machine: a fixed layer of sigmoid nodes, and output weights kept by a Kalman filter."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from forepeak_plugins.risk.severity import LEVELS

Array = NDArray[np.floating]

NODES = 50
PRIOR_PRECISION = 2.0
"""Of the output weights before any record, against a record's noise. It keeps rare cases near the average."""
FLOOR_SHARE = 0.1
"""Least squares can give a level a negative chance, so it is bent off at about this part of the level's share."""

_CONSTANT_PRECISION = 1e-3
_BLOCK_ROWS = 4096


def hidden(inputs: Array, input_weights: Array) -> Array:
    """The nodes' outputs about zero, and a constant. The last row of the weights holds the biases."""
    nodes = expit(inputs @ input_weights[:-1] + input_weights[-1]) - 0.5
    return np.column_stack([nodes, np.ones(len(nodes), nodes.dtype)])


def one_hot(levels: NDArray[np.int64]) -> Array:
    return np.eye(LEVELS)[levels - 1]


class Kalman(NamedTuple):
    """The output weights as a filter's state. Each accident is a noisy measurement of them."""

    weights: Array
    covariance: Array

    @classmethod
    def prior(cls) -> Self:
        return cls(np.zeros((NODES + 1, LEVELS)), np.diag([1 / PRIOR_PRECISION] * NODES + [1 / _CONSTANT_PRECISION]))

    def faded(self, share: float) -> "Kalman":
        """The step in time: keep only a share of what was measured, since fleets and reporting change."""
        precision = np.linalg.inv(self.covariance)
        covariance = np.linalg.inv(share * precision + (1 - share) * np.linalg.inv(Kalman.prior().covariance))
        return Kalman(covariance @ (share * precision @ self.weights), covariance)

    def updated(self, nodes: Array, outcomes: Array, trust: Array | None = None) -> "Kalman":
        """Fold in accidents, each counting as much as its `trust`. Their order and grouping make no difference.

        This is the filter's information form, which inverts a matrix the size of the state and not of the block.
        """
        weights, covariance = self
        for start in range(0, len(nodes), _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            measured = nodes[block].astype(np.float64)
            trusted = measured.T if trust is None else measured.T * trust[block]
            covariance = np.linalg.inv(np.linalg.inv(covariance) + trusted @ measured)
            weights = weights + covariance @ (trusted @ (outcomes[block] - measured @ weights))
        return Kalman(weights, covariance)


def probabilities(outputs: Array, level_shares: Array) -> Array:
    floors = floors_of(level_shares)
    positive = floors * np.logaddexp(0, outputs / floors)
    shares: Array = positive / positive.sum(axis=1, keepdims=True)
    return shares


def floors_of(level_shares: Array) -> Array:
    floors: Array = FLOOR_SHARE * np.maximum(level_shares, 1e-4)
    return floors


def held_out_error(nodes: Array, outcomes: Array) -> float:
    """The squared error on each accident had it been left out, where guessing the average gives 1.

    It is the mean over the questions "level 2 or above?" to "level 5?", so that the rare, grave levels count as much as
    the common ones. Least squares gives it without refitting (Allen's PRESS).
    """
    state = Kalman.prior().updated(nodes, outcomes)
    leverage = np.einsum("ij,ij->i", nodes @ state.covariance.astype(nodes.dtype), nodes)
    errors = (outcomes - nodes @ state.weights.astype(nodes.dtype)) / (1 - leverage[:, None])
    at_or_above = np.tri(LEVELS)[:, 1:]
    spread = (outcomes @ at_or_above).var(axis=0)
    return float(np.mean(((errors @ at_or_above) ** 2).mean(axis=0)[spread > 0] / spread[spread > 0]))
