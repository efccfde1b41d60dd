"""Mistakes that ports of the operators that add by index have in common."""

from functools import partial
from typing import Any

import numpy as np

import oarlock
from oarlock_conformance.cases.records import own_arguments
from oarlock_conformance.cases.writes import Writes
from oarlock_conformance.ops import declared_for
from oarlock_conformance.worker.wire import Tensor, arrays_in
from tools.ops import Function


def sum_misreadings(op: str) -> dict[str, Function]:
    ways = {
        "loses updates to a place that comes 1,000 times": _losing,
        "sums in its own dtype": _narrow,
    }
    return {name: partial(_summing, op, way) for name, way in ways.items()}


def _summing(op: str, way: Function, /, **args: Any) -> Any:
    """The right result, but for the place that has the most terms."""
    result = getattr(oarlock, op)(**args)
    writes: Writes = declared_for(op, "freedom", "allows").writes_of(own_arguments(op, args))
    if writes.adds and writes.places.size:
        place = np.bincount(writes.places).argmax()
        terms = writes.items[writes.places == place]
        for tensor in arrays_in(result):
            if 0 <= place < tensor.size and (total := way(terms)) is not None:
                tensor.reshape(-1)[place] = total
            place -= tensor.size
    return result


def _losing(terms: Tensor) -> Any:
    return (
        terms[:1000].astype(object if terms.dtype.kind == "i" else float).sum()
        if len(terms) > 1000
        else None
    )


def _narrow(terms: Tensor) -> Any:
    return np.add.accumulate(terms, dtype=terms.dtype)[-1] if terms.itemsize == 2 else None
