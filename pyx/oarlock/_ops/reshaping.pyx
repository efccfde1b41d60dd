"""reshape, flatten, squeeze and unsqueeze: each works out a shape, and copies in C order."""

cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t

from oarlock._core.arguments cimport as_integer, as_profile, as_tensor, follows_3_3
from oarlock._core.memory cimport mul_overflows
from oarlock._core.results cimport new_result
from oarlock._core.sizes cimport Sizes, as_sizes, axis_among, listed, with_entries
from oarlock._core.tensors cimport MAX_RANK, dtype_of, shape_of, size_of
from oarlock._engines.gradients cimport check_gradient, forward_shape
from oarlock._engines.lod cimport has_lod, passing_lod
from oarlock._engines.strided cimport copy_between, native, restrided, view_of

from oarlock._core.errors import InvalidArgumentError, refusal
from oarlock._core.profiles import PADDLE_3_3

cnp.import_array()


def reshape(x, shape, *, out=None, profile="original"):
    """Copy the items of `x`, in C order, into `shape`. A 0 copies a size, and -1 takes the rest.

    `shape` is an int, a sequence of ints or one-element arrays, or a 1-d integer array.

    >>> reshape([[[1, 2], [3, 4]], [[5, 6], [7, 8]]], [0, -1]).tolist()
    [[1, 2, 3, 4], [5, 6, 7, 8]]
    """
    cdef bint is_from_3_3 = follows_3_3("reshape", profile)
    if has_lod(x):
        return passing_lod("reshape", reshape, (x, shape), out, profile)
    cdef cnp.ndarray source = as_tensor("reshape", "x", x)
    cdef Sizes sizes = as_sizes("reshape", "shape", listed(shape))
    if size_of(source) or is_from_3_3:
        resolve(source, sizes, size_of(source) == 0)
    else:
        resolve_empty_before_3_3(source, sizes, shape)
    return reshaped("reshape", source, sizes.count, sizes.at, out, shape)


def flatten(x, start_axis=0, stop_axis=-1, *, out=None, profile="original"):
    """Copy `x` with the axes from `start_axis` to `stop_axis`, both included, as one axis.

    >>> flatten([[[1, 2], [3, 4]], [[5, 6], [7, 8]]], 0, 1).tolist()
    [[1, 2], [3, 4], [5, 6], [7, 8]]
    """
    as_profile("flatten", profile)
    if has_lod(x):
        return passing_lod("flatten", flatten, (x, start_axis, stop_axis), out, profile)
    cdef cnp.ndarray source = as_tensor("flatten", "x", x)
    cdef int64_t start = as_integer("flatten", "start_axis", start_axis)
    cdef int64_t stop = as_integer("flatten", "stop_axis", stop_axis)
    cdef int first = flattened_axis("start_axis", start, source.ndim)
    cdef int last = flattened_axis("stop_axis", stop, source.ndim), axis
    if last < first:
        detail = f"stop_axis is {stop}, which lies before start_axis, {start}"
        raise refusal("flatten", "axes_ordered", detail)
    cdef cnp.npy_intp[MAX_RANK] shape
    shape[0] = 1  # for an x of rank 0
    for axis in range(source.ndim):
        if first < axis <= last:
            shape[first] *= source.shape[axis]
        else:
            shape[axis if axis <= first else axis - (last - first)] = source.shape[axis]
    return reshaped("flatten", source, max(source.ndim, 1) - (last - first), shape, out, None)


def squeeze(x, axes=(), *, out=None, profile="original"):
    """Copy `x` without those of `axes` that have size 1. With no `axes`, all such axes go.

    >>> squeeze([[[1], [2]]], [0, 1]).tolist()
    [[1], [2]]
    """
    as_profile("squeeze", profile)
    if has_lod(x):
        return passing_lod("squeeze", squeeze, (x, axes), out, profile)
    cdef cnp.ndarray source = as_tensor("squeeze", "x", x)
    cdef Sizes given = as_sizes("squeeze", "axes", () if axes is None else listed(axes))
    cdef uint64_t named = 0  # a bit an axis
    cdef Py_ssize_t rank = 0, i
    for i in range(given.count):
        named |= 1ULL << given.axis_at(i, max(source.ndim, 1))
    cdef cnp.npy_intp[MAX_RANK] shape
    for i in range(source.ndim):
        if source.shape[i] != 1 or named and not named >> i & 1:
            shape[rank] = source.shape[i]
            rank += 1
    return reshaped("squeeze", source, rank, shape, out, axes)


def unsqueeze(x, axes, *, out=None, profile="original"):
    """Copy `x` with an axis of size 1 for each of `axes`, which are inserted one at a time.

    >>> unsqueeze([[1, 2, 3], [4, 5, 6]], [2, 0]).shape
    (1, 2, 3, 1)
    """
    as_profile("unsqueeze", profile)
    if has_lod(x):
        return passing_lod("unsqueeze", unsqueeze, (x, axes), out, profile)
    cdef cnp.ndarray source = as_tensor("unsqueeze", "x", x)
    cdef Sizes given = as_sizes("unsqueeze", "axes", listed(axes))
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
    return reshaped("unsqueeze", source, rank, shape, out, axes)


def reshape_grad(x, out_grad, shape, *, out=None, profile="original"):
    """Copy `out_grad`, which has the shape of reshape's result, into that of `x`.

    >>> reshape_grad([[0, 0]], [7, 8], [-1]).tolist()
    [[7, 8]]
    """
    return gradient("reshape_grad", reshape, x, out_grad, (shape,), out, profile)


def _reshape_grad_node(x, out_grad, shape, profile):
    """The node is not given a shape that came as a tensor, so its attribute may be stale."""
    cdef cnp.ndarray grad = as_tensor("reshape_grad", "out_grad", out_grad)
    return reshape_grad(x, grad, shape_of(grad), profile=PADDLE_3_3.label)  # where 0 is a size


def flatten_grad(x, out_grad, start_axis=0, stop_axis=-1, *, out=None, profile="original"):
    """Copy `out_grad`, which has the shape of flatten's result, into that of `x`.

    >>> flatten_grad([[0, 0]], [7, 8]).tolist()
    [[7, 8]]
    """
    return gradient("flatten_grad", flatten, x, out_grad, (start_axis, stop_axis), out, profile)


def squeeze_grad(x, out_grad, axes=(), *, out=None, profile="original"):
    """Copy `out_grad`, which has the shape of squeeze's result, into that of `x`.

    >>> squeeze_grad([[0, 0]], [7, 8]).tolist()
    [[7, 8]]
    """
    return gradient("squeeze_grad", squeeze, x, out_grad, (axes,), out, profile)


def unsqueeze_grad(x, out_grad, axes, *, out=None, profile="original"):
    """Copy `out_grad`, which has the shape of unsqueeze's result, into that of `x`.

    >>> unsqueeze_grad([[0, 0]], [[[7], [8]]], [2]).tolist()
    [[7, 8]]
    """
    return gradient("unsqueeze_grad", unsqueeze, x, out_grad, (axes,), out, profile)


cdef gradient(str op, forward, x, out_grad, tuple arguments, out, profile):
    as_profile(op, profile)
    cdef cnp.ndarray source = as_tensor(op, "x", x), grad = as_tensor(op, "out_grad", out_grad)
    check_gradient(op, source, grad, forward_shape(op, forward, source, arguments, profile), False)
    others = None if out is None else with_entries((source,) + arguments)
    return reshaped(op, grad, source.ndim, source.shape, out, others)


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


cdef int resolve_empty_before_3_3(cnp.ndarray x, Sizes sizes, shape) except -1:
    """A 0 then copies a size of an empty x too, and a refusal says if that is its only cause."""
    try:
        return resolve(x, sizes, False)
    except InvalidArgumentError as error:
        try:
            resolve(x, as_sizes("reshape", "shape", listed(shape)), True)
        except InvalidArgumentError:
            raise error from None
        detail = f"each 0 of shape copies a size of x, so {sizes} is no shape for {shape_of(x)}"
        raise refusal("reshape", error.rule, detail + PADDLE_3_3.allows_that) from None


cdef mismatch(cnp.ndarray x, Sizes sizes, str rule, str fault):
    detail = f"shape comes to {sizes}, but {fault.format(size_of(x))}"
    return refusal("reshape", rule, f"{detail}, whose shape is {shape_of(x)}")


cdef int flattened_axis(str name, int64_t axis, int rank) except -1:
    if rank == 0 and not -1 <= axis <= 0:
        detail = f"{name} is {axis}, but x of rank 0 takes only 0 and -1"
        raise refusal("flatten", "scalar_axis", detail)
    return axis_among("flatten", name, axis, max(rank, 1))
