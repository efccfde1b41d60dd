"""expand_v2_grad sums the gradient of expand_v2's result over every axis that was broadcast."""

import math
from collections import defaultdict
from typing import Any

import numpy as np

from oarlock_reference.spec import (
    Attribute,
    Input,
    Job,
    Operator,
    Output,
    Rule,
    Tensor,
    as_tensor,
    dtype_of,
    indices,
    new_result,
    numbers_in,
    repeated_indices,
)
from oarlock_reference.spec.owed import FLOATS, Owed
from oarlock_reference.spec.plainest import matrix
from oarlock_reference.spec.roles import Data

OP = "expand_v2_grad"
DTYPE = Rule(f"{OP}.dtype", "guard", "`x` is float16, bfloat16, float32, float64, int32 or int64.")
SAME_DTYPE = Rule(f"{OP}.same_dtype", "guard", "`out_grad` has the dtype of `x`.")
GRAD_COVERS_RANK = Rule(
    f"{OP}.grad_covers_rank", "guard", "`out_grad` has at least as many axes as `x`."
)
SIZE_MATCHES = Rule(
    f"{OP}.size_matches", "guard", "From the right, each size of `x` is 1 or that of `out_grad`."
)


def expand_v2_grad(
    x: Data, out_grad: Data, *, out: Tensor | None = None, profile: str = "original"
) -> Tensor:
    OPERATOR.read_profile(profile)
    x = as_tensor(OP, "x", x)
    out_grad = as_tensor(OP, "out_grad", out_grad)

    if x.dtype.name not in ("float16", "bfloat16", "float32", "float64", "int32", "int64"):
        raise DTYPE.broken(f"x is {x.dtype}")
    if dtype_of(out_grad) != dtype_of(x):
        raise SAME_DTYPE.broken(f"out_grad is {out_grad.dtype}, but x {x.dtype}")
    new_axes = out_grad.ndim - x.ndim
    if new_axes < 0:
        raise GRAD_COVERS_RANK.broken(f"out_grad has shape {out_grad.shape}, and x {x.shape}")
    for own_size, size in zip(x.shape, out_grad.shape[new_axes:]):
        if own_size not in (1, size):
            raise SIZE_MATCHES.broken(f"x of shape {x.shape} does not expand to {out_grad.shape}")
    result = new_result(OP, x.shape, dtype_of(x), out, [x, out_grad])

    totals: defaultdict[tuple[int, ...], Any] = defaultdict(int)
    for item, source in zip(numbers_in(out_grad), repeated_indices(x.shape, out_grad.shape)):
        totals[source] += item
    with np.errstate(over="ignore"):
        for index in indices(x.shape):
            result[index] = _narrowed(totals[index], result.dtype)
    return result


def _narrowed(total: Any, dtype: np.dtype[Any]) -> Any:
    if dtype.kind == "i":  # integers wrap
        half = 1 << 8 * dtype.itemsize - 1
        return (total + half) % (2 * half) - half
    if dtype.kind == "V" and math.isfinite(total):  # bfloat16, which a cast would round twice
        last_place = 2.0 ** max(math.frexp(total)[1] - 8, -133)
        return round(total / last_place) * last_place
    return np.float32(total) if dtype == np.float16 else total  # float16 is summed in float32


OPERATOR = Operator(
    functions=(expand_v2_grad,),
    job=Job.REORDER,
    rules=(DTYPE, SAME_DTYPE, GRAD_COVERS_RANK, SIZE_MATCHES),
    plainest={"x": matrix()[:1], "out_grad": matrix(3), "shape": [2, 3]},
    graph_type=OP,
    inputs=(
        Input("X", "x"),
        Input("Out@GRAD", "out_grad"),
        Input("Shape", None, required=False),
        Input("expand_shapes_tensor", None, "list", required=False),
    ),
    attributes=(Attribute("shape", None, required=False),),
    outputs=(Output("X@GRAD"),),
    gradient_of="expand_v2",
    owed=Owed(FLOATS),
)
