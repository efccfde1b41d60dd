"""For the expert-routing operators: valid calls, and calls one step outside one of their rules."""

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.fuzz.parts import (
    EXCESS,
    FLOAT_DTYPES,
    SIZES,
    Call,
    Draw,
    integers,
    one_fault,
    other_dtype,
    position,
    shape,
    values,
)
from oarlock_conformance.worker.wire import Tensor


def _narrowed(draw: Draw, fault: str, first: Tensor, second: Tensor) -> tuple[Tensor, Tensor]:
    """The two faults of dtype: one of a pair is int32, or both are."""
    narrow = {"mixed": [draw(st.booleans())], "dtype": [False, True]}.get(fault, [])
    return (
        first.astype("int32") if False in narrow else first,
        second.astype("int32") if True in narrow else second,
    )


@st.composite
def assign_pos(draw: Draw) -> Call:
    fault = one_fault(draw, "mixed", "dtype", "falls", "length", "expert", "counts")
    experts = draw(SIZES)
    x = integers(draw, shape(draw, 1, 2), -draw(st.integers(0, 1)), experts)
    cum_count = np.bincount(x[x >= 0], minlength=experts).cumsum()
    length, slot = cum_count[-1:].copy(), position(draw, x.size)
    if fault == "falls":
        cum_count = np.append(cum_count[0] + 1, cum_count)
    elif fault == "length":
        length += draw(st.sampled_from([1, -1]))
    elif fault == "expert":
        x.flat[slot] = experts + draw(EXCESS)
    elif fault == "counts":
        x.flat[slot] = (x.flat[slot] + 2) % (experts + 1) - 1  # the next expert, or dropped
    x, cum_count = _narrowed(draw, fault, x, cum_count)
    args = {"x": x, "cum_count": cum_count, "eff_num_len": length}
    return Call(args, may_overwrite=["cum_count"])


@st.composite
def number_count(draw: Draw) -> Call:
    fault = one_fault(draw, "dtype", "range")
    upper_range = draw(SIZES)
    numbers = integers(draw, shape(draw, 1, 2), -1, upper_range + 1)
    numbers.flat[position(draw, numbers.size)] += draw(EXCESS)
    return Call(
        {
            "numbers": numbers.astype("int32") if fault == "dtype" else numbers,
            "upper_range": -upper_range if fault == "range" else upper_range,
        }
    )


@st.composite
def limit_by_capacity(draw: Draw) -> Call:
    fault = one_fault(draw, "mixed", "dtype", "workers", "size", "negative")
    workers, experts = shape(draw, 2, 2)
    counts = integers(draw, [workers * experts + (fault == "size")], 0, 9)
    capacity = integers(draw, [experts], 0, 6 * workers)
    if fault == "workers":
        workers = draw(st.integers(-1, 0))
    elif fault == "negative":
        tensor = counts if draw(st.booleans()) else capacity
        tensor[position(draw, tensor.size)] = -1
    counts, capacity = _narrowed(draw, fault, counts, capacity)
    return Call({"expert_count": counts, "capacity": capacity, "n_worker": workers})


@st.composite
def prune_gate_by_capacity(draw: Draw) -> Call:
    fault = one_fault(draw, "mixed", "dtype", "workers", "size", "negative", "expert")
    workers, experts = shape(draw, 2, 2, items=70)
    gate = integers(draw, shape(draw, 1, 2), -draw(st.integers(0, 1)), workers * experts)
    quotas = integers(draw, [workers * experts + (fault == "size")], 0, 2 + gate.size // experts)
    if fault == "workers":
        workers, experts = -workers, -experts
    elif fault == "negative":
        quotas[position(draw, quotas.size)] = -1
    elif fault == "expert":
        gate.flat[position(draw, gate.size)] = quotas.size + draw(EXCESS)
    gate, quotas = _narrowed(draw, fault, gate, quotas)
    args = {"gate_idx": gate, "expert_count": quotas, "n_expert": experts, "n_worker": workers}
    return Call(args, optional=bool((gate < 0).any()))


@st.composite
def random_routing(draw: Draw) -> Call:
    fault = one_fault(draw, "indices", "dtype", "mixed", "choices", "shape", "prob")
    tokens, choices = draw(SIZES), 2 + (fault == "choices")
    dtype = "int64" if fault == "dtype" else draw(st.sampled_from(FLOAT_DTYPES))
    prob_dtype = other_dtype(draw, dtype, FLOAT_DTYPES) if fault == "mixed" else dtype
    prob = values(draw, [tokens + (fault == "prob")], prob_dtype)
    if draw(st.booleans()):  # around the ties: twice the second value of token i is 4 i + 4
        prob = (4 * np.arange(len(prob)) + integers(draw, prob.shape, 3, 6)).astype(prob_dtype)
    return Call(
        {
            "topk_idx": values(draw, [tokens, choices], "int32" if fault == "indices" else "int64"),
            "topk_value": values(draw, [tokens, choices + (fault == "shape")], dtype),
            "prob": prob,
        }
    )
