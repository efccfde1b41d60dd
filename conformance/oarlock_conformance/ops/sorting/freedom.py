"""Equal items may come in any order, unless the sort is stable. So may an unsorted top k."""

import numpy as np

from oarlock_conformance.worker.slots import Named
from oarlock_conformance.worker.wire import Tensor, Tensors

UNDER_STRICT = False


def allows(args: Named, reference: Tensors, backend: Tensors) -> bool:
    """It must give the right values, and distinct indices that point at them."""
    axis = int(np.ravel(args.get("axis", -1))[0])
    x, right, values, places = (
        np.moveaxis(np.atleast_1d(each), axis, -1) for each in (args["x"], reference[0], *backend)
    )
    if args.get("stable") or places.min() < 0 or places.max() >= x.shape[-1]:
        return False
    are_distinct = np.diff(np.sort(places)).all()
    are_theirs = (
        np.take_along_axis(x.astype(values.dtype), places, -1).tobytes() == values.tobytes()
    )
    right, values = _comparable(right), _comparable(values)
    if not args.get("sorted", True):
        right, values = np.sort(right), np.sort(values)
    return bool(are_distinct and are_theirs and np.array_equal(right, values, equal_nan=True))


def _comparable(items: Tensor) -> Tensor:
    return items if items.dtype.kind in "biu" else items.astype(np.float64)


def leaves_one_result(args: Named) -> bool:
    lines = np.sort(np.moveaxis(np.atleast_1d(_comparable(args["x"])), args.get("axis", -1), -1))
    has_ties = not (lines[..., :-1] < lines[..., 1:]).all()
    return bool(args.get("stable") or (args.get("sorted", True) and not has_ties))
