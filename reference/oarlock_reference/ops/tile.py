"""tile repeats a whole tensor along each axis."""

from oarlock_reference.spec import (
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
    listed,
    new_result,
    repeated_indices,
)
from oarlock_reference.spec.gradients import adjoint, gradient_record
from oarlock_reference.spec.lod import tensor_and_lod, with_lod
from oarlock_reference.spec.owed import NUMBERS, Owed
from oarlock_reference.spec.plainest import matrix
from oarlock_reference.spec.ragged import Ragged
from oarlock_reference.spec.roles import Data, Rows, Sizes
from oarlock_reference.spec.slicing import parts_of

OP = "tile"
REPEAT_NOT_NEGATIVE = Rule(f"{OP}.repeat_not_negative", "source", "A repeat is not negative.")
REPEAT_NOT_ZERO = Rule(
    f"{OP}.repeat_not_zero", "source", "A repeat is not 0.", origin_from={PADDLE_3_3: None}
)


def tile(
    x: Rows, repeat_times: Sizes, *, out: Tensor | None = None, profile: str = "original"
) -> Tensor | Ragged:
    profile = OPERATOR.read_profile(profile)
    x, lod = tensor_and_lod(OP, "x", x, out)
    repeats = as_sizes(OP, "repeat_times", listed(repeat_times))

    for i, repeat in enumerate(repeats):
        if repeat < 0:
            raise REPEAT_NOT_NEGATIVE.broken(f"repeat_times[{i}] is {repeat}")
        if repeat == 0 and profile < PADDLE_3_3:
            raise REPEAT_NOT_ZERO.broken(f"repeat_times[{i}] is 0")
    repeats = [1] * (x.ndim - len(repeats)) + repeats
    new_axes = len(repeats) - x.ndim
    shape = [size * repeat for size, repeat in zip([1] * new_axes + [*x.shape], repeats)]
    result = new_result(OP, shape, dtype_of(x), out, [x, *parts_of(repeat_times)])

    for index, source in zip(indices(shape), repeated_indices(x.shape, shape)):
        result[index] = x[source]
    return with_lod(result, x, lod)


OPERATOR = Operator(
    functions=(tile,),
    job=Job.REORDER,
    rules=(REPEAT_NOT_NEGATIVE, REPEAT_NOT_ZERO),
    plainest={"x": matrix(), "repeat_times": [2, 1]},
    graph_type=OP,
    inputs=(
        Input("X", "x"),
        Input("RepeatTimes", "repeat_times", required=False),
        Input("repeat_times_tensor", "repeat_times", "list", required=False),
    ),
    attributes=(Attribute("repeat_times", "repeat_times", required=False, default=()),),
    owed=Owed((*NUMBERS, "bool")),
    owed_from={PADDLE_3_3: Owed(max_rank=7)},
)


def tile_grad(
    x: Data,
    out_grad: Data,
    repeat_times: Sizes,
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    """tile_grad adds up a gradient's tiles."""
    (result,) = adjoint(
        GRADIENT, tile, out, profile, x=x, out_grad=out_grad, repeat_times=repeat_times
    )
    return result


GRADIENT = gradient_record(OPERATOR, tile_grad, sums=True)
