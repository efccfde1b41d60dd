"""Changes that suit any operator's generated call: a dtype that is seldom held, and a LoD."""

from dataclasses import replace
from operator import methodcaller
from typing import Any

import numpy as np
from hypothesis import strategies as st

from oarlock_conformance.cases.calls import each_tensor
from oarlock_conformance.cases.together import dtypes_of
from oarlock_conformance.fuzz.parts import Call, Draw, position
from oarlock_conformance.worker.slots import as_list
from oarlock_conformance.worker.wire import arrays_in
from oarlock_reference import RULES
from oarlock_reference.spec import Operator


def with_any_dtype(draw: Draw, operator: Operator, call: Call) -> Call:
    """Only for an operator that takes bools and has no rule on dtypes. A sum would round."""
    data = {name: call.args[name] for name in operator.having("data") if name in call.args}
    dtypes = dtypes_of(operator.name)
    tensors = arrays_in(data, with_lod=False)
    is_alike = len({each.dtype for each in tensors}) == 1
    moves = "bool" in dtypes and f"{operator.name}.dtype" not in RULES
    # An empty tensor may have sizes so large that NumPy has no such tensor of a wider dtype.
    if (
        not moves
        or not is_alike
        or not all(each.size for each in tensors)
        or draw(st.integers(0, 5)) < 5
    ):
        return call
    cast = methodcaller("astype", draw(st.sampled_from(dtypes)))
    with np.errstate(all="ignore"):
        return replace(call, args=call.args | {k: each_tensor(cast, v) for k, v in data.items()})


def with_lod(draw: Draw, operator: Operator, call: Call) -> Call:
    """Now and then a dense operator's rows are sequences. A list's may differ in their levels."""

    def batch(tensor: Any) -> Any:
        if not (isinstance(tensor, np.ndarray) and tensor.ndim and tensor.size):
            return tensor
        rows = len(tensor)
        lod = [[0, 2], [0, position(draw, rows + 1), rows]]
        if is_list and draw(st.integers(0, 3)) == 3:
            return tensor, draw(st.sampled_from([lod, [[0, rows + 1]]]))
        return tensor, lod[-1:]

    held = call.args.get(name := operator.lod_argument or "")
    is_list = isinstance(held, list)
    if held is None or len(as_list(held)) > 8 or draw(st.integers(0, 7)) < 7:
        return call
    return replace(call, args=call.args | {name: [*map(batch, held)] if is_list else batch(held)})
