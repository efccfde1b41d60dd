"""meshgrid, expand_as, flip and unstack: each result is one strided copy."""

cimport numpy as cnp
from libc.stdint cimport uint64_t

from oarlock._core.arguments cimport as_integer, as_profile, as_tensor, as_tensors, follows_3_3
from oarlock._core.results cimport new_array, new_result
from oarlock._core.sizes cimport Sizes, as_sizes, axis_among, listed, with_entries
from oarlock._core.tensors cimport MAX_RANK, dtype_of, same_dtype, shape_of, size_of
from oarlock._engines.joining cimport copy_slices
from oarlock._engines.strided cimport broadcast_into, copy_view, native, packed, restrided

from oarlock._core.errors import refusal
from oarlock._core.profiles import PADDLE_3_3

cnp.import_array()

cdef enum:
    MOST_EMPTY_PIECES = 1 << 20  # an empty x has no size that would limit them


def meshgrid(xs, *, profile="original"):
    """For each vector of `xs`, a grid in which it runs along its own axis.

    >>> [grid.tolist() for grid in meshgrid([[1, 2], [7, 8, 9]])]
    [[[1, 1, 1], [2, 2, 2]], [[7, 8, 9], [7, 8, 9]]]
    """
    cdef bint is_from_3_3 = follows_3_3("meshgrid", profile)
    cdef tuple vectors = as_tensors("meshgrid", xs)
    cdef cnp.ndarray x
    if not vectors:
        raise refusal("meshgrid", "inputs_given", "xs is empty, but needs at least one input")
    for n, x in enumerate(vectors, 1):
        if not same_dtype(x, vectors[0]):
            detail = f"input {n} is {x.descr}, but input 1 is {vectors[0].dtype}"
            raise refusal("meshgrid", "same_dtype", detail)
    if len(vectors) == 1 and not is_from_3_3:
        detail = "xs has one input, but needs two" + PADDLE_3_3.allows_that
        raise refusal("meshgrid", "two_inputs", detail)
    for n, x in enumerate(vectors, 1):
        if x.ndim > 1:
            detail = f"input {n} has shape {shape_of(x)}, but must have rank 0 or 1"
            raise refusal("meshgrid", "rank_at_most_one", detail)
    cdef Sizes sizes = as_sizes("meshgrid", "the shape", [size_of(x) for x in vectors])
    cdef cnp.npy_intp[MAX_RANK] strides
    cdef list grids = []
    cdef Py_ssize_t axis, dim
    for axis in range(sizes.count):
        x = packed(vectors[axis])
        grids.append(new_result("meshgrid", sizes.count, sizes.at, x.descr, None, None))
        for dim in range(sizes.count):
            strides[dim] = cnp.PyArray_ITEMSIZE(x) if dim == axis else 0
        if size_of(grids[axis]):
            copy_view(grids[axis], restrided(x, 0, strides), False)
    return grids


def expand_as(x, y, *, out=None, profile="original"):
    """Broadcast `x` to the shape of `y`, whose items are not read.

    >>> expand_as([1, 2], [[0, 0], [0, 0]]).tolist()
    [[1, 2], [1, 2]]
    """
    cdef bint is_from_3_3 = follows_3_3("expand_as", profile)
    cdef cnp.ndarray source = as_tensor("expand_as", "x", x), model = as_tensor("expand_as", "y", y)
    return expanded(source, model.ndim, model.shape, is_from_3_3, out, (source, model))


def _expand_as_node(x, y=None, target_shape=(), *, profile):
    """An older node has only the shape of `y`."""
    if y is not None:
        return expand_as(x, y, profile=profile)
    cdef Sizes sizes = as_sizes("expand_as", "target_shape", target_shape)
    for axis in range(sizes.count):
        if sizes.at[axis] < 0:
            raise sizes.bad_entry(axis, "call.argument_form", "without Y each size must be known")
    source = as_tensor("expand_as", "x", x)
    return expanded(source, sizes.count, sizes.at, follows_3_3("expand_as", profile), None, None)


cdef expanded(
    cnp.ndarray x, Py_ssize_t rank, const cnp.npy_intp* shape, bint is_from_3_3, out, tuple inputs
):
    cdef Py_ssize_t axis, size
    if rank < x.ndim:
        detail = f"y has rank {rank}, but x has shape {shape_of(x)}"
        raise refusal("expand_as", "rank_covered", detail)
    for axis in range(0 if is_from_3_3 else rank):
        if shape[axis] == 0:
            detail = f"y has size 0 on axis {axis}" + PADDLE_3_3.allows_that
            raise refusal("expand_as", "size_not_zero", detail)
    for axis in range(x.ndim):
        size = shape[rank - x.ndim + axis]
        if x.shape[axis] != 1 and x.shape[axis] != size:
            detail = f"x has size {x.shape[axis]} on axis {axis}, but only 1 can become {size}"
            raise refusal("expand_as", "size_matches", detail)
    result = new_result("expand_as", rank, shape, dtype_of(x), out, inputs)
    return broadcast_into(result, x, out is not None)


def flip(x, axis, *, out=None, profile="original"):
    """Reverse the order of the items along each of the axes in `axis`.

    >>> flip([[1, 2], [3, 4]], [1]).tolist()
    [[2, 1], [4, 3]]
    """
    as_profile("flip", profile)
    cdef cnp.ndarray source = as_tensor("flip", "x", x)
    cdef Sizes axes = as_sizes("flip", "axis", listed(axis))
    cdef uint64_t[2] named = [0, 0]  # from the left, and from the right
    cdef cnp.npy_intp[MAX_RANK] strides
    cdef Py_ssize_t offset = 0, i
    cdef int dim
    for i in range(axes.count):
        axes.axis_at(i, source.ndim)
    for i in range(axes.count):
        dim = axes.axis_at(i, source.ndim)
        if named[axes.at[i] < 0] >> dim & 1:
            raise axes.bad_entry(i, "axis_once", "so is an earlier entry")
        named[axes.at[i] < 0] |= <uint64_t>1 << dim
    if named[0] & named[1]:
        raise refusal("flip", "axis_from_one_end", f"axis is {axes}, and so names one axis twice")
    inputs = None if out is None else with_entries((source, axis))
    result = new_result("flip", source.ndim, source.shape, dtype_of(source), out, inputs)
    if size_of(source):
        source = native(source)
        for dim in range(source.ndim):
            strides[dim] = source.strides[dim]
            if (named[0] | named[1]) >> dim & 1:
                offset += (source.shape[dim] - 1) * strides[dim]
                strides[dim] = -strides[dim]
        copy_view(result, restrided(source, offset, strides), out is not None)
    return result


def unstack(x, axis=0, *, profile="original"):
    """Cut `x` into a list of its slices along `axis`, each a new array without that axis.

    >>> [piece.tolist() for piece in unstack([[1, 2], [3, 4]], axis=1)]
    [[1, 3], [2, 4]]
    """
    as_profile("unstack", profile)
    cdef cnp.ndarray source = as_tensor("unstack", "x", x)
    cdef int along = axis_among("unstack", "axis", as_integer("unstack", "axis", axis), source.ndim)
    cdef Py_ssize_t count = source.shape[along]
    if size_of(source) == 0 and count > MOST_EMPTY_PIECES:
        detail = f"x has shape {shape_of(source)}, but an empty x has at most 2**20 pieces"
        raise refusal("unstack", "count_bounded", detail)
    cdef cnp.npy_intp[MAX_RANK] shape
    for dim in range(source.ndim - 1):
        shape[dim] = source.shape[dim + (dim >= along)]
    cdef cnp.dtype dtype = dtype_of(source)
    cdef list pieces = [new_array(source.ndim - 1, shape, dtype) for _ in range(count)]
    if size_of(source):
        copy_slices(native(source), tuple(pieces), along, False, False)
    return pieces
