"""A call's arguments as a table writes them, with generated values for those that are moved."""

import math
from collections import Counter
from typing import Any

import ml_dtypes
import numpy as np

from oarlock_conformance.cases.budget import Budget
from oarlock_conformance.cases.values import Reader, as_written
from oarlock_conformance.harvest.calls import Call, Named
from oarlock_conformance.worker.wire import Tensor, decode, encode
from oarlock_reference.catalogue import OPERATORS
from oarlock_reference.spec import Attribute, Input

MOVED = ("x", "xs", "weight", "value", "values")
MOVED_BY = {"gather_tree": ("ids",), "assign_pos": ()}  # the latter's x are indices
RANDOM_BITS = 16  # in a node's results together, so that a misplaced item seldom goes unseen


def written_arguments(call: Call) -> list[Named]:
    """One set of arguments, or several if a narrow dtype leaves one too much to chance."""
    first = _Writer(call, 0)
    results = call.result.values() if isinstance(call.result, dict) else [call.result]
    items = sum(each.size for held in results for each in _as_list(held))
    rounds = math.ceil(RANDOM_BITS / (first.bits * items)) if first.bits and items else 1
    return [first.args, *(_Writer(call, number).args for number in range(1, rounds))]


class _Writer:
    def __init__(self, call: Call, number: int) -> None:
        operator, moved = OPERATORS[call.op], MOVED_BY.get(call.op, MOVED)
        places: list[Input | Attribute] = [*operator.inputs, *operator.attributes]
        if call.function == "run_op":
            moved = tuple(each.name for each in places if each.argument in moved)
        named = call.args["inputs"] | call.args["attrs"] if "inputs" in call.args else call.args
        items = [each for name in moved for each in _as_list(named.get(name, []))]
        tensors = [each for each in items if isinstance(each, np.ndarray)]

        self.bits = 0.0  # of chance in an item, if the dtype cannot tell all items apart
        self._moved, self._number = moved, number
        self._dtype = tensors[0].dtype if tensors else None
        self._count = sum(map(np.size, items))
        self._next = 1  # 0 is what padding and unwritten memory hold
        self._uses = Counter(map(id, tensors))
        self._written: dict[int, Named] = {}
        self.args = self._named(call.args)

    def _named(self, values: Named) -> Named:
        return {name: self._value(name, value) for name, value in values.items()}

    def _value(self, name: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {"map": self._named(value)}
        if name not in self._moved:
            return as_written(encode(value))
        if not isinstance(value, list):
            return self._tensor(value)
        if all(isinstance(each, np.ndarray) for each in value):
            return [self._tensor(each) for each in value]
        numbers = {"dtype": "int64", "shape": [len(value)]} | self._items(len(value))
        return decode(Reader(Budget()).read(numbers)).tolist()  # a node's own constant

    def _tensor(self, tensor: Tensor) -> Named:
        if id(tensor) not in self._written:
            fields = {"dtype": tensor.dtype.name, "shape": list(tensor.shape)}
            fields |= self._items(tensor.size) if tensor.size else {}
            is_shared = self._uses[id(tensor)] > 1
            self._written[id(tensor)] = fields | (
                {"object": len(self._written)} if is_shared else {}
            )
        return self._written[id(tensor)]

    def _items(self, count: int) -> Named:
        """Counting numbers if the dtype has enough. Otherwise random ones, which have no period."""
        start, self._next = self._next, self._next + count
        low, high = _exact_range(self._dtype)
        if self._count < high:
            return {"start": start}
        self.bits = math.log2(high - low)
        return {"seed": start + self._number * self._count, "low": low, "high": high}


def _exact_range(dtype: Any) -> tuple[int, int]:
    """The dtype holds every integer from the first up to the second."""
    if dtype.kind == "b":
        return 0, 2
    if dtype.kind in "iu":
        return int(np.iinfo(dtype).min), int(np.iinfo(dtype).max) + 1
    limit = 2 ** (int(ml_dtypes.finfo(dtype).nmant) + 1)  # type: ignore[no-untyped-call]
    return -limit, limit


def _as_list(held: Any) -> list[Any]:
    return held if isinstance(held, list) else [held]
