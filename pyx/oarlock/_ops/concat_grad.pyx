"""concat_grad: one strided copy for each input, out of its place in the gradient."""

cimport numpy as cnp
from libc.stdint cimport int64_t

from oarlock._core.arguments cimport as_integer, as_profile, as_tensor, as_tensors, as_tuple
from oarlock._core.results cimport new_array
from oarlock._core.tensors cimport MAX_RANK, dtype_of, same_dtype, shape_of
from oarlock._engines.joining cimport joined_shape
from oarlock._engines.strided cimport copy_pieces, native

from oarlock._core.errors import refusal

cnp.import_array()

cdef str OP = "concat_grad"


def concat_grad(xs, out_grad, axis=0, no_grad=(), *, profile="original"):
    """Cut `out_grad` along `axis` into a list of new arrays, with the shapes of `xs`.

    Only the shapes and the dtype of `xs` are read. `no_grad` lists the positions of inputs that
    want no gradient: their pieces are None.

    >>> xs = [[[0], [0]], [[0, 0], [0, 0]]]
    >>> [piece.tolist() for piece in concat_grad(xs, [[0, 1, 2], [3, 4, 5]], -1)]
    [[[0], [3]], [[1, 2], [4, 5]]]
    >>> concat_grad([[0], [0, 0]], [1, 2, 3], no_grad=[0])
    [None, array([2, 3])]
    """
    as_profile(OP, profile)
    cdef tuple inputs = as_tensors(OP, xs)
    cdef cnp.ndarray grad = as_tensor(OP, "out_grad", out_grad), x
    cdef int64_t given_axis = as_integer(OP, "axis", axis)
    cdef tuple unwanted = as_tuple(OP, "no_grad", no_grad)
    if unwanted:
        unwanted = tuple([as_integer(OP, "an entry of no_grad", entry) for entry in unwanted])
    cdef cnp.npy_intp[MAX_RANK] shape
    cdef int along = joined_shape(OP, inputs, given_axis, shape)
    x = inputs[0]
    if not same_dtype(grad, x):
        raise refusal(OP, "grad_dtype", f"out_grad is {grad.descr}, but the inputs are {x.descr}")
    if grad.ndim != x.ndim or not cnp.PyArray_CompareLists(grad.shape, shape, x.ndim):
        joined = tuple([shape[dim] for dim in range(x.ndim)])
        detail = f"out_grad has shape {shape_of(grad)}, but the inputs join to shape {joined}"
        raise refusal(OP, "grad_shape", detail)

    cdef list pieces = [None] * len(inputs)
    for position in unwanted:
        if not 0 <= position < len(inputs):
            raise refusal(
                OP,
                "no_grad_in_range",
                f"no_grad holds {position}, but the inputs' positions are 0 to {len(inputs) - 1}",
            )
        pieces[position] = (<cnp.ndarray>inputs[position]).shape[along]  # a length to pass over
    cdef cnp.dtype dtype = dtype_of(grad)
    cdef Py_ssize_t i
    for i in range(len(inputs)):
        if pieces[i] is None:
            x = <cnp.ndarray>inputs[i]
            pieces[i] = new_array(x.ndim, x.shape, dtype)
    copy_pieces(native(grad), tuple(pieces), along, False, False)
    for position in unwanted:
        pieces[position] = None
    return pieces
