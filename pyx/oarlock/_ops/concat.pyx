"""concat: one strided copy for each input, into its place in the result."""

cimport numpy as cnp
from libc.stdint cimport int64_t

from oarlock._core.arguments cimport as_integer, as_profile, as_tensors
from oarlock._core.memory cimport add_overflows
from oarlock._core.results cimport new_result
from oarlock._core.tensors cimport MAX_RANK, dtype_of, is_native_scalar, same_dtype, shape_of
from oarlock._engines.strided cimport copy_pieces, native

from oarlock._core.errors import refusal
from oarlock._core.records import Attribute, Input, Output, declare

cnp.import_array()

cdef str OP = "concat"


def concat(xs, axis=0, *, out=None, profile="original"):
    """Join tensors of one dtype along `axis`, which may be negative. No dtype is promoted.

    >>> concat([[[1], [2]], [[3, 4], [5, 6]]], axis=1).tolist()
    [[1, 3, 4], [2, 5, 6]]
    """
    as_profile(OP, profile)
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


OPERATOR = declare(
    OP,
    functions=(concat,),
    graph_type="concat",
    inputs=(
        Input("X", "xs", "list", missing_rule="concat.inputs_given"),
        Input("AxisTensor", "axis", "integer", required=False),
    ),
    attributes=(Attribute("axis", "axis", required=False),),
    outputs=(Output("Out"),),
)


cdef int joined_shape(str op, tuple xs, int64_t axis, cnp.npy_intp* shape) except -1:
    """Checks that the inputs can be joined and fills `shape`. Returns the axis, from the left."""
    if not xs:
        raise refusal(op, "inputs_given", "xs is empty, but needs at least one input")
    cdef cnp.ndarray first = <cnp.ndarray>xs[0], x
    cdef int rank = first.ndim, dim
    cdef Py_ssize_t i
    for i in range(1, len(xs)):
        x = <cnp.ndarray>xs[i]
        if not same_dtype(x, first):
            raise refusal(
                op, "same_dtype", f"input {i + 1} is {x.descr}, but input 1 is {first.descr}"
            )
    if not -rank <= axis < rank:
        raise refusal(op, "axis_in_range", f"axis is {axis}, but input 1 has rank {rank}")
    if axis < 0:
        axis += rank

    cdef int64_t total = 0
    cdef bint overflowed = False
    for dim in range(rank):
        shape[dim] = first.shape[dim]
    for i in range(len(xs)):
        x = <cnp.ndarray>xs[i]
        if x.ndim != rank:
            detail = f"input {i + 1} has rank {x.ndim}, but input 1 has rank {rank}"
            raise refusal(op, "same_rank", detail)
        for dim in range(rank):
            if dim != axis and x.shape[dim] != shape[dim]:
                raise refusal(
                    op,
                    "same_dims",
                    f"input {i + 1} has shape {shape_of(x)}, but input 1 has shape "
                    f"{shape_of(first)}: they differ on axis {dim}, and only axis {axis} may",
                )
        overflowed |= add_overflows(total, x.shape[axis], &total)
    if overflowed:
        raise refusal(op, "size_fits", f"the sizes on axis {axis} add up to 2**63 or more")
    shape[axis] = total
    return axis
