"""transpose: a strided copy whose source has its strides in another order."""

cimport numpy as cnp
from libc.stdint cimport uint64_t

from oarlock._core.arguments cimport as_integers, as_profile, as_tensor
from oarlock._core.results cimport new_result
from oarlock._core.sizes cimport Sizes, as_sizes, with_entries
from oarlock._core.tensors cimport MAX_RANK, as_shape, dtype_of, size_of
from oarlock._engines.gradients cimport check_gradient, forward_refusal
from oarlock._engines.lod cimport has_lod, split_lod
from oarlock._engines.strided cimport copy_view, native, restrided

from oarlock._core.errors import OperatorError, refusal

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
    cdef cnp.npy_intp[MAX_RANK] shape
    resolve(order, source, shape)
    inputs = None if out is None else with_entries((source, perm))
    result = new_result(OP, source.ndim, shape, dtype_of(source), out, inputs)
    return permuted(result, source, order.at, out is not None)


def transpose_grad(x, out_grad, perm, *, out=None, profile="original"):
    """Put the axes of `out_grad` back in the order of those of `x`.

    >>> transpose_grad([[0, 0]], [[7], [8]], [1, 0]).tolist()
    [[7, 8]]
    """
    as_profile(GRAD, profile)
    cdef cnp.ndarray source = as_tensor(GRAD, "x", x), grad = as_tensor(GRAD, "out_grad", out_grad)
    cdef Sizes order = as_order(perm)
    cdef cnp.npy_intp[MAX_RANK] shape, inverse
    cdef int place
    try:
        resolve(order, source, shape)
    except OperatorError as error:
        raise forward_refusal(GRAD, error) from None
    check_gradient(GRAD, source, grad, as_shape(source.ndim, shape), False)
    for place in range(source.ndim):
        inverse[order.at[place]] = place
    inputs = None if out is None else with_entries((source, grad, perm))
    result = new_result(GRAD, source.ndim, source.shape, dtype_of(source), out, inputs)
    return permuted(result, grad, inverse, out is not None)


cdef int resolve(Sizes order, cnp.ndarray source, cnp.npy_intp* shape) except -1:
    """Checks the order, counts its axes from the left, and fills in the result's shape."""
    cdef int rank = source.ndim, axis, i
    if order.count > rank:
        raise wrong_length("perm_within_rank", order, rank)
    cdef uint64_t named = 0  # a bit an axis
    for i in range(order.count):
        axis = order.axis_at(i, rank)
        if named >> axis & 1:
            raise order.bad_entry(i, "axis_once", f"axis {axis} is already named")
        named |= 1ULL << axis
        order.at[i], shape[i] = axis, source.shape[axis]
    if order.count < rank:
        raise wrong_length("perm_covers_rank", order, rank)
    return 0


cdef permuted(cnp.ndarray result, cnp.ndarray source, const cnp.npy_intp* order, bint into_out):
    cdef cnp.npy_intp[MAX_RANK] strides
    cdef int i
    if size_of(source):
        source = native(source)
        for i in range(source.ndim):
            strides[i] = source.strides[order[i]]
        copy_view(result, restrided(source, 0, strides), into_out)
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
