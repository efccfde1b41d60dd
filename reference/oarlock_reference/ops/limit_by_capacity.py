"""limit_by_capacity serves each expert's workers in order, until its capacity is used up."""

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
from oarlock_reference.spec.roles import Data, Size

OP = "limit_by_capacity"
SAME_DTYPE = Rule(f"{OP}.same_dtype", "framework", "`expert_count` and `capacity` share a dtype.")
INT64 = Rule(f"{OP}.int64", "framework", "That dtype is int64.")
WORKERS_POSITIVE = Rule(f"{OP}.workers_positive", "guard", "`n_worker` is at least 1.")
SIZE_MATCHES = Rule(
    f"{OP}.size_matches", "guard", "`expert_count` has `n_worker` entries for each of `capacity`."
)
COUNTS_NOT_NEGATIVE = Rule(
    f"{OP}.counts_not_negative", "guard", "No entry of `expert_count` or `capacity` is negative."
)


def limit_by_capacity(
    expert_count: Data,
    capacity: Data,
    n_worker: Size,
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    OPERATOR.read_profile(profile)
    expert_count = as_indices(OP, "expert_count", expert_count)
    capacity = as_indices(OP, "capacity", capacity)
    n_worker = as_integer(OP, "n_worker", n_worker)

    if dtype_of(expert_count) != dtype_of(capacity):
        raise SAME_DTYPE.broken(f"expert_count is {expert_count.dtype}, capacity {capacity.dtype}")
    if dtype_of(capacity) != np.int64:
        raise INT64.broken(f"expert_count and capacity are {capacity.dtype}")
    if n_worker < 1:
        raise WORKERS_POSITIVE.broken(f"n_worker is {n_worker}")
    if expert_count.size != n_worker * capacity.size:
        raise SIZE_MATCHES.broken(f"{expert_count.size} counts for {n_worker} x {capacity.size}")
    result = new_result(OP, expert_count.shape, np.int64, out, [expert_count, capacity])
    for count in [*expert_count.flat, *capacity.flat]:
        if count < 0:
            raise COUNTS_NOT_NEGATIVE.broken(f"a count or a capacity is {count}")

    for expert, room in enumerate(capacity.flat):
        for worker in range(n_worker):
            entry = worker * capacity.size + expert
            served = min(expert_count.flat[entry], room)
            result.flat[entry] = served
            room -= served
    return result


OPERATOR = Operator(
    functions=(limit_by_capacity,),
    job=Job.ROUTING,
    rules=(SAME_DTYPE, INT64, WORKERS_POSITIVE, SIZE_MATCHES, COUNTS_NOT_NEGATIVE),
    plainest={"expert_count": int64([3, 1]), "capacity": int64([2, 2]), "n_worker": 1},
    graph_type=OP,
    inputs=(Input("expert_count", "expert_count"), Input("capacity", "capacity")),
    attributes=(Attribute("n_worker", "n_worker"),),
    owed=Owed(("int64",), max_rank=None),
)
