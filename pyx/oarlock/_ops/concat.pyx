"""concat: one strided copy for each input, into its place in the result."""

cimport numpy as cnp

from oarlock._core.arguments cimport as_integer, as_profile, as_tensors
from oarlock._core.results cimport new_result
from oarlock._core.tensors cimport MAX_RANK, dtype_of, is_native_scalar
from oarlock._engines.joining cimport joined_shape
from oarlock._engines.lod cimport any_has_lod, split_lods, with_lod
from oarlock._engines.segments cimport lod_tensor
from oarlock._engines.strided cimport copy_pieces, native

from oarlock._ragged import merged_lod

cnp.import_array()

cdef str OP = "concat"


def concat(xs, axis=0, *, out=None, profile="original"):
    """Join tensors of one dtype along `axis`, which may be negative. No dtype is promoted.

    >>> concat([[[1], [2]], [[3, 4], [5, 6]]], axis=1).tolist()
    [[1, 3, 4], [2, 5, 6]]
    """
    as_profile(OP, profile)
    if any_has_lod(xs):
        return join_batches(xs, axis, out)
    cdef tuple inputs = as_tensors(OP, xs)
    cdef cnp.npy_intp[MAX_RANK] shape
    cdef int along = joined_shape(OP, inputs, as_integer(OP, "axis", axis), shape)
    cdef cnp.ndarray first = <cnp.ndarray>inputs[0]
    result = new_result(OP, first.ndim, shape, dtype_of(first), out, inputs)
    for given in inputs:
        if not is_native_scalar(<cnp.ndarray>given):
            inputs = tuple([native(given) for given in inputs])
            break
    copy_pieces(result, inputs, along, True, out is not None)
    return result


cdef join_batches(xs, axis, out):
    cdef cnp.npy_intp[MAX_RANK] shape
    data, lods = split_lods(OP, xs, out)
    cdef int along = joined_shape(OP, data, as_integer(OP, "axis", axis), shape)
    merged = () if along else merged_lod(OP, data, lods)
    result = concat(data, along, out=out)
    return lod_tensor(result, merged) if merged else with_lod(result, data[0], lods[0])
