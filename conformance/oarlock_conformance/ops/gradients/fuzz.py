"""A gradient's calls: valid ones of its forward operator, with an `out_grad` that may be short."""

from functools import partial

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.cases.calls import each_tensor, plainest_call
from oarlock_conformance.cases.gradient_rows import forward_shape
from oarlock_conformance.fuzz.parts import GRADIENT_DTYPES, Call, Draw, position, values
from oarlock_conformance.fuzz.writing import terms
from oarlock_conformance.ops import declared_for
from oarlock_reference import RULES
from oarlock_reference.catalogue import OPERATORS

REDRAWS = 4  # until some profile takes the forward call


@st.composite
def _calls(draw: Draw, op: str) -> Call:
    forward, sums = OPERATORS[str(OPERATORS[op].gradient_of)], f"{op}.dtype" in RULES
    for _ in range(REDRAWS):
        call: Call = draw(declared_for(forward.name, "fuzz", "calls")())
        if not call.function and (shape := forward_shape(op, call.args)) is not None:
            break
    else:
        call = Call(plainest_call(forward))
        shape = forward_shape(op, call.args)
    sizes, dtype = list(shape or ()), draw(st.sampled_from(GRADIENT_DTYPES))
    if sizes and draw(st.integers(0, 31)) == 31:
        sizes[position(draw, len(sizes))] //= 2
    unread = {
        name: each_tensor(lambda x: np.ones(x.shape, dtype), call.args[name])
        for name in forward.having("data")
        if name in call.args
    }
    args = call.args | unread | {"out_grad": (terms if sums else values)(draw, sizes, dtype)}
    return Call(args, required_from=call.required_from, graph_attrs=call.graph_attrs)


calls = {op: partial(_calls, op) for op, operator in OPERATORS.items() if operator.is_adjoint}
