"""expand_v2 broadcasts a tensor to a shape, aligned from the right, into new memory."""

from oarlock_reference.spec import (
    PADDLE_2_6,
    PADDLE_3_3,
    Attribute,
    Input,
    Job,
    Operator,
    Rule,
    Tensor,
    as_sizes,
    dtype_of,
    indices,
    new_result,
    repeated_indices,
)
from oarlock_reference.spec.lod import tensor_and_lod, with_lod
from oarlock_reference.spec.owed import Owed
from oarlock_reference.spec.plainest import matrix
from oarlock_reference.spec.ragged import Ragged
from oarlock_reference.spec.roles import Rows, Sizes
from oarlock_reference.spec.slicing import parts_of

OP = "expand_v2"
SHAPE_VALID = Rule(
    f"{OP}.shape_valid",
    "guard",
    "`shape` is a one-dimensional integer array, or a sequence of integers and one-element "
    "integer arrays.",
)
SHAPE_COVERS_RANK = Rule(
    f"{OP}.shape_covers_rank", "source", "`shape` has at least as many sizes as `x` has axes."
)
SIZE_NOT_ZERO = Rule(f"{OP}.size_not_zero", "source", "A size is not 0.")
NEW_AXIS_POSITIVE = Rule(
    f"{OP}.new_axis_positive", "source", "A size on a new leading axis is positive."
)
SIZE_MATCHES = Rule(
    f"{OP}.size_matches", "source", "A positive size equals that of `x`, unless that is 1."
)
ONLY_MINUS_ONE = Rule(f"{OP}.only_minus_one", "source", "A negative size is -1.")
RANK_POSITIVE = Rule(
    f"{OP}.rank_positive", "source", "`x` has rank 1 or more.", origin_from={PADDLE_2_6: None}
)


def expand_v2(
    x: Rows, shape: Sizes, *, out: Tensor | None = None, profile: str = "original"
) -> Tensor | Ragged:
    profile = OPERATOR.read_profile(profile)
    x, lod = tensor_and_lod(OP, "x", x, out)
    sizes = as_sizes(OP, "shape", shape, SHAPE_VALID)

    new_axes = len(sizes) - x.ndim
    if new_axes < 0:
        raise SHAPE_COVERS_RANK.broken(f"shape {sizes} is shorter than x's {x.shape}")
    for axis, size in enumerate(sizes):
        is_new = axis < new_axes
        own_size = 1 if is_new else x.shape[axis - new_axes]
        where = f"shape[{axis}] is {size}"
        if size == 0 and not (profile >= PADDLE_3_3 and own_size <= 1):
            raise SIZE_NOT_ZERO.broken(where, allowed_by=PADDLE_3_3 if own_size <= 1 else None)
        if size < 0 and is_new:
            raise NEW_AXIS_POSITIVE.broken(f"{where}, on a new axis")
        if size > 0 and own_size not in (1, size):
            raise SIZE_MATCHES.broken(f"{where}, where x has {own_size}")
        if size < -1:
            raise ONLY_MINUS_ONE.broken(where)
        if size == -1:
            sizes[axis] = own_size
    if x.ndim == 0 and profile < PADDLE_2_6:
        raise RANK_POSITIVE.broken("x has rank 0")
    result = new_result(OP, sizes, dtype_of(x), out, [x, *parts_of(shape)])

    for index, source in zip(indices(sizes), repeated_indices(x.shape, sizes)):
        result[index] = x[source]
    return with_lod(result, x, lod)


OPERATOR = Operator(
    functions=(expand_v2,),
    job=Job.REORDER,
    rules=(
        SHAPE_VALID,
        SHAPE_COVERS_RANK,
        SIZE_NOT_ZERO,
        NEW_AXIS_POSITIVE,
        SIZE_MATCHES,
        ONLY_MINUS_ONE,
        RANK_POSITIVE,
    ),
    plainest={"x": matrix(), "shape": [2, 2, 3]},
    graph_type=OP,
    inputs=(
        Input("X", "x"),
        Input("Shape", "shape", required=False),
        Input("expand_shapes_tensor", "shape", "list", required=False),
    ),
    attributes=(Attribute("shape", "shape", required=False, default=()),),
    pir={"expand": {}},
    owed_from={PADDLE_3_3: Owed(max_rank=8)},
)
