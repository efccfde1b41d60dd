"""random_routing drops a token's second expert when its gate value is small against chance."""

import numpy as np

from oarlock_reference.spec import (
    Input,
    Job,
    Operator,
    Rule,
    Tensor,
    as_indices,
    as_tensor,
    dtype_of,
    new_result,
)
from oarlock_reference.spec.owed import FLOATS, Owed
from oarlock_reference.spec.plainest import int64
from oarlock_reference.spec.roles import Data, Index

OP = "random_routing"
INT64 = Rule(f"{OP}.int64", "framework", "`topk_idx` is int64.")
DTYPE = Rule(f"{OP}.dtype", "guard", "`topk_value` is float16, float32 or float64.")
SAME_DTYPE = Rule(f"{OP}.same_dtype", "guard", "`prob` has the dtype of `topk_value`.")
TWO_CHOICES = Rule(f"{OP}.two_choices", "guard", "`topk_idx` has shape [N, 2].")
SAME_SHAPE = Rule(f"{OP}.same_shape", "framework", "`topk_value` has the shape of `topk_idx`.")
PROB_MATCHES = Rule(f"{OP}.prob_matches", "framework", "`prob` has shape [N].")


def random_routing(
    topk_idx: Index,
    topk_value: Data,
    prob: Data,
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    OPERATOR.read_profile(profile)
    topk_idx = as_indices(OP, "topk_idx", topk_idx)
    topk_value = as_tensor(OP, "topk_value", topk_value)
    prob = as_tensor(OP, "prob", prob)

    if dtype_of(topk_idx) != np.int64:
        raise INT64.broken(f"topk_idx is {topk_idx.dtype}")
    if dtype_of(topk_value) not in (np.float16, np.float32, np.float64):
        raise DTYPE.broken(f"topk_value is {topk_value.dtype}")
    if dtype_of(prob) != dtype_of(topk_value):
        raise SAME_DTYPE.broken(f"prob is {prob.dtype}, but topk_value {topk_value.dtype}")
    if topk_idx.shape[1:] != (2,):
        raise TWO_CHOICES.broken(f"topk_idx has shape {topk_idx.shape}")
    if topk_value.shape != topk_idx.shape:
        raise SAME_SHAPE.broken(f"topk_value has shape {topk_value.shape}, not {topk_idx.shape}")
    if prob.shape != (len(topk_idx),):
        raise PROB_MATCHES.broken(f"prob has shape {prob.shape}, for {len(topk_idx)} tokens")
    result = new_result(OP, topk_idx.shape, np.int64, out, [topk_idx, topk_value, prob])

    with np.errstate(all="ignore"):  # doubled in its own dtype, a value may become infinite
        for token in range(len(topk_idx)):
            value = topk_value[token, 1]
            result[token, 0] = topk_idx[token, 0]
            result[token, 1] = -1 if value + value < prob[token] else topk_idx[token, 1]
    return result


OPERATOR = Operator(
    functions=(random_routing,),
    job=Job.ROUTING,
    rules=(INT64, DTYPE, SAME_DTYPE, TWO_CHOICES, SAME_SHAPE, PROB_MATCHES),
    plainest={
        "topk_idx": int64([[0, 1]]),
        "topk_value": np.array([[0.75, 0.25]], "float32"),
        "prob": np.array([0.75], "float32"),
    },
    graph_type=OP,
    inputs=(
        Input("TopK_Idx", "topk_idx"),
        Input("TopK_Value", "topk_value"),
        Input("Prob", "prob"),
    ),
    owed=Owed(FLOATS, max_rank=None),
)
