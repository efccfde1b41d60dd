"""Tensors that are joined along an axis: their shape together, and their places in it."""

cimport numpy as cnp
from libc.stdint cimport int64_t

from oarlock._core.memory cimport add_overflows
from oarlock._core.tensors cimport MAX_RANK, is_native_scalar, same_dtype, shape_of
from oarlock._engines.strided cimport (
    CopyJob,
    add_copy,
    native,
    restrided,
    run_job,
    start_job,
    view_of,
)

from oarlock._core.errors import refusal

cnp.import_array()


cdef int joined_shape(str op, tuple xs, int64_t axis, cnp.npy_intp* shape) except -1:
    """Checks that the inputs can be joined and fills `shape`. Returns the axis, from the left.

    op: the operator whose rules a refusal names.
    xs: ndarrays, of any number.
    axis: as the caller gave it, so it may be negative or out of range.
    shape: OUT, with room for MAX_RANK sizes.
    """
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


cdef int copy_slices(cnp.ndarray whole, tuple xs, int along, bint joining, bint into_out) except -1:
    """Between each of `xs` and its place along an axis of `whole`."""
    cdef cnp.npy_intp[MAX_RANK] strides
    cdef cnp.ndarray x
    cdef CopyJob job
    cdef Py_ssize_t offset = 0
    cdef int rank = whole.ndim - 1, dim
    for x in xs:
        if not is_native_scalar(x):
            xs = tuple([native(x) for x in xs])
            break
    for dim in range(rank):
        strides[dim] = whole.strides[dim + (dim >= along)]
    _scratch = start_job(&job, len(xs), rank)
    for x in xs:
        place, own = restrided(whole, offset, strides), view_of(x, 0)
        add_copy(&job, place if joining else own, own if joining else place, rank, x.shape)
        offset += whole.strides[along]
    run_job(&job, into_out)
    return 0
