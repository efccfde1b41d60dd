"""gather_nd takes the slices of a tensor that tuples of indices name on its leading axes."""

from oarlock_reference.spec import (
    Input,
    Job,
    Operator,
    Rule,
    Tensor,
    as_indices,
    dtype_of,
    indices,
    new_result,
)
from oarlock_reference.spec.errors import InvalidArgumentError
from oarlock_reference.spec.gradients import adjoint, gradient_record
from oarlock_reference.spec.lod import tensor_and_lod, with_lod
from oarlock_reference.spec.plainest import int64, matrix
from oarlock_reference.spec.ragged import Ragged
from oarlock_reference.spec.roles import Data, Index, Rows
from oarlock_reference.spec.taking import IndexRules

OP = "gather_nd"
INDEX_RANK = Rule(f"{OP}.index_rank", "source", "`index` has rank 1 or more.")
DEPTH_WITHIN_RANK = Rule(
    f"{OP}.depth_within_rank", "source", "The last size of `index` is at most the rank of `x`."
)
INDEX_RULES = IndexRules(OP, InvalidArgumentError)


def gather_nd(
    x: Rows, index: Index, *, out: Tensor | None = None, profile: str = "original"
) -> Tensor | Ragged:
    profile = OPERATOR.read_profile(profile)
    x, lod = tensor_and_lod(OP, "x", x, out)
    index = as_indices(OP, "index", index)

    if index.ndim == 0:
        raise INDEX_RANK.broken("index has rank 0")
    *tuples_shape, depth = index.shape
    if depth > x.ndim:
        raise DEPTH_WITHIN_RANK.broken(f"index has shape {index.shape}, and x rank {x.ndim}")
    INDEX_RULES.check_dtype(index)
    slice_shape = x.shape[depth:]
    result = new_result(OP, (*tuples_shape, *slice_shape), dtype_of(x), out, [x, index])
    places = INDEX_RULES.read(index, x.shape[:depth], result, profile)
    if result.size == 0:  # there may be more empty tuples than a loop could count
        return with_lod(result, x, lod)

    for n, outer in enumerate(indices(tuples_shape)):
        source = places[n * depth : (n + 1) * depth]
        for inner in indices(slice_shape):
            result[*outer, *inner] = x[*source, *inner]
    return with_lod(result, x, lod)


OPERATOR = Operator(
    functions=(gather_nd,),
    job=Job.TAKE,
    rules=(INDEX_RANK, DEPTH_WITHIN_RANK, *INDEX_RULES.in_order),
    plainest={"x": matrix(), "index": int64([[1, 0], [0, 2]])},
    graph_type=OP,
    inputs=(Input("X", "x"), Input("Index", "index")),
    indexed_sizes=lambda args: args["x"].shape[: args["index"].shape[-1]],
)


def gather_nd_grad(
    x: Data, index: Index, out_grad: Data, *, out: Tensor | None = None, profile: str = "original"
) -> Tensor:
    """gather_nd_grad adds each slice of a gradient to the slice that gather_nd took."""
    (result,) = adjoint(GRADIENT, gather_nd, out, profile, x=x, index=index, out_grad=out_grad)
    return result


GRADIENT = gradient_record(OPERATOR, gather_nd_grad, sums=True)
