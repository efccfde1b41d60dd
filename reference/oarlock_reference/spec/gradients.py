"""The gradient of an operator that moves items: each item of `out_grad` goes back to its source.

To find the sources, the forward operator is run on position numbers in place of its data.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from oarlock_reference.spec.arguments import (
    Tensor,
    as_indices,
    as_list,
    as_tensor,
    dtype_of,
    numbers_in,
)
from oarlock_reference.spec.errors import OperatorError
from oarlock_reference.spec.owed import Owed
from oarlock_reference.spec.record import Input, Job, Operator, Output
from oarlock_reference.spec.results import new_result
from oarlock_reference.spec.rules import Rule
from oarlock_reference.spec.slicing import parts_of
from oarlock_reference.spec.work import spend
from oarlock_reference.spec.writing import SUMMABLE, check_same_dtype, check_summable

WIDE_FLOATS = ("float32", "float64")


def adjoint(
    gradient: Operator, forward: Callable[..., Any], out: Any, profile: str, **arguments: Any
) -> list[Tensor]:
    """The gradient of each data tensor among the arguments, which include `out_grad`."""
    op, rules = gradient.name, {rule.id.partition(".")[2]: rule for rule in gradient.rules}
    gradient.read_profile(profile)
    for name in gradient.having("index"):
        arguments[name] = as_indices(op, name, arguments[name])
    out_grad = as_tensor(op, "out_grad", arguments.pop("out_grad"))
    held = [out_grad, *parts_of(*arguments.values())]

    positions = _Numbering(op)
    for name in gradient.having("data"):
        if name == "xs":
            arguments[name] = [positions.of(name, x) for x in as_list(op, name, arguments[name])]
        elif name in arguments:
            arguments[name] = positions.of(name, arguments[name])
    xs = positions.tensors
    try:
        sources = forward(**arguments, profile=profile)
    except OperatorError as error:
        if error.rule.startswith("call."):
            raise
        raise rules["forward_valid"].broken(str(error)) from None
    if "dtype" in rules:
        check_summable(rules["dtype"], xs[0])
    check_same_dtype(rules["grad_dtype"], "out_grad", out_grad, xs[0])
    if out_grad.shape != sources.shape:
        raise rules["grad_shape"].broken(
            f"out_grad has shape {out_grad.shape}, not {sources.shape}"
        )

    results = [new_result(op, x.shape, dtype_of(x), out, held) for x in xs]
    totals = np.zeros(positions.count, dtype_of(out_grad))
    if "dtype" in rules:
        _add_up(totals, sources, out_grad)
    else:
        for source, item in zip(sources.ravel().tolist(), out_grad.flat):
            totals[source] = item
    first = 1
    for result in results:
        result[...] = totals[first : first + result.size].reshape(result.shape)
        first += result.size
    return results


def _add_up(totals: Tensor, sources: Tensor, out_grad: Tensor) -> None:
    """As Python's floats, or as its integers, which then wrap."""
    sums = [0] * totals.size
    for source, item in zip(sources.ravel().tolist(), numbers_in(out_grad)):
        sums[source] += item
    with np.errstate(over="ignore"):
        is_float = totals.dtype.kind != "i"
        totals[...] = (
            np.array(sums, float) if is_float else np.array([s % 2**64 for s in sums], np.uint64)
        )


class _Numbering:
    """Positions count on from 1, so that padding comes from none."""

    def __init__(self, op: str) -> None:
        self._op, self.count = op, 1
        self.tensors: list[Tensor] = []

    def of(self, name: str, value: Any) -> Tensor:
        """Where two dtypes differ, so do those of their positions."""
        self.tensors.append(x := as_tensor(self._op, name, value))
        spend(x.size)
        self.count += x.size
        dtype = np.int64 if dtype_of(x) == dtype_of(self.tensors[0]) else np.float64
        return np.arange(self.count - x.size, self.count, dtype=dtype).reshape(x.shape)


def gradient_record(
    forward: Operator,
    function: Callable[..., Any],
    *,
    sums: bool,
    dtypes: tuple[str, ...] = WIDE_FLOATS,
    **fields: Any,
) -> Operator:
    """`sums` says that an item may be taken twice. `fields` replace those that follow."""
    op, data = function.__name__, forward.having("data")
    summable = Rule(f"{op}.dtype", "guard", f"`{data[0]}` is {SUMMABLE}.")
    rules = (
        Rule(f"{op}.forward_valid", "guard", f"{forward.name} takes the other arguments."),
        *[summable] * sums,
        Rule(f"{op}.grad_dtype", "guard", f"`out_grad` has the dtype of `{data[0]}`."),
        Rule(f"{op}.grad_shape", "guard", f"`out_grad` has the shape of {forward.name}'s result."),
    )
    inputs = [slot._replace(missing_rule=None) for slot in forward.inputs]
    outputs = [
        Output(f"{slot.name}@GRAD", "list" if slot.form == "list" else "tensor")
        for slot in inputs
        if slot.argument in data
    ]
    if Output("XShape", "unused") in forward.outputs:
        inputs[0] = Input("XShape", "x", "shape")
    plain = {name: value for name, value in forward.plainest.items() if name in forward.arguments}
    return forward._replace(
        functions=(function,),
        job=Job.GRADIENT,
        rules=rules,
        plainest={**forward.plainest, "out_grad": forward.functions[0](**plain) + 10},
        graph_type=f"{forward.graph_type}_grad",
        inputs=(*inputs, Input(f"{forward.outputs[0].name}@GRAD", "out_grad")),
        outputs=tuple(outputs),
        pir={},
        gradient_of=forward.name,
        owed=Owed(dtypes, forward.owed.max_rank),
        owed_from={since: Owed(dtypes, owed.max_rank) for since, owed in forward.owed_from.items()},
        node=None,
    )._replace(**fields)
