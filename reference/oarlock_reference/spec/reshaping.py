"""What the operators that change only the shape share."""

from collections.abc import Sequence
from typing import Any

from oarlock_reference.spec.arguments import Tensor, dtype_of
from oarlock_reference.spec.results import indices, new_result
from oarlock_reference.spec.slicing import parts_of


def reshaped(op: str, x: Tensor, sizes: Sequence[int], out: Any, argument: Any = ()) -> Tensor:
    """The items of `x` in C order, under these sizes. `out` may not overlap `argument` either."""
    result = new_result(op, sizes, dtype_of(x), out, [x, *parts_of(argument)])
    for index, source in zip(indices(sizes), indices(x.shape)):
        result[index] = x[source]
    return result
