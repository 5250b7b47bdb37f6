"""One step of the network as an ONNX graph, and its weights back out of one."""

from pathlib import Path
from typing import Any

import jax.numpy as jnp
import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from forepeak_export.anomaly.network import MAX_LOG_TRUST, PRESENT, RUN_SIZE, RUNS, SIZES, STATE, Weights
from forepeak_plugins.anomaly.features import FEATURES, GUIDE, HORIZONS_S, KINDS, MOTION
from forepeak_plugins.anomaly.lanes import GUIDES

_WEIGHT = "weights/"


class _Builder:
    def __init__(self, weights: Weights) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants = [numpy_helper.from_array(np.asarray(w), _WEIGHT + name) for name, w in weights.items()]

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node and return its output's name. An input that is not a name becomes a constant."""
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        self.nodes.append(helper.make_node(operator, names, [f"value{len(self.nodes)}"], **attributes))
        return str(self.nodes[-1].output[0])

    def layer(self, name: str, inputs: str) -> str:
        return self("Add", self("MatMul", inputs, _WEIGHT + name), f"{_WEIGHT}{name}_bias")

    def columns(self, inputs: str, start: int, stop: int) -> str:
        return self("Slice", inputs, [start], [stop], [-1])

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype(np.int64 if array.dtype.kind == "i" else np.float32)
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return self.constants[-1].name


def step_graph(weights: Weights) -> onnx.GraphProto:
    """(features, state) -> (answers, next_state). The answers are the runs, log radii, log-odds and kinds' logits."""
    op = _Builder(weights)

    def guides_of(values: str) -> str:
        return op("Reshape", op.columns(values, len(MOTION), len(FEATURES)), [-1, GUIDES, len(GUIDE)])

    scaled = op("Div", "features", SIZES)
    scaled = op("Div", scaled, op("Sqrt", op("Add", op("Abs", scaled), 1.0)))
    guides = guides_of("features")
    present = op.columns(guides, PRESENT, PRESENT + 1)
    coded = op("Mul", op.layer("pool", op("Relu", op.layer("guide", guides_of(scaled)))), present)
    pooled = (op(reduce, coded, axes=[1], keepdims=0) for reduce in ("ReduceMean", "ReduceMax"))
    scene = op("Relu", op.layer("scene", op("Concat", op.columns(scaled, 0, len(MOTION)), *pooled, axis=1)))

    # The runtime folds these rearrangements of the weights when it loads the graph.
    given, kept = (op("Unsqueeze", op("Transpose", _WEIGHT + name), [0]) for name in ("input", "recurrent"))
    bias = op("Unsqueeze", op("Concat", f"{_WEIGHT}input_bias", f"{_WEIGHT}recurrent_bias", axis=0), [0])
    inputs = op("Unsqueeze", scene, [0]), given, kept, bias, "", op("Unsqueeze", "state", [0])
    state = op("Reshape", op("GRU", *inputs, hidden_size=STATE, linear_before_reset=1), [-1, STATE])
    head = op("Relu", op.layer("head", op("Concat", scene, state, axis=1)))

    asked = op("Relu", op("Add", coded, op("Unsqueeze", op.layer("query", head), [1])))
    trust = op("Mul", op("Exp", op("Min", op.layer("trust", asked), MAX_LOG_TRUST)), present)
    total = op("Add", op("ReduceSum", trust, [1], keepdims=0), 1.0)
    followed = op("Div", op("ReduceSum", op("Mul", trust, op.columns(guides, 0, RUNS)), [1], keepdims=0), total)
    runs = op("Add", followed, op("Mul", op.layer("run", head), RUN_SIZE))
    answers = op("Concat", runs, *(op.layer(name, head) for name in ("radius", "odds", "kind")), axis=1)
    op.nodes += [helper.make_node("Identity", [answers], ["answers"])]
    op.nodes += [helper.make_node("Identity", [state], ["next_state"])]

    def rows(name: str, width: int) -> onnx.ValueInfoProto:
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, ["vessels", width])

    taken = [rows("features", len(FEATURES)), rows("state", STATE)]
    given_back = [rows("answers", RUNS + len(HORIZONS_S) + 1 + len(KINDS)), rows("next_state", STATE)]
    return helper.make_graph(op.nodes, "anomaly", taken, given_back, op.constants)


def weights_in(path: Path) -> Weights:
    constants = onnx.load(path).graph.initializer
    return {
        constant.name.removeprefix(_WEIGHT): jnp.asarray(numpy_helper.to_array(constant))
        for constant in constants
        if constant.name.startswith(_WEIGHT)
    }
