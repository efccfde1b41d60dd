"""NumPy's nearest functions. It never claimed Paddle's rules, so failures are differences."""

from typing import Any

import numpy as np

from oarlock_conformance.adapters.arrays import require_contiguous
from oarlock_conformance.adapters.numpy import values
from oarlock_conformance.adapters.sizes import as_ints, as_subscript, is_count, require_default
from oarlock_conformance.worker.load import RECORDS

__version__ = np.__version__
REFUSALS = (ValueError, TypeError, ArithmeticError, IndexError)
TAKES_LOD = False


def expand_v2(x: Any, shape: Any) -> Any:
    return np.broadcast_to(x, shape)


def concat(xs: Any, axis: int = 0) -> Any:
    return np.concatenate(xs, axis)


def reshape(x: Any, shape: Any) -> Any:
    return np.reshape(x, as_ints(shape))


def squeeze(x: Any, axes: Any = ()) -> Any:
    return np.squeeze(x, tuple(as_ints(axes)) or None)


def unsqueeze(x: Any, axes: Any) -> Any:
    return np.expand_dims(x, as_ints(axes))


def transpose(x: Any, perm: Any) -> Any:
    return np.transpose(x, as_ints(perm))


def slice(x: Any, axes: Any, starts: Any, ends: Any, decrease_axis: Any = ()) -> Any:
    require_default(decrease_axis=len(decrease_axis) > 0)
    return x[as_subscript(x.ndim, axes, starts, ends)]


def strided_slice(x: Any, axes: Any, starts: Any, ends: Any, strides: Any) -> Any:
    return x[as_subscript(x.ndim, axes, starts, ends, strides)]


def set_value(
    x: Any,
    value: Any,
    axes: Any,
    starts: Any,
    ends: Any,
    steps: Any,
    decrease_axes: Any = (),
    none_axes: Any = (),
) -> Any:
    require_default(decrease_axes=len(decrease_axes) > 0, none_axes=len(none_axes) > 0)
    result = x.copy()
    result[as_subscript(x.ndim, axes, starts, ends, steps)] = value
    return result


def stack(xs: Any, axis: int = 0) -> Any:
    return np.stack(xs, axis)


def split(x: Any, num_or_sections: Any, axis: int = 0) -> Any:
    require_default(sections=not is_count(num_or_sections))  # it takes the places to cut
    return np.split(x, num_or_sections, axis)


def tile(x: Any, repeat_times: Any) -> Any:
    return np.tile(x, as_ints(repeat_times))


def roll(x: Any, shifts: Any, axis: Any = ()) -> Any:
    return np.roll(x, as_ints(shifts), tuple(as_ints(axis)) or None)


def gather(x: Any, index: Any, axis: int = 0) -> Any:
    return np.asarray(np.take(x, index, axis))


index_select = gather


def embedding(ids: Any, weight: Any, padding_idx: int = -1) -> Any:
    require_default(padding_idx=padding_idx != -1)
    return np.take(weight, ids, 0)


def take_along_axis(x: Any, index: Any, axis: int) -> Any:
    return np.take_along_axis(x, index, axis)


def index_sample(x: Any, index: Any) -> Any:
    return np.take_along_axis(x, index, 1)


def put_along_axis(x: Any, index: Any, value: Any, axis: int, reduce: str = "assign") -> Any:
    require_default(reduction=reduce != "assign")
    np.put_along_axis(result := x.copy(), index, value, axis)
    return result


def index_put(x: Any, indices: Any, value: Any, accumulate: bool = False) -> Any:
    result = x.copy()
    if accumulate:
        np.add.at(result, tuple(indices), value)
    else:
        result[tuple(indices)] = value
    return result


def scatter(x: Any, index: Any, updates: Any, overwrite: bool = True) -> Any:
    require_default(sum_of_updates=not overwrite)
    return index_put(x, [index], updates)


def as_strided(x: Any, shape: Any, strides: Any, offset: int = 0) -> Any:
    in_bytes = [stride * x.itemsize for stride in as_ints(strides)]
    memory = require_contiguous(x, "a view of a buffer").reshape(-1).view(np.uint8)
    return np.ndarray(as_ints(shape), x.dtype, memory, offset * x.itemsize, in_bytes).copy()


def __getattr__(op: str) -> Any:
    if op not in RECORDS:
        raise AttributeError(op)
    return getattr(values, op)
