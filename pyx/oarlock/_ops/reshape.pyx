"""reshape: one copy in C order, which flatten, squeeze and unsqueeze share."""

cimport numpy as cnp
from libc.stdint cimport int64_t

from oarlock._core.arguments cimport as_profile, as_tensor
from oarlock._core.memory cimport mul_overflows
from oarlock._core.results cimport new_result
from oarlock._core.sizes cimport Sizes, as_sizes, with_entries
from oarlock._core.tensors cimport MAX_RANK, dtype_of, shape_of, size_of
from oarlock._engines.strided cimport copy_between, native, restrided, view_of

from oarlock._core.errors import refusal
from oarlock._core.profiles import PADDLE_3_3
from oarlock._core.records import Attribute, Input, Output, declare

cnp.import_array()

cdef str OP = "reshape"


def reshape(x, shape, *, out=None, profile="original"):
    """Copy the items of `x`, in C order, into `shape`. A 0 copies a size, and -1 takes the rest.

    `shape` is a sequence of ints or one-element arrays, or a one-dimensional integer array.

    >>> reshape([[[1, 2], [3, 4]], [[5, 6], [7, 8]]], [0, -1]).tolist()
    [[1, 2, 3, 4], [5, 6, 7, 8]]
    """
    release = as_profile(OP, profile)
    cdef cnp.ndarray source = as_tensor(OP, "x", x)
    cdef Sizes sizes = as_sizes(OP, "shape", shape)
    resolve(source, sizes, size_of(source) == 0 and release >= PADDLE_3_3)
    return reshaped(OP, source, sizes.count, sizes.at, out, shape)


OPERATOR = declare(
    OP,
    functions=(reshape,),
    graph_type="reshape2",
    inputs=(
        Input("X", "x"),
        Input("ShapeTensor", "shape", "list", required=False),
        Input("Shape", "shape", required=False),
    ),
    attributes=(Attribute("shape", "shape", required=False, default=()),),
    outputs=(Output("Out"), Output("XShape", "unused")),
)


cdef cnp.ndarray reshaped(
    str op, cnp.ndarray x, Py_ssize_t rank, const cnp.npy_intp* shape, out, sizes
):
    """The items of `x` under another shape. `sizes` is the argument that gave it, as it came."""
    inputs = None if out is None else with_entries((x, sizes))
    result = new_result(op, rank, shape, dtype_of(x), out, inputs)
    if size_of(x) == 0:
        return result
    x = native(x)
    cdef cnp.npy_intp[MAX_RANK] strides
    cdef Py_ssize_t stride = cnp.PyArray_ITEMSIZE(x)
    for axis in range(x.ndim - 1, -1, -1):
        strides[axis] = stride
        stride *= x.shape[axis]
    copy_between(restrided(result, 0, strides), view_of(x, 0), x.ndim, x.shape, out is not None)
    return result


cdef int resolve(cnp.ndarray x, Sizes sizes, bint zeros_stay) except -1:
    """Checks the sizes against x, and replaces the -1 and each 0 that copies a size."""
    cdef Py_ssize_t items = size_of(x), inferred = -1, zeros = 0, i
    cdef int64_t product = 1  # of the positive sizes
    cdef bint overflowed = False
    for i in range(sizes.count):
        if sizes.at[i] == -1:
            if inferred >= 0:
                raise sizes.bad_entry(i, "one_inferred", f"so is shape[{inferred}]")
            inferred = i
        elif sizes.at[i] < 0:
            raise sizes.bad_entry(i, "only_minus_one", "the only negative size is -1")
        elif sizes.at[i] == 0 and not zeros_stay:
            if i < x.ndim:
                sizes.at[i] = x.shape[i]
            elif items:
                raise sizes.bad_entry(i, "zero_has_axis", f"x has no axis {i} to copy from")
        zeros += sizes.at[i] == 0
        overflowed |= mul_overflows(product, max(sizes.at[i], 1), &product)

    if inferred < 0:
        if items != 0 if zeros else overflowed or product != items:
            raise mismatch(x, sizes, "count_matches", "does not hold the {} items of x")
        return 0
    if zeros:  # both sides then leave their zeros out, so they must have equally many
        items = 1
        for i in range(x.ndim):
            zeros -= x.shape[i] == 0
            items *= max(x.shape[i], 1)
        if zeros or not zeros_stay:
            raise mismatch(x, sizes, "unambiguous", "a size of 0 leaves the -1 open for x")
    if items and (overflowed or items % product):
        raise mismatch(x, sizes, "count_divides", "its known sizes do not divide the {} items of x")
    sizes.at[inferred] = items // product if items else 0
    return 0


cdef mismatch(cnp.ndarray x, Sizes sizes, str rule, str fault):
    detail = f"shape comes to {sizes}, but {fault.format(size_of(x))}"
    return refusal(OP, rule, f"{detail}, whose shape is {shape_of(x)}")
