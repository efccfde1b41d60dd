"""expand_v2: a strided copy whose source does not advance along the repeated axes."""

cimport numpy as cnp
from libc.stdint cimport int64_t

from oarlock._core.arguments cimport as_integer, as_profile, as_tensor, is_int64
from oarlock._core.memory cimport cut, new_scratch, words_of
from oarlock._core.results cimport new_result
from oarlock._core.tensors cimport MAX_RANK, broadcast_strides, dtype_of, shape_of, size_of
from oarlock._engines.strided cimport copy_view, native, packed, restrided

import reprlib

import numpy as np

from oarlock._core.errors import refusal
from oarlock._core.profiles import PADDLE_2_6, PADDLE_3_3
from oarlock._core.records import Attribute, Input, Output, declare

cnp.import_array()

cdef str OP = "expand_v2"


def expand_v2(x, shape, *, out=None, profile="original"):
    """Broadcast `x` to `shape`, aligned from the right, into new memory. -1 keeps a size.

    `shape` is a sequence of ints or one-element arrays, or a one-dimensional integer array.

    >>> expand_v2([[1], [2]], [-1, 3]).tolist()
    [[1, 1, 1], [2, 2, 2]]
    """
    release = as_profile(OP, profile)
    cdef cnp.ndarray source = as_tensor(OP, "x", x)
    cdef tuple entries = as_entries(shape)
    cdef Py_ssize_t rank = len(entries), axis
    cdef cnp.npy_intp[MAX_RANK] room, strides
    cdef cnp.npy_intp* sizes = room
    if rank > MAX_RANK:  # it will be refused, but the rules about sizes come first
        scratch = new_scratch(rank)
        sizes = <cnp.npy_intp*>cut(words_of(scratch), 0, rank)
    for axis in range(rank):
        sizes[axis] = as_size(entries[axis], axis)
    resolve(source, sizes, rank, release)

    inputs = None if out is None else (source, shape) + entries
    result = new_result(OP, rank, sizes, dtype_of(source), out, inputs)
    if size_of(result) == 0:
        return result
    # Gathering scattered items once is cheaper than gathering them for every repeat.
    source = packed(source) if size_of(source) < size_of(result) else native(source)
    broadcast_strides(source, rank, strides)
    copy_view(result, restrided(source, 0, strides), out is not None)
    return result


OPERATOR = declare(
    OP,
    functions=(expand_v2,),
    graph_type="expand_v2",
    inputs=(
        Input("X", "x"),
        Input("Shape", "shape", required=False),
        Input("expand_shapes_tensor", "shape", "list", required=False),
    ),
    attributes=(Attribute("shape", "shape", required=False, default=()),),
    outputs=(Output("Out"),),
)


cdef tuple as_entries(shape):
    if isinstance(shape, (list, tuple, range)):
        return tuple(shape)
    sizes = np.asarray(shape)
    if sizes.ndim != 1 or sizes.dtype.kind not in "iu":
        raise refusal(
            OP,
            "shape_valid",
            f"shape is {reprlib.repr(shape)}, but must be a sequence or a 1-d array of integers",
        )
    return tuple(sizes.tolist())


cdef int64_t as_size(entry, Py_ssize_t axis) except? -1:
    if is_int64(entry):
        return entry
    if isinstance(entry, int) and not isinstance(entry, bool):
        return as_integer(OP, f"shape[{axis}]", entry)
    if hasattr(entry, "__array__"):
        size = as_tensor(OP, f"shape[{axis}]", entry)
        if size_of(size) == 1 and cnp.PyArray_ISINTEGER(size):
            return as_integer(OP, f"shape[{axis}]", size.item())
    raise refusal(
        OP, "shape_valid", f"shape[{axis}] is {reprlib.repr(entry)}, but must be one integer"
    )


cdef int resolve(cnp.ndarray x, cnp.npy_intp* sizes, Py_ssize_t rank, release) except -1:
    """Checks the sizes against x, and replaces each -1."""
    cdef Py_ssize_t new_axes = rank - x.ndim, axis, size, own_size
    if new_axes < 0:
        raise refusal(
            OP, "shape_covers_rank", f"shape has {rank} sizes, too few for x of shape {shape_of(x)}"
        )
    for axis in range(rank):
        size = sizes[axis]
        own_size = 1 if axis < new_axes else x.shape[axis - new_axes]
        if size > 0:
            if own_size != 1 and own_size != size:
                reason = f"x has size {own_size} there, and only 1 can be expanded"
                raise bad_size("size_matches", axis, size, reason)
        elif size == 0:
            if release < PADDLE_3_3:
                raise bad_size("size_not_zero", axis, size, "a size cannot be 0")
            if own_size > 1:
                raise bad_size("size_not_zero", axis, size, f"x has size {own_size} there")
        elif axis < new_axes:
            raise bad_size("new_axis_positive", axis, size, "a new axis needs a positive size")
        elif size == -1:
            sizes[axis] = own_size
        else:
            raise bad_size("only_minus_one", axis, size, "the only negative size is -1")
    if x.ndim == 0 and release < PADDLE_2_6:
        raise refusal(OP, "rank_positive", "x has rank 0, but needs an axis: use x.reshape(1)")
    return 0


cdef bad_size(str rule, Py_ssize_t axis, Py_ssize_t size, str reason):
    return refusal(OP, rule, f"shape[{axis}] is {size}, but {reason}")
