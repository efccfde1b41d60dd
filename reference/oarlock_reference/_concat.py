"""concat joins tensors along an axis. It is what concat_p is lowered to."""

from typing import Any

from oarlock_reference._call import (
    Tensor,
    as_integer,
    as_list,
    as_tensor,
    dtype_of,
    indices,
    new_result,
)
from oarlock_reference._joining import JoinRules

OP = "concat"
JOIN_RULES = JoinRules(OP, origin="framework")


def concat(xs: Any, axis: int = 0, *, out: Tensor | None = None) -> Tensor:
    xs = [as_tensor(OP, f"input {n}", x) for n, x in enumerate(as_list(OP, "xs", xs), 1)]
    shape, axis = JOIN_RULES.check(xs, as_integer(OP, "axis", axis))
    result = new_result(OP, shape, dtype_of(xs[0]), out, xs)

    start = 0
    for x in xs:
        for index in indices(x.shape):
            result[*index[:axis], start + index[axis], *index[axis + 1 :]] = x[index]
        start += x.shape[axis]
    return result
