"""number_count counts the slots that a gate gives to each expert."""

import numpy as np

from oarlock_reference.spec import (
    Attribute,
    Input,
    Job,
    Operator,
    Rule,
    Tensor,
    as_indices,
    as_integer,
    dtype_of,
    new_result,
)
from oarlock_reference.spec.owed import Owed
from oarlock_reference.spec.plainest import int64
from oarlock_reference.spec.roles import Index, Size

OP = "number_count"
INT64 = Rule(f"{OP}.int64", "framework", "`numbers` is int64.")
RANGE_NOT_NEGATIVE = Rule(f"{OP}.range_not_negative", "guard", "`upper_range` is at least 0.")


def number_count(
    numbers: Index, upper_range: Size, *, out: Tensor | None = None, profile: str = "original"
) -> Tensor:
    OPERATOR.read_profile(profile)
    numbers = as_indices(OP, "numbers", numbers)
    upper_range = as_integer(OP, "upper_range", upper_range)

    if dtype_of(numbers) != np.int64:
        raise INT64.broken(f"numbers is {numbers.dtype}")
    if upper_range < 0:
        raise RANGE_NOT_NEGATIVE.broken(f"upper_range is {upper_range}")
    result = new_result(OP, [upper_range], np.int64, out, [numbers])

    for number in range(upper_range):
        result[number] = 0
    for number in numbers.flat:
        if 0 <= number < upper_range:
            result[number] += 1
    return result


OPERATOR = Operator(
    functions=(number_count,),
    job=Job.ROUTING,
    rules=(INT64, RANGE_NOT_NEGATIVE),
    plainest={"numbers": int64([1, 0, 1]), "upper_range": 2},
    graph_type=OP,
    inputs=(Input("numbers", "numbers"),),
    attributes=(Attribute("upper_range", "upper_range"),),
    owed=Owed(("int64",), max_rank=None),
)
