"""Valid calls of limit_by_capacity, and calls one step outside a rule."""

from hypothesis import strategies as st

from oarlock_conformance.fuzz.families import narrowed
from oarlock_conformance.fuzz.parts import Call, Draw, integers, one_fault, position, shape


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(draw, "mixed", "dtype", "workers", "size", "negative")
    workers, experts = shape(draw, 2, 2)
    counts = integers(draw, [workers * experts + (fault == "size")], 0, 9)
    capacity = integers(draw, [experts], 0, 6 * workers)
    if fault == "workers":
        workers = draw(st.integers(-1, 0))
    elif fault == "negative":
        tensor = counts if draw(st.booleans()) else capacity
        tensor[position(draw, tensor.size)] = -1
    counts, capacity = narrowed(draw, fault, counts, capacity)
    return Call({"expert_count": counts, "capacity": capacity, "n_worker": workers})
