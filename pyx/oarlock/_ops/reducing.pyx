"""argmax, argmin, max, min, any and all: a search along each group of neighbouring axes."""

cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t

from oarlock._core.arguments cimport as_flag, as_integer, as_tensor, follows_3_3
from oarlock._core.kinds cimport BOOL, COMPLEX128, FLOAT64, Kind, checked_kind
from oarlock._core.results cimport new_array, new_result
from oarlock._core.sizes cimport Sizes, as_sizes, axis_among, listed, with_entries
from oarlock._core.tensors cimport MAX_RANK, dtype_of, shape_of, size_of
from oarlock._engines.conversions cimport converted
from oarlock._engines.keys cimport ITEMS, PLACES, TRUTHS, Order, Purpose, order_for
from oarlock._engines.search cimport search
from oarlock._engines.strided cimport broadcast_into, packed

import numpy as np

from oarlock._core.errors import refusal
from oarlock._core.profiles import PADDLE_3_3

cnp.import_array()

cdef cnp.dtype TRUTH = np.dtype(bool), LONG = np.dtype(np.int64)


def argmax(x, axis=None, keepdim=False, *, out=None, profile="original"):
    """The index of the first largest item along `axis`, or in the flat tensor. NaN is skipped.

    >>> argmax([[1, 5, 5], [7, 2, 2]], axis=1).tolist()
    [1, 0]
    """
    return reduced("argmax", True, PLACES, x, axis, keepdim, out, profile)


def argmin(x, axis=None, keepdim=False, *, out=None, profile="original"):
    """The index of the first smallest item along `axis`, or in the flat tensor. NaN is skipped.

    >>> argmin([[1, 5, 5], [7, 2, 2]], axis=1).tolist()
    [0, 1]
    """
    return reduced("argmin", False, PLACES, x, axis, keepdim, out, profile)


def _argmax_node(dtype="int64", **others):
    return in_dtype("argmax", dtype, argmax(**others))


def _argmin_node(dtype="int64", **others):
    return in_dtype("argmin", dtype, argmin(**others))


cdef in_dtype(str op, str dtype, cnp.ndarray places):
    """A node may ask for int32."""
    if dtype == "int64":
        return places
    if dtype != "int32" or places.max(initial=0) >= 2**31:
        raise refusal(op, "call.argument_form", f"dtype is {dtype}, which cannot hold the indices")
    return converted(new_array(places.ndim, places.shape, np.dtype(np.int32)), places)


def max(x, axis=(), keepdim=False, *, out=None, profile="original"):
    """The largest item along the axes in `axis`, or else along all. A NaN wins.

    >>> max([[1, 0], [7, 2]], axis=1).tolist()
    [1, 7]
    """
    return reduced("max", True, ITEMS, x, axis, keepdim, out, profile)


def min(x, axis=(), keepdim=False, *, out=None, profile="original"):
    """The smallest item along the axes in `axis`, or else along all. A NaN wins.

    >>> min([[1, 0], [7, 2]], axis=1).tolist()
    [0, 2]
    """
    return reduced("min", False, ITEMS, x, axis, keepdim, out, profile)


def any(x, axis=(), keepdim=False, *, out=None, profile="original"):
    """Whether some item is other than 0 along the axes in `axis`, or else along all.

    >>> any([[1, 0], [7, 2]], axis=1).tolist()
    [True, True]
    """
    return reduced("any", True, TRUTHS, x, axis, keepdim, out, profile)


def all(x, axis=(), keepdim=False, *, out=None, profile="original"):
    """Whether every item is other than 0 along the axes in `axis`, or else along all.

    >>> all([[1, 0], [7, 2]], axis=1).tolist()
    [False, True]
    """
    return reduced("all", False, TRUTHS, x, axis, keepdim, out, profile)


cdef reduced(str op, bint largest, Purpose purpose, x, axis, keepdim, out, profile):
    cdef bint is_from_3_3 = follows_3_3(op, profile)
    cdef cnp.ndarray source = as_tensor(op, "x", x)
    cdef Sizes axes = None  # which a place does not need, since it has one axis at most
    cdef int64_t named = 0
    if axis is not None and purpose == PLACES:
        named = as_integer(op, "axis", axis)
    elif axis is not None:
        axes = as_sizes(op, "axis", listed(axis))
    cdef bint keeps = as_flag(op, "keepdim", keepdim)
    cdef Kind kind = checked_kind(
        op, "x", source.descr, COMPLEX128 if purpose == TRUTHS else FLOAT64
    )
    cdef uint64_t along = <uint64_t>-1
    if axes is not None:
        along = axis_bits(axes, source.ndim)
    elif axis is not None:
        along = <uint64_t>1 << axis_among(op, "axis", named, source.ndim or 1)
    if size_of(source) == 0:
        check_empty(op, source, 0 if purpose == TRUTHS else along, is_from_3_3)

    cdef cnp.npy_intp[MAX_RANK] shape
    cdef int rank = 0, dim
    for dim in range(source.ndim):
        shape[rank] = 1 if along >> dim & 1 else source.shape[dim]
        rank += keeps or not along >> dim & 1
    dtype = LONG if purpose == PLACES else TRUTH if purpose == TRUTHS else dtype_of(source)
    inputs = None if out is None else with_entries((source, axis))
    result = new_result(op, rank, shape, dtype, out, inputs)
    if size_of(source) == 0:
        return broadcast_into(result, np.array(not largest), False) if purpose == TRUTHS else result
    if purpose == TRUTHS and kind != BOOL:
        source, kind = converted(new_array(source.ndim, source.shape, TRUTH), source), BOOL
    if kind == BOOL and purpose == ITEMS:
        purpose = TRUTHS
    cdef Order order = order_for(kind, largest, purpose)
    if not cnp.PyArray_IS_C_CONTIGUOUS(source) and (axis is not None or purpose != PLACES):
        return search_in_memory_order(result, source, along, order)
    return search_groups(result, packed(source), along, order)


cdef uint64_t axis_bits(Sizes axes, int rank) except? 0:
    """A bit for each axis that is reduced."""
    cdef uint64_t along = 0, bit
    cdef Py_ssize_t i
    for i in range(axes.count):
        axes.axis_at(i, rank or 1)
    for i in range(axes.count):
        bit = <uint64_t>1 << axes.axis_at(i, rank or 1)
        if along & bit:
            raise axes.bad_entry(i, "axis_once", "an earlier entry names that axis")
        along |= bit
    return along or <uint64_t>-1


cdef int check_empty(str op, cnp.ndarray x, uint64_t needed, bint is_from_3_3) except -1:
    """`needed` are the axes along which there must be an item."""
    empty = [dim for dim in range(x.ndim) if needed >> dim & 1 and x.shape[dim] == 0]
    if not is_from_3_3:
        detail = f"x has shape {shape_of(x)}, but must not be empty"
        raise refusal(op, "not_empty", detail + PADDLE_3_3.allows_that * (not empty))
    if empty:
        raise refusal(op, "lines_not_empty", f"x has no item along axis {empty[0]}")
    return 0


cdef search_in_memory_order(cnp.ndarray result, cnp.ndarray x, uint64_t along, Order order):
    """For a transposed `x`, only the smaller result is then rearranged."""
    cdef int dim
    cdef list by_stride = sorted([(-abs(x.strides[dim]), dim) for dim in range(x.ndim)])
    cdef list dims = [each for _, each in by_stride]
    cdef list kept = [dim for dim in dims if not along >> dim & 1]
    if dims == sorted(dims):
        return search_groups(result, packed(x), along, order)
    cdef cnp.npy_intp count = size_of(result)
    moved = sum([<object>(along >> dim & 1) << place for place, dim in enumerate(dims)])
    found = new_array(1, &count, result.descr)
    search_groups(found, packed(x.transpose(dims)), moved, order)
    found = found.reshape([x.shape[dim] for dim in kept]).transpose(np.argsort(kept).tolist())
    return broadcast_into(result, found.reshape(shape_of(result)), False)


cdef search_groups(cnp.ndarray result, cnp.ndarray x, uint64_t along, Order order):
    """The innermost first. Each pass leaves the next one a smaller tensor."""
    cdef cnp.ndarray left = x
    cdef cnp.npy_intp inner = 1, size, rest
    cdef int dim = x.ndim - 1
    while True:
        while dim >= 0 and not along >> dim & 1:
            inner, dim = inner * x.shape[dim], dim - 1
        size = 1
        while dim >= 0 and (along >> dim & 1 or x.shape[dim] == 1):
            size, dim = size * x.shape[dim], dim - 1
        rest = size_of(left) // size
        if rest == size_of(result):
            return search(result, left, size, inner, order)
        left = search(new_array(1, &rest, x.descr), left, size, inner, order)
