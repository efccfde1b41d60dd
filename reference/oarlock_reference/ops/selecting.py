"""The operators that keep what a mask picks. A result's shape depends on values."""

import math

import numpy as np

from oarlock_reference.spec import (
    Input,
    Job,
    Operator,
    Output,
    Rule,
    Tensor,
    as_profile,
    as_tensor,
    dtype_of,
    indices,
    new_result,
    numbers_in,
    repeated_indices,
    spend,
)
from oarlock_reference.spec.broadcasting import (
    common_shape,
    repeated_numbers,
)
from oarlock_reference.spec.numbers import (
    NUMBER_DTYPE,
    check_number,
)
from oarlock_reference.spec.owed import NUMBERS, Owed
from oarlock_reference.spec.plainest import flags, matrix
from oarlock_reference.spec.roles import (
    Data,
    Mask,
)

HAS_AXES = Rule("nonzero.has_axes", "source", "`x` has rank 1 or more.")
MASK_BROADCASTS = Rule(
    "masked_select.shapes_broadcast",
    "guard",
    "Aligned from the right, the sizes of `x` and `mask` are equal, or one is 1.",
)
MASK_DTYPE = Rule("masked_select.mask_dtype", "framework", "`mask` is bool.")


def nonzero(x: Data, *, profile: str = "original") -> Tensor:
    """nonzero gives the indices of the items that are not 0, one in each row."""
    op = "nonzero"
    as_profile(op, profile)
    x = as_tensor(op, "x", x)

    check_number(op, x.dtype)
    if x.ndim == 0:
        raise HAS_AXES.broken("x has rank 0")
    spend(x.size)
    chosen = [at for at, number in zip(indices(x.shape), numbers_in(x)) if number]
    result = new_result(op, (len(chosen), x.ndim), np.int64, None, [])

    result.flat[:] = [place for at in chosen for place in at]
    return result


def masked_select(x: Data, mask: Mask, *, profile: str = "original") -> Tensor:
    """masked_select lists the items where a mask is true."""
    op = "masked_select"
    as_profile(op, profile)
    x, mask = as_tensor(op, "x", x), as_tensor(op, "mask", mask)

    shape = common_shape(MASK_BROADCASTS, x, mask)
    if mask.dtype != bool:
        raise MASK_DTYPE.broken(f"mask is {mask.dtype}")
    spend(math.prod(shape))
    pairs = zip(repeated_indices(x.shape, shape), repeated_numbers(mask, shape))
    chosen = [source for source, is_set in pairs if is_set]
    result = new_result(op, [len(chosen)], dtype_of(x), None, [])

    for position, source in enumerate(chosen):
        result[position] = x[source]
    return result


NONZERO = Operator(
    functions=(nonzero,),
    job=Job.SEARCH,
    rules=(NUMBER_DTYPE.of("nonzero"), HAS_AXES),
    plainest={"x": flags()},
    graph_type="where_index",
    inputs=(Input("Condition", "x"),),
    pir={"nonzero": {"condition": "x"}},
    owed=Owed((*NUMBERS, "bool")),
)
MASKED_SELECT = Operator(
    functions=(masked_select,),
    job=Job.SEARCH,
    rules=(MASK_BROADCASTS, MASK_DTYPE),
    plainest={"x": matrix(), "mask": flags()},
    graph_type="masked_select",
    inputs=(Input("X", "x"), Input("Mask", "mask")),
    outputs=(Output("Y"),),
    owed=Owed(NUMBERS),
)
