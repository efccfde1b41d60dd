"""The cases that most operators have, made from one valid call and the operator's record."""

import itertools
import math
from typing import Any

import numpy as np

from oarlock_conformance.cases.budget import Budget
from oarlock_conformance.cases.case import keywords_of, reference_for
from oarlock_conformance.cases.owed import levels_of
from oarlock_conformance.cases.values import Reader, as_written
from oarlock_conformance.files import Strict, UsageError
from oarlock_conformance.worker.slots import Named, as_list
from oarlock_conformance.worker.wire import DTYPES, NARROW_FLOATS, arrays_in, decode, encode
from oarlock_reference.catalogue import OPERATORS
from oarlock_reference.spec import Operator
from oarlock_reference.spec.owed import USUAL

SELDOM_HELD = [dtype for dtype in DTYPES if dtype not in (*USUAL, *NARROW_FLOATS)]
KEEP_BITS = "The extremes, -0.0, an infinity and both kinds of NaN keep their bits."
# For an operator that moves items: each case's dtype, its reason, and the items.
EXTREMES = {
    "bits-float32": ("float32", KEEP_BITS, "7f7fffff 00000001 80000000 ff800000 ffc12345 7f800001"),
    "bits-float16": ("float16", KEEP_BITS, "7bff 0001 8000 fc00 fe55 7c01"),
    "bits-float64": (
        "float64",
        "Values that float32 cannot hold, and a signalling NaN.",
        "7fefffffffffffff 3ff0000000000001 0000000000000001 8000000000000000 fff0000000000000 "
        "7ff0000000000001",
    ),
    "bfloat16": (
        "bfloat16",
        "Devices may decline it. Extremes, -0.0 and a NaN payload, which float16 would change.",
        "7f7f 0001 3f81 8000 ff80 7fc1",
    ),
    "extreme-int32": (
        "int32",
        "The ends of int32, and values that float32 rounds.",
        "7fffffff 80000000 01000001 feffffff 00000000 ffffffff",
    ),
    "extreme-int64": (
        "int64",
        "The ends of int64, and values past 32 bits and past float64's exact range.",
        "7fffffffffffffff 8000000000000000 0020000000000001 0000000080000000 0000010000000001 "
        "ffffffffffffffff",
    ),
}
STOCK = ("layouts", "out", "other-dtypes", *EXTREMES)


class Stock(Strict):
    """A data tensor that has only a shape gets its dtype and its items from each case."""

    cases: tuple[str, ...] = STOCK
    args: Named | None = None  # by default the plainest call
    dtypes: list[str] = []  # of `layouts`
    ops: list[str] = []  # in a family's table, the members that it is for


def stock_rows(op: str, stock: Stock) -> list[Named]:
    operator = OPERATORS[op]
    if unknown := set(stock.cases) - set(STOCK):
        raise UsageError(f"there is no stock case {min(unknown)}; choose from {', '.join(STOCK)}")
    args = _plainest(operator) if stock.args is None else stock.args
    return [
        {"name": name, "result": "reference"} | _row(operator, name, args, stock.dtypes)
        for name in stock.cases
    ]


def _row(operator: Operator, name: str, args: Named, dtypes: list[str]) -> Named:
    if name in EXTREMES:
        dtype, why, words = EXTREMES[name]
        filled = _filled(operator, args, dtype, words.split())
        return {"why": why, "args": filled} | levels_of(operator, dtype)
    if name == "other-dtypes":
        why = "Devices may decline the dtypes that models seldom hold."
        others = [dtype for dtype in SELDOM_HELD if dtype not in operator.owed.dtypes]
        return {"why": why, "args": _filled(operator, args), "dtypes": others, "level": "safety"}
    filled = _filled(operator, args, operator.owed.usual)
    values = decode({"map": Reader(Budget()).read_named(filled)})
    if name == "out":
        result = getattr(reference_for("original"), operator.name)(**values)
        (data,) = arrays_in(result, with_lod=False)
        out = {"dtype": data.dtype.name, "shape": list(data.shape), "start": 0, "step": 0}
        why = "The result is written into out, at any address."
        return {
            "why": why,
            "args": filled | {"out": out | {"layout": "unaligned"}},
            "own_api": True,
        }
    images = ["channels-last"] * any(each.ndim == 4 for each in arrays_in(values))
    return {
        "why": "The order of an input's items in memory does not matter.",
        "args": _filled(operator, args) if dtypes else filled,
        "dtypes": dtypes,
        "layouts": ["strided", "transposed", *images, "reversed", "unaligned", "swapped"],
    }


def _filled(
    operator: Operator, args: Named, dtype: str | None = None, words: list[str] | None = None
) -> Named:
    """Items count on from 1, or else take these bits in turn."""
    numbers = itertools.count()

    def filled(tensor: Named) -> Named:
        if tensor.keys() - {"lod"} == {"shape"}:
            own = [*itertools.islice(numbers, math.prod(tensor["shape"]))]
            bits = words and [f"0x{words[number % len(words)]}" for number in own]
            tensor = tensor | ({"bits": bits} if bits else {"start": own[0] + 1})
        return ({"dtype": dtype} if dtype else {}) | tensor

    return args | {
        name: [*map(filled, value)] if isinstance(value, list) else filled(value)
        for name, value in args.items()
        if name in operator.having("data")
    }


def _plainest(operator: Operator) -> Named:
    def written(name: str, value: Any) -> Any:
        if name not in operator.having("data"):
            return as_written(encode(value))
        shapes = [{"shape": list(np.shape(each))} for each in as_list(value)]
        return shapes if isinstance(value, list) else shapes[0]

    keywords = keywords_of(operator.functions[0])
    return {
        name: written(name, each) for name, each in operator.plainest.items() if name in keywords
    }
