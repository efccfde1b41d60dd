"""The operators that give one item for each line of a tensor."""

import builtins
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from oarlock_reference.spec import (
    ARGUMENT_FORM,
    PADDLE_3_3,
    Attribute,
    Input,
    Job,
    Operator,
    Profile,
    Rule,
    Tensor,
    as_flag,
    as_integer,
    as_profile,
    as_sizes,
    as_tensor,
    dtype_of,
    listed,
    new_result,
    numbers_in,
    rules_of,
    spend,
)
from oarlock_reference.spec.lines import AXIS_IN_RANGE, axis_of, lines_of
from oarlock_reference.spec.numbers import (
    NUMBER_DTYPE,
    REAL_DTYPE,
    check_number,
    check_real,
)
from oarlock_reference.spec.owed import IDS, NUMBERS, Owed
from oarlock_reference.spec.plainest import flags
from oarlock_reference.spec.roles import (
    Data,
    Dtype,
    Flag,
    OptionalAxes,
    OptionalAxis,
)
from oarlock_reference.spec.slicing import parts_of

NOT_EMPTY = Rule(".not_empty", "source", "`x` has items.", origin_from={PADDLE_3_3: None})
AXIS_ONCE = Rule(
    ".axis_once", "guard", "No axis is named twice.", origin_from={PADDLE_3_3: "source"}
)
LINES_NOT_EMPTY = Rule(".lines_not_empty", "source", "No axis that is reduced has size 0.")
HAS_PLACES = replace(LINES_NOT_EMPTY, origin="guard")  # for an index, Paddle 3.3 does not check it


def argmax(
    x: Data,
    axis: OptionalAxis = None,
    keepdim: Flag = False,
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    """argmax gives the index of the first largest item along an axis."""
    return _place_of("argmax", builtins.max, x, axis, keepdim, out, profile)


def argmin(
    x: Data,
    axis: OptionalAxis = None,
    keepdim: Flag = False,
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    """argmin gives the index of the first smallest item along an axis."""
    return _place_of("argmin", builtins.min, x, axis, keepdim, out, profile)


def _place_of(
    op: str, best: Callable[..., Any], x: Any, axis: Any, keepdim: Any, out: Any, profile: str
) -> Tensor:
    """A NaN is passed over. A line of nothing else gives 0."""
    profile = as_profile(op, profile)
    x, inputs = as_tensor(op, "x", x), parts_of(axis)
    named = [] if axis is None else [as_integer(op, "axis", axis)]
    keepdim = as_flag(op, "keepdim", keepdim)

    check_real(op, x)
    axes = [axis_of(op, x, each) for each in named] or range(x.ndim)
    _check_empty(op, x, axes, profile)

    def place(line: list[Any]) -> Any:
        numbered = (i for i, number in enumerate(line) if not math.isnan(number))
        return best(numbered, key=line.__getitem__, default=0)

    return _by_line(op, place, x, axes, keepdim, np.int64, out, inputs)


def _argmax_node(dtype: Dtype = "int64", **others: Any) -> Tensor:
    return _in_dtype("argmax", dtype, argmax(**others))


def _argmin_node(dtype: Dtype = "int64", **others: Any) -> Tensor:
    return _in_dtype("argmin", dtype, argmin(**others))


def _in_dtype(op: str, dtype: str, places: Tensor) -> Tensor:
    """A node may ask for int32."""
    if dtype not in IDS or places.max(initial=0) > np.iinfo(dtype).max:
        raise ARGUMENT_FORM.broken(f"the indices cannot be {dtype}", op)
    return places.astype(dtype)


def max(
    x: Data,
    axis: OptionalAxes = (),
    keepdim: Flag = False,
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    """max gives the largest item along some axes."""
    return _reduced(
        "max", lambda line: _extreme(builtins.max, line), x, axis, keepdim, out, profile
    )


def min(
    x: Data,
    axis: OptionalAxes = (),
    keepdim: Flag = False,
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    """min gives the smallest item along some axes."""
    return _reduced(
        "min", lambda line: _extreme(builtins.min, line), x, axis, keepdim, out, profile
    )


def any(
    x: Data,
    axis: OptionalAxes = (),
    keepdim: Flag = False,
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    """any says whether some item is true along some axes."""
    return _reduced("any", builtins.any, x, axis, keepdim, out, profile)


def all(
    x: Data,
    axis: OptionalAxes = (),
    keepdim: Flag = False,
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    """all says whether every item is true along some axes."""
    return _reduced("all", builtins.all, x, axis, keepdim, out, profile)


def _extreme(best: Callable[..., Any], line: list[Any]) -> Any:
    """A NaN wins, and -0.0 counts as just below 0.0."""
    if builtins.any(map(math.isnan, line)):
        return math.nan
    if (number := best(line)) == 0:
        return best((each for each in line if each == 0), key=lambda zero: math.copysign(1, zero))
    return number


def _reduced(
    op: str,
    reduce: Callable[[list[Any]], Any],
    x: Any,
    axis: Any,
    keepdim: Any,
    out: Any,
    profile: str,
) -> Tensor:
    profile, is_logical = as_profile(op, profile), op in ("any", "all")
    x, inputs = as_tensor(op, "x", x), parts_of(axis)
    named = as_sizes(op, "axis", () if axis is None else listed(axis))
    keepdim = as_flag(op, "keepdim", keepdim)

    if is_logical:
        check_number(op, x.dtype)
    else:
        check_real(op, x)
    axes = [axis_of(op, x, each) for each in named] or range(x.ndim)
    if len(set(axes)) < len(axes):
        raise AXIS_ONCE.of(op).broken(f"axis is {named}, and x has rank {x.ndim}")
    _check_empty(op, x, () if is_logical else axes, profile)
    return _by_line(op, reduce, x, axes, keepdim, bool if is_logical else dtype_of(x), out, inputs)


def _check_empty(op: str, x: Tensor, needed: Sequence[int], profile: Profile) -> None:
    """`needed` are the axes along which there must be an item."""
    if x.size == 0:
        if profile < PADDLE_3_3:
            raise NOT_EMPTY.of(op).broken(f"x has shape {x.shape}")
        if 0 in [x.shape[axis] for axis in needed]:
            raise LINES_NOT_EMPTY.of(op).broken(f"x has shape {x.shape}")


def _by_line(
    op: str,
    reduce: Callable[[list[Any]], Any],
    x: Tensor,
    axes: Sequence[int],
    keepdim: bool,
    dtype: Any,
    out: Any,
    inputs: list[Any],
) -> Tensor:
    shape = [
        1 if axis in axes else size
        for axis, size in enumerate(x.shape)
        if keepdim or axis not in axes
    ]
    result = new_result(op, shape, dtype, out, [x, *inputs])
    spend(x.size)
    if x.size:
        numbers = numbers_in(x)
        result.flat[:] = [reduce([numbers[at] for at in line]) for line in lines_of(x.shape, axes)]
    elif result.size:
        result[...] = reduce([])
    return result


def _place_record(function: Callable[..., Tensor], node: Callable[..., Tensor]) -> Operator:
    op = function.__name__
    return Operator(
        functions=(function,),
        job=Job.SEARCH,
        rules=rules_of(op, REAL_DTYPE, AXIS_IN_RANGE, NOT_EMPTY, HAS_PLACES),
        plainest={"x": np.array([[2, 3, 1], [5, 4, 6]], np.float32), "axis": 1},
        graph_type=op.replace("arg", "arg_"),
        inputs=(Input("X", "x"),),
        attributes=(
            Attribute("flatten", "axis", required=False, form="omits"),
            Attribute("axis", "axis"),
            Attribute("keepdims", "keepdim", required=False),
            Attribute("dtype", "dtype", required=False, unset=3, form="dtype"),
        ),
        pir={op: {"keepdims": "keepdim"}},
        owed=Owed(NUMBERS),
        node=node,
    )


def _record(function: Callable[..., Tensor], plainest: Tensor) -> Operator:
    op, is_logical = function.__name__, plainest.dtype == bool
    rules = [AXIS_IN_RANGE, AXIS_ONCE, NOT_EMPTY]
    rules = [NUMBER_DTYPE, *rules] if is_logical else [REAL_DTYPE, *rules, LINES_NOT_EMPTY]
    return Operator(
        functions=(function,),
        job=Job.SEARCH,
        rules=rules_of(op, *rules),
        plainest={"x": plainest, "axis": [0]},
        graph_type=f"reduce_{op}",
        inputs=(Input("X", "x"),),
        attributes=(
            Attribute("reduce_all", "axis", required=False, form="omits"),
            Attribute("dim", "axis", required=False, default=(0,)),
            Attribute("keep_dim", "keepdim", required=False),
            Attribute("in_dtype", None, required=False),
            Attribute("out_dtype", None, required=False, default=-1, form="fixed"),
        ),
        owed=Owed(("bool",) if is_logical else NUMBERS),
    )


ARGMAX, ARGMIN = _place_record(argmax, _argmax_node), _place_record(argmin, _argmin_node)
MAX, MIN = (_record(each, np.array([[2, 6, 1], [5, 4, 3]], np.float32)) for each in (max, min))
ANY, ALL = _record(any, flags()), _record(all, flags())
