"""What a cast leaves open: a NaN's bits, a float that fits no integer, and a second rounding."""

from typing import Any

import numpy as np

from oarlock_conformance.worker.slots import Named
from oarlock_conformance.worker.wire import Tensor, Tensors, arrays_in

UNDER_STRICT = False


def allows_cast(args: Named, reference: Tensors, backend: Tensors) -> bool:
    x, right, found = (
        np.ravel(each) for each in (arrays_in(args["x"])[0], reference[0], backend[0])
    )
    if x.dtype.name == right.dtype.name or right.dtype.kind == "b":
        return False
    with np.errstate(all="ignore"):
        if right.dtype.kind in "iu":
            return bool(((right == found) | _are_outside(x, right.dtype)).all())
        if right.dtype.kind == "c":
            right, found = (each.copy().view(each.real.dtype) for each in (right, found))
        is_narrow = right.itemsize == 2
        right, found = right.astype(float), found.astype(float)
        is_right = (right == found) & (np.signbit(right) == np.signbit(found))
        is_right |= np.isnan(right) & np.isnan(found)
    others = np.flatnonzero(~is_right)
    return all(
        is_narrow and _is_nearer(x[at].real.item(), found[at], right[at], reference[0].dtype)
        for at in others
    )


def _are_outside(x: Tensor, dtype: np.dtype[Any]) -> Tensor:
    if x.dtype.kind in "biu":
        return np.zeros(x.shape, bool)
    whole, limits = np.trunc(x.real.astype(float)), np.iinfo(dtype)
    are_outside: Tensor = ~((whole >= float(limits.min)) & (whole < float(limits.max + 1)))
    return are_outside


def _is_nearer(number: float, found: float, right: float, dtype: np.dtype[np.floating]) -> bool:
    """Paddle rounds to float32 on the way to 16 bits. To round just once is right too."""
    bits = np.array([found, right]).astype(dtype).view(np.uint16).astype(int)
    if abs(bits[0] - bits[1]) != 1 or not np.isfinite(found):
        return False
    if np.isinf(right):  # it stands for the next power of two
        right = np.copysign(2.0 ** np.frexp(found)[1], right)
    middle = float(found + right) / 2  # Python compares it exactly, even with a wide integer
    return bool(number < middle if found < right else number > middle)


def leaves_one_result(args: Named) -> bool:
    """A number that float32 holds is no NaN, and is rounded once at most."""
    x, dtype = args["x"], np.dtype(args["dtype"])
    with np.errstate(all="ignore"):
        is_single = (x.real.astype(np.float32) == x).all()
        return bool(is_single and not (dtype.kind in "iu" and _are_outside(x, dtype).any()))


allows = {"cast": allows_cast}
