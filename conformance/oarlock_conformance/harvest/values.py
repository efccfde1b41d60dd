"""A call's arguments as a table writes them, with generated values for those that are moved."""

import math
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import ml_dtypes
import numpy as np

from oarlock_conformance.cases.budget import Budget
from oarlock_conformance.cases.values import Reader, as_written
from oarlock_conformance.harvest.calls import Call, Named
from oarlock_conformance.worker.slots import as_list
from oarlock_conformance.worker.wire import Tensor, arrays_in, decode, encode
from oarlock_reference.catalogue import OPERATORS
from oarlock_reference.spec import Attribute, Input, Job

MAX_LISTED_BOOLS = 63
RANDOM_BITS = 16  # in the results of a node's cases together
# From the numbers of a tensor's items among those of the call, to the keys that give their values.
Filling = Callable[[range], Named]


def written_arguments(call: Call) -> list[Named]:
    """Those of one case, or of several if the dtype is too narrow for one to show a fault."""
    moved, named = tuple(OPERATORS[call.op].having("data")), call.args
    if call.function == "run_op":
        operator, named = OPERATORS[call.op], call.args["inputs"] | call.args["attrs"]
        places: list[Input | Attribute] = [*operator.inputs, *operator.attributes]
        moved = tuple(each.name for each in places if each.argument in moved)
    held = [named[name] for name in moved if name in named]
    tensors = arrays_in(held)
    count = sum(np.size(entry) for each in held for entry in as_list(each))
    results = sum(each.size for each in arrays_in(call.result))
    fillings: list[Filling] = (
        _fillings(tensors[0].dtype, count, results) if tensors else [_counting]
    )
    if tensors and OPERATORS[call.op].job in (Job.COMPARE, Job.SEARCH):
        # Counting items would never be equal or 0, and would all have their best in the last place.
        high = min(_exact_range(tensors[0].dtype)[1], 2**24)
        fillings = [partial(_random, 0, 0, each) for each in sorted({min(high, 3), high})]
    uses = Counter(map(id, tensors))
    return [_Writer(moved, uses, filling).named(call.args) for filling in fillings]


def _fillings(dtype: np.dtype[Any], count: int, results: int) -> list[Filling]:
    """`count` items go in, and `results` come out."""
    low, high = _exact_range(dtype)
    if count < high:
        return [_counting]
    if dtype.kind == "b" and count <= MAX_LISTED_BOOLS:
        return [partial(_binary_digit, digit) for digit in range(count.bit_length())]
    cases = math.ceil(RANDOM_BITS / (math.log2(high - low) * results)) if results else 1
    return [partial(_random, number * count, low, high) for number in range(cases)]


def _counting(numbers: range) -> Named:
    return {"start": numbers.start}


def _binary_digit(digit: int, numbers: range) -> Named:
    return {"data": [number >> digit & 1 for number in numbers]}


def _random(seed: int, low: int, high: int, numbers: range) -> Named:
    """A ramp that wraps would have a period, and hide a shift by it."""
    return {"seed": seed + numbers.start, "low": low, "high": high}


def _exact_range(dtype: np.dtype[Any]) -> tuple[int, int]:
    """The dtype holds every integer from the first up to the second."""
    if dtype.kind == "b":
        return 0, 2
    if dtype.kind in "iu":
        return int(np.iinfo(dtype).min), int(np.iinfo(dtype).max) + 1
    limit = 2 ** (int(ml_dtypes.finfo(dtype).nmant) + 1)  # type: ignore[no-untyped-call]
    return -limit, limit


class _Writer:
    def __init__(self, moved: tuple[str, ...], uses: Counter[int], filling: Filling) -> None:
        self._moved, self._uses, self._filling = moved, uses, filling
        self._next = 1  # 0 is what padding and unwritten memory hold
        self._written: dict[int, Named] = {}

    def named(self, values: Named) -> Named:
        return {name: self._value(name, value) for name, value in values.items()}

    def _value(self, name: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {"map": self.named(value)}
        if name not in self._moved:
            return as_written(encode(value))
        if not isinstance(value, list):
            return self._tensor(value)
        if all(isinstance(each, np.ndarray) for each in value):
            return [self._tensor(each) for each in value]
        constant = {"dtype": "int64", "shape": [len(value)]} | self._items(len(value))
        return decode(Reader(Budget()).read(constant)).tolist()  # a graph holds it as a list

    def _tensor(self, tensor: Tensor) -> Named:
        if id(tensor) not in self._written:
            fields: Named = {"dtype": tensor.dtype.name, "shape": list(tensor.shape)}
            fields |= self._items(tensor.size) if tensor.size else {}
            fields |= {"object": len(self._written)} if self._uses[id(tensor)] > 1 else {}
            self._written[id(tensor)] = fields
        return self._written[id(tensor)]

    def _items(self, count: int) -> Named:
        self._next += count
        return self._filling(range(self._next - count, self._next))
