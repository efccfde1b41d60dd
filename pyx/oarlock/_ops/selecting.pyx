"""nonzero and masked_select: what a mask picks, in C order."""

cimport numpy as cnp

from oarlock._core.arguments cimport as_profile, as_tensor
from oarlock._core.kinds cimport COMPLEX128, checked_kind
from oarlock._core.results cimport new_result
from oarlock._core.tensors cimport MAX_RANK, dtype_of
from oarlock._engines.compaction cimport Picks, keep_picked, pick, places_of
from oarlock._engines.itemwise cimport common_shape
from oarlock._engines.strided cimport broadcast_into, packed

from oarlock._core.errors import refusal

cnp.import_array()


def nonzero(x, *, profile="original"):
    """The indices of the items that are not 0, as int64 of the shape [count, rank].

    >>> nonzero([[0, 5], [7, 0]]).tolist()
    [[0, 1], [1, 0]]
    """
    as_profile("nonzero", profile)
    cdef cnp.ndarray source = as_tensor("nonzero", "x", x)
    checked_kind("nonzero", "x", source.descr, COMPLEX128)
    if source.ndim == 0:
        raise refusal("nonzero", "has_axes", "x has rank 0, but needs an axis")
    cdef Picks picks
    source = packed(source)
    _bits = pick(&picks, source)
    return places_of("nonzero", &picks, source)


def masked_select(x, mask, *, profile="original"):
    """The items of `x` where `mask` is true, as a vector. The two broadcast.

    >>> masked_select([[1, 2], [3, 4]], [False, True]).tolist()
    [2, 4]
    """
    cdef str op = "masked_select"
    as_profile(op, profile)
    cdef cnp.ndarray source = as_tensor(op, "x", x), flags = as_tensor(op, "mask", mask)
    cdef cnp.npy_intp[MAX_RANK] shape
    cdef int rank = common_shape(op, source, flags, shape)
    if not cnp.PyArray_ISBOOL(flags):
        raise refusal(op, "mask_dtype", f"mask is {flags.descr}, but must be bool")
    cdef Picks picks
    source, flags = in_full(source, rank, shape), in_full(flags, rank, shape)
    _bits = pick(&picks, flags)
    result = new_result(op, 1, <cnp.npy_intp*>&picks.count, source.descr, None, None)
    return keep_picked(result, &picks, source)


cdef cnp.ndarray in_full(cnp.ndarray x, int rank, cnp.npy_intp* shape):
    if x.ndim == rank and cnp.PyArray_CompareLists(x.shape, shape, rank):
        return packed(x)
    whole = new_result("masked_select", rank, shape, dtype_of(x), None, None)
    return broadcast_into(whole, x, False)
