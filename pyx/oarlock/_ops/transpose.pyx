"""transpose: a strided copy whose source has its strides in another order."""

cimport numpy as cnp
from libc.stdint cimport uint64_t

from oarlock._core.arguments cimport as_integers, as_profile, as_tensor
from oarlock._core.results cimport new_result
from oarlock._core.sizes cimport Sizes, as_sizes, with_entries
from oarlock._core.tensors cimport MAX_RANK, dtype_of, size_of
from oarlock._engines.gradients cimport as_ints, check_gradient, forward_shape
from oarlock._engines.lod cimport has_lod, split_lod
from oarlock._engines.strided cimport copy_view, native, restrided

from oarlock._core.errors import refusal

cnp.import_array()

cdef str OP = "transpose", GRAD = "transpose_grad"


def transpose(x, perm, *, out=None, profile="original"):
    """Copy `x` into a new array, in C order, whose axis `i` is axis `perm[i]` of `x`.

    >>> transpose([[[1, 2, 3], [4, 5, 6]]], [2, 0, 1]).tolist()
    [[[1, 4]], [[2, 5]], [[3, 6]]]
    """
    as_profile(OP, profile)
    if has_lod(x):
        x, _ = split_lod(OP, "x", x, out)
    cdef cnp.ndarray source = as_tensor(OP, "x", x)
    cdef Sizes order = as_order(perm)
    cdef int rank = source.ndim, axis, i
    if order.count > rank:
        raise wrong_length("perm_within_rank", order, rank)
    cdef cnp.npy_intp[MAX_RANK] shape, strides
    cdef uint64_t named = 0  # a bit an axis
    for i in range(order.count):
        axis = order.axis_at(i, rank)
        if named >> axis & 1:
            raise order.bad_entry(i, "axis_once", f"axis {axis} is already named")
        named |= 1ULL << axis
        order.at[i], shape[i] = axis, source.shape[axis]
    if order.count < rank:
        raise wrong_length("perm_covers_rank", order, rank)

    inputs = None if out is None else with_entries((source, perm))
    result = new_result(OP, rank, shape, dtype_of(source), out, inputs)
    if size_of(source) == 0:
        return result
    source = native(source)
    for i in range(rank):
        strides[i] = source.strides[order.at[i]]
    copy_view(result, restrided(source, 0, strides), out is not None)
    return result


def transpose_grad(x, out_grad, perm, *, out=None, profile="original"):
    """Put the axes of `out_grad` back in the order of those of `x`.

    >>> transpose_grad([[0, 0]], [[7], [8]], [1, 0]).tolist()
    [[7, 8]]
    """
    as_profile(GRAD, profile)
    cdef cnp.ndarray source = as_tensor(GRAD, "x", x), grad = as_tensor(GRAD, "out_grad", out_grad)
    cdef list order = as_ints(as_order(perm)), inverse = [0] * source.ndim
    shape = forward_shape(GRAD, transpose, source, (order,), profile)
    check_gradient(GRAD, source, grad, shape, False)
    for place, axis in enumerate(order):
        inverse[axis % source.ndim] = place
    if out is not None:
        inputs = with_entries((source, grad, perm))
        new_result(GRAD, source.ndim, source.shape, dtype_of(source), out, inputs)
    return transpose(grad, inverse, out=out)


cdef Sizes as_order(perm):
    """A graph never computes `perm`, so unlike a list of sizes it holds no one-item arrays."""
    if isinstance(perm, (list, tuple)):
        for entry in perm:
            if type(entry) is not int:
                break
        else:  # the common form needs no array
            return as_sizes(OP, "perm", perm)
    return as_sizes(OP, "perm", as_integers(OP, "perm", perm))


cdef wrong_length(str rule, Sizes order, int rank):
    return refusal(OP, rule, f"perm has length {order.count}, but x has rank {rank}")
