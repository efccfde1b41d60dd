"""What Paddle leaves open: which zero and which NaN a search gives, and mostly what a NaN does."""

import numpy as np

from oarlock_conformance.worker.slots import Named
from oarlock_conformance.worker.wire import Tensor, Tensors

UNDER_STRICT = False


def allows_item(args: Named, reference: Tensors, backend: Tensors) -> bool:
    """Before Paddle 3.3, a line with a NaN may give anything."""
    if reference[0].dtype.kind in "biu":
        return False
    lines, right, found = (
        _lines(args, args.get("axis")),
        *(each[0].astype(float).ravel() for each in (reference, backend)),
    )
    is_a_zero = ((lines == 0) & (np.signbit(lines) == np.signbit(found)[:, None])).any(1)
    is_right = (right == found) & ((right != 0) | is_a_zero)
    is_free = np.isnan(right) & (np.isnan(found) | (args["profile"] != "paddle-3.3"))
    return bool((is_right | is_free).all())


def allows_place(args: Named, reference: Tensors, backend: Tensors) -> bool:
    """A NaN may be passed over, as on Paddle's CPU, or be taken for the best."""
    lines, right, found = _lines(args, args.get("axis")), reference[0].ravel(), backend[0].ravel()
    if found.min() < 0 or found.max() >= lines.shape[1]:
        return False
    return bool(((right == found) | np.isnan(lines[np.arange(len(lines)), found])).all())


def _lines(args: Named, axis: object) -> Tensor:
    x = np.atleast_1d(args["x"]).astype(float)
    axes = [] if axis is None else [int(each) % x.ndim for each in np.ravel(np.array(axis))]
    axes = axes or list(range(x.ndim))
    lines = np.moveaxis(x, axes, range(-len(axes), 0))
    return lines.reshape(-1, np.prod([x.shape[each] for each in axes]))


def leaves_one_result(args: Named) -> bool:
    x = args["x"].astype(float)
    return not (np.isnan(x).any() or np.signbit(x[x == 0]).any())


allows = {"max": allows_item, "min": allows_item, "argmax": allows_place, "argmin": allows_place}
