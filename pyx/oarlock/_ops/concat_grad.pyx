"""concat_grad: concat's own loops, run the other way."""

cimport numpy as cnp

from oarlock._core.arguments cimport as_integer, as_profile, as_tensor, as_tensors
from oarlock._core.results cimport new_result
from oarlock._core.tensors cimport MAX_RANK, dtype_of, same_dtype, shape_of
from oarlock._engines.strided cimport packed
from oarlock._ops.concat cimport joined_shape, move_pieces

from oarlock._core.errors import refusal
from oarlock._core.records import Attribute, Input, Output, declare

cnp.import_array()

cdef str OP = "concat_grad"


def concat_grad(xs, out_grad, axis=0, *, profile="original"):
    """Cut `out_grad` along `axis` into a list of new arrays, with the shapes of `xs`.

    Only the shapes and the dtype of `xs` are read.

    >>> xs = [[[0], [0]], [[0, 0], [0, 0]]]
    >>> [piece.tolist() for piece in concat_grad(xs, [[0, 1, 2], [3, 4, 5]], -1)]
    [[[0], [3]], [[1, 2], [4, 5]]]
    """
    as_profile(OP, profile)
    cdef tuple inputs = as_tensors(OP, xs)
    cdef cnp.ndarray grad = as_tensor(OP, "out_grad", out_grad), x
    cdef cnp.npy_intp[MAX_RANK] shape
    cdef int along = joined_shape(OP, inputs, as_integer(OP, "axis", axis), shape)
    x = inputs[0]
    if not same_dtype(grad, x):
        raise refusal(OP, "grad_dtype", f"out_grad is {grad.descr}, but the inputs are {x.descr}")
    if grad.ndim != x.ndim or not cnp.PyArray_CompareLists(grad.shape, shape, x.ndim):
        joined = tuple([shape[dim] for dim in range(x.ndim)])
        raise refusal(
            OP, "grad_shape", f"out_grad has shape {shape_of(grad)}, but the inputs make {joined}"
        )

    cdef cnp.dtype dtype = dtype_of(grad)
    cdef list pieces = [new_result(OP, x.ndim, x.shape, dtype, None, None) for x in inputs]
    move_pieces(packed(grad), tuple(pieces), along, False, False)
    return pieces


OPERATOR = declare(
    OP,
    functions=(concat_grad,),
    graph_type="concat_grad",
    inputs=(
        Input("X", "xs", "list", missing_rule="concat_grad.inputs_given"),
        Input("Out@GRAD", "out_grad"),
        Input("AxisTensor", "axis", "integer", required=False),
    ),
    attributes=(Attribute("axis", "axis", required=False),),
    outputs=(Output("X@GRAD", "list"),),
)
