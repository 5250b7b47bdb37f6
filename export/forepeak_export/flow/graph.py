"""The SVR as a small ONNX graph."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from sklearn.cluster import kmeans_plusplus
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVR

from forepeak_plugins.flow.counts import Floats

KEPT_VECTORS = 256


def svr_graph(svr: SVR, features: Floats) -> onnx.GraphProto:
    """Thousands of support vectors describe one smooth surface, so a spread of them is weighted anew to match it."""
    candidates = svr.support_vectors_ if len(svr.support_) > KEPT_VECTORS else features
    centres, _ = kmeans_plusplus(candidates, min(KEPT_VECTORS, len(candidates)), random_state=0)
    fit = Ridge(alpha=1e-5).fit(rbf_kernel(features, centres, gamma=svr.gamma), svr.predict(features))
    # -gamma |x - c|^2 = 2 gamma x.c - gamma |c|^2 - gamma |x|^2
    constants = {
        "centres": 2 * svr.gamma * centres.T,
        "centre_terms": -svr.gamma * (centres**2).sum(axis=1),
        "gamma": svr.gamma,
        "weights": fit.coef_[:, None],
        "intercept": [fit.intercept_],
    }
    nodes = [
        helper.make_node("Gemm", ["features", "centres", "centre_terms"], ["products"]),
        helper.make_node("ReduceSumSquare", ["features"], ["squares"], axes=[1]),
        helper.make_node("Mul", ["squares", "gamma"], ["own_terms"]),
        helper.make_node("Sub", ["products", "own_terms"], ["exponents"]),
        helper.make_node("Exp", ["exponents"], ["kernels"]),
        helper.make_node("Gemm", ["kernels", "weights", "intercept"], ["answer"]),
    ]
    return helper.make_graph(
        nodes,
        "flow",
        [helper.make_tensor_value_info("features", TensorProto.FLOAT, ["steps", features.shape[1]])],
        [helper.make_tensor_value_info("answer", TensorProto.FLOAT, ["steps", 1])],
        [numpy_helper.from_array(np.array(value, np.float32), name) for name, value in constants.items()],
    )
