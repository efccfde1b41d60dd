"""Valid calls of transpose, and calls one step outside a rule."""

from hypothesis import strategies as st

from oarlock_conformance.fuzz.parts import MOVED_DTYPES, Call, Draw, one_fault, position, values
from oarlock_conformance.fuzz.shapes import any_shape, axis_outside


@st.composite
def calls(draw: Draw) -> Call:
    fault = one_fault(draw, "long", "range", "twice", "short")
    own = any_shape(draw, {"range": 1, "twice": 2, "short": 1}.get(fault, 0))
    rank, natural = len(own), None
    x = values(draw, own, draw(st.sampled_from(MOVED_DTYPES)))
    perm = draw(st.permutations(range(rank - (fault == "short"))))
    if fault == "short":
        natural = x.transpose(*perm, rank - 1).copy()
    elif fault == "twice":
        odd = position(draw, rank)
        perm[odd] = perm[odd - 1 - position(draw, rank - 1)]
    if draw(st.booleans()):
        perm = [axis - rank * draw(st.booleans()) for axis in perm]
    if fault == "long":
        perm.append(rank)
    elif fault == "range":
        perm[position(draw, rank)] = axis_outside(draw, rank)
    return Call({"x": x, "perm": perm}, natural=natural)
