"""flatten: a reshape that joins neighbouring axes."""

cimport numpy as cnp
from libc.stdint cimport int64_t

from oarlock._core.arguments cimport as_integer, as_profile, as_tensor
from oarlock._core.sizes cimport axis_among
from oarlock._core.tensors cimport MAX_RANK
from oarlock._ops.reshape cimport reshaped

from oarlock._core.errors import refusal
from oarlock._core.records import Attribute, Input, Output, declare

cnp.import_array()

cdef str OP = "flatten"


def flatten(x, start_axis=0, stop_axis=-1, *, out=None, profile="original"):
    """Copy `x` with the axes from `start_axis` to `stop_axis`, both included, as one axis.

    >>> flatten([[[1, 2], [3, 4]], [[5, 6], [7, 8]]], 0, 1).tolist()
    [[1, 2], [3, 4], [5, 6], [7, 8]]
    """
    as_profile(OP, profile)
    cdef cnp.ndarray source = as_tensor(OP, "x", x)
    cdef int64_t start = as_integer(OP, "start_axis", start_axis)
    cdef int64_t stop = as_integer(OP, "stop_axis", stop_axis)
    cdef int first = as_axis("start_axis", start, source.ndim)
    cdef int last = as_axis("stop_axis", stop, source.ndim), axis
    if last < first:
        detail = f"stop_axis is {stop}, which lies before start_axis, {start}"
        raise refusal(OP, "axes_ordered", detail)
    cdef cnp.npy_intp[MAX_RANK] shape
    shape[0] = 1  # for an x of rank 0
    for axis in range(source.ndim):
        if first < axis <= last:
            shape[first] *= source.shape[axis]
        else:
            shape[axis if axis <= first else axis - (last - first)] = source.shape[axis]
    return reshaped(OP, source, max(source.ndim, 1) - (last - first), shape, out, None)


OPERATOR = declare(
    OP,
    functions=(flatten,),
    graph_type="flatten_contiguous_range",
    inputs=(Input("X", "x"),),
    attributes=(
        Attribute("start_axis", "start_axis", required=False, default=1),
        Attribute("stop_axis", "stop_axis", required=False, default=1),
    ),
    outputs=(Output("Out"), Output("XShape", "unused")),
)


cdef int as_axis(str name, int64_t axis, int rank) except -1:
    if rank == 0 and not -1 <= axis <= 0:
        raise refusal(OP, "scalar_axis", f"{name} is {axis}, but x of rank 0 takes only 0 and -1")
    return axis_among(OP, name, axis, max(rank, 1))
