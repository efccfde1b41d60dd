"""transpose: a strided copy whose source has its strides in another order."""

cimport numpy as cnp
from libc.stdint cimport uint64_t

from oarlock._core.arguments cimport as_integers, as_profile, as_tensor
from oarlock._core.results cimport new_result
from oarlock._core.sizes cimport Sizes, as_sizes, with_entries
from oarlock._core.tensors cimport MAX_RANK, dtype_of, size_of
from oarlock._engines.lod cimport has_lod, split_lod
from oarlock._engines.strided cimport copy_view, native, restrided

from oarlock._core.errors import refusal

cnp.import_array()

cdef str OP = "transpose"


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
