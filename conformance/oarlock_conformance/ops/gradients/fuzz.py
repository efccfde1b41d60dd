"""A gradient's calls: those of its forward operator, with an `out_grad` that may have a fault."""

from functools import partial

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.cases.calls import each_tensor
from oarlock_conformance.cases.gradient_rows import forward_shape
from oarlock_conformance.fuzz.parts import GRADIENT_DTYPES, Call, Draw, other_dtype, resized, values
from oarlock_conformance.fuzz.writing import terms
from oarlock_conformance.ops import declared_for
from oarlock_conformance.worker.wire import arrays_in
from oarlock_reference import RULES
from oarlock_reference.catalogue import OPERATORS

REDRAWS = 2  # of a forward call that is refused, since one rule stands for all its faults


@st.composite
def _calls(draw: Draw, op: str) -> Call:
    forward, sums = OPERATORS[str(OPERATORS[op].gradient_of)], f"{op}.dtype" in RULES
    for _ in range(1 + REDRAWS):
        call: Call = draw(declared_for(forward.name, "fuzz", "calls")())
        if not call.function and (sizes := forward_shape(op, call.args)) is not None:
            break
    else:
        sizes = None
        if call.function:
            call = Call(dict(forward.plainest))
    fault = draw(st.sampled_from([""] * 13 + ["shape", "mixed", "unsummable" * sums]))
    dtype = "uint8" if fault == "unsummable" else draw(st.sampled_from(GRADIENT_DTYPES))
    args = {
        name: each_tensor(lambda x: np.ones(x.shape, dtype), value)
        if name in forward.having("data")
        else value
        for name, value in call.args.items()
        if name in OPERATORS[op].arguments
    }
    own = list(sizes or ())
    if fault == "shape":
        own = resized(draw, own) if own and draw(st.booleans()) else [*own, 1]
    elif fault == "mixed":
        dtype = other_dtype(draw, dtype, ("float32", "float64"))
    natural = None
    if fault == "unsummable":
        args["out_grad"] = np.zeros(own, dtype)
        zeros = [
            np.zeros_like(x) for x in arrays_in([args.get(name) for name in forward.having("data")])
        ]
        natural = tuple(zeros) if len(zeros) > 1 else zeros[0]
    else:
        args["out_grad"] = (terms if sums else values)(draw, own, dtype)
    return Call(
        args, natural=natural, required_from=call.required_from, graph_attrs=call.graph_attrs
    )


calls = {op: partial(_calls, op) for op, operator in OPERATORS.items() if operator.is_adjoint}
