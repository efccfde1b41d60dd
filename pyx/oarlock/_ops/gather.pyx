"""gather: takes rows along one axis. gather_nd and index_select end as it does."""

cimport numpy as cnp
from libc.stdint cimport int64_t

from oarlock._core.arguments cimport as_indices, as_integer, as_tensor, follows_3_3
from oarlock._core.results cimport new_result
from oarlock._core.sizes cimport axis_among
from oarlock._core.tensors cimport MAX_RANK, dtype_of, is_signed, shape_of, size_of
from oarlock._engines.rows cimport NO_PADDING, BadIndex, Lookup, describe, take_rows

from oarlock._core.errors import OutOfRangeError, refusal, wrong_integers
from oarlock._core.records import Attribute, Input, Output, declare

cnp.import_array()

cdef str OP = "gather"


def gather(x, index, axis=0, *, out=None, profile="original"):
    """Take the slices of `x` that `index` names along `axis`. A 0-d index removes the axis.

    From paddle-3.3 on, a negative index counts from the end.

    >>> gather([[1, 2], [3, 4], [5, 6]], [2, 0, 2]).tolist()
    [[5, 6], [1, 2], [5, 6]]
    """
    cdef bint is_recent = follows_3_3(OP, profile)
    cdef cnp.ndarray source = as_tensor(OP, "x", x), indices = as_indices(OP, "index", index)
    cdef int64_t given_axis = as_integer(OP, "axis", axis)
    cdef Py_ssize_t width = indices.shape[1] if indices.ndim == 2 else 1
    if indices.ndim > 2 or width > 1 or width == 0 and not is_recent:
        detail = f"index has shape {shape_of(indices)}, but must be (), (n,) or (n, 1)"
        raise refusal(OP, "index_shape", detail)
    cdef int along = axis_among(OP, "axis", given_axis, source.ndim, OutOfRangeError)
    cdef cnp.npy_intp count = size_of(indices)
    cdef Lookup lookup = Lookup(along, 1, is_recent, NO_PADDING)
    return gathered(OP, source, indices, lookup, indices.ndim > 0, &count, out, OutOfRangeError)


OPERATOR = declare(
    OP,
    functions=(gather,),
    graph_type="gather",
    inputs=(Input("X", "x"), Input("Index", "index"), Input("Axis", "axis", "integer", False)),
    attributes=(
        Attribute("axis", "axis", required=False),
        Attribute("overwrite", None, required=False),
    ),
    outputs=(Output("Out"),),
)


cdef cnp.ndarray gathered(
    str op,
    cnp.ndarray x,
    cnp.ndarray index,
    Lookup lookup,
    int rank,
    const cnp.npy_intp* shape,
    out,
    kind,
):
    """The result, in which `shape` replaces the indexed axes. A bad index raises a `kind`."""
    if not (is_signed(index, 8) or is_signed(index, 4)):
        raise refusal(op, "index_dtype", wrong_integers("index", index.descr, "int32 or int64"))
    cdef cnp.npy_intp[2 * MAX_RANK] sizes
    cdef int added = rank - lookup.depth, axis
    for axis in range(x.ndim + added):
        if axis < lookup.axis:
            sizes[axis] = x.shape[axis]
        elif axis < lookup.axis + rank:
            sizes[axis] = shape[axis - lookup.axis]
        else:
            sizes[axis] = x.shape[axis - added]
    result = new_result(op, x.ndim + added, sizes, dtype_of(x), out, (x, index))
    cdef BadIndex bad
    take_rows(result, x, index, lookup, &bad)
    if bad.position < 0:
        return result
    axis = lookup.axis + bad.position % lookup.depth
    reason = f"axis {axis} of x has size {x.shape[axis]}"
    if bad.value < 0 and not lookup.from_end:
        reason = "an index cannot be negative"
    rule = "index_in_range" if size_of(result) else "unused_index_in_range"
    raise refusal(op, rule, f"{describe('index', index, bad)}, but {reason}", kind)
