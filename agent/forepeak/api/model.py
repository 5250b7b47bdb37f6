"""An ONNX model, loaded frugally and privately. This is the only module that imports onnxruntime."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from forepeak.api.errors import InputError

if TYPE_CHECKING:
    from numpy.typing import NDArray

METADATA_KEY = "forepeak"
MODEL_FORMAT = 1


class _Metadata(msgspec.Struct):
    format: int
    kind: str
    features: list[str]
    details: dict[str, Any] = {}


class Model:
    """Refuses a file that was made for another job or for other features, as it would give plausible nonsense.

    The file's metadata holds, under the key "forepeak", the JSON object that `Model.metadata` writes.
    """

    def __init__(self, path: Path | str, kind: str, features: Sequence[str]) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read at import; without it onnxruntime reports to its maker.
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1  # The default pools spin between ticks.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # They keep the largest batch for ever.
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
            text = self._session.get_modelmeta().custom_metadata_map.get(METADATA_KEY, "{}")
            found = msgspec.json.decode(text, type=_Metadata)
        except Exception as error:  # onnxruntime's errors share no base class.
            raise InputError(f"{path} is not a usable {kind} model: {error}") from error
        if (found.format, found.kind) != (MODEL_FORMAT, kind):
            raise InputError(f"{path} is a {found.kind} model of format {found.format}, not a {kind} model of format 1")
        if found.features != list(features):
            raise InputError(f"{path} was trained on the features {found.features}, not on {list(features)}")
        self.details = found.details
        """Whatever else its trainer recorded, such as thresholds."""
        self._outputs = [output.name for output in self._session.get_outputs()]

    @staticmethod
    def metadata(kind: str, features: Sequence[str], details: dict[str, Any] | None = None) -> dict[str, str]:
        """The properties for a trainer to store in the file, with `onnx.helper.set_model_props`."""
        described = _Metadata(MODEL_FORMAT, kind, list(features), details or {})
        return {METADATA_KEY: msgspec.json.encode(described).decode()}

    def run(self, **inputs: NDArray[Any]) -> list[NDArray[Any]]:
        """The graph's outputs, in its order."""
        outputs: list[NDArray[Any]] = self._session.run(self._outputs, inputs)
        return outputs
