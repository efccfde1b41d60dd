"""prune_gate_by_capacity drops the slots that come after their expert's quota is used up."""

import numpy as np

from oarlock_reference.spec import (
    Attribute,
    Input,
    Job,
    Operator,
    Output,
    Rule,
    Tensor,
    as_indices,
    as_integer,
    dtype_of,
    new_result,
)
from oarlock_reference.spec.owed import Owed
from oarlock_reference.spec.plainest import int64
from oarlock_reference.spec.roles import Data, Index, Size

OP = "prune_gate_by_capacity"
SAME_DTYPE = Rule(f"{OP}.same_dtype", "framework", "`gate_idx` and `expert_count` share a dtype.")
INT64 = Rule(f"{OP}.int64", "framework", "That dtype is int64.")
SIZES_POSITIVE = Rule(f"{OP}.sizes_positive", "guard", "`n_expert` and `n_worker` are at least 1.")
SIZE_MATCHES = Rule(
    f"{OP}.size_matches", "guard", "`expert_count` has `n_expert` times `n_worker` entries."
)
COUNTS_NOT_NEGATIVE = Rule(
    f"{OP}.counts_not_negative", "guard", "No entry of `expert_count` is negative."
)
EXPERT_IN_RANGE = Rule(
    f"{OP}.expert_in_range", "guard", "Every entry of `gate_idx` is below that number of entries."
)


def prune_gate_by_capacity(
    gate_idx: Index,
    expert_count: Data,
    n_expert: Size,
    n_worker: Size,
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    OPERATOR.read_profile(profile)
    gate_idx = as_indices(OP, "gate_idx", gate_idx)
    expert_count = as_indices(OP, "expert_count", expert_count)
    n_expert = as_integer(OP, "n_expert", n_expert)
    n_worker = as_integer(OP, "n_worker", n_worker)

    if dtype_of(gate_idx) != dtype_of(expert_count):
        raise SAME_DTYPE.broken(f"gate_idx is {gate_idx.dtype}, expert_count {expert_count.dtype}")
    if dtype_of(gate_idx) != np.int64:
        raise INT64.broken(f"gate_idx and expert_count are {gate_idx.dtype}")
    if n_expert < 1 or n_worker < 1:
        raise SIZES_POSITIVE.broken(f"n_expert is {n_expert}, and n_worker {n_worker}")
    if expert_count.size != n_expert * n_worker:
        raise SIZE_MATCHES.broken(f"{expert_count.size} counts for {n_worker} x {n_expert}")
    result = new_result(OP, gate_idx.shape, np.int64, out, [gate_idx, expert_count])
    quotas = [int(count) for count in expert_count.flat]
    if min(quotas) < 0:
        raise COUNTS_NOT_NEGATIVE.broken(f"a count is {min(quotas)}")

    for slot, expert in enumerate(gate_idx.flat):
        if expert >= len(quotas):
            raise EXPERT_IN_RANGE.broken(f"gate_idx.flat[{slot}] is {expert}, of {len(quotas)}")
        if expert < 0:  # dropped already
            result.flat[slot] = expert
        elif quotas[expert] > 0:
            quotas[expert] -= 1
            result.flat[slot] = expert
        else:
            result.flat[slot] = -1
    return result


OPERATOR = Operator(
    functions=(prune_gate_by_capacity,),
    job=Job.ROUTING,
    rules=(SAME_DTYPE, INT64, SIZES_POSITIVE, SIZE_MATCHES, COUNTS_NOT_NEGATIVE, EXPERT_IN_RANGE),
    plainest={
        "gate_idx": int64([1, 0, 0]),
        "expert_count": int64([1, 1]),
        "n_expert": 2,
        "n_worker": 1,
    },
    graph_type=OP,
    inputs=(Input("GateIdx", "gate_idx"), Input("ExpertCount", "expert_count")),
    attributes=(Attribute("n_expert", "n_expert"), Attribute("n_worker", "n_worker")),
    outputs=(Output("NewGateIdx"),),
    owed=Owed(("int64",), max_rank=None),
)
