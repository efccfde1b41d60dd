"""stack: one strided copy for each input, into its place along the new axis."""

cimport numpy as cnp
from libc.stdint cimport int64_t

from oarlock._core.arguments cimport as_integer, as_profile, as_tensor, as_tensors
from oarlock._core.results cimport new_array, new_result
from oarlock._core.sizes cimport axis_among
from oarlock._core.tensors cimport (
    MAX_RANK,
    dtype_of,
    same_dtype,
    shape_of,
    size_of,
)
from oarlock._engines.gradients cimport check_gradient, forward_refusal
from oarlock._engines.joining cimport copy_slices
from oarlock._engines.lod cimport any_has_lod, split_lods, with_lod
from oarlock._engines.strided cimport native

from oarlock._core.errors import OperatorError, refusal
from oarlock._core.profiles import PADDLE_3_3

cnp.import_array()

cdef str OP = "stack", GRAD = "stack_grad"


def stack(xs, axis=0, *, out=None, profile="original"):
    """Join tensors of one shape and dtype along a new axis, whose place in the result is `axis`.

    >>> stack([[1, 2], [3, 4], [5, 6]], axis=-1).tolist()
    [[1, 3, 5], [2, 4, 6]]
    """
    release = as_profile(OP, profile)
    if any_has_lod(xs):
        data, lods = split_lods(OP, xs, out)
        return with_lod(stack(data, axis, out=out, profile=profile), data[0], lods[0])
    cdef tuple inputs = as_tensors(OP, xs)
    cdef int along = check(inputs, as_integer(OP, "axis", axis), release), dim
    cdef cnp.ndarray first = <cnp.ndarray>inputs[0]
    cdef cnp.npy_intp[MAX_RANK + 1] shape
    for dim in range(first.ndim):
        shape[dim + (dim >= along)] = first.shape[dim]
    shape[along] = len(inputs)
    result = new_result(OP, first.ndim + 1, shape, dtype_of(first), out, inputs)
    if size_of(first):
        copy_slices(result, inputs, along, True, out is not None)
    return result


def stack_grad(xs, out_grad, axis=0, *, profile="original"):
    """Cut `out_grad` along `axis` into a list of new arrays, one for each of `xs`.

    >>> [each.tolist() for each in stack_grad([[0], [0]], [[7, 8]], axis=1)]
    [[7], [8]]
    """
    release = as_profile(GRAD, profile)
    cdef tuple inputs = as_tensors(GRAD, xs)
    cdef cnp.ndarray grad = as_tensor(GRAD, "out_grad", out_grad)
    try:
        along = check(inputs, as_integer(OP, "axis", axis), release)
    except OperatorError as error:
        raise forward_refusal(GRAD, error) from None
    cdef cnp.ndarray first = <cnp.ndarray>inputs[0]
    shape = shape_of(first)[:along] + (len(inputs),) + shape_of(first)[along:]
    check_gradient(GRAD, first, grad, shape, False)
    cdef cnp.dtype dtype = dtype_of(first)
    cdef list pieces = [new_array(first.ndim, first.shape, dtype) for _ in inputs]
    if size_of(first):
        copy_slices(native(grad), tuple(pieces), along, False, False)
    return pieces


cdef int check(tuple xs, int64_t axis, release) except -1:
    """Returns the axis, from the left."""
    if not xs:
        raise refusal(OP, "inputs_given", "xs is empty, but needs at least one input")
    cdef cnp.ndarray first = <cnp.ndarray>xs[0], x
    cdef Py_ssize_t i
    for i in range(1, len(xs)):
        x = <cnp.ndarray>xs[i]
        if x.ndim != first.ndim or not cnp.PyArray_CompareLists(x.shape, first.shape, x.ndim):
            reason = f"input 1 has shape {shape_of(first)}"
            raise refusal(OP, "same_shape", f"input {i + 1} has shape {shape_of(x)}, but {reason}")
    cdef int along = axis_among(OP, "axis", axis, first.ndim + 1)
    for i in range(1, len(xs)):
        x = <cnp.ndarray>xs[i]
        if not same_dtype(x, first):
            detail = f"input {i + 1} is {x.descr}, but input 1 is {first.descr}"
            raise refusal(OP, "same_dtype", detail)
    if size_of(first) == 0 and release < PADDLE_3_3:
        detail = f"the inputs have shape {shape_of(first)}, but must not be empty"
        raise refusal(OP, "not_empty", detail + PADDLE_3_3.allows_that)
    return along
