"""squeeze: a reshape that drops axes of size 1."""

cimport numpy as cnp
from libc.stdint cimport uint64_t

from oarlock._core.arguments cimport as_profile, as_tensor
from oarlock._core.sizes cimport Sizes, as_sizes
from oarlock._core.tensors cimport MAX_RANK
from oarlock._ops.reshape cimport reshaped

from oarlock._core.records import Attribute, Input, Output, declare

cnp.import_array()

cdef str OP = "squeeze"


def squeeze(x, axes=(), *, out=None, profile="original"):
    """Copy `x` without those of `axes` that have size 1. With no `axes`, all such axes go.

    >>> squeeze([[[1], [2]]], [0, 1]).tolist()
    [[1], [2]]
    """
    as_profile(OP, profile)
    cdef cnp.ndarray source = as_tensor(OP, "x", x)
    cdef Sizes given = as_sizes(OP, "axes", axes)
    cdef uint64_t named = 0  # a bit an axis
    cdef Py_ssize_t rank = 0, i
    for i in range(given.count):
        named |= 1ULL << given.axis_at(i, max(source.ndim, 1))
    cdef cnp.npy_intp[MAX_RANK] shape
    for i in range(source.ndim):
        if source.shape[i] != 1 or named and not named >> i & 1:
            shape[rank] = source.shape[i]
            rank += 1
    return reshaped(OP, source, rank, shape, out, axes)


OPERATOR = declare(
    OP,
    functions=(squeeze,),
    graph_type="squeeze2",
    inputs=(Input("X", "x"),),
    attributes=(Attribute("axes", "axes", required=False),),
    outputs=(Output("Out"), Output("XShape", "unused")),
)
