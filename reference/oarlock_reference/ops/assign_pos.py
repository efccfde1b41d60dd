"""assign_pos groups the slots of a mixture-of-experts gate by expert."""

from itertools import pairwise

import numpy as np

from oarlock_reference.spec import (
    Input,
    Job,
    NotFoundError,
    Operator,
    Output,
    Rule,
    Tensor,
    as_indices,
    dtype_of,
    new_result,
)
from oarlock_reference.spec.owed import Owed
from oarlock_reference.spec.plainest import int64
from oarlock_reference.spec.roles import Index, Sizes

OP = "assign_pos"
CUM_COUNT_GIVEN = Rule(f"{OP}.cum_count_given", "source", "`cum_count` is given.", NotFoundError)
EFF_NUM_LEN_GIVEN = Rule(
    f"{OP}.eff_num_len_given", "source", "`eff_num_len` is given.", NotFoundError
)
X_GIVEN = Rule(f"{OP}.x_given", "source", "`x` is given.", NotFoundError)
OUT_GIVEN = Rule(f"{OP}.out_given", "source", "`Out` is among `run_op`'s outputs.", NotFoundError)
SAME_DTYPE = Rule(f"{OP}.same_dtype", "source", "`cum_count` and `x` share a dtype.")
INT64 = Rule(f"{OP}.int64", "source", "That dtype is int64.")
CUM_COUNT_VALID = Rule(
    f"{OP}.cum_count_valid",
    "guard",
    "`cum_count` is one-dimensional, is not negative and never decreases.",
)
LENGTH_MATCHES = Rule(
    f"{OP}.length_matches",
    "guard",
    "`eff_num_len` is one integer, equal to the last of `cum_count`, or to 0 if that is empty.",
)
EXPERT_IN_RANGE = Rule(
    f"{OP}.expert_in_range", "guard", "Every entry of `x` is below the length of `cum_count`."
)
COUNTS_MATCH = Rule(
    f"{OP}.counts_match", "guard", "Each expert has as many slots as `cum_count` says."
)


def assign_pos(
    x: Index,
    cum_count: Index,
    eff_num_len: Sizes,
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    OPERATOR.read_profile(profile)
    x, cum_count, eff_num_len = (
        None if value is None else as_indices(OP, name, value)
        for name, value in [("x", x), ("cum_count", cum_count), ("eff_num_len", eff_num_len)]
    )
    if cum_count is None:
        raise CUM_COUNT_GIVEN.broken("cum_count is None")
    if eff_num_len is None:
        raise EFF_NUM_LEN_GIVEN.broken("eff_num_len is None")
    if x is None:
        raise X_GIVEN.broken("x is None")
    if dtype_of(cum_count) != dtype_of(x):
        raise SAME_DTYPE.broken(f"cum_count is {cum_count.dtype}, but x is {x.dtype}")
    if dtype_of(x) != np.int64:
        raise INT64.broken(f"x and cum_count are {x.dtype}")

    if cum_count.ndim != 1:
        raise CUM_COUNT_VALID.broken(f"cum_count has shape {cum_count.shape}")
    bounds = [0, *cum_count.tolist()]
    groups = list(pairwise(bounds))
    for expert, (start, end) in enumerate(groups):
        if end < start:
            raise CUM_COUNT_VALID.broken(f"cum_count[{expert}] is {end}, below {start}")
    if eff_num_len.size != 1 or eff_num_len.dtype.kind not in "iu":
        raise LENGTH_MATCHES.broken(f"eff_num_len is {eff_num_len!r}, not one integer")
    if eff_num_len.item() != bounds[-1]:
        raise LENGTH_MATCHES.broken(f"eff_num_len is {eff_num_len.item()}, not {bounds[-1]}")
    if bounds[-1] > x.size:
        _slots_by_expert(x, groups)  # the counts cannot match: refuse before allocating
    result = new_result(OP, [bounds[-1]], np.int64, out, [x, cum_count, eff_num_len])

    for (_, end), slots in zip(groups, _slots_by_expert(x, groups)):
        # Paddle's kernel, run serially, fills each group from its end.
        for seen, slot in enumerate(slots):
            result[end - 1 - seen] = slot
    return result


def _slots_by_expert(x: Tensor, groups: list[tuple[int, int]]) -> list[list[int]]:
    slots_of: list[list[int]] = [[] for _ in groups]
    for slot, expert in enumerate(x.flat):
        if expert >= len(groups):
            raise EXPERT_IN_RANGE.broken(f"x.flat[{slot}] is {expert}, of {len(groups)} experts")
        if expert >= 0:
            slots_of[expert].append(slot)
    for expert, (start, end) in enumerate(groups):
        count = len(slots_of[expert])
        if count != end - start:
            raise COUNTS_MATCH.broken(f"expert {expert} has {count} slots, not {end - start}")
    return slots_of


OPERATOR = Operator(
    functions=(assign_pos,),
    job=Job.ROUTING,
    rules=(
        CUM_COUNT_GIVEN,
        EFF_NUM_LEN_GIVEN,
        X_GIVEN,
        OUT_GIVEN,
        SAME_DTYPE,
        INT64,
        CUM_COUNT_VALID,
        LENGTH_MATCHES,
        EXPERT_IN_RANGE,
        COUNTS_MATCH,
    ),
    plainest={"x": int64([1, 0, 2]), "cum_count": int64([1, 2, 3]), "eff_num_len": int64([3])},
    graph_type=OP,
    inputs=(
        Input("cum_count", "cum_count", missing_rule=CUM_COUNT_GIVEN),
        Input("eff_num_len", "eff_num_len", missing_rule=EFF_NUM_LEN_GIVEN),
        Input("X", "x", missing_rule=X_GIVEN),
    ),
    outputs=(Output("Out", missing_rule=OUT_GIVEN),),
    owed=Owed(("int64",), max_rank=None),
)
