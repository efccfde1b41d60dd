"""scatter_nd_add copies a tensor, with updates added to the slices that tuples of indices name."""

import math

from oarlock_reference.spec import (
    Input,
    Job,
    Operator,
    OutOfRangeError,
    Rule,
    Tensor,
    as_indices,
    as_tensor,
    indices,
)
from oarlock_reference.spec.owed import NUMBERS, Owed
from oarlock_reference.spec.plainest import int64, matrix
from oarlock_reference.spec.roles import (
    Data,
    Index,
)
from oarlock_reference.spec.taking import IndexRules
from oarlock_reference.spec.writing import (
    SUMMABLE,
    check_same_dtype,
    check_summable,
    copy_of,
    written,
)

OP = "scatter_nd_add"
INDEX_RANK = Rule(f"{OP}.index_rank", "source", "`index` has rank 1 or more.")
DEPTH_WITHIN_RANK = Rule(
    f"{OP}.depth_within_rank", "source", "The last size of `index` is at most the rank of `x`."
)
UPDATES_SHAPE = Rule(
    f"{OP}.updates_shape",
    "source",
    "`updates` has the shape that gather_nd gives for `x` and `index`.",
)
SAME_DTYPE = Rule(f"{OP}.same_dtype", "framework", "`updates` has the dtype of `x`.")
DTYPE = Rule(f"{OP}.dtype", "guard", f"`x` is {SUMMABLE}.")
INDEX_RULES = IndexRules(OP, OutOfRangeError, if_empty="source")


def scatter_nd_add(
    x: Data, index: Index, updates: Data, *, out: Tensor | None = None, profile: str = "original"
) -> Tensor:
    profile = OPERATOR.read_profile(profile)
    x = as_tensor(OP, "x", x)
    index = as_indices(OP, "index", index)
    updates = as_tensor(OP, "updates", updates)

    if index.ndim == 0:
        raise INDEX_RANK.broken("index has rank 0")
    *tuples_shape, depth = index.shape
    if depth > x.ndim:
        raise DEPTH_WITHIN_RANK.broken(f"index has shape {index.shape}, and x rank {x.ndim}")
    if updates.shape != (shape := (*tuples_shape, *x.shape[depth:])):
        raise UPDATES_SHAPE.broken(f"updates has shape {updates.shape}, not {shape}")
    check_same_dtype(SAME_DTYPE, "updates", updates, x)
    check_summable(DTYPE, x)
    INDEX_RULES.check_dtype(index)
    places = INDEX_RULES.read(index, x.shape[:depth], x, profile)
    result = copy_of(OP, x, out, [x, index, updates], updates.size)

    slice_size, rank = math.prod(x.shape[depth:]), len(tuples_shape)
    writes = []
    for number, at in enumerate(indices(shape)):
        first = number // slice_size * depth
        writes.append(((*places[first : first + depth], *at[rank:]), updates[at]))
    return written(result, writes, adds=True)


OPERATOR = Operator(
    functions=(scatter_nd_add,),
    job=Job.WRITE,
    rules=(INDEX_RANK, DEPTH_WITHIN_RANK, UPDATES_SHAPE, SAME_DTYPE, DTYPE, *INDEX_RULES.in_order),
    plainest={"x": matrix(), "index": int64([[1]]), "updates": matrix(6)[:1]},
    graph_type=OP,
    inputs=(Input("X", "x"), Input("Index", "index"), Input("Updates", "updates")),
    owed=Owed(NUMBERS),
    indexed_sizes=lambda args: args["x"].shape[: args["index"].shape[-1]],
)
