"""Rows in which every pair of dtype, layout, size, rank, axis and form of argument occurs.

They are an orthogonal array, which is as small as such a set can be, and the same for ever. A
library's greedy search gives other rows in each of its releases, and case ids may not change.
"""

import inspect
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import product
from typing import Any

from oarlock_conformance.cases.budget import Budget
from oarlock_conformance.cases.case import reference_for
from oarlock_conformance.cases.gradient_rows import with_fitting_gradient
from oarlock_conformance.cases.owed import levels_of
from oarlock_conformance.cases.sizing import FITTING, with_items
from oarlock_conformance.cases.values import Reader
from oarlock_conformance.files import UsageError
from oarlock_conformance.ops import declared_for
from oarlock_conformance.worker.slots import Named, as_list
from oarlock_conformance.worker.wire import FLOAT8, PADDLE_DTYPES, decode
from oarlock_reference import OperatorError
from oarlock_reference.catalogue import OPERATORS
from oarlock_reference.spec import Operator

LEVELS = 5  # of each feature but the dtype. It is a prime, and no fewer than those features.
LAYOUTS = ("contiguous", "strided", "transposed", "reversed", "item-aligned")


def _tiny(rank: int) -> list[int]:
    return [2, 3, 2, 2, 3][:rank]


def _across_tiles(rank: int) -> list[int]:
    return [2] * (rank > 2) + [1] * (rank - 3) + [33, 34][-rank:]


def _whole_tiles(rank: int) -> list[int]:
    return [2] * (rank > 2) + [1] * (rank - 3) + [32, 32][-rank:]


def _channels(count: int) -> Callable[[int], list[int]]:
    return lambda rank: [1, count, 2, 2, 3][:rank] if rank > 1 else [count]


SHAPES = (_tiny, _across_tiles, _whole_tiles, _channels(6), _channels(18))  # packs of 4 and of 16


def together_rows(op: str) -> list[Named]:
    operator, dtypes, forms = OPERATORS[op], dtypes_of(op), _forms_of(op)
    rows: dict[str, Named] = {}
    for i, j in product(range(max(len(dtypes), LEVELS)), range(LEVELS)):
        # Any two of these take each pair of levels once in five turns of i.
        layout, size, rank, place, form = ((j + k * i) % LEVELS for k in range(LEVELS))
        rank, form_name = _cycled(ranks_of(op), rank), _cycled(forms, form)
        shape = SHAPES[size](rank)
        axis = min(max([0, 1, rank // 2, rank - 2, rank - 1][place], 0), rank - 1)
        shape[axis] = max(shape[axis], 2)  # or most operators would have nothing to do
        dtype = _cycled(dtypes, i)
        args = with_items(_in_form(operator, shape, axis, form_name), dtype)
        words = ["together", "x".join(map(str, shape))]
        words += [f"axis-{axis}"] * _takes_axis(op) + [form_name] * (form_name != "plain")
        if not any(isinstance(each, dict) for value in args.values() for each in as_list(value)):
            layout = 0  # the call has no tensor
        if (call := repr([args, dtype, layout])) not in rows:
            rows[call] = {
                "name": "-".join(words),
                "why": "Each pair of dtype, layout, size, rank, axis and form occurs in some case.",
                "args": args,
                "dtypes": [dtype],
                "layouts": [LAYOUTS[layout]],
                "result": "reference",
            } | levels_of(operator, dtype)
    return list(rows.values())


def sized_call(op: str, shape: Sequence[int], axis: int) -> Named:
    if OPERATORS[op].is_adjoint:
        return sized_call(_forward(op), shape, axis) | {"out_grad": FITTING}
    call = declared_for(op, "sized", "call")
    args: Named = call(list(shape), axis) if _takes_axis(op) else call(list(shape))
    return args


def ranks_of(op: str) -> Sequence[int]:
    return declared_for(_forward(op), "sized", "RANKS") or range(1, LEVELS + 1)


@cache
def dtypes_of(op: str) -> list[str]:
    """Those of Paddle's that the operator takes for its data."""
    operator = OPERATORS[op]
    if not operator.having("data"):
        return list(operator.owed.dtypes)
    args = sized_call(op, _tiny(ranks_of(op)[0]), 0)
    dtypes = [*PADDLE_DTYPES, *FLOAT8 * bool(declared_for(op, "sized", "HAS_FLOAT8"))]
    return [dtype for dtype in dtypes if _is_valid(op, args, dtype)]


@cache
def _takes_axis(op: str) -> bool:
    return "axis" in inspect.signature(declared_for(_forward(op), "sized", "call")).parameters


def _forward(op: str) -> str:
    """The operator whose calls it has: itself, unless it is the gradient of another."""
    return str(OPERATORS[op].gradient_of) if OPERATORS[op].is_adjoint else op


def _cycled(levels: Sequence[Any], number: int) -> Any:
    return levels[number % len(levels)]


def values_of(op: str, args: Named, dtype: str) -> Named:
    reader = Reader(Budget(), dtype)
    read = with_fitting_gradient(op, reader.read_named(with_items(args, dtype)), reader)
    values: Named = decode({"map": read})
    return values


def _is_valid(op: str, args: Named, dtype: str) -> bool:
    try:
        getattr(reference_for("original"), op)(**values_of(op, args, dtype))
    except (OperatorError, UsageError):  # the second, if the dtype cannot hold an index
        return False
    return True


def _forms_of(op: str) -> list[str]:
    """Those that the operator takes, and that change its call."""
    operator, shape = OPERATORS[op], _tiny(ranks_of(op)[-1])
    calls = {
        form: _in_form(operator, shape, 0, form)
        for form in ("negative", "int32", "fed", "fed-list")
    }
    plain, dtype = sized_call(op, shape, 0), operator.owed.dtypes[0]
    return [
        "plain",
        *(f for f, args in calls.items() if args != plain and _is_valid(op, args, dtype)),
    ]


def _in_form(operator: Operator, shape: list[int], axis: int, form: str) -> Named:
    args = sized_call(operator.name, shape, axis - len(shape) * (form == "negative"))
    if form == "int32":
        return args | dict(_with_int32_indices(operator, args))
    for slot in operator.inputs:
        sizes = args.get(slot.argument or "") if slot.argument in operator.having("sizes") else None
        if slot.argument and isinstance(sizes, list):
            if (form, slot.form) == ("fed", "tensor"):
                args[slot.argument] = _int32(sizes)
            elif (form, slot.form) == ("fed-list", "list"):
                args[slot.argument] = [_int32([size]) for size in sizes]
    return args


def _with_int32_indices(operator: Operator, args: Named) -> Iterator[tuple[str, Any]]:
    for name in operator.having("index"):
        tensors = [
            each | {"dtype": "int32"} if each.get("dtype") == "int64" else each
            for each in as_list(args[name])
        ]
        yield name, tensors if isinstance(args[name], list) else tensors[0]


def _int32(sizes: list[int]) -> Named:
    return {"dtype": "int32", "data": sizes, "layout": "contiguous"}
