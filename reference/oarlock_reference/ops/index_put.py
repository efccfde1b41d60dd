"""index_put copies a tensor, with a value written or added where integers and masks point."""

import math
from itertools import zip_longest

import numpy as np

from oarlock_reference.spec import (
    Attribute,
    Input,
    Job,
    Operator,
    OutOfRangeError,
    Output,
    Rule,
    Tensor,
    as_flag,
    as_indices,
    as_list,
    as_tensor,
    dtype_of,
    repeated_indices,
)
from oarlock_reference.spec import indices as every_index
from oarlock_reference.spec.plainest import int64, matrix
from oarlock_reference.spec.roles import (
    Data,
    Flag,
    IndexList,
)
from oarlock_reference.spec.taking import places_in
from oarlock_reference.spec.writing import (
    SUMMABLE,
    check_same_dtype,
    check_summable,
    copy_of,
    written,
)

OP = "index_put"
INDICES_GIVEN = Rule(f"{OP}.indices_given", "source", "There is at least one index.")
RANK_AT_MOST_SIX = Rule(f"{OP}.rank_at_most_six", "source", "`x` has rank 6 at most.")
SAME_DTYPE = Rule(f"{OP}.same_dtype", "source", "`value` has the dtype of `x`.")
DTYPE = Rule(f"{OP}.dtype", "guard", f"With `accumulate`, `x` is {SUMMABLE}.")
INDEX_DTYPE = Rule(f"{OP}.index_dtype", "framework", "An index is int32, int64 or bool.")
DEPTH_WITHIN_RANK = Rule(
    f"{OP}.depth_within_rank", "guard", "`x` has an axis left for an integer index."
)
MASK_SHAPE = Rule(
    f"{OP}.mask_shape", "guard", "A mask has the sizes of one or more of the axes that come next."
)
INDEX_IN_RANGE = Rule(
    f"{OP}.index_in_range",
    "guard",
    "An integer is from -size to size - 1 of its axis.",
    OutOfRangeError,
)
INDICES_BROADCAST = Rule(
    f"{OP}.indices_broadcast",
    "source",
    "The indices broadcast to a shape of rank 1 or more. A mask counts as the list of its places.",
)
VALUE_BROADCASTS = Rule(
    f"{OP}.value_broadcasts",
    "source",
    "`value` has one item, or broadcasts to that shape followed by the sizes of the other axes.",
)


def index_put(
    x: Data,
    indices: IndexList,
    value: Data,
    accumulate: Flag = False,
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    OPERATOR.read_profile(profile)
    x = as_tensor(OP, "x", x)
    given = [
        as_indices(OP, f"indices[{n}]", each)
        for n, each in enumerate(as_list(OP, "indices", indices))
    ]
    value = as_tensor(OP, "value", value)
    accumulate = as_flag(OP, "accumulate", accumulate)

    if not given:
        raise INDICES_GIVEN.broken("indices is empty")
    if x.ndim > 6:
        raise RANK_AT_MOST_SIX.broken(f"x has rank {x.ndim}")
    check_same_dtype(SAME_DTYPE, "value", value, x)
    if accumulate:
        check_summable(DTYPE, x)
    by_axis: list[Tensor] = []
    for n, index in enumerate(given):
        by_axis += _places(f"indices[{n}]", index, x.shape[len(by_axis) :])
    picked, rest = _broadcast([each.shape for each in by_axis]), x.shape[len(by_axis) :]
    shape = (*picked, *rest)
    source = value.reshape(()) if value.size == 1 else value
    aligned = zip(reversed(source.shape), reversed(shape))
    if source.ndim > len(shape) or any(own not in (1, size) for own, size in aligned):
        raise VALUE_BROADCASTS.broken(f"value has shape {value.shape}, and the target {shape}")
    result = copy_of(OP, x, out, [x, value, *given], math.prod(shape))

    leading = zip(*([each[at] for at in repeated_indices(each.shape, picked)] for each in by_axis))
    targets = ((*first, *at) for first in leading for at in every_index(rest))
    items = (source[at] for at in repeated_indices(source.shape, shape))
    return written(result, zip(targets, items), adds=accumulate)


def _places(name: str, index: Tensor, sizes: tuple[int, ...]) -> list[Tensor]:
    """For each axis that the index stands for, the places along it. `sizes` are those left."""
    if dtype_of(index) not in (np.int32, np.int64, np.bool_):
        raise INDEX_DTYPE.broken(f"{name} is {index.dtype}")
    if index.dtype != bool:
        if not sizes:
            raise DEPTH_WITHIN_RANK.broken(f"x has no axis left for {name}")
        places = places_in(INDEX_IN_RANGE, name, index, sizes[:1], wraps=True)
        return [int64(places).reshape(index.shape)]
    if index.ndim == 0 or index.shape != sizes[: index.ndim]:
        raise MASK_SHAPE.broken(f"{name} has shape {index.shape}, where x has {sizes}")
    chosen = [at for at in every_index(index.shape) if index[at]]
    return [int64([at[axis] for at in chosen]) for axis in range(index.ndim)]


def _broadcast(shapes: list[tuple[int, ...]]) -> list[int]:
    result: list[int] = []
    for sizes in zip_longest(*map(reversed, shapes), fillvalue=1):
        size, *others = set(sizes) - {1} or {1}
        if others:
            raise INDICES_BROADCAST.broken(f"the indices have the shapes {shapes}")
        result.insert(0, size)
    if not result:
        raise INDICES_BROADCAST.broken("every index has rank 0")
    return result


OPERATOR = Operator(
    functions=(index_put,),
    job=Job.WRITE,
    rules=(
        *(INDICES_GIVEN, RANK_AT_MOST_SIX, SAME_DTYPE, DTYPE, INDEX_DTYPE, DEPTH_WITHIN_RANK),
        *(MASK_SHAPE, INDEX_IN_RANGE, INDICES_BROADCAST, VALUE_BROADCASTS),
    ),
    plainest={"x": matrix(), "indices": [int64([1])], "value": matrix(6)[:1]},
    graph_type=OP,
    inputs=(Input("x", "x"), Input("indices", "indices", "list"), Input("value", "value")),
    attributes=(Attribute("accumulate", "accumulate", required=False),),
    outputs=(Output("out"),),
    indexed_sizes=lambda args: args["x"].shape,
)
