"""The ensemble as an ONNX file, which holds the filters' whole state so that new records can be folded into it."""

from pathlib import Path

import msgspec
import numpy as np
import onnx
import onnx.parser
from onnx.numpy_helper import from_array, to_array

from forepeak_export.onnx_file import save_model
from forepeak_export.risk.elm import Kalman, floors_of
from forepeak_export.risk.ensemble import Ensemble
from forepeak_plugins.risk.severity import (
    ANY_ACCIDENT,
    COLLISION,
    FEATURES,
    LEVELS,
    SERIOUS_LEVEL,
    SHIPPED_MODEL,
    Details,
    Severity,
)

NORMAL_95TH_PERCENTILE = 1.645

# Shapes are m members, n cases, 51 nodes with the constant, and 5 levels.
_GRAPH = """
risk (float[n, width] inputs, int64 kind) => (float[n, 8] estimates)
<int64[1] last = {-1}, int64[6] one_more_node = {0, 0, 0, 0, 0, 1},
 float zero = {0}, float half = {0.5}, float one = {1}>
{
    weighted = MatMul(inputs, input_weights)
    biased = Add(weighted, biases)
    sigmoids = Sigmoid(biased)
    centred = Sub(sigmoids, half)
    nodes = Pad(centred, one_more_node, one)

    source = Gather(sources, kind)
    its_weights = Gather(output_weights, source)
    member_outputs = MatMul(nodes, its_weights)
    outputs = ReduceMean <axes = [0], keepdims = 0> (member_outputs)
    its_floors = Gather(floors, source)
    scaled = Div(outputs, its_floors)
    bent = Softplus(scaled)
    positive = Mul(bent, its_floors)
    total = ReduceSum(positive, last)
    chances = Div(positive, total)
    serious = MatMul(chances, is_serious)

    # The doubt in that figure: each filter's own, and how far the members disagree.
    its_roots = Gather(covariance_roots, source)
    projected = MatMul(nodes, its_roots)
    leverage = ReduceSumSquare <axes = [2]> (projected)
    not_serious = Sub(one, serious)
    noise = Mul(serious, not_serious)
    own_variance = Mul(leverage, noise)
    dissent = Sub(member_outputs, outputs)
    serious_dissent = MatMul(dissent, is_serious)
    dissent_squared = Mul(serious_dissent, serious_dissent)
    member_variance = Add(own_variance, dissent_squared)
    variance = ReduceMean <axes = [0], keepdims = 0> (member_variance)
    deviation = Sqrt(variance)
    margins = Mul(deviation, range_ends)
    ends = Add(serious, margins)
    range = Clip(ends, zero, one)
    estimates = Concat <axis = 1> (chances, serious, range)
}
"""


def save(ensemble: Ensemble, path: Path) -> None:
    sources = [ensemble.source_of(kind) for kind in (ANY_ACCIDENT, COLLISION)]
    input_weights = np.array(ensemble.input_weights)
    floats = {
        "input_weights": input_weights[:, :-1],
        "biases": input_weights[:, -1:],
        "output_weights": [[state.weights for state in states] for states in ensemble.filters],
        # A covariance's Cholesky factor survives single precision, where the covariance itself would not.
        "covariance_roots": [[np.linalg.cholesky(state.covariance) for state in states] for states in ensemble.filters],
        "floors": [floors_of(ensemble.level_shares(source)) for source in sources],
        "is_serious": np.arange(1, LEVELS + 1)[:, None] >= SERIOUS_LEVEL,
        "range_ends": [-NORMAL_95TH_PERCENTILE, NORMAL_95TH_PERCENTILE],
    }
    graph = onnx.parser.parse_graph(_GRAPH)
    graph.initializer.extend(from_array(np.asarray(value, np.float32), name) for name, value in floats.items())
    graph.initializer.append(from_array(np.array(sources, np.int64), "sources"))
    details = Details(ensemble.factors, ensemble.level_counts.astype(int).tolist(), ensemble.latest_year)
    save_model(graph, path, "risk", FEATURES, msgspec.to_builtins(details))


def load(path: Path | str | None) -> Ensemble:
    details = Severity(path).details
    arrays = {tensor.name: to_array(tensor) for tensor in onnx.load(path or SHIPPED_MODEL).graph.initializer}
    filters = [
        [Kalman(weights, root @ root.T) for weights, root in zip(*members, strict=True)]
        for members in zip(
            arrays["output_weights"].astype(float), arrays["covariance_roots"].astype(float), strict=True
        )
    ]
    input_weights = list(np.concatenate([arrays["input_weights"], arrays["biases"]], axis=1))
    return Ensemble(details.factors, input_weights, filters, np.array(details.level_counts, float), details.latest_year)
