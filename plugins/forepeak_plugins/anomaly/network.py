"""The shipped GRU, and the layout of its answers."""

from __future__ import annotations

import math
import struct
import zlib
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from forepeak import Model
from forepeak_plugins.anomaly.features import FEATURES, HORIZONS_S

if TYPE_CHECKING:
    from collections.abc import Sequence

SHIPPED = Path(__file__).with_name("model.onnx")
RUNS = slice(0, 2 * len(HORIZONS_S))
LOG_RADII = slice(RUNS.stop, RUNS.stop + len(HORIZONS_S))
LOG_ODDS = LOG_RADII.stop
KIND_LOGITS = slice(LOG_ODDS + 1, None)

PREDICTS_AFTER_S = 30.0
JUDGES_AFTER_S = 450.0
"""With less history than these the network abstains."""
EPISODE_S = 600.0
"""Abnormal steps closer together than this are one episode, and one alert."""


_ROW = struct.Struct(f"{len(FEATURES)}f")  # Five times as quick as numpy at reading a list.


class Calibration(msgspec.Struct):
    """Measured on vessels kept out of training, and stored in the model's file."""

    state_size: int
    radius_factors: list[float]
    false_alerts_per_100h: list[float]
    """Rising."""
    thresholds: list[float]
    """The log-odds that gave each of those rates."""

    def threshold(self, false_alerts_per_100h: float) -> float:
        import numpy as np

        return float(np.interp(math.log(false_alerts_per_100h), np.log(self.false_alerts_per_100h), self.thresholds))


class Network:
    def __init__(self, path: Path | str) -> None:
        self.model = Model(path, "anomaly", FEATURES)
        self.calibration = msgspec.convert(self.model.details, Calibration)
        self.checksum = zlib.crc32(Path(path).read_bytes())
        self.blank_state = bytes(4 * self.calibration.state_size)

    def step(self, rows: Sequence[list[float]], states: Sequence[bytes]) -> list[tuple[list[float], bytes]]:
        """Step many vessels at once. Returns each one's answers and its next state."""
        import numpy as np

        features = np.frombuffer(b"".join([_ROW.pack(*row) for row in rows]), np.float32).reshape(len(rows), -1)
        state = np.frombuffer(b"".join(states), np.float32).reshape(len(rows), -1)
        answers, state = self.model.run(features=features, state=state)
        return list(zip(answers.tolist(), [row.tobytes() for row in state], strict=True))
