"""What is free where several items go to one place: which of them stays, and a sum's order.

A sum may be off by what its roundings can add up to, which is nothing if none of them can round.
Floats of 16 bits must be summed in float32 at least.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from oarlock_conformance.worker.slots import Named
from oarlock_conformance.worker.wire import Tensor, Tensors


class Writes(NamedTuple):
    """Each item, with its flat position in the results end to end. A sum's first term is one."""

    places: Tensor
    items: Tensor
    adds: bool


class Freedom(NamedTuple):
    """An operator's `allows`, from a function that gives a valid call's writes."""

    writes_of: Callable[[Named], Writes]

    def __call__(self, args: Named, reference: Tensors, backend: Tensors) -> bool:
        return writes_allow(self.writes_of(args), reference, backend)

    def leaves_one_result(self, args: Named) -> bool:
        """Whether no place is written twice, apart from the item that a sum starts from."""
        places, _, adds = self.writes_of(args)
        return bool(np.bincount(places).max(initial=0) <= 1 + adds)


def writes_allow(writes: Writes, reference: Tensors, backend: Tensors) -> bool:
    expected, actual = (np.concatenate([*map(np.ravel, each)]) for each in (reference, backend))
    places, items, adds = writes
    items = items.astype(expected.dtype)
    is_right = _bits(expected) == _bits(actual)
    if not adds:
        is_right[places[_bits(items) == _bits(actual)[places]]] = True
    elif expected.dtype.kind not in "iu":
        with np.errstate(all="ignore"):
            is_right |= _are_sums(places, items, expected, actual)
    return bool(is_right.all())


def positions_in(x: Any) -> Tensor:
    return np.arange(np.size(x)).reshape(np.shape(x))


def writes_into(x: Any, places: Tensor, items: Any, adds: bool) -> Writes:
    """The items broadcast to their places. If it `adds`, they are added to those of `x`."""
    items = np.broadcast_to(items, np.shape(places)).ravel()
    if not adds:
        return Writes(np.ravel(places), items, False)
    first = np.unique(places)
    return Writes(np.append(first, places), np.append(np.ravel(x)[first], items), True)


def _bits(items: Tensor) -> Tensor:
    return np.frombuffer(items.tobytes(), f"V{items.itemsize}")


def _are_sums(places: Tensor, items: Tensor, expected: Tensor, actual: Tensor) -> Tensor:
    last_rounding = {"float16": 2.0**-10, "bfloat16": 2.0**-7}.get(expected.dtype.name, 0)
    wide = np.finfo(np.float64 if expected.itemsize == 8 else np.float32)
    terms, wanted, found = (each.astype(np.float64) for each in (items, expected, actual))
    count = np.bincount(places, minlength=wanted.size)
    magnitude = np.bincount(places, abs(terms), wanted.size)
    finest = np.full(wanted.size, np.inf)  # every partial sum is a multiple of this
    np.fmin.at(finest, places, _lowest_bits(terms))
    may_round = magnitude > finest * 2.0 ** (wide.nmant + 1)
    # Both results have their roundings, and a narrow one has a last.
    drift = 2 * np.expm1(count * float(wide.eps) / 2) + last_rounding
    is_near = abs(found - wanted) <= np.where(
        may_round & np.isfinite(magnitude), magnitude * drift, 0
    )
    are_finite = np.bincount(places, ~np.isfinite(terms), wanted.size) == 0
    overflows = are_finite & (magnitude > float(wide.max)) & ~np.isfinite(found - wanted)
    is_sum: Tensor = (count > 0) & (is_near | overflows | (np.isnan(wanted) & np.isnan(found)))
    return is_sum


def _lowest_bits(terms: Tensor) -> Tensor:
    """The value of each one's lowest bit that is set. Infinite where it has none."""
    fractions, exponents = np.frexp(np.nan_to_num(terms, posinf=0, neginf=0))
    digits = (abs(fractions) * 2.0**53).astype(np.int64)
    return np.where(digits > 0, np.ldexp((digits & -digits).astype(float), exponents - 53), np.inf)
