"""Write a graph as a file that `forepeak.Model` loads."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import onnx

from forepeak import Model

OPSET, IR_VERSION = 17, 8  # onnxruntime refuses the newest of each.


def save_model(graph: onnx.GraphProto, path: Path, kind: str, features: Sequence[str], details: dict[str, Any]) -> None:
    """`features` names the inputs with their units, and is checked on load; `details` is any JSON."""
    opsets = [onnx.helper.make_opsetid("", OPSET)]
    model = onnx.helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION, producer_name="forepeak")
    onnx.helper.set_model_props(model, Model.metadata(kind, features, details))
    onnx.checker.check_model(model)
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(model, path)
