"""Paddle's operators that slice, overwrite, roll and repeat."""

from __future__ import annotations

from typing import Any

from paddle import _C_ops, _legacy_C_ops

from oarlock_conformance.adapters.paddle.spelling import NO_AXES, Named, spelt
from oarlock_conformance.worker.wire import arrays_in


def infer_flags(arguments: Named) -> Named:
    """Paddle marks with -1 each axis that has a bound or stride in a tensor."""
    lists = [arguments.get(name, []) for name in ("starts", "ends", "strides")]
    plain = [entry for each in lists for entry in each if isinstance(entry, int)]
    if not all(-(2**31) <= entry < 2**31 for entry in plain):
        raise NotImplementedError("Paddle's graph holds these attributes in 32 bits")

    def is_fed(i: int) -> bool:
        entries = [each[i : i + 1] if isinstance(each, list) else each for each in lists]
        return bool(arrays_in(entries))

    return {"infer_flags": [-1 if is_fed(i) else 1 for i in range(len(arguments["axes"]))]}


@spelt(
    attributes=infer_flags,
    rules={
        "length of axes|size of (starts|ends)": "same_length",
        "less than the rank": "axis_below_rank",
        "end should be greater": "bounds_in_order",
        "Decrease dim": "decrease_size_one",
    },
)
def slice(x: Any, axes: Any, starts: Any, ends: Any, decrease_axis: Any = NO_AXES) -> Any:
    return _C_ops.slice(x, axes, starts, ends, [1] * len(axes), decrease_axis)


@spelt(
    attributes=infer_flags,
    rules={
        "The ax[ie]s should be": "axis_in_range",
        "size of axes attribute": "same_length",
        "stride index": "stride_not_zero",
        "invalid for their": "bounds_in_order",
        "size of decrease dimension": "decrease_size_one",
    },
)
def strided_slice(x: Any, axes: Any, starts: Any, ends: Any, strides: Any) -> Any:
    return _C_ops.strided_slice(x, axes, starts, ends, strides)


@spelt(
    rules={
        "less than the rank": "axis_below_rank",
        "Step should not": "step_not_zero",
        "should be greater than (start|end)": "bounds_in_order",
        "assigned value": "value_broadcasts",
        "trying to retrieve": "same_dtype",
    },
)
def set_value(
    x: Any,
    value: Any,
    axes: Any,
    starts: Any,
    ends: Any,
    steps: Any,
    decrease_axes: Any = NO_AXES,
    none_axes: Any = NO_AXES,
) -> Any:
    return _C_ops.set_value_with_tensor(
        x, value, starts, ends, steps, axes, decrease_axes, none_axes
    )


@spelt(rules={r"shifts\.size": "shift_count", "out of range": "axis_in_range"})
def roll(x: Any, shifts: Any, axis: Any = NO_AXES) -> Any:
    # From 3.3 on, `_C_ops.roll` checks the axes itself, before the kernel and in another category.
    return _legacy_C_ops.roll(x, "shifts", shifts, "axis", axis)


@spelt(rules={"(given|received) is -": "repeat_not_negative", "given is 0": "repeat_not_zero"})
def tile(x: Any, repeat_times: Any) -> Any:
    return _C_ops.tile(x, repeat_times)


@spelt(
    unknown_size=-2,
    rules={
        "elements .*of 'shape'.* greater than or equal": "shape_covers_rank",
        "be zero|value given is 0": "size_not_zero",
        "non-existing": "new_axis_positive",
        "non-singleton": "size_matches",
        "only -1|than 0, but the value given is -": "only_minus_one",
    },
)
def expand_v2(x: Any, shape: Any) -> Any:
    return _legacy_C_ops.expand_v2(x, "shape", shape)


@spelt(attributes=lambda args: {"shape": list(args["out_grad"].shape)})
def expand_v2_grad(x: Any, out_grad: Any) -> Any:
    return _C_ops.expand(x, out_grad.shape)
