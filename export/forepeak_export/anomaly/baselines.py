"""The plainer methods that the GRU must beat."""

import jax.numpy as jnp
import numpy as np
from sklearn.kernel_approximation import Nystroem
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from forepeak_export.anomaly.network import SIZES, squashed
from forepeak_export.anomaly.samples import Samples
from forepeak_export.anomaly.training import DEADLINE_S, PLAIN_AFTER_S
from forepeak_export.anomaly.voyages import Array
from forepeak_plugins.anomaly.features import GUIDE, HORIZONS_S, MOTION
from forepeak_plugins.anomaly.lanes import GUIDES
from forepeak_plugins.anomaly.track import PASSAGE_MS, SOFTENING_MS

RULE_BALANCES = (0.5, 0.7, 1.0, 1.4, 2.0, 2.8)
"""Radians of turn that count as much as a change of speed by its whole. The best is picked with hindsight."""
_SVM_ROWS, _SVM_CENTRES, _CHUNK = 40_000, 500, 20_000


def rule_score(samples: Samples, balance: float) -> Array:
    """The larger of the changes of speed and of course over two minutes, for a vessel that was on passage."""
    before_ms = (samples.speed_ms + SOFTENING_MS) / np.exp(samples.feature("pace_gained_120s")) - SOFTENING_MS
    surge = np.abs(samples.speed_ms / np.maximum(before_ms, PASSAGE_MS) - 1)
    turn = np.abs(samples.feature("turned_starboard_120s_rad")) / balance
    return np.where(before_ms > PASSAGE_MS, np.maximum(surge, turn), 0)


def lane_runs(samples: Samples) -> Array:
    """No network: the mean of what the earlier ships did, and dead reckoning where there were none."""
    guides = samples.features[:, len(MOTION) :].reshape(-1, GUIDES, len(GUIDE))
    runs = guides[..., : 2 * len(HORIZONS_S)].sum(axis=1, dtype=np.float32)
    runs /= np.maximum(guides[..., list(GUIDE).index("present")].sum(axis=1, keepdims=True), 1)
    return np.asarray(runs[:, ::2] + 1j * runs[:, 1::2])


def without_lanes(samples: Samples) -> Samples:
    """As a watch that remembered no other vessel would see them."""
    features = samples.features.copy()
    features[:, len(MOTION) :] = 0
    features[:, [list(MOTION).index(name) for name in ("others_lie_near", "has_lain_near")]] = 0
    return samples._replace(features=features)


class Svm:
    """A support vector machine with an approximate Gaussian kernel, on one step's motion and habits."""

    def __init__(self, samples: Samples) -> None:
        rng, odds, since_s = np.random.default_rng(0), samples.eventfulness(), samples.time - samples.onset
        abnormal = np.flatnonzero(~samples.real & (since_s >= PLAIN_AFTER_S) & (since_s <= DEADLINE_S))
        count = min(_SVM_ROWS, 4 * len(abnormal))
        rows = np.r_[rng.choice(abnormal, count // 4), rng.choice(len(odds), count, p=odds / odds.sum())]
        kernel = Nystroem(n_components=min(_SVM_CENTRES, count), gamma=0.5 / len(MOTION), random_state=0)
        self._pipeline = make_pipeline(StandardScaler(), kernel, LinearSVC())
        self._pipeline.fit(_motion(samples.features[rows]), ~samples.real[rows])

    def score(self, samples: Samples) -> Array:
        chunks = np.array_split(samples.features, len(samples.time) // _CHUNK + 1)
        return np.concatenate([self._pipeline.decision_function(_motion(chunk)) for chunk in chunks])


def _motion(features: Array) -> Array:
    return np.asarray(squashed(jnp.asarray(features[:, : len(MOTION)] / SIZES[: len(MOTION)])))
