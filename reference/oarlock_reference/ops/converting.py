"""The operators that copy a tensor, in its own dtype or in another."""

from oarlock_reference.spec import (
    Attribute,
    Input,
    Job,
    Operator,
    Tensor,
    as_profile,
    dtype_of,
    indices,
    new_result,
    rules_of,
)
from oarlock_reference.spec.lod import tensor_and_lod, with_lod
from oarlock_reference.spec.numbers import (
    NUMBER_DTYPE,
    as_dtype,
    check_number,
    converted,
)
from oarlock_reference.spec.plainest import matrix
from oarlock_reference.spec.ragged import Ragged
from oarlock_reference.spec.roles import (
    Dtype,
    Rows,
)


def assign(x: Rows, *, out: Tensor | None = None, profile: str = "original") -> Tensor | Ragged:
    """assign copies a tensor."""
    as_profile("assign", profile)
    x, lod = tensor_and_lod("assign", "x", x, out)
    result = new_result("assign", x.shape, dtype_of(x), out, [x])
    for at in indices(x.shape):
        result[at] = x[at]
    return with_lod(result, x, lod)


def cast(
    x: Rows, dtype: Dtype, *, out: Tensor | None = None, profile: str = "original"
) -> Tensor | Ragged:
    """cast converts each item to another dtype."""
    op = "cast"
    as_profile(op, profile)
    x, lod = tensor_and_lod(op, "x", x, out)
    dtype = as_dtype(op, dtype)

    check_number(op, x.dtype)
    check_number(op, dtype)
    result = new_result(op, x.shape, dtype, out, [x])
    result[...] = converted(x, dtype)
    return with_lod(result, x, lod)


ASSIGN = Operator(
    functions=(assign,),
    job=Job.MAKE,
    rules=(),
    plainest={"x": matrix()},
    graph_type="assign",
    other_types={"share_data": "Out"},
    inputs=(Input("X", "x"),),
    pir={"share_data": {}, "assign_out": {}},
)
CAST = Operator(
    functions=(cast,),
    job=Job.MAKE,
    rules=rules_of("cast", NUMBER_DTYPE),
    plainest={"x": matrix(), "dtype": "int64", "in_dtype": 5},
    graph_type="cast",
    inputs=(Input("X", "x"),),
    attributes=(
        Attribute("out_dtype", "dtype", form="dtype"),
        Attribute("in_dtype", None, required=False),
    ),
)
