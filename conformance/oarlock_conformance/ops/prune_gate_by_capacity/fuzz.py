"""Valid calls of prune_gate_by_capacity, and calls one step outside a rule."""

from hypothesis import strategies as st

from oarlock_conformance.fuzz.families import narrowed
from oarlock_conformance.fuzz.parts import EXCESS, Call, Draw, integers, one_fault, position, shape


@st.composite
def calls(draw: Draw) -> Call:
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
    gate, quotas = narrowed(draw, fault, gate, quotas)
    args = {"gate_idx": gate, "expert_count": quotas, "n_expert": experts, "n_worker": workers}
    return Call(args, required_from=None if (gate < 0).any() else "original")
