"""unsqueeze: a reshape that inserts axes of size 1."""

cimport numpy as cnp

from oarlock._core.arguments cimport as_profile, as_tensor
from oarlock._core.sizes cimport Sizes, as_sizes
from oarlock._core.tensors cimport MAX_RANK
from oarlock._ops.reshape cimport reshaped

from oarlock._core.records import Attribute, Input, Output, declare

cnp.import_array()

cdef str OP = "unsqueeze"


def unsqueeze(x, axes, *, out=None, profile="original"):
    """Copy `x` with an axis of size 1 for each of `axes`, which are inserted one at a time.

    >>> unsqueeze([[1, 2, 3], [4, 5, 6]], [2, 0]).shape
    (1, 2, 3, 1)
    """
    as_profile(OP, profile)
    cdef cnp.ndarray source = as_tensor(OP, "x", x)
    cdef Sizes given = as_sizes(OP, "axes", axes)
    cdef cnp.npy_intp[MAX_RANK] shape
    cdef Py_ssize_t rank = source.ndim, place, axis, i
    for axis in range(rank):
        shape[axis] = source.shape[axis]
    for i in range(given.count):
        place = given.axis_at(i, rank + 1)
        if rank < MAX_RANK:  # a higher rank will be refused, but the axes are checked first
            for axis in range(rank, place, -1):
                shape[axis] = shape[axis - 1]
            shape[place] = 1
        rank += 1
    return reshaped(OP, source, rank, shape, out, axes)


OPERATOR = declare(
    OP,
    functions=(unsqueeze,),
    graph_type="unsqueeze2",
    inputs=(
        Input("X", "x"),
        Input("AxesTensor", "axes", required=False),
        Input("AxesTensorList", "axes", "list", required=False),
    ),
    attributes=(Attribute("axes", "axes", required=False, default=()),),
    outputs=(Output("Out"), Output("XShape", "unused")),
)
